"""Optuna's GP sampler."""

from typing import Any

import numpy as np
import optuna
import pandas as pd
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution

from benchmarks.players.peer import Peer, ends
from hitlbo.labs import Lab
from hitlbo.problem import Categorical, Discrete

MOST_ORDINAL_LEVELS = 12


class OptunaPlayer(Peer):
    """`GPSampler` with its defaults: ten random runs, then log EI or log EHVI.

    Categories are categorical distributions. A table's numeric column with a few levels is an integer distribution
    over their ranks; one with many is a continuous range. Optuna cannot be confined to a table, so a proposal that is
    off it, or already measured, becomes the nearest unmeasured row in the unit cube, and Optuna is told the conditions
    of that row. Within a batch, earlier proposals are running trials.
    """

    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        sampler = optuna.samplers.GPSampler(seed=lab.seed)
        self.study = optuna.create_study(directions=["maximize"] * len(lab.objectives), sampler=sampler)
        self.distributions = {parameter.name: _distribution(parameter) for parameter in lab.parameters}
        self.ranked = {parameter.name: parameter.values for parameter in lab.parameters if _is_ordinal(parameter)}

    def propose(self, n: int) -> pd.DataFrame:
        trials = [self.study.ask(self.distributions) for _ in range(n)]
        for trial in trials:  # `tell` adds each again, as it was run
            self.study.tell(trial, state=optuna.trial.TrialState.FAIL)
        runs = pd.DataFrame([trial.params for trial in trials])
        for name, values in self.ranked.items():
            runs[name] = np.take(values, runs[name])
        return runs if self.lab.candidates is None else self._nearest_rows(runs)

    def tell(self, results: pd.DataFrame) -> None:
        super().tell(results)
        for run, gains in zip(results[self.names].to_dict("records"), self.gains(results), strict=True):
            params = run | {name: values.index(run[name]) for name, values in self.ranked.items()}
            trial = optuna.trial.create_trial(params=params, distributions=self.distributions, values=list(gains))
            self.study.add_trial(trial)

    def _nearest_rows(self, runs: pd.DataFrame) -> pd.DataFrame:
        rows = self.unmeasured().sample(frac=1, random_state=self.rng)  # shuffled, so that ties favour no level
        points = self.encode(rows)
        chosen: list[int] = []
        for point in self.encode(runs):
            distances = np.linalg.norm(points - point, axis=1)
            distances[chosen] = np.inf
            chosen.append(int(distances.argmin()))
        return rows.iloc[chosen]


def _is_ordinal(parameter: Any) -> bool:
    return isinstance(parameter, Discrete) and len(parameter.values) <= MOST_ORDINAL_LEVELS


def _distribution(parameter: Any) -> BaseDistribution:
    if isinstance(parameter, Categorical):
        return CategoricalDistribution(parameter.levels)
    if _is_ordinal(parameter):
        return IntDistribution(0, len(parameter.values) - 1)
    return FloatDistribution(*ends(parameter), step=None if isinstance(parameter, Discrete) else parameter.step)
