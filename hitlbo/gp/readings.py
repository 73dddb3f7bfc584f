"""One output's readings in lab units."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import NamedTuple

from hitlbo.arrays import Floats, Indices, Mask


class Assay(NamedTuple):
    """What is declared of one source's readings."""

    direction: float = 1.0  # -1 if less is better
    log: bool | None = False  # None if the readings are to decide
    deviation: float = 1.0  # in lab units, for as long as the readings are all alike
    has_duds: bool = False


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

    def __len__(self) -> int:
        return len(self.value)

    def take(self, rows: Indices | Mask) -> Readings:
        return Readings(*(getattr(self, field.name)[rows] for field in fields(self)))
