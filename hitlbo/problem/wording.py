"""Declarations in lab words, for messages and the history."""

from collections.abc import Iterable
from typing import Any

from hitlbo.problem.declarations.combinations import FAR, Choices, Combination
from hitlbo.problem.formulas.derived import Calculation
from hitlbo.problem.names import listing
from hitlbo.problem.values import show


def between(low: float | None, high: float | None) -> str:
    if low is None or low == -FAR:
        return "anything" if high is None or high == FAR else f"at most {show(high)}"
    if high is None or high == FAR:
        return f"at least {show(low)}"
    return f"exactly {show(low)}" if low == high else f"{show(low)} to {show(high)}"


def combination_in_words(combination: Combination) -> str:
    return " with ".join(f"{name} {_choices(choices)}" for name, choices in combination.items())


def calculation_in_words(calculation: Calculation) -> str:
    if isinstance(calculation, str):
        return calculation
    ((name, values),) = calculation.items()
    return f"by {name} ({pairs(values.items())})"


def pairs(items: Iterable[tuple[Any, Any]]) -> str:
    return listing(
        f"{show(key)} {between(*value) if isinstance(value, tuple) else show(value)}" for key, value in items
    )


def _choices(choices: Choices) -> str:
    return between(*choices) if isinstance(choices, tuple) else " or ".join(map(show, choices))
