"""How many runs will I need? Those until one is within a twentieth of the best, in audit labs of one objective."""

from pathlib import Path

import numpy as np

import hitlbo as h
from benchmarks.audit.labs import RandomLab
from hitlbo.problem.lengths import BATCHES, RUNS_NEEDED

_CLOSE, _MOST_RUNS = 0.05, 192


def figures(seed: int, data: Path) -> dict[str, float]:
    """The seeds take the table's rows in turn."""
    most = list(RUNS_NEEDED)[seed % len(RUNS_NEEDED)]
    fewest = max((other + 1 for other in RUNS_NEEDED if other < most), default=2)
    rng = np.random.default_rng(seed)
    size = int(rng.integers(fewest, most + 1))
    labs = (RandomLab(1000 * seed + number, size) for number in rng.permutation(1000))
    lab = next(
        lab
        for lab in labs
        if lab.kind not in ("pure noise", "decades", "floor", "few of many")
        if not lab.traits & {"objectives", "limit", "infeasible"}
    )
    return {f"up to {most} parameters: in {batch}s": _runs_needed(lab, batch) for batch in BATCHES}


def _runs_needed(lab: RandomLab, batch: int) -> int:
    response = lab.objectives[0]
    optimizer = h.Optimizer(
        lab.parameters, [h.Objective("y", "max" if response.direction > 0 else "min")], seed=lab.seed
    )
    for done in range(batch, _MOST_RUNS, batch):
        runs = optimizer.ask(batch)
        if lab.achieved(lab.points(runs)) > (1 - _CLOSE) * lab.attainable:
            return done
        optimizer.tell(runs.assign(y=lab.readings(response, lab.points(runs))))
    return _MOST_RUNS
