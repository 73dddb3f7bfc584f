"""The incumbent: the best recipe tried, or the Pareto front, as the model predicts it in the present context.

This is the one meaning of "the best so far", for suggestions, tables, verdicts and charts.
"""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from hitlbo.acquisition.cells import is_nondominated
from hitlbo.arrays import Floats, Indices, Mask

if TYPE_CHECKING:
    from hitlbo.model.model import Model

# An estimate this close to what was measured, as a share of the range, is shown as measured.
_SAME = 0.02


class Recipes:
    """The recipes run on the primary source, in order of their first results. Arrays have a row for each."""

    def __init__(self, model: Model) -> None:
        self._model, evidence = model, model.evidence
        _, first, group = np.unique(evidence.recipe[evidence.primary], return_index=True, return_inverse=True)
        self.of_primary: Indices = first.argsort().argsort()[group]
        self.first: Indices = evidence.primary[np.sort(first)]
        self.points = model.in_present(evidence.points[self.first])
        self.allowed = evidence.region.allows(self.points)

    @cached_property
    def means(self) -> Floats:
        """In model units, for each of the goals' tasks."""
        return self._model.means(self.points)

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
        # Of "<5", no more is known than that it is at least as good as 5.
        shown = (np.abs(measured - standard) <= _SAME * model.spans) | (sides * (standard - measured) > 0) & (sides > 0)
        values = np.where(shown, self.averages, model.outcomes.to_lab(standard))
        values[:, evidence.is_known] = evidence.known_values(self.points)
        return values

    @cached_property
    def within_limits(self) -> Mask:
        """By what was measured, unless the model is sure otherwise, as in another lot; or else by the estimate."""
        model, goals = self._model, self._model.goals
        if goals.count == len(goals.tasks):
            return np.ones(len(self.points), dtype=bool)
        measured = model.outcomes.to_model(self.averages)[:, goals.tasks]
        # "<2" meets an upper limit of 2, and ">2" breaks it.
        measured += 1e-6 * self._total(model.evidence.sides[model.evidence.primary])[:, goals.tasks]
        hopeful = goals.optimistic(self.means, 1.3 * model.moments(self.points)[1][:, goals.tasks])
        return goals.within_limits(np.where(np.isnan(measured), self.means, measured)) & goals.within_limits(hopeful)

    @cached_property
    def eligible(self) -> Mask:
        """A recipe cannot be best on readings that are all suspect, or all of the kind "worse than"."""
        model, evidence = self._model, self._model.evidence
        objectives, rows = model.goals.tasks[: model.goals.count], evidence.primary
        read = self._total(np.isfinite(evidence.values[rows]))
        worse_than = (evidence.sides[rows] * evidence.direction)[:, objectives] < 0
        supported = self._total(self._believed[:, objectives] & ~(worse_than & np.isnan(model.goals.targets)))
        return self.allowed & self.within_limits & ((supported > 0) | (read[:, objectives] == 0)).all(axis=1)

    @cached_property
    def incumbent(self) -> Indices:
        rows = np.flatnonzero(self.eligible)
        if not self._model.goals.count or not len(rows):
            return rows[:0]
        return rows[is_nondominated(self._model.goals.scores(self.means[rows]))]

    @cached_property
    def _believed(self) -> Mask:
        evidence = self._model.evidence
        return (np.isfinite(evidence.values) & ~self._model.fit.suspect)[evidence.primary]

    def _total(self, by_result: Floats | Mask) -> Floats:
        total = np.zeros((len(self.first), by_result.shape[1]))
        np.add.at(total, self.of_primary, by_result)
        return total
