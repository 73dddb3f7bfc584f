"""Was a column of numbers set, or measured? Each sign gives points, which are above zero for measured."""

import math
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from itertools import groupby
from statistics import median
from typing import NamedTuple

from hitlbo.sheets.proposal import words
from hitlbo.sheets.proposal.guess import Guess

# Between these two, the person is asked. A column about which nothing speaks is a setting.
SURELY_SET, SURELY_MEASURED = -2, 3
_MOST_GRID_VALUES = 12
_VALUES_SAMPLED = 200


class Sign(NamedTuple):
    points: int
    reason: str


def own_signs(guess: Guess) -> list[Sign]:
    """What the heading and the values show, whatever the other columns hold."""
    shown = {
        Sign(5, "its name is that of a result"): words.names_a_result(guess.words),
        Sign(2, "its name is that of a measurement"): words.OBSERVED.search(guess.words),
        Sign(-3, "its name is that of a setting"): words.names_a_setting(guess.words),
        Sign(3, "it has bounds or error bars"): guess.has_qualifiers,
        Sign(-3, "its values repeat"): repeats(guess),
        Sign(-1, "its values are round"): _is_round(guess),
        Sign(1, "its values are neither round nor repeated"): is_scattered(guess),
        Sign(-3, "it is part of a mixture"): guess.mixture,
    }
    return [sign for sign, is_shown in shown.items() if is_shown]


def design_signs(settings: Sequence[Guess]) -> list[Sign]:
    """What the columns that are surely settings say of one with scattered values."""
    grid = [guess for guess in settings if not guess.is_numeric or repeats(guess)]
    recipes = list(zip(*(guess.values for guess in grid), strict=True))
    counts = Counter(recipes)
    signs = []
    numeric = [guess for guess in settings if guess.is_numeric]
    if numeric and not any(map(is_scattered, numeric)) and any(map(repeats, numeric)):
        signs.append(Sign(2, "the settings repeat, and it does not"))
    if len(grid) > 1 or (grid and grid[0].is_numeric):
        is_factorial = len(counts) == math.prod(len(set(guess.values)) for guess in grid)
        are_even = len(set(counts.values())) == 1
        are_adjacent = len(counts) == len(list(groupby(recipes)))
        if 2 * len(counts) <= len(recipes) and (are_even or are_adjacent):
            signs.append(Sign(2, "it differs between replicates"))
        elif is_factorial and are_even:
            signs.append(Sign(2, "the other columns make a whole design"))
    return signs


def repeats(guess: Guess) -> bool:
    """More than readings of that precision would by chance. Many zeros are no sign, so the commonest counts once."""
    counts = Counter(guess.filled)
    rows = counts.total() - max(counts.values()) + 1
    if len(counts) <= _MOST_GRID_VALUES:
        return 2 * len(counts) <= rows + 1 or 3 * len(counts) <= counts.total()
    resolution = 10.0 ** median(int(_exact(value).as_tuple().exponent) for value in list(counts)[:_VALUES_SAMPLED])
    return 2 * len(counts) <= rows and 5 * len(counts) * resolution <= max(counts) - min(counts)


def is_scattered(guess: Guess) -> bool:
    return not repeats(guess) and not _is_round(guess)


def _is_round(guess: Guess) -> bool:
    """Most values are like 40, 0.25 or 125, or else there are few and none has three digits."""
    digits = [_exact(value).as_tuple().digits for value in list(dict.fromkeys(guess.filled))[:_VALUES_SAMPLED]]
    neat = sum(len(each) == 1 or (len(each) <= 3 and each[-1] == 5) for each in digits)
    return 2 * neat > len(digits) or (len(digits) <= _MOST_GRID_VALUES and all(len(each) <= 2 for each in digits))


def _exact(value: float) -> Decimal:
    return Decimal(f"{value:.12g}").normalize()
