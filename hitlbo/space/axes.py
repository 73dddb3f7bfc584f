"""One parameter as the search and the model see it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from hitlbo.arrays import Floats
from hitlbo.problem import Categorical, Context, Discrete, Integer, Parameter
from hitlbo.problem.values import is_number

_MOST_DESCRIPTORS = 8
# With descriptors, levels keep a little identity of their own, since no list of properties explains everything.
_IDENTITY_SHARE = 0.3


@dataclass(frozen=True)
class NumberAxis:
    name: str
    low: float
    high: float
    log: bool = False
    step: float | None = None
    values: Floats | None = None
    whole: bool = False

    @property
    def size(self) -> float:
        """How many settings there are."""
        if self.values is not None:
            return len(self.values)
        return math.floor((self.high - self.low) / self.step + 1e-9) + 1 if self.step else math.inf

    @property
    def ends(self) -> tuple[float, float]:
        return (self.low, self.high) if self.values is None else (self.values[0], self.values[-1])

    @property
    def shares(self) -> list[tuple[bool, float]]:
        """For each feature: whether it marks a level, and its share of the parameter's weight."""
        return [(False, 1.0)]

    def settings(self) -> Floats:
        return self.values if self.values is not None else self.low + np.arange(self.size) * (self.step or 0)

    def among(self, values: Sequence[Any]) -> NumberAxis:
        """The same scale, offering only these values."""
        return replace(self, values=np.unique(self.code(values)))

    def knows(self, value: Any) -> bool:
        return value is None or is_number(value)

    def code(self, values: Sequence[Any]) -> Floats:
        middle = (self.low + self.high) / 2
        return np.array([middle if value is None else value for value in values], dtype=float)

    def value(self, code: float) -> float:
        if self.values is not None and code in self.values:
            return int(code) if self.whole else float(code)
        # Arithmetic leaves 0.30000000000000004 and 1.2e-13 behind; nobody can weigh those.
        digits = 11 - math.floor(math.log10((abs(code) if self.log else self.high - self.low) or 1))
        tidy = round(float(code), digits) + 0.0
        return int(tidy) if self.whole and tidy.is_integer() else tidy

    def features(self, codes: Floats) -> Floats:
        return self.to_unit(codes)[:, None]

    def to_unit(self, codes: Floats) -> Floats:
        if self.high == self.low:
            return 0.5 + (codes - self.low) / (2 * abs(self.low) or 1)
        if self.log:
            # An old run may hold zero, which a log scale lacks; it stands a decade below the range.
            return np.log(np.where(codes > 0, codes, self.low / 10) / self.low) / math.log(self.high / self.low)
        return (codes - self.low) / (self.high - self.low)

    def from_unit(self, unit: Floats) -> Floats:
        return self.low * (self.high / self.low) ** unit if self.log else self.low + unit * (self.high - self.low)

    def draw(self, uniform: Floats) -> Floats:
        """Settings from numbers in [0, 1), with the ends of a grid as likely as its middle."""
        if self.values is not None:
            return self.values[(uniform * self.size).astype(int)]
        if self.step and not self.log:
            return self.low + np.floor(uniform * self.size) * self.step
        return self.from_unit(uniform)

    def snap(self, codes: Floats) -> Floats:
        """The nearest setting. Without a step, a number with few enough digits to dial in."""
        if self.values is not None:
            return self.values[np.searchsorted(self._midpoints, codes)]
        if self.step:
            return self.low + np.rint((codes - self.low) / self.step).clip(0, self.size - 1) * self.step
        codes = codes.clip(self.low, self.high)
        span = np.minimum(10 * codes, self.high - self.low) if self.log else self.high - self.low
        resolution = 10 ** (np.floor(np.log10(span)) - 3)
        return (np.rint(codes / resolution) * resolution).clip(self.low, self.high)

    @cached_property
    def _midpoints(self) -> Floats:
        settings = self.settings()
        return (settings[1:] + settings[:-1]) / 2


@dataclass(frozen=True)
class LevelAxis:
    """The levels with `offered` codes can be suggested. The others appear only in old runs."""

    name: str
    levels: tuple[Any, ...]
    offered: Floats
    descriptors: Floats

    @property
    def size(self) -> int:
        return len(self.offered)

    @property
    def shares(self) -> list[tuple[bool, float]]:
        described = self.descriptors.shape[1]
        identity = [(True, _IDENTITY_SHARE if described else 1.0)] * len(self.levels)
        return identity + [(False, 1 / max(described, 1))] * described

    def settings(self) -> Floats:
        return self.offered

    def among(self, values: Sequence[Any]) -> LevelAxis:
        return replace(self, offered=np.unique(self.code(values)))

    def knows(self, value: Any) -> bool:
        return value in self._index

    def code(self, values: Sequence[Any]) -> Floats:
        return np.array([self._index[value] for value in values], dtype=float)

    def value(self, code: float) -> Any:
        return self.levels[int(code)]

    def features(self, codes: Floats) -> Floats:
        return np.hstack([codes[:, None] == np.arange(len(self.levels)), self.descriptors[codes.astype(int)]])

    def to_unit(self, codes: Floats) -> Floats:
        return codes

    def draw(self, uniform: Floats) -> Floats:
        return self.offered[(uniform * self.size).astype(int)]

    def snap(self, codes: Floats) -> Floats:
        return codes

    @cached_property
    def _index(self) -> dict[Any, int]:
        return {level: index for index, level in enumerate(self.levels)}


Axis = NumberAxis | LevelAxis


def axis_for(parameter: Parameter, seen: Sequence[Any]) -> Axis:
    """`seen` holds the parameter's values in the runs, which is all that is known of a context."""
    name = parameter.name
    if isinstance(parameter, Context):
        known = [value for value in seen if value is not None]
        if all(map(is_number, known)):
            whole = all(isinstance(value, int) for value in known)
            return NumberAxis(name, min(known, default=0), max(known, default=0), whole=whole)
        levels = tuple(dict.fromkeys([*known, None]))
        return LevelAxis(name, levels, np.arange(float(len(levels))), np.empty((len(levels), 0)))
    if isinstance(parameter, Categorical):
        levels = tuple(dict.fromkeys([*parameter.levels, *seen]))
        return LevelAxis(name, levels, np.arange(float(len(parameter.levels))), _descriptors(parameter, len(levels)))
    if isinstance(parameter, Discrete):
        values, whole = np.array(parameter.values, dtype=float), isinstance(parameter.low, int)
        return NumberAxis(name, parameter.low, parameter.high, parameter.log, values=values, whole=whole)
    whole = isinstance(parameter, Integer)
    return NumberAxis(name, parameter.low, parameter.high, parameter.log, parameter.step, whole=whole)


def _descriptors(parameter: Categorical, levels: int) -> Floats:
    """Scaled to [0, 1], and reduced to their principal components when there are many. Old levels sit in the middle."""
    table = np.array(list((parameter.descriptor_rows or {}).values()) or [()], dtype=float)
    table = table[:, np.ptp(table, axis=0) > 0]
    if not table.size:
        return np.empty((levels, 0))
    if table.shape[1] > _MOST_DESCRIPTORS:
        left, strength, _ = np.linalg.svd((table - table.mean(axis=0)) / table.std(axis=0), full_matrices=False)
        components = (left * strength)[:, :_MOST_DESCRIPTORS]
        scaled = 0.5 + components / np.ptp(components, axis=0).max()
    else:
        scaled = (table - table.min(axis=0)) / np.ptp(table, axis=0)
    return np.vstack([scaled, np.tile(scaled.mean(axis=0), (levels - len(scaled), 1))])
