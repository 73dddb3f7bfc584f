"""What any run is expected to be worth, with every penalty applied once. Scores are logarithms."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from hitlbo import tuning
from hitlbo.acquisition import cheap, eipv
from hitlbo.acquisition.cells import Cells, is_nondominated
from hitlbo.arrays import Floats, Indices, Mask
from hitlbo.model import Goals, Model, Surrogate

# A pending run is taken as nearly exact. With its real noise, a batch would pile up on one point.
_PENDING_VARIANCE = 1e-4
_BARRIER = 100
# Cells multiply quickly with objectives, so a larger front is thinned for scoring.
_LARGEST_FRONT = {3: 150, 4: 60, 5: 30}


@dataclass(frozen=True)
class Believer:
    """A kriging believer (Ginsbourger et al. 2010): a surrogate that takes pending runs to come out as predicted."""

    model: Model
    surrogate: Surrogate
    reached: Floats  # the scores to beat: the incumbent's, and those of pending primary runs within the limits
    glimpsed: Floats  # the primary's scores at cheap runs
    reference: Floats

    @classmethod
    def of(cls, model: Model, surrogate: Surrogate | None = None, pseudo: Floats | None = None) -> Believer:
        """`surrogate` replaces the model's own, and `pseudo` adds points that count as tried."""
        goals, recipes, evidence = model.goals, model.recipes, model.evidence
        tried = surrogate.means(recipes.points, goals.tasks) if surrogate else recipes.means
        surrogate = (surrogate or model.surrogate).for_search()
        means = partial(surrogate.means, tasks=goals.tasks)
        cheap_points = model.in_present(evidence.points[evidence.source > 0])
        reached = goals.scores(tried[recipes.eligible])
        if pseudo is not None:
            reached = np.vstack([reached, _scores_within_limits(goals, means(pseudo))])
        # Until a run is within the limits, any run that is would be a gain, so the reference lies below them all.
        front = reached if len(reached) else goals.scores(tried).min(axis=0, initial=0)[None]
        glimpsed = _scores_within_limits(goals, means(cheap_points[evidence.region.allows(cheap_points)]))
        believer = cls(model, surrogate, reached, glimpsed, goals.reference(front, tuning.LEAST_REFERENCE_MARGIN))
        # A suspect is not worth circling back to, as if its place were unexplored.
        settled = model.in_present(evidence.points[model.suspect.any(axis=1) & (evidence.source == 0)])
        if model.sites.features.contexts:
            # Today's shift is unknown, but it moves the incumbent too, so it is no reason to hope.
            settled = np.vstack([settled, recipes.points[recipes.incumbent[:1]]])
        return believer._sure_of(settled, goals.tasks) if len(settled) else believer

    @property
    def goals(self) -> Goals:
        return self.model.goals

    def expecting(self, points: Floats, source: int = 0) -> Believer:
        """As if these runs had come out as predicted."""
        scores = _scores_within_limits(self.goals, self.means(points))
        believer = self._sure_of(points, self.read_on(source))
        if source:
            return replace(believer, glimpsed=np.vstack([self.glimpsed, scores]))
        return replace(believer, reached=np.vstack([self.reached, scores]))

    def read_on(self, source: int) -> Indices:
        evidence = self.model.evidence
        return evidence.tasks(source)[evidence.reported(source)] if source else self.goals.tasks

    def means(self, points: Floats) -> Floats:
        return self.surrogate.means(points, self.goals.tasks)

    def predict(self, points: Floats, tasks: Indices | None = None) -> tuple[Floats, Floats]:
        """The mean and covariance of all the members together."""
        (mean,), (covariance,) = self.surrogate.forecast(points, self.goals.tasks if tasks is None else tasks).pooled()
        return mean, covariance

    def value(self, points: Floats, exact: bool = False) -> Floats:
        """EIPV of a primary run. Unless `exact`, the objectives are taken as uncorrelated, which is much quicker."""
        mean, covariance = self.predict(points)
        bold = covariance * self.model.sites.features.between(tuning.BOLDNESS) ** 2
        return self._eipv(mean, bold, self._cells, exact) + self._risk(points, mean, covariance)

    def approximate_value(self, points: Floats, top: Floats) -> Floats:
        """The paper's Gaussian approximation of `value`."""
        mean, covariance = self.predict(points)
        count = self.goals.count
        score = eipv.log_gaussian(self.goals.scores(mean), covariance[:, :count, :count], self._cells, top)
        return score + self._risk(points, mean, covariance)

    def shift_value(self, points: Floats, source: int, exact: bool = False) -> Floats:
        """EIPV of the move that a cheap reading would cause in the primary's mean, less the value of no move."""
        mean, covariance, shift = self.after_reading(points, source)
        cells = self._cells_with_glimpses
        gain = cheap.log_gain(self._eipv(mean, shift, cells, exact), eipv.improvement(self.goals.scores(mean), cells))
        return gain + self._risk(points, mean, covariance)

    def information(self, points: Floats, source: int, maxima: Floats) -> Floats:
        """What a reading tells of the best attainable value, for one objective."""
        mean, covariance, shift = self.after_reading(points, source)
        variance = covariance[:, 0, 0]
        nats = cheap.log_entropy(self.goals.scores(mean)[:, 0], np.sqrt(variance), shift[:, 0, 0] / variance, maxima)
        return nats + self._risk(points, mean, covariance)

    def after_reading(self, points: Floats, source: int) -> tuple[Floats, Floats, Floats]:
        """The primary's mean and covariance now, and the part of that covariance which a reading would remove."""
        own, read = len(self.goals.tasks), self.read_on(source)
        mean, covariance = self.predict(points, np.concatenate([self.goals.tasks, read]))
        noise = self.surrogate._noise_at(np.zeros(1), read).mean(axis=(0, 1))
        return mean[:, :own], covariance[:, :own, :own], cheap.shift_covariance(covariance, noise)

    def beats_front(self, means: Floats) -> Mask:
        return (eipv.improvement(self.goals.scores(means), self._cells) > 0) & self.goals.within_limits(means)

    def optimistic_top(self, points: Floats) -> Floats:
        mean, covariance = self.predict(points)
        return (self.goals.scores(mean) + 3 * eipv.deviations(covariance)[:, : self.goals.count]).max(axis=0)

    def _sure_of(self, points: Floats, tasks: Indices) -> Believer:
        expected = self.surrogate.means(points, tasks)
        return replace(self, surrogate=self.surrogate.condition(points, tasks, expected, _PENDING_VARIANCE))

    def _risk(self, points: Floats, mean: Floats, covariance: Floats) -> Floats:
        """The best is often right at a limit, where half of all runs would fail. The powers keep them inside."""
        within = self.goals.log_chance_within_limits(mean, eipv.deviations(covariance))
        possible = self.model.feasibility.log_chance(points)
        # Once little is left to gain, no power would keep the search from the untried ground beyond an edge.
        doubtful = np.minimum(possible - np.log(tuning.FEASIBLE_FROM[0]), 0)
        return tuning.LIMIT_CAUTION * within + tuning.FEASIBILITY_CAUTION * possible + _BARRIER * doubtful

    def _eipv(self, mean: Floats, covariance: Floats, cells: Cells, exact: bool) -> Floats:
        count = self.goals.count
        mean, covariance = mean[:, :count], covariance[:, :count, :count]
        if exact and count - self.model.evidence.is_known[self.goals.tasks[:count]].sum() > 1:
            return eipv.log_exact(mean, covariance, cells, self.goals.targets)
        return eipv.log_independent(mean, eipv.deviations(covariance), cells, self.goals.targets)

    @cached_property
    def _cells(self) -> Cells:
        return self._cells_beyond(self.reached)

    @cached_property
    def _cells_with_glimpses(self) -> Cells:
        return self._cells_beyond(np.vstack([self.reached, self.glimpsed]))

    def _cells_beyond(self, scores: Floats) -> Cells:
        front = scores[is_nondominated(scores) & (scores > self.reference).all(axis=1)]
        if len(front) > (most := _LARGEST_FRONT.get(self.goals.count, len(front))):
            # The latest stay, since they keep the runs of a batch apart.
            front = np.vstack([front[: -most // 2][:: -(-len(front) // (most // 2))], front[-most // 2 :]])
        return Cells.beyond(front, self.reference)


def _scores_within_limits(goals: Goals, means: Floats) -> Floats:
    return goals.scores(means[goals.within_limits(means)])
