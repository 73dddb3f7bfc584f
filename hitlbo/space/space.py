"""Conditions in lab units, as points, and as the model's features."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hitlbo.arrays import Floats, Indices, Mask
from hitlbo.problem import Definition
from hitlbo.problem.formulas.calculator import Calculator, reached_from
from hitlbo.space.axes import LevelAxis, NumberAxis, axis_for

# Settings closer than this share of their range are the same setting.
_SAME = 1e-9


class Space:
    """`seen` holds every set of conditions that will be coded, so that old levels and contexts have a place."""

    def __init__(self, definition: Definition, seen: Sequence[Mapping[str, Any]] = ()) -> None:
        self.definition = definition
        dosings = definition.dosings if definition.table is None else []
        self.axes = [
            axis_for(item, [row[item.name] for row in seen if item.name in row], dosings)
            # By name, so that no answer hangs on the order in which they were declared.
            for item in sorted(definition.parameters, key=lambda item: item.name)
        ]
        self.column = {axis.name: column for column, axis in enumerate(self.axes)}
        self.is_level = np.array([isinstance(axis, LevelAxis) for axis in self.axes])
        self.is_setting = np.array([axis.name in definition.settings for axis in self.axes])
        self._mixers = np.random.default_rng(0).integers(2**62, size=len(self.axes)) | 1

    def knows(self, rows: Sequence[Mapping[str, Any]]) -> bool:
        """Whether every level in `rows` has a place, which a new reagent lot does not."""
        return all(axis.knows(row.get(axis.name)) for axis in self.axes for row in rows)

    def points(self, rows: Sequence[Mapping[str, Any]]) -> Floats:
        return self.canonical(np.column_stack([axis.code([row.get(axis.name) for row in rows]) for axis in self.axes]))

    def conditions(self, point: Floats) -> dict[str, Any]:
        """In lab units, with None for a parameter that does not apply."""
        return self.definition.blanked({a.name: a.value(code) for a, code in zip(self.axes, point, strict=True)})

    def inactive(self, points: Floats) -> Mask:
        """point x parameter: whether it is optional, and does not apply."""
        inactive = np.zeros(points.shape, dtype=bool)
        for name, needed in self.definition.requirements.items():
            for parent, choices in (entry for condition in needed for entry in condition.items()):
                column = self.column[parent]
                inactive[:, self.column[name]] |= ~self.axes[column].matches(points[:, column], choices)
        return inactive

    def canonical(self, points: Floats) -> Floats:
        """Points that differ only in parameters that do not apply become one point."""
        return np.where(self.inactive(points), self._blanks, points) if self.definition.requirements else points

    def amounts(self, points: Floats) -> Floats:
        """For sums, in which a parameter that does not apply counts as zero."""
        return np.where(self.inactive(points), 0, points) if self.definition.requirements else points

    @cached_property
    def _blanks(self) -> Floats:
        return np.array([axis.blank if axis.name in self.definition.requirements else 0 for axis in self.axes])

    def known(self, points: Floats) -> Floats:
        """point x `definition.known`, in lab units. NaN where it cannot be worked out, as off the candidates."""
        calculator, known = self.calculator(points), np.empty((len(points), len(self.definition.known)))
        for column, name in enumerate(self.definition.known):
            known[:, column] = calculator.value(name)
        return np.where(np.isfinite(known), known, np.nan)

    def calculator(self, points: Floats, results: Mapping[str, Floats] | None = None) -> Calculator:
        """Gives the value of any formula at each point. `results` holds those that it may name, as ... x point."""
        inactive = self.inactive(points)

        def inputs(name: str, table: Mapping[Any, float] | None) -> Floats:
            if results and name in results:
                return results[name]
            if name not in self.column:
                cells = self._cells(points, name)
                return np.array(cells if table is None else [table.get(cell) for cell in cells], dtype=float)
            axis, codes = self.axes[self.column[name]], points[:, self.column[name]]
            if table is not None:
                codes = axis.looked_up(codes, table)
            elif isinstance(axis, NumberAxis):
                codes = axis.tidied(codes)
            return np.where(inactive[:, self.column[name]], 0, codes)

        return Calculator(self.definition.all_formulas, inputs)

    def columns_behind(self, names: Iterable[str]) -> list[int]:
        """The parameters that these parameters or formulas are worked out from."""
        reached = {other for name in names for other in reached_from(name, self.definition.formulas)}
        return [column for name, column in self.column.items() if name in reached]

    def _cells(self, points: Floats, column: str) -> list[Any]:
        cells = (self.definition.candidates or {})[column]
        return [
            cells[row] if row >= 0 else self.definition.cell_near(self.conditions(points[index]), column)
            for index, row in enumerate(self.candidate_rows(points).tolist())
        ]

    def features(self, points: Floats) -> Floats:
        return np.hstack([a.features(codes) for a, codes in zip(self.axes, self.canonical(points).T, strict=True)])

    def setting_features(self, points: Floats) -> Floats:
        """What the model sees of each point's settings. Contexts are left out."""
        points = self.canonical(points)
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
        return np.column_stack([a.to_unit(codes) for a, codes in zip(self.axes, self.canonical(points).T, strict=True)])

    def keys(self, points: Floats, contexts: bool = False) -> NDArray[np.int64]:
        """A hash of each point's settings, and of its contexts on request."""
        cells = np.rint(self.unit(points).clip(-1e9, 1e9) / _SAME).astype(np.int64)
        return cells @ (self._mixers if contexts else self._mixers * self.is_setting)
