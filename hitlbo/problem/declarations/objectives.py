"""What is measured on each run."""

from dataclasses import KW_ONLY, dataclass
from typing import ClassVar

from hitlbo.errors import HitlboError, Message
from hitlbo.problem import values as check
from hitlbo.problem.declarations.declaration import Declaration
from hitlbo.problem.declarations.grades import Grade
from hitlbo.problem.formulas.derived import Calculation, checked_calculation
from hitlbo.problem.wording import between

Interval = tuple[float | None, float | None]


@dataclass(frozen=True, repr=False)
class Objective(Declaration):
    """A measurement to improve. `goal` is "max", "min" or a number to hit.

    A value outside `valid=(low, high)` is refused as a typing error. `reference` is the worst value still of use,
    beyond `good` it is no better, and `weight` is how much it counts among several. All of these describe the primary
    source. `log` models the logarithm; None lets the data decide.

    With `known`, a formula of the settings or a column of the candidates, it is worked out and never measured.
    With `formula` it is worked out from other results too, as in "conversion * purity / time".
    """

    name: str
    goal: str | float
    _: KW_ONLY
    unit: str | None = None
    valid: Interval | None = None
    reference: float | None = None
    good: float | None = None
    weight: float | None = None
    log: bool | None = None
    known: Calculation | None = None
    formula: Calculation | None = None

    levels: ClassVar[tuple[()]] = ()

    def __post_init__(self) -> None:
        _check_measurement(self)
        _check_calculation(self)
        self._set(goal=self._goal(), reference=check.optional_number(self.reference, f"The reference of {self.name!r}"))
        if self.reference == self.goal:
            raise HitlboError(
                f"The reference of {self.name!r} equals its goal, {self.goal:g}. Give the worst value still of use."
            )
        _check_log(self, "goal", None if isinstance(self.goal, str) else self.goal)
        self._set(
            good=check.optional_number(self.good, f"The good value of {self.name!r}"),
            weight=None if self.weight is None else check.positive(self.weight, f"The weight of {self.name!r}"),
        )
        if self.good is not None:
            self._check_good(self.good)

    def _check_good(self, good: float) -> None:
        _check_log(self, "good value", good)
        what = f"The good value of {self.name!r}, {good:g},"
        if self.valid and not check.within(good, *self.valid):
            raise HitlboError(f"{what} is outside its possible values, {between(*self.valid)}.")
        if self.reference is not None and self._merit(good) <= self._merit(self.reference):
            side = {"max": "higher", "min": "lower"}.get(str(self.goal), "nearer the target")
            raise HitlboError(f"{what} must be {side} than the worst value still of use, {self.reference:g}.")

    def _merit(self, value: float) -> float:
        if isinstance(self.goal, str):
            return value if self.goal == "max" else -value
        return -abs(value - self.goal)

    def _goal(self) -> str | float:
        if isinstance(self.goal, str) and self.goal.strip().lower() in ("max", "min"):
            return self.goal.strip().lower()
        if not check.is_number(self.goal):
            raise HitlboError(f'The goal of {self.name!r} must be "max", "min" or a number to hit, not {self.goal!r}.')
        target = float(self.goal)
        if self.valid and not check.within(target, *self.valid):
            statement = (
                f"The goal of {self.name!r}, {target:g}, is outside its possible values, {between(*self.valid)}."
            )
            raise HitlboError(Message(statement, "goal-outside-valid", "Change it, or valid=.", name=self.name))
        return target


@dataclass(frozen=True, repr=False)
class Limit(Declaration):
    """A measurement that must stay within `lower` and `upper`, but is not optimised. List it among the objectives."""

    name: str
    _: KW_ONLY
    lower: float | None = None
    upper: float | None = None
    unit: str | None = None
    valid: Interval | None = None
    log: bool | None = None
    known: Calculation | None = None
    formula: Calculation | None = None

    levels: ClassVar[tuple[()]] = ()

    def __post_init__(self) -> None:
        _check_measurement(self)
        _check_calculation(self)
        lower, upper = check.interval((self.lower, self.upper), f"The limit on {self.name!r}")
        if lower == upper:
            statement = f"The limit on {self.name!r} needs a lower end, an upper end, or both with room between them."
            raise HitlboError(Message(statement, "needs-a-bound", "Give lower= or upper=.", name=self.name))
        self._set(lower=lower, upper=upper)
        _check_log(self, "limit", lower if upper is None else upper)


@dataclass(frozen=True, repr=False)
class Measured(Declaration):
    """A result that is recorded and modelled, but has no goal, such as the pH. List it among the objectives.

    A run waits for it only if a `formula` needs it.
    """

    name: str
    _: KW_ONLY
    unit: str | None = None
    valid: Interval | None = None
    log: bool | None = None

    goal: ClassVar[None] = None
    known: ClassVar[None] = None
    formula: ClassVar[None] = None
    levels: ClassVar[tuple[()]] = ()

    def __post_init__(self) -> None:
        _check_measurement(self)


Quantity = Objective | Limit | Measured
Response = Objective | Limit | Measured | Grade
"""Whatever can be listed among the objectives. Each has a name, unit, valid, log, known, formula and levels."""


def _check_calculation(item: Objective | Limit) -> None:
    if item.known is not None and item.formula is not None:
        statement = f"{item.name!r} has two formulas: one known beforehand, and one from results. Keep one."
        raise HitlboError(Message(statement, "bad-formula", name=item.name))
    item._set(
        known=None if item.known is None else checked_calculation(item.known, item.name),
        formula=None if item.formula is None else checked_calculation(item.formula, item.name),
    )


def _check_measurement(measured: Quantity) -> None:
    name = check.text(measured.name, "An objective's name")
    measured._set(
        name=name,
        unit=check.optional_text(measured.unit, f"The unit of {name!r}"),
        valid=None if measured.valid is None else check.interval(measured.valid, f"The possible values of {name!r}"),
        log=None if measured.log is None else check.flag(measured.log, f"log= of {name!r}"),
    )
    _check_log(measured, "highest possible value", measured.valid[1] if measured.valid else None)


def _check_log(measured: Quantity, what: str, value: float | None) -> None:
    if measured.log and value is not None and value <= 0:
        statement = (
            f"{measured.name!r} is on a log scale, which has only values above zero, but its {what} is {value:g}."
        )
        raise HitlboError(Message(statement, "log-needs-positive", "Change it, or drop log=True.", name=measured.name))
