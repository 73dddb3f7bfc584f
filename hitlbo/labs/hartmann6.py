"""The six-dimensional Hartmann function, with cheap sources from the helpful to the misleading."""

from collections.abc import Callable, Sequence

import numpy as np

from hitlbo.errors import HitlboError
from hitlbo.labs.lab import Conditions, Instrument, Lab, with_noise
from hitlbo.labs.scoring import Floats
from hitlbo.problem import Continuous, Objective, Source

WEIGHTS = (1.0, 1.2, 3.0, 3.2)
SHARPNESS = np.array(
    [[10, 3, 17, 3.5, 1.7, 8], [0.05, 10, 17, 0.1, 8, 14], [3, 3.5, 1.7, 10, 17, 8], [17, 8, 0.05, 10, 0.1, 14]]
)
CENTRES = 1e-4 * np.array(
    [
        [1312, 1696, 5569, 124, 8283, 5886],
        [2329, 4135, 8307, 3736, 1004, 9991],
        [2348, 1451, 3522, 2883, 3047, 6650],
        [4047, 8828, 8732, 5743, 1091, 381],
    ]
)
OPTIMUM = np.array([0.20169, 0.150011, 0.476874, 0.275332, 0.311652, 0.6573])
PEAK = 3.322368
NOISE = 0.01
NAMES = tuple(f"x{i}" for i in range(1, 7))


def hartmann(*cheap: str, seed: int = 0) -> Lab:
    """Hartmann-6, scaled so that its maximum is 1, with noise of 0.01 and the named cheap sources, each of cost 0.2.

    - `"good"`: nearly the same function.
    - `"useless"`: the Rosenbrock function, which is unrelated.
    - `"decoy"`: Hartmann with its axes shuffled and reversed, so it looks alike and peaks elsewhere.
    - `"blind_spot"`: right everywhere but near the optimum, where it reads low.
    - `"expert"`: a rough score, in whole numbers from 1 to 10.
    """
    for name in cheap:
        if not isinstance(name, str) or name not in CHEAP or cheap.count(name) > 1:
            raise HitlboError(f"Cannot add the source {name!r}. Name each at most once, from: {', '.join(CHEAP)}.")
    # Kernels that tell sources apart by fidelity alone need a different one for each.
    sources = [Source(name, cost=0.2, fidelity=(2 + place) / 10) for place, name in enumerate(cheap)]
    return Lab(
        name="hartmann",
        parameters=tuple(Continuous(name, 0, 1) for name in NAMES),
        objectives=(Objective("value", "max"),),
        sources=(Source("primary", primary=True), *sources),
        truth=lambda conditions: [_height(_point(conditions))],
        instruments={"primary": _noisy(_height)} | {name: CHEAP[name] for name in cheap},
        references=(0,),
        best=1,
        budget=40,
        seed=seed,
    )


def _point(conditions: Conditions) -> Floats:
    return np.array([conditions[name] for name in NAMES], dtype=float)


def _noisy(function: Callable[[Floats], float]) -> Instrument:
    return with_noise(lambda conditions: [function(_point(conditions))], NOISE)


def _height(x: Floats, weights: Sequence[float] = WEIGHTS) -> float:
    return np.dot(weights, np.exp(-np.sum(SHARPNESS * (x - CENTRES) ** 2, axis=1))) / PEAK


def _rosenbrock(x: Floats) -> float:
    z = 10 * x - 5
    deepest = 5 * (100 * 30**2 + 6**2)  # at z = -5 throughout
    return 1 - np.sum(100 * (z[1:] - z[:-1] ** 2) ** 2 + (z[:-1] - 1) ** 2) / deepest


def _blind_spot(x: Floats) -> float:
    return _height(x) * -np.expm1(-((np.linalg.norm(x - OPTIMUM) / 0.3) ** 4))


def _expert(conditions: Conditions, rng: np.random.Generator) -> list[float]:
    # Most of the cube lies near 0. The root spreads it over the scale, as a person would.
    return [np.clip(np.round(rng.normal(1 + 9 * np.sqrt(_height(_point(conditions))), 1)), 1, 10)]


CHEAP: dict[str, Instrument] = {
    "good": _noisy(lambda x: _height(x, (0.92, *WEIGHTS[1:]))),
    "useless": _noisy(_rosenbrock),
    "decoy": _noisy(lambda x: _height(1 - x[[3, 5, 0, 4, 1, 2]])),
    "blind_spot": _noisy(_blind_spot),
    "expert": _expert,
}
