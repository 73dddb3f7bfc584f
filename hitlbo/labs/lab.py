"""A simulated lab: a campaign's declaration, with the instruments that answer it and the truth behind them."""

import zlib
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from hitlbo.errors import HitlboError
from hitlbo.labs.scoring import volume
from hitlbo.optimizer import Optimizer
from hitlbo.problem import Constraint, Parameter, Response, Source
from hitlbo.problem.values import positive, whole

Conditions = Mapping[str, Any]
Truth = Callable[[Conditions], Any]
Instrument = Callable[[Conditions, np.random.Generator], Any]


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Lab:
    """A problem whose answer is known. `reaction`, `replay` and the test functions each make one.

    `truth(conditions)` gives the noise-free value of each objective, or NaN for conditions that the lab does not
    know. `instruments[source](conditions, rng)` gives that source's reading of each. `references` holds the value of
    each optimised objective that counts for nothing, and `best` the largest Pareto volume above them: with one
    objective, the distance from the reference to the optimum.

    The truth of a `Grade` is the chance that a run reaches its `at_least`, or else its top level. Its reading is a
    level's name, or a number for its position, from 0. The reading of a `formula` is not used.
    """

    name: str
    parameters: Sequence[Parameter]
    objectives: Sequence[Response]
    truth: Truth
    instruments: Mapping[str, Instrument]
    references: Sequence[float]
    best: float
    budget: float
    sources: Sequence[Source] = field(default_factory=lambda: (Source("primary", primary=True),))
    constraints: Sequence[Constraint] = ()
    candidates: pd.DataFrame | None = None
    labels: Sequence[str] = ()
    seed: int = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "seed", whole(self.seed, "The seed", least=0))
        positive(self.best, "The best volume of a lab")

    def __repr__(self) -> str:
        parameters, objectives, sources = (
            ", ".join(item.name for item in items) for items in (self.parameters, self.objectives, self.sources)
        )
        return f"<Simulated lab {self.name}: {parameters} -> {objectives}; on {sources}; budget {self.budget:g}>"

    @property
    def primary(self) -> Source:
        """The source whose runs count."""
        return next((source for source in self.sources if source.primary), self.sources[0])

    def optimizer(self, **overrides: Any) -> Optimizer:
        """A campaign on this problem. Keywords replace arguments of `Optimizer`, such as `budget` or `path`."""
        names = ("parameters", "objectives", "sources", "constraints", "candidates", "labels", "budget", "seed")
        return Optimizer(**{name: getattr(self, name) for name in names} | overrides)

    def measure(self, runs: pd.DataFrame) -> pd.DataFrame:
        """A copy of `runs` with the objectives filled in, ready for `tell`.

        The noise depends on the lab's seed and on the run alone, so measuring a run again gives the same numbers.
        """
        readings = []
        seen: Counter[str] = Counter()
        for row, run in enumerate(self._records(runs), start=1):
            source = self._source_of(run)
            self._check_known(row, run, source)
            identity = repr((setting_key([run.get("id")]), source, setting_key(self._settings(run))))
            seen[identity] += 1  # equal rows without an id are replicates, each with its own noise
            rng = np.random.default_rng([self.seed, zlib.crc32(identity.encode()), seen[identity]])
            readings.append(self.instruments[source](run, rng))
        measured = runs.copy()
        cells = np.array(readings, dtype=object).reshape(len(readings), len(self.objectives))
        for objective, column in zip(self.objectives, cells.T, strict=True):
            if objective.levels:
                levels = [_level(cell, objective.levels) for cell in column]
                measured[objective.name] = pd.Series(levels, measured.index, dtype=object)
            elif not objective.formula:
                measured[objective.name] = column.astype(float)
        return measured

    def regret(self, campaign: Optimizer | pd.DataFrame) -> pd.DataFrame:
        """The true regret after each result of a campaign, or after each row of a table of runs.

        Columns: `id`, cumulative `cost`, `regret` in the units of `progress()`, and `share`, the part of the
        attainable value not reached. Only runs on the primary source count, at their noise-free values.
        """
        is_table = isinstance(campaign, pd.DataFrame)
        runs = self._records(campaign if is_table else campaign.results)
        prices = {source.name: source.cost for source in (*self.sources, *(() if is_table else campaign.sources))}
        cost = np.cumsum([prices.get(self._source_of(run), 0.0) for run in runs], dtype=float)
        if not is_table and runs:
            cost = np.maximum(cost - (cost[-1] - campaign.spent), 0)  # old results come first and are free
        unknown = np.full(len(self.objectives), np.nan)
        values = self._matrix([self.truth(run) if self._counts(run) else unknown for run in runs])
        achieved = np.array([volume(self.objectives, self.references, values[: n + 1]) for n in range(len(runs))])
        regret = np.maximum(self.best - achieved, 0)
        ids = [run.get("id", row) for row, run in enumerate(runs, start=1)]
        return pd.DataFrame({"id": ids, "cost": cost, "regret": regret, "share": regret / self.best})

    def _records(self, runs: pd.DataFrame) -> list[dict[str, Any]]:
        if not isinstance(runs, pd.DataFrame):
            raise HitlboError(f"A lab takes a DataFrame of runs, as `ask` returns, not a {type(runs).__name__}.")
        missing = [parameter.name for parameter in self.parameters if parameter.name not in runs]
        if missing and len(runs):
            raise HitlboError(f"The simulated lab {self.name!r} needs a column for {', '.join(missing)}. Add it.")
        return runs.to_dict("records")

    def _settings(self, run: Conditions) -> list[Any]:
        return [run[parameter.name] for parameter in self.parameters]

    def _source_of(self, run: Conditions) -> str:
        return self.primary.name if pd.isna(run.get("source")) else run["source"]

    def _counts(self, run: Conditions) -> bool:
        return self._source_of(run) == self.primary.name and run.get("status", "done") in ("done", "partial")

    def _check_known(self, row: int, run: Conditions, source: str) -> None:
        if source not in self.instruments:
            known = ", ".join(self.instruments)
            raise HitlboError(f"Row {row}: the simulated lab has no source {source!r}. Use one of: {known}.")
        if np.isnan(self.truth(run)).any():
            settings = ", ".join(f"{parameter.name} = {run[parameter.name]}" for parameter in self.parameters)
            raise HitlboError(f"Row {row}: the simulated lab has no result for {settings}. Keep to its own settings.")

    def _matrix(self, rows: list[Any]) -> Any:
        return np.array(rows, dtype=float).reshape(len(rows), len(self.objectives))


def _level(reading: Any, levels: Sequence[Any]) -> Any:
    return reading if isinstance(reading, str) else None if pd.isna(reading) else levels[int(reading)]


def setting_key(values: Sequence[Any]) -> tuple[str, ...]:
    """Settings in a form under which 20, 20.0 and 20.000000000000004 are one."""
    return tuple(f"{value + 0.0:.12g}" if isinstance(value, int | float) else str(value).strip() for value in values)


def with_noise(truth: Truth, sd: float) -> Instrument:
    """An instrument that reads `truth` with Gaussian noise."""
    return lambda conditions, rng: rng.normal(truth(conditions), sd)
