"""What any run is expected to be worth, with every penalty applied once. Scores are logarithms."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hitlbo import tuning
from hitlbo.acquisition import cheap, eipv
from hitlbo.acquisition.cells import Cells, is_nondominated
from hitlbo.arrays import Floats, Indices, Mask
from hitlbo.model import Goals, Model, Surrogate

# A pending run is taken as nearly exact. With its real noise, a batch would pile up on one point.
_PENDING_VARIANCE = 1e-4
_BARRIER = 100
# In deviations: as poor as any run is likely to be.
_POOR = -2.0
# Cells multiply quickly with objectives, so a larger front is thinned for scoring.
_LARGEST_FRONT = {3: 150, 4: 60, 5: 30}
# Where a score has no formula, it is averaged over so many outcomes.
_OUTCOMES = 48
_LEAST_GAIN = 1e-4


@dataclass(frozen=True)
class Believer:
    """A kriging believer (Ginsbourger et al. 2010): a surrogate that takes pending runs to come out as predicted.

    Values are in the model's units, with a column for each of the goals' tasks.
    """

    model: Model
    surrogate: Surrogate
    reached: Floats  # the values to beat: the incumbent's, and those of pending primary runs within the limits
    glimpsed: Floats  # the primary's values at cheap runs
    reference: Floats

    @classmethod
    def of(cls, model: Model, surrogate: Surrogate | None = None, pseudo: Floats | None = None) -> Believer:
        """`surrogate` replaces the model's own, and `pseudo` adds points that count as tried."""
        goals, recipes, evidence = model.goals, model.recipes, model.evidence
        tried = model.means(recipes.points, surrogate) if surrogate else recipes.means
        surrogate = (surrogate or model.surrogate).for_search()
        cheap_points = model.in_present(evidence.points[evidence.source > 0])
        reached = tried[recipes.eligible]
        if pseudo is not None:
            reached = np.vstack([reached, _within_limits(goals, model.means(pseudo, surrogate))])
        # Until a run is within the limits, any run that is would be a gain, so the reference lies below them all.
        front = goals.scores(reached) if len(reached) else goals.scores(tried).min(axis=0, initial=_POOR)[None]
        glimpsed = _within_limits(goals, model.means(cheap_points[evidence.region.allows(cheap_points)], surrogate))
        believer = cls(model, surrogate, reached, glimpsed, goals.reference(front, tuning.LEAST_REFERENCE_MARGIN))
        # A suspect is not worth circling back to, as if its place were unexplored.
        settled = model.in_present(evidence.points[model.suspect.any(axis=1) & (evidence.source == 0)])
        if model.sites.features.contexts:
            # Today's shift is unknown, but it moves the incumbent too, so it is no reason to hope.
            settled = np.vstack([settled, recipes.points[recipes.incumbent[:1]]])
        return believer._sure_of(settled, model.needed) if len(settled) else believer

    @property
    def goals(self) -> Goals:
        return self.model.goals

    def expecting(self, points: Floats, source: int = 0) -> Believer:
        """As if these runs had come out as predicted."""
        values = _within_limits(self.goals, self.model.means(points, self.surrogate))
        believer = self._sure_of(points, self.read_on(source))
        if source:
            return replace(believer, glimpsed=np.vstack([self.glimpsed, values]))
        return replace(believer, reached=np.vstack([self.reached, values]))

    def read_on(self, source: int) -> Indices:
        evidence = self.model.evidence
        return evidence.tasks(source)[evidence.reported(source)] if source else self.model.needed

    def predict(self, points: Floats) -> tuple[Floats, Floats]:
        """The mean and covariance of all the members together."""
        return self._with_formulas(points, *self._forecast(points, self.model.needed))

    def value(self, points: Floats, exact: bool = False) -> Floats:
        """Of a primary run: its EIPV or, given priorities, its expected improvement in desirability.

        Unless `exact`, EIPV takes the objectives as uncorrelated, which is much quicker.
        """
        return self.value_of(points, *self._forecast(points, self.model.needed), exact)

    def value_of(self, points: Floats, mean: Floats, covariance: Floats, exact: bool = False) -> Floats:
        """`value`, from predictions of the needed tasks."""
        mean, covariance = self._with_formulas(points, mean, covariance)
        bold = covariance * self.model.sites.features.between(tuning.BOLDNESS) ** 2
        gain = self._desirable(mean, bold) if self.model.is_steered else self._eipv(mean, bold, self._cells, exact)
        return gain + self._risk(points, mean, covariance)

    def approximate_value(self, points: Floats, top: Floats) -> Floats:
        """The paper's Gaussian approximation of EIPV."""
        mean, covariance = self.predict(points)
        count = self.goals.count
        score = eipv.log_gaussian(self.goals.scores(mean), covariance[:, :count, :count], self._cells, top)
        return score + self._risk(points, mean, covariance)

    def shift_value(self, points: Floats, source: int, exact: bool = False) -> Floats:
        """EIPV of the move that a cheap reading would cause in the primary's mean, less the value of no move."""
        mean, covariance, shift = self._after_reading(points, source)
        cells = self._cells_with_glimpses
        gain = cheap.log_gain(self._eipv(mean, shift, cells, exact), eipv.improvement(self.goals.scores(mean), cells))
        return gain + self._risk(points, mean, covariance)

    def information(self, points: Floats, source: int, maxima: Floats) -> Floats:
        """What a reading tells of the best attainable value, for one objective."""
        mean, covariance, shift = self._after_reading(points, source)
        variance = covariance[:, 0, 0]
        nats = cheap.log_entropy(self.goals.scores(mean)[:, 0], np.sqrt(variance), shift[:, 0, 0] / variance, maxima)
        return nats + self._risk(points, mean, covariance)

    def beats_front(self, values: Floats) -> Mask:
        if self.model.is_steered:
            return (self._steering(values) > self._best_steering) & self.goals.within_limits(values)
        return (eipv.improvement(self.goals.scores(values), self._cells) > 0) & self.goals.within_limits(values)

    def optimistic_top(self, points: Floats) -> Floats:
        mean, covariance = self.predict(points)
        return (self.goals.scores(mean) + 3 * eipv.deviations(covariance)[:, : self.goals.count]).max(axis=0)

    def _forecast(self, points: Floats, tasks: Indices) -> tuple[Floats, Floats]:
        (mean,), (covariance,) = self.surrogate.forecast(points, tasks).pooled()
        return mean, covariance

    def _with_formulas(self, points: Floats, mean: Floats, covariance: Floats) -> tuple[Floats, Floats]:
        """From the needed tasks to the goals' tasks, by the moments of what is worked out."""
        if not self.model.evidence.is_formula.any():
            return mean, covariance
        values = self.model.completed(points, _outcomes(mean, covariance))
        apart = values - values.mean(axis=0)
        return values.mean(axis=0), np.einsum("spt,spu->ptu", apart, apart) / len(values)

    def _after_reading(self, points: Floats, source: int) -> tuple[Floats, Floats, Floats]:
        """The primary's mean and covariance now, and the part of that covariance which a reading would remove."""
        own, read = len(self.model.needed), self.read_on(source)
        mean, covariance = self._forecast(points, np.concatenate([self.model.needed, read]))
        shift = cheap.shift_covariance(covariance, self.surrogate.typical_noise(read))
        now = self._with_formulas(points, mean[:, :own], covariance[:, :own, :own])
        return *now, self._with_formulas(points, mean[:, :own], shift)[1]

    def _sure_of(self, points: Floats, tasks: Indices) -> Believer:
        expected = self.surrogate.means(points, tasks)
        return replace(self, surrogate=self.surrogate.condition(points, tasks, expected, _PENDING_VARIANCE))

    def _risk(self, points: Floats, mean: Floats, covariance: Floats) -> Floats:
        """The best is often right at a limit, where half of all runs would fail. The powers keep them inside."""
        within = self.goals.log_chance_within_limits(mean, eipv.deviations(covariance))
        # A grade says only which side of the edge a run is on, so that a miss teaches as much as a pass.
        is_graded = self.model.evidence.is_graded[self.goals.tasks[self.goals.count :]]
        caution = np.where(is_graded, tuning.GRADE_CAUTION, tuning.LIMIT_CAUTION)
        possible = self.model.feasibility.log_chance(points)
        # Once little is left to gain, no power would keep the search from the untried ground beyond an edge.
        doubtful = np.minimum(possible - np.log(tuning.FEASIBLE_FROM[0]), 0)
        return within @ caution + tuning.FEASIBILITY_CAUTION * possible + _BARRIER * doubtful

    def _eipv(self, mean: Floats, covariance: Floats, cells: Cells, exact: bool) -> Floats:
        count = self.goals.count
        mean, covariance = mean[:, :count], covariance[:, :count, :count]
        if exact and count - self.model.evidence.is_known[self.goals.tasks[:count]].sum() > 1:
            return eipv.log_exact(mean, covariance, cells, self.goals.targets)
        return eipv.log_independent(mean, eipv.deviations(covariance), cells, self.goals.targets)

    def _desirable(self, mean: Floats, covariance: Floats) -> Floats:
        gains = self._steering(_outcomes(mean, covariance)) - self._best_steering
        # The positive part, rounded so that it still falls where no outcome gains.
        return np.log((gains + np.hypot(gains, _LEAST_GAIN)).mean(axis=0) / 2 + 1e-300)

    def _steering(self, values: Floats) -> Floats:
        model, tasks = self.model, self.goals.tasks
        whole = np.zeros((*values.shape[:-1], len(model.evidence.outputs)))
        whole[..., tasks] = values
        return model.recipes.priorities.steering(model.lab_scores(model.outcomes.to_lab(whole)))

    @cached_property
    def _best_steering(self) -> float:
        return float(self._steering(self.reached).max(initial=0))

    @cached_property
    def _cells(self) -> Cells:
        return self._cells_beyond(self.reached)

    @cached_property
    def _cells_with_glimpses(self) -> Cells:
        return self._cells_beyond(np.vstack([self.reached, self.glimpsed]))

    def _cells_beyond(self, values: Floats) -> Cells:
        scores = self.goals.scores(values)
        front = scores[is_nondominated(scores) & (scores > self.reference).all(axis=1)]
        if len(front) > (most := _LARGEST_FRONT.get(self.goals.count, len(front))):
            # The latest stay, since they keep the runs of a batch apart.
            front = np.vstack([front[: -most // 2][:: -(-len(front) // (most // 2))], front[-most // 2 :]])
        return Cells.beyond(front, self.reference)


def _within_limits(goals: Goals, values: Floats) -> Floats:
    return values[goals.within_limits(values)]


def _outcomes(mean: Floats, covariance: Floats) -> Floats:
    """outcome x point x task: evenly spread draws from each point's normal distribution."""
    variances, directions = np.linalg.eigh(covariance)
    roots = (directions * np.sqrt(variances.clip(0))[:, None]) @ directions.swapaxes(1, 2)
    half = eipv.normal_draws(mean.shape[1], _OUTCOMES // 2)
    return mean + (roots @ np.vstack([half, -half]).T).transpose(2, 0, 1)
