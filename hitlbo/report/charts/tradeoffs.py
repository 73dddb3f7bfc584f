"""The charts of what has been achieved: the best so far, and the Pareto front."""

from __future__ import annotations

import numpy as np

from hitlbo.arrays import Floats
from hitlbo.problem import Grade, Objective
from hitlbo.report.best import why_no_best
from hitlbo.report.charts.axes import Axis, number_axis
from hitlbo.report.charts.chart import NOTHING, Chart, Layer, extent, line, placed, points, rules
from hitlbo.report.charts.measures import aims_legend, aims_of_readings, reading_axis
from hitlbo.report.charts.numbering import numbered
from hitlbo.report.charts.passed_over import passed_over
from hitlbo.report.charts.runs import Coordinate, Scatter
from hitlbo.report.estimates import Estimates, numbers, predicted
from hitlbo.report.snapshot import Goal, Measure, Snapshot, merit
from hitlbo.report.text import cell, listed

PARETO = "Pareto front: the best trade-offs"
MOST_PREDICTED = 30
LABEL_LENGTH = 40


def best_so_far_chart(snapshot: Snapshot, estimates: Estimates) -> Chart:
    """The only objective against the run's number, with `Optimizer.progress` as a line."""
    scatter = Scatter(snapshot, estimates, None, snapshot.objectives[0])
    if isinstance(scatter.y, Grade):
        return _chart("Best so far", scatter, {})
    # Results may arrive out of turn, and the line must not run backwards.
    reached = np.maximum.accumulate(numbers(estimates.progress, "id"))
    record = line("Best so far, by the model", reached, numbers(estimates.progress, "achieved"))
    return _chart("Best so far", scatter, {"record": record})


def limit_chart(snapshot: Snapshot, estimates: Estimates, limit: Measure) -> Chart:
    """For a campaign with only limits: one of them against the run's number."""
    return _chart(f"{snapshot.short(limit.name)} against its limit", Scatter(snapshot, estimates, None, limit), {})


def pareto_chart(snapshot: Snapshot, estimates: Estimates, x: Goal, y: Goal) -> Chart:
    """Two objectives against each other, with the best trade-offs and the front that the model predicts."""
    scatter = Scatter(snapshot, estimates, x, y)
    # The front that the model draws is one of chances, and the axis of a grade has none.
    if isinstance(x, Grade) or isinstance(y, Grade):
        return _chart(PARETO, scatter, {})
    across, up = (predicted(snapshot, estimates.front, objective)[1] for objective in (x, y))
    sample = np.argsort(across)[:: len(across) // MOST_PREDICTED + 1]
    layers = {"front": _front(scatter, x, y), "predicted": points("Predicted front", across[sample], up[sample])}
    return _chart(PARETO, scatter, layers)


def _front(scatter: Scatter, x: Goal, y: Goal) -> Layer:
    """A line through the likely values, since readings with noise in them would make it zigzag."""
    # Along two of several objectives a front is a cloud, and around a target it lies on both sides.
    if len(scatter.snapshot.objectives) > 2 or not (isinstance(x.goal, str) and isinstance(y.goal, str)):
        return NOTHING
    means = scatter.likely()[:, 1]
    across, up = np.where(np.isnan(means), scatter.rings(), means)
    order = np.lexsort((-merit(y, up), -merit(x, across)))
    heights = merit(y, up[order])
    unbeaten = order[heights >= np.fmax.accumulate(heights)]
    return line("", across[unbeaten], up[unbeaten])


def _chart(title: str, scatter: Scatter, more: dict[str, Layer]) -> Chart:
    snapshot, x, y = scatter.snapshot, scatter.x, scatter.y
    layers = scatter.layers() | more
    xs, ys = extent(layers.values())
    if not xs.size:
        layers |= {"guide": NOTHING, "numbers": NOTHING}
        return Chart(title, _axis(snapshot, x, xs), _axis(snapshot, y, ys), layers, _why_empty(scatter))
    across, up = _axis(snapshot, x, np.append(xs, _aims(x))), _axis(snapshot, y, np.append(ys, _aims(y)))
    layers = placed(layers, across, up)
    layers["guide"] = rules(aims_legend(snapshot, y), across, up, _aims(x), _aims(y))
    layers["numbers"] = numbered(layers, across, up) if x else NOTHING
    none_is_best = scatter.estimates.ready and snapshot.objectives and snapshot.measured and not scatter.estimates.best
    caption = why_no_best(snapshot) if none_is_best else passed_over(scatter, across, up)
    return Chart(title, across, up, layers, caption=caption)


def _why_empty(scatter: Scatter) -> str:
    snapshot = scatter.snapshot
    if snapshot.measured:
        return f"A run appears here once it has {listed([measure.name for measure in scatter.measures])}."
    if snapshot.cheap:
        return (
            f"The cheap readings cannot be placed on these axes until there are results from {snapshot.primary.name}."
        )
    return f"No results yet. Each one will be a point here{', with the best ringed' if snapshot.objectives else ''}."


def _aims(axis: Coordinate) -> Floats:
    return aims_of_readings(axis) if axis else np.empty(0)


def _axis(snapshot: Snapshot, axis: Coordinate, values: Floats) -> Axis:
    if axis is None:
        return number_axis("Run", values, whole=True)
    label = snapshot.label(axis)
    if isinstance(axis, Objective):
        aim = {"max": "higher is better", "min": "lower is better"}.get(str(axis.goal), f"target {cell(axis.goal)}")
        label = f"{label}, {aim}" if len(label) + len(aim) < LABEL_LENGTH else label
    return reading_axis(snapshot, axis, label, values)
