"""What the typing beside the waiting runs comes to: rows to tell, and cheap readings to correct."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from hitlbo.errors import Fault
from hitlbo.panels.bench.recording import runs_named
from hitlbo.problem.runs import Run
from hitlbo.report.snapshot import Snapshot
from hitlbo.sheets import NamedRows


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
    label = _label_beside(run)
    return {other.source: other for other in state.cheap if other.label == label and other.source != run.source}


def _label_beside(run: Run) -> str:
    return f"for run {run.id}"


class TypedRuns:
    """`rows` are told in one go. A cheap source's value is a run of its own, which typing it again corrects."""

    def __init__(self, state: Snapshot, typing: Mapping[int, Mapping[str, str]]) -> None:
        self._state = state
        self.rows = NamedRows()
        self.corrections: list[tuple[Run, Run, dict[str, str]]] = []
        """The waiting run, the cheap run beside it, and the new values of that one."""
        self._origins: list[tuple[int, str | None]] = []
        """For each row, the run beside which it was typed, and its source if that is another."""
        self._measured: list[int] = []
        self._annotated: list[int] = []
        self._screened: dict[str, list[int]] = defaultdict(list)
        for run_id, typed in typing.items():
            self._add(state.by_id[run_id], typed)

    @property
    def confirmation(self) -> str:
        sentences = [f"Saved {runs_named(self._measured)}."] if self._measured else []
        sentences += [f"Saved what {source} gave for {runs_named(ids)}." for source, ids in self._screened.items()]
        if self._annotated:
            sentences.append(f"Saved the note or conditions of {runs_named(self._annotated)}, with no result yet.")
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
            (self._measured if values else self._annotated).append(run.id)
        by_source: dict[str, dict[str, str]] = defaultdict(dict)
        for source, measure in self._state.cheap_readings:
            if text := typed.get(cheap_key(source, measure.name)):
                by_source[source][measure.name] = text
        for source, readings in by_source.items():
            if earlier := cheap_runs_beside(self._state, run).get(source):
                self.corrections.append((run, earlier, readings))
            else:
                row = self._conditions(run, typed) | readings | {"source": source, "label": _label_beside(run)}
                self.rows[f"run {run.id} by {source}"] = row
                self._origins.append((run.id, source))
                self._screened[source].append(run.id)

    def _conditions(self, run: Run, typed: Mapping[str, str]) -> dict[str, Any]:
        return {name: typed.get(name, run.conditions.get(name)) for name in self._state.definition.parameter}
