"""Simulated problems for plates, with the noise of a plate reader."""

from dataclasses import replace

import numpy as np

from hitlbo import labs
from hitlbo.labs.lab import Conditions, with_noise
from hitlbo.problem import Continuous, Objective

NOISE = 0.025
_COMPONENTS, _ACTIVE = 14, 6


def noisy_hartmann(*, seed: int) -> labs.Lab:
    lab = labs.hartmann(seed=seed)
    return replace(lab, instruments={"primary": with_noise(lab.truth, NOISE)})


def medium(*, seed: int) -> labs.Lab:
    """A growth medium of 14 components, of which the seed picks six that matter. Each helps, and in excess harms."""
    rng, names = np.random.default_rng([seed, 3]), [f"c{number}" for number in range(1, _COMPONENTS + 1)]
    active, ideal, sharpness = (
        rng.permutation(names)[:_ACTIVE],
        rng.uniform(0.2, 0.8, _ACTIVE),
        rng.uniform(1, 3, _ACTIVE),
    )

    def growth(conditions: Conditions) -> list[float]:
        dose = (np.array([conditions[name] for name in active]) + 0.1) / (ideal + 0.1)
        return [float(np.prod((dose * np.exp(1 - dose)) ** sharpness))]

    return labs.Lab(
        name="medium",
        parameters=[Continuous(name, 0, 1) for name in names],
        objectives=[Objective("growth", "max")],
        truth=growth,
        instruments={"primary": with_noise(growth, NOISE)},
        references=[0],
        best=1,
        budget=96,
        seed=seed,
    )
