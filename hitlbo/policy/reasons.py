"""The `why` of a suggestion, in plain words."""

import math

import numpy as np

from hitlbo.acquisition.eipv import deviations
from hitlbo.arrays import Floats
from hitlbo.model import Model, agreement
from hitlbo.policy.score import Believer

OPENING = "Opening design: spreads the runs over the conditions, to get a first picture."
COMPARISON = "Repeats conditions from another source, to learn how far the two agree."
SCOUTED = "The most promising of the cheap runs, which also shows how far the two sources agree."
PROBE = "A cheap check of promising conditions, before a full run is spent on them."
CHEAP = "A cheap reading here should teach the most for its cost."
FALLBACK = "The model could not be fitted, so this run fills a gap among the conditions tried."
REPLICATE = "In effect a replicate: little room is left between the runs."

# A run should do well if an earlier campaign predicts it to beat this share of all conditions.
_WELL = 0.75
_MOST_NAMED = 3


def for_primary(believer: Believer, points: Floats) -> list[str]:
    """The range is the one that `predict` gives."""
    model, goals = believer.model, believer.goals
    estimate, covariance = model.predict(points), believer.predict(points)[1]
    beats = believer.beats_front(model.means(points))
    little_known = deviations(covariance)[:, : goals.count].max(axis=1) > 0.7
    better = "Predicted to beat the best so far" if goals.count == 1 else "Predicted to improve the trade-off"
    reasons = []
    for row, praise in enumerate(_praise(model, points)):
        if not len(model.evidence.primary):
            lead = praise or "Explores conditions on which the earlier campaigns say little."
        elif beats[row]:
            lead = f"{better}. {praise}"
        elif little_known[row]:
            lead = f"Explores conditions that are little known and could be better. {praise}"
        else:
            lead = f"Has a chance to improve on the best results. {praise}"
        expected = [
            _expectation(item.name, item.unit, estimate.mean[row, own], estimate.low[row, own], estimate.high[row, own])
            for own, item in enumerate(model.evidence.outputs)
            if np.isfinite(estimate.mean[row, own])
        ]
        reasons.append(lead.strip() + (f" Expect {', '.join(expected)}." if expected else ""))
    return reasons


def _praise(model: Model, points: Floats) -> list[str]:
    """For each point, a sentence on the earlier campaigns by which it should do well, of those that have not misled."""
    lessons = model.sites.lessons
    if lessons is None:
        return [""] * len(points)
    summary = lessons.summary
    well = lessons.at(model.space.setting_features(points)) > np.quantile(summary.values, _WELL, axis=0)
    for lesson, output in enumerate(summary.outputs):
        aims_high = isinstance(getattr(model.evidence.outputs[output], "goal", None), str)
        well[:, lesson] &= aims_high and not agreement.of_lesson(model, lesson).correlation < 0
    names = [list(dict.fromkeys(name for name, did in zip(summary.campaigns, row, strict=True) if did)) for row in well]
    return [f"Expected to do well, going by {_listed(own)}." if own else "" for own in names]


def _listed(names: list[str]) -> str:
    if len(names) > _MOST_NAMED + 1:
        names = [*names[:_MOST_NAMED], f"{len(names) - _MOST_NAMED} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _expectation(name: str, unit: str | None, mean: float, low: float, high: float) -> str:
    def shown(value: float) -> str:
        # Two digits of the range say how many of a value mean anything. A range over decades needs two of each end.
        size = min(high - low, abs(value) if low > 0 else math.inf)
        return f"{round(value, 1 - math.floor(math.log10(size))) + 0.0:.10g}"

    if high <= low:
        return f"{name} {mean:.4g} {unit or ''}".strip()
    return f"{name} {shown(mean)} {unit or ''}".strip() + f" ({shown(low)} to {shown(high)})"
