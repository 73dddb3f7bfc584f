"""Stock solutions, and the volumes of them that make a run."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from hitlbo.errors import HitlboError, Message
from hitlbo.problem import values as check
from hitlbo.problem.declarations.declaration import Declaration
from hitlbo.problem.declarations.parameters import Discrete, Integer, Numeric
from hitlbo.problem.names import find
from hitlbo.problem.wording import pairs

# Beyond this many drops or steps in a range, a selection serves: neighbours in it differ by under 0.1%.
_MOST_SETTINGS = 20_000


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
        if self.drop and (self.drop > self.volume or (self.top_up and not is_whole(self.volume / self.drop))):
            statement = f"{self.volume:g} {self.unit} is not a whole number of drops of {self.drop:g}. Change either."
            raise HitlboError(Message(statement, "bad-stocks"))

    def check_against(self, parameters: Sequence[Numeric]) -> None:
        if self.top_up and find(self.top_up, self.concentrations):
            raise HitlboError(Message(f"{self.top_up!r} cannot be both a stock and the top-up.", "bad-stocks"))
        for parameter in parameters:
            settings = self.settings(parameter)
            if settings is not None and len(settings) < (1 if parameter.low == parameter.high else 2):
                statement = (
                    f"One drop of the stock of {parameter.name!r} gives {self.per_drop(parameter.name):g}, so whole "
                    f"drops cannot vary it from {parameter.low:g} to {parameter.high:g}"
                    f"{' in whole numbers' if isinstance(parameter, Integer) else ''}. Dilute the stock."
                )
                raise HitlboError(Message(statement, "bad-stocks", name=parameter.name))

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

    def per_drop(self, name: str) -> float | None:
        """The concentration that one drop of this parameter's stock gives."""
        return (
            self.concentrations[name] * self.drop / self.volume if self.drop and name in self.concentrations else None
        )

    def dispensed(self, parameter: Numeric, value: float) -> float:
        """The concentration nearest to `value` that whole drops give, staying in the range if `value` is."""
        size = self.per_drop(parameter.name)
        if size is None or is_whole(value / size):
            return value
        drops = round(value / size)
        if parameter.low <= value <= parameter.high:
            drops = int(np.clip(drops, *_drops_in_range(parameter, size)))
        return float(f"{drops * size:.12g}")

    def settings(self, parameter: Numeric) -> list[float] | None:
        """The concentrations in range that whole drops give, nearest to the parameter's own steps or values."""
        size = self.per_drop(parameter.name)
        if size is None:
            return None
        least, most = _drops_in_range(parameter, size)
        if isinstance(parameter, Discrete):
            wanted = np.array(parameter.values) / size
        elif parameter.step:
            steps = _counts(0, math.floor((parameter.high - parameter.low) / parameter.step + 1e-9))
            wanted = (parameter.low + parameter.step * steps) / size
        else:
            wanted = _counts(least, most)
        if isinstance(parameter, Integer):
            wanted = wanted[is_whole(wanted)]
        drops = np.unique(np.rint(wanted).clip(least, most)) if least <= most else []
        return [float(f"{count * size:.12g}") for count in drops]

    def _volume_of(self, name: str, conditions: Mapping[str, Any]) -> float:
        return check.amount(conditions.get(name)) * self.volume / self.concentrations[name]


def is_whole(drops: Any) -> Any:
    return np.abs(drops - np.rint(drops)) <= 1e-9 * np.maximum(np.abs(drops), 1)


def _drops_in_range(parameter: Numeric, size: float) -> tuple[int, int]:
    return math.ceil(parameter.low / size * (1 - 1e-12)), math.floor(parameter.high / size * (1 + 1e-12))


def _counts(least: int, most: int) -> Any:
    if most - least <= _MOST_SETTINGS:
        return np.arange(least, most + 1.0)
    spread = np.concatenate([np.linspace(0, 1, _MOST_SETTINGS), np.geomspace(1 / (most - least), 1, _MOST_SETTINGS)])
    return least + np.rint(spread * (most - least))
