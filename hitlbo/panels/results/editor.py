"""Corrects, excludes or repeats one run."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import ipywidgets as w

from hitlbo.panels.controls import button, row, section_title, show, styled, text_field
from hitlbo.panels.session import Session
from hitlbo.report.snapshot import Snapshot, reading
from hitlbo.report.text import cell, heading, listed, titled

# Ids start at 1.
NO_RUN = 0


class RunEditor(w.VBox):
    """Hidden until `edit` is called. Fields hold text, which the Optimizer reads as it reads a sheet's cells."""

    def __init__(self, session: Session, on_close: Callable[[], None]) -> None:
        self._session, self._optimizer, self._on_close = session, session.optimizer, on_close
        self.run_id = NO_RUN
        self.fields: dict[str, w.Text] = {}
        self._recorded: dict[str, tuple[str, str]] = {}
        self.reason = text_field("Reason", placeholder="kept in the history")
        self.save = button("Save correction", session.guard(self._correct), primary=True)
        self.exclude = button("Exclude", session.guard(self._exclude), tooltip="Keep it, but do not learn from it")
        self.include = button("Include again", session.guard(self._include))
        self.repeat = button("Run it again", session.guard(self._repeat), tooltip="Queue the same conditions")
        self.reopen = button("It did not fail", session.guard(self._reopen), tooltip="Take the failure back")
        actions = [self.save, self.exclude, self.include, self.reopen, self.repeat]
        self._actions = row([self.reason, *actions, button("Close", session.guard(self._close))])
        super().__init__()
        styled(self, "hitlbo-editor", "hl-card", "hl-column")
        session.on_change(self._follow)

    def edit(self, run_id: int) -> None:
        """Open the editor on a run, or close it with NO_RUN."""
        self.run_id, self._recorded = run_id, {}
        self.reason.value, self.repeat.disabled = "", False
        self._follow()
        if self.run_id != NO_RUN:
            next(iter(self.fields.values())).focus()

    def _follow(self) -> None:
        snapshot = None if self.run_id == NO_RUN else Snapshot.of(self._optimizer)
        run = snapshot.run(self.run_id) if snapshot else None
        if snapshot is None or run is None or run["status"] == "pending":
            self.run_id = NO_RUN
        else:
            self._fill(_labels_and_texts(snapshot, run))
            # Buttons keep their places, so that the second half of a double click cannot land on the opposite action.
            self.exclude.disabled = run["status"] == "excluded"
            self.include.disabled = run["status"] != "excluded"
            show(self.reopen, run["status"] in ("failed", "infeasible"))
        show(self, self.run_id != NO_RUN)

    def _fill(self, recorded: dict[str, tuple[str, str]]) -> None:
        """Show the recorded values. What is being typed stays, unless the record of that very field has changed."""
        before, self._recorded = self._recorded, recorded
        if [label for label, _ in before.values()] != [label for label, _ in recorded.values()]:
            self.fields = {name: text_field(label, text) for name, (label, text) in recorded.items()}
            self.children = [section_title(f"Run {self.run_id}"), row(self.fields.values()), self._actions]
            return
        for name, (_, text) in recorded.items():
            if text != before[name][1]:
                self.fields[name].value = text

    def _correct(self) -> None:
        typed = {name: field.value.strip() for name, field in self.fields.items()}
        changes = {name: text or None for name, text in typed.items() if text != self._recorded[name][1].strip()}
        # A field shows the error bar too, so one that is not typed again is meant to go.
        errors = {f"{measure.name}_error": None for measure in self._optimizer.objectives if measure.name in changes}
        before = self._recorded
        if changes:
            self._optimizer.correct(self.run_id, changes | errors, self.reason.value, again=True)
            self._follow()
        if corrected := [name for name in changes if self._recorded.get(name) != before[name]]:
            self._session.banner.say(f"Corrected {listed(corrected)} of run {self.run_id}. The history keeps the old.")
        else:
            self._session.banner.add(f"Run {self.run_id} is recorded as shown.", "info")

    def _exclude(self) -> None:
        self._optimizer.exclude(self.run_id, self.reason.value, again=True)
        self._session.banner.say(f"Excluded run {self.run_id}. It stays on record, but the model no longer uses it.")

    def _include(self) -> None:
        self._optimizer.include(self.run_id, self.reason.value, again=True)
        self._session.banner.say(f"Run {self.run_id} counts again.")

    def _reopen(self) -> None:
        if self.run_id != NO_RUN:
            self._optimizer.correct(self.run_id, {"status": "pending"}, self.reason.value, again=True)
            self._session.banner.say(f"Run {self.run_id} is no longer marked as failed.")

    def _repeat(self) -> None:
        # A double click arrives twice, even once the button is disabled.
        if not self.repeat.disabled:
            self._optimizer.repeat(self.run_id, again=True)
            self.repeat.disabled = True
            self._session.banner.say(f"Queued run {self.run_id} again. It is among the pending runs.")

    def _close(self) -> None:
        self.edit(NO_RUN)
        self._on_close()


def _labels_and_texts(snapshot: Snapshot, run: dict[str, Any]) -> dict[str, tuple[str, str]]:
    """The label and recorded text of each field: the measurements, the conditions as run, and the note."""
    reported = [m for source, m in snapshot.cheap_readings if source == run["source"]] or snapshot.measures
    shown = [m for m in snapshot.measures if m in reported or reading(run, m.name)]
    measured = {m.name: (heading(m.name, snapshot.unit(m, run["source"])), reading(run, m.name)) for m in shown}
    conditions = {p.name: (titled(p), cell(run[p.name])) for p in snapshot.parameters}
    return measured | conditions | {"note": ("Note", cell(run["note"]))}
