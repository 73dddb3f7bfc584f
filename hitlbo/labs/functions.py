"""Noise-free test functions with several objectives, all maximised.

oka2, vlmop3 and dtlz1a follow the supplement of Shah and Ghahramani (2016).
"""

from collections.abc import Callable, Sequence

import numpy as np

from hitlbo.labs.lab import Conditions, Lab, with_noise
from hitlbo.labs.scoring import Floats
from hitlbo.problem import Continuous, Objective


def oka2(*, seed: int = 0) -> Lab:
    """Three parameters, two objectives. The Pareto set is a helix at the bottom of a sharp ridge."""

    def values(x: Floats) -> list[Floats]:
        off_helix = np.cbrt(abs(x[1] - 5 * np.cos(x[0]))) + np.cbrt(abs(x[2] - 5 * np.sin(x[0])))
        return [-x[0], -1 + ((x[0] + np.pi) / (2 * np.pi)) ** 2 - off_helix]

    ranges = [(-np.pi, np.pi), (-5, 5), (-5, 5)]
    return _lab("oka2", values, ranges, references=(-4, -6), best=38.661, budget=40, seed=seed)


def vlmop3(*, seed: int = 0) -> Lab:
    """Two parameters, three objectives, and a Pareto set in several pieces."""

    def values(x: Floats) -> list[Floats]:
        radius2 = x[0] ** 2 + x[1] ** 2
        return [
            -0.5 * radius2 - np.sin(radius2),  # the supplement misprints the first term as (x + y)²
            -((3 * x[0] - 2 * x[1] + 4) ** 2) / 8 - (x[0] - x[1] + 1) ** 2 / 27 - 15,
            -1 / (radius2 + 1) + 1.1 * np.exp(-radius2),
        ]

    return _lab("vlmop3", values, [(-3, 3)] * 2, references=(-10, -18, -0.2), best=8.12, budget=40, seed=seed)


def dtlz1a(*, seed: int = 0) -> Lab:
    """Six parameters and two objectives that share one factor, so they are strongly correlated."""

    def values(x: Floats) -> list[Floats]:
        offsets = x[1:] - 0.5
        shared = 1 + 100 * (5 + np.sum(offsets**2 - np.cos(2 * np.pi * offsets), axis=0))
        return [-0.5 * x[0] * shared, -0.5 * (1 - x[0]) * shared]

    return _lab("dtlz1a", values, [(0, 1)] * 6, references=(-400, -400), best=159_999.875, budget=40, seed=seed)


def branin_currin(*, seed: int = 0) -> Lab:
    """Two parameters, two smooth objectives: the Branin and Currin functions, negated."""

    def values(x: Floats) -> list[Floats]:
        u, v = 15 * x[0] - 5, 15 * x[1]
        valley = v - 5.1 * (u / (2 * np.pi)) ** 2 + 5 * u / np.pi - 6
        branin = valley**2 + 10 * (1 - 1 / (8 * np.pi)) * np.cos(u) + 10
        damping = -np.expm1(-0.5 / np.maximum(x[1], 1e-12))
        currin = damping * np.polyval([2300, 1900, 2092, 60], x[0]) / np.polyval([100, 500, 4, 20], x[0])
        return [-branin, -currin]

    return _lab("branin_currin", values, [(0, 1)] * 2, references=(-18, -6), best=59.40, budget=30, seed=seed)


def _lab(
    name: str,
    values: Callable[[Floats], list[Floats]],
    ranges: Sequence[tuple[float, float]],
    *,
    references: Sequence[float],
    best: float,
    budget: float,
    seed: int,
) -> Lab:
    parameters = tuple(Continuous(f"x{i}", low, high) for i, (low, high) in enumerate(ranges, start=1))

    def truth(conditions: Conditions) -> list[Floats]:
        return values(np.array([conditions[parameter.name] for parameter in parameters], dtype=float))

    return Lab(
        name=name,
        parameters=parameters,
        objectives=tuple(Objective(f"f{i}", "max", reference=value) for i, value in enumerate(references, start=1)),
        truth=truth,
        instruments={"primary": with_noise(truth, 0)},
        references=references,
        best=best,
        budget=budget,
        seed=seed,
    )
