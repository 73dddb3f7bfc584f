"""The points that may be suggested: in range, on their steps, within the constraints, with some settings pinned."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from hitlbo.arrays import Floats, Mask
from hitlbo.problem import Constraint
from hitlbo.space.axes import LevelAxis
from hitlbo.space.rules import Rules
from hitlbo.space.space import Space

# A grid this small is listed, so that its last free point is found and its end is certain. Larger ones are sampled.
_LARGEST_LISTED_GRID = 6_000
# A run that misses a range or a sum by this share of it, such as 121 °C for 120, is still the run that was meant.
_SLIP = 0.02


class Region:
    """`pins` maps names to values, and includes every context. `among` maps names to the only values allowed."""

    def __init__(
        self,
        space: Space,
        pins: Mapping[str, Any],
        constraints: Sequence[Constraint] | None = None,
        among: Mapping[str, Sequence[Any]] | None = None,
    ) -> None:
        self.space, self.pins, self.among = space, pins, among or {}
        self._axes = [axis.among(self.among[axis.name]) if axis.name in self.among else axis for axis in space.axes]
        self._pinned = {space.column[name]: space.axes[space.column[name]].code([v])[0] for name, v in pins.items()}
        constraints = space.definition.constraints if constraints is None else constraints
        self._rules = Rules(space, self._axes, constraints, self._pinned)
        self._free = [column for column in range(len(space.axes)) if column not in self._pinned]

    @cached_property
    def listing(self) -> Floats | None:
        """Every point, when there is a table of candidates or the grid is small. Otherwise None."""
        axes = self._axes
        if self.space.candidate_points is not None:
            points = self._in_context(self.space.candidate_points)
            wanted = {self.space.column[name]: axes[self.space.column[name]].settings() for name in self.among}
            for column, codes in (wanted | {c: np.array([code]) for c, code in self._pinned.items()}).items():
                points = points[np.isclose(points[:, [column]], codes, rtol=1e-9, atol=0).any(axis=1)]
        elif (
            math.prod(float(axes[column].size) for column in self._free) <= _LARGEST_LISTED_GRID
            and not self._rules.leaves_grid
        ):
            points = self._blank(1)
            for column in self._free:
                settings = axes[column].settings()
                points = np.repeat(points, len(settings), axis=0)
                points[:, column] = np.resize(settings, len(points))
        else:
            return None
        return points[self._rules.obeyed(points)]

    def sample(self, count: int, rng: np.random.Generator) -> Floats:
        """Up to `count` random points."""
        if self.listing is not None:
            return self.listing[rng.choice(len(self.listing), min(count, len(self.listing)), replace=False)]
        points = self._blank(count)
        for column in self._free:
            points[:, column] = self._axes[column].draw(rng.random(count))
        self._rules.spread_mixtures(points, rng)
        return self._rules.repaired(points)

    def around(self, centres: Floats, radii: Floats, rng: np.random.Generator) -> Floats:
        """A neighbour of each centre: some of its parameters move by about its radius, a share of their ranges."""
        points = centres.copy()
        # From one parameter to all, so that both ridges and single settings get explored.
        chances = rng.random((len(points), len(self._free)))
        moves = (chances < rng.random((len(points), 1))) | (chances == chances.min(axis=1, keepdims=True, initial=1))
        steps = rng.standard_normal(moves.shape)
        for column, moving, step in zip(self._free, moves.T, steps.T, strict=True):
            axis, codes = self._axes[column], points[:, column]
            if isinstance(axis, LevelAxis):
                redrawn = moving & (np.abs(step) < 1) | ~np.isin(codes, axis.offered)
                points[:, column] = np.where(redrawn, axis.draw(rng.random(len(points))), codes)
            else:
                shift = step * np.maximum(radii, 0.7 / axis.size)
                points[:, column] = axis.from_unit((axis.to_unit(codes) + moving * shift).clip(0, 1))
        return self._rules.repaired(points)

    def admitted(self, points: Floats) -> Floats:
        """Points from elsewhere, such as old runs, moved into the region; or dropped, where it is a list."""
        if self.listing is not None:
            return self.listing[np.isin(self.space.keys(self.listing), self.space.keys(points))]
        for column, axis in enumerate(self._axes):
            if isinstance(axis, LevelAxis) and self.space.is_setting[column]:
                points = points[np.isin(points[:, column], axis.offered)]
        return self._rules.repaired(points)

    def allows(self, points: Floats) -> Mask:
        """Whether runs already done could be run again, in the present context. Pinned settings do not come into it.

        Values between steps count, and so does a small slip past a range or a sum.
        """
        space, points = self.space, self._in_context(points)
        allowed = self._rules.obeyed(points, _SLIP)
        for column in np.flatnonzero(space.is_setting):
            axis, codes = space.axes[column], points[:, column]
            if isinstance(axis, LevelAxis):
                allowed &= np.isin(codes, axis.offered)
            else:
                allowed &= np.abs(axis.to_unit(codes) - axis.to_unit(codes.clip(axis.low, axis.high))) <= _SLIP
                if space.candidate_points is not None:
                    points[:, column] = replace(axis, values=np.unique(space.candidate_points[:, column])).snap(codes)
        return allowed if space.candidate_points is None else allowed & (space.candidate_rows(points) >= 0)

    def _in_context(self, points: Floats) -> Floats:
        return np.where(self.space.is_setting, points, self._blank(1))

    def _blank(self, count: int) -> Floats:
        points = np.zeros((count, len(self.space.axes)))
        points[:, list(self._pinned)] = list(self._pinned.values())
        return points
