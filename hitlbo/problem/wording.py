"""Declarations in lab words, for messages and the history."""

import math
from collections.abc import Iterable
from typing import Any

from hitlbo.problem.declarations.combinations import FAR, Choices, Combination, is_strict
from hitlbo.problem.formulas.derived import Calculation
from hitlbo.problem.names import listing
from hitlbo.problem.values import show


def between(low: float | None, high: float | None) -> str:
    ends = [(end, inward) for end, inward in ((low, 1), (high, -1)) if end is not None and abs(end) != FAR]
    if len(ends) == 2 and not any(is_strict(*end) for end in ends):
        return f"exactly {show(low)}" if low == high else f"{show(low)} to {show(high)}"
    return " and ".join(_end(*end) for end in ends) or "anything"


def _end(end: float, inward: int) -> str:
    if is_strict(end, inward):
        return f"{'above' if inward > 0 else 'below'} {show(math.nextafter(end, -inward * math.inf) + 0.0)}"
    return f"{'at least' if inward > 0 else 'at most'} {show(end)}"


def combination_in_words(combination: Combination) -> str:
    return " with ".join(f"{name} {choices_in_words(choices)}" for name, choices in combination.items())


def calculation_in_words(calculation: Calculation) -> str:
    if isinstance(calculation, str):
        return calculation
    ((name, values),) = calculation.items()
    return f"by {name} ({pairs(values.items())})"


def pairs(items: Iterable[tuple[Any, Any]]) -> str:
    return listing(
        f"{show(key)} {between(*value) if isinstance(value, tuple) else show(value)}" for key, value in items
    )


def choices_in_words(choices: Choices) -> str:
    return between(*choices) if isinstance(choices, tuple) else " or ".join(map(show, choices))
