"""Results from a spreadsheet, pasted or uploaded, and the work sheet to fill in."""

from functools import partial
from typing import Any

import ipywidgets as w
import pandas as pd

from hitlbo.asking.exporting import work_sheet
from hitlbo.panels import controls, files
from hitlbo.panels.bench.intake import Contents, Intake
from hitlbo.panels.session import Session
from hitlbo.report.tables import runs_table
from hitlbo.report.text import counted, listed
from hitlbo.telling.receipt import Receipt

PASTE = "Paste cells from a spreadsheet, with their row of headings"
FORMATS = {"Work sheet for Excel": ".xlsx", "Work sheet as CSV": ".csv"}
TICKS = {
    "prior": "Done earlier, so they cost no budget",
    "replicate": "Repeats of recorded runs",
    "as_run": "Run far from the plan",
}


class SheetEntry(Intake):
    answerable = ("columns", "levels", "decimal", "fill")

    def __init__(self, session: Session) -> None:
        super().__init__(session, "sheet", paste=PASTE, upload="Upload a sheet", save="Save these rows")
        self._pasted.placeholder = "id\tyield\n1\t61.5"
        self._ticks = {name: self._drafts.bind(name, controls.tick_box(text)) for name, text in TICKS.items()}
        for tick in self._ticks.values():
            tick.observe(self._look_again, "value")
        actions = controls.row([*self._buttons, *self._ticks.values(), self._same], "hl-centred")
        self.children = [self._downloads(), self._pasted, self._upload, actions, *self._responses]
        session.on_change(self._follow)

    def _downloads(self) -> w.Widget:
        links, shuffle = w.HTML(), controls.tick_box("In random run order")
        optimizer = self._session.optimizer

        def write() -> str:
            name, now = files.campaign_name(optimizer), optimizer.snapshot()
            sheet = partial(work_sheet, now.runs, now.definition, shuffle=shuffle.value)
            return " ".join(files.download_link(text, name + suffix, sheet(suffix)) for text, suffix in FORMATS.items())

        rewrite = self._session.on_model(write, lambda html: setattr(links, "value", html))
        shuffle.observe(lambda _: rewrite(), "value")
        return controls.row([links, shuffle, controls.hint("Fill it in at the bench, then upload it.")], "hl-centred")

    def _follow(self) -> None:
        self._preview()

    def _read(self, contents: Contents, answers: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        return contents, answers | {name: tick.value for name, tick in self._ticks.items()}

    def _show(self, receipt: Receipt | None) -> None:
        if receipt:
            table = self._as_saved(receipt)
            read = f"Read {counted(len(table), 'row')} from {self._origin}."
            self._session.banner.say(f"{read} Check them below, then save.", "info")
            self._list(table, f"Columns not read: {listed(receipt.ignored)}." if receipt.ignored else "")

    def _as_saved(self, receipt: Receipt) -> pd.DataFrame:
        """Each run as Results will list it, and what becomes of its row."""
        table, told = runs_table(self._state_with(receipt.runs), receipt.runs), receipt.table
        for place, name in ((1, "outcome"), (2, "row")):
            table.insert(place, name, told[f"tell: {name}"].to_numpy(), allow_duplicates=True)
        return table
