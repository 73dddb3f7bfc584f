"""The incumbent: the best recipe tried, or the Pareto front, as the model predicts it in the present context.

This is the one meaning of "the best so far", for suggestions, tables, verdicts and charts.
"""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from hitlbo import tuning
from hitlbo.acquisition.cells import is_nondominated
from hitlbo.arrays import Floats, Indices, Mask
from hitlbo.model.priorities import Priorities

if TYPE_CHECKING:
    from hitlbo.model.model import Model

# An estimate this close to what was measured, as a share of the range, is shown as measured: a + b / results.
_SAME = (0.02, 0.15)


class Recipes:
    """The recipes run on the primary source, in order of their first results. Arrays have a row for each."""

    def __init__(self, model: Model) -> None:
        self._model, evidence = model, model.evidence
        points = model.judging.recipes(evidence.points[evidence.primary])
        _, first, group = np.unique(model.space.keys(points), return_index=True, return_inverse=True)
        self.of_primary: Indices = first.argsort().argsort()[group]
        self.first: Indices = evidence.primary[np.sort(first)]
        self.points = model.in_present(evidence.points[self.first])
        self.allowed = evidence.region.allows(self.points)

    @cached_property
    def means(self) -> Floats:
        """In the model's units, for each of the goals' tasks."""
        model = self._model
        if model.judging.is_plain:
            return model.means(self.points)
        return model.outcomes.to_model(np.median(self._draws, axis=0))[:, model.goals.tasks]

    @cached_property
    def counts(self) -> Indices:
        """recipe x output: the readings that are believed."""
        return self._total(self._believed).astype(int)

    @cached_property
    def averages(self) -> Floats:
        """recipe x output: the average of those readings, or NaN."""
        values = np.where(self._believed, self._model.evidence.values[self._model.evidence.primary], 0)
        return self._total(values) / np.where(self.counts, self.counts, np.nan)

    @cached_property
    def values(self) -> Floats:
        """recipe x output, in lab units: the estimate, or what was measured where the two all but agree."""
        model, evidence = self._model, self._model.evidence
        standard = np.full(self.averages.shape, np.nan)
        standard[:, model.goals.tasks] = self.means
        measured = model.outcomes.to_model(self.averages)
        sides = np.sign(self._total(evidence.sides[evidence.primary])) * evidence.direction
        same = _SAME[0] + _SAME[1] / max(len(evidence.primary), 1)
        # Of "<5", no more is known than that it is at least as good as 5.
        shown = (np.abs(measured - standard) <= same * model.outcomes.spans) | (sides * (standard - measured) > 0) & (
            sides > 0
        )
        values = np.where(shown, self.averages, model.outcomes.to_lab(standard))
        values[:, evidence.is_known] = evidence.known_values(self.points)
        # One run says little of a chance, or of other levels.
        is_estimated = evidence.is_graded | (not model.judging.is_plain)
        return np.where(is_estimated, model.predict_recipes(self.points).mean, values) if is_estimated.any() else values

    @cached_property
    def within_limits(self) -> Mask:
        """By what was measured, unless the model is sure otherwise, as in another lot; or else by the estimate."""
        model, goals = self._model, self._model.goals
        if goals.count == len(goals.tasks):
            return np.ones(len(self.points), dtype=bool)
        lab_goals, evidence = model.lab_goals, model.evidence
        # "<2" meets an upper limit of 2, and ">2" breaks it.
        measured = self.averages + 1e-6 * model.outcomes.spreads * self._total(evidence.sides[evidence.primary])
        measured = measured[:, goals.tasks]
        is_read = np.isfinite(measured[:, goals.count :]) & (not len(model.judging.across))
        chances = lab_goals.meets_limits(self._draws[..., goals.tasks]).mean(axis=0)
        least = np.where(is_read & model.judging.is_plain, 1 - tuning.SURE, 0.5)
        return np.logical_and.reduce((chances >= least) & (lab_goals.meets_limits(measured) | ~is_read), axis=1)

    @cached_property
    def eligible(self) -> Mask:
        """A recipe cannot be best on readings that are all suspect, or all of the kind "worse than"."""
        model, evidence = self._model, self._model.evidence
        objectives, rows = model.goals.tasks[: model.goals.count], evidence.primary
        read = self._total(np.isfinite(evidence.values[rows]))
        worse_than = (evidence.sides[rows] * evidence.direction)[:, objectives] < 0
        supported = self._total(self._believed[:, objectives] & ~(worse_than & np.isnan(model.goals.targets)))
        eligible = self.allowed & self.within_limits & ((supported > 0) | (read[:, objectives] == 0)).all(axis=1)
        if len(objectives) == 1 and evidence.is_graded[objectives[0]] and not len(model.judging.across):
            eligible &= self._has_top_grade(objectives[0], eligible)
        return eligible

    def _has_top_grade(self, output: int, among: Mask) -> Mask:
        """Whether a recipe has reached the best level that any has, if that is not the worst of all."""
        evidence, reached = self._model.evidence, np.full(len(self.first), -np.inf)
        levels = evidence.readings[evidence.primary, output] * evidence.direction[output] + (
            evidence.direction[output] < 0
        )
        np.fmax.at(reached, self.of_primary, levels)
        return reached >= reached[among].max(initial=1)

    @cached_property
    def incumbent(self) -> Indices:
        rows = np.flatnonzero(self.eligible)
        if not self._model.goals.count or not len(rows):
            return rows[:0]
        front = rows[is_nondominated(self._model.goals.scores(self.means[rows]))]
        return front[~self._is_outclassed(front)] if len(front) > 1 else front

    def _is_outclassed(self, front: Indices) -> Mask:
        """A hair's breadth in one objective does not make up for a clear loss in others."""
        model, scores = self._model, self.scores[front]
        objectives = model.goals.tasks[: model.goals.count]
        spreads = np.maximum(model.outcomes.spreads[objectives], 1e-300)
        # Over decades, a hair's breadth is a share of the value itself.
        hair = tuning.TIE * np.minimum(spreads, np.abs(self.values[front][:, objectives]))
        total = (scores / spreads).sum(axis=1)
        as_good = (scores[:, None] >= scores - hair).all(axis=2)
        return (as_good & (total[:, None] > total + tuning.LITTLE)).any(axis=0)

    @cached_property
    def scores(self) -> Floats:
        """recipe x objective: the values, turned so that more is better."""
        return self._model.lab_scores(self.values)

    @cached_property
    def reference(self) -> Floats:
        """Where the scores' Pareto volume is measured from. For one objective, that is the worst of them."""
        goals, scores = self._model.lab_goals, self.scores
        if not len(scores):
            return -3 * np.ones(goals.count)
        spread = np.nanstd(scores, axis=0)
        if goals.count == 1:
            return np.nanmin(scores, axis=0) - 1e-9 * spread
        return goals.reference(
            scores[self.eligible] if self.eligible.any() else scores, unit=np.where(spread, spread, 1)
        )

    @cached_property
    def priorities(self) -> Priorities:
        model = self._model
        front = self.scores[self.incumbent] if len(self.incumbent) else self.scores
        return Priorities.of(model.lab_goals, front, model.outcomes.spreads[model.goals.tasks[: model.goals.count]])

    @cached_property
    def _draws(self) -> Floats:
        return self._model.judged(self.points)

    @cached_property
    def _believed(self) -> Mask:
        evidence = self._model.evidence
        return (np.isfinite(evidence.values) & ~self._model.suspect)[evidence.primary]

    def _total(self, by_result: Floats | Mask) -> Floats:
        total = np.zeros((len(self.first), by_result.shape[1]))
        np.add.at(total, self.of_primary, by_result)
        return total
