"""A value that follows from the settings."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any

from hitlbo.errors import HitlboError, Message
from hitlbo.problem import values as check
from hitlbo.problem.declarations.declaration import Declaration
from hitlbo.problem.formulas.syntax import parse, quoted
from hitlbo.problem.values import Level

LevelValues = dict[str, dict[Level, float]]
# Arithmetic as text, or a value for each level of one parameter.
Calculation = str | LevelValues


@dataclass(frozen=True, repr=False)
class Derived(Declaration):
    """A value worked out from the settings, shown beside them and usable in rules. List it among the parameters.

    `formula` is arithmetic such as "price * loading / 100", or a value for each level: `{"ligand": {"XPhos": 120}}`.
    """

    name: str
    formula: Calculation
    _: KW_ONLY
    unit: str | None = None

    def __post_init__(self) -> None:
        name = check.text(self.name, "A calculated value's name")
        self._set(
            name=name,
            formula=checked_calculation(self.formula, name),
            unit=check.optional_text(self.unit, f"The unit of {name!r}"),
        )


def checked_calculation(given: Any, name: str) -> Calculation:
    what = f"The formula of {name!r}"
    if not isinstance(given, Mapping):
        text = check.text(given, what)
        # A column of its own name needs no back-ticks, whatever is in that name.
        text = quoted(text) if text.casefold() == name.casefold() else text
        try:
            parse(text)
        except HitlboError as refusal:
            statement = f"{what}, {text!r:.80}, cannot be used. {refusal}"
            raise HitlboError(Message(statement, "bad-formula", name=name)) from None
        return text
    if len(given) != 1 or check.is_number(next(iter(given.values()))):
        statement = f"{name!r} needs a value for each level of exactly one parameter."
        raise HitlboError(Message(statement, "bad-formula", 'Write {"ligand": {"XPhos": 120, "PPh3": 2}}.', name=name))
    ((parameter, values),) = given.items()
    return {
        check.text(parameter, f"The parameter that {name!r} follows"): {
            check.level(level, f"A level in {name!r}"): check.number(value, f"The value of {name!r} for {level!r}")
            for level, value in check.mapping(values, f"The values of {name!r}").items()
        }
    }


def names_in(calculation: Calculation) -> list[str]:
    return parse(calculation).names if isinstance(calculation, str) else list(calculation)
