"""The part of `Optimizer` that shows the record."""

from pathlib import Path

import pandas as pd

from hitlbo.campaign import tables
from hitlbo.campaign.history import history
from hitlbo.campaign.record import Record
from hitlbo.problem import Constraint, Definition, Limit, Method, Objective, Parameter, Source


class Views:
    """Each view is a fresh copy, and includes what other kernels have written."""

    _record: Record

    @property
    def _definition(self) -> Definition:
        with self._record.reading() as state:
            return state.definition

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        """The parameters, contexts included. With `candidates` alone, those derived from its columns."""
        return self._definition.parameters

    @property
    def objectives(self) -> tuple[Objective | Limit, ...]:
        """The objectives and limits."""
        return self._definition.objectives

    @property
    def sources(self) -> tuple[Source, ...]:
        """The sources. Exactly one is primary."""
        return self._definition.sources

    @property
    def constraints(self) -> tuple[Constraint, ...]:
        """The constraints."""
        return self._definition.constraints

    @property
    def candidates(self) -> pd.DataFrame | None:
        """The table of the only runs that can be done, or None."""
        table = self._definition.table
        return None if table is None else pd.DataFrame(table)

    @property
    def labels(self) -> tuple[str, ...]:
        """The columns of `candidates` that are carried along and not modelled."""
        return self._definition.labels

    @property
    def budget(self) -> float | None:
        """The budget in the units of the sources' costs, or None."""
        return self._definition.budget

    @property
    def method(self) -> Method:
        """The variant of the method in use."""
        return self._definition.method

    @property
    def seed(self) -> int:
        """The seed, as given or drawn."""
        return self._definition.seed

    @property
    def path(self) -> Path | None:
        """The campaign's file, or None if it lives in memory."""
        return self._record.journal.path

    @property
    def results(self) -> pd.DataFrame:
        """One row per run that has an outcome: id, label, batch, conditions as run, source, objectives, status, note.

        Where there are any, `<name>_error`, `<name>_bound` and `<name>_planned` hold error bars, the signs of bounds
        and the plan of runs done off plan.
        """
        with self._record.reading() as state:
            return tables.results([run for run in state.runs.values() if run.has_result], state.definition)

    @property
    def pending(self) -> pd.DataFrame:
        """The runs with no result yet, with the columns of `ask` and their batch."""
        with self._record.reading() as state:
            runs = [run for run in state.runs.values() if run.status == "pending"]
            return tables.to_do(runs, state.definition, with_batch=True)

    @property
    def history(self) -> pd.DataFrame:
        """Every event: its number, time (UTC), kind, runs, details and reason, and whether it has been undone."""
        with self._record.reading() as state:
            return history(state)

    @property
    def spent(self) -> float:
        """The cost of the runs done, failed ones included. Results from before the campaign cost nothing."""
        with self._record.reading() as state:
            return state.spent

    @property
    def remaining(self) -> float:
        """The budget less what is spent and what the pending runs will cost. Infinite with no budget."""
        with self._record.reading() as state:
            return state.remaining

    def __repr__(self) -> str:
        with self._record.reading() as state:
            done = sum(run.has_result for run in state.runs.values())
            waiting = sum(run.status == "pending" for run in state.runs.values())
            budget = "" if state.definition.budget is None else f" of {state.definition.budget:g}"
            place = self.path or "in memory"
            return f"<Optimizer {place}: {done} results, {waiting} pending, {state.spent:g}{budget} spent>"
