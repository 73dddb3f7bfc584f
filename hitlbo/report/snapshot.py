"""What charts and tables need of a campaign, read through the Optimizer's public interface."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from hitlbo.problem import Categorical, Context, Limit, Numeric, Objective, Parameter, Source
from hitlbo.report.charts.axes import Floats
from hitlbo.report.text import cell, likely_range, unit_of, with_unit

if TYPE_CHECKING:
    from hitlbo.optimizer import Optimizer

# With fewer primary results the model knows next to nothing, and its means and ranges are left out.
RESULTS_TO_PREDICT = 3


def numbers(frame: pd.DataFrame, column: str) -> Floats:
    """A column as floats, all NaN if the frame lacks it."""
    if column not in frame:
        return np.full(len(frame), np.nan)
    return frame[column].to_numpy(dtype=float, na_value=np.nan)


def predicted(frame: pd.DataFrame, measure: Objective | Limit) -> Floats:
    """Three rows, from the columns `<name>_mean` and `<name>_sd`: the low ends, the means and the high ends."""
    return likely_range(numbers(frame, f"{measure.name}_mean"), numbers(frame, f"{measure.name}_sd"), measure.valid)


def bound_signs(frame: pd.DataFrame, name: str) -> Floats:
    """-1 where the value was reported as '<', 1 where it was reported as '>', and 0 elsewhere."""
    if f"{name}_bound" not in frame:
        return np.zeros(len(frame))
    bounds = frame[f"{name}_bound"]
    return bounds.isin([">"]).to_numpy(dtype=float) - bounds.isin(["<"]).to_numpy(dtype=float)


def merit(objective: Objective, values: Floats) -> Floats:
    """The values, turned so that higher is better."""
    if isinstance(objective.goal, str):
        return values if objective.goal == "max" else -values
    return -np.abs(values - objective.goal)


def reading(row: Mapping[str, Any], name: str) -> str:
    """A measurement as it would be typed: '61.5', '<5' or '61.5 ± 1.2'."""
    value, error = cell(row.get(name)), cell(row.get(f"{name}_error"))
    return cell(row.get(f"{name}_bound")) + value + (f" ± {error}" if value and error else "")


@dataclass(frozen=True)
class Snapshot:
    """The definition and the runs at one moment. Taking one fits no model."""

    parameters: tuple[Parameter, ...]
    measures: tuple[Objective | Limit, ...]
    sources: tuple[Source, ...]
    labels: tuple[str, ...]
    results: pd.DataFrame
    pending: pd.DataFrame

    @classmethod
    def of(cls, optimizer: Optimizer) -> Snapshot:
        """The campaign as it stands now."""
        return cls(
            optimizer.parameters,
            optimizer.objectives,
            optimizer.sources,
            optimizer.labels,
            optimizer.results.sort_values("id", ignore_index=True),
            optimizer.pending,
        )

    @property
    def objectives(self) -> list[Objective]:
        """What is optimised."""
        return [measure for measure in self.measures if isinstance(measure, Objective)]

    @property
    def limits(self) -> list[Limit]:
        """What is measured and must be met, but is not optimised."""
        return [measure for measure in self.measures if isinstance(measure, Limit)]

    @property
    def settings(self) -> list[Numeric | Categorical]:
        """The parameters that can be chosen, which leaves out the contexts."""
        return [parameter for parameter in self.parameters if not isinstance(parameter, Context)]

    @property
    def primary(self) -> Source:
        """The source whose results count."""
        return next(source for source in self.sources if source.primary)

    @property
    def cheap_readings(self) -> list[tuple[str, Objective | Limit]]:
        """The name of each cheap source, with each thing that it reports."""
        cheap = [source for source in self.sources if not source.primary]
        return [(s.name, m) for s in cheap for m in self.measures if s.measures is None or m.name in s.measures]

    @cached_property
    def counted(self) -> pd.DataFrame:
        """The results that the model learns from: neither failed nor excluded."""
        return self.results[self.results["status"].isin(["done", "partial"])]

    @cached_property
    def measured(self) -> pd.DataFrame:
        """The counted results of the primary source."""
        return self.counted[self.counted["source"] == self.primary.name]

    @cached_property
    def cheap(self) -> pd.DataFrame:
        """The counted results of the other sources."""
        return self.counted[self.counted["source"] != self.primary.name]

    def unit(self, measure: Objective | Limit, source: str) -> str | None:
        """The unit in which a source reads. A cheap source has only the unit that it declares."""
        if source == self.primary.name:
            return measure.unit
        units = next((known.units for known in self.sources if known.name == source), None)
        return (units or {}).get(measure.name)

    def run(self, run_id: int | None) -> dict[str, Any] | None:
        """The row of one run, measured or pending, or None if there is no such run."""
        for frame in (self.results, self.pending):
            for row in frame[frame["id"] == run_id].to_dict("records"):
                return {"status": "pending", **row}
        return None

    def recipe(self, row: Mapping[str, Any]) -> dict[str, str]:
        """The conditions of a run with their units, after the labels that name its candidate."""
        named = {label: cell(row.get(label)) for label in self.labels}
        return named | {p.name: with_unit(cell(row.get(p.name)), unit_of(p)) for p in self.parameters}


@dataclass(frozen=True)
class Estimates:
    """What the model adds to the charts. It may lag behind the Snapshot beside it, so it is matched by run id."""

    best: pd.DataFrame = field(default_factory=lambda: pd.DataFrame({"id": []}))
    front: pd.DataFrame = field(default_factory=pd.DataFrame)
    expected: pd.DataFrame = field(default_factory=pd.DataFrame)

    @classmethod
    def of(cls, optimizer: Optimizer) -> Estimates:
        """The best runs, the predicted front, and the expected outcome of runs with no full primary result."""
        snapshot = Snapshot.of(optimizer)
        if len(snapshot.measured) < RESULTS_TO_PREDICT:
            return cls(optimizer.best().filter(snapshot.results.columns))
        front = optimizer.predicted_best() if len(snapshot.objectives) > 1 else pd.DataFrame()
        return cls(optimizer.best(), front, _expected(optimizer, snapshot))

    def means(self, runs: pd.DataFrame, objective: Objective) -> Floats:
        """What the model expects of these runs on the primary source, NaN where it has not said."""
        return predicted(self.expected.reindex(runs["id"]), objective)[1]


def _expected(optimizer: Optimizer, snapshot: Snapshot) -> pd.DataFrame:
    names = [parameter.name for parameter in snapshot.parameters]
    partial = snapshot.measured[snapshot.measured["status"] == "partial"]
    rows = [row for frame in (snapshot.pending, snapshot.cheap, partial) for row in frame.to_dict("records")]
    rows = [row for row in rows if _can_be_predicted(row, snapshot)]
    if not rows:
        return pd.DataFrame()
    conditions = [{name: row[name] for name in names if not pd.isna(row[name])} for row in rows]
    return optimizer.predict(conditions).set_axis([row["id"] for row in rows])


def _can_be_predicted(row: Mapping[str, Any], snapshot: Snapshot) -> bool:
    """After a revision, a run may hold a level that was dropped, or lack a parameter that was added."""
    return all(
        row[setting.name] in setting.levels if isinstance(setting, Categorical) else not pd.isna(row[setting.name])
        for setting in snapshot.settings
    )
