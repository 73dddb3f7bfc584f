"""What the model adds to the record: the best recipes, what it doubts, and what it expects of unfinished runs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from hitlbo.arrays import Floats, Mask
from hitlbo.insight import Best, Recommendation, Summary
from hitlbo.insight.curves import anchor_for
from hitlbo.insight.leaders import Likely
from hitlbo.model import one_thread
from hitlbo.problem import Categorical, Grade, Limit
from hitlbo.problem.runs import Run
from hitlbo.report.snapshot import Measure, Snapshot

if TYPE_CHECKING:
    from hitlbo.optimizer import Optimizer

# With fewer primary results the model knows next to nothing, and its means and ranges are left out.
RESULTS_TO_PREDICT = 3

# What the model expected instead, by the run's id and the objective's name.
Suspects = Mapping[tuple[int, str], float]


def numbers(frame: pd.DataFrame, column: str) -> Floats:
    """A column as floats, all NaN if the frame lacks it."""
    if column not in frame:
        return np.full(len(frame), np.nan)
    return frame[column].to_numpy(dtype=float, na_value=np.nan)


def predicted(snapshot: Snapshot, frame: pd.DataFrame, measure: Measure) -> Floats:
    """Three rows: the low ends of the 90% ranges, the means and the high ends."""
    return np.array([_added(frame, snapshot, f"{measure.name}_{part}") for part in ("low", "mean", "high")])


def expected_outside(snapshot: Snapshot, frame: pd.DataFrame, limit: Limit | Grade) -> Mask:
    """Which of these predictions break the limit."""
    means, (lower, upper) = predicted(snapshot, frame, limit)[1], estimated_ends(snapshot, limit)
    return (means < lower) | (means > upper)


def estimated_ends(snapshot: Snapshot, limit: Limit | Grade) -> tuple[float, float]:
    """Between which an estimate meets a limit. A pass must be more likely than not."""
    lower, upper = (-np.inf if limit.lower is None else limit.lower), (np.inf if limit.upper is None else limit.upper)
    if snapshot.estimated(limit).is_chance:
        return (0.5 if lower >= 1 else lower), (0.5 if upper <= 0 else upper)
    return lower, upper


def summary_of(optimizer: Optimizer) -> Summary:
    return optimizer._summary


def suspects_of(optimizer: Optimizer) -> Suspects:
    return {(one.id, one.objective): one.expected for one in summary_of(optimizer).suspects()}


def recipes_of(optimizer: Optimizer) -> dict[int, int]:
    """For each primary result, the first run of the same recipe."""
    return {one.id: one.recipe for one in summary_of(optimizer).standings()}


def unbelievable(optimizer: Optimizer, measures: Sequence[Measure] | None = None) -> list[str]:
    """The results that the model cannot predict yet, of those behind these measures, or behind the goals and limits."""
    summary = summary_of(optimizer)
    definition = summary.model.definition
    behind = {
        name for one in measures or (*definition.goals, *definition.limits) for name in definition.needed_by(one.name)
    }
    return [one.objective for one in summary.reliability() if not one.believable and one.objective in behind]


def best_recipes(optimizer: Optimizer) -> list[Best]:
    """The incumbent, with the best in the first objective first. With too few results, nothing is called likely."""
    summary = summary_of(optimizer)
    best, evidence = summary.best(), summary.model.evidence
    if len(evidence.primary) < RESULTS_TO_PREDICT:
        return [replace(one, likely=dict.fromkeys(one.likely, Likely(np.nan, np.nan, np.nan))) for one in best]
    means = np.array([[one.likely[item.name].mean for item in evidence.outputs] for one in best])
    return [best[row] for row in np.argsort(-evidence.merits(means)[:, 0], kind="stable")] if best else []


def held_run(optimizer: Optimizer, varied: Sequence[str]) -> int:
    """The run whose other settings a curve or a map over these parameters keeps."""
    model = summary_of(optimizer).model
    with model.lock, one_thread():
        anchor = anchor_for(model, [model.space.column[name] for name in varied])
        row = np.argmax(model.space.keys(model.recipes.points) == model.space.keys(anchor[None]))
        return model.evidence.results[model.recipes.first[row]].id


def recommendations(optimizer: Optimizer, n: int, tried: Sequence[Measure] | None = None) -> list[Recommendation]:
    """By the campaign's priorities, if it has any, or by those of the declarations `tried` in place of its own."""
    summary = summary_of(optimizer)
    if len(summary.standings()) < RESULTS_TO_PREDICT or not (tried or Snapshot.of(optimizer).has_priorities):
        return []
    is_own = tried is None or tuple(tried) == summary.model.definition.objectives
    return (summary if is_own else summary.with_priorities(tried or ())).recommend(n)


@dataclass(frozen=True)
class Estimates:
    """For the charts. It may lag behind the Snapshot beside it, so it is matched by run id."""

    ready: bool = False
    best: list[Best] = field(default_factory=list)
    recommended: Best | None = None
    recipes: dict[int, int] = field(default_factory=dict)
    disallowed: frozenset[int] = frozenset()
    """The runs outside the present ranges or rules."""
    outside_limits: frozenset[int] = frozenset()
    """The runs whose recipe is not within the limits, as measured or as the model expects it now."""
    suspects: Suspects = field(default_factory=dict)
    front: pd.DataFrame = field(default_factory=pd.DataFrame)
    progress: pd.DataFrame = field(default_factory=pd.DataFrame)
    expected: pd.DataFrame = field(default_factory=pd.DataFrame)

    @classmethod
    def of(cls, optimizer: Optimizer) -> Estimates:
        snapshot = Snapshot.of(optimizer)
        standings = summary_of(optimizer).standings()
        several, predicts = len(snapshot.objectives) > 1, len(standings) >= RESULTS_TO_PREDICT
        return cls(
            ready=True,
            best=best_recipes(optimizer),
            recommended=next((one.recipe for one in recommendations(optimizer, 1)), None),
            recipes=recipes_of(optimizer),
            disallowed=frozenset(row.id for row in standings if not row.allowed),
            outside_limits=frozenset(row.id for row in standings if not row.within_limits),
            suspects=suspects_of(optimizer),
            front=optimizer.predicted_best() if several and predicts else pd.DataFrame(),
            progress=pd.DataFrame() if several else optimizer.progress(),
            expected=_expected(optimizer, snapshot) if predicts else pd.DataFrame(),
        )

    def means(self, snapshot: Snapshot, runs: Sequence[Run], measure: Measure) -> Floats:
        """What the model expects of these runs on the primary source, NaN where it has not said.

        It expects only a chance of a grade, and that has no place among the grade's levels.
        """
        if isinstance(measure, Grade):
            return np.full(len(runs), np.nan)
        return predicted(snapshot, self.expected.reindex([run.id for run in runs]), measure)[1]

    def doubts(self, run: Run, measures: Sequence[Measure]) -> bool:
        """Whether any of these measures of the run is a suspect."""
        return any((run.id, measure.name) in self.suspects for measure in measures)


def _added(frame: pd.DataFrame, snapshot: Snapshot, column: str) -> Floats:
    """A column that hitlbo adds, unless the campaign has that name for something of its own."""
    definition = snapshot.definition
    own = column in (*definition.parameter, *definition.objective, *definition.labels, *definition.calculated_units)
    return np.full(len(frame), np.nan) if own else numbers(frame, column)


def _expected(optimizer: Optimizer, snapshot: Snapshot) -> pd.DataFrame:
    wanted = set(snapshot.definition.awaited_from(snapshot.primary.name))
    partial = [run for run in snapshot.measured if not run.readings.keys() >= wanted]
    runs = [run for run in (*snapshot.waiting, *snapshot.cheap, *partial) if _can_be_predicted(run, snapshot)]
    if not runs:
        return pd.DataFrame()
    return optimizer.predict([_conditions(run, snapshot) for run in runs]).set_axis([run.id for run in runs])


def _conditions(run: Run, snapshot: Snapshot) -> dict[str, Any]:
    return {name: value for name in snapshot.definition.parameter if (value := run.conditions.get(name)) is not None}


def _can_be_predicted(run: Run, snapshot: Snapshot) -> bool:
    """After a revision, a run may hold a level that was dropped, or lack a parameter that was added."""
    conditions, inactive = run.conditions, snapshot.definition.inactive(run.conditions)
    return not run.blank and all(
        conditions.get(s.name) in s.levels if isinstance(s, Categorical) else conditions.get(s.name) is not None
        for s in snapshot.settings
        if s.name not in inactive
    )
