"""Questions about a sheet that was not understood, whose answers spare the person from editing it."""

import json
from collections.abc import Callable, Iterable
from typing import Any

import ipywidgets as w

from hitlbo.errors import Message
from hitlbo.panels import controls, recipes
from hitlbo.panels.drafts import Drafts
from hitlbo.panels.session import Session
from hitlbo.problem import Categorical
from hitlbo.report.text import cell, shorten, titled

Question = tuple[str, ...]
"""Its kind, then what it is about."""

MOST_QUESTIONS = 24
_DETAILS = {"the run's number": "id", "my own name for the run": "label", "the well": "well", "a note": "note"}


class SheetMends(w.VBox):
    """Answers are drafts, so they hold for the next version of the sheet too, if it raises the same questions."""

    def __init__(self, session: Session, on_answer: Callable[[], None]) -> None:
        self._session, self._on_answer = session, on_answer
        self._answers, self._fill = Drafts(session, "sheet answers"), Drafts(session, "sheet fill")
        self._asked: dict[Question, w.Dropdown] = {}
        self._declared: object = None
        self._questions, self._fills = controls.row([]), controls.row([], "hl-options")
        self._toggle = controls.disclosure("Same for every row", self._fills)
        self._toggle.tooltip = "Supply a column that the sheet lacks"
        super().__init__([self._questions, self._toggle, self._fills])
        self.add_class("hl-column")
        session.on_change(self._follow)

    def start_over(self) -> None:
        self._asked = {}
        self._draw()

    def clear(self) -> None:
        self._answers.clear()
        self._fill.clear()
        self.start_over()

    def ask(self, messages: Iterable[str], ignored: Iterable[str] = ()) -> bool:
        """Add the questions that these raise. True if one of them has been answered before."""
        raised = {question: options for text in messages for question, options in self._raised_by(Message.of(text))}
        raised |= {("column", heading): self._meanings() for heading in ignored}
        new = [question for question in raised if question not in self._asked][: MOST_QUESTIONS - len(self._asked)]
        for question in new:
            unanswered = "Not read" if question[0] == "column" else "Choose…"
            dropdown = controls.choice(_label(question), [(unanswered, ""), *raised[question]])
            self._asked[question] = self._answers.bind(json.dumps(question), dropdown)
            dropdown.observe(lambda _: self._on_answer(), "value")
        self._draw()
        return any(self._asked[question].index for question in new)

    def options(self) -> dict[str, Any]:
        """The arguments of `tell` that the answers come to."""
        parameters = self._session.state.definition.parameter
        fill = {name: text for name, text in self._fill.typed.items() if name in parameters}
        options: dict[str, Any] = {"fill": fill} if fill else {}
        for question, dropdown in self._asked.items():
            match question if dropdown.index else ():
                case ("column", heading):
                    options.setdefault("columns", {})[heading] = dropdown.value
                case ("levels", parameter, typed):
                    options.setdefault("levels", {}).setdefault(parameter, {})[typed] = dropdown.value
                case ("decimal",):
                    options["decimal"] = dropdown.value
        return options

    def _follow(self) -> None:
        parameters = self._session.state.parameters
        if parameters != self._declared:
            self._declared = parameters
            fields = {p.name: controls.text_field(titled(p), placeholder=recipes.example(p)) for p in parameters}
            for name, field in fields.items():
                self._fill.bind(name, controls.styled(field, "hl-medium")).observe(lambda _: self._on_answer(), "value")
            self._fills.children = list(fields.values())
            self._toggle.value |= bool(self._fill.typed)

    def _draw(self) -> None:
        self._questions.children = list(self._asked.values())
        controls.show(self._questions, bool(self._asked))

    def _raised_by(self, message: Message) -> list[tuple[Question, list[tuple[str, Any]]]]:
        facts = message.facts
        parameter = self._session.state.definition.parameter.get(facts.get("parameter", ""))
        if message.cause == "unknown-level" and isinstance(parameter, Categorical):
            return [(("levels", parameter.name, facts["typed"]), [(cell(level), level) for level in parameter.levels])]
        if message.cause == "ambiguous-decimal":
            return [(("decimal",), [("Comma: 1.200 is 1200", ","), ("Point: 1,200 is 1200", ".")])]
        return [(("column", heading), self._meanings()) for heading in facts.get("ignored", ())]

    def _meanings(self) -> list[tuple[str, str]]:
        state = self._session.state
        measured = recipes.measured(state)
        names = [(name, name) for name in (*measured, *state.definition.parameter)]
        return [*names, *((f"the error bar of {name}", f"{name}_error") for name in measured), *_DETAILS.items()]


def _label(question: Question) -> str:
    match question:
        case ("column", heading):
            return f"Column “{shorten(heading, 40)}” holds"
        case ("levels", parameter, typed):
            return f"The {parameter} “{shorten(typed, 40)}” means"
    return "Decimal mark"
