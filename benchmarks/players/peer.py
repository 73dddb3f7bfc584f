"""What every peer needs: a record of its runs, and a way between lab units and the unit cube."""

from typing import Any

import numpy as np
import pandas as pd

from hitlbo.labs import Lab
from hitlbo.labs.scoring import Floats, maximised
from hitlbo.problem import Categorical, Discrete


class Peer:
    """Random choice: uniform in the ranges, or among a table's unmeasured rows. Other peers replace `propose`."""

    def __init__(self, lab: Lab) -> None:
        self.lab = lab
        self.rng = np.random.default_rng(lab.seed)
        self.names = [parameter.name for parameter in lab.parameters]
        self.results = pd.DataFrame(columns=["id", *self.names, "source"])
        self.remaining = lab.budget

    def ask(self, n: int) -> pd.DataFrame:
        """The next `n` runs, laid out as `Optimizer.ask` does."""
        runs = self.propose(n).reset_index(drop=True)
        runs["id"] = runs.index + len(self.results) + 1
        return runs if "source" in runs else runs.assign(source=self.lab.primary.name)

    def tell(self, results: pd.DataFrame) -> None:
        """Record measured runs, and pay for them."""
        self.results = pd.concat([self.results, results], ignore_index=True) if len(self.results) else results
        self.remaining -= results["source"].map({source.name: source.cost for source in self.lab.sources}).sum()

    def propose(self, n: int) -> pd.DataFrame:
        """The conditions of `n` runs, with a `source` column unless they are on the primary."""
        if self.lab.candidates is None:
            return self.decode(self.rng.random((n, self.width)))
        return self.unmeasured().sample(n, random_state=self.rng)

    def unmeasured(self, source: str | None = None) -> pd.DataFrame:
        """The table's rows not yet run on a source, by default the primary."""
        rows = self.lab.candidates[self.names]
        done = self.results[self.results["source"] == (source or self.lab.primary.name)]
        return rows[~pd.MultiIndex.from_frame(rows).isin(list(done[self.names].itertuples(index=False, name=None)))]

    def gains(self, results: pd.DataFrame) -> Floats:
        """The measured values, turned so that more is better."""
        return np.column_stack([maximised(objective, results[objective.name]) for objective in self.lab.objectives])

    @property
    def width(self) -> int:
        """The number of columns that `encode` gives."""
        return sum(len(item.levels) if isinstance(item, Categorical) else 1 for item in self.lab.parameters)

    def encode(self, runs: pd.DataFrame) -> Floats:
        """Numbers scaled to [0, 1], and categories one-hot."""
        columns = []
        for parameter in self.lab.parameters:
            if isinstance(parameter, Categorical):
                columns += [runs[parameter.name] == level for level in parameter.levels]
            else:
                low, high = ends(parameter)
                columns.append((runs[parameter.name] - low) / (high - low))
        return np.column_stack(columns).astype(float)

    def decode(self, points: Floats) -> pd.DataFrame:
        """The nearest settings to points of the cube, for a lab that is not a table."""
        columns = iter(points.T)
        runs = {}
        for parameter in self.lab.parameters:
            if isinstance(parameter, Categorical):
                runs[parameter.name] = np.take(
                    parameter.levels, np.argmax([next(columns) for _ in parameter.levels], 0)
                )
            else:
                offset = next(columns) * (parameter.high - parameter.low)
                step = parameter.step
                runs[parameter.name] = parameter.low + (np.round(offset / step) * step if step else offset)
        return pd.DataFrame(runs)


def ends(parameter: Any) -> tuple[float, float]:
    """The lowest and highest value of a numeric parameter."""
    if isinstance(parameter, Discrete):
        return parameter.values[0], parameter.values[-1]
    return parameter.low, parameter.high
