"""A mark for each statement that hitlbo made, or could have made."""

from typing import NamedTuple

import numpy as np

# A 90% range pays 2 / 0.1 for each unit by which it misses (Gneiting and Raftery 2007).
_MISS_PRICE = 20


class Mark(NamedTuple):
    """`true` may be a chance or a share. `width` and `score` belong to ranges, as shares of the spread."""

    statement: str
    made: bool
    true: float
    width: float = np.nan
    score: float = np.nan


def claim(statement: str, made: object, true: object) -> Mark:
    return Mark(statement, bool(made), bool(true))


def interval(statement: str, low: float, high: float, truth: float, spread: float, slack: float = 0) -> Mark:
    """A 90% range. `slack` is a share of the spread that nobody could measure."""
    miss = max(low - truth, truth - high, 0) / spread
    width = (high - low) / spread
    return Mark(statement, bool(np.isfinite(width)), bool(miss <= slack), width, width + _MISS_PRICE * miss)
