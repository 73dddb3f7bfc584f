"""The range and ticks of an axis. Every axis is linear: log scales and categories are placed on it here."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hitlbo.arrays import Floats
from hitlbo.problem import Categorical, Integer, Numeric
from hitlbo.report.text import cell, number, short_names

# The part of the data's span left free at each end, so that no point sits on the frame.
PADDING = 0.06
# Labels on one axis may take this many characters together before they crowd a narrow chart.
ROOM = 48
MOST_LEVEL_TICKS = 16
LEVEL_LENGTH = 16


@dataclass(frozen=True)
class Axis:
    """A label, a range, and the text to write at each tick. On a `log` axis these are powers of ten."""

    label: str
    low: float
    high: float
    ticks: dict[float, str]
    log: bool = False

    def place(self, values: ArrayLike) -> Floats:
        """Where values in lab units fall. A log axis has a place at its foot for zero and below."""
        numbers = np.asarray(values, dtype=float)
        if not self.log:
            return numbers
        foot = self.low + (self.high - self.low) * PADDING / (1 + 2 * PADDING)
        return np.log10(numbers, out=np.full(numbers.shape, foot), where=~(numbers <= 0))

    @property
    def longest_tick(self) -> int:
        """The length of the longest tick label, in characters."""
        return max(map(len, self.ticks.values()))

    @property
    def crowded(self) -> bool:
        """Whether the labels would overlap if they were written side by side."""
        return self.longest_tick * len(self.ticks) > ROOM


def number_axis(label: str, values: ArrayLike, *, whole: bool = False, log: bool = False) -> Axis:
    """An axis that holds every finite value, with round ticks. With `whole`, ticks are integers."""
    finite = np.asarray(values, dtype=float)
    finite = finite[np.isfinite(finite)]
    if log and (finite > 0).any():
        return _log_axis(label, finite)
    if not finite.size:
        return Axis(label, 0.0, 1.0, {0.0: "", 1.0: ""})
    low, high = _padded(float(finite.min()), float(finite.max()), whole)
    finer, coarser = (
        Axis(label, low, high, {tick: number(tick) for tick in _round_ticks(low, high, most, whole)}) for most in (7, 5)
    )
    return coarser if finer.crowded else finer


def level_axis(label: str, levels: Sequence[str]) -> Axis:
    """An axis with the levels at 0, 1, 2 and so on. Of very many levels, only some are named."""
    stride = math.ceil(len(levels) / MOST_LEVEL_TICKS)
    short = short_names(levels, LEVEL_LENGTH)
    ticks = {float(place): short[levels[place]] for place in range(0, len(levels), stride)}
    return Axis(label, -0.5, len(levels) - 0.5, ticks)


def chance_axis(label: str) -> Axis:
    """For percentages. It always runs from none to certain, so that a small chance looks small."""
    return number_axis(label, [0, 100])


def parameter_axis(label: str, parameter: Numeric | Categorical, values: Sequence[Any]) -> tuple[Axis, Floats]:
    """The axis for these settings of a parameter, and the settings as numbers: levels are counted from 0."""
    if isinstance(parameter, Categorical):
        places = {level: place for place, level in enumerate(dict.fromkeys(values))}
        return level_axis(label, [cell(level) for level in places]), np.array([places[v] for v in values], float)
    numbers = np.asarray(values, dtype=float)
    return number_axis(label, numbers, whole=isinstance(parameter, Integer), log=parameter.log), numbers


def cell_axis(
    label: str, parameter: Numeric | Categorical, values: Sequence[Any]
) -> tuple[Axis, Floats, NDArray[np.intp]]:
    """For a map: the axis, the edges of a cell around each distinct setting, and the cell of each of the values."""
    axis, numbers = parameter_axis(label, parameter, values)
    places = axis.place(numbers)
    centres, cells = np.unique(places, return_inverse=True)
    beyond = np.pad(centres, 1, mode="reflect", reflect_type="odd")
    edges = (beyond[:-1] + beyond[1:]) / 2
    ticks = {tick: text for tick, text in axis.ticks.items() if edges[0] <= tick <= edges[-1]}
    return Axis(axis.label, float(edges[0]), float(edges[-1]), ticks or axis.ticks, axis.log), edges, cells


def spans_decades(values: Floats) -> bool:
    """Whether a linear axis would press most of these values against zero."""
    positive = values[values > 0]
    if len(positive) < max(3, 0.75 * np.isfinite(values).sum()):
        return False
    return bool(positive.max() > 200 * positive.min() and positive.max() > 10 * np.median(positive))


def _padded(low: float, high: float, whole: bool) -> tuple[float, float]:
    size = max(abs(low), abs(high))
    # Values that agree to ten digits are one value: ticks between them could not be told apart.
    varied = high - low > 1e-10 * size
    around_one_value = 1.0 if whole or not size else 0.1 * size
    margin = PADDING * (high - low) if varied else around_one_value
    return low - margin, high + margin


def _round_ticks(low: float, high: float, most: int, whole: bool) -> list[float]:
    """The finest ticks, in steps of 1, 2 or 5 times a power of ten, that leave at most `most` gaps."""
    finest = (high - low) / most
    power = 10.0 ** math.floor(math.log10(finest))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= finest)
    if whole:
        step = max(step, 1.0)
    return [float(number(k * step)) for k in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _log_axis(label: str, values: Floats) -> Axis:
    powers = np.log10(values[values > 0])
    least, most = float(powers.min()), float(powers.max())
    gap = 0.15 * max(most - least, 1) if values.min() <= 0 else 0
    low, high = _padded(least - gap, most, whole=False)
    if high - low < 1:
        ticks = [tick for tick in _round_ticks(10**low, 10**high, 5, whole=False) if tick > 0]
    elif high - low < 2.5:
        ticks = [factor * 10.0**power for power in range(math.floor(low), math.ceil(high)) for factor in (1, 2, 5)]
    else:
        ticks = [10.0**power for power in _round_ticks(low, high, 7, whole=True)]
    first = least - gap / 3 if gap else low
    placed = {math.log10(tick): number(tick) for tick in ticks if first <= math.log10(tick) <= high}
    zero = {least - gap: "≤0" if values.min() < 0 else "0"} if gap else {}
    return Axis(label, low, high, zero | placed, log=True)
