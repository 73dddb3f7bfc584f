"""Results from a spreadsheet, pasted or uploaded, and the work sheet to fill in."""

from functools import partial
from typing import Any

import ipywidgets as w

from hitlbo.asking.exporting import work_sheet
from hitlbo.panels import controls, files, recipes
from hitlbo.panels.bench.intake import Contents, Intake
from hitlbo.panels.drafts import Drafts
from hitlbo.panels.session import Session
from hitlbo.report.text import counted, listed, titled
from hitlbo.telling.receipt import Receipt

PASTE = "Paste cells from a spreadsheet, with their row of headings"
FORMATS = {"Work sheet for Excel": ".xlsx", "Work sheet as CSV": ".csv"}
TICKS = {
    "prior": "Done earlier, so they cost no budget",
    "replicate": "Repeats of recorded runs",
    "as_run": "Run far from the plan",
}


class SheetEntry(Intake):
    answerable = ("columns", "levels", "decimal")

    def __init__(self, session: Session) -> None:
        super().__init__(session, "sheet", paste=PASTE, upload="Upload a sheet", save="Save these rows")
        self._pasted.placeholder = "id\tyield\n1\t61.5"
        self._ticks = {name: self._drafts.bind(name, controls.tick_box(text)) for name, text in TICKS.items()}
        for tick in self._ticks.values():
            tick.observe(self._look_again, "value")
        self._declared: object = None
        self._fill, self._fill_fields = Drafts(session, "sheet fill"), controls.row([], "hl-options")
        self._fill_toggle = controls.disclosure("Same for every row", self._fill_fields)
        self._fill_toggle.tooltip = "Supply a column that the sheet lacks"
        actions = controls.row([*self._buttons, *self._ticks.values(), self._fill_toggle], "hl-centred")
        self.children = [self._downloads(), self._pasted, self._upload, actions, self._fill_fields, *self._responses]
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
        parameters = self._session.state.parameters
        if parameters != self._declared:
            self._declared = parameters
            fields = {p.name: controls.text_field(titled(p), placeholder=recipes.example(p)) for p in parameters}
            for name, field in fields.items():
                self._fill.bind(name, controls.styled(field, "hl-medium")).observe(self._look_again, "value")
            self._fill_fields.children = list(fields.values())
        self._preview()

    def _read(self, contents: Contents, answers: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        parameters = self._session.state.definition.parameter
        fill = {name: text for name, text in self._fill.typed.items() if name in parameters}
        self._fill_toggle.value |= bool(fill)  # what will be saved must be seen
        return contents, answers | {name: tick.value for name, tick in self._ticks.items()} | {"fill": fill or None}

    def _show(self, receipt: Receipt | None) -> None:
        if receipt:
            table = receipt.table.rename(columns=lambda name: name.removeprefix("tell: "))
            read = f"Read {counted(len(table), 'row')} from {self._origin}."
            self._session.banner.say(f"{read} Check them below, then save.", "info")
            self._list(table, f"Columns not read: {listed(receipt.ignored)}." if receipt.ignored else "")

    def _clear(self) -> None:
        super()._clear()
        self._fill.clear()
