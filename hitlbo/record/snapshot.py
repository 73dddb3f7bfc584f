"""The record at one moment."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from hitlbo.problem import Definition
from hitlbo.problem.earlier import Earlier
from hitlbo.problem.runs import Conditions, Run
from hitlbo.record import tables
from hitlbo.record.history import history
from hitlbo.record.state import State
from hitlbo.record.timeline import Timeline


@dataclass(frozen=True, eq=False, repr=False)
class RecordSnapshot:
    """All its parts are of the same moment. Its tables are shared by all who hold it, so copy one to change it."""

    version: int
    """Changes with every event. Pass it as `seen=` to have a change refused if it rests on an outdated view."""
    definition: Definition
    runs: tuple[Run, ...]
    """In the order of their ids, cancelled ones too."""
    earlier: tuple[Earlier, ...]
    spent: float
    remaining: float
    path: Path | None
    _timeline: Timeline = field(compare=False)

    @classmethod
    def of(cls, state: State, path: Path | None) -> "RecordSnapshot":
        runs = tuple(state.runs.values())
        return cls(
            state.version, state.definition, runs, state.earlier, state.spent, state.remaining, path, state.timeline()
        )

    @cached_property
    def by_id(self) -> Mapping[int, Run]:
        return {run.id: run for run in self.runs}

    def run(self, id: int | None) -> Run | None:
        return None if id is None else self.by_id.get(id)

    def labels_of(self, conditions: Conditions) -> dict[str, Any]:
        return tables.labels_of(conditions, self.definition)

    @cached_property
    def results(self) -> pd.DataFrame:
        return tables.results([run for run in self.runs if run.has_result], self.definition, among=self.runs)

    @cached_property
    def pending(self) -> pd.DataFrame:
        waiting = [run for run in self.runs if run.status == "pending"]
        return tables.to_do(waiting, self.definition, with_batch=True, among=self.runs)

    @cached_property
    def history(self) -> pd.DataFrame:
        return history(self._timeline)

    def __repr__(self) -> str:
        done, waiting = sum(run.has_result for run in self.runs), sum(run.status == "pending" for run in self.runs)
        budget = "" if self.definition.budget is None else f" of {self.definition.budget:g}"
        return f"{self.path or 'in memory'}: {done} results, {waiting} pending, {self.spent:g}{budget} spent"
