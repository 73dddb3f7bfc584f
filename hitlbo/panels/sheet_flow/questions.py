"""Questions about a sheet, whose answers spare the person from editing it."""

import json
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

import ipywidgets as w

from hitlbo.panels import controls
from hitlbo.panels.drafts import Drafts
from hitlbo.report.text import counted
from hitlbo.sheets import LEAVE_OUT

Key = tuple[str, ...]
"""The argument that the answer goes to, then the keys within that."""

ACCEPT, LEAVE_ROWS = "Accept the guesses", "Leave these rows out"
MOST_MINOR_SHOWN = 4


@dataclass(frozen=True)
class Question:
    key: Key
    label: str
    choices: Sequence[tuple[str, Any]] = ()
    """With none, the answer is typed."""
    guess: Any = ""
    is_sure: bool = False
    """Whether the guess stands without being accepted."""
    lasts: bool = False
    """Whether the answer holds for later sheets. Any other comes back as a guess."""
    unless: Collection[Any] = ()
    """Lasting answers that this sheet overrules."""
    is_minor: bool = False
    title: str = ""
    """What stands before the field, if not its label, which is then for screen readers, after the `context`."""
    context: str = ""
    samples: str = ""
    reason: str = ""


def stored(key: Key) -> str:
    return json.dumps(key)


class Questions(w.VBox):
    """`present` holds the answers given for this sheet, and `past` those of the sheets that were saved.

    `answered` is called with what the person says, and is to `put` it.
    """

    def __init__(self, present: Drafts, past: Drafts, answered: Callable[[Mapping[Key, Any]], None]) -> None:
        self._present, self._past, self._answered = present, past, answered
        self._asked: dict[Key, Question] = {}
        self._lines: dict[Key, _Line] = {}
        self._major, self._minor = controls.column([], "hl-roles"), controls.column([], "hl-roles")
        self._more = controls.disclosure("", self._minor)
        self._accept = controls.button(ACCEPT, self._accept_guesses, primary=True)
        super().__init__([self._major, self._accept, self._more, self._minor])
        controls.styled(self, "hl-column", "hl-options")
        self.draw()

    def __contains__(self, key: Key) -> bool:
        return key in self._asked

    def ask(self, questions: Iterable[Question]) -> bool:
        """Add these, or bring them up to date. True if that changes the answers."""
        before = self.answers()
        self._asked |= {question.key: question for question in questions}
        return self.answers() != before

    def withdraw(self, unwanted: Callable[[Key], bool] = lambda _: True) -> None:
        """Their answers stay, in case they are asked again."""
        self._asked = {key: question for key, question in self._asked.items() if not unwanted(key)}

    def answer(self, key: Key) -> Any:
        """Blank while there is none."""
        return self._answers([key]).get(key, "")

    def answers(self) -> dict[str, Any]:
        """The arguments that they come to."""
        arguments: dict[str, Any] = {}
        for (*outer, last), answer in self._answers(self._asked).items():
            within = arguments
            for key in outer:
                within = within.setdefault(key, {})
            within[last] = answer
        return arguments

    def unanswered(self) -> list[Question]:
        answers = self._answers(self._asked)
        return [question for key, question in self._asked.items() if key not in answers]

    def answered_before(self) -> list[Key]:
        return [tuple(json.loads(key)) for key in self._present.typed]

    def remembered(self, key: Key) -> Any:
        """What was last said to this question, whether it is being asked or not."""
        return self._present.typed.get(stored(key), self._past.typed.get(stored(key)))

    def put(self, answers: Mapping[Key, Any]) -> None:
        self._present.update({stored(key): answer for key, answer in answers.items()})
        self.draw()

    def keep(self) -> None:
        """The sheet is saved, and what was said of it becomes the past."""
        answers = self._answers(self._asked)
        self._past.update({stored(key): answers.get(key) for key in self._asked})
        self.forget()

    def forget(self) -> None:
        self._present.update(dict.fromkeys(self._present.typed))
        self.withdraw()
        self.draw()

    def draw(self) -> None:
        answers, guesses = self._answers(self._asked), self._guesses()
        for key, question in self._asked.items():
            if key not in self._lines or bool(self._lines[key].question.choices) != bool(question.choices):
                self._lines[key] = _Line(question, self._take)
            self._lines[key].show(question, answers.get(key, ""), guesses.get(key, ""))
        said = {*guesses, *self.answered_before(), *answers}
        minor = [key for key, question in self._asked.items() if question.is_minor and key not in said]
        folded = minor if len(minor) > MOST_MINOR_SHOWN else []
        self._major.children = [self._lines[key] for key in self._asked if key not in folded]
        self._minor.children = [self._lines[key] for key in folded]
        self._more.description = f"{counted(len(folded), 'column')} not read…"
        controls.show(self._more, bool(folded))
        controls.show(self._accept, bool(guesses))
        controls.show(self, bool(self._asked))

    def _answers(self, keys: Iterable[Key]) -> dict[Key, Any]:
        present, past, answers = self._present.typed, self._past.typed, {}
        for question in (self._asked[key] for key in keys if key in self._asked):
            last = past.get(stored(question.key))
            offers = (present.get(stored(question.key)), last if _holds(last, question) else None)
            standing = question.guess if question.is_sure else ""
            answers[question.key] = next((offer for offer in offers if _is_offered(offer, question)), standing)
        return {key: answer for key, answer in answers.items() if answer != ""}

    def _guesses(self) -> dict[Key, Any]:
        """For the questions that are open. What was said last time is the best guess."""
        past, guesses = self._past.typed, {}
        for question in self.unanswered():
            last = past.get(stored(question.key))
            is_guess = _is_offered(last, question) and (not question.lasts or last == LEAVE_OUT)
            guesses[question.key] = last if is_guess else question.guess
        held = self.answers().get("columns", {}).values()
        return {
            key: guess for key, guess in guesses.items() if guess != "" and (key[0] != "columns" or guess not in held)
        }

    def _accept_guesses(self) -> None:
        if guesses := self._guesses():
            self._answered(guesses)

    def _take(self, key: Key, answer: Any) -> None:
        self._answered({key: answer})


def _holds(last: Any, question: Question) -> bool:
    """No row is left out because one of another sheet was."""
    return question.lasts and last != LEAVE_OUT and last not in question.unless


def _is_offered(answer: Any, question: Question) -> bool:
    """A revision may have removed what an answer names."""
    values = ["", LEAVE_OUT, *(value for _, value in question.choices)]
    return answer is not None and (not question.choices or answer in values)


class _Line(w.HBox):
    def __init__(self, question: Question, take: Callable[[Key, Any], None]) -> None:
        self.question, self._take, self._is_drawing = question, take, False
        naming: dict[str, Any] = {"visible": False, "context": question.context}
        self._field = (
            controls.choice(question.label, [], **naming)
            if question.choices
            else controls.text_field(question.label, **naming)
        )
        self._about, self._remark = controls.styled(w.HTML(), "hl-about"), controls.styled(w.HTML(), "hl-remark")
        self._leave = controls.tick_box(LEAVE_ROWS)
        controls.show(self._leave, question.key[0] == "levels")
        for widget in (self._field, self._leave):
            widget.observe(self._changed, "value")
        super().__init__([self._about, self._field, self._leave, self._remark])
        controls.styled(self, "hl-row", "hl-centred")

    def show(self, question: Question, answer: Any, guess: Any) -> None:
        self.question, self._is_drawing = question, True
        try:
            if question.choices:
                controls.set_options(self._field, [*([] if question.is_sure else [("Choose…", "")]), *question.choices])
            self._leave.value = self._field.disabled = answer == LEAVE_OUT
            self._field.value = "" if answer == LEAVE_OUT else answer
        finally:
            self._is_drawing = False
        title = f"<b>{escape(question.title)}</b>" if question.title else escape(question.label)
        self._about.value = f'{title} <span class="hl-hint">{escape(question.samples)}</span>'
        shown = next((text for text, value in question.choices if value == guess), guess)
        mark = f'<span class="hl-caution">Guess: {escape(LEAVE_ROWS if guess == LEAVE_OUT else shown)}</span> '
        reason = question.reason if answer in ("", question.guess) else ""
        self._remark.value = f'{mark if guess != "" else ""}<span class="hl-hint">{escape(reason)}</span>'

    def _changed(self, _: object) -> None:
        if not self._is_drawing:
            value = self._field.value
            typed = value if self.question.choices else value.strip()
            self._take(self.question.key, LEAVE_OUT if self._leave.value else typed)
