"""When two readings, or two sets of conditions, count as the same."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any

from hitlbo.problem import Definition
from hitlbo.problem.runs import Conditions, Reading
from hitlbo.problem.values import same


def key_of(conditions: Conditions, names: Iterable[str]) -> tuple[Hashable, ...]:
    """A dictionary key that equal conditions share. Conditions that are very close may share it too."""
    return tuple(rounded(conditions.get(name)) for name in names)


def site_of(conditions: Conditions, definition: Definition) -> tuple[Hashable, ...]:
    """The key of the settings that apply."""
    return key_of(definition.blanked(conditions), definition.settings)


def rounded(value: Any) -> Hashable:
    return float(f"{value:.5e}") if type(value) in (int, float) else value


def repeats(told: Reading, recorded: Reading | None) -> bool:
    """Whether a told reading is the recorded one, with or without its error bar."""
    if recorded is None or told.bound != recorded.bound or not same(told.value, recorded.value):
        return False
    return told.error is None or same(told.error, recorded.error)


def adds_error_bar(told: Reading, recorded: Reading | None) -> bool:
    return recorded is not None and recorded.error is None and repeats(replace(told, error=None), recorded)
