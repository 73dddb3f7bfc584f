"""The waiting runs on paper: a list with room to write, and the map of each plate."""

from html import escape
from importlib.resources import files as resources

import ipywidgets as w

from hitlbo.panels import controls, files
from hitlbo.panels.bench.plate_map import mappable, plate_map_html
from hitlbo.panels.session import Session
from hitlbo.problem.runs import Run
from hitlbo.report.markup import table_html
from hitlbo.report.paper import printable
from hitlbo.report.plates import plates_of
from hitlbo.report.tables import runs_table

PAPER_STYLE = (resources("hitlbo.panels.bench") / "paper.css").read_text(encoding="utf-8")
NOTHING = '<div class="hl-empty">Nothing to print. Press Suggest under Runs to do first.</div>'
NO_WELLS = "These runs have no wells. For a map, choose a Plate under Options before you press Suggest."
EVERYTHING = ""


class Printing(w.VBox):
    def __init__(self, session: Session) -> None:
        self._session = session
        self._plates: dict[str, list[Run]] = {}
        self._plate, self._shown = controls.choice("Runs to print", []), controls.choice("Show in the wells", [])
        self._links, self._paper, self._no_wells = w.HTML(), w.HTML(), controls.hint(NO_WELLS)
        self._tools = controls.row([self._plate, self._shown, self._links, self._no_wells])
        super().__init__([self._tools, session.banner, self._paper])
        self.add_class("hl-column")
        session.on_change(self._follow)
        for control in (self._plate, self._shown):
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
        self._draw()

    def _draw(self) -> None:
        state, chosen = self._session.state, self._plate.value
        plates = {title: runs for title, runs in self._plates.items() if chosen in (EVERYTHING, title)}
        waiting = [run for run in self._plates.get(chosen, state.waiting) if run.status == "pending"]
        if not waiting:
            self._links.value, self._paper.value = "", NOTHING
            return
        table = runs_table(state, waiting)
        if not any(run.note for run in waiting):
            table.insert(table.shape[1], "note", "", allow_duplicates=True)
        maps = {
            name: "".join(plate_map_html(state, runs, name, f"{plate}: {title}") for plate, runs in plates.items())
            for title, name in mappable(state).items()
        }
        self._paper.value = _styled(maps.get(self._shown.value) or str(table_html(table)))
        name = f"{files.campaign_name(self._session.optimizer)} {chosen or 'runs'}"
        page = _page(name, "".join([*maps.values(), printable(table)]))
        self._links.value = files.download_link("Download to print", f"{name}.html", page.encode())


def _styled(html: str) -> str:
    return f'<div class="hl-paper">{html}</div>'


def _page(title: str, html: str) -> str:
    head = f'<meta charset="utf-8"><title>{escape(title)}</title><style>{PAPER_STYLE}</style>'
    body = f'<body style="font: 13px sans-serif"><h1>{escape(title)}</h1>{_styled(html)}'
    return f'<!DOCTYPE html><html lang="en">{head}{body}'
