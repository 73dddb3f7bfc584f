"""Where a person expects the best recipe: checked against the campaign, and put into words."""

from typing import Any, Literal

from hitlbo.errors import HitlboError, Message
from hitlbo.problem import values as check
from hitlbo.problem.declarations.combinations import Choices, Combination, checked_combination
from hitlbo.problem.declarations.parameters import Categorical, Numeric, Parameter, bind_choices, covers
from hitlbo.problem.definition import Definition
from hitlbo.problem.names import find, resolve
from hitlbo.problem.wording import between, choices_in_words

Direction = Literal["more", "less"]
Expectation = Choices | Direction
Expectations = dict[str, Expectation]

DIRECTIONS: tuple[Direction, ...] = ("more", "less")


def checked_belief(expected: Any) -> Combination:
    """What can be checked with no campaign. A direction is still a list of one word."""
    return checked_combination(expected, "The values believed best")


def bind_belief(typed: Combination, definition: Definition) -> Expectations:
    """With names and levels spelt as declared."""
    names = [resolve(name, definition.optimised, "a parameter whose best value is sought") for name in typed]
    check.distinct(names, "The parameters of a belief")
    parameters = [definition.parameter[name] for name in names]
    return {p.name: _bound(p, choices) for p, choices in zip(parameters, typed.values(), strict=True)}


def believable_objectives(definition: Definition) -> list[str]:
    """The goals that a belief can be about. Nothing needs believing about one that is known beforehand."""
    return [goal.name for goal in definition.goals if not goal.known]


def still_possible(expects: Expectations, definition: Definition) -> Expectations:
    """Without the parameters, levels and values that the definition does not have."""
    present = {name: definition.parameter[name] for name in expects if name in definition.optimised}
    return {name: kept for name, parameter in present.items() if (kept := _within(parameter, expects[name]))}


def belief_in_words(expects: Expectations, objective: str | None, definition: Definition) -> str:
    """Such as "the best yield is expected with temperature 50 to 70 °C, ligand XPhos or SPhos, and more time"."""
    *others, last = (_phrase(name, expectation, definition) for name, expectation in expects.items())
    settings = f"{', '.join(others)}, and {last}" if others else last
    return f"the best {objective or 'recipe'} is expected with {settings}"


def _phrase(name: str, expectation: Expectation, definition: Definition) -> str:
    if isinstance(expectation, str):
        return f"{expectation} {name}"
    parameter = definition.parameter.get(name)
    if not isinstance(parameter, Numeric):
        return f"{name} {choices_in_words(expectation)}"
    near = "near " if isinstance(expectation, list) else ""
    return f"{name} {near}{choices_in_words(expectation)} {parameter.unit or ''}".strip()


def _bound(parameter: Parameter, choices: Choices) -> Expectation:
    name = parameter.name
    if not isinstance(parameter, Numeric):
        return bind_choices(parameter, choices, "the belief")
    if word := next((choice for choice in choices if isinstance(choice, str)), None):
        if len(choices) == 1 and (direction := find(word, DIRECTIONS)):
            return direction
        statement = f'{name!r} is a number, so a belief gives it a value, a range, "more" or "less", not {word!r}.'
        raise HitlboError(Message(statement, "bad-belief", "Write a range as (50, 70).", name=name))
    bound = bind_choices(parameter, choices, "the belief")
    if _within(parameter, bound) != bound:
        statement = (
            f"The belief expects {name} {choices_in_words(bound)}, "
            f"outside its range of {between(parameter.low, parameter.high)}. Check the unit, or widen the range."
        )
        raise HitlboError(Message(statement, "bad-belief", name=name))
    return bound


def _within(parameter: Parameter, expectation: Expectation) -> Expectation:
    """What is left of an expectation inside the parameter's range or levels. An empty list if nothing is."""
    if isinstance(expectation, list):
        is_choice = isinstance(parameter, Categorical)
        return [value for value in expectation if (is_choice or check.is_number(value)) and covers(parameter, value)]
    if not isinstance(parameter, Numeric):
        return []
    is_apart = isinstance(expectation, tuple) and (expectation[1] < parameter.low or expectation[0] > parameter.high)
    return [] if is_apart else expectation
