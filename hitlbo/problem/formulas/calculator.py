"""Evaluates formulas that stand on each other, for one run or for many at once."""

from collections.abc import Callable, Mapping
from typing import Any

from hitlbo.problem.formulas.derived import Calculation, names_in
from hitlbo.problem.formulas.syntax import Watch, parse
from hitlbo.problem.values import Level

# Takes the name of a parameter or a column, and a number for each of its levels if it is to be looked up.
Inputs = Callable[[str, Mapping[Level, float] | None], Any]


class Calculator:
    """A formula that names itself means the candidates' column of that name."""

    def __init__(self, formulas: Mapping[str, Calculation], inputs: Inputs) -> None:
        self._formulas, self._inputs = formulas, inputs
        self._values: dict[str, Any] = {}

    def value(self, name: str, watch: Watch | None = None) -> Any:
        """Of a formula, a parameter or a column."""
        if name not in self._formulas:
            return self._inputs(name, None)
        if name in self._values and not watch:
            return self._values[name]

        def value_of(other: str) -> Any:
            return self._inputs(other, None) if other == name else self.value(other)

        formula = self._formulas[name]
        if isinstance(formula, str):
            self._values[name] = parse(formula).evaluate(value_of, watch)
        else:
            self._values[name] = self._inputs(*next(iter(formula.items())))
        return self._values[name]


def reached_from(name: str, formulas: Mapping[str, Calculation]) -> list[str]:
    """The name, and every name that its value depends on."""
    reached = [name]
    for item in reached:
        reached += [other for other in (names_in(formulas[item]) if item in formulas else ()) if other not in reached]
    return reached
