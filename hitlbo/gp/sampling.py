"""Hyperparameters that the measurements also allow, by elliptical slice sampling (Murray, Adams and MacKay 2010)."""

from collections.abc import Callable

import numpy as np

from hitlbo.arrays import Floats

_STEPS_APART = 6


def plausible_vectors(
    log_likelihood: Callable[[Floats], float], start: Floats, count: int, rng: np.random.Generator
) -> list[Floats]:
    """Draws from the posterior of a vector whose prior is standard normal."""
    vector, height, draws = start, log_likelihood(start), []
    for _ in range(count * _STEPS_APART):
        other, level = rng.standard_normal(len(vector)), height - rng.exponential()
        angle = rng.uniform(0, 2 * np.pi)
        low, high = angle - 2 * np.pi, angle
        while (height := log_likelihood(tried := vector * np.cos(angle) + other * np.sin(angle))) < level:
            low, high = (angle, high) if angle < 0 else (low, angle)
            angle = rng.uniform(low, high)
        draws.append(vector := tried)
    return draws[_STEPS_APART - 1 :: _STEPS_APART]
