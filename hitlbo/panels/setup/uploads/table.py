"""A sheet that fills in the form of a new campaign. Each of its columns gets a role."""

import base64
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from hitlbo.errors import HitlboError
from hitlbo.panels import controls, files
from hitlbo.panels.banner import Banner
from hitlbo.panels.draft_store import DraftStore
from hitlbo.panels.drafts import Drafts
from hitlbo.panels.session import Session
from hitlbo.panels.setup.advice import ADVICE
from hitlbo.panels.setup.rows import RowBasis
from hitlbo.panels.sheet_flow.flow import SheetFlow, T, Trial
from hitlbo.panels.sheet_flow.questions import ACCEPT, Key, Question, stored
from hitlbo.panels.sheet_flow.raising import DECIMAL, about_cell, samples
from hitlbo.problem import Definition
from hitlbo.problem.names import listing
from hitlbo.report.text import counted
from hitlbo.sheets import Block, find_table
from hitlbo.sheets.proposal.guess import Guess
from hitlbo.sheets.proposal.mending import cell_texts, decimal_doubts, respelt
from hitlbo.sheets.proposal.proposal import guess_columns

SETTING, LEFT_OUT, DESCRIBES, STRUCTURE = "Setting", "Leave out", "Property of ", "SMILES of "


class FormSheet(SheetFlow[T]):
    """`changed` is called when what it proposes changes. The file is kept among the drafts, to outlive a reload."""

    answerable = ("levels", "decimal")

    def __init__(self, button: str, purpose: str, store: DraftStore, changed: Callable[[], None]) -> None:
        self.draft_store, self.banner = store, Banner(ADVICE)
        present, past, self._file = (Drafts(self, f"{button} {part}") for part in ("answers", "past answers", "file"))
        super().__init__(self.banner, self._guard, present, past, upload=button)
        self.title, self._changed, self._is_busy = button, changed, False
        self.block: Block | None = None
        """As it stands in the file. None until one has been read."""
        self.columns: list[Guess] = []
        self._mended: Block | None = None
        self._read_as: dict[str, object] = {}
        self._summary = controls.hint("")
        self._forget = controls.styled(controls.button("Forget this file", self._guard(self.forget)), "hl-quiet")
        top = [self._chooser, self._forget, controls.hint(f"{purpose}: {files.UPLOAD_LIMIT}.")]
        self.children = [controls.row(top, "hl-centred"), self._summary, self._questions, self.banner, self._table]
        controls.show(self._forget, False)

    def bases(self) -> dict[str, list[RowBasis]]:
        """The rows that it proposes, by the name of their list."""
        raise NotImplementedError

    def headings(self, names: Mapping[str, str]) -> dict[str, str | None]:
        """What each column is read as, given the name in the form of each row that it proposed."""
        raise NotImplementedError

    def _roles(self) -> Iterable[Question]:
        raise NotImplementedError

    def _try_in_form(self, answers: dict[str, Any]) -> Trial:
        """Called once the form has followed the sheet."""
        raise NotImplementedError

    def resume(self) -> None:
        if kept := self._file.typed.get("upload"):
            name, content = kept
            self._guard(self._take_upload)(name, base64.b64decode(content))

    def forget(self) -> None:
        self._uploaded, self.block, self.columns, self._read_as = None, None, [], {}
        self.discard_draft()
        self._start_over()
        self._changed()

    def discard_draft(self) -> None:
        self._file.clear()
        self._questions.forget()

    def check(self) -> None:
        """Refuse a sheet that is not read yet, or that leaves open what only the person can tell."""
        if self._uploaded and self.block is None:
            raise HitlboError(f"{self._origin} is not read yet. See the top of this page, or press Forget this file.")
        if any(question.key == ("decimal",) for question in self._questions.unanswered()):
            raise HitlboError(f"Choose the “{DECIMAL}” of {self._origin}, at the top of this page.")
        if unsure := [question.title for question in self._questions.unanswered() if question.key[0] == "roles"]:
            raise HitlboError(f"Choose the role of {listing(unsure)} at the top of this page, or press {ACCEPT}.")

    def lasting(self, names: Mapping[str, str]) -> dict[str, Any]:
        """What was said here, as the campaign's drafts hold it for the next sheet of this kind."""
        answers = self._questions.answers()
        said: dict[Key, Any] = {("decimal",): answers.get("decimal")}
        said |= {("columns", heading): name for heading, name in self.headings(names).items()}
        for heading, meanings in answers.get("levels", {}).items():
            said |= {("levels", heading, text): meaning for text, meaning in meanings.items()}
        return {stored(key): answer for key, answer in said.items() if answer is not None}

    def role(self, heading: str) -> str:
        """Until the person has chosen, the form shows what the guess would give."""
        unsure = (question.guess for question in self._questions.unanswered() if question.key == ("roles", heading))
        return str(self._questions.answer(("roles", heading)) or next(unsure, LEFT_OUT))

    def _about_role(self, title: str, column: Guess, roles: Sequence[str], guess: str, **more: Any) -> Question:
        choices = [(role, role) for role in roles]
        naming: dict[str, Any] = {"title": title, "context": title, "samples": samples(column.cells)}
        return Question(("roles", title), "Role", choices, guess, **naming, **more)

    @property
    def _definition(self) -> Definition | None:
        return None

    def _guard(self, handler: Callable[..., object]) -> Callable[..., None]:
        def guarded(*args: Any) -> None:
            with Session.lock, self.banner.catching():
                handler(*args)

        return guarded

    def _take_upload(self, name: str, content: bytes) -> None:
        """A file in which no table is found leaves the one before it in place."""
        before, self._uploaded = self._uploaded, (name, content)
        try:
            find_table(self._contents())
        except HitlboError as refusal:
            if refusal.message.cause != "several-sheets":
                self._uploaded = before
                raise
        self._file.update({"upload": [name, base64.b64encode(content).decode()]})
        self.block, self._read_as = None, {}
        self._start_over()

    def _preview(self) -> T | None:
        """The form follows the sheet, and the sheet is tried against the form, which must not go round and round."""
        if self._is_busy:
            return None
        self._is_busy = True
        try:
            self.banner.clear()
            return super()._preview()
        finally:
            self._is_busy = False
            controls.show(self._forget, self._is_filled)
            rows = counted(len(self.block.lines), "row") if self.block else ""
            about = f"{self._origin} has {rows}. Check what each column is taken for." if rows else ""
            self._summary.value = controls.hint(about).value

    def _try(self, answers: dict[str, Any]) -> Trial:
        if self._is_new("sheet", answers.get("sheet")):
            self.block = None
        self.block = block = self.block or find_table(self._contents(), answers.get("sheet"))
        if self._is_new("block", block):
            self._read_as.pop("cells", None)
            self._ask(decimal_doubts(block))
            self._recall(block)
            answers = self._questions.answers()
        if self._is_new("cells", (answers.get("levels"), answers.get("decimal"))):
            self._mended = respelt(block, answers.get("levels", {}))
            self.columns = guess_columns(self._mended, answers.get("decimal"))
            roles = {question.key: question for question in self._roles()}
            self._questions.withdraw(lambda key: key[0] == "roles" and key not in roles)
            self._questions.ask(roles.values())
            self._read_as.pop("roles", None)
        self._pass_on_roles()
        return self._try_in_form(answers)

    def _pass_on_roles(self) -> None:
        if self._is_new("roles", self._questions.answers().get("roles")):
            self._changed()

    def _is_new(self, step: str, inputs: object) -> bool:
        is_new = step not in self._read_as or self._read_as[step] != inputs
        self._read_as[step] = inputs
        return is_new

    def _recall(self, block: Block) -> None:
        """A cell that has been mended no longer raises its question."""
        mended = [key for key in self._questions.answered_before() if key[0] == "levels"]
        held = cell_texts(block) if mended else set()
        self._questions.ask(about_cell(heading, text) for _, heading, text in mended if (heading, text) in held)
