"""The waiting runs on paper: a list with room to write, the map of each plate, and what to pipette."""

from collections import defaultdict
from html import escape
from importlib.resources import files as resources

import ipywidgets as w

from hitlbo.errors import HitlboError
from hitlbo.panels import controls, files
from hitlbo.panels.bench.plate_map import mappable, plate_map_html
from hitlbo.panels.bench.recording import runs_named
from hitlbo.panels.drafts import Drafts
from hitlbo.panels.session import Session
from hitlbo.panels.wording import worded
from hitlbo.plates import HANDLERS, PLAIN, USUAL_EXCESS, pick_list, plate_title, stock_totals, suffix_for
from hitlbo.problem.runs import Run, ruled_out
from hitlbo.report.markup import caution, fragment, joined, table_html
from hitlbo.report.paper import printable
from hitlbo.report.plates import plates_of
from hitlbo.report.tables import pipetting_table, runs_table
from hitlbo.report.text import cell
from hitlbo.sheets import parse_number

PAPER_STYLE = (resources("hitlbo.panels.bench") / "paper.css").read_text(encoding="utf-8")
NOTHING = '<div class="hl-empty">Nothing to print. Press Suggest under Runs to do first.</div>'
NO_WELLS = "These runs have no wells. For a map, choose a Plate under Options before you press Suggest."
DROP = "Runs to do says why, and has a button to drop such runs."
EVERYTHING = ""
EXCESS, MOST_EXCESS = "Excess (%)", 200


class Printing(w.VBox):
    def __init__(self, session: Session) -> None:
        self._session = session
        self._plates: dict[str, list[Run]] = {}
        self._plate, self._shown = controls.choice("Runs to print", []), controls.choice("Show in the wells", [])
        self._links, self._paper, self._no_wells = w.HTML(), w.HTML(), controls.hint(NO_WELLS)
        excess = controls.styled(controls.text_field(EXCESS, cell(100 * USUAL_EXCESS)), "hl-narrow")
        handlers = [("Plain table", PLAIN), *((name.capitalize(), name) for name in HANDLERS)]
        drafts, self._remarks = Drafts(session, "printing"), w.HTML()
        self._excess = drafts.bind("excess", excess)
        self._handler = drafts.bind("handler", controls.styled(controls.choice("Pick list for", handlers), "hl-short"))
        self._tools = controls.row([self._plate, self._shown, self._excess, self._handler, self._links, self._no_wells])
        super().__init__([self._tools, session.banner, self._remarks, self._paper])
        self.add_class("hl-column")
        session.on_change(self._follow)
        for control in (self._plate, self._shown, self._excess, self._handler):
            control.observe(session.guard(lambda _: self._draw()), "value")

    def _follow(self) -> None:
        state = self._session.state
        plates = plates_of(state).items()
        self._plates = {title: runs for title, runs in plates if any(run.status == "pending" for run in runs)}
        controls.set_options(self._plate, [("All that wait", EVERYTHING), *((title, title) for title in self._plates)])
        controls.set_options(self._shown, [*mappable(state).items(), ("Each in turn", EVERYTHING)])
        controls.show(self._tools, bool(state.waiting))
        controls.show(self._plate, bool(self._plates))
        controls.show(self._shown, bool(self._plates))
        controls.show(self._no_wells, not self._plates)
        controls.show(self._excess, state.definition.stocks is not None)
        controls.show(self._handler, bool(state.definition.stocks and self._plates))
        self._draw()

    def _draw(self) -> None:
        state, chosen = self._session.state, self._plate.value
        plates = {title: runs for title, runs in self._plates.items() if chosen in (EVERYTHING, title)}
        waiting = [run for run in self._plates.get(chosen, state.waiting) if run.status == "pending"]
        self._links.value, self._remarks.value, self._paper.value = "", "", "" if waiting else NOTHING
        if not waiting:
            return
        if stranded := [run.id for run in waiting if ruled_out(run, state.definition)]:
            self._remarks.value = str(caution(f"The set-up rules out {runs_named(stranded)}. {DROP}"))
        table = runs_table(state, waiting, with_volumes=False)
        if not any(run.note for run in waiting):
            table.insert(table.shape[1], "note", "", allow_duplicates=True)
        maps = "".join(
            plate_map_html(state, runs, name, f"{plate}: {title}")
            for title, name in mappable(state).items()
            for plate, runs in plates.items()
            if self._shown.value in (name, EVERYTHING)
        )
        totals, pipetting = (
            (self._totals_html(waiting), self._pipetting_html(waiting)) if state.definition.stocks else ("", "")
        )
        self._paper.value = _styled((maps or str(table_html(table))) + totals + pipetting)
        name = f"{files.campaign_name(self._session.optimizer)} {chosen or 'runs'}"
        listed = fragment("box", "hl-new-page" if pipetting else "", fragment("subtitle", "Runs") + printable(table))
        page = _page(name, "".join([totals, maps, pipetting, listed]))
        self._links.value = files.download_link("Download to print", f"{name}.html", page.encode())
        if state.definition.stocks and (plated := [run for run in waiting if run.well]):
            self._offer_pick_list(plated, name)

    def _offer_pick_list(self, runs: list[Run], name: str) -> None:
        """What stands in its way is said beside it, since the rest can still be printed."""
        handler = self._handler.value
        try:
            content, warnings = pick_list(runs, self._session.state.definition, handler)
        except HitlboError as refusal:
            warnings = [refusal.message.after("No pick list. ")]
        else:
            self._links.value += " " + files.download_link(
                "Pick list", f"{name} pick list{suffix_for(handler)}", content
            )
        self._remarks.value += str(joined(caution(worded(warning)) for warning in warnings))

    def _pipetting_html(self, runs: list[Run]) -> str:
        state, plates = self._session.state, defaultdict(list)
        for run in runs:
            plates[plate_title(run.batch, run.plate) if run.well else "the runs"].append(run)
        unit = state.definition.stocks and state.definition.stocks.unit
        parts = (
            fragment("subtitle", f"To pipette for {title}, in {unit}") + printable(pipetting_table(state, own))
            for title, own in plates.items()
        )
        return str(joined(fragment("box", "hl-pipetting", part) for part in parts))

    def _totals_html(self, runs: list[Run]) -> str:
        percent = parse_number(self._excess.value.strip().removesuffix("%") or "0", name=EXCESS)
        if not 0 <= percent <= MOST_EXCESS:
            raise HitlboError(f"{EXCESS} must be from 0 to {MOST_EXCESS}.")
        totals = stock_totals(runs, self._session.state.definition, percent / 100)
        table = table_html(totals.map(cell, digits=5))
        return str(fragment("box", "hl-pipetting", fragment("subtitle", "Stocks to prepare") + table))


def _styled(html: str) -> str:
    return f'<div class="hl-paper">{html}</div>'


def _page(title: str, html: str) -> str:
    head = f'<meta charset="utf-8"><title>{escape(title)}</title><style>{PAPER_STYLE}</style>'
    body = f'<body style="font: 13px sans-serif"><h1>{escape(title)}</h1>{_styled(html)}'
    return f'<!DOCTYPE html><html lang="en">{head}{body}'
