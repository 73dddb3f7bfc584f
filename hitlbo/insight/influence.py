"""What matters: each parameter's importance, and curves and maps of its effect."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from hitlbo.arrays import Floats, Indices
from hitlbo.insight.leaders import best_results
from hitlbo.model import Model
from hitlbo.problem import Mixture
from hitlbo.space.axes import LevelAxis

FEWEST_RESULTS = 3
_SAMPLES = 512
_CURVE_POINTS = {1: 41, 2: 25}


def importance(model: Model) -> pd.DataFrame:
    """Total effects (Jansen 1999): how much the predicted value moves when one parameter alone is drawn afresh."""
    evidence, rng = model.evidence, model.rng()
    columns = ["objective", "parameter", "importance"]
    if len(model.primary) < FEWEST_RESULTS:
        return pd.DataFrame(columns=columns)
    sample = np.vstack([model.region.sample(_SAMPLES, rng), evidence.points[:1]])
    points = sample[np.arange(_SAMPLES) % len(sample)]
    contexts = ~model.space.is_setting
    points[:, contexts] = rng.choice(evidence.points, _SAMPLES)[:, contexts]
    base, others = model.means(points), rng.permutation(points)
    moves = np.array(
        [
            ((model.means(_with_settings(model, points, {column: others[:, column]})) - base) ** 2).mean(axis=0)
            for column in range(points.shape[1])
        ]
    )
    shares = (moves + 1e-20) / (moves + 1e-20).sum(axis=0)
    rows = [
        (evidence.outputs[output].name, axis.name, share)
        for output, column in zip(model.goals.tasks, shares.T, strict=True)
        for axis, share in zip(model.space.axes, column, strict=True)
    ]
    return pd.DataFrame(rows, columns=columns)


def effects(model: Model, names: Sequence[str]) -> pd.DataFrame:
    """The named parameters vary while the others stay as in the best run (the middle one of a Pareto front)."""
    space = model.space
    columns = [space.column[name] for name in names]
    points = model.evidence.points[:0]
    if len(model.primary) >= FEWEST_RESULTS and model.goals.count:
        rows = best_results(model)
        leaders = model.evidence.points[rows if len(rows) else model.primary]
        anchor = leaders[np.argsort(model.means(leaders)[:, 0])[len(leaders) // 2]]
        grids = np.meshgrid(*(_ticks(model, column, _CURVE_POINTS[len(names)]) for column in columns), indexing="ij")
        settings = {column: grid.ravel() for column, grid in zip(columns, grids, strict=True)}
        points = _with_settings(model, np.tile(anchor, (grids[0].size, 1)), settings)
        if len(names) > 1:
            points = points[_newly_broken(model, points, anchor) == 0]
    varied = {
        space.axes[column].name: [space.axes[column].value(code) for code in points[:, column]] for column in columns
    }
    return pd.concat([pd.DataFrame(varied), model.predictions(points)], axis=1)


def _newly_broken(model: Model, points: Floats, anchor: Floats) -> Indices:
    """How many constraints each point breaks, of those that the anchor obeys. A map shows no impossible recipe."""
    conditions = model.space.conditions
    rules = [rule for rule in model.evidence.definition.constraints if not rule.breach(conditions(anchor))]
    return np.array([sum(bool(rule.breach(row)) for rule in rules) for row in map(conditions, points)])


def _ticks(model: Model, column: int, most: int) -> Floats:
    axis = model.space.axes[column]
    if not model.space.is_setting[column] and (isinstance(axis, LevelAxis) or axis.low == axis.high):
        return np.unique(model.evidence.points[:, column])
    if isinstance(axis, LevelAxis) or axis.size <= most:
        return axis.settings()
    return np.unique(axis.snap(axis.from_unit(np.linspace(0, 1, most))))


def _with_settings(model: Model, points: Floats, settings: dict[int, Floats]) -> Floats:
    """Where a changed parameter is an ingredient, the other ingredients make up the total in their old proportions."""
    points = points.copy()
    for column, codes in settings.items():
        points[:, column] = codes
    for rule in model.evidence.definition.constraints:
        ingredients = [model.space.column[name] for name in rule.names] if isinstance(rule, Mixture) else []
        changed = [column for column in ingredients if column in settings]
        rest = [column for column in ingredients if column not in settings]
        if isinstance(rule, Mixture) and changed and rest:
            room = np.maximum(rule.total - points[:, changed].sum(axis=1, keepdims=True), 0)
            amounts = points[:, rest] + ~points[:, rest].any(axis=1, keepdims=True)
            points[:, rest] = room * amounts / amounts.sum(axis=1, keepdims=True)
    return points
