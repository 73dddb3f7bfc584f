"""Stock solutions, and the volumes of them that make a run."""

import math
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from hitlbo.errors import HitlboError, Message
from hitlbo.problem import values as check
from hitlbo.problem.declarations.declaration import Declaration
from hitlbo.problem.names import find
from hitlbo.problem.wording import pairs


@dataclass(frozen=True, repr=False)
class Stocks(Declaration):
    """The named parameters are final concentrations, pipetted from stocks into a total `volume`.

    `concentrations` gives each stock's, in its parameter's unit. `top_up` names what fills the rest. With `drop`,
    every volume is a whole number of drops of that size. `volume` and `drop` are in `unit`.
    """

    concentrations: dict[str, float]
    _: KW_ONLY
    volume: float
    unit: str = "µL"
    top_up: str | None = None
    drop: float | None = None

    def __post_init__(self) -> None:
        given = check.mapping(self.concentrations, "The concentrations of the stocks")
        check.distinct(list(given), "The stocks")
        self._set(
            concentrations={name: check.positive(value, f"The stock of {name!r}") for name, value in given.items()},
            volume=check.positive(self.volume, "The total volume"),
            unit=check.text(self.unit, "The unit of the volumes"),
            top_up=check.optional_text(self.top_up, "The name of the top-up"),
            drop=None if self.drop is None else check.positive(self.drop, "The size of a drop"),
        )
        if self.top_up and find(self.top_up, self.concentrations):
            raise HitlboError(Message(f"{self.top_up!r} cannot be both a stock and the top-up.", "bad-stocks"))
        if self.drop and (self.drop > self.volume or (self.top_up and not is_whole(self.volume / self.drop))):
            statement = f"{self.volume:g} {self.unit} is not a whole number of drops of {self.drop:g}. Change either."
            raise HitlboError(Message(statement, "bad-stocks"))

    def in_words(self) -> str:
        top_up = f", topped up with {self.top_up}" if self.top_up else ""
        drops = f", in drops of {self.drop:g}" if self.drop else ""
        return f"the stocks ({pairs(self.concentrations.items())}) fit in {self.volume:g} {self.unit}{top_up}{drops}"

    def breach(self, conditions: Mapping[str, Any]) -> str | None:
        """How these conditions overfill, or None if they fit."""
        total = sum(self._volume_of(name, conditions) for name in self.concentrations)
        return None if check.within(total, None, self.volume) else f"the stocks take {total:.7g} {self.unit}"

    def volumes(self, conditions: Mapping[str, Any]) -> dict[str, float]:
        """The volume of each stock, and of the top-up. The top-up of an overfilled run is NaN."""
        volumes = {name: self._volume_of(name, conditions) for name in self.concentrations}
        if self.top_up:
            volumes[self.top_up] = math.nan if self.breach(conditions) else max(self.volume - sum(volumes.values()), 0)
        digits = 9 - math.floor(math.log10(self.volume))
        return {name: float(round(volume, digits)) for name, volume in volumes.items()}

    def _volume_of(self, name: str, conditions: Mapping[str, Any]) -> float:
        return check.amount(conditions.get(name)) * self.volume / self.concentrations[name]


def is_whole(drops: Any) -> Any:
    return np.abs(drops - np.rint(drops)) <= 1e-9 * np.maximum(np.abs(drops), 1)
