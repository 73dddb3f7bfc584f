"""When two values count as the same. Excel rounds long numbers when it saves a CSV file."""

import math
from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any

from hitlbo.campaign.runs import Conditions, Reading


def same(told: Any, recorded: Any, tolerance: float = 1e-13) -> bool:
    """Whether a told value is the recorded one, perhaps rounded to no fewer than seven digits."""
    if not (_is_quantity(told) and _is_quantity(recorded)):
        return bool(told == recorded)
    if math.isclose(told, recorded, rel_tol=tolerance):
        return True
    return math.isclose(told, recorded, rel_tol=1e-6) and any(told == float(f"{recorded:.{n}g}") for n in range(7, 14))


def key_of(conditions: Conditions, names: Iterable[str]) -> tuple[Hashable, ...]:
    """A dictionary key that equal conditions share. Conditions that are very close may share it too."""
    return tuple(rounded(conditions.get(name)) for name in names)


def rounded(value: Any) -> Hashable:
    return float(f"{value:.5e}") if _is_quantity(value) else value


def repeats(told: Reading, recorded: Reading | None) -> bool:
    """Whether a told reading is the recorded one, with or without its error bar."""
    if recorded is None or told.bound != recorded.bound or not same(told.value, recorded.value):
        return False
    return told.error is None or same(told.error, recorded.error)


def adds_error_bar(told: Reading, recorded: Reading | None) -> bool:
    return recorded is not None and recorded.error is None and repeats(replace(told, error=None), recorded)


def _is_quantity(value: object) -> bool:
    return type(value) in (int, float)
