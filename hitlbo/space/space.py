"""Conditions in lab units, as points, and as the model's features."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hitlbo.arrays import Floats
from hitlbo.problem import Definition
from hitlbo.space.axes import LevelAxis, axis_for

# Settings closer than this share of their range are the same setting.
_SAME = 1e-9


class Space:
    """`seen` holds every set of conditions that will be coded, so that old levels and contexts have a place."""

    def __init__(self, definition: Definition, seen: Sequence[Mapping[str, Any]] = ()) -> None:
        self.definition = definition
        self.axes = [
            axis_for(item, [row[item.name] for row in seen if item.name in row]) for item in definition.parameters
        ]
        self.column = {axis.name: column for column, axis in enumerate(self.axes)}
        self.is_level = np.array([isinstance(axis, LevelAxis) for axis in self.axes])
        self.is_setting = np.array([axis.name in definition.settings for axis in self.axes])
        self._mixers = np.random.default_rng(0).integers(2**62, size=len(self.axes)) | 1

    def knows(self, rows: Sequence[Mapping[str, Any]]) -> bool:
        """Whether every level in `rows` has a place, which a new reagent lot does not."""
        return all(axis.knows(row.get(axis.name)) for axis in self.axes for row in rows)

    def points(self, rows: Sequence[Mapping[str, Any]]) -> Floats:
        return np.column_stack([axis.code([row.get(axis.name) for row in rows]) for axis in self.axes])

    def conditions(self, point: Floats) -> dict[str, Any]:
        return {axis.name: axis.value(code) for axis, code in zip(self.axes, point, strict=True)}

    def features(self, points: Floats) -> Floats:
        return np.hstack([axis.features(codes) for axis, codes in zip(self.axes, points.T, strict=True)])

    def unit(self, points: Floats) -> Floats:
        """Numbers on a scale of 0 to 1; levels stay as indices."""
        return np.column_stack([axis.to_unit(codes) for axis, codes in zip(self.axes, points.T, strict=True)])

    def keys(self, points: Floats, contexts: bool = False) -> NDArray[np.int64]:
        """A hash of each point's settings, and of its contexts on request."""
        cells = np.rint(self.unit(points).clip(-1e9, 1e9) / _SAME).astype(np.int64)
        return cells @ (self._mixers if contexts else self._mixers * self.is_setting)
