"""The chart of regret: how much better than the best so far the campaign could still get."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from hitlbo.problem import Objective
from hitlbo.report.charts.axes import number_axis
from hitlbo.report.charts.chart import Chart, band, extent, line, points
from hitlbo.report.snapshot import numbers
from hitlbo.report.text import difference, heading, number


def regret_chart(objectives: Sequence[Objective], progress: pd.DataFrame, truth: pd.DataFrame | None = None) -> Chart:
    """The estimate of `Optimizer.progress` with its band, and a simulated lab's true regret if there is one."""
    cost = numbers(progress, "cost")
    # Results brought in from earlier work cost nothing, and would all fall on one spot of a cost axis.
    by_cost = bool(np.all(np.diff(cost, prepend=0) > 0))
    x = cost if by_cost else np.arange(1.0, len(cost) + 1)
    estimate = points("", x, numbers(progress, "regret"))
    true = (
        np.full(len(x), np.nan) if truth is None else numbers(truth.set_index("id").reindex(progress["id"]), "regret")
    )
    layers = {
        "band": band("Likely range (90%)", x, numbers(progress, "regret_low"), numbers(progress, "regret_high")),
        "curve": line("Estimated", estimate.x, estimate.y),
        "truth": line("True (simulated lab)", x, true),
        "measured": points("", estimate.x[-1:], estimate.y[-1:]),
    }
    xs, ys = extent(layers.values())
    return Chart(
        "Regret: how much is left to gain",
        number_axis("Cost spent" if by_cost else "Number of results", xs, whole=not by_cost),
        number_axis(_label(objectives), np.append(ys, 0) if ys.size else ys),
        layers,
        empty="" if xs.size else "After a few results, this estimates how far you are from the best possible.",
        caption=_caption(objectives, progress),
    )


def _label(objectives: Sequence[Objective]) -> str:
    if len(objectives) == 1:
        return heading(f"Regret in {objectives[0].name}", objectives[0].unit)
    # A volume has the product of its sides' units, which reads badly unless every side has a short one.
    unit = " × ".join(objective.unit or objective.name for objective in objectives)
    return heading("Pareto volume", unit if len(unit) <= 20 else "units multiplied")


def _caption(objectives: Sequence[Objective], progress: pd.DataFrame) -> str:
    regret, high, achieved = (numbers(progress, column)[-1:].sum() for column in ("regret", "regret_high", "achieved"))
    if progress.empty or not np.isfinite(regret + high):
        return ""
    if len(objectives) == 1:
        return (
            f"About {difference(regret, objectives[0].unit)} left to gain, and probably no more than {number(high, 2)}."
        )
    if not achieved + regret > 0:
        return ""
    return f"Your best trade-offs cover about {achieved / (achieved + regret):.0%} of what the model thinks possible."
