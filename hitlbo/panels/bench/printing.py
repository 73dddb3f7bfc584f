"""The waiting runs on paper: a list with room to write, and plate maps."""

import re
from html import escape
from importlib.resources import files as resources

import ipywidgets as w
import pandas as pd

from hitlbo.panels import controls, files
from hitlbo.panels.bench.plate import PLATES, plates_html, well
from hitlbo.panels.notation import counting_number
from hitlbo.panels.session import Session
from hitlbo.report.snapshot import Snapshot
from hitlbo.report.tables import runs_table, table_html
from hitlbo.report.text import titled

PAPER_STYLE = (resources("hitlbo.panels.bench") / "paper.css").read_text(encoding="utf-8")
FIRST = "Run in well A1"


class Printing(w.VBox):
    def __init__(self, session: Session) -> None:
        self._optimizer = session.optimizer
        self.wells = controls.choice("Layout", [("List only", 0), *((f"{n}-well plate", n) for n in PLATES)])
        self.setting = controls.choice("Show in the wells", [])
        self.first = controls.styled(controls.text_field(FIRST), "hl-medium")
        self.link, self.paper = w.HTML(), w.HTML()
        self._tools = controls.row([self.wells, self.setting, self.first, self.link])
        super().__init__([self._tools, session.banner, self.paper])
        self.add_class("hl-column")
        session.on_change(self._follow)
        for control in (self.wells, self.setting, self.first):
            control.observe(session.guard(lambda _: self._draw()), "value")

    def _follow(self) -> None:
        self._snapshot = Snapshot.of(self._optimizer)
        labels = [(label, label) for label in self._snapshot.labels]
        controls.set_options(self.setting, labels + [(titled(p), p.name) for p in self._snapshot.parameters])
        self._draw()

    def _draw(self) -> None:
        pending, wells = self._snapshot.pending, self.wells.value
        self.link.value = self.paper.value = ""
        controls.show(self._tools, not pending.empty)
        for control in (self.setting, self.first):
            controls.show(control, wells > 0)
        if pending.empty:
            self.paper.value = '<div class="hl-empty">Nothing to print. Press Suggest under Runs to do first.</div>'
            return
        table, shown, every_map = runs_table(self._snapshot, pending), "", ""
        if wells and self.setting.value:
            first, runs = self._first(pending), pending.to_dict("records")
            places = [well(run["id"] - first, wells) if run["id"] >= first else "" for run in runs]
            table.insert(1, "well", places, allow_duplicates=True)
            maps = {name: plates_html(runs, first, wells, name, title) for title, name in self.setting.options}
            shown, every_map = maps[self.setting.value], "".join(maps.values())
        table.insert(table.shape[1], "note", "", allow_duplicates=True)
        self.paper.value = _styled(shown or table_html(table))
        name = f"{files.campaign_name(self._optimizer)} runs"
        head = f'<!DOCTYPE html><html lang="en"><meta charset="utf-8"><title>{escape(name)}</title>'
        page = (
            f'{head}<body style="font: 13px sans-serif"><h1>{escape(name)}</h1>{_styled(table_html(table) + every_map)}'
        )
        self.link.value = files.download_link("Download to print", f"{name}.html", page.encode())

    def _first(self, pending: pd.DataFrame) -> int:
        """The run in A1: as typed, or else the first of those suggested along with the oldest that waits."""
        history, oldest = self._optimizer.history, int(pending["id"].min())
        batches = history.loc[history["kind"] == "suggested", "runs"]
        starts = [int(found[0]) for runs in batches if (found := re.search(r"\d+", runs))]
        usual = max((start for start in starts if start <= oldest), default=oldest)
        self.first.placeholder = str(usual)
        typed = self.first.value.strip()
        return counting_number(typed, FIRST) if typed else usual


def _styled(html: str) -> str:
    return f'<style>{PAPER_STYLE}</style><div class="hl-paper">{html}</div>'
