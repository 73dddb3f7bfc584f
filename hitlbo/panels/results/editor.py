"""Corrects, excludes or repeats one run."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import ipywidgets as w

from hitlbo.panels import recipes
from hitlbo.panels.controls import button, entry_field, form, hint, row, section_title, show, styled
from hitlbo.panels.drafts import Drafts
from hitlbo.panels.grade_buttons import with_buttons
from hitlbo.panels.session import Session
from hitlbo.problem import Grade
from hitlbo.problem.runs import Run
from hitlbo.report.snapshot import Snapshot
from hitlbo.report.text import cell, heading, listed, titled, typed

# Ids start at 1.
NO_RUN = 0
_FORM = "correction of run "
# Unlike the other keys of that form, this names no parameter or objective.
_REASON = "why"


class RunEditor(w.VBox):
    """Hidden until `edit` is called. Fields hold text, which the Optimizer reads as it reads a sheet's cells."""

    def __init__(self, session: Session, on_close: Callable[[], None]) -> None:
        self._session, self._optimizer, self._on_close = session, session.optimizer, on_close
        self.run_id = NO_RUN
        self.fields: dict[str, w.Text] = {}
        self._recorded: dict[str, tuple[str, str]] = {}
        self._grades: dict[str, Grade] = {}
        self._implied = hint("")
        self.reason = w.Text()
        self.save = button("Save correction", session.guard(self._correct), primary=True)
        self.exclude = button("Exclude", session.guard(self._exclude), tooltip="Keep it, but do not learn from it")
        self.include = button("Include again", session.guard(self._include))
        self.repeat = button("Run it again", session.guard(self._repeat), tooltip="Queue the same conditions")
        self.reopen = button("It did not fail", session.guard(self._reopen), tooltip="Take the failure back")
        close = button("Close", session.guard(self._close))
        self._actions = [self.save, self.exclude, self.include, self.reopen, self.repeat, close]
        super().__init__()
        styled(form(self, self.save), "hitlbo-editor", "hl-card")
        session.on_change(self._follow)
        unfinished = [name for name, held in session.draft_store.forms.items() if held and name.startswith(_FORM)]
        if unfinished:
            self.edit(int(unfinished[-1].removeprefix(_FORM)))

    def edit(self, run_id: int) -> None:
        """Open the editor on a run, or close it with NO_RUN."""
        self.run_id, self._recorded = run_id, {}
        self.repeat.disabled = False
        self._session.banner.clear()
        self._follow()
        if self.run_id != NO_RUN:
            next(iter(self.fields.values())).focus()
            if unsaved := list(self._changes()):
                self._session.banner.say(
                    f"A change to {listed(unsaved)} was typed and not saved. Close discards it.", "warning"
                )

    @property
    def _drafts(self) -> Drafts:
        return Drafts(self._session, f"{_FORM}{self.run_id}")

    def _follow(self) -> None:
        state = self._session.state
        run = state.by_id.get(self.run_id)
        if run is None or run.status in ("pending", "cancelled"):
            self.run_id = NO_RUN
        else:
            self._fill(_labels_and_texts(state, run))
            unused = sorted(name for name in state.definition.inactive(run.conditions) if run.conditions[name] is None)
            self._implied.value = recipes.calculated_html(state, run.conditions) + recipes.unused_html(unused)
            # Buttons keep their places, so that the second half of a double click cannot land on the opposite action.
            self.exclude.disabled = run.status == "excluded"
            self.include.disabled = run.status != "excluded"
            show(self.reopen, run.status in ("failed", "infeasible"))
        show(self, self.run_id != NO_RUN)

    def _fill(self, recorded: dict[str, tuple[str, str]]) -> None:
        """Show the recorded values. What is being typed stays, unless the record of that very field has changed."""
        before, self._recorded = self._recorded, recorded
        moved = {name: text for name, (_, text) in recorded.items() if name in before and text != before[name][1]}
        grades = self._session.state.definition.grades
        if [label for label, _ in before.values()] != [
            label for label, _ in recorded.values()
        ] or grades != self._grades:
            self._grades = grades
            self.fields = {name: self._drafts.bind(name, entry_field(*recorded[name])) for name in recorded}
            self.reason = self._drafts.bind(_REASON, entry_field("Reason", placeholder="kept in the history"))
            title = section_title(f"Run {self.run_id}")
            shown = [with_buttons(field, grades[n]) if n in grades else field for n, field in self.fields.items()]
            self.children = [title, row(shown), self._implied, row([self.reason, *self._actions])]
        for name, text in moved.items():
            if (lost := self._drafts.typed.get(name, text)) != text:
                change = f"The {name} of run {self.run_id} has just been changed to {text or 'a blank'}."
                self._session.banner.add(f"{change} You had typed {lost or 'a blank'}.", "warning")
            self._drafts.rebase(name, self.fields[name], text)

    def _changes(self) -> dict[str, str | None]:
        texts = {name: field.value.strip() for name, field in self.fields.items()}
        return {name: text or None for name, text in texts.items() if text != self._recorded[name][1].strip()}

    def _amend(self, amendment: Callable[..., object], *arguments: Any) -> None:
        """A reason belongs to one amendment."""
        amendment(self.run_id, *arguments, self.reason.value, again=True, seen=self._session.state.version)
        self.reason.value = ""

    def _correct(self) -> None:
        changes, state = self._changes(), self._session.state
        # A field shows the error bar too, so one that is not typed again is meant to go.
        errors = {f"{name}_error": None for name in state.definition.numbers if name in changes}
        if changes:
            self._amend(self._optimizer.correct, changes | errors)
        now = Snapshot.of(self._optimizer)
        recorded = _labels_and_texts(now, now.by_id[self.run_id])
        self._drafts.clear()
        if corrected := [name for name in changes if recorded.get(name) != self._recorded[name]]:
            self._session.banner.say(f"Corrected {listed(corrected)} of run {self.run_id}. History keeps the old.")
        else:
            self._session.banner.add(f"Run {self.run_id} is recorded as shown.", "info")

    def _exclude(self) -> None:
        self._amend(self._optimizer.exclude)
        self._session.banner.say(f"Excluded run {self.run_id}. It stays on record, but the model no longer uses it.")

    def _include(self) -> None:
        self._amend(self._optimizer.include)
        self._session.banner.say(f"Run {self.run_id} counts again.")

    def _reopen(self) -> None:
        if self.run_id != NO_RUN:
            self._amend(self._optimizer.correct, {"status": "pending"})
            self._session.banner.say(f"Run {self.run_id} is no longer marked as failed.")

    def _repeat(self) -> None:
        # A double click arrives twice, even once the button is disabled.
        if not self.repeat.disabled:
            (queued,) = self._optimizer.repeat(self.run_id, again=True)["id"]
            self.repeat.disabled = True
            self._session.banner.say(f"Queued run {self.run_id} again, as run {queued}. It waits on the Bench.")

    def _close(self) -> None:
        self._drafts.clear()
        self.edit(NO_RUN)
        self._on_close()


def _labels_and_texts(state: Snapshot, run: Run) -> dict[str, tuple[str, str]]:
    """The label and recorded text of each field: the measurements, the conditions as run, the source and the note."""
    definition = state.definition
    names = [name for name in definition.measured if name in (*definition.measured_by(run.source), *run.readings)]
    measured = {n: (heading(n, definition.unit_of(n, run.source)), typed(run.readings.get(n))) for n in names}
    conditions = {p.name: (titled(p), cell(run.conditions.get(p.name))) for p in definition.parameters}
    has_others = definition.source.keys() != {run.source}
    source = {"source": ("Measured by", run.source)} if has_others else {}
    return measured | conditions | source | {"note": ("Note", run.note)}
