"""Results from a spreadsheet, pasted or uploaded, and the work sheet to fill in."""

from typing import Any

import ipywidgets as w
import pandas as pd

from hitlbo import Receipt
from hitlbo.errors import Fault, HitlboError
from hitlbo.panels import controls, files
from hitlbo.panels.bench.inlet import Inlet
from hitlbo.panels.bench.recording import Offers, record
from hitlbo.panels.bench.sheet_mends import SheetMends
from hitlbo.panels.drafts import Drafts
from hitlbo.panels.session import Session
from hitlbo.panels.wording import worded
from hitlbo.report.markup import paragraph, table_html
from hitlbo.report.text import cell, counted, listed

MOST_PREVIEWED = 100
FORMATS = {"Work sheet for Excel": ".xlsx", "Work sheet as CSV": ".csv"}
TICKS = {
    "prior": "Done earlier, so they cost no budget",
    "replicate": "Repeats of recorded runs",
    "as_run": "Run far from the plan",
}


class SheetEntry(w.VBox):
    """Nothing is recorded until its preview has been shown."""

    def __init__(self, session: Session) -> None:
        self._session, self._optimizer = session, session.optimizer
        self._is_clearing = False
        preview, self._drafts = session.guard(lambda *_: self._preview()), Drafts(session, "sheet")
        label = "Paste cells from a spreadsheet, with their row of headings"
        self._inlet = Inlet(session, self._drafts, label, "Upload a sheet", self._start_over)
        self._inlet.pasted.placeholder = "id\tyield\n1\t61.5"
        self._tab = controls.styled(controls.text_field("Workbook tab", placeholder="if it has several"), "hl-medium")
        self._ticks = {name: self._drafts.bind(name, controls.tick_box(text)) for name, text in TICKS.items()}
        for control in (self._tab, *self._ticks.values()):
            control.observe(preview, "value")
        self._inlet.add(self._tab)
        self._save = controls.button("Save these rows", session.guard(self._record), primary=True)
        self._mends, self._table, self._offers = SheetMends(session, preview), w.HTML(), Offers(session)
        actions = [controls.button("Preview", session.guard(self._ask_preview)), self._save, *self._ticks.values()]
        parts = [self._downloads(), self._inlet, controls.row(actions, "hl-centred"), session.banner, self._offers]
        super().__init__([*parts, self._mends, self._table])
        self.add_class("hl-column")
        session.on_change(self._preview)

    def _downloads(self) -> w.Widget:
        links, shuffle = w.HTML(), controls.tick_box("In random run order")

        def write() -> str:
            name = files.campaign_name(self._optimizer)
            return " ".join(
                files.download_link(text, name + suffix, files.exported(self._optimizer, suffix, shuffle=shuffle.value))
                for text, suffix in FORMATS.items()
            )

        rewrite = self._session.on_model(write, lambda html: setattr(links, "value", html))
        shuffle.observe(lambda _: rewrite(), "value")
        return controls.row([links, shuffle, controls.hint("Fill it in at the bench, then upload it.")], "hl-centred")

    def _options(self) -> dict[str, Any]:
        sheet = self._tab.value.strip() if self._inlet.is_upload else ""
        return {"sheet": sheet or None} | {name: box.value for name, box in self._ticks.items()} | self._mends.options()

    def _start_over(self) -> None:
        self._mends.start_over()
        if not self._is_clearing:
            self._session.banner.clear()
        self._preview()

    def _ask_preview(self) -> None:
        self._session.banner.say("Paste some cells or upload a sheet first.", "info")
        self._preview()

    def _preview(self) -> None:
        self._table.value, self._save.disabled = "", True
        controls.show(self._mends, self._inlet.is_filled)
        if self._is_clearing or not self._inlet.is_filled:
            return None
        self._offers.make({})
        try:
            receipt = self._optimizer.preview(self._inlet.contents(), again=True, **self._options())
        except HitlboError as refusal:
            if self._mends.ask(fault.message for fault in refusal.faults):
                return self._preview()
            return self._show_refusal(refusal)
        if self._mends.ask(receipt.warnings, receipt.ignored):
            return self._preview()
        return self._show_receipt(receipt)

    def _show_refusal(self, refusal: HitlboError) -> None:
        if len(refusal.faults) == 1:
            self._session.banner.say(refusal, "error")
            return
        count = len(refusal.faults)
        self._session.banner.say(f"{count} entries need mending first. They are listed below.", "error")
        self._table.value = str(table_html(_fault_table(refusal.faults[:MOST_PREVIEWED])) + _cut_short(count))

    def _show_receipt(self, receipt: Receipt) -> None:
        banner, table = self._session.banner, receipt.table
        banner.say(f"Read {counted(len(table), 'row')} from {self._inlet.origin}. Check them below, then save.", "info")
        for warning in receipt.warnings:
            banner.add(warning, "warning")
        unread = paragraph(f"Columns not read: {listed(receipt.ignored)}." if receipt.ignored else "")
        shown = table.head(MOST_PREVIEWED).rename(columns=lambda name: name.removeprefix("tell: "))
        self._table.value, self._save.disabled = str(unread + table_html(shown) + _cut_short(len(table))), False

    def _record(self) -> None:
        if self._save.disabled or not record(self._session, self._offers, self._inlet.contents(), **self._options()):
            return
        self._is_clearing = True
        try:
            self._inlet.clear()
            self._drafts.clear()
            self._mends.clear()
            self._tab.value = ""
        finally:
            self._is_clearing = False


def _fault_table(faults: list[Fault]) -> pd.DataFrame:
    rows = [(cell(fault.row), fault.column or "", worded(fault.message)) for fault in faults]
    return pd.DataFrame(rows, columns=["row", "column", "what is wrong"])


def _cut_short(count: int) -> str:
    return paragraph(f"The first {MOST_PREVIEWED} of {count} are shown." if count > MOST_PREVIEWED else "")
