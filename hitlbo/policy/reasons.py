"""The `why` of a suggestion, in plain words."""

import math

import numpy as np

from hitlbo.acquisition import eipv
from hitlbo.arrays import Floats
from hitlbo.model import Evidence
from hitlbo.policy.belief import Belief

OPENING = "Opening design: spreads the runs over the conditions, to get a first picture."
COMPARISON = "Repeats conditions from another source, to learn how far the two agree."
PROBE = "A cheap check of promising conditions, before a full run is spent on them."
CHEAP = "A cheap reading here should teach the most for its cost."
FALLBACK = "The model could not be fitted, so this run fills a gap among the conditions tried."


def for_primary(evidence: Evidence, belief: Belief, site: Floats) -> str:
    goals = belief.goals
    mean, covariance = belief.posterior.predict(site, goals.tasks)
    sd = eipv.deviations(covariance)[0]
    expected = ", ".join(
        _expectation(evidence, output, mean[0, column], sd[column])
        for column, output in enumerate(goals.tasks.tolist())
    )
    if belief.beats_front(mean)[0]:
        lead = "Predicted to beat the best so far" if goals.count == 1 else "Predicted to improve the trade-off"
    elif sd[: goals.count].max() > 0.5:
        lead = "Explores conditions that are little known and could be better"
    else:
        lead = "Has a chance to improve on the best results"
    return f"{lead}. Expect {expected}."


def _expectation(evidence: Evidence, output: int, mean: float, sd: float) -> str:
    item, scale = evidence.outputs[output], evidence.scale[0, output]
    low, high = item.valid or (None, None)
    value = float(np.clip(evidence.centre[0, output] + scale * mean, low if low is not None else -np.inf, high))
    spread = abs(scale) * sd
    # Two digits of the uncertainty say how many of the value mean anything.
    digits = 1 - math.floor(math.log10(spread))
    return f"{item.name} {round(value, digits):.10g} ± {round(spread, digits):.10g} {item.unit or ''}".strip()
