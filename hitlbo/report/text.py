"""Numbers and names as a reader sees them. Everything here is plain text, to be escaped where it enters a page."""

from __future__ import annotations

import math
from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from hitlbo.problem import Interval

# Nine in ten values of a normal distribution lie within this many standard deviations of its mean.
Z90 = 1.6449
# Enough for any instrument, and few enough to hide the rounding errors of binary fractions.
ALL_DIGITS = 12


def number(value: float, digits: int = ALL_DIGITS) -> str:
    """A number to so many significant digits, with an exponent only if it is very large or small. NaN is blank."""
    if not math.isfinite(value):
        return ""
    rounded = float(f"{value:.{digits}g}") + 0.0  # Adding zero turns -0 into 0.
    if rounded == 0 or 1e-4 <= abs(rounded) < 1e7:
        return np.format_float_positional(rounded, trim="-")
    return np.format_float_scientific(rounded, trim="-", exp_digits=1).replace("+", "")


def number_to_scale(value: float, scale: float) -> str:
    """A number with just the digits that matter beside an uncertainty or a span of this size."""
    if not (math.isfinite(value) and 0 < scale < math.inf):
        return number(value, 4)
    return number(round(float(value), 1 - math.floor(math.log10(scale))))


def likely_range(mean: ArrayLike, sd: ArrayLike, valid: Interval | None = None) -> NDArray[np.float64]:
    """The low end, middle and high end of a 90% range. None lies beyond what is valid, such as a yield of 100%."""
    lowest, highest = valid or (None, None)
    ends = np.multiply.outer([-Z90, 0, Z90], np.asarray(sd, dtype=float)) + np.asarray(mean, dtype=float)
    return ends.clip(-np.inf if lowest is None else lowest, np.inf if highest is None else highest)


def likely(mean: float, sd: float, valid: Interval | None = None) -> str:
    """An estimate and its 90% range, such as '61.5 (58.2 to 64.8)'."""
    if not (math.isfinite(mean) and math.isfinite(sd)):
        return ""
    low, middle, high = (number_to_scale(value, Z90 * sd) for value in likely_range(mean, sd, valid))
    return f"{middle} ({low}\N{NO-BREAK SPACE}to\N{NO-BREAK SPACE}{high})"


def percent(share: float) -> str:
    """A share between 0 and 1 as a whole percentage. NaN is blank."""
    return f"{share:.0%}" if math.isfinite(share) else ""


def cell(value: Any) -> str:
    """Any cell of a DataFrame. A missing one is blank."""
    if pd.isna(value):
        return ""
    return number(float(value)) if isinstance(value, Real) and not isinstance(value, bool) else str(value)


def heading(name: str, unit: str | None) -> str:
    """A name with its unit, such as 'yield (%)'."""
    return f"{name} ({unit})" if unit else name


def with_unit(text: str, unit: str | None) -> str:
    """A value with its unit, such as '80 °C'. A blank stays blank."""
    return f"{text} {unit}" if text and unit else text


def difference(value: float, unit: str | None) -> str:
    """A rough gain. Between percentages it is in points, since '3 % better' would read as a ratio."""
    return with_unit(number(value, 2), "percentage points" if unit == "%" else unit)


def unit_of(declaration: object) -> str | None:
    """The unit of a parameter, objective or limit. Categories have none."""
    return getattr(declaration, "unit", None)


def titled(declaration: Any) -> str:
    """The name and unit of a parameter, objective or limit."""
    return heading(declaration.name, unit_of(declaration))


def shorten(text: str, length: int) -> str:
    """The text, with its middle cut out if it is longer. The end often holds a unit, or tells levels apart."""
    tail = length // 3
    return text if len(text) <= length else f"{text[: length - tail - 1]}…{text[-tail:]}"


def counted(count: int, noun: str) -> str:
    """'1 run' or '3 runs'."""
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def listed(items: Sequence[str]) -> str:
    """'a', 'a and b' or 'a, b and c'."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
