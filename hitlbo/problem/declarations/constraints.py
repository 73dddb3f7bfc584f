"""Rules that every suggestion obeys."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

from hitlbo.errors import HitlboError, Message
from hitlbo.problem import values as check
from hitlbo.problem.declarations.combinations import Choices, checked_combination, matches
from hitlbo.problem.declarations.declaration import Declaration
from hitlbo.problem.declarations.objectives import Limit
from hitlbo.problem.declarations.parameters import Continuous, Numeric, Parameter, bind_choices
from hitlbo.problem.declarations.stock_binding import bind_stocks
from hitlbo.problem.declarations.stocks import Stocks, solutions_of, taken_by
from hitlbo.problem.formulas.derived import Derived
from hitlbo.problem.names import listing, resolve
from hitlbo.problem.wording import between, combination_in_words


@dataclass(frozen=True, repr=False)
class Mixture(Declaration):
    """The named parameters add up to `total`. With `at_most`, no more than that many of them are above zero."""

    names: tuple[str, ...]
    _: KW_ONLY
    total: float = 1
    at_most: int | None = None

    def __post_init__(self) -> None:
        what = "The ingredients of a mixture"
        self._set(
            names=tuple(check.text(name, what) for name in check.items(self.names, what)),
            total=check.positive(self.total, "The total of a mixture"),
            at_most=None
            if self.at_most is None
            else check.whole(self.at_most, "The most ingredients at once", least=1),
        )
        check.distinct(self.names, what)
        if len(self.names) < 2:
            raise HitlboError(f"A mixture needs at least two ingredients, and this one has only {self.names[0]!r}.")

    def in_words(self) -> str:
        most = f", with at most {self.at_most} of them used" if self.at_most else ""
        return f"{' + '.join(self.names)} is {self.total:g}{most}"

    def breach(self, conditions: Mapping[str, Any]) -> str | None:
        """How these conditions break the rule, or None if they obey it."""
        amounts = [check.amount(conditions.get(name)) for name in self.names]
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
        given = check.mapping(self.weights, "The weights of a sum")
        weights = {name: check.number(weight, f"The weight of {name!r}") for name, weight in given.items()}
        lower, upper = check.interval((self.lower, self.upper), "A weighted sum")
        if not any(weights.values()):
            raise HitlboError("A weighted sum needs at least one weight that is not zero.")
        if lower is None and upper is None:
            statement = f"The weighted sum of {listing(weights)} needs a lower end, an upper end or both."
            raise HitlboError(Message(statement, "needs-a-bound", "Give lower= or upper=."))
        self._set(weights=weights, lower=lower, upper=upper)

    def in_words(self) -> str:
        terms = (f"{name}" if weight == 1 else f"{weight:g} × {name}" for name, weight in self.weights.items())
        return f"{' + '.join(terms).replace('+ -', '− ')} is {between(self.lower, self.upper)}"

    def breach(self, conditions: Mapping[str, Any]) -> str | None:
        """How these conditions break the rule, or None if they obey it."""
        terms = [weight * check.amount(conditions.get(name)) for name, weight in self.weights.items()]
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
        self._set(conditions=checked_combination(self.conditions, "The forbidden values"))

    def in_words(self) -> str:
        return f"never {combination_in_words(self.conditions)}"

    def breach(self, conditions: Mapping[str, Any]) -> str | None:
        """How these conditions break the rule, or None if they obey it."""
        return "this combination is forbidden" if matches(self.conditions, conditions) else None


Constraint = Mixture | Linear | Forbidden | Stocks
Rule = Constraint | Limit


# As a share of a sum: about what rounding each term to two digits can cost.
_ROUNDING = 0.01


def is_slip(rule: Constraint, values: Mapping[str, Any]) -> bool:
    """Whether a run misses a sum by so little that it counts as obeying, as three shares of 33.3% do."""
    if isinstance(rule, Forbidden):
        return False
    if isinstance(rule, Stocks):
        return (1 - _ROUNDING) * taken_by(rule, values) <= rule.volume
    weights = rule.weights if isinstance(rule, Linear) else dict.fromkeys(rule.names, 1.0)
    terms = [weight * check.amount(values.get(name)) for name, weight in weights.items()]
    total, slack = sum(terms), _ROUNDING * sum(map(abs, terms))
    if isinstance(rule, Mixture):
        return abs(total - rule.total) <= slack and sum(map(bool, terms)) <= (rule.at_most or len(terms))
    return check.within(total + slack, rule.lower, None) and check.within(total - slack, None, rule.upper)


def named_by(rule: Rule) -> list[str]:
    """The parameters and formulas that a constraint or a known limit is about."""
    if isinstance(rule, Limit):
        return [rule.name]
    if isinstance(rule, Stocks):
        return [*rule.concentrations, *dict.fromkeys(each.choice for each in solutions_of(rule) if each.choice)]
    if isinstance(rule, Forbidden):
        return list(rule.conditions)
    return list(rule.names if isinstance(rule, Mixture) else rule.weights)


def bind_constraint(rule: Constraint, declared: Mapping[str, Parameter | Derived]) -> Constraint:
    """The rule with its names and levels spelt as declared. Refuses one that does not fit the parameters."""
    owner = f"the rule “{rule.in_words()}”"

    def named(name: str) -> Parameter | Derived:
        return declared[resolve(name, declared, f"a parameter, but {owner} names it")]

    def numeric(name: str) -> str:
        item = named(name)
        if isinstance(rule, Linear) and isinstance(item, Numeric | Derived):
            return item.name
        if not isinstance(item, Numeric):
            raise HitlboError(f"{name!r} is not a number that can be set, but {owner} adds it up. Leave it out.")
        if item.low < 0:
            raise HitlboError(f"{name!r} is an ingredient in {owner}, so its range cannot go below zero.")
        return item.name

    if isinstance(rule, Mixture):
        return replace(rule, names=tuple(map(numeric, rule.names)))
    if isinstance(rule, Linear):
        return replace(rule, weights={numeric(name): weight for name, weight in rule.weights.items()})
    if isinstance(rule, Stocks):
        return bind_stocks(rule, list(map(numeric, rule.concentrations)), declared)
    return Forbidden({named(name).name: _banned(named(name), c, owner) for name, c in rule.conditions.items()})


def _banned(item: Parameter | Derived, choices: Choices, owner: str) -> Choices:
    if isinstance(item, Derived):
        return bind_choices(Continuous(item.name, 0, 1), choices, owner)
    return bind_choices(item, choices, owner)
