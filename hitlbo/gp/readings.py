"""One output's readings in lab units."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from hitlbo import tuning
from hitlbo.arrays import Floats, Indices, Mask


class Assay(NamedTuple):
    """What is declared of one source's readings."""

    direction: float = 1.0  # -1 if less is better
    log: bool | None = False  # None if the readings are to decide
    deviation: float = 1.0  # in lab units, for as long as the readings are all alike
    has_duds: bool = False
    levels: int = 0  # of a grade, whose readings are their places from 0
    wanted: int = 1  # the level whose chance is sought


@dataclass(frozen=True)
class Readings:
    """Each array has an entry for each reading."""

    sites: Floats
    source: Indices
    recipe: Indices  # a number that replicates share
    value: Floats
    error: Floats  # a standard deviation; NaN where the source's learned noise applies
    side: Floats  # +1: the truth is above `value`; -1: below it; 0: an ordinary reading
    impossible: Mask  # such as 850%
    beyond: Floats | None = None  # for grades, the other end of the interval that starts at `value`

    def __len__(self) -> int:
        return len(self.value)

    def take(self, rows: Indices | Mask) -> Readings:
        parts = {field.name: getattr(self, field.name) for field in fields(self)}
        return replace(self, **{name: part[rows] for name, part in parts.items() if part is not None})


def graded(readings: Readings, assay: Assay) -> tuple[Readings, float]:
    """Each grade as an interval of a hidden standard normal value, and the cut for the level that is wanted.

    The cuts are where the levels would be about as frequent as they have been.
    """
    levels, wanted = readings.value.astype(int), assay.wanted
    if assay.direction < 0:
        levels, wanted = assay.levels - 1 - levels, assay.levels - wanted
    counts = np.bincount(levels, minlength=assay.levels) + tuning.GRADE_PRIOR_RUNS / assay.levels
    cuts = np.concatenate([[-np.inf], ndtri(counts.cumsum()[:-1] / counts.sum()), [np.inf]])
    lower, upper, is_lowest = cuts[levels], cuts[levels + 1], levels == 0
    ends = {"value": np.where(is_lowest, upper, lower), "beyond": np.where(is_lowest, lower, upper)}
    return replace(readings, side=np.where(is_lowest, -1.0, 1.0), **ends), float(cuts[wanted])
