"""Questions about a table that was not understood, whose answers spare the person from editing it."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any

import ipywidgets as w

from hitlbo.errors import Fault, Message
from hitlbo.panels import controls, recipes
from hitlbo.panels.drafts import Drafts
from hitlbo.panels.session import Session
from hitlbo.problem import Categorical
from hitlbo.report.text import cell, shorten

Question = tuple[str, ...]
"""The argument that the answer goes to, then the keys within that."""
Choices = list[tuple[str, Any]]
"""With none, the answer is typed."""

MOST_QUESTIONS = 24
_LABELS = {"decimal": "Decimal mark", "grid": "Grid to read"}
OWN_NAME = "my own name for the run"
_DETAILS = {"the run's number": "id", OWN_NAME: "label", "the well": "well", "a note": "note"}


class Questions(w.HBox):
    """Answers are drafts, so they hold for the next version of the table too, if it raises the same questions."""

    def __init__(self, session: Session, form: str, arguments: Collection[str], on_answer: Callable[[], None]) -> None:
        self._session, self._arguments, self._on_answer = session, arguments, on_answer
        self._drafts = Drafts(session, form)
        self._asked: dict[Question, w.Dropdown | w.Text] = {}
        super().__init__()
        controls.styled(self, "hl-row", "hl-options")
        self._draw()

    def start_over(self) -> None:
        self._asked = {}
        self._draw()

    def clear(self) -> None:
        self._drafts.clear()
        self.start_over()

    def ask(self, faults: Iterable[Fault], ignored: Iterable[str] = ()) -> bool:
        """Add the questions that these raise. True if one of them has been answered before."""
        raised = dict(question for fault in faults for question in self._raised_by(fault))
        raised |= {("columns", heading): self._meanings() for heading in ignored}
        new = [question for question in raised if question not in self._asked and question[0] in self._arguments]
        del new[MOST_QUESTIONS - len(self._asked) :]
        for question in new:
            field = self._asked[question] = self._drafts.bind(json.dumps(question), _field(question, raised[question]))
            field.observe(lambda _: self._on_answer(), "value")
        self._draw()
        return any(self._asked[question].value != "" for question in new)

    def answers(self) -> dict[str, Any]:
        """The arguments that they come to."""
        arguments: dict[str, Any] = {}
        for (*outer, last), field in self._asked.items():
            if field.value != "":
                within = arguments
                for key in outer:
                    within = within.setdefault(key, {})
                within[last] = field.value
        return arguments

    def _draw(self) -> None:
        self.children = list(self._asked.values())
        controls.show(self, bool(self._asked))

    def _raised_by(self, fault: Fault) -> Iterator[tuple[Question, Choices]]:
        message = Message.of(fault.message)
        cause, facts = message.cause, message.facts
        parameter = self._session.state.definition.parameter.get(facts.get("parameter", ""))
        if cause == "unknown-level" and isinstance(parameter, Categorical):
            yield ("levels", parameter.name, facts["typed"]), [(cell(level), level) for level in parameter.levels]
        elif cause == "not-a-number" and fault.column and "typed" in facts:
            yield ("levels", fault.column, facts["typed"]), []
        elif cause == "ambiguous-decimal":
            yield ("decimal",), [("Comma: 1.200 is 1200", ","), ("Point: 1,200 is 1200", ".")]
        elif cause == "other-run" and fault.column:
            yield ("columns", fault.column), [(OWN_NAME, "label")]
        elif cause == "several-grids":
            yield ("grid",), [(str(title), title) for title in facts["grids"]]
        for heading in facts.get("headings", ()):
            yield ("columns", heading), self._meanings()

    def _meanings(self) -> Choices:
        state = self._session.state
        measured = recipes.measured(state)
        names = [(name, name) for name in (*measured, *state.definition.parameter)]
        return [*names, *((f"the error bar of {name}", f"{name}_error") for name in measured), *_DETAILS.items()]


def _field(question: Question, choices: Choices) -> w.Dropdown | w.Text:
    match question:
        case ("columns", heading):
            label = f"Column “{shorten(heading, 40)}” holds"
        case ("levels", column, typed):
            label = f"“{shorten(typed, 40)}” under {column} means"
        case _:
            label = _LABELS[question[0]]
    if choices:
        return controls.choice(label, [("Choose…", ""), *choices])
    return controls.text_field(label, placeholder="a number")
