"""The record at one moment, sorted in the ways that charts, tables and panels ask for."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from hitlbo.arrays import Floats
from hitlbo.model import Evidence
from hitlbo.problem import Categorical, Context, Derived, Grade, Limit, Numeric, Objective, Parameter, Response
from hitlbo.problem.runs import Conditions, Reading, Run, latest_contexts, worked_out_for
from hitlbo.record.snapshot import RecordSnapshot
from hitlbo.report.estimated import Estimated
from hitlbo.report.text import CALCULATED_DIGITS, cell, heading, short_names, shorten, unit_of, with_unit

if TYPE_CHECKING:
    from hitlbo.optimizer import Optimizer

Measure = Response
Goal = Objective | Grade
Setting = Numeric | Categorical

# With its unit and a word or two, a name of this length fits along an axis.
NAME_LENGTH, UNIT_LENGTH = 26, 12
_LATEST: WeakKeyDictionary[Optimizer, Snapshot] = WeakKeyDictionary()


def merit(objective: Goal, values: Floats) -> Floats:
    """The values, turned so that higher is better."""
    if isinstance(objective.goal, str):
        return values if objective.goal == "max" else -values
    return -np.abs(values - objective.goal)


class Snapshot:
    """The definition and the runs, from one reading of the record. Taking one fits no model."""

    def __init__(self, record: RecordSnapshot) -> None:
        self.record, self.version = record, record.version
        self.spent, self.remaining = record.spent, record.remaining
        self.definition = definition = record.definition
        self.parameters, self.measures = definition.parameters, definition.objectives
        self.sources, self.primary, self.labels = definition.sources, definition.primary, definition.labels
        self.derived = definition.derived
        self.objectives, self.limits = list(definition.goals), list(definition.limits)
        self.by_rank: list[Measure] = [*self.objectives, *self.limits, *definition.recorded]
        self.modelled = [measure for measure in self.measures if not measure.known]
        self.told = [measure for measure in self.modelled if not measure.formula]
        self.settings: list[Setting] = [p for p in self.parameters if not isinstance(p, Context)]
        self.varied = [setting for setting in self.settings if _has_a_choice(setting)]
        self.banded = [p for p in self.parameters if isinstance(p, Numeric) and p.tolerance]
        self.contexts = [p for p in self.parameters if isinstance(p, Context)]
        self.unsettable: list[Derived | Context] = [*self.derived, *self.contexts]

        self.runs = [run for run in record.runs if run.status != "cancelled"]
        self.by_id = {run.id: run for run in self.runs}
        self.waiting = [run for run in self.runs if run.status == "pending"]
        self.finished = [run for run in self.runs if run.status != "pending"]
        # The model learns from these two: neither failed nor excluded, from the primary source and from the others.
        counted = [run for run in self.runs if run.counts]
        self.measured = [run for run in counted if run.source == self.primary.name]
        self.cheap = [run for run in counted if run.source != self.primary.name]
        self._calculated: dict[int, dict[str, float]] = {}

    @classmethod
    def of(cls, optimizer: Optimizer) -> Snapshot:
        """The campaign as it stands now. All who ask share one, until it changes."""
        record, latest = optimizer.snapshot(), _LATEST.get(optimizer)
        if latest is None or latest.record is not record:
            latest = _LATEST[optimizer] = cls(record)
        return latest

    @property
    def history(self) -> pd.DataFrame:
        return self.record.history

    @property
    def has_priorities(self) -> bool:
        """Whether there is a trade-off, and the person has said how to settle it."""
        stated = any(goal.good is not None or goal.weight is not None for goal in self.objectives)
        return stated and len(self.objectives) > 1

    @cached_property
    def latest_contexts(self) -> Conditions:
        return latest_contexts(self.definition, self.runs)

    @property
    def cheap_readings(self) -> list[tuple[str, Measure]]:
        """The name of each cheap source, with each thing that it reports."""
        cheap = [source.name for source in self.sources if not source.primary]
        return [(name, m) for name in cheap for m in self.measures if m.name in self.definition.measured_by(name)]

    def unit(self, measure: Measure, source: str) -> str | None:
        """The unit in which a source reads. A cheap source has only the unit that it declares."""
        return measure.unit if measure.known or measure.formula else self.definition.unit_of(measure.name, source)

    def estimated(self, measure: Measure, *, short: bool = False) -> Estimated:
        """With `short`, it is named to fit a chart."""
        name = self.short(measure.name) if short else measure.name
        if isinstance(measure, Grade) or (measure.valid == (0, 1) and measure.name in self._graded):
            return Estimated.chance_of(measure, name)
        return Estimated(name, shorten(measure.unit, UNIT_LENGTH) if short and measure.unit else measure.unit)

    def calculated(self, run: Run) -> dict[str, float]:
        """What follows from a run's conditions and results: derived values, formulas and volumes."""
        if run.id not in self._calculated:
            self._calculated[run.id] = self.definition.calculated(run.conditions) | worked_out_for(run, self.definition)
        return self._calculated[run.id]

    def reading(self, run: Run, name: str) -> Reading | None:
        """What was measured, or else what its formula gives."""
        if name not in self.definition.all_formulas:
            return run.readings.get(name)
        value = self.calculated(run)[name]
        return Reading(value) if math.isfinite(value) else None

    def value(self, run: Run, name: str) -> Any:
        """A run's condition, label, calculated value or reading's number. None if it has none."""
        if name in self.definition.parameter:
            return run.conditions.get(name)
        if name in self.labels:
            return self.record.labels_of(run.conditions)[name]
        if name in self.definition.objective:
            reading = self.reading(run, name)
            return reading and reading.value
        return self.calculated(run).get(name)

    def numbers(self, runs: Sequence[Run], name: str) -> Floats:
        """`value` for each run, NaN where there is none."""
        return np.array([self.value(run, name) for run in runs], dtype=float)

    def recipe(self, run: Run) -> dict[str, str]:
        """The conditions of a run with their units, between the labels of its candidate and what is derived."""
        return (
            {label: cell(self.value(run, label)) for label in self.labels}
            | {p.name: with_unit(cell(run.conditions.get(p.name)), unit_of(p)) for p in self.parameters}
            | {d.name: with_unit(cell(self.value(run, d.name), CALCULATED_DIGITS), d.unit) for d in self.derived}
        )

    def broken_limits(self, run: Run) -> list[str]:
        """The limits that a run is known to break. A cheap source's readings prove nothing."""
        limits = [limit for limit in self.limits if limit.known or run.source == self.primary.name]
        return [limit.name for limit in limits if _breaks(self.reading(run, limit.name), limit)]

    def short(self, name: str) -> str:
        """A declared name, cut to fit a chart, and like no other."""
        return self._short.get(name) or shorten(name, NAME_LENGTH)

    def label(self, declared: Parameter | Derived | Measure) -> str:
        """The short name and the unit, for an axis."""
        return heading(self.short(declared.name), shorten(unit_of(declared) or "", UNIT_LENGTH))

    @cached_property
    def _graded(self) -> set[str]:
        evidence = Evidence(self.definition, self.runs)
        return {
            output.name for output, is_graded in zip(evidence.outputs, evidence.is_graded, strict=True) if is_graded
        }

    @cached_property
    def _short(self) -> dict[str, str]:
        declared = (*self.parameters, *self.derived, *self.measures, *self.sources)
        return short_names([declaration.name for declaration in declared], NAME_LENGTH)


def _has_a_choice(setting: Setting) -> bool:
    return len(setting.levels) > 1 if isinstance(setting, Categorical) else setting.low < setting.high


def _breaks(reading: Reading | None, limit: Limit | Grade) -> bool:
    """'<50' may yet meet an upper limit of 40, and '>40' does not."""
    if reading is None:
        return False
    value, bound = reading.value, reading.bound
    low = limit.lower is not None and bound != ">" and (value <= limit.lower if bound else value < limit.lower)
    high = limit.upper is not None and bound != "<" and (value >= limit.upper if bound else value > limit.upper)
    return low or high
