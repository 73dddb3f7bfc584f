"""The runs to do, with a field for each value to measure."""

from functools import partial
from html import escape
from typing import Any

import ipywidgets as w
import pandas as pd

from hitlbo.errors import HitlboError
from hitlbo.panels import controls
from hitlbo.panels.bench.recording import Offers, record, runs_named
from hitlbo.panels.bench.run_list import RunList, Typing
from hitlbo.panels.bench.run_row import FINISH
from hitlbo.panels.bench.suggesting import Suggesting
from hitlbo.panels.bench.typed_runs import TypedRuns, details
from hitlbo.panels.grade_buttons import KEYS
from hitlbo.panels.session import Action, Session
from hitlbo.problem.runs import ruled_out
from hitlbo.report.text import cell
from hitlbo.sheets import NamedRows

TYPING = "Enter moves to the next field. 12,5 and <5 and 61 ± 2 are all understood; a blank can be filled in later."
FIRST = "Nothing to run yet. Press Suggest for the first runs, or bring in earlier results under Spreadsheets."
NEXT = "Every run has its results. Press Suggest for the next ones."
SPENT = "The budget is used up. See what was learned under Insight, or raise the budget under Set-up."
ENDINGS = {
    "Failed": ("failed", "failed"),
    "Cannot be run": ("infeasible", "impossible, so suggestions will keep away from it"),
    "Drop run": ("cancelled", "dropped, at no cost"),
}


class Waiting(w.VBox):
    def __init__(self, session: Session) -> None:
        self._session, self._optimizer = session, session.optimizer
        self._offers = Offers(session)
        self._suggesting = Suggesting(session, self._offers)
        self._save = controls.button("Save", session.guard(self._save_typing))
        self._measure = controls.button("Simulate results", session.guard(self._simulate))
        self._list, self._advice = RunList(session, self._endings), controls.hint("")
        self._finish_all = controls.button("", session.guard(lambda: self._finish(self._partly_measured())))
        self._drop_all = controls.button("", session.guard(self._drop_ruled_out))
        # The buttons stay above everything that comes and goes, so that they never move under the pointer.
        toolbar = controls.row([self._suggesting, self._measure, self._save], "hl-centred")
        below = [self._offers, self._list, self._advice, controls.row([self._finish_all, self._drop_all])]
        super().__init__([toolbar, self._suggesting.options, session.banner, *below])
        controls.form(self, self._save)
        session.on_change(self._point_ahead)

    def _point_ahead(self) -> None:
        """Light the one button that comes next, and say what to do."""
        state, waiting = self._session.state, bool(self._list.runs)
        self._save.button_style = "primary" if waiting else ""
        self._suggesting.button.button_style = "" if waiting else "primary"
        controls.show(self._measure, waiting and self._session.lab is not None)
        partly = self._partly_measured()
        self._finish_all.description = f"Stop waiting for the rest of {runs_named(partly)}" if partly else ""
        controls.show(self._finish_all, bool(partly))
        stranded = self._ruled_out()
        self._drop_all.description = f"Drop {runs_named(stranded)}, which the set-up rules out" if stranded else ""
        controls.show(self._drop_all, bool(stranded))
        spent = state.remaining < min(source.cost for source in state.sources) * (1 - 1e-9)
        typing = f"{TYPING} {KEYS}" if state.definition.grades else TYPING
        advice = typing if waiting else SPENT if spent else NEXT if state.finished else FIRST
        self._advice.value = f'<div class="{"" if waiting else "hl-empty"}">{escape(advice)}</div>'

    def _save_typing(self) -> None:
        banner = self._session.banner
        typing, unseen = self._list.typing()
        typed = TypedRuns(self._session.state, typing)
        if typed.rows:
            if receipt := record(self._session, self._offers, typed.rows, typed.confirmation, as_run=True):
                self._clear_saved(typing, typed.unanswered(receipt))
            self._list.mark(typed.fields_at_fault(banner.faults))
        elif not any(tone == "done" for tone, _ in banner.messages):  # or this is the second click of two
            banner.say("Nothing to save on this page. Type a measured value beside a run first.", "info")
        if unseen:
            banner.add(
                f"What is typed for {runs_named(unseen)} is on another page, and was not saved, since this window has "
                "not shown it. Turn to it, then press Save.",
                "warning",
            )
        self._session.refresh()  # after a refusal too, since another window may have been there first

    def _clear_saved(self, typing: Typing, unanswered: list[int]) -> None:
        """What another window has typed in the meantime was not saved, and stays."""
        measured = self._session.state.definition.measured
        for run_id, texts in typing.items():
            drafts, kept = self._list.drafts(run_id), measured if run_id in unanswered else ()
            saved = [name for name, text in texts.items() if drafts.typed.get(name) == text and name not in kept]
            drafts.update(dict.fromkeys(saved))
        if unanswered:
            advice = "If a run gave no number at all, press More beside it, and then Failed."
            self._session.banner.add(f"No value was saved for {runs_named(unanswered)}. {advice}", "warning")

    def _ruled_out(self) -> list[int]:
        state = self._session.state
        return [run.id for run in state.waiting if ruled_out(run, state.definition)]

    def _drop_ruled_out(self) -> None:
        if ids := self._ruled_out():  # or this is the second click of two
            rows = NamedRows({f"run {run_id}": {"id": run_id, "status": "cancelled"} for run_id in ids})
            record(self._session, self._offers, rows, lambda _: f"Dropped {runs_named(ids)}, at no cost.")

    def _endings(self, run_id: int) -> dict[str, Action]:
        actions = {text: partial(self._end, run_id, *ending) for text, ending in ENDINGS.items()}
        actions[FINISH] = partial(self._finish, [run_id])
        return {text: self._session.guard(action) for text, action in actions.items()}

    def _partly_measured(self) -> list[int]:
        return [run_id for run_id, run in self._list.runs.items() if run.status == "partial"]

    def _finish(self, ids: list[int]) -> None:
        """A lone run's note is its reason. Any other typing would be lost with the row, so it is saved first."""
        ids = [run_id for run_id in ids if run_id in self._list.runs]
        if not ids:  # the second click of two
            return
        reason = self._list.entered(ids[0]).get("note", "") if len(ids) == 1 else ""
        spared = {"note"} if reason else set()
        if unsaved := [run_id for run_id in ids if self._list.drafts(run_id).typed.keys() - spared]:
            raise HitlboError(f"What is typed for {runs_named(unsaved)} is not saved. Press Save, or clear it, first.")
        self._list.drafts(ids[0]).update({"note": None})
        self._optimizer.finish(ids, reason, again=True, seen=self._session.state.version)
        self._session.banner.say(f"Finished {runs_named(ids)}. A value can still be added under Results, with Edit.")
        self._session.refresh()

    def _end(self, run_id: int, status: str, in_words: str) -> None:
        """The conditions as run and the note go with the mark. Typed values are kept, in case it is taken back."""
        if run_id not in self._list.runs:
            return
        about = details(self._session.state, self._list.entered(run_id))
        rows = NamedRows({f"run {run_id}": {"id": run_id, "status": status, **about}})
        if record(self._session, self._offers, rows, lambda _: f"Run {run_id} is marked as {in_words}.", as_run=True):
            self._list.drafts(run_id).update(dict.fromkeys(about))
            seen = self._optimizer.snapshot().version
            self._offers.make({f"Bring back run {run_id}": partial(self._bring_back, run_id, seen)})
        self._session.refresh()

    def _bring_back(self, run_id: int, seen: int) -> None:
        self._optimizer.correct(run_id, {"status": "pending"}, again=True, seen=seen)
        self._session.banner.say(f"Run {run_id} is waiting again.")

    def _simulate(self) -> None:
        """Fill the empty fields as the lab's instruments would. Saving is still up to the person."""
        assert self._session.lab is not None
        runs, definition = [run for run in self._list.runs.values() if not run.blank], self._session.state.definition
        if not runs:
            raise HitlboError("The simulated lab reads no blank wells. Type their values, or drop them under More.")
        plan = pd.DataFrame({"id": run.id, **run.conditions, "source": run.source} for run in runs)
        measured: list[dict[str, Any]] = self._session.lab.measure(plan).to_dict("records")
        for run, values in zip(runs, measured, strict=True):
            missing = [name for name in definition.measured_by(run.source) if name not in run.readings]
            self._list.fill(run.id, {name: cell(values.get(name), 4) for name in missing})
        self._session.banner.say("Simulated values are filled in. Press Save to record them.", "info")
