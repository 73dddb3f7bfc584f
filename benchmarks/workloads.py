"""Campaigns of any size, for the benchmarks of time and memory."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.players.peer import Peer
from hitlbo.labs import Lab, hartmann
from hitlbo.labs.lab import Conditions, with_noise
from hitlbo.labs.scoring import Floats
from hitlbo.problem import Continuous, Objective, Source

AMPLE_BUDGET = 10_000
REFERENCE = 1.1


def workload(objectives: int, *, parameters: int = 6, cheap: bool = False, seed: int = 0) -> Lab:
    """Hartmann-6 for one objective. For several, DTLZ2, whose front is a piece of the unit sphere. Both are noisy."""
    if objectives == 1:
        return replace(hartmann(seed=seed), budget=AMPLE_BUDGET)
    names = [f"x{i}" for i in range(1, parameters + 1)]

    def truth(conditions: Conditions) -> Floats:
        x = np.array([conditions[name] for name in names])
        angles, offsets = x[: objectives - 1] * np.pi / 2, x[objectives - 1 :] - 0.5
        direction = np.cumprod([1, *np.cos(angles)]) * [*np.sin(angles), 1]
        return (1 + offsets @ offsets) * direction

    def screen(conditions: Conditions) -> Floats:
        return 0.8 * truth(conditions) + 0.1 * conditions["x1"]

    unit_ball = math.pi ** (objectives / 2) / math.gamma(objectives / 2 + 1)
    return Lab(
        name="dtlz2",
        parameters=[Continuous(name, 0, 1) for name in names],
        objectives=[Objective(f"f{i}", "min", reference=REFERENCE) for i in range(1, objectives + 1)],
        sources=[Source("primary", primary=True), *([Source("screen", cost=0.1)] if cheap else [])],
        truth=truth,
        instruments={"primary": with_noise(truth, 0.01), "screen": with_noise(screen, 0.03)},
        references=[REFERENCE] * objectives,
        best=REFERENCE**objectives - unit_ball / 2**objectives,
        budget=AMPLE_BUDGET,
        seed=seed,
    )


def random_results(lab: Lab, count: int) -> pd.DataFrame:
    """Measured runs at random conditions, shared evenly among the sources."""
    runs = Peer(lab).propose(count).reset_index(drop=True)
    return lab.measure(runs.assign(source=np.resize([source.name for source in lab.sources], count)))
