"""The waiting runs on paper: a list with room to write, the map of each plate, and what to pipette."""

from html import escape
from importlib.resources import files as resources

import ipywidgets as w

from hitlbo.errors import HitlboError
from hitlbo.panels import controls, files
from hitlbo.panels.bench.plate_map import mappable, plate_map_html
from hitlbo.panels.drafts import Drafts
from hitlbo.panels.session import Session
from hitlbo.plates import USUAL_EXCESS, pick_list, stock_totals
from hitlbo.problem.runs import Run
from hitlbo.report.markup import fragment, table_html
from hitlbo.report.paper import printable
from hitlbo.report.plates import plates_of
from hitlbo.report.tables import runs_table
from hitlbo.report.text import cell
from hitlbo.sheets import parse_number, plain_csv

PAPER_STYLE = (resources("hitlbo.panels.bench") / "paper.css").read_text(encoding="utf-8")
NOTHING = '<div class="hl-empty">Nothing to print. Press Suggest under Runs to do first.</div>'
NO_WELLS = "These runs have no wells. For a map, choose a Plate under Options before you press Suggest."
EVERYTHING = ""
EXCESS, MOST_EXCESS = "Excess (%)", 200


class Printing(w.VBox):
    def __init__(self, session: Session) -> None:
        self._session = session
        self._plates: dict[str, list[Run]] = {}
        self._plate, self._shown = controls.choice("Runs to print", []), controls.choice("Show in the wells", [])
        self._links, self._paper, self._no_wells = w.HTML(), w.HTML(), controls.hint(NO_WELLS)
        excess = controls.styled(controls.text_field(EXCESS, cell(100 * USUAL_EXCESS)), "hl-narrow")
        self._excess = Drafts(session, "printing").bind("excess", excess)
        self._tools = controls.row([self._plate, self._shown, self._excess, self._links, self._no_wells])
        super().__init__([self._tools, session.banner, self._paper])
        self.add_class("hl-column")
        session.on_change(self._follow)
        for control in (self._plate, self._shown, self._excess):
            control.observe(session.guard(lambda _: self._draw()), "value")

    def _follow(self) -> None:
        state = self._session.state
        plates = plates_of(state).items()
        self._plates = {title: runs for title, runs in plates if any(run.status == "pending" for run in runs)}
        controls.set_options(self._plate, [("All that wait", EVERYTHING), *((title, title) for title in self._plates)])
        controls.set_options(self._shown, list(mappable(state).items()))
        controls.show(self._tools, bool(state.waiting))
        controls.show(self._plate, bool(self._plates))
        controls.show(self._shown, bool(self._plates))
        controls.show(self._no_wells, not self._plates)
        controls.show(self._excess, state.definition.stocks is not None)
        self._draw()

    def _draw(self) -> None:
        state, chosen = self._session.state, self._plate.value
        plates = {title: runs for title, runs in self._plates.items() if chosen in (EVERYTHING, title)}
        waiting = [run for run in self._plates.get(chosen, state.waiting) if run.status == "pending"]
        self._links.value, self._paper.value = "", "" if waiting else NOTHING
        if not waiting:
            return
        table = runs_table(state, waiting)
        if not any(run.note for run in waiting):
            table.insert(table.shape[1], "note", "", allow_duplicates=True)
        maps = {
            name: "".join(plate_map_html(state, runs, name, f"{plate}: {title}") for plate, runs in plates.items())
            for title, name in mappable(state).items()
        }
        totals = self._totals_html(waiting) if state.definition.stocks else ""
        self._paper.value = _styled((maps.get(self._shown.value) or str(table_html(table))) + totals)
        name = f"{files.campaign_name(self._session.optimizer)} {chosen or 'runs'}"
        page = _page(name, "".join([totals, *maps.values(), printable(table)]))
        self._links.value = files.download_link("Download to print", f"{name}.html", page.encode())
        if state.definition.stocks and (plated := [run for run in waiting if run.well]):
            transfers = plain_csv(pick_list(plated, state.definition))
            self._links.value += " " + files.download_link("Pick list", f"{name} pick list.csv", transfers)

    def _totals_html(self, runs: list[Run]) -> str:
        percent = parse_number(self._excess.value.strip().removesuffix("%") or "0", name=EXCESS)
        if not 0 <= percent <= MOST_EXCESS:
            raise HitlboError(f"{EXCESS} must be from 0 to {MOST_EXCESS}.")
        totals = stock_totals(runs, self._session.state.definition, percent / 100)
        unit = totals.pop("unit").iloc[0]
        totals.columns = ["stock", "concentration", f"total ({unit})", f"with {cell(percent)}% excess ({unit})"]
        return str(fragment("subtitle", "Stocks to prepare") + table_html(totals.map(cell, digits=5)))


def _styled(html: str) -> str:
    return f'<div class="hl-paper">{html}</div>'


def _page(title: str, html: str) -> str:
    head = f'<meta charset="utf-8"><title>{escape(title)}</title><style>{PAPER_STYLE}</style>'
    body = f'<body style="font: 13px sans-serif"><h1>{escape(title)}</h1>{_styled(html)}'
    return f'<!DOCTYPE html><html lang="en">{head}{body}'
