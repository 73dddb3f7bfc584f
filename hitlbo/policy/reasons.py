"""The `why` of a suggestion, in plain words."""

import math

import numpy as np

from hitlbo import tuning
from hitlbo.acquisition.eipv import deviations
from hitlbo.arrays import Floats
from hitlbo.model import Model
from hitlbo.policy.score import Believer
from hitlbo.problem import Grade, Response

OPENING = "Opening design: spreads the runs over the conditions, to get a first picture."
COMPARISON = "Repeats conditions from another source, to learn how far the two agree."
PROBE = "A cheap check of promising conditions, before a full run is spent on them."
CHEAP = "A cheap reading here should teach the most for its cost."
SCREEN = "Screen: with the other runs, shows each parameter's effect apart from the rest."
MAP = "Map: tells most about the results where they are least known."
WINDOW = "Window: tests where it is in doubt whether the specification is met."
FALLBACK = "The model could not be fitted, so this run fills a gap among the conditions tried."
FIXED = "Every setting was fixed in the request."
REPLICATE = "In effect a replicate: little room is left between the runs."

_MOST_NAMED = 3


def for_primary(believer: Believer, points: Floats) -> list[str]:
    """The range is the one that `predict` gives."""
    model, goals = believer.model, believer.goals
    estimate, covariance = model.predict(points), believer.predict(points)[1]
    beats = believer.beats_front(model.means(points)) & model.judging.is_plain
    little_known = deviations(covariance)[:, : goals.count].max(axis=1) > tuning.LITTLE_KNOWN
    is_one = goals.count == 1 or model.is_steered
    better = "Predicted to beat the best so far" if is_one else "Predicted to improve the trade-off"
    reasons = []
    for row, praise in enumerate(_praise(model, points)):
        if not len(model.evidence.primary):
            lead = praise or "Explores conditions of which little is known beforehand."
        elif beats[row]:
            lead = f"{better}. {praise}"
        elif little_known[row]:
            lead = f"Explores conditions that are little known and could be better. {praise}"
        else:
            lead = f"Has a chance to improve on the best results. {praise}"
        expected = [
            _chance(item, estimate.mean[row, own])
            if model.evidence.is_graded[own]
            else _expectation(
                item.name, item.unit, estimate.mean[row, own], estimate.low[row, own], estimate.high[row, own]
            )
            for own, item in enumerate(model.evidence.outputs)
            if np.isfinite(estimate.mean[row, own]) and not model.evidence.is_recorded[own]
        ]
        reasons.append(lead.strip() + (f" Expect {', '.join(expected)}." if expected else ""))
    return reasons


def for_aliases(mistaken: dict[str, str], most: int) -> str:
    """From each effect to the interaction that is most easily taken for it."""
    if not mistaken:
        return "No interaction of two parameters could be mistaken for one of these effects."
    named = [f"{name} ({pair})" for name, pair in list(mistaken.items())[:most]]
    named += [f"{len(mistaken) - most} more"] * (len(mistaken) > most)
    return f"An interaction of two parameters could be mistaken for the effect of {_listed(named)}."


def _praise(model: Model, points: Floats) -> list[str]:
    """For each point, a sentence on the campaigns and beliefs by which it should do well, of those that hold up."""
    lessons = model.sites.lessons
    if lessons is None:
        return [""] * len(points)
    well = lessons.at(points) > np.quantile(lessons.at_anchors, tuning.DOES_WELL, axis=0)
    for place, lesson in enumerate(lessons.each):
        aims_high = isinstance(getattr(model.evidence.outputs[lesson.output], "goal", None), str)
        expected = model.surrogate.means(lessons.anchors, np.array([lesson.output]))[:, 0]
        well[:, place] &= aims_high and np.cov(expected, lessons.at_anchors[:, place])[0, 1] > 0
    names = [list(dict.fromkeys(one.name for one, does in zip(lessons.each, row, strict=True) if does)) for row in well]
    return [f"Expected to do well, going by {_listed(own)}." if own else "" for own in names]


def _chance(item: Response, chance: float) -> str:
    return f"{item.name} {item.levels[item.wanted] if isinstance(item, Grade) else 1} with a chance of {chance:.0%}"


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
