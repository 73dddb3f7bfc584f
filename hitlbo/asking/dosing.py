"""Concentrations that a person names, moved to those that the stocks can give."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from hitlbo.errors import HitlboError, Message
from hitlbo.plates import tiny_volumes
from hitlbo.problem import Definition, Discrete, Integer
from hitlbo.problem.drops import MOST_MOVE, QUIET_MOVE, Dosing
from hitlbo.problem.names import listing
from hitlbo.problem.runs import Conditions
from hitlbo.problem.values import show, within
from hitlbo.record.events import Change


def moves_of_settings(allowed: Mapping[str, Sequence[Any]], definition: Definition) -> list[str]:
    """Warnings about the values that are fixed for a batch, and about those that a parameter lists."""
    warnings: list[str] = []
    for dosing in definition.dosings:
        solution, parameter = dosing.solution, dosing.parameter
        if solution.choice and solution.level not in allowed.get(solution.choice, [solution.level]):
            continue
        if parameter.name in allowed:
            warnings += [said for value in allowed[parameter.name] for said in _move(dosing, value, "The fixed")]
        elif isinstance(parameter, Discrete) and definition.table is None:
            warnings += _moves_of_list(dosing, parameter)
    return warnings


def as_dispensed(conditions: Conditions, definition: Definition) -> tuple[Conditions, list[str]]:
    """A control's conditions as they will be made, and warnings."""
    made = dict(conditions)
    warnings: list[str] = []
    for dosing in definition.dosings:
        if dosing.solution.serves(conditions) and (value := conditions.get(dosing.parameter.name)):
            warnings += _move(dosing, value, "The control's")
            made[dosing.parameter.name] = dosing.nearest(value)
    return made, warnings


def tiny_volumes_in(runs: Sequence[Change], definition: Definition) -> list[str]:
    stocks = definition.stocks
    recipes = (run["conditions"] for run in runs if not run.get("blank"))
    return (
        tiny_volumes((pair for recipe in recipes for pair in stocks.volumes(recipe).items()), stocks) if stocks else []
    )


def _move(dosing: Dosing, value: float, whose: str) -> Iterator[str]:
    made = dosing.nearest(value)
    if within(abs(made - value), None, QUIET_MOVE * abs(value)):
        return
    what = f"{whose} {dosing.parameter.name} of {_with_unit(value, dosing)}"
    if not within(abs(made - value), None, MOST_MOVE * abs(value)):
        nearest = " and ".join(map(show, dosing.neighbours(value)))
        statement = f"{what} cannot be made: {_cause(dosing, value)}. The nearest are {nearest}."
        raise HitlboError(Message(f"{statement} Choose one of those, or dilute the stock.", "too-coarse"))
    statement = f"{what} is made as {_with_unit(made, dosing)}, since {_cause(dosing, value)}."
    yield Message(f"{statement} To come closer, dilute the stock.", "moved-to-drops")


def _moves_of_list(dosing: Dosing, parameter: Discrete) -> Iterator[str]:
    """A list is not refused, since the campaign can go on with the values that are left."""
    lost = [value for value in parameter.values if abs(dosing.nearest(value) - value) > QUIET_MOVE * value]
    if lost:
        settings = dosing.settings() or [value for value in parameter.values if value not in lost]
        statement = (
            f"{parameter.name} cannot be made at {listing(map(show, lost))}: {_cause(dosing, lost[0])}. "
            f"Runs take {listing(map(show, settings))}. To keep to the list, dilute the stock."
        )
        yield Message(statement, "moved-to-drops")


def _cause(dosing: Dosing, value: float) -> str:
    is_by_drop = dosing.per_drop and value >= dosing.per_least_volume
    part, gives = ("one drop", dosing.per_drop) if is_by_drop else ("the least volume", dosing.per_least_volume)
    whole = ", and it is a whole number" if isinstance(dosing.parameter, Integer) else ""
    return f"{part} of the stock of {dosing.solution.name} gives {_with_unit(gives, dosing)}{whole}"


def _with_unit(value: float | None, dosing: Dosing) -> str:
    return f"{show(value)} {dosing.parameter.unit or ''}".strip()
