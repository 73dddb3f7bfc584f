"""The constraints as arithmetic on points: check them, and move points until they obey."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hitlbo.arrays import Floats, Indices, Mask
from hitlbo.problem import Constraint, Forbidden, Linear, Mixture
from hitlbo.space.axes import Axis, LevelAxis, NumberAxis
from hitlbo.space.space import Space

_PROJECTION_SWEEPS = 60
_TOLERANCE = 1e-10


@dataclass(frozen=True)
class Sum:
    """lower <= weights . point[columns] <= upper, with at most `at_most` of those columns other than zero."""

    columns: Indices
    weights: Floats
    lower: float
    upper: float
    at_most: int | None = None

    def shortfall(self, points: Floats) -> Floats:
        """What must be added to each point's sum; zero where it is within rounding of the rule."""
        terms = points[:, self.columns] * self.weights
        total = terms.sum(axis=1)
        gap = total.clip(self.lower, self.upper) - total
        return np.where(np.abs(gap) > _TOLERANCE * np.abs(terms).max(axis=1, initial=0), gap, 0)


class Rules:
    """`axes` are those of the space, or offer less."""

    def __init__(
        self, space: Space, axes: Sequence[Axis], constraints: Sequence[Constraint], pinned: Mapping[int, float]
    ) -> None:
        self._space, self._axes, self._pinned = space, axes, pinned
        self._forbidden = [rule for rule in constraints if isinstance(rule, Forbidden)]
        self._sums = [_as_sum(rule, space) for rule in constraints if not isinstance(rule, Forbidden)]
        self._mixtures = [rule for rule in self._sums if rule.at_most is not None]
        ends = [axis.ends if isinstance(axis, NumberAxis) else (0, len(axis.levels)) for axis in axes]
        self._low, self._high = np.array(ends, dtype=float).T
        for column, code in pinned.items():
            self._low[column] = self._high[column] = code
        chosen = {c: axis.settings() for c, axis in enumerate(axes) if axis is not space.axes[c]}
        chosen |= {c: np.array([code]) for c, code in pinned.items() if space.is_setting[c]}
        off_grid = {c for c, codes in chosen.items() if not np.allclose(space.axes[c].snap(codes), codes)}
        # Steps cannot make up a total around a setting pinned off its own, so one other setting leaves its steps too.
        self.leaves_grid = any(rule.lower == rule.upper and off_grid & set(rule.columns) for rule in self._sums)

    def obeyed(self, points: Floats, slip: float = 0) -> Mask:
        """A sum may miss by `slip`, a share of its size."""
        obeyed = np.ones(len(points), dtype=bool)
        for rule in self._sums:
            obeyed &= np.abs(rule.shortfall(points)) <= slip * (np.abs(points[:, rule.columns]) @ np.abs(rule.weights))
        for rule in self._mixtures:
            obeyed &= np.count_nonzero(points[:, rule.columns], axis=1) <= rule.at_most
        for ban in self._forbidden:
            obeyed &= ~np.all([self._matches(points, *entry) for entry in ban.conditions.items()], axis=0)
        return obeyed

    def spread_mixtures(self, points: Floats, rng: np.random.Generator) -> None:
        """Draws each mixture on its simplex. Some draws favour the edges, where few ingredients are used."""
        for rule in self._mixtures:
            low = self._low[rule.columns]
            concentration = rng.choice([1.0, 1.0, 0.3], size=(len(points), 1))
            shares = rng.gamma(concentration, size=(len(points), len(low))) * (self._high[rule.columns] > low) + 1e-300
            points[:, rule.columns] = low + (rule.lower - low.sum()) * shares / shares.sum(axis=1, keepdims=True)

    def repaired(self, points: Floats) -> Floats:
        """Each point moved to a setting nearby that obeys the rules. Those that cannot be are dropped."""
        if self._sums:
            high = self._ceilings(points)
            points = self._project(points.clip(self._low, high), high)
        columns = enumerate(zip(self._axes, points.T, strict=True))
        snapped = np.column_stack(
            [
                np.full(len(codes), self._pinned[c]) if c in self._pinned else axis.snap(codes)
                for c, (axis, codes) in columns
            ]
        )
        if self._sums:
            self._mend_rounding(snapped, points, high)
        return snapped[self.obeyed(snapped)]

    def _ceilings(self, points: Floats) -> Floats:
        """Each point's upper ends, with its smallest ingredients held at zero where a mixture allows only some."""
        high = np.tile(self._high, (len(points), 1))
        for rule in self._mixtures:
            amounts = np.where(self._low[rule.columns] > 0, np.inf, np.minimum(points, high)[:, rule.columns])
            dropped = rule.columns[np.argsort(-amounts, axis=1)[:, rule.at_most :]]
            np.put_along_axis(high, dropped, self._low[dropped], axis=1)
        return high

    def _project(self, points: Floats, high: Floats) -> Floats:
        """Onto each rule in turn, moving only the columns that have room, in proportion to their ranges."""
        for _ in range(_PROJECTION_SWEEPS):
            settled = True
            for rule in self._sums:
                gap = rule.shortfall(points)[:, None]
                if not gap.any():
                    continue
                part, low, top = points[:, rule.columns], self._low[rule.columns], high[:, rule.columns]
                room = np.where(gap * rule.weights > 0, part < top, part > low)
                direction = room * rule.weights * (top - low) ** 2
                reach = (direction @ rule.weights)[:, None]
                points[:, rule.columns] = (part + gap * direction / np.where(reach > 0, reach, 1)).clip(low, top)
                settled &= not (gap * reach).any()
            if settled:
                break
        return points

    def _mend_rounding(self, points: Floats, exact: Floats, high: Floats) -> None:
        """Rounding breaks sums: thirds become 0.33 each. Repeatedly makes the single change that mends the most."""
        for _ in range(2 * max(len(rule.columns) for rule in self._sums) + 2):
            moved = False
            for rule in self._sums:
                rows = np.flatnonzero(rule.shortfall(points))
                if len(rows):
                    mended = self._best_change(rule, points[rows], exact[rows], high[rows])
                    moved |= bool((mended != points[rows]).any())
                    points[rows] = mended
            if not moved:
                return

    def _best_change(self, rule: Sum, points: Floats, exact: Floats, high: Floats) -> Floats:
        gap = rule.shortfall(points)
        best, least = points.copy(), self._breach(points)
        for column, weight in zip(rule.columns, rule.weights, strict=True):
            axis = self._axes[column]
            if column in self._pinned or isinstance(axis, LevelAxis):
                continue
            wanted = points[:, column] + gap / weight
            # Just past the wanted value too, since the nearest setting may still be on the wrong side of an inequality.
            beyond = wanted + np.sign(gap / weight) * (axis.high - axis.low) / min(axis.size, 1000) / 2
            may_leave = self.leaves_grid and axis.values is None and not axis.whole
            unrounded = [wanted] if axis.size == np.inf or may_leave else []
            for preference, value in enumerate([axis.snap(wanted), axis.snap(beyond), *unrounded]):
                trial = points.copy()
                trial[:, column] = value.clip(self._low[column], high[:, column])
                distance = np.abs(trial[:, column] - exact[:, column]) / (axis.high - axis.low or 1)
                # Among equal mends: the rounder number, then the smaller move, and no trace of an absent ingredient.
                breach = self._breach(trial) + 1e-12 * (1 + preference + distance + 3 * (points[:, column] == 0))
                better = breach < least
                best[better], least[better] = trial[better], breach[better]
        return best

    def _breach(self, points: Floats) -> Floats:
        spans = self._high - self._low
        return np.sum(
            [np.abs(rule.shortfall(points)) / (np.abs(rule.weights) @ spans[rule.columns] or 1) for rule in self._sums],
            axis=0,
        )

    def _matches(self, points: Floats, name: str, entry: tuple[float, float] | list[Any]) -> Mask:
        axis, codes = self._space.axes[self._space.column[name]], points[:, self._space.column[name]]
        if isinstance(axis, LevelAxis):
            return np.isin(codes, [code for code, level in enumerate(axis.levels) if level in entry])
        slack = _TOLERANCE * (axis.high - axis.low)
        ranges = [entry] if isinstance(entry, tuple) else [(v, v) for v in entry if not isinstance(v, str)]
        matches = np.zeros(len(codes), dtype=bool)
        for low, high in ranges:
            matches |= (codes >= low - slack) & (codes <= high + slack)
        return matches


def _as_sum(rule: Mixture | Linear, space: Space) -> Sum:
    if isinstance(rule, Mixture):
        columns = np.array([space.column[name] for name in rule.names])
        return Sum(columns, np.ones(len(columns)), rule.total, rule.total, rule.at_most or len(columns))
    weights = {space.column[name]: weight for name, weight in rule.weights.items() if weight}
    lower, upper = -np.inf if rule.lower is None else rule.lower, np.inf if rule.upper is None else rule.upper
    return Sum(np.array(list(weights)), np.array(list(weights.values()), dtype=float), lower, upper)
