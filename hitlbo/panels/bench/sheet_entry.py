"""Results from a spreadsheet, pasted or uploaded, and the work sheet to fill in."""

import io
from typing import Any

import ipywidgets as w

from hitlbo.panels import controls, files
from hitlbo.panels.bench.drafts import Drafts
from hitlbo.panels.bench.recording import Offers, record
from hitlbo.panels.session import Session
from hitlbo.report.tables import paragraph, table_html
from hitlbo.report.text import counted, listed

MOST_PREVIEWED = 100
FORMATS = {"Work sheet for Excel": ".xlsx", "Work sheet as CSV": ".csv"}


class SheetEntry(w.VBox):
    """Nothing is recorded until its preview has been shown."""

    def __init__(self, session: Session) -> None:
        self._session, self._optimizer = session, session.optimizer
        self._uploaded: tuple[str, bytes] | None = None
        preview = session.guard(lambda *_: self._preview())
        self.pasted = w.Textarea(rows=4, continuous_update=False, placeholder="id\tyield\n1\t61.5")
        controls.labelled(self.pasted, "Paste cells from a spreadsheet, with their row of headings")
        Drafts(session, "sheet").bind("", "pasted", self.pasted).observe(session.guard(self._take_paste), "value")
        self.tab = controls.styled(controls.text_field("Workbook tab", placeholder="if it has several"), "hl-medium")
        self.options = {
            "prior": controls.tick_box("Done earlier, so they cost no budget"),
            "replicate": controls.tick_box("Repeats of recorded runs"),
            "as_run": controls.tick_box("Run far from the plan"),
        }
        for control in (self.tab, *self.options.values()):
            control.observe(preview, "value")
        self.upload = files.upload_button("Upload a sheet", session.guard(self._take_upload))
        self.save = controls.button("Save these rows", session.guard(self._save), primary=True)
        self.table, self._offers = w.HTML(), Offers(session)
        super().__init__(
            [
                self._downloads(),
                controls.styled(self.pasted, "hl-paste"),
                controls.row([self.upload, self.tab, controls.hint(f"{files.UPLOAD_LIMIT}.")]),
                controls.row(
                    [controls.button("Preview", self._ask_preview), self.save, *self.options.values()], "hl-centred"
                ),
                session.banner,
                self._offers,
                self.table,
            ]
        )
        self.add_class("hl-column")
        preview()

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

    def _take_paste(self, change: dict[str, str]) -> None:
        if change["new"].strip():
            self._uploaded = None
        self._preview()

    def _take_upload(self, name: str, content: bytes) -> None:
        self._uploaded = (name, content)
        self._preview()

    def _results(self) -> io.IOBase | None:
        if self._uploaded:
            return io.BytesIO(self._uploaded[1])
        return io.StringIO(self.pasted.value) if self.pasted.value.strip() else None

    def _options(self) -> dict[str, Any]:
        sheet = self.tab.value.strip() if self._uploaded else ""
        return {"sheet": sheet or None} | {name: box.value for name, box in self.options.items()}

    def _ask_preview(self) -> None:
        self._session.banner.say("Paste some cells or upload a sheet first.", "info")
        self._session.guard(self._preview)()

    def _preview(self) -> None:
        self.table.value, self.save.disabled = "", True
        results, banner = self._results(), self._session.banner
        if results is None:
            return
        receipt = self._optimizer.preview(results, again=True, **self._options())
        origin = self._uploaded[0] if self._uploaded else "the pasted cells"
        banner.say(f"Read {counted(len(receipt.table), 'row')} from {origin}. Check them below, then save.", "info")
        for warning in receipt.warnings:
            banner.add(warning, "warning")
        notes = [f"Columns not read: {listed(receipt.ignored)}."] if receipt.ignored else []
        notes += [f"The first {MOST_PREVIEWED} rows are shown."] if len(receipt.table) > MOST_PREVIEWED else []
        table = receipt.table.head(MOST_PREVIEWED).rename(columns=lambda name: name.removeprefix("tell: "))
        self.table.value = "".join(map(paragraph, notes)) + table_html(table)
        self.save.disabled = False

    def _save(self) -> None:
        if not self.save.disabled and record(self._session, self._offers, self._results(), **self._options()):
            if not self._uploaded:
                self.pasted.value = ""
            self._uploaded, self.table.value, self.save.disabled = None, "", True
