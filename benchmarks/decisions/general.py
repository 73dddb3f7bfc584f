"""Conditions that work across substrates: the regret of their mean yield after 96 runs, beside a bandit's."""

from pathlib import Path

import numpy as np
import pandas as pd

import hitlbo as h

_BATCH, _RUNS, _BANDITS = 8, 96, 20
_SUBSTRATES = {
    "arylation_scope": ["electrophile", "nucleophile"],
    "amidation": ["nucleophile"],
    "deoxyfluorination": ["substrate"],
}


def figures(seed: int, data: Path) -> dict[str, float]:
    found = {}
    for name, substrate in _SUBSTRATES.items():
        table = pd.read_csv(data / f"{name}.csv", encoding="utf-8")
        recipe = [column for column in table.columns.drop("yield_pct") if column not in substrate]
        yields = table.pivot_table("yield_pct", recipe, substrate)
        regrets, rng = 1 - yields.mean(axis=1) / yields.mean(axis=1).max(), np.random.default_rng(seed)
        named = _recommended(table, substrate, seed)[recipe]
        found[f"{name}: hitlbo"] = named.merge(regrets.reset_index(name="regret"))["regret"].item()
        found[f"{name}: bandit"] = np.mean([regrets.iloc[_bandit(yields.to_numpy(), rng)] for _ in range(_BANDITS)])
    return found


def _recommended(table: pd.DataFrame, substrate: list[str], seed: int) -> pd.DataFrame:
    settings = list(table.columns.drop("yield_pct"))
    parameters = [
        (h.Across if name in substrate else h.Categorical)(name, list(table[name].unique())) for name in settings
    ]
    optimizer = h.Optimizer(parameters, [h.Objective("yield_pct", "max", unit="%")], seed=seed)
    for _ in range(_RUNS // _BATCH):
        optimizer.tell(optimizer.ask(_BATCH)[["id", *settings]].merge(table))
    return optimizer.recommend(1)


def _bandit(yields: np.ndarray, rng: np.random.Generator) -> int:
    """UCB1-Tuned (Auer et al. 2002) on random substrates, one run at a time. It names the best average."""
    count, total, squares = np.zeros((3, len(yields)))
    for run, first in zip(range(1, _RUNS + 1), np.resize(rng.permutation(len(yields)), _RUNS), strict=True):
        arm = first
        if count.all():
            mean, doubt = total / count, np.log(run) / count
            variance = squares / count - mean**2 + np.sqrt(2 * doubt)
            arm = (mean + np.sqrt(doubt * np.minimum(variance, 0.25))).argmax()
        value = rng.choice(yields[arm]) / 100
        count[arm], total[arm], squares[arm] = count[arm] + 1, total[arm] + value, squares[arm] + value**2
    return int((total / np.maximum(count, 1)).argmax())
