"""Forbidden combinations, and the ways out of them."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hitlbo.arrays import Floats, Indices, Mask
from hitlbo.problem import Forbidden
from hitlbo.problem.declarations.combinations import FAR, Choices, spans
from hitlbo.space.axes import SLACK, Axis, LevelAxis, NumberAxis
from hitlbo.space.space import Space

# A ban that leaves less than this share at one end of a range, such as "from 0.01 up", means "only that end".
_SLIVER = 0.02


class Box(NamedTuple):
    """point x parameter: the ends within which each point may move."""

    low: Floats
    high: Floats

    def take(self, rows: Indices) -> "Box":
        return Box(self.low[rows], self.high[rows])


class _WayOut(NamedTuple):
    """One parameter leaves the ban: for a stretch from the first of `codes` to the last, or for one of these levels."""

    column: int
    codes: Floats


class Ban:
    def __init__(self, rule: Forbidden, space: Space, axes: Sequence[Axis]) -> None:
        self._conditions, self._space, self._axes = rule.conditions, space, axes

    def matches(self, points: Floats, inactive: Mask) -> Mask:
        return self.depth(points, inactive) > 0

    def depth(self, points: Floats, inactive: Mask) -> Floats:
        """Zero outside the ban. Inside, up to 1, and less the nearer a calculated value is to leaving it."""
        depth = np.ones(len(points))
        for name, choices in self._conditions.items():
            if (column := self._space.column.get(name)) is not None:
                depth *= self._space.axes[column].matches(points[:, column], choices) & ~inactive[:, column]
            else:
                depth = np.minimum(depth, _depth_of(self._space.calculator(points).value(name), choices))
        return depth

    def leave(self, points: Floats, box: Box, readiness: Floats, rng: np.random.Generator, anywhere: bool) -> None:
        """Moves each banned point out by its readiest parameter, to the edge or `anywhere`, and narrows its box."""
        rows = np.flatnonzero(self.matches(points, self._space.inactive(points)))
        if not (len(rows) and self._ways_out):
            return
        is_open = [
            (codes[0] <= box.high[rows, column]) & (codes[-1] >= box.low[rows, column])
            for column, codes in self._ways_out
        ]
        ready = readiness[rows][:, [column for column, _ in self._ways_out]].T
        chosen = np.where(is_open, ready + rng.random(ready.shape) / 2, -1).argmax(axis=0)
        for way, (column, codes) in enumerate(self._ways_out):
            axis, moved = self._axes[column], rows[(chosen == way) & is_open[way]]
            if isinstance(axis, LevelAxis):
                points[moved, column] = rng.choice(codes, len(moved))
                continue
            low = box.low[moved, column] = np.maximum(box.low[moved, column], codes[0])
            high = box.high[moved, column] = np.minimum(box.high[moved, column], codes[-1])
            drawn = axis.from_unit(rng.uniform(axis.to_unit(low), axis.to_unit(high)))
            points[moved, column] = (drawn if anywhere else points[moved, column]).clip(low, high)

    @cached_property
    def _ways_out(self) -> list[_WayOut]:
        ways = []
        for name, choices in self._conditions.items():
            if (column := self._space.column.get(name)) is None:
                continue
            axis = self._axes[column]
            if isinstance(axis, NumberAxis):
                ways += [_WayOut(column, stretch) for stretch in _stretches_outside(axis, choices)]
            elif len(others := axis.offered[~axis.matches(axis.offered, choices)]):
                ways.append(_WayOut(column, others))
        return ways


def _stretches_outside(axis: NumberAxis, choices: Choices) -> Iterator[Floats]:
    edges = [-np.inf, *(end for span in axis.spans(choices) for end in span), np.inf]
    for after, before in zip(edges[::2], edges[1::2], strict=True):
        low, high = axis.beside(after, 1), axis.beside(before, -1)
        if low is not None and high is not None and low <= high:
            stretch = np.array([low, high])
            at_an_end = stretch[np.isinf([after, before])]
            yield at_an_end if len(at_an_end) and np.ptp(axis.to_unit(stretch)) < _SLIVER else stretch


def _depth_of(values: Floats, choices: Choices) -> Floats:
    depth = np.zeros(np.shape(values))
    size = max((abs(end) for span in spans(choices) for end in span if 1 / FAR < abs(end) < FAR), default=1)
    for low, high in spans(choices, SLACK * size):
        inside = np.minimum(values - low, high - values)
        depth = np.where(inside >= 0, SLACK + np.abs(inside) / (np.abs(inside) + size), depth)
    return depth
