"""Why a run that reads better than a ringed one has not taken its place."""

from __future__ import annotations

import numpy as np

from hitlbo.problem.runs import Run
from hitlbo.report.charts.axes import Axis
from hitlbo.report.charts.runs import Scatter
from hitlbo.report.snapshot import Goal, merit
from hitlbo.report.text import listed, runs_named

# The part of an axis by which one point must lie beyond another for anyone to see it.
VISIBLE = 0.005


def passed_over(scatter: Scatter, x: Axis, y: Axis) -> str:
    """A sentence that names the runs, with the reason for each, or nothing if no ring is beaten."""
    if not scatter.best:
        return ""
    reasons: dict[str, list[int]] = {}
    for run, ringed in _beaten(scatter, x, y):
        reasons.setdefault(_reason(scatter, run, ringed), []).append(run.id)
    parts = [f"{runs_named(ids)} ({reason})" for reason, ids in reasons.items()]
    ring = "a ring" if scatter.x else "the ring"
    return f"Ahead of {ring} only at first sight: {'; '.join(parts)}." if parts else ""


def _beaten(scatter: Scatter, x: Axis, y: Axis) -> list[tuple[Run, Run]]:
    """Each run that visibly beats a ring which is not its own recipe's, with that ring's run."""
    runs = [*scatter.snapshot.measured, *(run for run in scatter.snapshot.cheap if run.id in scatter.comparable)]
    best = scatter.best
    readings, rings = scatter.readings(runs), scatter.rings()
    no_worse, clearly = np.ones((len(runs), len(best)), bool), np.zeros((len(runs), len(best)), bool)
    for objective, axis, values, ringed in zip((scatter.x, scatter.y), (x, y), readings, rings, strict=True):
        if isinstance(objective, Goal):
            ahead = merit(objective, values)[:, None] - merit(objective, ringed)
            apart = np.abs(axis.place(values)[:, None] - axis.place(ringed)) > VISIBLE * (axis.high - axis.low)
            no_worse &= ahead >= 0
            clearly |= (ahead > 0) & apart
    recipes = np.array([scatter.estimates.recipes.get(run.id, run.id) for run in runs])
    beats = no_worse & clearly & (recipes[:, None] != np.array([recipe.run.id for recipe in best]))
    return [(run, best[row.argmax()].run) for run, row in zip(runs, beats, strict=True) if row.any()]


def _reason(scatter: Scatter, run: Run, ringed: Run) -> str:
    snapshot, estimates = scatter.snapshot, scatter.estimates
    if run.source != snapshot.primary.name:
        return f"not measured on {snapshot.short(snapshot.primary.name)}"
    if broken := snapshot.broken_limits(run):
        return f"outside the limit on {listed([snapshot.short(name) for name in broken])}"
    if run.id in estimates.disallowed:
        return "outside the present ranges or rules"
    if run.id in estimates.outside_limits:
        return "probably outside a limit"
    if estimates.doubts(run, scatter.measures):
        return "a suspect value"
    if run.id not in estimates.recipes and estimates.recipes:
        return "not yet judged"
    if scatter.kind(run) == "bound":
        return "known only as < or >"
    if across := snapshot.definition.across:
        return f"recipes are judged over every {listed([snapshot.short(one.name) for one in across])}"
    if any(_worse_in(scatter, run, ringed)):
        return "worse in an objective not shown here"
    return _why_no_better(scatter, run, ringed)


def _why_no_better(scatter: Scatter, run: Run, ringed: Run) -> str:
    """For a run that could have been the best."""
    snapshot, estimates = scatter.snapshot, scatter.estimates
    latest = snapshot.latest_contexts
    other = [
        snapshot.short(name)
        for name, now in latest.items()
        if {run.conditions.get(name), ringed.conditions.get(name)} != {now}
    ]
    other += ["the plate"] if run.plate_name != ringed.plate_name else []
    if other := other + (["the tolerances"] if snapshot.banded else []):
        return f"no better once {listed([*other, 'noise'])} are allowed for"
    if list(estimates.recipes.values()).count(estimates.recipes.get(run.id, 0)) > 1:
        return "one of several replicates, which count together"
    if any(recipe.run.id == run.id for recipe in scatter.best):
        return "ringed too: the difference is within the noise"
    return "probably luck, to judge by the runs nearby"


def _worse_in(scatter: Scatter, run: Run, ringed: Run) -> list[bool]:
    """For each objective that the chart leaves out, whether the run reads worse than the ringed one."""
    hidden = [objective for objective in scatter.snapshot.objectives if objective not in scatter.measures]
    return [bool(np.less(*merit(o, scatter.snapshot.numbers([run, ringed], o.name)))) for o in hidden]
