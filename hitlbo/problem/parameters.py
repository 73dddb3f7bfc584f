"""The settings of a run."""

from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from hitlbo import limits
from hitlbo.errors import HitlboError
from hitlbo.problem import values as check
from hitlbo.problem.declaration import Declaration
from hitlbo.problem.values import Level


@dataclass(frozen=True, repr=False)
class Continuous(Declaration):
    """A number from `low` to `high`.

    With `step`, suggestions are `low`, `low + step` and so on. `log=True` suits a range that spans orders of magnitude.
    """

    name: str
    low: float
    high: float
    _: KW_ONLY
    step: float | None = None
    log: bool = False
    unit: str | None = None

    def __post_init__(self) -> None:
        self._set(
            low=check.number(self.low, f"The low end of {self.name!r}"),
            high=check.number(self.high, f"The high end of {self.name!r}"),
            step=None if self.step is None else check.positive(self.step, f"The step of {self.name!r}"),
        )
        _check_range(self)


@dataclass(frozen=True, repr=False)
class Integer(Declaration):
    """A whole number from `low` to `high`, both included."""

    name: str
    low: int
    high: int
    _: KW_ONLY
    step: int = 1
    log: bool = False
    unit: str | None = None

    def __post_init__(self) -> None:
        self._set(
            low=check.whole(self.low, f"The low end of {self.name!r}"),
            high=check.whole(self.high, f"The high end of {self.name!r}"),
            step=check.whole(self.step, f"The step of {self.name!r}", least=1),
        )
        _check_range(self)


@dataclass(frozen=True, repr=False)
class Discrete(Declaration):
    """A number from a list, such as the concentrations of the stock solutions on the shelf."""

    name: str
    values: tuple[float, ...]
    _: KW_ONLY
    log: bool = False
    unit: str | None = None

    def __post_init__(self) -> None:
        what = f"The values of {self.name!r}"
        given = check.items(self.values, what, limits.MAX_CANDIDATES)
        if wrong := [value for value in given if not check.is_number(value)]:
            raise HitlboError(f"{what} must be finite numbers, not {wrong[0]!r}. For names, use Categorical.")
        check.distinct(given, what)
        kind = int if all(isinstance(check.plain(value), int) for value in given) else float
        self._set(values=tuple(sorted(map(kind, given))))
        _check_scale(self)

    @property
    def low(self) -> float:
        """The smallest value."""
        return self.values[0]

    @property
    def high(self) -> float:
        """The largest value."""
        return self.values[-1]


@dataclass(frozen=True, repr=False)
class Categorical(Declaration):
    """One of several levels with no order, such as solvents.

    `descriptors` is a DataFrame of numbers indexed by level, or a dict `{level: {property: number}}`. It tells the
    model which levels are alike.
    """

    name: str
    levels: tuple[Level, ...]
    _: KW_ONLY
    descriptors: Any = None

    def __post_init__(self) -> None:
        what = f"The levels of {self.name!r}"
        given = check.items(self.levels, what, limits.MAX_LEVELS)
        self._set(
            name=check.text(self.name, "A parameter's name"),
            levels=tuple(check.level(level, f"A level of {self.name!r}") for level in given),
        )
        check.distinct(self.levels, what)
        check.distinct([str(level) for level in self.levels], what)
        if self.descriptors is not None:
            self._set(descriptors=_descriptors(self))

    @cached_property
    def descriptor_rows(self) -> dict[Level, tuple[float, ...]] | None:
        """Each level's descriptors as a row of numbers, or None without descriptors."""
        if self.descriptors is None:
            return None
        return {level: tuple(row.values()) for level, row in self.descriptors.items()}


@dataclass(frozen=True, repr=False)
class Context(Declaration):
    """Something recorded and modelled but never optimised: a reagent lot, a plate, the humidity.

    Its values are numbers or text. Suggestions assume the latest one, unless `ask(fixed=...)` gives another.
    """

    name: str
    _: KW_ONLY
    unit: str | None = None

    def __post_init__(self) -> None:
        self._set(
            name=check.text(self.name, "A parameter's name"),
            unit=check.optional_text(self.unit, f"The unit of {self.name!r}"),
        )


Numeric = Continuous | Integer | Discrete
Parameter = Continuous | Integer | Discrete | Categorical | Context


def covers(parameter: Parameter, value: Any) -> bool:
    """Whether a value is inside the parameter's range or among its levels. It need not be on a step."""
    if isinstance(parameter, Categorical):
        return value in parameter.levels
    return isinstance(parameter, Context) or check.within(value, parameter.low, parameter.high)


def _check_range(parameter: Continuous | Integer) -> None:
    name, low, high, step = parameter.name, parameter.low, parameter.high, parameter.step
    if low >= high:
        raise HitlboError(
            f"The range of {name!r} runs from {low:g} to {high:g}. Give the low end first, below the high."
        )
    check.number(high - low, f"The width of the range of {name!r}")
    if step is not None and not check.within(step, 0, high - low):
        raise HitlboError(f"The step of {name!r}, {step:g}, is wider than its range, {low:g} to {high:g}. Reduce it.")
    _check_scale(parameter)


def _check_scale(parameter: Numeric) -> None:
    name = check.text(parameter.name, "A parameter's name")
    parameter._set(
        name=name,
        log=check.flag(parameter.log, f"log= of {name!r}"),
        unit=check.optional_text(parameter.unit, f"The unit of {name!r}"),
    )
    if parameter.log and parameter.low <= 0:
        raise HitlboError(f"{name!r} has log=True but starts at {parameter.low:g}. Start above zero, or drop log=True.")


def _descriptors(parameter: Categorical) -> dict[Level, dict[str, float]]:
    """The descriptors of exactly the parameter's levels, with the same properties in the same order."""
    what, table = f"The descriptors of {parameter.name!r}", parameter.descriptors
    if isinstance(table, pd.DataFrame):
        check.distinct(list(table.index), f"{what} (their index)")
        check.distinct(list(table.columns), f"{what} (their columns)")
        table = table.to_dict("index")
    rows = {check.level(key, f"{what}: an index entry"): row for key, row in check.mapping(table, what).items()}
    if missing := [level for level in parameter.levels if level not in rows]:
        raise HitlboError(f"{what} have no row for {missing[0]!r}. Index the table by level, with a row for each.")
    rows = {level: check.mapping(rows[level], f"{what} for {level!r}") for level in parameter.levels}
    columns = list(dict.fromkeys(column for row in rows.values() for column in row))
    check.distinct(columns, what)
    return {
        level: {str(column): check.number(row.get(column), f"{what}: {column!r} of {level!r}") for column in columns}
        for level, row in rows.items()
    }
