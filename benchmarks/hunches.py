"""Simulated beliefs: a range for every parameter, roughly right or at random."""

import numpy as np

from benchmarks.players.peer import ends
from hitlbo import labs
from hitlbo.labs.hartmann6 import OPTIMUM

HUNCHES = ("right", "random")
# As shares of each parameter's range.
_WIDTH, _MISS = 0.4, 0.15


def hunch(kind: str, lab: labs.Lab) -> dict[str, tuple[float, float]]:
    """For Hartmann-6, or a table of numbers to maximise."""
    rng, names = np.random.default_rng([lab.seed, 4]), [parameter.name for parameter in lab.parameters]
    low, high = np.transpose([ends(parameter) for parameter in lab.parameters])
    if lab.candidates is None:
        best = OPTIMUM
    else:
        row = max(lab.candidates.to_dict("records"), key=lambda conditions: lab.truth(conditions)[0])
        best = (np.array([row[name] for name in names]) - low) / (high - low)
    centres = rng.normal(best, _MISS) if kind == "right" else rng.random(len(names))
    starts = low + (high - low) * (centres - _WIDTH / 2).clip(0, 1 - _WIDTH)
    stops = np.minimum(starts + _WIDTH * (high - low), high)
    return dict(zip(names, zip(starts.tolist(), stops.tolist(), strict=True), strict=True))
