"""Cheap readings that were really taken. Each seed sees its own part of a table, and so has its own best row."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from hitlbo import Objective, Source, labs
from hitlbo.problem.molecules import described

_BUDGET, _SHARE_SEEN, _MOST_ROWS, _COMPONENTS = 21, 0.7, 800, 8
_PAIR, _RECIPE = ["electrophile", "nucleophile"], ["ligand", "base", "solvent"]


@dataclass(frozen=True)
class Screen:
    """`table` gives the settings, the `result` and a column for each of the cheap `readings`."""

    table: Callable[[Path, np.random.Generator], pd.DataFrame]
    goal: str
    readings: tuple[str, ...]
    cost: float = 0.1

    def lab(self, reading: str | None, data: Path, seed: int) -> labs.Lab:
        rng = np.random.default_rng([seed, 2])
        whole = self.table(data, rng)
        seen = whole.sample(min(int(_SHARE_SEEN * len(whole)), _MOST_ROWS), random_state=rng)
        table = seen.drop(columns=list(set(self.readings) - {reading}))
        sources = [Source("primary", primary=True), Source("cheap", cost=self.cost, fidelity=0.5)]
        cheap = {"sources": sources, "readings": {"cheap": {"result": reading}}} if reading else {}
        return labs.replay(table, [Objective("result", self.goal)], budget=_BUDGET, seed=seed, **cheap)


def _frameworks(data: Path, _: np.random.Generator) -> pd.DataFrame:
    table = pd.read_csv(data / "cof_xe_kr.csv", encoding="utf-8").drop(columns="cof")
    return table.rename(columns={"selectivity_high": "result", "selectivity_low": "simulation"})


def _molecules(data: Path, _: np.random.Generator) -> pd.DataFrame:
    """Each by the principal components of the ranks of RDKit's descriptors, which the peers can take too."""
    table = pd.read_csv(data / "freesolv.csv", encoding="utf-8")
    ranks = pd.DataFrame([described(smiles) for smiles in table["smiles"]]).dropna(axis=1).rank()
    components = np.linalg.svd(ranks - ranks.mean(), full_matrices=False)[0][:, :_COMPONENTS]
    settings = pd.DataFrame(components.round(6)).add_prefix("component_")
    return settings.assign(result=table["measured_kcal_mol"], simulation=table["calculated_kcal_mol"])


def _all_pairs(data: Path, _: np.random.Generator) -> pd.DataFrame:
    table = pd.read_csv(data / "suzuki_perera.csv", encoding="utf-8")
    return table.rename(columns={"yield_uv_pct": "result", "ms_ion_count": "ions"})


def _one_pair(data: Path, rng: np.random.Generator) -> pd.DataFrame:
    """Of substrates. Another pair may stand in for it, as when the real one is precious."""
    # One pair has its own names for two of the solvents, such as THF_V2.
    whole = _all_pairs(data, rng).replace({"solvent": {r"[/_].*": ""}}, regex=True)
    pairs = [table.drop(columns=_PAIR).set_index(_RECIPE) for _, table in whole.groupby(_PAIR)]
    own, other = (pairs[index] for index in rng.permutation(len(pairs))[:2])
    return own.assign(other_pair=other["result"], shuffled=rng.permutation(other["result"])).reset_index()


SCREENS = {
    "frameworks": Screen(_frameworks, "max", ("simulation",), cost=0.065),
    "molecules": Screen(_molecules, "min", ("simulation",)),
    "one_pair": Screen(_one_pair, "max", ("ions", "other_pair", "shuffled")),
    "all_pairs": Screen(_all_pairs, "max", ("ions",)),
}
