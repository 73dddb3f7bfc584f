"""What counts as better. Values are turned so that more is better, in model units or in lab units."""

from collections.abc import Callable

import numpy as np

from hitlbo.acquisition import eipv
from hitlbo.acquisition.cells import is_nondominated
from hitlbo.acquisition.normal import log_chance_between
from hitlbo.arrays import Floats, Indices, Mask
from hitlbo.model.evidence import Evidence

# With no reference given, it lies this share of the range below the front's worst value.
_REFERENCE_MARGIN = 0.1
# A value at a limit is within it, whatever the rounding.
_ROUNDING = 1e-9


class Goals:
    """`tasks` lists the objectives and then the limits of which anything is known. The methods take a column for each.

    `turn` takes a row of lab values, one for every output, to the units of these goals.
    """

    def __init__(self, evidence: Evidence, tasks: Indices, turn: Callable[[Floats], Floats]) -> None:
        self.tasks = tasks
        self.count = int((tasks < len(evidence.objectives)).sum())
        self.objectives = [evidence.objectives[output] for output in tasks[: self.count]]

        def turned(attribute: str) -> Floats:
            return turn(evidence.declared(attribute))[tasks]

        self.targets = turned("goal")[: self.count]
        self._given_reference = self.scores(turned("reference"))
        self.good = self.scores(turned("good"))
        self.weights = np.array([item.weight or 1.0 for item in self.objectives])
        self.has_priorities = any(item.good is not None or item.weight is not None for item in self.objectives)
        lower, upper = turned("lower")[self.count :], turned("upper")[self.count :]
        self._lower = np.nan_to_num(lower - _ROUNDING * np.abs(lower), nan=-np.inf, neginf=-np.inf)
        self._upper = np.nan_to_num(upper + _ROUNDING * np.abs(upper), nan=np.inf)

    def scores(self, values: Floats) -> Floats:
        """The objectives alone, each as something to maximise."""
        return eipv.fold(values[..., : self.count], self.targets)

    def meets_limits(self, values: Floats) -> Mask:
        """A column for each limit."""
        limited = values[..., self.count :]
        return (limited >= self._lower) & (limited <= self._upper)

    def meets_specification(self, values: Floats) -> Mask:
        """Within the limits, and at least as good as every declared reference."""
        return self.within_limits(values) & ~np.logical_or.reduce(self.scores(values) < self._given_reference, axis=-1)

    def within_limits(self, values: Floats) -> Mask:
        return np.logical_and.reduce(self.meets_limits(values), axis=-1)

    def log_chance_within_limits(self, mean: Floats, sd: Floats) -> Floats:
        """A column for each limit."""
        if self.count == len(self.tasks):
            return np.zeros((len(mean), 0))
        return log_chance_between(mean[:, self.count :], sd[:, self.count :], self._lower, self._upper)

    def reference(self, scores: Floats, least_margin: float = 0, unit: float | Floats = 1) -> Floats:
        """Where Pareto volume is measured from: as declared, or else just below the front of `scores`."""
        front = scores[is_nondominated(scores)]
        # One point has no range, so `unit`, a standard deviation, stands in.
        span = np.ptp(front, axis=0)
        margin = np.where(span > 1e-6 * unit, np.maximum(_REFERENCE_MARGIN * span, least_margin), unit)
        return np.where(np.isfinite(self._given_reference), self._given_reference, front.min(axis=0) - margin)

    def of_use(self, scores: Floats) -> Mask:
        """Better than every declared reference."""
        return ~np.logical_or.reduce(scores <= self._given_reference, axis=-1)

    def optimistic(self, values: Floats, reach: Floats) -> Floats:
        """Each value moved by up to `reach` towards what is wanted: upwards, to its target, or inside its limit."""
        wanted = np.hstack(
            [
                np.tile(np.nan_to_num(self.targets, nan=np.inf), (len(values), 1)),
                values[:, self.count :].clip(self._lower, self._upper),
            ]
        )
        return wanted.clip(values - reach, values + reach)

    def on_front(self, values: Floats) -> Mask:
        """The best row, or the Pareto front, among those within limits."""
        front = self.within_limits(values)
        front[front] = is_nondominated(self.scores(values[front]))
        return front
