"""All the rules of a region together."""

from collections.abc import Sequence

import numpy as np

from hitlbo.arrays import Floats, Mask
from hitlbo.problem import Forbidden, Rule
from hitlbo.space.axes import Axis, NumberAxis
from hitlbo.space.rules.bans import Ban, Box
from hitlbo.space.rules.settling import Settling, snapped
from hitlbo.space.rules.sums import CalculatedSum, as_sum
from hitlbo.space.space import Space

# Mending a sum can move a point into a ban, or switch an optional parameter on, so a repair may take a few attempts.
_ATTEMPTS = 4


class Rules:
    """`axes` are those of the space, or offer less. A pinned axis offers one code."""

    def __init__(self, space: Space, axes: Sequence[Axis], rules: Sequence[Rule]) -> None:
        self._space, self._axes = space, axes
        self._bans = [Ban(rule, space, axes) for rule in rules if isinstance(rule, Forbidden)]
        self._sums = [as_sum(rule, space) for rule in rules if not isinstance(rule, Forbidden)]
        self._mixtures = [rule for rule in self._sums if rule.at_most is not None]
        ends = [axis.ends if isinstance(axis, NumberAxis) else (0, len(axis.levels)) for axis in axes]
        self._low, self._high = np.array(ends, dtype=float).T
        exact = {int(column) for rule in self._sums if rule.lower == rule.upper for column in rule.columns}
        narrowed = {column: axes[column].settings() for column in exact if axes[column] is not space.axes[column]}
        # Steps cannot make up a total around a setting pinned off its own, so one other setting leaves its steps too.
        self.leaves_grid = any(not np.allclose(space.axes[c].snap(codes), codes) for c, codes in narrowed.items())
        self._one_sided = [
            rule
            for rule in self._sums
            if np.isinf([rule.lower, rule.upper]).any() and exact.isdisjoint(rule.columns)
            if not isinstance(rule, CalculatedSum)
        ]
        self._settling = Settling(self._sums, axes, self._high - self._low, self.leaves_grid)

    def obeyed(self, points: Floats, slip: float = 0) -> Mask:
        """A sum may miss by `slip`, a share of its size."""
        amounts, inactive = self._space.amounts(points), self._space.inactive(points)
        obeyed = np.ones(len(points), dtype=bool)
        for rule in self._sums:
            obeyed &= rule.shortfall(amounts, slip) == 0
        for rule in self._mixtures:
            obeyed &= np.count_nonzero(amounts[:, rule.columns], axis=1) <= rule.at_most
        for ban in self._bans:
            obeyed &= ~ban.matches(points, inactive)
        return obeyed

    def breach(self, points: Floats) -> Floats:
        """Zero for a point that obeys, and more the further it is from that."""
        amounts, inactive = self._space.amounts(points), self._space.inactive(points)
        extra = [np.count_nonzero(amounts[:, rule.columns], axis=1) - (rule.at_most or 0) for rule in self._mixtures]
        depths = [ban.depth(points, inactive) for ban in self._bans]
        return self._settling.breach(amounts) + np.maximum([*extra, *depths], 0).sum(axis=0)

    def spread(self, points: Floats, rng: np.random.Generator) -> None:
        """Spreads random points over what the sums allow. Repair alone would pile them up on its boundary."""
        low, high = self._box_for_sums(points, self._whole_box(len(points)))
        for rule in self._mixtures:
            least, has_room = low[:, rule.columns], (high > low)[:, rule.columns]
            # Some draws favour the edges of the simplex, where few ingredients are used.
            concentration = rng.choice([1.0, 1.0, 0.3], size=(len(points), 1))
            shares = rng.gamma(concentration, size=least.shape) * has_room + 1e-300
            rest = rule.lower - least.sum(axis=1, keepdims=True)
            points[:, rule.columns] = least + rest * shares / shares.sum(axis=1, keepdims=True)
        for rule in self._one_sided:
            # Towards the corner that suits the rule best, to a depth that is uniform over the volume of a cone.
            amounts = self._space.amounts(points)
            gap, part = rule.shortfall(amounts)[:, None], amounts[:, rule.columns]
            corner = np.where(gap * rule.weights > 0, high[:, rule.columns], low[:, rule.columns])
            relief = ((corner - part) @ rule.weights)[:, None]
            kept = (1 - gap / np.where(relief == 0, np.inf, relief)).clip(0, 1)
            kept *= rng.random((len(points), 1)) ** (1 / len(rule.columns))
            points[:, rule.columns] = np.where(gap == 0, points[:, rule.columns], corner + kept * (part - corner))

    def repaired(self, points: Floats, rng: np.random.Generator | None = None, anywhere: bool = False) -> Floats:
        """Each point moved to a setting nearby that obeys the rules, where one is found.

        With `rng`, a banned point leaves the ban: by its edge, or for `anywhere` outside it.
        """
        points, box = points.copy(), self._whole_box(len(points))
        rows = np.arange(len(points))
        for attempt in range(1, _ATTEMPTS + 1):
            moved, narrowed = points[rows], box.take(rows)
            moved, inactive = self._settled(moved, narrowed)
            points[rows] = moved
            if self._bans and rng is not None:
                # One order for all the bans of a point, or the parameter named last would outlast the others.
                readiness = rng.random(moved.shape).argsort(axis=1).astype(float)
                for ban in self._bans:
                    ban.leave(moved, narrowed, readiness, rng, anywhere)
                box.low[rows], box.high[rows] = narrowed
            again = (moved != points[rows]).any(axis=1) | (self._space.inactive(moved) != inactive).any(axis=1)
            if not again.any() or attempt == _ATTEMPTS:
                break
            points[rows], rows = moved, rows[again]
        return points

    def _settled(self, points: Floats, box: Box) -> tuple[Floats, Mask]:
        """The points on their steps and sums, and the parameters that were taken not to apply."""
        on_steps = snapped(points, self._axes).clip(*box)
        inactive = self._space.inactive(on_steps)
        if not self._sums:
            return on_steps, inactive
        return np.where(inactive, on_steps, self._settling.settled(points, self._box_for_sums(on_steps, box))), inactive

    def _whole_box(self, count: int) -> Box:
        return Box(np.tile(self._low, (count, 1)), np.tile(self._high, (count, 1)))

    def _box_for_sums(self, points: Floats, box: Box) -> Box:
        """An ingredient that does not apply is held at zero."""
        inactive = self._space.inactive(points)
        return Box(np.where(inactive, 0, box.low), np.where(inactive, 0, box.high))
