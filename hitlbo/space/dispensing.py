"""What stocks ask of a point, beyond a plain sum: a stock for each level, and no volume too small to pipette."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from hitlbo.arrays import Floats, Mask
from hitlbo.problem import Stocks
from hitlbo.problem.declarations.stocks import room_in
from hitlbo.problem.drops import Dosing
from hitlbo.space.axes import Axis, NumberAxis
from hitlbo.space.space import Space

# Volumes closer than this share of the well are the same.
_SAME = 1e-9
# Rounding to a setting can undo a cut, so it is made again, twice as deep.
_CUTS = 2.0 ** np.arange(8)


def as_plain_sum(stocks: Stocks, space: Space) -> Stocks:
    """The rule that holds whatever the levels are: the strongest stock of each amount fits in the room left for it."""
    strongest: dict[str, float] = {}
    for solution in (dosing.solution for dosing in space.definition.dosings):
        strongest[solution.parameter] = max(solution.concentration, strongest.get(solution.parameter, 0))
    share = room_in(stocks) / stocks.volume
    return Stocks({name: strength * share for name, strength in strongest.items()}, volume=stocks.volume)


def is_plain_sum(stocks: Stocks) -> bool:
    return not stocks.smallest and not any(isinstance(given, dict) for given in stocks.concentrations.values())


class Dispenser:
    """`axes` are those of the region. `wanted` holds the only values that it allows some parameters."""

    def __init__(self, stocks: Stocks, space: Space, axes: Sequence[Axis], wanted: Mapping[str, Sequence[Any]]) -> None:
        self._stocks, self._space = stocks, space
        self._bottles = [_Bottle(dosing, stocks, space, axes, wanted) for dosing in space.definition.dosings]
        self._least_top_up = (stocks.smallest or 0) if stocks.top_up else 0

    def fits(self, points: Floats, slip: float) -> Mask:
        return self._top_up(points) >= -slip * self._stocks.volume

    def can_make(self, points: Floats) -> Mask:
        made = self._excess(points) == 0
        for bottle in self._bottles:
            made &= ~bottle.serves(points) | bottle.gives(points[:, bottle.column])
        return made

    def settled(self, points: Floats) -> Floats:
        """Each amount moved to one that its own stock can give, and all of them cut back where the well is too full."""
        points = points.copy()
        for bottle in self._bottles:
            rows = bottle.serves(points)
            points[rows, bottle.column] = bottle.nearest(points[rows, bottle.column])
        for depth in _CUTS:
            excess = self._excess(points)
            if not len(overfull := np.flatnonzero(excess)):
                break
            points[overfull] = self._cut(points[overfull], depth * excess[overfull])
        return points

    def _cut(self, points: Floats, volume: Floats) -> Floats:
        spare = [bottle.serves(points) * (bottle.amounts(points) - bottle.lowest) for bottle in self._bottles]
        total = sum(amount * bottle.per_amount for amount, bottle in zip(spare, self._bottles, strict=True))
        share = (volume / np.maximum(total, _SAME * self._stocks.volume)).clip(0, 1)
        for amount, bottle in zip(spare, self._bottles, strict=True):
            rows = bottle.serves(points)
            points[rows, bottle.column] = bottle.nearest(
                bottle.axis.snap((points[:, bottle.column] - share * amount)[rows])
            )
        return points

    def _top_up(self, points: Floats) -> Floats:
        taken = np.array([bottle.amounts(points) * bottle.per_amount for bottle in self._bottles])
        return room_in(self._stocks) - taken.sum(axis=0)

    def _excess(self, points: Floats) -> Floats:
        """What must come out of each well. One that the stocks fill exactly needs no top-up."""
        top_up, slack = self._top_up(points), _SAME * self._stocks.volume
        is_right = (np.abs(top_up) <= slack) | (top_up >= self._least_top_up - slack)
        return np.where(is_right, 0, self._least_top_up - top_up)


class _Bottle:
    def __init__(
        self, dosing: Dosing, stocks: Stocks, space: Space, axes: Sequence[Axis], wanted: Mapping[str, Sequence[Any]]
    ) -> None:
        self._solution, self._space, self._least = dosing.solution, space, dosing.least
        self.column = space.column[dosing.parameter.name]
        self.per_amount = stocks.volume / dosing.solution.concentration
        axis = axes[self.column]
        assert isinstance(axis, NumberAxis)
        own = [dosing.nearest(value) for value in wanted.get(axis.name, ()) if value is not None]
        if dosing.solution.choice and space.definition.table is None:
            own = own or dosing.settings() or []
        self.axis, self._has_own_settings = axis.among(own) if own else axis, bool(own)
        self._first = self.axis.beside(dosing.least * (1 - _SAME), 1) or self.axis.ends[1]
        self.lowest = self._first if self.axis.ends[0] else 0

    def serves(self, points: Floats) -> Mask:
        serves = ~self._space.inactive(points)[:, self.column]
        if (choice := self._solution.choice) is None:
            return serves
        column = self._space.column[choice]
        return serves & (points[:, column] == self._space.axes[column].code([self._solution.level])[0])

    def amounts(self, points: Floats) -> Floats:
        return np.where(self.serves(points), points[:, self.column], 0)

    def gives(self, codes: Floats) -> Mask:
        return np.isclose(self.nearest(codes), codes, rtol=_SAME, atol=0) & ~self._too_small(codes)

    def nearest(self, codes: Floats) -> Floats:
        codes = self.axis.snap(codes) if self._has_own_settings else codes
        return np.where(self._too_small(codes), np.where(codes < self._first / 2, self.lowest, self._first), codes)

    def _too_small(self, codes: Floats) -> Mask:
        return (codes > 0) & (codes < self._least * (1 - _SAME))
