"""Go on or stop? The gain to expect from another batch."""

import numpy as np
import pandas as pd

from hitlbo import tuning
from hitlbo.acquisition.cells import pareto_volume, pareto_volumes
from hitlbo.arrays import Floats
from hitlbo.insight import verdicts
from hitlbo.insight.prospects import Prospects, prospects
from hitlbo.insight.regret import lab_scores, volume_reference
from hitlbo.model import Model
from hitlbo.policy.score import Believer

_COLUMNS = ["objective", "best", "gain", "gain_high", "chance", "verdict"]
_FEWEST_RESULTS = 3
# `chance` is that of a gain of this share of the range.
_ANY_GAIN = 0.01
_LARGEST_BATCH = 48


def outlook(model: Model, n: int = 4) -> pd.DataFrame:
    """With several objectives, `gain` is the average along the front in one of them, at no loss in the others."""
    if len(model.evidence.primary) < _FEWEST_RESULTS or not model.goals.count:
        return pd.DataFrame(columns=_COLUMNS)
    goals, recipes = model.goals, model.recipes
    outputs, incumbent = goals.tasks[: goals.count], recipes.incumbent
    table = pd.DataFrame({"objective": [item.name for item in goals.objectives]}, columns=_COLUMNS[:1])
    table[_COLUMNS[1:-1]] = np.nan
    chance = np.nan
    if len(incumbent):
        scores = lab_scores(model)
        table["best"] = recipes.values[incumbent[scores[incumbent].argmax(axis=0)], outputs]
    if len(incumbent) and model.evidence.varies.any():
        span = np.nanmax(scores, axis=0) - np.nanmin(scores, axis=0)
        gains, shares, overall = _gains(model, prospects(model), min(n, _LARGEST_BATCH), np.where(span, span, np.inf))
        gains = np.minimum(gains, _headroom(model, scores[incumbent]))
        chance = float(np.mean(overall > tuning.CLEAR_GAIN))
        table["gain"] = gains.mean(axis=0)
        table["gain_high"] = np.maximum(np.quantile(gains, 0.95, axis=0), gains.mean(axis=0))
        table["chance"] = ((shares > _ANY_GAIN) & (gains > 0)).mean(axis=0)
    return table.assign(verdict=verdicts.go_on_or_stop(model, n, chance))


def _gains(model: Model, draws: Prospects, n: int, span: Floats) -> tuple[Floats, Floats, Floats]:
    """draw x objective, in lab units and as a share of the range; and one share for each draw."""
    before = draws.of_tried
    after = np.concatenate([before, draws.of_untried[:, _batch(model, draws.untried, n)]], axis=1)
    if model.goals.count > 1:
        gains, share = _advance(before, after, volume_reference(model))
        return gains, gains / span, share
    now, then = before.max(axis=1), after.max(axis=1)
    share = (then - now) / span
    output = model.goals.tasks[0]
    if model.outcomes.log[0, output] and np.isnan(model.goals.targets[0]):
        # From 100 down to 1 is a clear gain, though the results may reach a million.
        decades = model.spans[output] * abs(model.outcomes.scale[0, output])
        share = np.maximum(share, np.abs(np.log(then / now)) / decades)
    return then - now, share, share[:, 0]


def _headroom(model: Model, front: Floats) -> Floats:
    """How far the best in each objective is from its target, or from the end of its valid range."""
    goals, outcomes = model.lab_goals, model.outcomes
    ends = np.where(model.evidence.direction > 0, outcomes.highest[0], -outcomes.lowest[0])[goals.tasks[: goals.count]]
    return np.maximum(np.where(np.isnan(goals.targets), ends, 0) - front.max(axis=0), 0)


def _batch(model: Model, points: Floats, n: int) -> list[int]:
    """Which of the points the policy would run."""
    believer, chosen = Believer.of(model), list[int]()
    for _ in range(min(n, len(points))):
        value = believer.value(points)
        value[chosen] = -np.inf
        chosen.append(int(value.argmax()))
        believer = believer.expecting(points[chosen[-1:]])
    return chosen


def _advance(before: Floats, after: Floats, reference: Floats) -> tuple[Floats, Floats]:
    """In each draw: how far the front moves along each objective, on average; and the share of the volume that is new.

    The distance is the new volume over the area of the front's shadow along that objective.
    """
    now, then = pareto_volumes(before, reference), pareto_volumes(after, reference)
    others = ~np.eye(len(reference), dtype=bool)
    useful = [draw[(draw > reference).all(axis=1)] for draw in after]
    shadows = np.array([[pareto_volume(draw[:, kept], reference[kept]) for kept in others] for draw in useful])
    gains = np.maximum(then - now, 0)[:, None] / np.where(shadows > 0, shadows, np.inf)
    return gains, 1 - now / np.where(then > 0, then, np.inf)
