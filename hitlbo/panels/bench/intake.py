"""Taking in a table: it is pasted or uploaded, previewed, asked about, and only then saved."""

import io
from typing import Any

import ipywidgets as w
import pandas as pd

from hitlbo.errors import Fault, HitlboError, Message
from hitlbo.panels import controls, files
from hitlbo.panels.banner import collecting_warnings
from hitlbo.panels.bench.questions import Questions
from hitlbo.panels.bench.recording import Offers, record
from hitlbo.panels.drafts import Drafts
from hitlbo.panels.session import Session
from hitlbo.panels.wording import worded
from hitlbo.report.markup import paragraph, table_html
from hitlbo.report.text import cell
from hitlbo.telling.receipt import Receipt

Contents = io.BytesIO | io.StringIO
MOST_ROWS_SHOWN = 100


class Intake(w.VBox):
    """A subclass says how the table is read and shown, and lays the widgets out."""

    answerable: tuple[str, ...]
    """The arguments that the person may be asked for."""

    def __init__(self, session: Session, form: str, *, paste: str, upload: str, save: str) -> None:
        super().__init__()
        self.add_class("hl-column")
        self._session, self._drafts = session, Drafts(session, form)
        self._uploaded: tuple[str, bytes] | None = None
        self._is_clearing = False
        self._look_again = session.guard(lambda *_: self._preview())
        self._pasted = controls.styled(
            controls.labelled(w.Textarea(rows=3, continuous_update=False), paste), "hl-paste"
        )
        self._drafts.bind("pasted", self._pasted).observe(session.guard(self._take_paste), "value")
        self._tab = controls.styled(controls.text_field("Workbook tab", placeholder="if it has several"), "hl-medium")
        self._tab.observe(self._look_again, "value")
        chooser = files.upload_button(upload, session.guard(self._take_upload), session.banner)
        self._upload = controls.row([chooser, self._tab, controls.hint(f"{files.UPLOAD_LIMIT}.")])
        self._save = controls.button(save, session.guard(self._record), primary=True)
        self._buttons = [controls.button("Preview", session.guard(self._ask_for_preview)), self._save]
        self._offers, self._table = Offers(session), w.HTML()
        self._questions = Questions(session, f"{form} answers", self.answerable, self._look_again)
        self._responses = [session.banner, self._offers, self._questions, self._table]

    def _read(self, contents: Contents, answers: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        """What to tell, and with which options."""
        raise NotImplementedError

    def _show(self, receipt: Receipt | None) -> None:
        """What saving would do. None while nothing can be saved."""
        raise NotImplementedError

    def _clear(self) -> None:
        """Once a table is saved, nothing that was said about it may hold for the next."""
        self._uploaded, self._tab.value = None, ""
        self._drafts.clear()
        self._questions.clear()

    @property
    def _is_filled(self) -> bool:
        return bool(self._uploaded or self._pasted.value.strip())

    @property
    def _origin(self) -> str:
        return self._uploaded[0] if self._uploaded else "the pasted cells"

    def _request(self) -> tuple[Any, dict[str, Any]]:
        answers = self._questions.answers()
        if self._uploaded:
            return self._read(io.BytesIO(self._uploaded[1]), answers | {"sheet": self._tab.value.strip() or None})
        return self._read(io.StringIO(self._pasted.value), answers)

    def _take_paste(self, change: dict[str, str]) -> None:
        if change["new"].strip():
            self._uploaded = None
        if not self._uploaded and not self._is_clearing:
            self._start_over()

    def _take_upload(self, name: str, content: bytes) -> None:
        self._uploaded, self._pasted.value = (name, content), ""
        self._start_over()

    def _start_over(self) -> None:
        self._questions.start_over()
        self._session.banner.clear()
        self._preview()

    def _ask_for_preview(self) -> None:
        self._session.banner.say("Paste some cells or upload a file first.", "info")
        self._preview()

    def _preview(self) -> None:
        self._table.value, self._save.disabled = "", True
        controls.show(self._tab, self._uploaded is not None)
        receipt, warnings = self._try() if self._is_filled and not self._is_clearing else (None, [])
        self._show(receipt)
        self._save.disabled = receipt is None
        for warning in warnings:
            self._session.banner.add(warning, "warning")

    def _try(self) -> tuple[Receipt | None, list[str]]:
        """It tries again whenever a question comes up whose answer is known."""
        self._offers.make({})
        try:
            with collecting_warnings() as warnings:
                results, options = self._request()
            receipt = self._session.optimizer.preview(results, again=True, seen=self._session.state.version, **options)
        except HitlboError as refusal:
            if self._questions.ask(refusal.faults):
                return self._try()
            self._explain(refusal)
            return None, []
        warnings += receipt.warnings
        if self._questions.ask([Fault(None, None, warning) for warning in warnings], receipt.ignored):
            return self._try()
        return receipt, warnings

    def _explain(self, refusal: HitlboError) -> None:
        faults = refusal.faults
        if len(faults) == 1:
            self._session.banner.say(refusal, "error")
            return
        self._session.banner.say(f"{len(faults)} entries need mending first, as listed below.", "error")
        self._list(pd.DataFrame(map(_fault_row, faults), columns=["row", "column", "what is wrong"]))

    def _list(self, table: pd.DataFrame, remark: str = "") -> None:
        cut = f"The first {MOST_ROWS_SHOWN} of {len(table)} are shown." if len(table) > MOST_ROWS_SHOWN else ""
        self._table.value = str(paragraph(remark) + table_html(table.head(MOST_ROWS_SHOWN)) + paragraph(cut))

    def _record(self) -> None:
        if self._save.disabled:
            return
        results, options = self._request()
        if record(self._session, self._offers, results, **options):
            self._is_clearing = True
            try:
                self._clear()
                self._preview()
            finally:
                self._is_clearing = False


def _fault_row(fault: Fault) -> tuple[str, str, str]:
    message = Message.of(fault.message)
    unplaced = Message(message.facts.get("problem", message.statement), message.cause, **message.facts)
    return cell(fault.row), fault.column or "", worded(unplaced)
