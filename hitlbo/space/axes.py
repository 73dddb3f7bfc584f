"""One parameter as the search and the model see it."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from hitlbo import tuning
from hitlbo.arrays import Floats, Mask
from hitlbo.problem import Categorical, Context, Discrete, Integer, Parameter
from hitlbo.problem.declarations.combinations import Choices, is_among, spans
from hitlbo.problem.drops import Dosing
from hitlbo.problem.values import is_number
from hitlbo.space.similarity import Similarity, similarity_of

# Differences below this share of a range or a sum come from rounding.
SLACK = 1e-10
_MOST_DRAWN_AS_LIST = 1_000


@dataclass(frozen=True)
class NumberAxis:
    name: str
    low: float
    high: float
    log: bool = False
    step: float | None = None
    values: Floats | None = None
    whole: bool = False
    drawn_by_scale: bool = False
    """Whether the `values` stand for a whole range, so that they are not all equally likely."""
    is_context: bool = False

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
    def blank(self) -> float:
        """The code of a blank, as when the parameter does not apply: the middle, which is far from no setting."""
        middle = float(self.from_unit(np.array(0.5)))
        # A context may be blank in any run. A hair's breadth tells that from a reading, so it matches no condition.
        return middle + math.ulp(middle or 1e-200) if self.is_context else middle

    @property
    def shares(self) -> list[tuple[bool, float]]:
        """For each feature: whether it marks a level, and its share of the parameter's weight."""
        return [(False, 1.0)]

    def settings(self) -> Floats:
        return self.values if self.values is not None else self.low + np.arange(self.size) * (self.step or 0)

    def among(self, values: Sequence[Any]) -> NumberAxis:
        """The same scale, offering only these values."""
        return replace(self, values=np.unique(self.code(values)), drawn_by_scale=False)

    def knows(self, value: Any) -> bool:
        return value is None or is_number(value)

    def code(self, values: Sequence[Any]) -> Floats:
        blank = self.blank
        return np.array([blank if value is None else value for value in values], dtype=float)

    def value(self, code: float) -> float:
        if self.values is not None and code in self.values:
            return int(code) if self.whole else float(code)
        tidy = round(float(code), self._digits(abs(code) if self.log else self.high - self.low)) + 0.0
        return int(tidy) if self.whole and tidy.is_integer() else tidy

    def tidied(self, codes: Floats) -> Floats:
        """As `value` gives them, so that a formula sees the numbers that a person does."""
        is_tidy = self.values is not None or self.log
        return codes if is_tidy else np.round(codes, self._digits(self.high - self.low))

    @staticmethod
    def _digits(size: float) -> int:
        # Arithmetic leaves 0.30000000000000004 and 1.2e-13 behind; nobody can weigh those.
        return 11 - math.floor(math.log10(size or 1))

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
        if self.values is not None and not self.drawn_by_scale:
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
        resolution = self._resolution(codes)
        return (np.rint(codes / resolution) * resolution).clip(self.low, self.high)

    def beside(self, value: float, direction: int) -> float | None:
        """The nearest setting above `value`, or below it if `direction` is -1. None if there is none."""
        inside = np.clip([value], self.low, self.high)
        if self.values is not None:
            near = self.values
        else:
            near = self.snap(inside + (self.step or self._resolution(inside)) * np.array([-1.0, 0, 1]))
        past = near[direction * (near - value) > 0]
        return float(past[0 if direction > 0 else -1]) if len(past) else None

    def matches(self, codes: Floats, choices: Choices) -> Mask:
        matches = np.zeros(len(codes), dtype=bool)
        for low, high in self.spans(choices):
            matches |= (codes >= low) & (codes <= high)
        return matches & (codes != self.blank) if self.is_context else matches

    def spans(self, choices: Choices) -> list[tuple[float, float]]:
        return spans(choices, SLACK * (self.low if self.log else self.high - self.low))

    def looked_up(self, codes: Floats, table: Mapping[Any, float]) -> Floats:
        """The table's number for each value, or NaN."""
        distinct, place = np.unique(codes, return_inverse=True)
        return np.array([table.get(self.value(code), np.nan) for code in distinct])[place]

    def _resolution(self, codes: Floats) -> Floats:
        span = np.minimum(10 * codes, self.high - self.low) if self.log else self.high - self.low
        return np.asarray(10 ** (np.floor(np.log10(span)) - 3))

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
    similarity: Similarity

    @property
    def size(self) -> int:
        return len(self.offered)

    @property
    def blank(self) -> float:
        """The code of a parameter that does not apply: a level of its own."""
        return self._index[None]

    @property
    def shares(self) -> list[tuple[bool, float]]:
        identity = [(True, tuning.IDENTITY_SHARE if self.similarity.shares else 1.0)] * len(self.levels)
        return identity + [(False, share) for share in self.similarity.shares]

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
        identity = codes[:, None] == np.arange(len(self.levels))
        return np.hstack([identity, self.similarity.coordinates[codes.astype(int)]])

    def to_unit(self, codes: Floats) -> Floats:
        return codes

    def draw(self, uniform: Floats) -> Floats:
        return self.offered[(uniform * self.size).astype(int)]

    def snap(self, codes: Floats) -> Floats:
        return codes

    def matches(self, codes: Floats, choices: Choices) -> Mask:
        return np.array([is_among(level, choices) for level in self.levels])[codes.astype(int)]

    def looked_up(self, codes: Floats, table: Mapping[Any, float]) -> Floats:
        return np.array([table.get(level, np.nan) for level in self.levels])[codes.astype(int)]

    @cached_property
    def _index(self) -> dict[Any, int]:
        return {level: index for index, level in enumerate(self.levels)}


Axis = NumberAxis | LevelAxis


def axis_for(parameter: Parameter, seen: Sequence[Any], dosings: Sequence[Dosing] = ()) -> Axis:
    """`seen` holds the parameter's values in the runs, which is all that is known of a context."""
    name = parameter.name
    if isinstance(parameter, Context):
        known = [value for value in seen if value is not None]
        if all(map(is_number, known)):
            whole = all(isinstance(value, int) for value in known)
            return NumberAxis(name, min(known, default=0), max(known, default=0), whole=whole, is_context=True)
        levels = tuple(dict.fromkeys([*known, None]))
        return LevelAxis(name, levels, np.arange(float(len(levels))), Similarity(np.empty((len(levels), 0))))
    if isinstance(parameter, Categorical):
        levels = tuple(dict.fromkeys([*parameter.levels, *([None] if parameter.only_if else []), *seen]))
        return LevelAxis(name, levels, np.arange(float(len(parameter.levels))), similarity_of(parameter, len(levels)))
    if isinstance(parameter, Discrete):
        values, whole = np.array(parameter.values, dtype=float), isinstance(parameter.low, int)
        axis = NumberAxis(name, parameter.low, parameter.high, parameter.log, values=values, whole=whole)
    else:
        whole = isinstance(parameter, Integer)
        axis = NumberAxis(name, parameter.low, parameter.high, parameter.log, parameter.step, whole=whole)
    own = [dosing for dosing in dosings if dosing.parameter.name == name]
    if not (in_drops := sorted({value for dosing in own for value in dosing.settings() or ()})):
        return axis
    by_scale = axis.values is None and (axis.log or len(in_drops) > _MOST_DRAWN_AS_LIST)
    whole = axis.whole and all(value.is_integer() for value in in_drops)
    return replace(axis, step=None, values=np.array(in_drops), whole=whole, drawn_by_scale=by_scale)
