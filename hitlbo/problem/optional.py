"""Parameters that apply only if others have certain values."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from typing import Any, NoReturn

from hitlbo.errors import HitlboError, Message
from hitlbo.problem.declarations.combinations import Combination, matches, spans
from hitlbo.problem.declarations.parameters import Across, Numeric, Parameter, bind_choices
from hitlbo.problem.names import resolve


def bind_only_if(parameters: Sequence[Parameter]) -> dict[str, Parameter]:
    """The parameters by name, with their conditions spelt as declared."""
    by_name = {parameter.name: parameter for parameter in parameters}
    bound = {
        name: replace(item, only_if=_bind(name, item.only_if, by_name)) if item.only_if else item
        for name, item in by_name.items()
    }
    try:
        TopologicalSorter({name: list(item.only_if or {}) for name, item in bound.items()}).prepare()
    except CycleError as error:
        circle = error.args[1][::-1]
        _refuse(circle[0], f"depends on itself: {' on '.join(map(repr, circle))}.")
    return bound


def requirements_of(parameters: Mapping[str, Parameter]) -> dict[str, list[Combination]]:
    """For each optional parameter: its own condition, and those of the parameters named in it, and so on."""
    requirements = {}
    for name in parameters:
        chain = [name]
        for item in chain:
            chain += [parent for parent in parameters[item].only_if or () if parent not in chain]
        requirements[name] = [condition for item in chain if (condition := parameters[item].only_if)]
    return {name: conditions for name, conditions in requirements.items() if conditions}


def inactive_in(conditions: Mapping[str, Any], requirements: Mapping[str, list[Combination]]) -> set[str]:
    return {name for name, needed in requirements.items() if not all(matches(one, conditions) for one in needed)}


def _bind(name: str, condition: Combination, parameters: Mapping[str, Parameter]) -> Combination:
    bound, owner = {}, f"the condition of {name!r}"
    for typed, choices in condition.items():
        parent = parameters[resolve(typed, parameters, f"a parameter, but {owner} names it")]
        if isinstance(parent, Across):
            _refuse(name, f"cannot depend on {parent.name!r}, since one recipe is to serve all its levels.")
        bound[parent.name] = bind_choices(parent, choices, owner)
        if isinstance(parent, Numeric) and all(high < parent.low or low > parent.high for low, high in spans(choices)):
            _refuse(name, f"would never apply: {parent.name!r} runs from {parent.low:g} to {parent.high:g}.")
    return bound


def _refuse(name: str, fault: str) -> NoReturn:
    raise HitlboError(Message(f"{name!r} {fault} Change its condition.", "bad-condition", name=name))
