"""The one fitted model of a state of the record. `ask` and every insight share it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from threading import RLock
from typing import Any

import numpy as np

from hitlbo import gp, tuning
from hitlbo.arrays import Floats, Mask
from hitlbo.model import fitting
from hitlbo.model.earlier import Lessons, Summary, summarise
from hitlbo.model.evidence import Evidence
from hitlbo.model.feasibility import Feasibility
from hitlbo.model.goals import Goals
from hitlbo.model.incumbent import Recipes
from hitlbo.model.sites import AVERAGE_BLOCK, Sites
from hitlbo.model.surrogate import Estimate, Surrogate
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

    def fitted(self, tick: Callable[[], None] = lambda: None) -> fitting.Fit:
        """`tick` is called at every step of the fit, so that the caller can show progress or cancel."""
        with self._fitting:
            if self._fit is None:
                evidence, sites, kept = self.evidence, self.sites, self._memory.fit
                arrays = (sites.of_results, evidence.source, evidence.values, evidence.errors, evidence.sides)
                key = (self.definition, sites.features.contexts, [array.tobytes() for array in arrays], self.earlier)
                if kept is None or kept[0] != key:
                    kept = self._memory.fit = key, fitting.fit(evidence, sites, tick)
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
        """result x output: the readings that are very probably accidents."""
        return self.fitted().doubt > tuning.SUSPECT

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
    def believed(self) -> Floats:
        """primary result x output, in lab units: the readings but the suspects, and the values that are known."""
        evidence = self.evidence
        values = np.where(evidence.is_known | self.suspect, self._with_known(evidence.points), evidence.values)
        return values[evidence.primary]

    @cached_property
    def spreads(self) -> Floats:
        """For each output, the largest believed reading less the smallest, in lab units."""
        return _ranges(self.believed)

    @cached_property
    def spans(self) -> Floats:
        """The spreads in the model's units, and at least one deviation."""
        return np.maximum(_ranges(self.to_model(self.believed)), 1)

    @cached_property
    def ends(self) -> Floats:
        """2 x output: the lowest and highest true value. They are declared, or are a sign that the readings keep."""
        least, most = np.fmin.reduce(self.believed, initial=np.inf), np.fmax.reduce(self.believed, initial=-np.inf)
        is_percent = np.array([item.unit == "%" for item in self.evidence.outputs]) & (most <= 100)
        highest = np.select([(most <= 0) & (least < 0), is_percent], [0, 100], np.inf)
        declared = np.array([item.valid or (None, None) for item in self.evidence.outputs], dtype=float).T
        return np.where(np.isnan(declared), [np.where(least >= 0, 0, -np.inf), highest], declared)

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

    def to_model(self, values: Floats) -> Floats:
        """Primary values, with a column for each output, from lab units."""
        return self._units.to_model(values)

    def to_lab(self, values: Floats) -> Floats:
        return self._units.to_lab(values).clip(*self.ends)

    def means(self, points: Floats) -> Floats:
        """In the model's units, for each of the goals' tasks."""
        return self.surrogate.means(points, self.goals.tasks)

    def predict(self, points: Floats, source: int = 0, noise: bool = False) -> Estimate:
        """point x output, in lab units: the truth, or one new reading. NaN for an output with no reading there."""
        evidence, known = self.evidence, self._with_known(points)
        exact = Estimate(known, 0 * known, known, known)
        if not len(points) or not evidence.counts[source].any():
            return exact
        estimate = self.surrogate.predict(points, evidence.tasks(source), noise)
        estimate = estimate if source else _clipped(estimate, self.ends)
        read = evidence.counts[source] > 0
        return Estimate(*(np.where(read, part, other) for part, other in zip(estimate, exact, strict=True)))

    def sample(self, points: Floats, block: float | Floats = AVERAGE_BLOCK) -> Floats:
        """What the true values could be: draw x point x output, in lab units. Each draw is one truth in every call."""
        values = self._sampler(points, block).clip(*self.ends)
        return np.where(self.evidence.is_known, self._with_known(points), values)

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
        return _clipped(Estimate(*tables), self.ends)

    @cached_property
    def _units(self) -> gp.Scale:
        return self.surrogate.units.each(lambda field: field[: len(self.evidence.outputs)])

    @cached_property
    def _sampler(self) -> Callable[..., Floats]:
        return self.surrogate.sampler(self.evidence.tasks(0), tuning.DRAWS, self.rng())

    def _with_known(self, points: Floats) -> Floats:
        """point x output, NaN for those that are measured."""
        values = np.full((len(points), len(self.evidence.outputs)), np.nan)
        values[:, self.evidence.is_known] = self.evidence.known_values(points)
        return values

    def _edge_in_model_units(self, values: Floats) -> Floats:
        """A reference or a limit. With no reading there is no scale."""
        return np.where((self.evidence.counts[0] > 0) | self.evidence.is_known, self.to_model(values), np.nan)


def _ranges(values: Floats) -> Floats:
    return np.maximum(np.fmax.reduce(values, initial=-np.inf) - np.fmin.reduce(values, initial=np.inf), 0)


def _clipped(estimate: Estimate, ends: Floats) -> Estimate:
    return Estimate(estimate.mean.clip(*ends), estimate.sd, estimate.low.clip(*ends), estimate.high.clip(*ends))


def _mean_of(evidence: Evidence) -> Callable[[Floats], Floats]:
    fit = fitting.fit(evidence, sites := Sites(evidence))
    return partial(Surrogate.of(fit.posterior, sites, fit.scales).means, tasks=evidence.tasks(0))
