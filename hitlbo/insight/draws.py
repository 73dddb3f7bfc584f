"""What every answer does with draws: a value and its range."""

import numpy as np

from hitlbo.arrays import Floats

_HELD = 0.9


def likely(draws: Floats) -> Floats:
    """The median of the draws, which are the first axis, and the ends of their middle 90%."""
    return np.quantile(draws, [0.5, (1 - _HELD) / 2, (1 + _HELD) / 2], axis=0)


def at_most(draws: Floats) -> Floats:
    """As `likely`, but with all the risk at the upper end: the question of a regret is how much could be left."""
    return np.quantile(draws, [0.5, 0, _HELD], axis=0)


def likely_size(draws: Floats) -> Floats:
    """As `likely`, but by the shortest 90% range: a size piles up at zero, where its range must be able to start."""
    ordered, held = np.sort(draws, axis=0), int(np.ceil(_HELD * len(draws)))
    start = (ordered[held - 1 :] - ordered[: len(draws) - held + 1]).argmin(axis=0)
    ends = np.take_along_axis(ordered, np.array([start, start + held - 1]), axis=0)
    return np.concatenate([np.median(draws, axis=0)[None], ends])
