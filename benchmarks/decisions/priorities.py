"""The regret in desirability of the one recipe that is named after 24 runs, by three ways of getting there."""

from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

import hitlbo as h
from benchmarks.problems import PROBLEMS
from hitlbo import labs
from hitlbo.arrays import Floats
from hitlbo.labs.coupling import WITH_PRIORITIES

_BATCH, _BATCHES, _SAMPLE = 2, 12, 20_000
# For each objective: useless at, good at, and its weight.
_PRIORITIES = {
    "reaction": [(item.reference, item.good, item.weight) for item in WITH_PRIORITIES],
    "vlmop3": [(-4, -0.3, 1), (-17, -15, 1), (-0.2, 0.05, 2)],
    "yield_cost": [(40, 95, 2), (0.2, 0.03, 1)],
}
_attainable: dict[str, float] = {}


def figures(seed: int, data: Path) -> dict[str, float]:
    return {
        f"{problem}: {way}": regret
        for problem in _PRIORITIES
        for way, regret in _regrets(problem, PROBLEMS[problem].lab(data, seed)).items()
    }


def _regrets(problem: str, lab: labs.Lab) -> dict[str, float]:
    useless, good, weights = np.transpose(_PRIORITIES[problem])
    names = [item.name for item in lab.objectives]
    declared = zip(lab.objectives, _PRIORITIES[problem], strict=True)
    stated = [replace(item, reference=low, good=high, weight=weight) for item, (low, high, weight) in declared]

    def desirability(values: Floats) -> Floats:
        return (((values - useless) / (good - useless)).clip(0, 1) ** (weights / weights.sum())).prod(axis=1)

    def truth(recipes: pd.DataFrame) -> float:
        return float(desirability(np.array([lab.truth(row) for row in recipes.to_dict("records")])).max())

    def played(objectives: list[h.Objective]) -> h.Optimizer:
        optimizer = lab.optimizer(objectives=objectives, budget=None)
        for _ in range(_BATCHES):
            runs = lab.measure(optimizer.ask(_BATCH))
            runs["score"] = desirability(runs[names].to_numpy())
            optimizer.tell(runs[["id", *(item.name for item in objectives)]])
        return optimizer

    afterwards = played([replace(item, good=None, weight=None) for item in stated])
    afterwards.revise(objectives=stated)
    named = {
        "priorities": played(stated).recommend(1),
        "picking afterwards": afterwards.recommend(1),
        "hand-made score": played([h.Objective("score", "max")]).recommend(1),
    }
    if problem not in _attainable:
        _attainable[problem] = truth(_recipes(lab))
    return {way: max(1 - truth(recipe) / _attainable[problem], 0) for way, recipe in named.items()}


def _recipes(lab: labs.Lab) -> pd.DataFrame:
    """All that can be run, or a fine grid of it."""
    if lab.candidates is not None:
        return lab.candidates

    def ticks(item: h.Continuous | h.Categorical) -> object:
        if isinstance(item, h.Categorical):
            return item.levels
        step = item.step or (item.high - item.low) / _SAMPLE ** (1 / len(lab.parameters))
        return np.arange(item.low, item.high + step / 2, step)

    return pd.DataFrame(product(*map(ticks, lab.parameters)), columns=[item.name for item in lab.parameters])
