"""Every run in a table to search and sort, with an editor for the chosen one."""

from __future__ import annotations

from functools import partial

import ipywidgets as w
import numpy as np
import pandas as pd

from hitlbo.panels.controls import button, choice, row, set_options, show, styled, text_field
from hitlbo.panels.pager import Pager
from hitlbo.panels.results.editor import RunEditor
from hitlbo.panels.session import Session
from hitlbo.report.snapshot import Snapshot, merit, numbers
from hitlbo.report.tables import paragraph, runs_table, table_html

NEWEST, OLDEST = 0, 1
_DIGITS, _DECIMALS = 6, 4


class ResultsTable(w.VBox):
    """One page of results at a time. The rows are a single piece of HTML, since a widget per cell is slow to draw."""

    def __init__(self, session: Session) -> None:
        self._optimizer = session.optimizer
        self._ids: list[int] = []
        redraw = session.guard(self._draw)
        self.search = text_field("Find", placeholder="a run, a solvent, a note…")
        self.order = choice("Order", [])
        self.pager = Pager(redraw)
        self.table = w.HTML()
        self.buttons = [button("", partial(session.guard(self._edit), place)) for place in range(self.pager.size)]
        self.editor = RunEditor(session, on_close=redraw)
        self._tools = row([self.search, self.order])
        grid = styled(w.HBox([w.VBox(self.buttons), self.table]), "hitlbo-grid")
        super().__init__([self._tools, grid, self.pager, self.editor])
        self.add_class("hl-column")
        session.on_change(self._follow)
        for control in (self.search, self.order):
            control.observe(session.guard(self._start_over), "value")

    def _follow(self) -> None:
        self._snapshot = Snapshot.of(self._optimizer)
        self._texts = runs_table(self._snapshot, self._snapshot.results.map(_shortened))
        orders = [(f"Best {objective.name} first", objective.name) for objective in self._snapshot.objectives]
        set_options(self.order, [("Newest first", NEWEST), ("Oldest first", OLDEST), *orders])
        show(self._tools, not self._texts.empty)
        self._draw()

    def _start_over(self, _: object) -> None:
        self.pager.rewind()
        self._draw()

    def _draw(self) -> None:
        page = self.pager.page(self._found(self._sorted()))
        self._ids = page["id"].tolist()
        for place, edit in enumerate(self.buttons):
            show(edit, place < len(page))
            edit.description = f"Edit {self._ids[place]}" if place < len(page) else ""
        if len(page):
            looks = page["status"].where(page["id"] != self.editor.run_id, page["status"] + " chosen")
            self.table.value = table_html(self._texts.loc[page.index], looks)
        elif self._texts.empty:
            self.table.value = paragraph("No results yet. Once saved they are listed here, to correct or exclude.")
        else:
            self.table.value = paragraph(f"No result holds “{self.search.value}”. Empty the Find field to see all.")

    def _sorted(self) -> pd.DataFrame:
        snapshot, results = self._snapshot, self._snapshot.results
        for objective in snapshot.objectives:
            if objective.name == self.order.value:
                # Cheap readings and excluded runs are not comparable with the rest, so they go last.
                apart = ~results["id"].isin([run.id for run in snapshot.measured])
                return results.iloc[np.lexsort((-merit(objective, numbers(results, objective.name)), apart))]
        return results if self.order.value == OLDEST else results.iloc[::-1]

    def _found(self, results: pd.DataFrame) -> pd.DataFrame:
        words = self.search.value.casefold().split()
        lines = ["\t".join(texts).casefold() for texts in self._texts.loc[results.index].to_numpy()]
        return results.loc[[all(word in line for word in words) for line in lines]]

    def _edit(self, place: int) -> None:
        if place < len(self._ids):
            self.editor.edit(self._ids[place])
            self._draw()


def _shortened(value: object) -> object:
    """Calculated values have endless digits, which would push columns off the page. The editor shows them all."""
    if not isinstance(value, float):
        return value
    return float(f"{value:.{_DIGITS}g}") if abs(value) < 10 ** (_DIGITS - _DECIMALS) else round(value, _DECIMALS)
