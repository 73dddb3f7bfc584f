"""What a call of `ask` orders, and its arguments checked against the campaign."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from hitlbo import limits
from hitlbo.errors import HitlboError, Message
from hitlbo.plates import check_size
from hitlbo.problem import Definition, Numeric, covers
from hitlbo.problem import values as check
from hitlbo.problem.names import resolve
from hitlbo.record.reruns import fingerprint
from hitlbo.telling.reading import read_settings

AIMS = ("best", "screen", "map", "window")
_LAYOUT = ("plate", "replicates", "controls", "blanks", "in_order", "empty_edge")


@dataclass
class Order:
    """The arguments of `ask`. Those that need no campaign to judge them are checked at once."""

    n: int | None = None
    source: Any = None
    fixed: Any = None
    shared: Any = None
    plate: int | None = None
    replicates: int = 1
    controls: Any = ()
    blanks: int = 0
    in_order: bool = False
    empty_edge: bool = False
    aim: str | None = None

    def __post_init__(self) -> None:
        self.n = None if self.n is None else batch_size(self.n)
        self.fixed = check.mapping({} if self.fixed is None else self.fixed, "The fixed settings") or None
        self.shared = _caps(self.shared) or None
        self.plate = None if self.plate is None else check_size(self.plate)
        self.replicates = check.whole(self.replicates, "The number of replicates", least=1)
        controls = [self.controls] if isinstance(self.controls, Mapping) else self.controls
        self.controls = () if controls is None else _one_or_more(controls, "The controls")
        self.blanks = check.whole(self.blanks, "The number of blanks", least=0)
        self.in_order = check.flag(self.in_order, "in_order=")
        self.empty_edge = check.flag(self.empty_edge, "empty_edge=")
        self.aim = None if self.aim is None else resolve(self.aim, AIMS, "an aim of a batch")
        if self.plate is None and (self.blanks or self.empty_edge):
            statement = "Blank wells and an empty edge need a plate."
            raise HitlboError(Message(statement, "needs-plate", "Give its size, as in plate=96."))

    @property
    def recipes(self) -> int:
        return self.n or 1

    @property
    def layout(self) -> dict[str, Any]:
        """The arguments that say how the recipes are laid out, unless they are at their defaults."""
        layout = {name: value for name, value in self._given().items() if name in _LAYOUT}
        return layout | (
            {"controls": [id for id in self.controls if not isinstance(id, Mapping)]} if self.controls else {}
        )

    @property
    def control_recipes(self) -> int:
        return sum(isinstance(control, Mapping) for control in self.controls)

    @property
    def digests(self) -> dict[str, str]:
        """A digest of each argument given, by which a later call for the same batch is compared."""
        return {name: fingerprint(value)[:8] for name, value in self._given().items()}

    def aim_in(self, definition: Definition) -> str:
        """The aim that was given, or else the campaign's own."""
        if self.aim == "best" and not definition.goals:
            statement = "This campaign has only limits, so no recipe is best."
            raise HitlboError(Message(statement, "no-goal", "Leave aim= out, or add an Objective with revise."))
        return self.aim or default_aim(definition)

    def allowed(self, definition: Definition) -> dict[str, list[Any]]:
        """The values that `fixed` leaves each parameter that it names."""
        allowed = {}
        for typed, given in (self.fixed or {}).items():
            name = resolve(typed, definition.parameter, "a parameter, so it cannot be fixed")
            if isinstance(given, tuple) and len(given) == 2 and isinstance(definition.parameter[name], Numeric):
                statement = f"{name} can be fixed at some values, but not within a range."
                raise HitlboError(Message(statement, "fixed-range", "List the values in square brackets."))
            listed = _one_or_more(given, f"The fixed values of {name}", limits.MAX_LEVELS) or (None,)
            values = [read_settings({name: value}, definition, "the fixed settings")[name] for value in listed]
            allowed[name] = list(dict.fromkeys(_in_range(name, value, definition) for value in values))
            if len(allowed[name]) > 1 and name not in definition.settings:
                raise HitlboError(f"{name} is recorded and never chosen, so it can be fixed at one value only.")
        return allowed

    def caps(self, definition: Definition) -> dict[str, int]:
        """The most distinct values of each parameter that `shared` names."""
        kind = "a parameter, so it cannot be shared"
        return {resolve(name, definition.parameter, kind): cap for name, cap in (self.shared or {}).items()}

    def _given(self) -> dict[str, Any]:
        return {f.name: getattr(self, f.name) for f in fields(self) if getattr(self, f.name) != f.default}


def default_aim(definition: Definition) -> str:
    return "best" if definition.goals else "window"


def batch_size(n: Any) -> int:
    size = check.whole(n, "The number of runs", least=1)
    if size > limits.MAX_BATCH:
        raise HitlboError(f"{size:,} runs is over the limit of {limits.MAX_BATCH:,} for one batch. Ask for fewer.")
    return size


def batch_name(batch: Any) -> str | None:
    if batch is None:
        return None
    return check.show(check.plain(batch)) if check.is_number(batch) else check.text(batch, "The name of a batch")


def _one_or_more(given: Any, what: str, most: int = limits.MAX_BATCH) -> tuple[Any, ...]:
    return check.one_or_more(given, what, most)


def _caps(shared: Any) -> dict[Any, int]:
    if isinstance(shared, Mapping):
        return {name: check.whole(cap, f"The most values of {name}", least=1) for name, cap in shared.items()}
    return dict.fromkeys(map(str, () if shared is None else _one_or_more(shared, "The shared settings")), 1)


def _in_range(name: str, value: Any, definition: Definition) -> Any:
    parameter = definition.parameter[name]
    if isinstance(parameter, Numeric) and not covers(parameter, value):
        statement = (
            f"{name} cannot be fixed at {check.show(value)}, outside its range of {check.show(parameter.low)} to "
            f"{check.show(parameter.high)}. Choose a value inside."
        )
        raise HitlboError(Message(statement, "fixed-outside", "Or widen the range with revise.", name=name))
    return value
