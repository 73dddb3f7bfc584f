"""What matters: each parameter's importance, and curves and maps of its effect."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from hitlbo.arrays import Floats, Indices
from hitlbo.insight.fitted import Fitted
from hitlbo.insight.leaders import best_results
from hitlbo.problem import Mixture
from hitlbo.space.axes import LevelAxis

FEWEST_RESULTS = 3
_SAMPLES = 512
_CURVE_POINTS = {1: 41, 2: 25}


def importance(fitted: Fitted) -> pd.DataFrame:
    """Total effects (Jansen 1999): how much the predicted value moves when one parameter alone is drawn afresh."""
    evidence, rng = fitted.evidence, fitted.rng()
    columns = ["objective", "parameter", "importance"]
    if len(fitted.primary) < FEWEST_RESULTS:
        return pd.DataFrame(columns=columns)
    sample = np.vstack([fitted.region.sample(_SAMPLES, rng), evidence.points[:1]])
    points = sample[np.arange(_SAMPLES) % len(sample)]
    contexts = ~fitted.space.is_setting
    points[:, contexts] = rng.choice(evidence.points, _SAMPLES)[:, contexts]
    base, others = fitted.means(points), rng.permutation(points)
    moves = np.array(
        [
            ((fitted.means(_with_settings(fitted, points, {column: others[:, column]})) - base) ** 2).mean(axis=0)
            for column in range(points.shape[1])
        ]
    )
    shares = (moves + 1e-20) / (moves + 1e-20).sum(axis=0)
    rows = [
        (evidence.outputs[output].name, axis.name, share)
        for output, column in zip(fitted.goals.tasks, shares.T, strict=True)
        for axis, share in zip(fitted.space.axes, column, strict=True)
    ]
    return pd.DataFrame(rows, columns=columns)


def effects(fitted: Fitted, names: Sequence[str]) -> pd.DataFrame:
    """The named parameters vary while the others stay as in the best run (the middle one of a Pareto front)."""
    space = fitted.space
    columns = [space.column[name] for name in names]
    points = fitted.evidence.points[:0]
    if len(fitted.primary) >= FEWEST_RESULTS and fitted.goals.count:
        rows = best_results(fitted)
        leaders = fitted.evidence.points[rows if len(rows) else fitted.primary]
        anchor = leaders[np.argsort(fitted.means(leaders)[:, 0])[len(leaders) // 2]]
        grids = np.meshgrid(*(_ticks(fitted, column, _CURVE_POINTS[len(names)]) for column in columns), indexing="ij")
        settings = {column: grid.ravel() for column, grid in zip(columns, grids, strict=True)}
        points = _with_settings(fitted, np.tile(anchor, (grids[0].size, 1)), settings)
        if len(names) > 1:
            points = points[_newly_broken(fitted, points, anchor) == 0]
    varied = {
        space.axes[column].name: [space.axes[column].value(code) for code in points[:, column]] for column in columns
    }
    return pd.concat([pd.DataFrame(varied), fitted.predictions(points)], axis=1)


def _newly_broken(fitted: Fitted, points: Floats, anchor: Floats) -> Indices:
    """How many constraints each point breaks, of those that the anchor obeys. A map shows no impossible recipe."""
    conditions = fitted.space.conditions
    rules = [rule for rule in fitted.evidence.definition.constraints if not rule.breach(conditions(anchor))]
    return np.array([sum(bool(rule.breach(row)) for rule in rules) for row in map(conditions, points)])


def _ticks(fitted: Fitted, column: int, most: int) -> Floats:
    axis = fitted.space.axes[column]
    if not fitted.space.is_setting[column] and (isinstance(axis, LevelAxis) or axis.low == axis.high):
        return np.unique(fitted.evidence.points[:, column])
    if isinstance(axis, LevelAxis) or axis.size <= most:
        return axis.settings()
    return np.unique(axis.snap(axis.from_unit(np.linspace(0, 1, most))))


def _with_settings(fitted: Fitted, points: Floats, settings: dict[int, Floats]) -> Floats:
    """Where a changed parameter is an ingredient, the other ingredients make up the total in their old proportions."""
    points = points.copy()
    for column, codes in settings.items():
        points[:, column] = codes
    for rule in fitted.evidence.definition.constraints:
        ingredients = [fitted.space.column[name] for name in rule.names] if isinstance(rule, Mixture) else []
        changed = [column for column in ingredients if column in settings]
        rest = [column for column in ingredients if column not in settings]
        if isinstance(rule, Mixture) and changed and rest:
            room = np.maximum(rule.total - points[:, changed].sum(axis=1, keepdims=True), 0)
            amounts = points[:, rest] + ~points[:, rest].any(axis=1, keepdims=True)
            points[:, rest] = room * amounts / amounts.sum(axis=1, keepdims=True)
    return points
