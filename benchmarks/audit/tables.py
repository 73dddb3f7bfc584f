"""Real measurements: ranges for rows that hitlbo has not seen, and readings that it sets aside."""

from pathlib import Path

import numpy as np

from benchmarks.audit.marks import claim, interval
from benchmarks.problems import PROBLEMS

TABLES = ("arylation", "suzuki", "barrel", "cof", "lnp3", "pce10", "perera", "scope", "deoxy", "nickel")
_TOLD, _UNSEEN, _BATCH, _BATCHES = (15, 50), 100, 4, 8


def audit(game: tuple[str, int], data: Path) -> list[dict[str, object]]:
    """A row for each mark. Every reading is real, so a suspect is a false alarm."""
    table, seed = game
    lab, rows = PROBLEMS[table].lab(data, seed), []
    about = {"lab": f"{table} {seed}", "kind": table, "traits": []}
    measured = lab.measure(lab.candidates.sample(_TOLD[-1] + _UNSEEN, random_state=seed))
    unseen = measured.tail(_UNSEEN)
    for told in _TOLD:
        optimizer = lab.optimizer(budget=None)
        optimizer.tell(measured.head(told))
        predicted = optimizer.predict(unseen, noise=True)
        for name in (objective.name for objective in lab.objectives):
            spread = np.ptp(measured[name])
            cells = zip(predicted[f"{name}_low"], predicted[f"{name}_high"], unseen[name], strict=True)
            rows += [
                about | {"runs": told} | interval("An unseen row's range", *row, spread)._asdict() for row in cells
            ]
    optimizer, questioned = lab.optimizer(budget=None), []
    for _ in range(_BATCHES):
        questioned += optimizer.tell(lab.measure(optimizer.ask(_BATCH))).surprises
    marks = [
        claim("A campaign sets a real reading aside", len(optimizer.suspects()), False),
        claim("A campaign questions a real reading", questioned, False),
    ]
    return rows + [about | {"runs": _BATCH * _BATCHES} | mark._asdict() for mark in marks]
