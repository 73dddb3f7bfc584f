"""The settings of a run.

With `only_if={"additive": ["LiCl"]}`, a parameter applies only in runs that match, and is blank in the others.
A number's `tolerance` says how well it can be held: 2 in its own unit, or "5%" of its value.
"""

import re
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hitlbo import limits
from hitlbo.errors import HitlboError, Message
from hitlbo.problem import values as check
from hitlbo.problem.declarations.combinations import Choices, Combination, checked_combination
from hitlbo.problem.declarations.declaration import Declaration
from hitlbo.problem.declarations.descriptors import as_plain, checked_descriptors, checked_smiles, computed_from
from hitlbo.problem.molecules import Description
from hitlbo.problem.names import resolve
from hitlbo.problem.values import Level

_SHARE = re.compile(r"±?\s*([0-9]*\.?[0-9]+)\s*%")


class _Number(Declaration):
    tolerance: float | str | None

    def half_band(self, values: ArrayLike) -> NDArray[np.float64]:
        """How far each setting may stray to either side, in the parameter's unit. Zeros without a `tolerance`."""
        settings = np.asarray(values, dtype=float)
        if isinstance(self.tolerance, str):
            return np.abs(settings) * float(self.tolerance.removesuffix("%")) / 100
        return np.full_like(settings, self.tolerance or 0.0)


@dataclass(frozen=True, repr=False)
class Continuous(_Number):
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
    tolerance: float | str | None = None
    only_if: Combination | None = None

    def __post_init__(self) -> None:
        self._set(
            low=check.number(self.low, f"The low end of {self.name!r}"),
            high=check.number(self.high, f"The high end of {self.name!r}"),
            step=None if self.step is None else check.positive(self.step, f"The step of {self.name!r}"),
        )
        _check_range(self)


@dataclass(frozen=True, repr=False)
class Integer(_Number):
    """A whole number from `low` to `high`, both included."""

    name: str
    low: int
    high: int
    _: KW_ONLY
    step: int = 1
    log: bool = False
    unit: str | None = None
    tolerance: float | str | None = None
    only_if: Combination | None = None

    def __post_init__(self) -> None:
        self._set(
            low=check.whole(self.low, f"The low end of {self.name!r}"),
            high=check.whole(self.high, f"The high end of {self.name!r}"),
            step=check.whole(self.step, f"The step of {self.name!r}", least=1),
        )
        _check_range(self)


@dataclass(frozen=True, repr=False)
class Discrete(_Number):
    """A number from a list, such as the concentrations of the stock solutions on the shelf."""

    name: str
    values: tuple[float, ...]
    _: KW_ONLY
    log: bool = False
    unit: str | None = None
    tolerance: float | str | None = None
    only_if: Combination | None = None

    def __post_init__(self) -> None:
        what = f"The values of {self.name!r}"
        given = check.items(self.values, what, limits.MAX_CANDIDATES)
        if wrong := [value for value in given if not check.is_number(value)]:
            statement = f"{what} must be finite numbers, not {wrong[0]!r}."
            raise HitlboError(Message(statement, "values-not-numbers", "For names, use Categorical.", name=self.name))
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

    `descriptors` is a DataFrame of numbers indexed by level, or a dict `{level: {property: number}}`. `smiles` is a
    dict `{level: SMILES}`. Both tell the model which levels are alike. Beside a table of candidates they may instead
    name its columns. Levels that are left out are read from the candidates, or else are those described.
    """

    name: str
    levels: tuple[Level, ...] = ()
    _: KW_ONLY
    descriptors: Any = None
    smiles: Any = None
    only_if: Combination | None = None
    computed: dict[str, Description] | None = field(default=None, compare=False)
    """The numbers that RDKit gave for each SMILES. They are kept, so that a campaign goes on without it."""

    def __post_init__(self) -> None:
        name, what = check.text(self.name, "A parameter's name"), f"The levels of {self.name!r}"
        given = check.items(self.levels, what, limits.MAX_LEVELS)
        self._set(name=name, levels=tuple(check.level(level, f"A level of {name!r}") for level in given))
        _check_only_if(self)
        self._set(descriptors=as_plain(self.descriptors, f"The descriptors of {name!r}"))
        self._set(smiles=as_plain(self.smiles, f"The SMILES of {name!r}"))
        if awaits_table(self):
            return
        check.distinct(self.levels, what)
        check.distinct([str(level) for level in self.levels], what)
        if self.descriptors is not None:
            self._set(descriptors=checked_descriptors(name, self.levels, self.descriptors))
        smiles = {} if self.smiles is None else checked_smiles(name, self.levels, self.smiles)
        self._set(smiles=smiles or None, computed=computed_from(name, smiles, self.computed) or None)

    @cached_property
    def descriptor_rows(self) -> dict[Level, tuple[float, ...]] | None:
        """Each level's descriptors as a row of numbers, or None without descriptors."""
        if self.descriptors is None:
            return None
        return {level: tuple(row.values()) for level, row in self.descriptors.items()}


@dataclass(frozen=True, repr=False)
class Across(Categorical):
    """Levels that one recipe must serve, such as substrates. `ask` chooses one for each run, and never optimises it.

    A recipe is judged over all the levels, tried or not: `by` their "mean" or their "worst".
    """

    _: KW_ONLY
    by: str = "mean"

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set(by=resolve(self.by, ("mean", "worst"), f"a way to judge a recipe across {self.name!r}"))
        if self.only_if is not None:
            statement = f"Recipes are judged across {self.name!r}, so it applies in every run. Drop its condition."
            raise HitlboError(Message(statement, "bad-condition", name=self.name))


@dataclass(frozen=True, repr=False)
class Context(Declaration):
    """Something recorded and modelled but never optimised: a reagent lot, a plate, the humidity.

    Its values are numbers or text. Suggestions assume the latest one, unless `ask(fixed=...)` gives another.
    """

    name: str
    _: KW_ONLY
    unit: str | None = None
    only_if: Combination | None = None

    def __post_init__(self) -> None:
        self._set(
            name=check.text(self.name, "A parameter's name"),
            unit=check.optional_text(self.unit, f"The unit of {self.name!r}"),
        )
        _check_only_if(self)


Numeric = Continuous | Integer | Discrete
Parameter = Continuous | Integer | Discrete | Categorical | Context


def columns_named(parameter: Categorical) -> list[str]:
    """The columns of the candidates that `define` has yet to read descriptors and structures from."""
    described = parameter.descriptors if isinstance(parameter.descriptors, list) else []
    return [*described, parameter.smiles] if isinstance(parameter.smiles, str) else described


def awaits_table(parameter: Categorical) -> bool:
    """Whether it says more than its name, but leaves its levels or their descriptions to the candidates."""
    says_more = parameter.smiles is not None or parameter.descriptors is not None or isinstance(parameter, Across)
    return bool(columns_named(parameter)) or (says_more and not parameter.levels)


def covers(parameter: Parameter, value: Any) -> bool:
    """Whether a value is inside the parameter's range or among its levels. It need not be on a step."""
    if value is None:
        return isinstance(parameter, Context) or parameter.only_if is not None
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
        statement = f"{name!r} is on a log scale, which has only values above zero, but starts at {parameter.low:g}."
        raise HitlboError(Message(statement, "log-needs-positive", "Start above zero, or drop log=True.", name=name))
    parameter._set(tolerance=None if parameter.tolerance is None else _tolerance(parameter))
    _check_only_if(parameter)


def _tolerance(parameter: Numeric) -> float | str | None:
    """None for a tolerance of zero."""
    given, what = parameter.tolerance, f"The tolerance of {parameter.name!r}"
    if isinstance(given, str) and (share := _SHARE.fullmatch(given.strip())) and float(share[1]) < 100:
        return f"{check.show(float(share[1]))}%" if float(share[1]) else None
    if isinstance(given, str) or check.number(given, what) < 0:
        raise HitlboError(f'{what} must be a number above zero, or a share under 100% such as "5%", not {given!r:.80}.')
    half = check.number(given, what)
    if 0 < parameter.high - parameter.low <= half:
        raise HitlboError(
            f"{what}, {half:g}, is as wide as its range, {parameter.low:g} to {parameter.high:g}. "
            f'Check the unit. For a share of the value, write "{half:g}%".'
        )
    return half or None


def _check_only_if(parameter: Parameter) -> None:
    if parameter.only_if is not None:
        parameter._set(only_if=checked_combination(parameter.only_if, f"The condition of {parameter.name!r}"))


def bind_choices(parameter: Parameter, choices: Choices, owner: str) -> Choices:
    """Values of a parameter as `owner`, a rule or a condition, lists them, with levels spelt as declared."""
    name = parameter.name
    if isinstance(parameter, Categorical):
        if isinstance(choices, tuple):
            statement = f"{name!r} has levels, but {owner} gives a range for it."
            raise HitlboError(Message(statement, "range-for-levels", "List them in square brackets.", name=name))
        return [resolve(level, parameter.levels, f"a level of {name!r}, but {owner} names it") for level in choices]
    if isinstance(parameter, Numeric):
        for value in choices:
            check.number(value, f"A value of {name!r} in {owner}")
    if isinstance(parameter, Continuous) and parameter.step is None and isinstance(choices, list) and len(choices) == 2:
        statement = f"For {name!r}, {owner} lists just the two numbers {choices[0]:g} and {choices[1]:g}."
        advice = f"For the range between them, use round brackets: {tuple(choices)}."
        raise HitlboError(Message(statement, "list-for-range", advice, name=name))
    return choices
