"""A combination of settings, as a ban or as the condition of an optional parameter."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from hitlbo.problem import values as check

# For each name, a list of levels or values, or an inclusive range.
Choices = tuple[float, float] | list[Any]
Combination = dict[str, Choices]

# Stands in for an open end of a range, so that both ends are always numbers.
FAR = 1e300


def checked_combination(given: Any, what: str) -> Combination:
    entries = check.mapping(given, what)
    check.distinct(list(entries), what)
    return {name: _choices(entry, f"{what}, for {name!r}") for name, entry in entries.items()}


def _choices(entry: Any, what: str) -> Choices:
    if isinstance(entry, tuple) and len(entry) == 2 and not any(isinstance(end, str | bool) for end in entry):
        low, high = check.interval(entry, what)
        return (-FAR if low is None else low, FAR if high is None else high)
    several = isinstance(entry, Iterable) and not isinstance(entry, str)
    levels = [check.level(level, what) for level in (check.items(entry, what) if several else [entry])]
    check.distinct(levels, what)
    return levels


def matches(combination: Combination, conditions: Mapping[str, Any]) -> bool:
    return all(is_among(conditions.get(name), choices) for name, choices in combination.items())


def spans(choices: Choices, slack: float = 0) -> list[tuple[float, float]]:
    """The numbers among the choices as ascending ranges, whose ends forgive a rounding error of `slack`."""
    if not isinstance(choices, tuple):
        return sorted((value - slack, value + slack) for value in choices if check.is_number(value))
    low, high = choices
    return [(low + (slack if is_strict(low, 1) else -slack), high + (-slack if is_strict(high, -1) else slack))]


def is_strict(end: float, inward: int) -> bool:
    """Whether an end leaves out a round number: "above 8" is the range that starts at the next float after 8."""
    outside = math.nextafter(end, -inward * math.inf)
    return float(f"{outside:.12g}") == outside and len(repr(outside)) < len(repr(end))


def is_among(value: Any, choices: Choices) -> bool:
    if isinstance(choices, tuple):
        return check.is_number(value) and choices[0] <= value <= choices[1]
    return value in choices
