"""Curves and maps of the parameters' effects."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from hitlbo.arrays import Floats, Mask
from hitlbo.insight.estimates import estimates
from hitlbo.model import Estimate, Model
from hitlbo.problem import Mixture
from hitlbo.space.axes import LevelAxis

FEWEST_RESULTS = 3
_CURVE_POINTS = {1: 41, 2: 25}


def curve(model: Model, names: Sequence[str]) -> pd.DataFrame:
    """The named parameters vary while the others stay as in the best recipe."""
    space = model.space
    columns = [space.column[name] for name in names]
    points = model.evidence.points[:0]
    if len(model.evidence.primary) >= FEWEST_RESULTS:
        anchor = anchor_for(model, columns)
        grids = np.meshgrid(*(ticks(model, column, _CURVE_POINTS[len(names)]) for column in columns), indexing="ij")
        settings = {column: grid.ravel() for column, grid in zip(columns, grids, strict=True)}
        points = with_settings(model, np.tile(anchor, (grids[0].size, 1)), settings)
        points = points[_can_be_made(model, points, anchor, blends_only=len(names) == 1)]
    varied = {
        space.axes[column].name: [space.axes[column].value(code) for code in points[:, column]] for column in columns
    }
    return pd.concat([pd.DataFrame(varied), estimates(model, _estimate(model, points, columns))], axis=1)


def _estimate(model: Model, points: Floats, columns: Sequence[int]) -> Estimate:
    """Over the levels of an `Across`, unless that is what varies."""
    is_general = len(model.judging.across) and not np.isin(columns, model.judging.across).any()
    return model.predict_recipes(points) if is_general else model.predict(points)


def anchor_for(model: Model, columns: Sequence[int]) -> Floats:
    """The best recipe (without priorities, the middle one of a Pareto front) of those that use these parameters."""
    recipes, goals = model.recipes, model.goals
    uses = ~np.logical_or.reduce(model.space.inactive(recipes.points)[:, columns], axis=1)
    scores = goals.scores(recipes.means)
    if not goals.count:
        # With only limits, the recipe that is furthest inside them.
        room = model.evidence.merits(recipes.values) / np.where(model.outcomes.spreads, model.outcomes.spreads, 1)
        scores = np.nan_to_num(room - np.nanmean(room, axis=0))[:, goals.tasks].min(axis=1, keepdims=True, initial=9)
    elif model.is_steered:
        return recipes.points[np.lexsort((recipes.priorities.steering(recipes.scores), recipes.eligible, uses))[-1]]
    if len(leaders := recipes.incumbent[uses[recipes.incumbent]]):
        return recipes.points[leaders[np.argsort(scores[leaders, 0])[len(leaders) // 2]]]
    return recipes.points[np.lexsort((scores.sum(axis=1), recipes.eligible, uses))[-1]]


def with_settings(model: Model, points: Floats, settings: dict[int, Floats]) -> Floats:
    """Where a changed parameter is an ingredient, the others make up the total, as far as their ranges let them."""
    space, points = model.space, points.copy()
    for column, codes in settings.items():
        points[:, column] = codes
    for rule in model.definition.constraints:
        ingredients = [space.column[name] for name in rule.names] if isinstance(rule, Mixture) else []
        changed = [column for column in ingredients if column in settings]
        rest = [column for column in ingredients if column not in settings]
        if isinstance(rule, Mixture) and changed and rest:
            low, high = np.transpose([space.axes[column].ends for column in rest])  # type: ignore[union-attr]
            room = rule.total - points[:, changed].sum(axis=1, keepdims=True)
            points[:, rest] = _shared_out(points[:, rest], room, low, high)
    return points


def _shared_out(amounts: Floats, room: Floats, low: Floats, high: Floats) -> Floats:
    """In the old proportions. What a range cuts off is spread over the ingredients that can still take it."""
    amounts = amounts + ~amounts.any(axis=1, keepdims=True)
    amounts = (room * amounts / amounts.sum(axis=1, keepdims=True)).clip(low, high)
    missing = room - amounts.sum(axis=1, keepdims=True)
    slack = np.where(missing > 0, high - amounts, amounts - low)
    return (amounts + missing * slack / np.maximum(slack.sum(axis=1, keepdims=True), 1e-300)).clip(low, high)


def _can_be_made(model: Model, points: Floats, anchor: Floats, blends_only: bool) -> Mask:
    """A map shows no recipe that breaks a rule which the anchor obeys. A curve goes on past all but a mixture's."""
    definition, conditions = model.definition, model.space.conditions
    excused = [rule for rule, _ in definition.breaches(conditions(anchor)) if not isinstance(rule, Mixture)]

    def matters(rule: object) -> bool:
        return isinstance(rule, Mixture) or not (blends_only or rule in excused)

    made = np.array([not any(matters(rule) for rule, _ in definition.breaches(conditions(one))) for one in points])
    return made if made.any() else ~made


def ticks(model: Model, column: int, most: int) -> Floats:
    axis = model.space.axes[column]
    if not model.space.is_setting[column] and model.sites.kind_of(column) != "quantity":
        return np.unique(model.evidence.points[:, column])
    if isinstance(axis, LevelAxis) or axis.size <= most:
        return axis.settings()
    return np.unique(axis.snap(axis.from_unit(np.linspace(0, 1, most))))
