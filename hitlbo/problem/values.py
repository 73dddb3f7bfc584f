"""Single values: checks that give a plain Python value or refuse, and ways to compare and to show one."""

import math
import sys
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from hitlbo.errors import HitlboError, Message

Level = str | int | float | bool


def scalar(value: Any) -> Any:
    """The value inside an array of no dimensions, such as scipy's interpolators return. Anything else as it is."""
    return value[()] if isinstance(value, np.ndarray) and value.ndim == 0 else value


def plain(value: Any) -> Any:
    """A numpy scalar as its Python equal, and every kind of missing value as None."""
    value = scalar(value)
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return None
    return value.item() if isinstance(value, np.generic) else value


def is_number(value: object) -> bool:
    """Whether this is a finite number. True and False are not numbers."""
    if not isinstance(value, Real | Decimal) or isinstance(value, bool):
        return False
    return value == value and abs(plain(value)) <= sys.float_info.max


def amount(value: Any) -> float:
    """How much of an ingredient a run holds. A blank is none."""
    return float(value) if is_number(value) else 0.0


def literal(value: Any) -> str:
    """A refused argument for a message, cut short. repr() itself refuses an int of thousands of digits."""
    return f"{Decimal(value):.15g}" if type(value) is int else f"{value!r:.80}"


def number(value: Any, what: str) -> float:
    if not is_number(scalar(value)):
        raise HitlboError(f"{what} must be a finite number, not {literal(value)}.")
    return float(value)


def optional_number(value: Any, what: str) -> float | None:
    return None if value is None else number(value, what)


def positive(value: Any, what: str) -> float:
    if number(value, what) <= 0:
        raise HitlboError(f"{what} must be above zero, not {value!r}.")
    return float(value)


def whole(value: Any, what: str, least: int | None = None) -> int:
    if not is_number(scalar(value)) or value != int(value):
        raise HitlboError(f"{what} must be a whole number, not {literal(value)}.")
    if least is not None and value < least:
        raise HitlboError(f"{what} must be at least {least}, not {value!r}.")
    return int(value)


def flag(value: Any, what: str) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise HitlboError(f"{what} must be True or False, not {value!r}.")
    return bool(value)


def text(value: Any, what: str) -> str:
    if value is None or (isinstance(value, str) and not value.strip()):
        raise HitlboError(f"{what} is blank. Fill it in.")
    if not isinstance(value, str):
        raise HitlboError(Message(f"{what} must be text, not {literal(value)}.", "not-text", "Put it in quotes."))
    return str(value).strip()


def optional_text(value: Any, what: str) -> str | None:
    blank = value is None or (isinstance(value, str) and not value.strip())
    return None if blank else text(value, what)


def level(value: Any, what: str) -> Level:
    value = plain(value)
    if isinstance(value, str) and value.strip():
        return value.strip()
    if isinstance(value, bool) or (isinstance(value, int | float) and is_number(value)):
        return value
    if value is None:
        advice = 'For "nothing added", write "None" in quotes.'
        raise HitlboError(Message(f"{what} is blank. Give it a name.", "blank-level", advice))
    raise HitlboError(f"{what} must be text or a finite number, not {literal(value)}.")


def items(values: Any, what: str, most: int | None = None) -> tuple[Any, ...]:
    """The members of a list, an array or the like. A set is sorted, since its order changes between sessions."""
    if isinstance(values, str | bytes | Mapping | pd.DataFrame) or not isinstance(values, Iterable):
        raise HitlboError(f"{what} must be a list, in square brackets. It is {values!r:.80}.")
    members = values if isinstance(values, Collection) else tuple(values)
    if most is not None and len(members) > most:
        raise HitlboError(f"{what}: {len(members):,} is over the limit of {most:,}. Use fewer.")
    return tuple(sorted(members, key=repr) if isinstance(members, set | frozenset) else members)


def one_or_more(given: Any, what: str, most: int) -> tuple[Any, ...]:
    """The members of a list as plain values, or else the one thing given."""
    is_one = isinstance(given, str) or not isinstance(scalar(given), Iterable)
    return tuple(map(plain, (given,) if is_one else items(given, what, most)))


def mapping(value: Any, what: str) -> dict[Any, Any]:
    if not isinstance(value, Mapping | pd.Series):
        raise HitlboError(f"{what} must be a dict, such as {{'name': value}}. It is {value!r:.80}.")
    return dict(value.items())


def distinct(values: Collection[Any], what: str) -> None:
    """Refuse a list that is empty or holds something twice."""
    if not values:
        raise HitlboError(f"{what} must not be empty: give at least one.")
    value, count = Counter(values).most_common(1)[0]
    if count > 1:
        raise HitlboError(f"{what}: {value!r} appears more than once. Give each only once.")


def is_open(end: Any, infinity: float) -> bool:
    """Whether this end of a range is None or that infinity."""
    return end is None or (isinstance(end, float) and end == infinity)


def interval(value: Any, what: str) -> tuple[float | None, float | None]:
    """A (low, high) pair. None or infinity leaves that end open."""
    if not isinstance(value, tuple | list) or len(value) != 2:
        raise HitlboError(f"{what} must be a pair (low, high), not {value!r}.")
    low = None if is_open(value[0], -np.inf) else number(value[0], f"{what}: the lower end")
    high = None if is_open(value[1], np.inf) else number(value[1], f"{what}: the upper end")
    if low is not None and high is not None and low > high:
        raise HitlboError(f"{what}: the lower end {low:g} is above the upper end {high:g}. Swap them.")
    return low, high


def within(value: float, low: float | None, high: float | None) -> bool:
    """Whether a value lies between two ends, inclusive, give or take rounding error."""
    slack = 1e-9 * max(abs(low or 0), abs(high or 0))
    return (low is None or value >= low - slack) and (high is None or value <= high + slack)


def same(told: Any, recorded: Any, tolerance: float = 1e-13) -> bool:
    """Whether a told value is the recorded one, perhaps rounded to no fewer than seven digits, as Excel's CSV is."""
    if type(told) not in (int, float):
        return bool(told == recorded)
    if type(recorded) not in (int, float):
        # Excel and pandas turn the lot "007" into 7.
        return isinstance(recorded, str) and recorded.lstrip("0") == show(told)
    if math.isclose(told, recorded, rel_tol=tolerance):
        return True
    return math.isclose(told, recorded, rel_tol=1e-6) and any(told == float(f"{recorded:.{n}g}") for n in range(7, 14))


def show(value: Any) -> str:
    """A value as a message writes it: 20 for 20.0, and text as it is."""
    return f"{value:.12g}" if isinstance(value, float) else str(value)
