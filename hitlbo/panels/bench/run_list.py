"""The pages of waiting runs, and what has been typed on them."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial

import ipywidgets as w

from hitlbo.errors import HitlboError
from hitlbo.panels import controls
from hitlbo.panels.bench.run_row import RunRow, heading_html
from hitlbo.panels.bench.typed_runs import RUN_FORM
from hitlbo.panels.drafts import Drafts
from hitlbo.panels.pager import Pager
from hitlbo.panels.session import Action, Session
from hitlbo.problem.names import listing
from hitlbo.problem.runs import Run
from hitlbo.report.text import typed

Typing = dict[int, dict[str, str]]


class RunList(w.VBox):
    """A row belongs to one run for good, so that a value being typed can never land on another."""

    def __init__(self, session: Session, endings: Callable[[int], Mapping[str, Action]]) -> None:
        self._session, self._endings = session, endings
        self.runs: dict[int, Run] = {}
        self._once_pending: set[int] = set()
        self._declared: object = None
        self._rows: dict[int, RunRow] = {}
        self._page: list[int] = []
        self._last_shown: Typing = {}
        self._faulty: dict[int, set[str]] = {}
        self._heading, self._list, self._pager = w.HTML().add_class("hl-top"), w.VBox(), Pager(self._turn_page)
        super().__init__([w.VBox([self._heading, self._list]), self._pager])
        self.add_class("hl-column")
        session.on_change(self._follow)
        session.draft_store.listeners.append(self._draw)

    def drafts(self, run_id: int) -> Drafts:
        return Drafts(self._session, f"{RUN_FORM}{run_id}", partial(self._unmark, run_id))

    def entered(self, run_id: int) -> dict[str, str]:
        """What is in the run's fields, or was when its page was left."""
        return self._rows[run_id].entered if run_id in self._page else self._last_shown.get(run_id, {})

    def fill(self, run_id: int, texts: dict[str, str]) -> None:
        """Put these in the run's fields, where those are empty."""
        drafts = self.drafts(run_id)
        drafts.update(texts | drafts.typed)
        self._last_shown[run_id] = drafts.typed

    def typing(self) -> tuple[Typing, list[int]]:
        """What may be saved, and the runs on other pages whose drafts are not as this window last showed them."""
        store, shown = self._session.draft_store, {run_id: dict(self.entered(run_id)) for run_id in self.runs}
        with suppress(HitlboError):  # saving will say what is wrong with the file
            store.exchange()
        for run_id, texts in shown.items():
            for name in [name for name in texts if store.is_being_typed_elsewhere((f"{RUN_FORM}{run_id}", name))]:
                del texts[name]
        unseen = [i for i in self.runs if i not in self._page and self.drafts(i).typed != shown[i]]
        typing = {run_id: texts for run_id, texts in shown.items() if texts and run_id not in unseen}
        return typing, [run_id for run_id in unseen if self.drafts(run_id).typed]

    def mark(self, faulty: dict[int, set[str]]) -> None:
        """Outline the fields that were refused, and turn to the first."""
        self._faulty = faulty
        if places := [place for place, run_id in enumerate(self.runs) if run_id in faulty]:
            self._pager.turn_to(places[0])
        self._draw()

    def _unmark(self, run_id: int, name: str) -> None:
        """The refusal goes once the last of its fields has been changed."""
        if run_id in self._faulty:
            self._faulty[run_id] &= self.drafts(run_id).typed.keys() - {name}
            self._rows[run_id].mark(self._faulty[run_id])
        if not any(self._faulty.values()):
            self._session.banner.clear_errors()

    def _follow(self) -> None:
        state = self._session.state
        self._once_pending.update(run.id for run in state.waiting)
        partly = [run for run in state.finished if run.status == "partial"]
        self._once_pending.update(run.id for run in partly if self.drafts(run.id).typed)
        runs = state.waiting + [r for r in partly if r.source == state.primary.name or r.id in self._once_pending]
        # Old runs that lack a value go last, but a run keeps its place as its values come in.
        runs.sort(key=lambda run: (run.id not in self._once_pending, run.id))
        self._tell_of_overtaking()
        self.runs = {run.id: run for run in runs}
        declared = (state.parameters, state.measures, state.sources)
        if declared != self._declared:
            self._turn_to([])
            self._declared, self._rows = declared, {}
            self._heading.value = heading_html(state)
        controls.show(self, bool(runs))
        self._draw()

    def _tell_of_overtaking(self) -> None:
        """A field must not lock, or go, under the person's hands without a word."""
        state, store = self._session.state, self._session.draft_store
        overtaken = [
            f"{name} {typed(reading)} for run {run.id}"
            for run in self.runs.values()
            for name, reading in state.by_id.get(run.id, run).readings.items()
            if name not in run.readings and store.was_typed_here((f"{RUN_FORM}{run.id}", name))
        ]
        if overtaken:
            self._session.banner.add(
                f"While you were typing here, another window or a sheet saved {listing(overtaken, 4)}. "
                "If that is wrong, press Edit beside the run under Results.",
                "warning",
            )

    def _turn_page(self) -> None:
        """Not a guarded handler, which would clear the refusal that sent the person to another page."""
        with self._session.lock, self._session.banner.catching():
            self._draw()

    def _turn_to(self, ids: list[int]) -> None:
        self._last_shown |= {run_id: self.entered(run_id) for run_id in self._page}
        self._page = ids

    def _draw(self) -> None:
        state, ids = self._session.state, list(self._pager.page(list(self.runs)))
        self._turn_to(ids)
        # A row that leaves is only hidden. Taking it out would redraw those below, and lose a half-typed value.
        kept = [*self._rows, *(run_id for run_id in ids if run_id not in self._rows)]
        if not self._rows.keys() & ids or [run_id for run_id in kept if run_id in ids] != ids:
            kept = ids
        self._rows = {
            i: self._rows.get(i) or RunRow(state, self.runs[i], self.drafts(i), self._endings(i)) for i in kept
        }
        for run_id, row in self._rows.items():
            row.update(state, self.runs.get(run_id, row.run), waiting=run_id in ids)
            row.mark(self._faulty.get(run_id, ()))
        self._list.children = list(self._rows.values())
