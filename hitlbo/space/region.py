"""The points that may be suggested: in range, on their steps, within the rules, with some settings pinned."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from hitlbo.arrays import Floats, Mask
from hitlbo.problem import Rule, Stocks
from hitlbo.problem.candidates.table import SLIP
from hitlbo.space.axes import LevelAxis
from hitlbo.space.dispensing import Dispenser, as_plain_sum, is_plain_sum
from hitlbo.space.rules.repair import Rules
from hitlbo.space.rules.settling import snapped
from hitlbo.space.space import Space

# A grid this small is listed, so that its last free point is found and its end is certain. Larger ones are sampled.
_LARGEST_LISTED_GRID = 6_000
# When fewer random points than this share can be repaired, some of the others walk downhill on their breach.
_SCARCE = 0.1
_WALKERS = 512
_WALK = np.geomspace(0.5, 0.002, 150)


class Region:
    """`pins` maps names to values, and includes every context. `among` maps names to the only values allowed.

    Both hold only where their parameter applies. Pinning an optional setting to None asks for runs where it does not.
    `rules` are by default the constraints and the known limits.
    """

    def __init__(
        self,
        space: Space,
        pins: Mapping[str, Any],
        rules: Sequence[Rule] | None = None,
        among: Mapping[str, Sequence[Any]] | None = None,
    ) -> None:
        self.space = space
        wanted = {**(among or {}), **{name: [value] for name, value in pins.items()}}
        made = {name: self._dispensed(name, values) for name, values in wanted.items()}
        # A pinned amount takes several values if the stocks of its levels give it in different drops.
        self.pins = {name: made[name][0] for name in pins if len(made[name]) == 1}
        self.among = {name: values for name, values in made.items() if name not in self.pins}
        self._axes, self._narrowed, self._never_active = list(space.axes), [], []
        for name, values in made.items():
            column = space.column[name]
            if space.is_setting[column] and name in space.definition.requirements:
                values = [value for value in values if value is not None]
                self._never_active += [] if values else [column]
            self._axes[column] = space.axes[column].among(values or [None])
            self._narrowed.append(column)
        rules, stocks = space.definition.rules if rules is None else rules, space.definition.stocks
        self._rules = Rules(space, self._axes, [as_plain_sum(r, space) if isinstance(r, Stocks) else r for r in rules])
        self._dispenser = None
        if stocks and stocks in rules and not is_plain_sum(stocks):
            self._dispenser = Dispenser(stocks, space, self._axes, wanted)
        self._free = [column for column, axis in enumerate(space.axes) if axis.name not in self.pins]
        self._origin = np.array([a.settings()[0] if a.name in self.pins else 0 for a in self._axes], dtype=float)

    def conditions(self, point: Floats) -> dict[str, Any]:
        """A point of the region in lab units, with the pins as given, and None for a parameter that does not apply."""
        return self.space.definition.blanked(self.space.conditions(point) | self.pins)

    @cached_property
    def listing(self) -> Floats | None:
        """Every point, when there is a table of candidates or the grid is small. Otherwise None."""
        axes = self._axes
        if self.space.candidate_points is not None:
            points = self._in_context(self.space.candidate_points)
            for column in self._narrowed:
                wanted = np.isclose(points[:, [column]], axes[column].settings(), rtol=1e-9, atol=0).any(axis=1)
                points = points[wanted | self.space.inactive(points)[:, column]]
        elif math.prod(float(axis.size) for axis in axes) <= _LARGEST_LISTED_GRID and not self._rules.leaves_grid:
            points = self._origin[None]
            for column in self._free:
                settings = axes[column].settings()
                points = np.repeat(points, len(settings), axis=0)
                points[:, column] = np.resize(settings, len(points))
            if self.space.definition.requirements:
                points = points[np.sort(np.unique(self.space.keys(points), return_index=True)[1])]
        else:
            return None
        return self._kept(points)

    def sample(self, count: int, rng: np.random.Generator) -> Floats:
        """Up to `count` random points."""
        if self.listing is not None:
            return self.listing[rng.choice(len(self.listing), min(count, len(self.listing)), replace=False)]
        points = np.tile(self._origin, (count, 1))
        for column in self._free:
            points[:, column] = self._axes[column].draw(rng.random(count))
        self._rules.spread(points, rng)
        points = self._repaired(points, rng, anywhere=True)
        found = self._kept(points)
        if len(found) < _SCARCE * count:
            found = np.vstack([found, self._walked(points[:_WALKERS], rng)])[:count]
        return found

    def around(self, centres: Floats, radii: Floats, rng: np.random.Generator) -> Floats:
        """A neighbour of each centre: some of its parameters move by about its radius, a share of their ranges."""
        return self._kept(self._repaired(self._moved(centres, radii, rng), rng))

    def admitted(self, points: Floats) -> Floats:
        """Points from elsewhere, such as old runs, moved into the region; or dropped, where it is a list."""
        if self.listing is not None:
            return self.listing[np.isin(self.space.keys(self.listing), self.space.keys(points))]
        pinned = np.array([axis.name in self.pins for axis in self._axes])
        return self._kept(self._repaired(np.where(pinned, self._origin, points)))

    def allows(self, points: Floats) -> Mask:
        """Whether runs already done could be run again, in the present context. Pinned settings do not come into it.

        Values between steps count, and so does a small slip past a range or a sum.
        """
        space, points = self.space, self._in_context(points)
        allowed, inactive = self._rules.obeyed(points, SLIP), space.inactive(points)
        if self._dispenser:
            allowed &= self._dispenser.fits(points, SLIP)
        for column in np.flatnonzero(space.is_setting):
            axis, codes = space.axes[column], points[:, column]
            if isinstance(axis, LevelAxis):
                allowed &= np.isin(codes, axis.offered) | inactive[:, column]
            else:
                beyond = np.abs(axis.to_unit(codes) - axis.to_unit(codes.clip(axis.low, axis.high)))
                allowed &= (beyond <= SLIP) | inactive[:, column]
                if space.candidate_points is not None:
                    points[:, column] = replace(axis, values=np.unique(space.candidate_points[:, column])).snap(codes)
        return allowed if space.candidate_points is None else allowed & (space.candidate_rows(points) >= 0)

    def holds(self, points: Floats) -> Mask:
        """Whether points that are on their steps are in the region."""
        if self.listing is not None:
            return np.isin(self.space.keys(points), self.space.keys(self.listing))
        return self._obeys(points)

    def extremes(self) -> dict[int, Floats]:
        """By the column of each setting that can vary: a number's two ends, or every level on offer."""
        varied = {column: self._axes[column] for column in self._free if self._axes[column].size > 1}
        return {
            column: axis.offered if isinstance(axis, LevelAxis) else axis.snap(np.array(axis.ends, dtype=float))
            for column, axis in varied.items()
        }

    def stepped(self, column: int, code: float, share: float) -> float:
        """The setting of a number that is about this share of its range above `code`, and at least the next."""
        axis = self._axes[column]
        assert not isinstance(axis, LevelAxis)
        moved = float(axis.snap(axis.from_unit((axis.to_unit(np.array([code])) + share).clip(0, 1)))[0])
        beside = axis.beside(code, 1 if share > 0 else -1)
        return moved if moved != code or beside is None else beside

    def _kept(self, points: Floats) -> Floats:
        return self.space.canonical(points[self._obeys(points)])

    def _obeys(self, points: Floats) -> Mask:
        """Whether each obeys the rules, and has a level on offer wherever one is needed."""
        inactive = self.space.inactive(points)
        kept = self._rules.obeyed(points) & inactive[:, self._never_active].all(axis=1)
        if self._dispenser:
            kept &= self._dispenser.can_make(points)
        for column, axis in enumerate(self._axes):
            if isinstance(axis, LevelAxis) and axis.size < len(axis.levels):
                kept &= np.isin(points[:, column], axis.offered) | inactive[:, column]
        return kept

    def _moved(self, centres: Floats, radii: Floats, rng: np.random.Generator) -> Floats:
        points = np.tile(self._origin, (len(centres), 1))
        # From one parameter to all, so that both ridges and single settings get explored.
        chances = rng.random((len(points), len(self._free)))
        moves = (chances < rng.random((len(points), 1))) | (chances == chances.min(axis=1, keepdims=True, initial=1))
        steps = rng.standard_normal(moves.shape)
        for column, moving, step in zip(self._free, moves.T, steps.T, strict=True):
            axis, codes = self._axes[column], centres[:, column]
            if isinstance(axis, LevelAxis):
                redrawn = moving & (np.abs(step) < 1) | ~np.isin(codes, axis.offered)
                points[:, column] = np.where(redrawn, axis.draw(rng.random(len(points))), codes)
            else:
                shift = step * np.maximum(radii, 0.7 / axis.size)
                points[:, column] = axis.from_unit((axis.to_unit(codes) + moving * shift).clip(0, 1))
        return points

    def _walked(self, points: Floats, rng: np.random.Generator) -> Floats:
        """Finds what repair cannot steer to, such as the few combinations of levels that are cheap enough."""
        points, breach = points.copy(), self._rules.breach(points)
        for radius in _WALK:
            if not len(rows := np.flatnonzero(breach)):
                break
            trial = snapped(self._moved(points[rows], np.full(len(rows), radius), rng), self._axes)
            tried = self._rules.breach(trial)
            better = tried <= breach[rows]
            points[rows[better]], breach[rows[better]] = trial[better], tried[better]
        return self._kept(self._repaired(points, rng))

    def _in_context(self, points: Floats) -> Floats:
        return np.where(self.space.is_setting, points, self._origin)

    def _repaired(self, points: Floats, rng: np.random.Generator | None = None, anywhere: bool = False) -> Floats:
        points = self._rules.repaired(points, rng, anywhere)
        return self._dispenser.settled(points) if self._dispenser else points

    def _dispensed(self, name: str, values: Sequence[Any]) -> list[Any]:
        dosings = [dosing for dosing in self.space.definition.dosings if dosing.parameter.name == name]
        made = (value if value is None else dosing.nearest(value) for value in values for dosing in dosings)
        return list(dict.fromkeys(made) if dosings else values)
