"""A cheap source must earn its use by agreeing with the primary. This step is ours, not the paper's."""

from typing import Literal

import numpy as np

from hitlbo import gp
from hitlbo.arrays import Floats
from hitlbo.model import Evidence
from hitlbo.model.agreement import FEWEST_READINGS, agreement

# How many standard errors make "surely", by relative cost. A cheaper source has more to offer, so it needs less proof.
_COSTS, _DEVIATIONS = (0.05, 0.2), (0.9, 1.7)
# Trusted once the correlation is surely above the first figure; given up once it is probably below the second.
_TRUSTED_FROM = 0.3
_WORTH_TESTING_FROM = 0.75
# While in doubt, a source may cost this share of what the primary has, and one primary run more if it looks promising.
_TESTING_SHARE = 0.05
_PROMISING_FROM = 0.6
# Three pairs can agree by luck, so each pair from the third buys only this many primary costs of cheap runs in a row.
_CREDIT_PER_PAIR = 0.6


def vet(
    evidence: Evidence, posterior: gp.Posterior, points: Floats, source: int, streak: int
) -> Literal["use", "resting", "compare", "leave"]:
    """What to do with a source, after `streak` cheap runs in a row. One objective that agrees is enough.

    A resting source is trusted, but must wait for a primary run to confirm what it found.
    """
    outputs = evidence.reported(source) % len(evidence.outputs)
    found = [agreement(evidence, posterior, points, source, output) for output in outputs]
    cost = evidence.sources[source].cost / evidence.sources[0].cost
    proof = float(np.interp(cost, _COSTS, _DEVIATIONS))
    if pairs := [one.pairs for one in found if one.strength(proof)[0] >= _TRUSTED_FROM]:
        return "use" if streak * cost < _CREDIT_PER_PAIR * (max(pairs) - FEWEST_READINGS + 1) else "resting"
    runs = [sum(run.source == evidence.sources[index].name for run in evidence.runs) for index in (0, source)]
    allowance = _TESTING_SHARE * runs[0] + any(abs(one.correlation) >= _PROMISING_FROM for one in found)
    undecided = any(not one.pairs or one.strength(1)[1] >= _WORTH_TESTING_FROM for one in found)
    return "compare" if undecided and (runs[1] + 1) * cost <= allowance else "leave"
