"""Rules that keep a total between two ends: mixtures, weighted sums, stocks and known limits."""

from dataclasses import dataclass, field

import numpy as np

from hitlbo.arrays import Floats, Indices
from hitlbo.problem import Limit, Linear, Mixture, Stocks
from hitlbo.space.axes import SLACK, NumberAxis
from hitlbo.space.space import Space

_NUDGE = 1e-6


@dataclass(frozen=True, kw_only=True)
class Sum:
    """lower <= weights . amounts[columns] <= upper. A mixture has at most `at_most` of those other than zero."""

    columns: Indices
    weights: Floats
    lower: float
    upper: float
    at_most: int | None = None
    forgives_slips: bool = True

    def terms(self, amounts: Floats) -> Floats:
        return amounts[:, self.columns] * self.weights

    def slopes(self, amounts: Floats) -> Floats:
        """point x column: the derivatives of the total."""
        return np.broadcast_to(self.weights, (len(amounts), len(self.columns)))

    def reach(self, spans: Floats) -> float:
        """The size of the total, by which to compare the shortfalls of different rules."""
        return float(np.abs(self.weights) @ spans[self.columns]) or 1

    def shortfall(self, amounts: Floats, slip: float = 0) -> Floats:
        """What must be added to each total: zero within rounding, or within `slip` of the size of its terms."""
        terms = self.terms(amounts)
        total = terms.sum(axis=1)
        gap = total.clip(self.lower, self.upper) - total
        allowance = SLACK * np.abs(terms).max(axis=1, initial=0)
        if slip and self.forgives_slips:
            allowance = slip * np.abs(terms).sum(axis=1)
        return np.where(np.abs(gap) <= allowance, 0, gap)


@dataclass(frozen=True, kw_only=True)
class CalculatedSum(Sum):
    """Its terms are the weighted `names`, some of them formulas. `columns` are the numbers that they depend on."""

    names: tuple[str, ...]
    space: Space = field(repr=False)

    def terms(self, amounts: Floats) -> Floats:
        calculator, terms = self.space.calculator(amounts), np.empty((len(amounts), len(self.names)))
        for place, name in enumerate(self.names):
            terms[:, place] = calculator.value(name)
        return np.where(np.isfinite(terms), terms, np.nan) * self.weights

    def reach(self, spans: Floats) -> float:
        return max(abs(end) for end in (self.lower, self.upper) if np.isfinite(end)) or 1

    def slopes(self, amounts: Floats) -> Floats:
        """By forward differences, all in one evaluation."""
        nudged = np.repeat(amounts[None], 1 + len(self.columns), axis=0)
        for place, column in enumerate(self.columns, start=1):
            axis = self.space.axes[column]
            assert isinstance(axis, NumberAxis)
            size = np.maximum(amounts[:, column], axis.low) if axis.log else axis.high - axis.low or 1
            nudged[place, :, column] += _NUDGE * size
        totals = self.terms(np.vstack(list(nudged))).sum(axis=1).reshape(len(nudged), -1)
        return np.nan_to_num((totals[1:] - totals[0]) / (nudged[1:] - amounts).sum(axis=2)).T


def as_sum(rule: Mixture | Linear | Stocks | Limit, space: Space) -> Sum:
    if isinstance(rule, Mixture):
        columns, at_most = np.array([space.column[name] for name in rule.names]), rule.at_most or len(rule.names)
        return Sum(columns=columns, weights=np.ones(len(columns)), lower=rule.total, upper=rule.total, at_most=at_most)
    if isinstance(rule, Stocks):
        return _weighted({name: 1 / stock for name, stock in rule.concentrations.items()}, None, 1, space)
    if isinstance(rule, Limit):
        return _weighted({rule.name: 1}, rule.lower, rule.upper, space, forgives_slips=False)
    return _weighted({name: weight for name, weight in rule.weights.items() if weight}, rule.lower, rule.upper, space)


def _weighted(
    by_name: dict[str, float], lower: float | None, upper: float | None, space: Space, forgives_slips: bool = True
) -> Sum:
    weights = np.array(list(by_name.values()), dtype=float)
    lower, upper = -np.inf if lower is None else lower, np.inf if upper is None else upper
    if by_name.keys() <= space.column.keys():
        return Sum(
            columns=np.array([space.column[name] for name in by_name]), weights=weights, lower=lower, upper=upper
        )
    return CalculatedSum(
        columns=np.array([column for column in space.columns_behind(by_name) if not space.is_level[column]], dtype=int),
        weights=weights,
        lower=lower,
        upper=upper,
        forgives_slips=forgives_slips,
        names=tuple(by_name),
        space=space,
    )
