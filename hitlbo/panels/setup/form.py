"""The four lists and the budget that make up a campaign, with the Python that says the same."""

from collections.abc import Callable
from html import escape
from typing import Any

import ipywidgets as w

from hitlbo.errors import HitlboError
from hitlbo.panels import controls
from hitlbo.panels.banner import Banner
from hitlbo.panels.notation import NUMBER
from hitlbo.panels.setup import kinds
from hitlbo.panels.setup.rows import Section
from hitlbo.problem import Declaration

PURPOSES = {
    "parameter": "What you can set in a run. Put a semicolon between the items of a list.",
    "objective": "What you measure, and which way is better.",
    "source": "Optional. Ways of measuring: the one that counts, and cheap stand-ins such as a plate screen or your "
    "own estimate. A stand-in may read in any unit.",
    "constraint": "Optional. Rules that every suggestion obeys.",
}


class Form(w.VBox):
    """`others()` gives the arguments of Optimizer that have no field, as the Python should show them."""

    def __init__(self, actions: list[w.Widget], banner: Banner, others: Callable[[], dict[str, Any]]) -> None:
        self._others = others
        self.parameters, self.objectives, self.sources, self.constraints = sections = [
            Section(noun, purpose, options, self.show_python)
            for (noun, purpose), options in zip(
                PURPOSES.items(), (kinds.PARAMETERS, kinds.OBJECTIVES, kinds.SOURCES, kinds.CONSTRAINTS), strict=True
            )
        ]
        self.budget = controls.text_field("Budget, in runs or their cost", placeholder="no limit")
        self.budget.observe(lambda _: self.show_python(), "value")
        self.python = w.HTML()
        finish = controls.row([controls.styled(self.budget, "hl-medium"), *actions])
        super().__init__([*sections, finish, banner, controls.section_title("The same in Python"), self.python])
        controls.styled(self, "hl-column", "hl-setup")

    def arguments(self) -> dict[str, Any]:
        parameters = self.parameters.declare()
        return {
            "parameters": parameters,
            "objectives": self.objectives.declare(),
            "sources": self.sources.declare(),
            "constraints": self.constraints.declare(parameters),
            "budget": self._budget(),
        }

    def show_python(self) -> None:
        try:
            self.python.value = f'<pre class="hl-code">{escape(python(self.arguments() | self._others()))}</pre>'
        except HitlboError as refusal:
            self.python.value = f'<div class="hl-hint">Not complete yet. {escape(str(refusal))}</div>'

    def _budget(self) -> float | None:
        try:
            return NUMBER.read(self.budget.value) if self.budget.value.strip() else None
        except HitlboError as refusal:
            raise HitlboError(f"Budget: {refusal}") from None


class Code(str):
    """Text that `python` writes as it is, without quotes."""

    def __repr__(self) -> str:
        return str(self)


def python(arguments: dict[str, Any]) -> str:
    lines = ["import hitlbo as h", "", "opt = h.Optimizer("]
    for name, value in arguments.items():
        if isinstance(value, list) and value:
            lines += [f"    {name}=[", *(f"        {_expression(item)}," for item in value), "    ],"]
        elif value not in (None, []):
            lines.append(f"    {name}={_expression(value)},")
    return "\n".join([*lines, ")"])


def _expression(value: Any) -> str:
    return f"h.{value!r}" if isinstance(value, Declaration) else repr(value)
