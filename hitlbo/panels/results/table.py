"""Every run in a table to search and sort, with an editor for the chosen one."""

from __future__ import annotations

import ipywidgets as w
import numpy as np
import pandas as pd

from hitlbo.panels.button_table import ButtonTable
from hitlbo.panels.controls import choice, row, set_options, show, text_field
from hitlbo.panels.pager import Pager
from hitlbo.panels.results.editor import RunEditor
from hitlbo.panels.session import Session
from hitlbo.problem.runs import Run
from hitlbo.report.estimates import Suspects, suspects_of
from hitlbo.report.markup import paragraph
from hitlbo.report.snapshot import merit
from hitlbo.report.tables import runs_table

NEWEST, OLDEST = 0, 1
DISALLOWED = "outside the ranges or rules"
# Calculated values have endless digits, which would push columns off the page. The editor shows them all.
_DIGITS = 6


class ResultsTable(w.VBox):
    """One page of results at a time."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._suspects: Suspects = {}
        self._disallowed: set[int] = set()
        redraw = session.guard(self._draw)
        self.search = text_field("Find", placeholder="a run, a solvent, a note…")
        self.order = choice("Order", [])
        self.pager = Pager(redraw)
        self.table = ButtonTable(session.guard(self._edit))
        editing = session.branch()
        self.editor = RunEditor(editing, on_close=redraw)
        self._tools = row([self.search, self.order])
        super().__init__([self._tools, self.table, self.pager, self.editor, editing.banner])
        self.add_class("hl-column")
        session.on_change(self._follow)
        session.on_model(self._judge, self._mark)
        for control in (self.search, self.order):
            control.observe(session.guard(self._start_over), "value")

    def _follow(self) -> None:
        state = self._session.state
        orders = [(f"Best {objective.name} first", objective.name) for objective in state.definition.goals]
        set_options(self.order, [("Newest first", NEWEST), ("Oldest first", OLDEST), *orders])
        show(self._tools, bool(state.finished))
        self._draw()

    def _judge(self) -> tuple[Suspects, set[int]]:
        standings = self._session.optimizer.standings()
        return suspects_of(self._session.optimizer), set(standings.loc[~standings["allowed"].astype(bool), "id"])

    def _mark(self, judgement: tuple[Suspects, set[int]]) -> None:
        self._suspects, self._disallowed = judgement
        self._draw()

    def _texts(self, runs: list[Run]) -> pd.DataFrame:
        table = runs_table(self._session.state, runs, digits=_DIGITS, suspects=self._suspects)
        if runs:
            table["status"] += [f", {DISALLOWED}" if run.id in self._disallowed else "" for run in runs]
        return table

    def _start_over(self, _: object) -> None:
        self.pager.turn_to(0)
        self._draw()

    def _draw(self) -> None:
        state, page = self._session.state, list(self.pager.page(self._found(self._sorted())))
        self.table.name_buttons({run.id: f"Edit {run.id}" for run in page})
        if page:
            looks = [f"{run.status} hl-chosen" if run.id == self.editor.run_id else run.status for run in page]
            self.table.draw(self._texts(page), looks)
        elif state.finished:
            self.table.rows.value = paragraph(f"No result holds “{self.search.value}”. Empty Find to see all.")
        else:
            self.table.rows.value = paragraph("No results yet. Once saved they are listed here, to correct or exclude.")

    def _sorted(self) -> list[Run]:
        state = self._session.state
        runs = state.finished
        for objective in state.definition.goals:
            if objective.name == self.order.value:
                # Cheap readings, excluded runs and those that break a limit or a rule cannot be the best.
                eligible = {run.id for run in state.measured if not state.broken_limits(run)} - self._disallowed
                values = np.array([state.value(run, objective.name) for run in runs], dtype=float)
                order = np.lexsort((-merit(objective, values), np.array([run.id not in eligible for run in runs])))
                return [runs[place] for place in order]
        return runs if self.order.value == OLDEST else runs[::-1]

    def _found(self, runs: list[Run]) -> list[Run]:
        if not (words := self.search.value.casefold().split()):
            return runs
        lines = ["\t".join(texts).casefold() for texts in self._texts(runs).to_numpy()]
        return [run for run, line in zip(runs, lines, strict=True) if all(word in line for word in words)]

    def _edit(self, run_id: int) -> None:
        self.editor.edit(run_id)
        self._draw()
