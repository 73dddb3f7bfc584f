"""Stock solutions, and the volumes of them that make a run."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any, NamedTuple, NoReturn

import numpy as np

from hitlbo import limits
from hitlbo.errors import HitlboError, Message
from hitlbo.problem import values as check
from hitlbo.problem.declarations.declaration import Declaration
from hitlbo.problem.names import find, listing, resolve
from hitlbo.problem.values import Level
from hitlbo.problem.wording import pairs

QUANTITY = re.compile(r"(?P<number>\d*\.?\d+(?:[eE][-+]?\d+)?)\s*(?P<unit>[^\d\s.,].*)")
_WELL = re.compile(r"([A-Z]{1,2})0*([1-9][0-9]?)")


class Solution(NamedTuple):
    """One bottle, which gives `parameter`. With a `choice`, it does so in the runs where that has this `level`."""

    name: str
    parameter: str
    concentration: float
    choice: str | None = None
    level: Level | None = None

    def serves(self, conditions: Mapping[str, Any]) -> bool:
        return self.choice is None or conditions.get(self.choice) == self.level


@dataclass(frozen=True, repr=False)
class Stocks(Declaration):
    """The named parameters are final concentrations, pipetted from stocks into a total `volume`.

    `concentrations` gives each stock's: in its parameter's unit, as text with another such as "1 M", or for each level
    of a choice, as in `{"amount": {"crowder": {"PEG": 40, "Ficoll": 30}}}`. `always` gives volumes that go into every
    well, and `top_up` names what fills the rest. With `drop`, every volume is a whole number of drops of that size.
    None is under `smallest`, unless it is zero. All volumes are in `unit`.

    For a liquid handler, `wells` gives each source's well, or a list of them, on a `source_plate` of so many wells.
    At most `well_holds` is drawn from one.
    """

    concentrations: dict[str, Any]
    _: KW_ONLY
    volume: float
    unit: str = "µL"
    top_up: str | None = None
    drop: float | None = None
    always: dict[str, float] | None = None
    smallest: float | None = None
    wells: dict[str, Any] | None = None
    well_holds: float | None = None
    source_plate: int | None = None

    def __post_init__(self) -> None:
        given = check.mapping(self.concentrations, "The concentrations of the stocks")
        check.distinct(list(given), "The stocks")
        always = check.mapping({} if self.always is None else self.always, "What goes into every well")
        self._set(
            concentrations={name: _strengths(value, name) for name, value in given.items()},
            volume=check.positive(self.volume, "The total volume"),
            unit=check.text(self.unit, "The unit of the volumes"),
            top_up=check.optional_text(self.top_up, "The name of the top-up"),
            drop=_optional_volume(self.drop, "The size of a drop"),
            always={
                check.text(name, "The name of what goes into every well"): check.positive(v, f"The volume of {name!r}")
                for name, v in always.items()
            }
            or None,
            smallest=_optional_volume(self.smallest, "The least volume"),
            well_holds=_optional_volume(self.well_holds, "What a source well holds"),
            source_plate=None if self.source_plate is None else check.whole(self.source_plate, "The source plate"),
        )
        self._check_names()
        self._check_volumes()
        self._set(wells=self._checked_wells())

    def in_words(self) -> str:
        parts = [
            f"the stocks ({pairs((each.name, each.concentration) for each in self._solutions)}) "
            f"fit in {self.volume:g} {self.unit}",
            self.always and f"with {pairs(self.always.items())} in every well",
            self.top_up and f"topped up with {self.top_up}",
            self.drop and f"in drops of {self.drop:g}",
            self.smallest and f"never under {self.smallest:g}",
            self.wells and f"from {listing(f'{name} in ' + ' '.join(wells_of(self, name)) for name in self.wells)}",
            self.well_holds and f"up to {self.well_holds:g} from a well",
            self.source_plate and f"on a source plate of {self.source_plate}",
        ]
        return ", ".join(part for part in parts if isinstance(part, str))

    def breach(self, conditions: Mapping[str, Any]) -> str | None:
        """How these conditions overfill or lack a stock, or None if they can be made."""
        if math.isnan(total := taken_by(self, conditions)):
            return "there is no stock for this choice"
        return None if check.within(total, None, self.volume) else f"the stocks take {total:.7g} {self.unit}"

    def volumes(self, conditions: Mapping[str, Any]) -> dict[str, float]:
        """The volume of each stock, of what goes into every well, and of the top-up, which is NaN in a `breach`."""
        volumes = self._before_top_up(conditions)
        if self.top_up:
            volumes[self.top_up] = math.nan if self.breach(conditions) else max(self.volume - sum(volumes.values()), 0)
        digits = 9 - math.floor(math.log10(self.volume))
        return {name: float(round(volume, digits)) for name, volume in volumes.items()}

    def _before_top_up(self, conditions: Mapping[str, Any]) -> dict[str, float]:
        if typed := [each for each in self._solutions if isinstance(each.concentration, str)]:
            refuse(f"The stock of {typed[0].name} has a unit of its own, so only a campaign can work out its volume.")
        served = {each.parameter for each in self._solutions if each.serves(conditions)}

        def volume(solution: Solution) -> float:
            amount = check.amount(conditions.get(solution.parameter))
            if solution.serves(conditions):
                return amount * self.volume / solution.concentration
            return math.nan if amount and solution.parameter not in served else 0.0

        return {each.name: volume(each) for each in self._solutions} | (self.always or {})

    @cached_property
    def _solutions(self) -> list[Solution]:
        """A level's stock is called by the level, and also by its parameter if that alone tells it from another."""
        found = []
        for name, given in self.concentrations.items():
            if isinstance(given, dict):
                ((choice, by_level),) = given.items()
                found += [Solution(check.show(level), name, value, choice, level) for level, value in by_level.items()]
            else:
                found.append(Solution(name, name, given))
        uses = Counter(str(name).casefold() for name in (*(s.name for s in found), *(self.always or ()), self.top_up))
        return [
            each._replace(name=f"{each.name} for {each.parameter}") if each.choice and uses[each.name.casefold()] > 1
            else each
            for each in found
        ]  # fmt: skip

    def _check_names(self) -> None:
        stocks, always = [each.name for each in self._solutions], self.always or {}
        if self.top_up and find(self.top_up, [*stocks, *always]):
            refuse(f"{self.top_up!r} cannot be both a stock and the top-up.")
        if twice := [name for name in always if find(name, stocks)]:
            refuse(f"{twice[0]!r} cannot both be varied and go into every well in one volume.")

    def _check_volumes(self) -> None:
        always, drop = self.always or {}, self.drop
        if room_in(self) <= 1e-9 * self.volume:
            refuse(f"What goes into every well leaves no room for the stocks in {self.volume:g} {self.unit}.")
        if self.smallest and self.smallest > room_in(self):
            refuse(f"The least volume, {self.smallest:g}, is more than the {room_in(self):g} {self.unit} to be filled.")
        if drop and (drop > self.volume or (self.top_up and not is_whole(self.volume / drop))):
            refuse(f"{self.volume:g} {self.unit} is not a whole number of drops of {drop:g}. Change either.")
        for name, volume in always.items():
            if drop and not is_whole(volume / drop):
                refuse(f"{volume:g} {self.unit} of {name} is not a whole number of drops of {drop:g}. Change either.")
            if not check.within(volume, self.smallest, None):
                refuse(f"{volume:g} {self.unit} of {name} is under the least volume, {self.smallest:g}. Dilute it.")

    def _checked_wells(self) -> dict[str, Any] | None:
        wells: dict[str, Any] = {}
        holds: dict[str, str] = {}
        for typed, given in check.mapping({} if self.wells is None else self.wells, "The source wells").items():
            source = resolve(check.show(typed), sources_of(self), "a stock, so it cannot have a well")
            listed = [_well(w, source) for w in check.one_or_more(given, f"The wells of {source}", limits.MAX_BATCH)]
            check.distinct(listed, f"The wells of {source}")
            if shared := [well for well in listed if holds.setdefault(well, source) != source]:
                refuse(f"Well {shared[0]} cannot hold both {holds[shared[0]]} and {source}.")
            wells[source] = listed if len(listed) > 1 else listed[0]
        return wells or None


def solutions_of(stocks: Stocks) -> list[Solution]:
    return stocks._solutions


def sources_of(stocks: Stocks) -> list[str]:
    """The name of each liquid: the stocks, what goes into every well, and the top-up."""
    return [*(each.name for each in stocks._solutions), *(stocks.always or ()), *filter(None, [stocks.top_up])]


def wells_of(stocks: Stocks, source: str) -> list[str]:
    given = (stocks.wells or {}).get(source, [])
    return [given] if isinstance(given, str) else given


def room_in(stocks: Stocks) -> float:
    """The volume that the stocks and the top-up share."""
    return stocks.volume - sum((stocks.always or {}).values())


def taken_by(stocks: Stocks, conditions: Mapping[str, Any]) -> float:
    """The volume of a run before it is topped up."""
    return sum(stocks._before_top_up(conditions).values())


def is_whole(drops: Any) -> Any:
    return np.abs(drops - np.rint(drops)) <= 1e-9 * np.maximum(np.abs(drops), 1)


def refuse(statement: str, **facts: Any) -> NoReturn:
    raise HitlboError(Message(statement, "bad-stocks", **facts))


def _optional_volume(value: Any, what: str) -> float | None:
    return None if value is None else check.positive(value, what)


def _well(typed: Any, source: str) -> str:
    if not isinstance(typed, str) or not (well := _WELL.fullmatch(typed.strip().upper())):
        refuse(f"{check.literal(typed)}, for {source}, is not a well. Give its row and column, such as B7.")
    return well[1] + well[2]


def _strengths(given: Any, name: str) -> Any:
    if not isinstance(given, Mapping):
        return _strength(given, name)
    if len(given) != 1 or not isinstance(by_level := next(iter(given.values())), Mapping) or not by_level:
        example = '{"crowder": {"PEG": 40, "Ficoll": 30}}'
        raise HitlboError(f"{name!r} needs one stock, or one for each level of exactly one choice, as in {example}.")
    choice = check.text(next(iter(given)), f"The choice that the stock of {name!r} follows")
    return {
        choice: {check.level(level, f"A level of {choice!r}"): _strength(v, level) for level, v in by_level.items()}
    }


def _strength(given: Any, name: Any) -> float | str:
    if isinstance(given, str) and (quantity := QUANTITY.fullmatch(given.strip())):
        check.positive(float(quantity["number"]), f"The stock of {name!r}")
        return given.strip()
    return check.positive(given, f"The stock of {name!r}")
