"""The one fitted model of a state of the record. `ask` and every insight share it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from threading import RLock
from typing import Any

import numpy as np

from hitlbo import gp
from hitlbo.acquisition.eipv import deviations
from hitlbo.arrays import Floats
from hitlbo.model import fitting
from hitlbo.model.calibration import draw_widths, widening, within_natural_ends
from hitlbo.model.earlier import Lessons, Summary, summarise
from hitlbo.model.evidence import Evidence
from hitlbo.model.feasibility import Feasibility
from hitlbo.model.goals import Goals
from hitlbo.model.incumbent import Recipes
from hitlbo.model.outcomes import Estimate, Outcomes
from hitlbo.model.sites import AVERAGE_BLOCK, NEW_BLOCK, Sites
from hitlbo.problem import Definition
from hitlbo.problem.earlier import Earlier
from hitlbo.problem.runs import Run
from hitlbo.space import Space


@dataclass
class _Memory:
    """The latest costly results, with what they came from. New pending runs or a new note need no new fit."""

    fit: tuple[object, fitting.Fit] | None = None
    summary: tuple[object, Summary] | None = None


class Model:
    """Nothing is worked out until it is needed. Only this package knows hyperparameters, transforms and calibration."""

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
        self.remembered: dict[str, Any] = {}

    def including(self, rows: Sequence[Mapping[str, Any]], present: Mapping[str, Any] | None = None) -> Model:
        """A model that has a place for these conditions, such as a new lot, and takes `present` as today's context."""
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
        key, kept = (self.definition, self.earlier), self._memory.summary
        if kept is None or kept[0] != key:
            kept = self._memory.summary = key, summarise(self.evidence, self.earlier, _mean_of)
        return Sites(self.evidence, Lessons(kept[1], self.space, self.evidence.contexts) if kept[1].campaigns else None)

    def fitted(self, tick: gp.Tick = lambda: None) -> fitting.Fit:
        """`tick` is called at every step of the fit, so that the caller can show progress or cancel."""
        with self._fitting:
            if self._fit is None:
                evidence, sites, kept = self.evidence, self.sites, self._memory.fit
                arrays = (sites.of_results, evidence.source, evidence.values, evidence.errors, evidence.sides)
                key = (self.definition, sites.features.contexts, [array.tobytes() for array in arrays], self.earlier)
                if kept is None or kept[0] != key:
                    kept = self._memory.fit = key, fitting.fit(evidence, sites.structure, sites.of_results, tick)
                self._fit = kept[1]
            return self._fit

    @property
    def fit(self) -> fitting.Fit:
        return self._fit or self.fitted()

    @property
    def posterior(self) -> gp.Posterior:
        return self.fit.posterior

    @property
    def outcomes(self) -> Outcomes:
        return self.fit.outcomes

    @cached_property
    def goals(self) -> Goals:
        """In model units. An output with no primary reading is left out, unless it is known or was taught."""
        evidence, lessons = self.evidence, self.sites.lessons
        tasks = (evidence.counts[0] > 0) | evidence.is_known
        if lessons and not len(evidence.primary):
            # With no result there is no scale, so only "more" and "less" mean anything.
            tasks[[own for own in lessons.outputs if isinstance(getattr(evidence.outputs[own], "goal", 0), str)]] = True
        return Goals(evidence, np.flatnonzero(tasks), self._edge_in_model_units)

    @cached_property
    def lab_goals(self) -> Goals:
        """The same in lab units, negated for an objective to minimise."""
        return Goals(self.evidence, self.goals.tasks, partial(np.multiply, self.evidence.direction))

    @cached_property
    def recipes(self) -> Recipes:
        return Recipes(self)

    @cached_property
    def feasibility(self) -> Feasibility:
        return Feasibility(self.evidence)

    @cached_property
    def spans(self) -> Floats:
        """The range of each output's believed primary readings, in model units, and at least one deviation."""
        evidence = self.evidence
        values = np.where(evidence.is_known | self.fit.suspect, self._with_known(evidence.points), evidence.values)
        values = self.outcomes.to_model(values[evidence.primary])
        return np.fmax(np.fmax.reduce(values, initial=-np.inf) - np.fmin.reduce(values, initial=np.inf), 1)

    @cached_property
    def widening(self) -> Floats:
        """For each output, the factor on the posterior's deviations that makes its ranges honest."""
        return widening(self.evidence.counts[0])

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

    def means(self, points: Floats) -> Floats:
        """In model units, for each of the goals' tasks."""
        return self.posterior.mean(self.sites(points), self.goals.tasks)

    def noise(self, source: int = 0) -> Floats:
        """The variance of one reading of each output, in model units: as learned, or as the error bars have it."""
        posterior, data = self.posterior, self.fit.data
        ordinary = (data.side == 0) & (posterior.noise < gp.IGNORED_VARIANCE)
        own = [(task, posterior.noise[ordinary & (data.task == task)]) for task in self.evidence.tasks(source)]
        typical = [np.median(variances) if len(variances) else posterior.hyper.noise[task] for task, variances in own]
        return np.array(typical) * ~self.evidence.is_known

    def moments(self, points: Floats, source: int = 0, noise: bool = False) -> tuple[Floats, Floats]:
        """The mean and calibrated deviation (point x output, model units) of the truth, or of one new reading."""
        sites = self.sites(points, NEW_BLOCK if noise else AVERAGE_BLOCK)
        mean, covariance = self.posterior.predict(sites, self.evidence.tasks(source))
        variance = (deviations(covariance) ** 2 + (self.noise(source) if noise else 0)) * self.widening**2
        return mean, np.sqrt(variance + self.fit.misfit.variance(sites, mean))

    def predict(self, points: Floats, source: int = 0, noise: bool = False) -> Estimate:
        """point x output, in lab units. NaN for an output with no reading on this source."""
        evidence, known = self.evidence, self._with_known(points)
        if not len(points) or not evidence.counts[source].any():
            return Estimate(known, 0 * known, known, known)
        estimate = self.outcomes.estimate(*self.moments(points, source, noise), source)
        read, others = evidence.counts[source] > 0, (known, 0 * known, known, known)
        return Estimate(*(np.where(read, part, other) for part, other in zip(estimate, others, strict=True)))

    def sample(self, points: Floats, count: int) -> Floats:
        """What the true values could be, jointly: draw x point x output, in lab units."""
        tasks, means = self.goals.tasks, self.means(points)
        draws = self.posterior.sample(sites := self.sites(points), tasks, count, self.rng())
        calibration = self.moments(points)[1][:, tasks] / deviations(self.posterior.predict(sites, tasks)[1])
        factors = draw_widths(self.sites.features, count)[:, None, None] * calibration
        standard = np.zeros((count, len(points), len(self.evidence.outputs)))
        standard[..., tasks] = means + (draws - means) * factors
        readings = np.where(self.fit.suspect, np.nan, self.evidence.values)[self.evidence.primary]
        is_percent = np.array([item.unit == "%" for item in self.evidence.outputs])
        values = within_natural_ends(self.outcomes.to_lab(standard), readings, is_percent)
        return np.where(self.evidence.is_known, self._with_known(points), values)

    def _with_known(self, points: Floats) -> Floats:
        """point x output, NaN for those that are measured."""
        values = np.full((len(points), len(self.evidence.outputs)), np.nan)
        values[:, self.evidence.is_known] = self.evidence.known_values(points)
        return values

    def _edge_in_model_units(self, values: Floats) -> Floats:
        """A reference or a limit. Zero is infinitely far on a log scale, and with no reading there is no scale."""
        standard = np.where(self.outcomes.log[0] & (values <= 0), -np.inf * self.evidence.direction, 0)
        standard += self.outcomes.to_model(values)
        return np.where((self.evidence.counts[0] > 0) | self.evidence.is_known, standard, np.nan)


def _mean_of(evidence: Evidence) -> Callable[[Floats], Floats]:
    sites = Sites(evidence)
    posterior = fitting.fit(evidence, sites.structure, sites.of_results, lambda: None).posterior
    return lambda points: posterior.mean(sites(points), evidence.tasks(0))
