"""The runs to do, with a field for each value to measure."""

from functools import partial
from html import escape
from typing import Any

import ipywidgets as w
import pandas as pd

from hitlbo.panels import controls
from hitlbo.panels.bench.drafts import Drafts
from hitlbo.panels.bench.recording import Offers, record
from hitlbo.panels.bench.run_row import Run, RunRow, field_names, heading_html, reported, rows_to_tell
from hitlbo.panels.bench.suggesting import Suggesting
from hitlbo.panels.pager import Pager
from hitlbo.panels.session import Session
from hitlbo.report.snapshot import Snapshot, reading
from hitlbo.report.text import number

TYPING = "Enter moves to the next field. 12,5 and <5 and 61 ± 2 are all understood; a blank can be filled in later."
FIRST = "Nothing to run yet. Press Suggest for the first runs, or bring in earlier results under Spreadsheets."
NEXT = "Every run has its results. Press Suggest for the next ones."
SPENT = "The budget is used up. See what was learned under Insight, or raise the budget under Set-up."
ENDINGS: dict[str, tuple[str, dict[str, bool] | None]] = {
    "Failed": ("failed", {}),
    "Cannot be run": ("impossible, so suggestions will keep away from it", {"infeasible": True}),
    "Drop run": ("dropped, at no cost", None),
}


class Waiting(w.VBox):
    """A row belongs to one run for good, so that a value being typed can never land on another."""

    def __init__(self, session: Session) -> None:
        self._session, self._optimizer = session, session.optimizer
        self._drafts = Drafts(session, "run ")
        self._runs: dict[int, Run] = {}
        self._once_pending: set[int] = set()
        self._declared: tuple[Any, ...] = ()
        self.rows: dict[int, RunRow] = {}
        self._offers = Offers(session)
        self.suggesting = Suggesting(session, self._offers)
        self.save = controls.button("Save", session.guard(self._save))
        self._measure = controls.button("Simulate results", session.guard(self._simulate))
        self._heading, self._list, self._advice = w.HTML(), w.VBox(), controls.hint("")
        self.pager = Pager(self._turn_page)
        # The buttons stay above everything that comes and goes, so that they never move under the pointer.
        toolbar = controls.row([self.suggesting, self._measure, self.save], "hl-centred")
        table = w.VBox([self._heading, self._list])
        super().__init__(
            [toolbar, self.suggesting.options, session.banner, self._offers, table, self.pager, self._advice]
        )
        self.add_class("hl-column")
        session.on_change(self._follow)

    def _follow(self) -> None:
        snapshot = self._snapshot = Snapshot.of(self._optimizer)
        self._once_pending.update(snapshot.pending["id"])
        partial_runs = snapshot.results[snapshot.results["status"] == "partial"].to_dict("records")
        runs = snapshot.pending.to_dict("records") + [
            run for run in partial_runs if run["source"] == snapshot.primary.name or run["id"] in self._once_pending
        ]
        # Old runs that lack a value go last, but a run keeps its place as its values come in.
        runs.sort(key=lambda run: (run["id"] not in self._once_pending, run["id"]))
        before, self._runs = self._runs, {run["id"]: run for run in runs}
        for run_id in before.keys() - self._runs.keys():
            now = snapshot.run(run_id) or {}
            unsaved = [name for name, text in self._drafts.of(run_id).items() if text != reading(now, name)]
            self._warn_of_unsaved(run_id, unsaved, "is no longer waiting")
        declared = (snapshot.parameters, snapshot.measures, snapshot.sources)
        if declared != self._declared:
            self._declared, self.rows = declared, {}
            self._heading.value = heading_html(snapshot)
            for run_id in self._runs:
                unsaved = sorted(self._drafts.of(run_id).keys() - field_names(snapshot))
                self._warn_of_unsaved(run_id, unsaved, "has other fields since the set-up changed")
        self._draw()
        self._point_ahead()

    def _warn_of_unsaved(self, run_id: int, names: list[str], cause: str) -> None:
        """Typing whose field has gone must not go without a word."""
        if typed := ", ".join(f"{name} {self._drafts.of(run_id)[name]}" for name in names):
            self._session.banner.add(
                f"Run {run_id} {cause}. Compare Results with what was typed here: {typed}.", "warning"
            )

    def _turn_page(self) -> None:
        """Not a guarded handler, which would clear the refusal that sent the person to another page."""
        with self._session.lock, self._session.banner.catching():
            self._draw()

    def _draw(self) -> None:
        ids = self.pager.page(pd.DataFrame({"id": list(self._runs)}))["id"].tolist()
        # A row that leaves is only hidden. Taking it out would redraw those below, and lose a half-typed value.
        kept = [*self.rows, *(run_id for run_id in ids if run_id not in self.rows)]
        if not self.rows.keys() & ids or [run_id for run_id in kept if run_id in ids] != ids:
            kept = ids
        self.rows = {run_id: self.rows.get(run_id) or self._row(self._runs[run_id]) for run_id in kept}
        for run_id, row in self.rows.items():
            row.update(self._runs.get(run_id, row.run), waiting=run_id in ids)
        self._list.children = list(self.rows.values())

    def _row(self, run: Run) -> RunRow:
        endings = {text: self._session.guard(partial(self._end, run["id"], text)) for text in ENDINGS}
        return RunRow(self._snapshot, run, self._drafts, endings, self._advance)

    def _point_ahead(self) -> None:
        """Light the one button that comes next, and say what to do."""
        waiting = bool(self._runs)
        self.save.button_style = "primary" if waiting else ""
        self.suggesting.button.button_style = "" if waiting else "primary"
        controls.show(self._heading, waiting)
        controls.show(self._measure, waiting and self._session.lab is not None)
        spent = self._optimizer.remaining < min(source.cost for source in self._snapshot.sources) * (1 - 1e-9)
        advice = TYPING if waiting else SPENT if spent else NEXT if len(self._snapshot.results) else FIRST
        self._advice.value = f'<div class="{"" if waiting else "hl-empty"}">{escape(advice)}</div>'

    def _advance(self, left: w.Text) -> None:
        fields = [field for row in self.rows.values() for field in row.readings.values()]
        following = fields[fields.index(left) + 1 :] if left in fields else []
        next((field for field in following if not field.disabled), self.save).focus()

    def _save(self) -> None:
        rows: list[dict[str, Any]] = []
        names: list[str] = []
        saved = {}
        for run_id, run in self._runs.items():
            typed = self._drafts.of(run_id)
            by_source = rows_to_tell(self._snapshot, run, typed)
            rows += by_source.values()
            names += [f"Run {run_id}" + ("" if s == run["source"] else f" by {s}") for s in by_source]
            # Conditions as run and a note wait for the run's own result.
            waits = () if run["source"] in by_source else ("note", *(p.name for p in self._snapshot.parameters))
            saved[run_id] = {name: "" for name in typed if name not in waits}
        if not rows:
            if not any(tone == "done" for tone, _ in self._session.banner.messages):
                self._session.banner.say("Nothing to save yet. Type a measured value beside a run first.", "info")
        elif record(self._session, self._offers, rows, names, as_run=True):
            for run_id, blanks in saved.items():
                self._set(run_id, blanks)
        self._session.refresh()  # after a refusal too, since another window may have been there first

    def _set(self, run_id: int, texts: dict[str, str]) -> None:
        self._drafts.update(run_id, texts)
        if run_id in self.rows:
            self.rows[run_id].restore()

    def _end(self, run_id: int, ending: str) -> None:
        if run_id not in self._runs:
            return
        outcome, options = ENDINGS[ending]
        reason = self._drafts.of(run_id).get("note", "")
        if options is None:
            self._optimizer.cancel(run_id, again=True)
        else:
            self._optimizer.fail(run_id, reason, again=True, **options)
        del self._runs[run_id]  # its typing is kept, in case this is taken back
        self._session.banner.say(f"Run {run_id} is marked as {outcome}.")
        self._offers.make({f"Bring back run {run_id}": partial(self._bring_back, run_id)})

    def _bring_back(self, run_id: int) -> None:
        self._optimizer.correct(run_id, {"status": "pending"}, again=True)
        self._session.banner.say(f"Run {run_id} is waiting again.")

    def _simulate(self) -> None:
        """Fill the empty fields as the lab's instruments would. Saving is still up to the person."""
        assert self._session.lab is not None
        for run in self._session.lab.measure(pd.DataFrame(self._runs.values())).to_dict("records"):
            run_id = run["id"]
            missing = [
                name for name in reported(self._snapshot, run["source"]) if not reading(self._runs[run_id], name)
            ]
            self._set(run_id, {name: number(run[name], 4) for name in missing} | self._drafts.of(run_id))
        self._session.banner.say("Simulated values are filled in. Press Save to record them.", "info")
