"""The chart of regret: how much better than the best so far the campaign could still get."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from hitlbo.arrays import Floats
from hitlbo.report.best import disbelief, negligible_gain
from hitlbo.report.charts.axes import number_axis
from hitlbo.report.charts.chart import Chart, band, extent, line, placed, points
from hitlbo.report.charts.measures import is_logarithmic
from hitlbo.report.estimates import numbers
from hitlbo.report.snapshot import Snapshot
from hitlbo.report.text import number, percent_between

# On a log axis, a regret this far below the least of the upper ends is drawn as none.
NEGLIGIBLE = 1e-2


def regret_chart(
    snapshot: Snapshot, progress: pd.DataFrame, unbelievable: Sequence[str] = (), truth: pd.DataFrame | None = None
) -> Chart:
    """The estimate of `Optimizer.progress` with its band, and a simulated lab's true regret if there is one.

    With several objectives it is a percentage of what is possible, since the unit of a Pareto volume tells no one much.
    """
    several, first = len(snapshot.objectives) > 1, snapshot.objectives[0]
    estimated = snapshot.estimated(first, short=True)
    cost = numbers(progress, "cost")
    # Results brought in from earlier work cost nothing, and would all fall on one spot of a cost axis.
    by_cost = bool(np.all(np.diff(cost, prepend=0) > 0))
    x = cost if by_cost else np.arange(1.0, len(cost) + 1)
    column, factor = ("regret_share", 100) if several else ("regret", estimated.factor)
    regrets = np.array([factor * numbers(progress, column + end) for end in ("_low", "", "_high")])
    truth = pd.DataFrame(index=progress.index) if truth is None else truth.set_index("id").reindex(progress["id"])
    true = factor * numbers(truth, "share" if several else "regret")
    log = not several and is_logarithmic(snapshot, first)
    low, regret, high, true = _floored(np.vstack([regrets, true]), regrets[2]) if log else (*regrets, true)
    estimate = points("", x, regret)
    layers = {
        "band": band("Likely range (90%)", x, low, high),
        "curve": line("Estimated", estimate.x, estimate.y),
        "truth": line("True (simulated lab)", x, true),
        "measured": points("", estimate.x[-1:], estimate.y[-1:]),
    }
    xs, ys = extent(layers.values())
    across = number_axis("Cost spent" if by_cost else "Number of results", xs, whole=not by_cost)
    label = "Still to gain (% of the possible)" if several else f"Regret in {estimated.heading}"
    up = number_axis(label, np.append(ys, 0) if ys.size and not log else ys, log=log)
    return Chart(
        "Regret: how much is left to gain",
        across,
        up,
        placed(layers, across, up),
        empty="" if xs.size else _why_empty(snapshot),
        caption=(disbelief(unbelievable) or _caption(snapshot, progress.iloc[-1])) if estimate.x.size else "",
    )


def _floored(regrets: Floats, highs: Floats) -> Floats:
    return np.where(regrets < NEGLIGIBLE * highs[highs > 0].min(initial=np.inf), 0, regrets)


def _why_empty(snapshot: Snapshot) -> str:
    if len(snapshot.measured) > 1 and all(map(snapshot.broken_limits, snapshot.measured)):
        return "Once a run is within the limits, this estimates how far it is from the best possible."
    return "After a few results, this estimates how far you are from the best possible."


def _caption(snapshot: Snapshot, now: pd.Series) -> str:
    first, *others = snapshot.objectives
    if others:
        share = percent_between(*(1 - now[f"regret_share{end}"] for end in ("_high", "", "_low")))
        return f"The best trade-offs cover about {share} of what the model thinks possible."
    regret, high, estimated = now["regret"], now["regret_high"], snapshot.estimated(first)
    if high <= negligible_gain(snapshot, first, now["achieved"]):
        return "The model sees next to nothing left to gain within the present ranges."
    if regret < high / 20:
        return f"Perhaps nothing is left to gain, and probably no more than {estimated.difference(high)}."
    most = number(estimated.factor * high, 2)
    return f"About {estimated.difference(regret)} left to gain, and probably no more than {most}."
