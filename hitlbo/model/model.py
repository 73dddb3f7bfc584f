"""The one fitted model of a state of the record. `ask` and every insight share it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from threading import RLock
from typing import Any

import numpy as np

from hitlbo import tuning
from hitlbo.arrays import Floats, Indices, Mask
from hitlbo.model import fitting
from hitlbo.model.earlier import Digest, Lessons, digest
from hitlbo.model.evidence import Evidence
from hitlbo.model.feasibility import Feasibility
from hitlbo.model.goals import Goals
from hitlbo.model.incumbent import Recipes
from hitlbo.model.judging import Judging
from hitlbo.model.outcomes import Outcomes
from hitlbo.model.sites import AVERAGE_BLOCK, Sites
from hitlbo.model.surrogate import Estimate, Surrogate
from hitlbo.problem import Definition
from hitlbo.problem.earlier import Earlier
from hitlbo.problem.runs import Run
from hitlbo.space import Space


@dataclass
class _Memory:
    """The latest costly results, with what they came from. New pending runs, notes or priorities need no new fit."""

    fit: tuple[object, fitting.Fit] | None = None
    digest: tuple[object, Digest] | None = None


class Model:
    """Nothing is worked out until it is needed."""

    def __init__(
        self,
        definition: Definition,
        runs: Sequence[Run],
        earlier: Sequence[Earlier] = (),
        previous: Model | None = None,
        extra: Sequence[Mapping[str, Any]] = (),
        present: Mapping[str, Any] | None = None,
    ) -> None:
        self.definition, self.runs, self.earlier, self.lock = definition, runs, tuple(earlier), RLock()
        self._extra, self._present = extra, present
        self._memory: _Memory = previous._memory if previous else _Memory()
        self._fit: fitting.Fit | None = None
        self._fitting = RLock()
        self.remembered: dict[Any, Any] = {}

    def including(self, rows: Sequence[Mapping[str, Any]], present: Mapping[str, Any] | None = None) -> Model:
        """A model that has a place for these conditions, such as a new lot.

        It takes `present` as today's contexts, and as the only level of any `Across` that it names.
        """
        contexts = self.evidence.contexts
        met = {(name, run.conditions.get(name)) for name in contexts for run in self.evidence.runs}
        familiar = all(row.get(name) is None or (name, row[name]) in met for name in contexts for row in rows)
        coded = all(axis.knows(row[axis.name]) for axis in self.space.axes for row in rows if axis.name in row)
        if familiar and coded and contexts == contexts | dict(present or {}):
            return self
        return Model(self.definition, self.runs, self.earlier, self, rows, present)

    @cached_property
    def evidence(self) -> Evidence:
        return Evidence(self.definition, self.runs, self._extra, self._present)

    @property
    def space(self) -> Space:
        return self.evidence.space

    @cached_property
    def sites(self) -> Sites:
        if not self.earlier:
            return Sites(self.evidence)
        key, kept = (self.definition, self.earlier), self._memory.digest
        if kept is None or kept[0] != key:
            kept = self._memory.digest = key, digest(self.evidence, self.earlier, _mean_of)
        return Sites(self.evidence, Lessons(kept[1], self.space, self.evidence.contexts) if kept[1].lessons else None)

    def fitted(self, tick: Callable[[], None] = lambda: None) -> fitting.Fit:
        """`tick` is called at every step of the fit, so that the caller can show progress or cancel."""
        with self._fitting:
            if self._fit is None:
                key, kept = fitting.inputs(self.evidence, self.sites), self._memory.fit
                if kept is None or kept[0] != key:
                    kept = self._memory.fit = key, fitting.fit(self.evidence, self.sites, tick)
                self._fit = kept[1]
            return self._fit

    @cached_property
    def surrogate(self) -> Surrogate:
        return Surrogate.of(self.fitted().posterior, self.sites, self.fitted().scales)

    @cached_property
    def primary_surrogate(self) -> Surrogate:
        """As if there were no cheap source, but in the same units."""
        if not self.evidence.source.any():
            return self.surrogate
        fit = fitting.fit(self.evidence, self.sites, primary_only=True)
        return Surrogate(fit.posterior, self.sites, fit.scales, self.surrogate.units)

    @cached_property
    def suspect(self) -> Mask:
        """result x output: the readings that are very probably accidents, and what is worked out from them."""
        return (self.fitted().doubt > tuning.SUSPECT) @ self.evidence.rests_on.T

    @cached_property
    def outcomes(self) -> Outcomes:
        return Outcomes(self.evidence, self.surrogate.units, self.suspect)

    @cached_property
    def goals(self) -> Goals:
        """In the model's units."""
        return Goals(self.evidence, self.informed, self._edge_in_model_units)

    @cached_property
    def informed(self) -> Indices:
        """The goals' tasks: the objectives and limits of which anything is known. This needs no fit."""
        evidence, lessons = self.evidence, self.sites.lessons
        informed = evidence.is_informed.copy()
        if not len(evidence.primary):
            # With no result there is no scale, so only "more" and "less" mean anything.
            hinted = evidence.counts[1:].max(axis=0, initial=0) > 1
            hinted[lessons.outputs if lessons else []] = True
            informed |= hinted & np.array([isinstance(getattr(item, "goal", 0), str) for item in evidence.outputs])
        return np.flatnonzero(informed & ~evidence.is_recorded)

    @cached_property
    def lab_goals(self) -> Goals:
        """The same in lab units, negated for an objective to minimise."""
        return Goals(self.evidence, self.goals.tasks, partial(np.multiply, self.evidence.direction))

    def lab_scores(self, values: Floats) -> Floats:
        """From ... x output in lab units to ... x objective, of which more is better."""
        return self.lab_goals.scores((values * self.evidence.direction)[..., self.goals.tasks])

    @cached_property
    def is_steered(self) -> bool:
        """Whether priorities settle the trade-off. They need the scale that results give."""
        goals = self.goals
        return bool(
            goals.has_priorities and len(self.evidence.primary) and self.evidence.is_informed[goals.tasks].all()
        )

    @cached_property
    def needed(self) -> Indices:
        """The tasks from which the goals' tasks follow."""
        return np.flatnonzero(self.evidence.rests_on[self.informed].any(axis=0))

    @cached_property
    def judging(self) -> Judging:
        return Judging(self.evidence)

    @cached_property
    def recipes(self) -> Recipes:
        return Recipes(self)

    @cached_property
    def feasibility(self) -> Feasibility:
        return Feasibility(self.evidence)

    def rng(self) -> np.random.Generator:
        """Always the same stream, so that no table depends on which were asked for before it."""
        return np.random.default_rng(self.definition.seed)

    def in_present(self, points: Floats) -> Floats:
        if self.space.is_setting.all():
            return points
        points = points.copy()
        for name, value in self.evidence.contexts.items():
            points[:, self.space.column[name]] = self.space.axes[self.space.column[name]].code([value])[0]
        return points

    def means(self, points: Floats, surrogate: Surrogate | None = None) -> Floats:
        """In the model's units, for each of the goals' tasks."""
        if not len(points):
            return np.empty((0, len(self.informed)))
        return self.completed(points, (surrogate or self.surrogate).means(points, self.needed))

    def completed(self, points: Floats, values: Floats) -> Floats:
        """From ... x point x needed task to the goals' tasks, in the model's units, by working out the formulas."""
        if not self.evidence.is_formula.any():
            return values
        whole = np.zeros((*values.shape[:-1], len(self.evidence.outputs)))
        whole[..., self.needed] = values
        worked_out = self.outcomes.to_model(self.outcomes.filled(points, self.outcomes.to_lab(whole)))
        return np.where(self.evidence.is_formula, np.nan_to_num(worked_out), whole)[..., self.goals.tasks]

    def predict(self, points: Floats, source: int = 0, noise: bool = False) -> Estimate:
        """point x output, in lab units: the truth, or one new reading. NaN for an output with no reading there."""
        evidence = self.evidence
        parts = np.full((len(Estimate._fields), len(points), len(evidence.outputs)), np.nan)
        if len(points) and evidence.counts[source].any():
            estimate = self.surrogate.predict(points, evidence.tasks(source), noise)
            parts = np.where(evidence.counts[source] > 0, estimate if source else self.outcomes.kept(estimate), parts)
            if evidence.is_formula.any() and not source:
                parts = np.where(evidence.is_formula, self._summarised(self._readings(points, noise)), parts)
        known = evidence.known_values(points)
        parts[..., evidence.is_known] = known, 0 * known, known, known
        return Estimate(*parts)

    def predict_recipes(self, points: Floats) -> Estimate:
        """As `predict`, for recipes as they are judged."""
        return self.predict(points) if self.judging.is_plain else self._summarised(self.judged(points))

    def sample(self, points: Floats, block: float | Floats = AVERAGE_BLOCK) -> Floats:
        """What the true values could be: draw x point x output, in lab units. Each draw is one truth in every call."""
        return self.outcomes.filled(points, self._sampler(points, block).clip(*self.outcomes.ends))

    def judged(self, points: Floats) -> Floats:
        """As `sample`, for recipes as they are judged: across levels, and over their tolerances."""
        return self.judging.judged(self.sample, points)

    @cached_property
    def noise(self) -> Floats:
        """draw x output: the standard deviation of a middling primary reading, in lab units."""
        by_member = self.surrogate.noise(self.evidence.tasks(0))
        return np.tile(by_member, (-(-tuning.DRAWS // len(by_member)), 1))

    @cached_property
    def left_out(self) -> Estimate:
        """result x output: each primary reading as predicted without its recipe, replicates and all."""
        evidence, fit = self.evidence, self.fitted()
        estimate = self.surrogate.leave_out(evidence.recipe[fit.result], self.rng())
        tables = np.full((len(estimate), *evidence.values.shape), np.nan)
        primary = (task := fit.posterior.data.task) < len(evidence.outputs)
        tables[:, fit.result[primary], task[primary]] = np.array(estimate)[:, primary]
        return self.outcomes.kept(Estimate(*tables))

    @cached_property
    def _sampler(self) -> Callable[..., Floats]:
        return self.surrogate.sampler(self.evidence.tasks(0), tuning.DRAWS, self.rng())

    def _readings(self, points: Floats, noise: bool) -> Floats:
        truth = self.sample(points)
        errors = noise * self.noise[:, None] * self.rng().standard_normal(truth[:, :1].shape)
        return self.outcomes.filled(points, (truth + errors).clip(*self.outcomes.ends))

    def _summarised(self, draws: Floats) -> Estimate:
        low, middle, high = np.quantile(draws, [0.05, 0.5, 0.95], axis=0)
        parts = np.where(self.evidence.is_graded, draws.mean(axis=0), middle), draws.std(axis=0), low, high
        return Estimate(*np.where(self.evidence.is_informed, parts, np.nan))

    def _edge_in_model_units(self, values: Floats) -> Floats:
        """A reference or a limit. With no reading there is no scale."""
        return np.where(self.evidence.is_informed, self.outcomes.to_model(values), np.nan)


def _mean_of(evidence: Evidence) -> Callable[[Floats], Floats]:
    fit = fitting.fit(evidence, sites := Sites(evidence))
    return partial(Surrogate.of(fit.posterior, sites, fit.scales).means, tasks=evidence.tasks(0))
