"""Numbers and names as a reader sees them. Everything here is plain text, to be escaped where it enters a page."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from numbers import Real
from os.path import commonprefix
from typing import Any

import numpy as np
import pandas as pd

from hitlbo.problem import Response
from hitlbo.problem.runs import Reading

# Enough for any instrument, and few enough to hide the rounding errors of binary fractions.
ALL_DIGITS = 12
# For values that nobody typed, such as averages and formulas.
CALCULATED_DIGITS = 4
MOST_RUNS_NAMED = 5
_LETTERS = 6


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


def likely(low: float, mean: float, high: float) -> str:
    """An estimate and its range, such as '61.5 (58.2 to 64.8)'. A value with no range stands alone."""
    if low == high or not math.isfinite(low + high):
        return number(mean, CALCULATED_DIGITS)
    half = (high - low) / 2
    # Over decades, the low end would round to nothing beside the width of the range.
    lower, middle, upper = (
        number_to_scale(value, min(half, value) if low > 0 else half) for value in (low, mean, high)
    )
    return f"{middle} ({lower}\N{NO-BREAK SPACE}to\N{NO-BREAK SPACE}{upper})"


def percent(share: float) -> str:
    """A share between 0 and 1 as a whole percentage. NaN is blank."""
    return f"{share:.0%}" if math.isfinite(share) else ""


def chance(share: float) -> str:
    """As `percent`, but rounding never makes it a certainty."""
    return {"0%": "under 1%", "100%": "over 99%"}.get(percent(share), percent(share))


def chance_between(low: float, share: float, high: float) -> str:
    return chance(share) + percent_between(low, share, high).removeprefix(percent(share))


def percent_between(low: float, share: float, high: float) -> str:
    """A share and its range, such as '54% (41 to 70%)'. A range too narrow to show is left out."""
    return percent(share) + (f" ({percent(low)[:-1]} to {percent(high)})" if percent(low) != percent(high) else "")


def cell(value: Any, digits: int = ALL_DIGITS) -> str:
    """Any cell of a table. A missing one is blank. Only decimals are cut to the `digits`, so 1234567 stays whole."""
    if pd.isna(value):
        return ""
    if isinstance(value, bool) or not isinstance(value, Real):
        return str(value)
    amount = float(value)
    whole = len(f"{abs(amount):.0f}")
    return number(amount, max(digits, whole) if whole <= ALL_DIGITS else digits)


def typed(reading: Reading | None, digits: int = ALL_DIGITS) -> str:
    """A measurement as it would be typed: '61.5', '<5', '61.5 ± 1.2' or 'hazy'."""
    if reading is None:
        return ""
    if reading.level is not None:
        return cell(reading.level)
    error = "" if reading.error is None else f" ± {cell(reading.error, digits)}"
    return f"{reading.bound or ''}{cell(reading.value, digits)}{error}"


def tally(readings: Sequence[Reading]) -> str:
    """Grades have no average: '2 × clear; 1 × hazy', the best first."""
    counts = Counter(typed(reading) for reading in sorted(readings, key=lambda reading: -reading.value))
    return "; ".join(level if len(readings) == 1 else f"{count} × {level}" for level, count in counts.items())


def brief_reading(reading: Reading, measure: Response) -> str:
    """In at most five characters or so."""
    if not measure.levels:
        return (reading.bound or "") + brief_number(reading.value)
    text, others = cell(reading.level), [cell(level) for level in measure.levels if level != reading.level]
    shared = max(len(commonprefix([text, other])) for other in others)  # noqa: RUF071 (these are names, not paths)
    return text[: max(_LETTERS, shared + 1)]


def brief_number(value: float) -> str:
    if value == 0 or not math.isfinite(value) or 0.01 <= abs(value) < 1e5:
        return number(value, 2 if abs(value) < 1 else 3)
    return np.format_float_scientific(value, precision=1, trim="-", exp_digits=1).replace("+", "").replace(".e", "e")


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


def short_names(names: Iterable[str], length: int) -> dict[str, str]:
    """Each name, cut to about this length, and no two alike: where they would be, the part that differs is kept."""
    short = {name: shorten(name, length) for name in names}
    head = length // 4
    for twins in _sharing_a_text(short):
        shared = commonprefix(twins)  # noqa: RUF071 (these are names, not paths)
        word = shared.rfind(" ") + 1
        start = max(word if len(shared) - word < head else len(shared), head)
        short |= {name: f"{name[:head]}…{shorten(name[start:], length - head - 1)}" for name in twins}
    for twins in _sharing_a_text(short):
        short |= {name: f"{short[name]} #{place}" for place, name in enumerate(twins, start=1)}
    return short


def _sharing_a_text(short: dict[str, str]) -> list[list[str]]:
    repeated = [text for text, count in Counter(short.values()).items() if count > 1]
    return [[name for name in short if short[name] == text] for text in repeated]


def counted(count: int, noun: str) -> str:
    """'1 run' or '3 runs'."""
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def listed(items: Sequence[str]) -> str:
    """'a', 'a and b' or 'a, b and c'."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def runs_named(ids: Sequence[int]) -> str:
    """'run 3', 'runs 3 and 7', or of many the first few and how many more."""
    names = [str(run_id) for run_id in ids]
    if len(names) > MOST_RUNS_NAMED:
        names[MOST_RUNS_NAMED - 1 :] = [f"{len(names) - MOST_RUNS_NAMED + 1} more"]
    return f"{'run' if len(ids) == 1 else 'runs'} {listed(names)}"
