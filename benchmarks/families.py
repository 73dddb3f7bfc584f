"""One reaction on many substrates. The seed picks the substrate to optimise, and three others as earlier campaigns."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from hitlbo import labs
from hitlbo.problem import Objective

KINDS = ("related", "reversed", "shuffled")
_BUDGET, _CAMPAIGNS, _RANDOM_RUNS, _GOOD_RUNS = 15, 3, 10, 10


@dataclass(frozen=True)
class Family:
    """A table, the columns that name its substrate, and the yield. `drop` lists columns that are neither."""

    file: str
    substrate: tuple[str, ...]
    result: str = "yield_pct"
    drop: tuple[str, ...] = ()

    def lab(self, data: Path, seed: int) -> labs.Lab:
        """The substrate to optimise."""
        return labs.replay(self._tables(data, seed)[0], [Objective(self.result, "max")], budget=_BUDGET, seed=seed)

    def earlier(self, kind: str, data: Path, seed: int) -> list[pd.DataFrame]:
        """Each is some random runs and some from the substrate's best quarter, as an optimiser would have left it."""
        rng, campaigns = np.random.default_rng([seed, 1]), []
        for table in self._tables(data, seed)[1 : 1 + _CAMPAIGNS]:
            values = table[self.result]
            if kind == "reversed":
                table = table.assign(**{self.result: values.max() + values.min() - values})
            elif kind == "shuffled":
                table = table.assign(**{self.result: rng.permutation(values)})
            random = table.sample(_RANDOM_RUNS, random_state=rng)
            good = table.nlargest(len(table) // 4, self.result).drop(random.index, errors="ignore")
            campaigns.append(pd.concat([random, good.sample(min(_GOOD_RUNS, len(good)), random_state=rng)]))
        return campaigns

    def _tables(self, data: Path, seed: int) -> list[pd.DataFrame]:
        whole = pd.read_csv(data / self.file, encoding="utf-8").drop(columns=list(self.drop))
        groups = whole.groupby(list(self.substrate))
        tables = [table.drop(columns=list(self.substrate)) for _, table in groups if table[self.result].nunique() > 1]
        return [tables[index] for index in np.random.default_rng(seed).permutation(len(tables))]


FAMILIES = {
    "perera_substrate": Family("suzuki_perera.csv", ("electrophile", "nucleophile"), "yield_uv_pct", ("ms_ion_count",)),
    "amidation_substrate": Family("amidation.csv", ("nucleophile",)),
    "scope_substrate": Family("arylation_scope.csv", ("electrophile", "nucleophile")),
    "deoxy_substrate": Family("deoxyfluorination.csv", ("substrate",)),
}
