"""Rules that every suggestion obeys."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

from hitlbo.errors import HitlboError
from hitlbo.problem import values as check
from hitlbo.problem.declaration import Declaration
from hitlbo.problem.names import resolve
from hitlbo.problem.parameters import Categorical, Continuous, Numeric, Parameter


@dataclass(frozen=True, repr=False)
class Mixture(Declaration):
    """The named parameters add up to `total`. With `at_most`, no more than that many of them are above zero."""

    names: tuple[str, ...]
    _: KW_ONLY
    total: float = 1
    at_most: int | None = None

    def __post_init__(self) -> None:
        what = "The ingredients of a Mixture"
        self._set(
            names=tuple(check.text(name, what) for name in check.items(self.names, what)),
            total=check.positive(self.total, "The total of a Mixture"),
            at_most=None if self.at_most is None else check.whole(self.at_most, "at_most= of a Mixture", least=1),
        )
        check.distinct(self.names, what)
        if len(self.names) < 2:
            raise HitlboError(f"A Mixture needs at least two ingredients, and this one has only {self.names[0]!r}.")

    def breach(self, conditions: Mapping[str, Any]) -> str | None:
        """How these conditions break the rule, or None if they obey it."""
        amounts = [conditions[name] for name in self.names]
        if abs(sum(amounts) - self.total) > 1e-6 * self.total:
            return f"the ingredients sum to {sum(amounts):.7g}, not {self.total:g}"
        used = sum(amount != 0 for amount in amounts)
        return f"{used} ingredients are used" if self.at_most is not None and used > self.at_most else None


@dataclass(frozen=True, repr=False)
class Linear(Declaration):
    """The sum of weight × parameter stays within `lower` and `upper`."""

    weights: dict[str, float]
    _: KW_ONLY
    lower: float | None = None
    upper: float | None = None

    def __post_init__(self) -> None:
        given = check.mapping(self.weights, "The weights of a Linear constraint")
        weights = {name: check.number(weight, f"The weight of {name!r}") for name, weight in given.items()}
        lower, upper = check.interval((self.lower, self.upper), "A Linear constraint")
        if not any(weights.values()):
            raise HitlboError("A Linear constraint needs at least one weight that is not zero.")
        if lower is None and upper is None:
            raise HitlboError(f"The Linear constraint on {list(weights)} needs lower=, upper= or both.")
        self._set(weights=weights, lower=lower, upper=upper)

    def breach(self, conditions: Mapping[str, Any]) -> str | None:
        """How these conditions break the rule, or None if they obey it."""
        terms = [weight * conditions[name] for name, weight in self.weights.items()]
        total, slack = sum(terms), 1e-9 * max(map(abs, terms))
        obeyed = check.within(total + slack, self.lower, None) and check.within(total - slack, None, self.upper)
        return None if obeyed else f"the weighted sum is {total:.7g}"


@dataclass(frozen=True, repr=False)
class Forbidden(Declaration):
    """A combination never to suggest: a run is forbidden when it matches every entry.

    Each entry is a level, a list of levels, or an inclusive range `(low, high)` in round brackets.
    """

    conditions: dict[str, Any]

    def __post_init__(self) -> None:
        given = check.mapping(self.conditions, "The conditions of Forbidden")
        check.distinct(list(given), "The conditions of Forbidden")
        self._set(conditions={name: _forbidden(name, entry) for name, entry in given.items()})

    def breach(self, conditions: Mapping[str, Any]) -> str | None:
        """How these conditions break the rule, or None if they obey it."""
        matched = all(_matches(conditions.get(name), entry) for name, entry in self.conditions.items())
        return "this combination is forbidden" if matched else None


Constraint = Mixture | Linear | Forbidden

# Stands in for an open end of a forbidden range, so that both ends are always numbers.
_FAR = 1e300


def _forbidden(name: str, entry: Any) -> tuple[float, float] | list[Any]:
    what = f"The forbidden values of {name!r}"
    if isinstance(entry, tuple) and len(entry) == 2 and not any(isinstance(end, str | bool) for end in entry):
        low, high = check.interval(entry, what)
        return (-_FAR if low is None else low, _FAR if high is None else high)
    several = isinstance(entry, Iterable) and not isinstance(entry, str)
    levels = [check.level(level, what) for level in (check.items(entry, what) if several else [entry])]
    check.distinct(levels, what)
    return levels


def _matches(value: Any, entry: tuple[float, float] | list[Any]) -> bool:
    if isinstance(entry, tuple):
        return check.is_number(value) and entry[0] <= value <= entry[1]
    return value in entry


def bind_constraint(rule: Constraint, parameters: Mapping[str, Parameter]) -> Constraint:
    """The rule with its names and levels spelt as declared. Refuses one that does not fit the parameters."""

    def declared(name: str) -> Parameter:
        return parameters[resolve(name, parameters, f"a parameter, but {rule!r} names it")]

    def numeric(name: str) -> str:
        parameter = declared(name)
        if not isinstance(parameter, Numeric):
            raise HitlboError(f"{rule!r} adds up {name!r}, which is not a number that can be set. Leave it out.")
        if isinstance(rule, Mixture) and parameter.low < 0:
            raise HitlboError(f"{name!r} is an ingredient of {rule!r}, so its range cannot go below zero.")
        return parameter.name

    if isinstance(rule, Mixture):
        return replace(rule, names=tuple(map(numeric, rule.names)))
    if isinstance(rule, Linear):
        return replace(rule, weights={numeric(name): weight for name, weight in rule.weights.items()})
    return Forbidden({declared(name).name: _bind_entry(declared(name), e) for name, e in rule.conditions.items()})


def _bind_entry(parameter: Parameter, entry: Any) -> Any:
    name = parameter.name
    if isinstance(parameter, Categorical):
        if isinstance(entry, tuple):
            raise HitlboError(f"Forbidden gives a range for {name!r}, which has levels. List them in square brackets.")
        return [resolve(level, parameter.levels, f"a level of {name!r}, but Forbidden names it") for level in entry]
    if isinstance(parameter, Numeric):
        for value in entry:
            check.number(value, f"A forbidden value of {name!r}")
    if isinstance(parameter, Continuous) and parameter.step is None and isinstance(entry, list) and len(entry) == 2:
        raise HitlboError(
            f"Forbidden lists {entry} for {name!r}, which forbids just those two numbers. "
            f"For the range between them, use round brackets: {tuple(entry)}."
        )
    return entry
