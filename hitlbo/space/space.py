"""Conditions in lab units, as points, and as the model's features."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hitlbo.arrays import Floats, Indices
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

    def setting_features(self, points: Floats) -> Floats:
        """What the model sees of each point's settings. Contexts are left out."""
        return np.hstack([self.axes[column].features(points[:, column]) for column in np.flatnonzero(self.is_setting)])

    @cached_property
    def feature_shares(self) -> list[tuple[int, bool, float]]:
        """For each of those features: its parameter's place among the settings, whether it marks a level, its share."""
        settings = [self.axes[column] for column in np.flatnonzero(self.is_setting)]
        return [(index, *share) for index, axis in enumerate(settings) for share in axis.shares]

    @cached_property
    def candidate_points(self) -> Floats | None:
        """The rows of the candidates that can be run, with zero for each context."""
        candidates = self.definition.candidates
        if candidates is None:
            return None
        blank = np.zeros(len(candidates[self.definition.settings[0]]))
        return np.column_stack([a.code(candidates[a.name]) if a.name in candidates else blank for a in self.axes])

    def candidate_rows(self, points: Floats) -> Indices:
        """Each point's first row in `definition.candidates`, or -1."""
        keys, rows = self._candidate_keys
        wanted = self.keys(points)
        nearest = np.searchsorted(keys, wanted).clip(0, len(keys) - 1)
        return np.where(keys[nearest] == wanted, rows[nearest], -1)

    def labels(self, points: Floats) -> dict[str, list[Any]]:
        """Each label column of the candidates, with None for a point that is not among them."""
        if not (self.definition.labels and (candidates := self.definition.candidates)):
            return {}
        rows = self.candidate_rows(points)
        return {name: [None if row < 0 else candidates[name][row] for row in rows] for name in self.definition.labels}

    @cached_property
    def _candidate_keys(self) -> tuple[NDArray[np.int64], Indices]:
        assert self.candidate_points is not None
        return np.unique(self.keys(self.candidate_points), return_index=True)

    def unit(self, points: Floats) -> Floats:
        """Numbers on a scale of 0 to 1; levels stay as indices."""
        return np.column_stack([axis.to_unit(codes) for axis, codes in zip(self.axes, points.T, strict=True)])

    def keys(self, points: Floats, contexts: bool = False) -> NDArray[np.int64]:
        """A hash of each point's settings, and of its contexts on request."""
        cells = np.rint(self.unit(points).clip(-1e9, 1e9) / _SAME).astype(np.int64)
        return cells @ (self._mixers if contexts else self._mixers * self.is_setting)
