"""An invented palladium coupling, in which pushing the yield also makes more impurity.

    halide --k1--> product --k2--> over-coupled product (impurity)
    halide --k3--> homocoupled halide (impurity)

Each step is first order and needs live catalyst, which dies faster when hot. The product also decomposes slowly, to
something that the work-up removes. Rate constants are per minute, at 80 °C.
"""

from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from hitlbo.labs.lab import Conditions, Lab
from hitlbo.labs.scoring import Floats, volume
from hitlbo.problem import Categorical, Continuous, Objective, Source


class Solvent(NamedTuple):
    """Factors on the rates."""

    coupling: float
    side_reactions: float
    catalyst_death: float


SOLVENTS = {
    "toluene": Solvent(0.45, 0.25, 1.6),
    "dioxane": Solvent(1.0, 0.75, 0.6),
    "DMF": Solvent(1.8, 3.6, 1.2),
    "ethanol": Solvent(0.9, 2.0, 3.0),
}
SETTINGS = (
    Continuous("temperature", 30, 130, step=5, unit="°C"),
    Continuous("time", 15, 240, step=15, unit="min"),
    Continuous("catalyst", 0.5, 5, step=0.5, unit="mol%"),
    Continuous("boronic_acid", 1, 3, step=0.2, unit="equiv"),
)
REFERENCES = (20.0, 15.0)
OBJECTIVES = (
    Objective("yield", "max", unit="%", valid=(0, 100), reference=REFERENCES[0]),
    Objective("impurity", "min", unit="%", valid=(0, 100), reference=REFERENCES[1]),
)
# What the demo's chemist wants: a yield of 90% and 1% of impurity would do, and the yield counts twice.
WITH_PRIORITIES = (replace(OBJECTIVES[0], good=90, weight=2), replace(OBJECTIVES[1], good=1, weight=1))
GAS_CONSTANT = 8.314e-3  # kJ / (mol K)


def reaction(*, seed: int = 0) -> Lab:
    """A simulated coupling: most yield for least impurity, over four settings and a solvent. `hitlbo demo` runs it.

    The `flask` is what counts. The `screen` costs a tenth and follows it, with a bias and more noise. The `expert`
    guesses the yield alone, and wrongly believes that hotter is always better.
    """
    return Lab(
        name="reaction",
        parameters=(*SETTINGS, Categorical("solvent", tuple(SOLVENTS))),
        objectives=OBJECTIVES,
        sources=(
            Source("flask", primary=True),
            Source("screen", cost=0.1, fidelity=0.7),
            Source("expert", cost=0.05, fidelity=0.2, measures=("yield",)),
        ),
        truth=_outcome,
        instruments={"flask": _flask, "screen": _screen, "expert": _expert},
        references=REFERENCES,
        best=_best_volume(),
        budget=30,
        seed=seed,
    )


def _arrhenius(activation_energy: float, celsius: Any) -> Any:
    return np.exp(-activation_energy / GAS_CONSTANT * (1 / (celsius + 273.15) - 1 / 353.15))


def _outcome(run: Conditions) -> Floats:
    """Yield and impurity in percent. The settings may be arrays."""
    solvent = SOLVENTS.get(run["solvent"], Solvent(np.nan, np.nan, np.nan))
    celsius, minutes, catalyst, acid = (run[setting.name] for setting in SETTINGS)
    k1 = 0.022 * solvent.coupling * catalyst * acid / (1 + acid) * _arrhenius(60, celsius)
    k2 = 0.0003 * solvent.side_reactions * catalyst * acid**2 * _arrhenius(75, celsius)
    k3 = 0.0003 * solvent.side_reactions * catalyst**2 / acid * _arrhenius(45, celsius)
    death = 0.008 * solvent.catalyst_death * _arrhenius(80, celsius)
    live_minutes = -np.expm1(-death * minutes) / death
    halide = np.exp(-(k1 + k3) * live_minutes)
    product = k1 / (k1 + k3 - k2) * (np.exp(-k2 * live_minutes) - halide)
    surviving = np.exp(-0.0005 * _arrhenius(90, celsius) * minutes)
    return 100 * np.array([product * surviving, 1 - halide - product])


def _reported(percent: Floats, sd: Any, rng: np.random.Generator) -> Floats:
    return np.clip(rng.normal(percent, sd), 0, 100).round(1)


def _flask(run: Conditions, rng: np.random.Generator) -> Floats:
    return _reported(_outcome(run), (1.5, 0.3), rng)


def _screen(run: Conditions, rng: np.random.Generator) -> Floats:
    # The wells run cooler than the block, and the quick assay under-reads product and over-reads impurity.
    in_the_well = _outcome({**run, "temperature": run["temperature"] - 4})
    return _reported(in_the_well * (0.85, 1.2) + (0, 0.5), (3, 0.8), rng)


def _expert(run: Conditions, rng: np.random.Generator) -> list[float]:
    guess = 0.25 * _outcome(run)[0] + 0.5 * (run["temperature"] - 30) + (20 if run["solvent"] == "DMF" else 5)
    return [np.clip(5 * np.round(rng.normal(guess, 12) / 5), 0, 100), np.nan]


@cache
def _best_volume() -> float:
    axes = [np.arange(setting.low, setting.high + 1e-9, setting.step) for setting in SETTINGS]
    grid = {setting.name: axis.ravel() for setting, axis in zip(SETTINGS, np.meshgrid(*axes), strict=True)}
    return volume(OBJECTIVES, REFERENCES, np.hstack([_outcome({**grid, "solvent": name}) for name in SOLVENTS]).T)
