"""What the typing beside the waiting runs comes to, as rows to tell."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from hitlbo.errors import Fault
from hitlbo.panels.bench.recording import runs_named
from hitlbo.problem.runs import Run
from hitlbo.report.snapshot import Snapshot
from hitlbo.sheets import NamedRows
from hitlbo.telling.receipt import Receipt

RUN_FORM = "run "
"""With a run's id, the name of the drafts that are typed beside it."""


def cheap_key(source: str, objective: str) -> str:
    return f"{objective} by {source}"


def field_names(state: Snapshot) -> set[str]:
    """Everything that can be typed for a run."""
    cheap = (cheap_key(source, measure.name) for source, measure in state.cheap_readings)
    return {"note", *state.definition.parameter, *state.definition.measured, *cheap}


def details(state: Snapshot, typed: Mapping[str, str]) -> dict[str, str]:
    """The conditions as run and the note, among what was typed for a run."""
    return {name: typed[name] for name in (*state.definition.parameter, "note") if name in typed}


def cheap_runs_beside(state: Snapshot, run: Run) -> dict[str, Run]:
    """By source, the cheap result that was entered beside this run. Others at its conditions stand on their own."""
    return {other.source: other for other in state.cheap if other.beside == run.id and other.source != run.source}


class TypedRuns:
    """`rows` are told as one event. A cheap source's value is a run of its own, which typing it again replaces."""

    def __init__(self, state: Snapshot, typing: Mapping[int, Mapping[str, str]]) -> None:
        self._state, self._typing = state, typing
        self.rows = NamedRows()
        self._origins: list[tuple[int, str | None]] = []
        """For each row, the run beside which it was typed, and its source if that is another."""
        for run_id, typed in typing.items():
            self._add(state.by_id[run_id], typed)

    def unanswered(self, receipt: Receipt) -> list[int]:
        """The runs for which only such things as n.d. were typed, so that no value is recorded."""
        own = [run for (_, source), run in zip(self._origins, receipt.runs, strict=True) if source is None]
        typed = {run.id: self._typing[run.id].keys() & self._state.definition.measured for run in own}
        return [run.id for run in own if typed[run.id] and typed[run.id].isdisjoint(run.readings)]

    def confirmation(self, receipt: Receipt) -> str:
        """From what was recorded, which may be less than was typed."""
        measured, annotated, screened = [], [], defaultdict(list)
        for (run_id, source), run in zip(self._origins, receipt.runs, strict=True):
            if source and run.readings:
                screened[source].append(run_id)
            elif not source and self._typing[run_id].keys() & run.readings.keys():
                measured.append(run_id)
            elif not source and run_id in receipt.recorded:
                annotated.append(run_id)
        sentences = [f"Saved {runs_named(measured)}."] if measured else []
        sentences += [f"Saved what {source} gave for {runs_named(ids)}." for source, ids in screened.items()]
        if annotated:
            sentences.append(f"Saved the note or conditions of {runs_named(annotated)}, with no result yet.")
        return " ".join(sentences)

    def fields_at_fault(self, faults: Iterable[Fault]) -> dict[int, set[str]]:
        fields: dict[int, set[str]] = defaultdict(set)
        for fault in faults:
            if fault.row:
                run_id, source = self._origins[fault.row - 1]
                name = fault.column or ""
                fields[run_id].add(
                    cheap_key(source, name) if source and name in self._state.definition.measured else name
                )
        return fields

    def _add(self, run: Run, typed: Mapping[str, str]) -> None:
        values = {name: typed[name] for name in self._state.definition.measured if name in typed}
        about = details(self._state, typed)
        if values or about:
            self.rows[f"run {run.id}"] = {"id": run.id, **about, **values}
            self._origins.append((run.id, None))
        by_source: dict[str, dict[str, str]] = defaultdict(dict)
        for source, measure in self._state.cheap_readings:
            if text := typed.get(cheap_key(source, measure.name)):
                by_source[source][measure.name] = text
        for source, readings in by_source.items():
            where, about_it = f"run {run.id} by {source}", {"source": source, "label": f"for run {run.id}"}
            self.rows[where], self.rows.beside[where] = self._conditions(run, typed) | readings | about_it, run.id
            self._origins.append((run.id, source))

    def _conditions(self, run: Run, typed: Mapping[str, str]) -> dict[str, Any]:
        return {name: typed.get(name, run.conditions.get(name)) for name in self._state.definition.parameter}
