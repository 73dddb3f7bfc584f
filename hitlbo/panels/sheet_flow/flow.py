"""Offering a sheet, asking about it until it is understood, and showing what it holds."""

import io
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

import ipywidgets as w
import pandas as pd

from hitlbo.errors import Fault, HitlboError, Message
from hitlbo.panels import controls, files
from hitlbo.panels.banner import Banner
from hitlbo.panels.drafts import Drafts
from hitlbo.panels.sheet_flow.questions import Key, Question, Questions
from hitlbo.panels.sheet_flow.raising import MOST_CELLS, raised
from hitlbo.problem import Definition
from hitlbo.report.markup import paragraph, table_html
from hitlbo.report.text import cell
from hitlbo.rewording import reworded

T = TypeVar("T")
Contents = io.BytesIO | io.StringIO
Guard = Callable[[Callable[..., object]], Callable[..., None]]
MOST_ROWS_SHOWN = 100


class Trial(NamedTuple):
    """What came of trying a sheet."""

    outcome: Any
    warnings: Sequence[str] = ()
    ignored: Sequence[str] = ()
    doubts: Sequence[str] = ()
    """Messages that raise a question, and are not worth a warning."""


class SheetFlow(w.VBox, Generic[T]):
    """A subclass says how the sheet is tried and shown, and lays the widgets out."""

    answerable: tuple[str, ...] = ("columns", "levels", "decimal")
    """The arguments that the person may be asked for, beside the workbook's tab."""
    endings = files.SHEETS

    def __init__(self, banner: Banner, guard: Guard, present: Drafts, past: Drafts, *, upload: str) -> None:
        super().__init__()
        self.add_class("hl-column")
        self.banner = banner
        self._uploaded: tuple[str, bytes] | None = None
        self._look_again = guard(lambda *_: self._preview())
        self._chooser = files.upload_button(upload, guard(self._take_upload), banner, accept=self.endings)
        self._questions = Questions(present, past, guard(self._take_answers))
        self._table = controls.styled(w.HTML(), "hl-preview")

    def _try(self, answers: dict[str, Any]) -> Trial:
        """Read the sheet with these answers, and keep nothing. It may refuse."""
        raise NotImplementedError

    def _show(self, outcome: T | None) -> None:
        """What saving would do. None while nothing can be saved."""
        raise NotImplementedError

    def _about_columns(self, messages: Sequence[Message], ignored: Sequence[str]) -> Iterable[Question]:
        return ()

    @property
    def _definition(self) -> Definition | None:
        raise NotImplementedError

    @property
    def _is_filled(self) -> bool:
        return self._uploaded is not None

    @property
    def _origin(self) -> str:
        return self._uploaded[0] if self._uploaded else "the pasted cells"

    def _contents(self) -> Contents:
        assert self._uploaded is not None
        contents = io.BytesIO(self._uploaded[1])
        contents.name = self._uploaded[0]
        return contents

    def _take_upload(self, name: str, content: bytes) -> None:
        self._uploaded = name, content
        self._start_over()

    def _take_answers(self, answers: Mapping[Key, Any]) -> None:
        """Another tab has other columns, and other columns raise other questions."""
        self._questions.put(answers)
        arguments = {key[0] for key in answers}
        if "sheet" in arguments:
            self._questions.withdraw(lambda key: key[0] != "sheet")
        elif "columns" in arguments:
            self._questions.withdraw(lambda key: key[0] in ("levels", "fill"))
        self._preview()

    def _start_over(self) -> None:
        self._questions.withdraw()
        self.banner.clear()
        self._preview()

    def _preview(self) -> T | None:
        self._table.value = ""
        trial = self._settled() if self._is_filled else None
        self._questions.draw()
        outcome: T | None = trial.outcome if trial else None
        self._show(outcome)
        for warning in trial.warnings if trial else ():
            self.banner.add(warning, "warning")
        return outcome

    def _settled(self) -> Trial | None:
        """It tries again whenever a question comes up whose answer is known."""
        while True:
            try:
                trial = self._try(self._questions.answers())
            except HitlboError as refusal:
                if not self._ask([fault.message for fault in refusal.faults]):
                    self._explain(refusal)
                    return None
            else:
                if not self._ask([*trial.warnings, *trial.doubts], trial.ignored):
                    return trial

    def _ask(self, texts: Iterable[str], ignored: Sequence[str] = ()) -> bool:
        messages, meanings = [*map(Message.of, texts)], self._questions.answers().get("levels", {})
        questions = [*self._about_columns(messages, ignored), *raised(messages, self._definition)]
        new = {q.key: q for q in questions if q.key[0] in ("sheet", *self.answerable) and q.key not in self._questions}
        # An answer that is refused in its turn is mended in its own field.
        cells = [key for key in new if key[0] == "levels" and key[2] not in meanings.get(key[1], {}).values()]
        room = MOST_CELLS - sum(question.key[0] == "levels" for question in self._questions.unanswered())
        return self._questions.ask(q for key, q in new.items() if key[0] != "levels" or key in cells[: max(room, 0)])

    def _explain(self, refusal: HitlboError) -> None:
        faults = refusal.faults
        if len(faults) == 1:
            self.banner.say(refusal, "error")
            return
        self.banner.say(f"{len(faults)} entries need mending first, as listed below.", "error")
        self._list(pd.DataFrame(map(self._fault_row, faults), columns=["row", "column", "what is wrong"]))

    def _fault_row(self, fault: Fault) -> tuple[str, str, str]:
        message = Message.of(fault.message)
        unplaced = Message(message.facts.get("problem", message.statement), message.cause, **message.facts)
        return cell(fault.row), fault.column or "", reworded(unplaced, self.banner.advice)

    def _list(self, table: pd.DataFrame, remark: str = "") -> None:
        cut = f"The first {MOST_ROWS_SHOWN} of {len(table):,} are shown." if len(table) > MOST_ROWS_SHOWN else ""
        self._table.value = str(paragraph(remark) + table_html(table.head(MOST_ROWS_SHOWN)) + paragraph(cut))
