"""A campaign in two lines, for the start page."""

from pathlib import Path

import pandas as pd

from hitlbo.errors import HitlboError
from hitlbo.optimizer import Optimizer
from hitlbo.problem import Objective
from hitlbo.report.best import why_no_best
from hitlbo.report.snapshot import Snapshot
from hitlbo.report.text import counted, number, with_unit


def summarise(path: Path) -> dict[str, str]:
    """The `best` result and the `progress`, or the `fault` that keeps the file from opening."""
    try:
        optimizer = Optimizer.open(path)
        results, waiting = len(optimizer.results), len(optimizer.pending)
        last = pd.Timestamp(optimizer.history["time"].iloc[-1]).to_pydatetime(warn=False).astimezone()
        progress = [counted(results, "result"), f"{counted(waiting, 'run')} waiting", f"changed {last:%Y-%m-%d}"]
        return {"best": _best(optimizer) if results else "No results yet", "progress": " · ".join(progress)}
    except HitlboError as refusal:
        return {"fault": refusal.message.statement}


def _best(optimizer: Optimizer) -> str:
    best = optimizer.best()
    if best.empty:
        return why_no_best(Snapshot.of(optimizer))
    goals = [objective for objective in optimizer.objectives if isinstance(objective, Objective)]
    values = ", ".join(f"{goal.name} {span}" for goal in goals if (span := _span(best, goal, optimizer)))
    return f"Best: {values} (run {best['id'].iloc[0]})" if len(best) == 1 else f"{len(best)} best trade-offs: {values}"


def _span(best: pd.DataFrame, goal: Objective, optimizer: Optimizer) -> str:
    """What was measured of the best recipes: the average where one has replicates, and a bound with its sign."""
    values, average = best[goal.name], f"{goal.name}_average"
    if average in best and average not in optimizer.results:
        values = best[average].fillna(values)
    values = values.dropna().sort_values()
    signs = best.get(f"{goal.name}_bound", pd.Series("", best.index)).fillna("")
    ends = [f"{signs[row]}{number(values[row], 4)}" for row in [*values.index[:1], *values.index[-1:]]]
    return with_unit(" to ".join(dict.fromkeys(ends)), goal.unit)
