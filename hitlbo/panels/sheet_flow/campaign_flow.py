"""A sheet for a campaign that exists, whose columns are matched to its names."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import ipywidgets as w

from hitlbo.errors import HitlboError, Message
from hitlbo.panels import controls
from hitlbo.panels.drafts import Drafts
from hitlbo.panels.session import Session
from hitlbo.panels.sheet_flow.flow import SheetFlow, T
from hitlbo.panels.sheet_flow.questions import Question
from hitlbo.panels.sheet_flow.raising import NOT_READ, OWN_NAME, samples
from hitlbo.problem import Definition
from hitlbo.report.text import shorten, titled
from hitlbo.sheets import Block, Headings, find_table
from hitlbo.sheets.proposal.guess import Guess
from hitlbo.sheets.proposal.matching import likely_meanings
from hitlbo.sheets.proposal.proposal import guess_columns

PAST = "answers about sheets"
"""The drafts that hold what was said of the sheets that were saved."""
SAME = "Same for every row"
MOST_COLUMNS = 60
_DETAILS = {"the run's number": "id", OWN_NAME: "label", "the well": "well", "a note": "note"}


class CampaignFlow(SheetFlow[T]):
    def __init__(self, session: Session, form: str, *, upload: str, save: str) -> None:
        present, past = Drafts(session, f"{form} answers"), Drafts(session, PAST)
        super().__init__(session.banner, session.guard, present, past, upload=upload)
        self._session, self._drafts = session, Drafts(session, form)
        self._is_clearing = False
        self._columns: tuple[object, dict[str, Guess]] = None, {}
        self._save = controls.button(save, session.guard(self._save_once), primary=True)
        self._cancel = controls.styled(controls.button("Forget this sheet", session.guard(self._drop)), "hl-quiet")
        self._same = controls.styled(w.ToggleButton(description=SAME), "hl-quiet")
        self._same.tooltip = "Supply a column that the sheet lacks"
        self._same.observe(self._look_again, "value")

    def _commit(self, answers: dict[str, Any]) -> bool:
        """Keep what the preview shows. True if that was done."""
        raise NotImplementedError

    def _clear(self) -> None:
        self._uploaded, self._same.value = None, False
        self._drafts.clear()
        self._questions.forget()

    def _block(self, tab: str | None) -> Block:
        return find_table(self._contents(), tab)

    def _meanings(self) -> list[tuple[str, str]]:
        """What a column can be said to hold."""
        definition = self._definition
        names = [(name, name) for name in (*definition.measured, *definition.parameter)]
        errors = [(f"the error bar of {name}", f"{name}_error") for name in definition.numbers]
        return [*names, *errors, *_DETAILS.items()]

    @property
    def _definition(self) -> Definition:
        return self._session.state.definition

    def _arguments(self, answers: dict[str, Any]) -> dict[str, Any]:
        """The answers as `tell` takes them."""
        columns = {heading: None if name == NOT_READ else name for heading, name in answers.get("columns", {}).items()}
        return answers | ({"columns": columns} if columns else {})

    def _start_over(self) -> None:
        self._columns = None, {}
        super()._start_over()

    def _preview(self) -> T | None:
        if self._is_clearing:
            return None
        self._save.disabled = True
        said = [key[1] for key in self._questions.answered_before() if key[0] == "fill"]
        self._questions.withdraw(lambda key: key[0] == "fill" and key[1] not in self._definition.parameter)
        if self._is_filled and "fill" in self.answerable:
            self._questions.ask(self._about_fill(self._definition.parameter if self._same.value else said))
        outcome = super()._preview()
        self._save.disabled = outcome is None
        for button in (self._cancel, self._same):
            controls.show(button, self._is_filled)
        return outcome

    def _about_fill(self, names: Iterable[str]) -> Iterator[Question]:
        for parameter in filter(None, map(self._definition.parameter.get, names)):
            yield Question(("fill", parameter.name), titled(parameter), title=titled(parameter), samples=SAME.lower())

    def _about_columns(self, messages: Sequence[Message], ignored: Sequence[str]) -> Iterator[Question]:
        needed = [heading for message in messages for heading in message.facts.get("headings", ())]
        causes = {message.cause for message in messages}
        if "columns" not in self.answerable:
            return
        if "other-run" in causes:
            numbers = next(message.facts["key"] for message in messages if message.cause == "other-run")
            yield Question(("columns", numbers), _holds(numbers), [(OWN_NAME, "label")])
        in_other_units = [message.facts for message in messages if message.cause == "other-unit"]
        needed += [facts["heading"] for facts in in_other_units if "heading" in facts and "cell" not in facts]
        needed += self._read_columns() if "no-header" in causes else ()
        if needed or ignored:
            yield from self._about_headings(list(dict.fromkeys([*needed, *ignored])), is_needed=bool(needed))
        yield from self._about_fill(name for message in messages for name in message.facts.get("lacking", ()))

    def _about_headings(self, headings: list[str], *, is_needed: bool) -> Iterator[Question]:
        columns, understand = self._read_columns(), Headings(self._definition, None, {}).understand
        unread = {heading.strip() for heading in headings}
        read = filter(None, (understand(heading) for heading in columns if heading not in unread))
        taken = {heading.field.name for heading in read} - {"note"}
        answered = {self._questions.remembered(("columns", heading)) for heading in headings}
        unknown = [column for heading, column in columns.items() if heading in unread]
        unknown = [column for column in unknown if not self._questions.remembered(("columns", column.column))]
        choices = [*self._meanings(), (NOT_READ, NOT_READ)]
        wanted = [name for _, name in choices if name not in taken | answered]
        guesses = likely_meanings(unknown, wanted, self._definition)
        for heading in sorted(headings, key=lambda heading: heading.strip() not in guesses)[:MOST_COLUMNS]:
            column = columns.get(heading.strip())
            yield Question(
                ("columns", heading),
                _holds(heading),
                choices,
                guesses.get(heading.strip(), ""),
                lasts=True,
                unless=taken,
                is_minor=not is_needed or len(headings) > MOST_COLUMNS // 4,
                samples=samples(column.cells) if column else "",
            )

    def _read_columns(self) -> dict[str, Guess]:
        """The sheet as it looks with no campaign in mind, by heading. Guesses can do without it."""
        tab = self._questions.answer(("sheet",)) or None
        if self._columns[0] != (tab,):
            self._columns = (tab,), {}
            with suppress(HitlboError):
                self._columns = (tab,), {guess.column: guess for guess in guess_columns(self._block(tab))}
        return self._columns[1]

    def _save_once(self) -> None:
        if not self._save.disabled and self._commit(self._questions.answers()):
            self._questions.keep()
            self._empty_out()

    def _drop(self) -> None:
        self.banner.clear()
        self._empty_out()

    def _empty_out(self) -> None:
        self._is_clearing = True
        try:
            self._clear()
        finally:
            self._is_clearing = False
        self._preview()


def _holds(heading: str) -> str:
    return f"Column “{shorten(heading, 40)}” holds"
