"""Stocks matched to the parameters that they give: in their units, and with their levels spelt as declared."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from hitlbo.errors import HitlboError, Message, warn
from hitlbo.problem import values as check
from hitlbo.problem.declarations.combinations import is_among
from hitlbo.problem.declarations.parameters import Categorical, Numeric, Parameter
from hitlbo.problem.declarations.stocks import QUANTITY, Stocks, refuse, sources_of
from hitlbo.problem.formulas.derived import Derived
from hitlbo.problem.names import find, listing, resolve
from hitlbo.problem.optional import requirements_of
from hitlbo.problem.quantities import convert, is_convertible
from hitlbo.problem.units import same_unit
from hitlbo.problem.values import Level, show


def bind_stocks(stocks: Stocks, amounts: list[str], declared: Mapping[str, Parameter | Derived]) -> Stocks:
    """`amounts` are the numbers that the stocks give, in their order."""
    check.distinct(amounts, "The stocks")
    parameters: dict[str, Any] = {name: item for name, item in declared.items() if not isinstance(item, Derived)}
    bound = {
        name: _by_level(given, parameters[name], parameters)
        if isinstance(given, dict)
        else _in_unit(given, parameters[name])
        for name, given in zip(amounts, stocks.concentrations.values(), strict=True)
    }
    unplaced = replace(stocks, concentrations=bound, wells=None)
    spelt = dict(zip(sources_of(stocks), sources_of(unplaced), strict=True))
    return replace(unplaced, wells={spelt[source]: wells for source, wells in (stocks.wells or {}).items()})


def _by_level(given: dict[str, Any], amount: Numeric, parameters: Mapping[str, Parameter]) -> dict[str, Any]:
    """Stocks for other levels are kept, since old runs may have those."""
    ((typed, by_level),) = given.items()
    choice = parameters[resolve(typed, parameters, f"a parameter, but the stock of {amount.name!r} follows it")]
    if not isinstance(choice, Categorical):
        refuse(f"{choice.name!r} is not a choice from a list, so {amount.name!r} cannot have a stock for each level.")
    stocks = {_spelt(level, choice): _in_unit(strength, amount, show(level)) for level, strength in by_level.items()}
    if len(stocks) < len(by_level):
        refuse(f"{amount.name!r} has two stocks for one level of {choice.name}. Give each only once.")
    requirements = requirements_of(parameters)
    needs = requirements.get(amount.name, [])
    used = [level for level in choice.levels if all(is_among(level, n[choice.name]) for n in needs if choice.name in n)]
    lacking = [show(level) for level in used if level not in stocks]
    lacking += ["left out"] if any(need not in needs for need in requirements.get(choice.name, ())) else []
    if lacking:
        statement = (
            f"{amount.name!r} has no stock for {choice.name} {listing(lacking)}. "
            f"Give one, or let {amount.name} apply only with the others."
        )
        others = [level for level in choice.levels if level in stocks]
        advice = f"That is only_if={{{choice.name!r}: {others!r:.200}}}."
        raise HitlboError(Message(statement, "level-without-stock", advice, name=amount.name))
    return {choice.name: stocks}


def _spelt(level: Level, choice: Categorical) -> Level:
    found = find(level, choice.levels)
    return level if found is None else found


def _in_unit(given: float | str, amount: Numeric, name: str | None = None) -> float:
    if not isinstance(given, str) or not (quantity := QUANTITY.fullmatch(given)):
        return float(given)
    name, value, unit = name or amount.name, float(quantity["number"]), quantity["unit"]
    if amount.unit and same_unit(unit, amount.unit):
        return value
    if not amount.unit or not is_convertible(unit, amount.unit):
        wanted = f"is in {amount.unit}. Give the stock in that" if amount.unit else "has no unit. Give it one"
        refuse(f"The stock of {name} is {given}, but {amount.name} {wanted}.", name=amount.name)
    converted = convert(value, unit, amount.unit)
    warn(Message(f"The stock of {name}, {given}, was converted to {show(converted)} {amount.unit}.", "converted"))
    return converted
