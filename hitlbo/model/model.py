"""The model of a campaign's results, read in lab units."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from threading import RLock
from typing import Any

import numpy as np
import pandas as pd

from hitlbo import gp
from hitlbo.acquisition.eipv import deviations
from hitlbo.arrays import Floats, Indices
from hitlbo.errors import HitlboError
from hitlbo.model.evidence import Evidence
from hitlbo.model.goals import Goals
from hitlbo.model.viability import Viability
from hitlbo.problem import Definition
from hitlbo.problem.earlier import Earlier
from hitlbo.problem.runs import Run
from hitlbo.space import Region

# The best of many untried runs hangs on the model's own scale of uncertainty, which is itself uncertain. So each draw
# has its own factor on that scale, from zero to this. benchmarks/calibration.py measures the outcome.
_MOST_DOUBT = 1.6


class Model:
    def __init__(
        self,
        definition: Definition,
        runs: Sequence[Run],
        earlier: Sequence[Earlier] = (),
        previous: Model | None = None,
        extra: Sequence[Mapping[str, Any]] = (),
    ) -> None:
        self.definition, self.runs, self.lock = definition, runs, RLock()
        self.remembered: dict[str, Any] = {}
        evidence = Evidence(definition, runs, extra)
        self.evidence, self.space, self.goals = evidence, evidence.space, Goals(evidence)
        self.primary = np.flatnonzero(evidence.source == 0)

    @cached_property
    def posterior(self) -> gp.Posterior:
        try:
            return self.evidence.fit()
        except gp.FIT_FAILURES as failure:
            raise HitlboError(f"The model could not be fitted ({failure}). Look for a mistyped value.") from failure

    @cached_property
    def region(self) -> Region:
        return Region(self.space, self.evidence.contexts)

    @cached_property
    def widening(self) -> Floats:
        """For each output, the factor on the model's deviations that makes its intervals honest.

        The model takes its fitted hyperparameters as certain, which makes it too sure while results are few.
        """
        return 1 + 6 / (self.evidence.counts[0] + 4)

    def rng(self) -> np.random.Generator:
        """Always the same stream, so that no table depends on which were asked for before it."""
        return np.random.default_rng(self.evidence.definition.seed)

    def means(self, points: Floats) -> Floats:
        """Standardised, for each of the goals' tasks."""
        return self.posterior.mean(self.space.features(points), self.goals.tasks)

    def viable(self, points: Floats) -> Floats:
        return points[self._viability.log_chance(self.space.features(points)) > np.log(0.5)]

    def draws(self, points: Floats, count: int) -> Floats:
        """What the true values could be, jointly: draw x point x task, standardised."""
        means = self.means(points)
        draws = self.posterior.sample(self.space.features(points), self.goals.tasks, count, self.rng())
        doubt = np.linspace(0, _MOST_DOUBT, count)[:, None, None]
        return self.goals.attainable(means + (draws - means) * doubt * self.widening[self.goals.tasks])

    def predictions(self, points: Floats, noise: bool = False) -> pd.DataFrame:
        """`<name>_mean` and `<name>_sd` for each objective; blank for one with no primary result."""
        evidence, tasks = self.evidence, self.goals.tasks
        mean, sd = np.full((2, len(points), len(evidence.outputs)), np.nan)
        if len(points) and len(tasks):
            means, covariance = self.posterior.predict(self.space.features(points), tasks)
            mean[:, tasks] = self.goals.attainable(means)
            sd[:, tasks] = np.sqrt(deviations(covariance) ** 2 + noise * self._typical_noise(tasks))
        mean, sd = evidence.in_lab_units(mean), sd * self.widening * np.abs(evidence.scale[0])
        column = {item.name: index for index, item in enumerate(evidence.outputs)}
        parts = (("mean", mean), ("sd", sd))
        names = evidence.definition.objective
        return pd.DataFrame({f"{name}_{part}": table[:, column[name]] for name in names for part, table in parts})

    def recipes(self, points: Floats) -> pd.DataFrame:
        """The parameters of each point, and its predictions."""
        conditions = pd.DataFrame(map(self.space.conditions, points), columns=list(self.space.column))
        return pd.concat([conditions.assign(**self.evidence.contexts), self.predictions(points)], axis=1)

    def _typical_noise(self, tasks: Indices) -> Floats:
        """The learned noise, or the error bars' where every result has one."""
        data = self.posterior.data
        readings = [self.posterior.noise[(data.task == task) & (data.side == 0)] for task in tasks]
        learned = self.posterior.hyper.noise[tasks]
        return np.array([np.median(own) if len(own) else other for own, other in zip(readings, learned, strict=True)])

    @cached_property
    def _viability(self) -> Viability:
        return Viability(self.evidence)
