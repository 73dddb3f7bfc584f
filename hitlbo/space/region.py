"""The points that may be suggested: in range, on their steps, within the constraints, with some settings pinned."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from hitlbo.arrays import Floats
from hitlbo.problem import Constraint
from hitlbo.space.axes import LevelAxis
from hitlbo.space.rules import Rules
from hitlbo.space.space import Space

# A grid this small is listed, so that its last free point is found and its end is certain. Larger ones are sampled.
_LARGEST_LISTED_GRID = 6_000


class Region:
    """`pins` maps names to values, and includes every context."""

    def __init__(self, space: Space, pins: Mapping[str, Any], constraints: Sequence[Constraint] | None = None) -> None:
        self.space, self.pins = space, pins
        self._pinned = {space.column[name]: space.axes[space.column[name]].code([v])[0] for name, v in pins.items()}
        self._rules = Rules(space, space.definition.constraints if constraints is None else constraints, self._pinned)
        self._free = [column for column in range(len(space.axes)) if column not in self._pinned]

    @cached_property
    def listing(self) -> Floats | None:
        """Every point, when there is a table of candidates or the grid is small. Otherwise None."""
        axes, candidates = self.space.axes, self.space.definition.candidates
        if candidates is not None:
            rows = len(candidates[self.space.definition.settings[0]])
            columns = [
                axis.code(candidates[axis.name]) if is_setting else np.full(rows, self._pinned[column])
                for column, (axis, is_setting) in enumerate(zip(axes, self.space.is_setting, strict=True))
            ]
            points = np.column_stack(columns)
            for column, code in self._pinned.items():
                points = points[np.isclose(points[:, column], code, rtol=1e-9, atol=0)]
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
            points[:, column] = self.space.axes[column].draw(rng.random(count))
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
            axis, codes = self.space.axes[column], points[:, column]
            if isinstance(axis, LevelAxis):
                moved = np.where(np.abs(step) < 1, axis.draw(rng.random(len(points))), codes)
                points[:, column] = np.where(moving | (codes >= axis.size), moved, codes).clip(0, axis.size - 1)
            else:
                shift = step * np.maximum(radii, 0.7 / axis.size)
                points[:, column] = axis.from_unit((axis.to_unit(codes) + moving * shift).clip(0, 1))
        return self._rules.repaired(points)

    def admitted(self, points: Floats) -> Floats:
        """Points from elsewhere, such as old runs, moved into the region; or dropped, where it is a list."""
        if self.listing is not None:
            return self.listing[np.isin(self.space.keys(self.listing), self.space.keys(points))]
        sizes = np.array([axis.size for axis in self.space.axes])
        offered = (points < sizes) | ~(self.space.is_level & self.space.is_setting)
        return self._rules.repaired(points[offered.all(axis=1)])

    def _blank(self, count: int) -> Floats:
        points = np.zeros((count, len(self.space.axes)))
        points[:, list(self._pinned)] = list(self._pinned.values())
        return points
