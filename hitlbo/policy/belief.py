"""A model together with its Pareto front: what any run is expected to be worth."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hitlbo import gp
from hitlbo.acquisition import cheap, eipv
from hitlbo.acquisition.cells import Cells
from hitlbo.arrays import Floats, Indices, Mask
from hitlbo.model import Goals

# Scores take the uncertainty as this many times the model's: with only numbers, and with only categories.
# An untried level can be far better than any tried one, more often than a Gaussian allows.
_BOLDNESS = (1.15, 1.6)
# In standard deviations. An early front is narrow, and a reference close under it would keep the search there.
_LEAST_REFERENCE_MARGIN = 0.5
# A pending run is taken as nearly exact. With its real noise, a batch would pile up on one point.
_PENDING_VARIANCE = 1e-4
# The best is often right at a limit, where half of all runs would break it. This power keeps them inside.
_LIMIT_CAUTION = 3
# Cells multiply quickly with objectives, so a larger front is thinned for scoring.
_LARGEST_FRONT = {3: 150, 4: 60, 5: 30}


@dataclass(frozen=True)
class Belief:
    """Scores are logarithms. With noise the front is that of the model's means, not of the readings."""

    posterior: gp.Posterior
    goals: Goals
    primary_means: Floats  # at each site run or planned on the primary source
    other_means: Floats  # the primary's means at the sites of cheap runs
    reference: Floats

    @classmethod
    def of(cls, posterior: gp.Posterior, goals: Goals, outputs: int) -> Belief:
        data = posterior.data
        means = posterior.mean(data.sites, goals.tasks)
        on_primary = np.isin(np.arange(len(means)), data.site[data.task < outputs])
        allowed = on_primary & goals.within_limits(means)
        # Until a run is within the limits, any run that is would be a gain, so the reference lies below them all.
        scores = goals.scores(means[allowed]) if allowed.any() else goals.scores(means).min(axis=0)[None]
        reference = goals.reference(scores, _LEAST_REFERENCE_MARGIN)
        return cls(posterior, goals, means[on_primary], means[~on_primary], reference)

    def expecting(self, sites: Floats, tasks: Indices, on_primary: bool) -> Belief:
        """As if these runs had come out as predicted. No mean moves, so only the uncertainty and the front change."""
        predicted = self.posterior.mean(sites, np.concatenate([self.goals.tasks, tasks]))
        means, readings = np.hsplit(predicted, [len(self.goals.tasks)])
        posterior = self.posterior.condition(gp.Measurements.on_grid(sites, tasks, readings, _PENDING_VARIANCE))
        if on_primary:
            return replace(self, posterior=posterior, primary_means=np.vstack([self.primary_means, means]))
        return replace(self, posterior=posterior, other_means=np.vstack([self.other_means, means]))

    def value(self, sites: Floats, exact: bool = False) -> Floats:
        """EIPV of a primary run. Unless `exact`, the objectives are taken as uncorrelated, which is much quicker."""
        return self.value_of(*self.posterior.predict(sites, self.goals.tasks), exact)

    def value_of(self, mean: Floats, covariance: Floats, exact: bool = False) -> Floats:
        """`value`, from predictions already made."""
        count = self.goals.count
        boldness = self.posterior.structure.features.between(_BOLDNESS)
        score = self._eipv(mean[:, :count], covariance[:, :count, :count] * boldness**2, self._cells, exact)
        return score + _LIMIT_CAUTION * self.goals.log_chance_within_limits(mean, eipv.deviations(covariance))

    def approximate_value(self, sites: Floats, top: Floats) -> Floats:
        """The paper's Gaussian approximation of `value`."""
        mean, covariance = self.posterior.predict(sites, self.goals.tasks)
        count = self.goals.count
        score = eipv.log_gaussian(self.goals.scores(mean), covariance[:, :count, :count], self._cells, top)
        return score + _LIMIT_CAUTION * self.goals.log_chance_within_limits(mean, eipv.deviations(covariance))

    def beats_front(self, means: Floats) -> Mask:
        return (eipv.improvement(self.goals.scores(means), self._cells) > 0) & self.goals.within_limits(means)

    def optimistic_top(self, sites: Floats) -> Floats:
        mean, covariance = self.posterior.predict(sites, self.goals.tasks)
        return (self.goals.scores(mean) + 3 * eipv.deviations(covariance)[:, : self.goals.count]).max(axis=0)

    def shift_value(self, sites: Floats, tasks: Indices, exact: bool = False) -> Floats:
        """EIPV of the move that a cheap reading would cause in the primary's mean, less the value of no move."""
        mean, sd, shift = self.after_reading(sites, tasks)
        count, cells = self.goals.count, self._cells_of_all_sites
        with_shift = self._eipv(mean[:, :count], shift[:, :count, :count], cells, exact)
        gain = cheap.log_gain(with_shift, eipv.improvement(self.goals.scores(mean), cells))
        return gain + _LIMIT_CAUTION * self.goals.log_chance_within_limits(mean, sd)

    def information(self, sites: Floats, tasks: Indices, maxima: Floats) -> Floats:
        """What a reading tells of the best attainable value, for one objective."""
        mean, sd, shift = self.after_reading(sites, tasks)
        nats = cheap.log_entropy(self.goals.scores(mean)[:, 0], sd[:, 0], shift[:, 0, 0] / sd[:, 0] ** 2, maxima)
        return nats + _LIMIT_CAUTION * self.goals.log_chance_within_limits(mean, sd)

    def after_reading(self, sites: Floats, tasks: Indices) -> tuple[Floats, Floats, Floats]:
        """The primary's mean and deviation now, and the part of its covariance that reading `tasks` would remove."""
        known = len(self.goals.tasks)
        mean, covariance = self.posterior.predict(sites, np.concatenate([self.goals.tasks, tasks]))
        shift = cheap.shift_covariance(covariance, self.posterior.hyper.noise[tasks] + gp.NOISE_FLOOR)
        return mean[:, :known], eipv.deviations(covariance)[:, :known], shift

    def _eipv(self, mean: Floats, covariance: Floats, cells: Cells, exact: bool) -> Floats:
        if exact:
            return eipv.log_exact(mean, covariance, cells, self.goals.targets)
        return eipv.log_independent(mean, eipv.deviations(covariance), cells, self.goals.targets)

    @cached_property
    def _cells(self) -> Cells:
        return self._cells_beyond(self.primary_means)

    @cached_property
    def _cells_of_all_sites(self) -> Cells:
        return self._cells_beyond(np.vstack([self.primary_means, self.other_means]))

    def _cells_beyond(self, means: Floats) -> Cells:
        front = self.goals.scores(means[self.goals.on_front(means)])
        front = front[(front > self.reference).all(axis=1)]
        if len(front) > (most := _LARGEST_FRONT.get(self.goals.count, len(front))):
            # The latest stay, since they keep the runs of a batch apart.
            front = np.vstack([front[: -most // 2][:: -(-len(front) // (most // 2))], front[-most // 2 :]])
        return Cells.beyond(front, self.reference)
