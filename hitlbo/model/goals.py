"""What counts as better, on the primary source's standardised scale."""

import numpy as np

from hitlbo.acquisition import eipv
from hitlbo.acquisition.cells import is_nondominated
from hitlbo.acquisition.normal import log_chance_between
from hitlbo.arrays import Floats, Mask
from hitlbo.model.evidence import Evidence

# With no reference given, it lies this share of the range below the front's worst value.
_REFERENCE_MARGIN = 0.1


class Goals:
    """An objective or limit with no primary reading yet is left out, so the others are used at once.

    `tasks` lists the objectives and then the limits that remain. The methods take a column for each of `tasks`.
    """

    def __init__(self, evidence: Evidence) -> None:
        known = evidence.counts[0] > 0
        self.tasks = np.flatnonzero(known)
        self.count = int(known[: len(evidence.objectives)].sum())
        self.objectives = [item for item, is_known in zip(evidence.objectives, known, strict=False) if is_known]

        def standard(attribute: str) -> Floats:
            given = [getattr(item, attribute, None) for item in evidence.outputs]
            numbers = np.array([None if isinstance(value, str) else value for value in given], dtype=float)
            return evidence.standardise(numbers)[self.tasks]

        self.targets = standard("goal")[: self.count]
        self._given_reference = self.scores(standard("reference"))
        self._lower = np.nan_to_num(standard("lower")[self.count :], nan=-np.inf)
        self._upper = np.nan_to_num(standard("upper")[self.count :], nan=np.inf)
        ends = np.array([item.valid or (None, None) for item in evidence.outputs], dtype=float).T
        ends = evidence.standardise(np.where(np.isnan(ends), [[-np.inf], [np.inf]], ends))
        self._valid = np.sort(ends[:, self.tasks], axis=0)

    def scores(self, values: Floats) -> Floats:
        """The objectives alone, each as something to maximise."""
        return eipv.fold(values[..., : self.count], self.targets)

    def within_limits(self, values: Floats) -> Mask:
        limited = values[..., self.count :]
        return np.logical_and.reduce((limited >= self._lower) & (limited <= self._upper), axis=-1)

    def log_chance_within_limits(self, mean: Floats, sd: Floats) -> Floats:
        if self.count == len(self.tasks):
            return np.zeros(len(mean))
        return log_chance_between(mean[:, self.count :], sd[:, self.count :], self._lower, self._upper).sum(axis=1)

    def reference(self, scores: Floats, least_margin: float = 0) -> Floats:
        """Where Pareto volume is measured from: as declared, or else just below the front of `scores`."""
        front = scores[is_nondominated(scores)]
        # One point has no range, so a standard deviation stands in.
        span = np.ptp(front, axis=0)
        below_front = front.min(axis=0) - np.where(span > 1e-6, np.maximum(_REFERENCE_MARGIN * span, least_margin), 1)
        return np.where(np.isnan(self._given_reference), below_front, self._given_reference)

    def of_use(self, values: Floats) -> Mask:
        """Better than every declared reference."""
        return ~np.logical_or.reduce(self.scores(values) <= self._given_reference, axis=1)

    def optimistic(self, values: Floats, reach: Floats) -> Floats:
        """Each value moved by up to `reach` towards what is wanted: upwards, to its target, or inside its limit."""
        wanted = np.hstack(
            [
                np.tile(np.nan_to_num(self.targets, nan=np.inf), (len(values), 1)),
                values[:, self.count :].clip(self._lower, self._upper),
            ]
        )
        return wanted.clip(values - reach, values + reach)

    def attainable(self, values: Floats) -> Floats:
        """Values clipped to their valid ranges, which the model does not know of."""
        return values.clip(*self._valid)

    def on_front(self, values: Floats) -> Mask:
        """The best row, or the Pareto front, among those within limits."""
        front = self.within_limits(values)
        front[front] = is_nondominated(self.scores(values[front]))
        return front
