"""The charts of what has been achieved: best so far, the Pareto front, and parallel coordinates."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hitlbo.problem import Objective
from hitlbo.report.charts.axes import LABEL_LENGTH, Axis, Floats, level_axis, number_axis
from hitlbo.report.charts.chart import NOTHING, Chart, Layer, bars, extent, line, lines, points
from hitlbo.report.snapshot import Estimates, Snapshot, bound_signs, merit, numbers, predicted
from hitlbo.report.text import number, number_to_scale, titled, with_unit

MOST_PREDICTED = 30
# An objective, or None for the run's number.
Coordinate = Objective | None


def best_so_far_chart(snapshot: Snapshot, estimates: Estimates) -> Chart:
    """The only objective against the run's number, with the best value up to each run."""
    objective = snapshot.objectives[0]
    layers = _run_layers(snapshot, estimates, None, objective)
    layers["record"] = _record(snapshot, objective)
    return _chart("Best so far", snapshot, layers, None, objective)


def pareto_chart(snapshot: Snapshot, estimates: Estimates, x: Objective, y: Objective) -> Chart:
    """Two objectives against each other, with the best trade-offs and the front that the model predicts."""
    layers = _run_layers(snapshot, estimates, x, y)
    best = layers["best"]
    # Seen along only two of several objectives, a front is a cloud and no line.
    order = np.argsort(best.x if len(snapshot.objectives) == 2 else [])
    layers["front"] = line("", best.x[order], best.y[order])
    across, up = (predicted(estimates.front, objective)[1] for objective in (x, y))
    sample = np.argsort(across)[:: len(across) // MOST_PREDICTED + 1]
    layers["predicted"] = points("Predicted front", across[sample], up[sample])
    return _chart("Pareto front: the best trade-offs", snapshot, layers, x, y)


def parallel_chart(snapshot: Snapshot, estimates: Estimates) -> Chart:
    """One line per fully measured run, across an upright axis for each objective, with better always higher."""
    objectives = snapshot.objectives
    runs = snapshot.measured.dropna(subset=[objective.name for objective in objectives])
    merits = np.column_stack([merit(objective, numbers(runs, objective.name)) for objective in objectives])
    heights = _between_worst_and_best(merits)
    places = np.arange(len(objectives), dtype=float)
    best = runs["id"].isin(estimates.best["id"]).to_numpy()
    ids = np.repeat(runs["id"].to_numpy()[best], len(places))
    layers = {
        "threads": lines("Other runs", places, heights[~best]),
        "front": lines("", places, heights[best]),
        "best": points("Best trade-offs", np.tile(places, best.sum()), heights[best].ravel(), ids),
        "values": _axis_ends(objectives, merits),
    }
    x = level_axis("", [titled(objective) for objective in objectives])
    y = Axis("", -0.22, 1.22, {0.0: "worst", 1.0: "best"})
    empty = "" if len(runs) else "Each run with every objective measured will be a line here."
    return Chart("All objectives: one line per run", x, y, layers, empty)


def _run_layers(snapshot: Snapshot, estimates: Estimates, x: Coordinate, y: Objective) -> dict[str, Layer]:
    """The runs, sorted into kinds. Where a run has no value on these axes, the model's estimate places it."""
    runs, cheap, pending = snapshot.measured, snapshot.cheap, snapshot.pending
    axes = [axis for axis in (x, y) if axis]
    across, up = (_coordinate(runs, axis) for axis in (x, y))
    complete = np.isfinite(across) & np.isfinite(up)
    bounded = np.any([bound_signs(runs, axis.name) for axis in axes], axis=0)
    outside = _breaks_a_limit(snapshot, runs)
    alike = np.all([_reads_like_the_primary(snapshot, axis) for axis in axes], axis=0)
    best = estimates.best[estimates.best["id"].isin(runs["id"])]

    def placed(legend: str, rows: pd.DataFrame, *, read: bool = True) -> Layer:
        return points(legend, _placed(rows, x, estimates, read), _placed(rows, y, estimates, read), rows["id"])

    return {
        "measured": placed("Measured", runs[complete & ~bounded & ~outside]),
        "bound": placed("Reported as < or >", runs[complete & bounded & ~outside]),
        "outside": placed("Outside a limit", runs[complete & outside]),
        "partial": placed("Partly measured (rest predicted)", runs[~complete]),
        "cheap": placed("Cheap reading", cheap[alike]),
        "cheap_placed": placed("Cheap run (predicted)", cheap[~alike], read=False),
        "pending": placed("Pending (predicted)", pending, read=False),
        "best": placed("Best trade-offs" if x else "Best run", runs[runs["id"].isin(best["id"])]),
        "errors": bars("Error entered", _with_errors(runs, x), _with_errors(runs, y)),
        "ranges": bars("Likely true value", predicted(best, x) if x else numbers(best, "id"), predicted(best, y)),
    }


def _coordinate(runs: pd.DataFrame, axis: Coordinate) -> Floats:
    return numbers(runs, axis.name if axis else "id")


def _with_errors(runs: pd.DataFrame, axis: Coordinate) -> Floats:
    if axis is None:
        return numbers(runs, "id")
    return numbers(runs, axis.name) + np.outer([-1, 0, 1], np.nan_to_num(numbers(runs, f"{axis.name}_error")))


def _placed(runs: pd.DataFrame, axis: Coordinate, estimates: Estimates, read: bool) -> Floats:
    """Where the runs fall on an axis: at their reading if it is to be used and exists, else at the model's mean."""
    values = _coordinate(runs, axis)
    if axis is None:
        return values
    return np.where(read & np.isfinite(values), values, estimates.means(runs, axis))


def _reads_like_the_primary(snapshot: Snapshot, objective: Objective) -> NDArray[np.bool_]:
    """Which cheap readings can share the primary's axis: those with no other unit or range, and of similar size."""
    name = objective.name
    readings, primary = numbers(snapshot.cheap, name), snapshot.measured[name].dropna()
    alike = np.zeros(len(readings), dtype=bool)
    for source in snapshot.sources:
        own = (snapshot.cheap["source"] == source.name).to_numpy() & np.isfinite(readings)
        unit, valid = (source.units or {}).get(name), (source.valid or {}).get(name)
        if own.any() and unit in (None, objective.unit) and valid in (None, objective.valid):
            size, primary_size = np.abs(readings[own]).max(), primary.abs().max()
            alike |= own & (primary.empty or primary_size / 5 <= size <= primary_size * 5)
    return alike


def _breaks_a_limit(snapshot: Snapshot, runs: pd.DataFrame) -> NDArray[np.bool_]:
    """Which runs are known to break a limit. '<50' may yet meet an upper limit of 40, and '>40' does not."""
    broken = np.zeros(len(runs), dtype=bool)
    for limit in snapshot.limits:
        values, signs = numbers(runs, limit.name), bound_signs(runs, limit.name)
        for side, edge in ((-1, limit.lower), (1, limit.upper)):
            if edge is not None:
                broken |= ((side * values > side * edge) & (signs != -side)) | ((values == edge) & (signs == side))
    return broken


def _record(snapshot: Snapshot, objective: Objective) -> Layer:
    """The best value up to each run. A bound counts only if the true value is at least as good as its number."""
    runs = snapshot.measured
    values, signs = numbers(runs, objective.name), bound_signs(runs, objective.name)
    favourable = {"max": 1, "min": -1}.get(str(objective.goal), 0)
    counts = np.isfinite(values) & np.isin(signs, (0, favourable)) & ~_breaks_a_limit(snapshot, runs)
    values, merits = values[counts], merit(objective, values[counts])
    holders = np.maximum.accumulate(np.where(merits == np.maximum.accumulate(merits), np.arange(len(merits)), 0))
    return line("Best so far", numbers(runs, "id")[counts], values[holders])


def _chart(title: str, snapshot: Snapshot, layers: dict[str, Layer], x: Coordinate, y: Objective) -> Chart:
    xs, ys = extent(layers.values())
    if not xs.size:
        layers["guide"] = NOTHING
        return Chart(title, _axis(x, xs), _axis(y, ys), layers, _why_empty(snapshot))
    across, up = _axis(x, np.append(xs, _target(x))), _axis(y, np.append(ys, _target(y)))
    layers["guide"] = lines(
        "Target", [[_target(x)] * 2, [across.low, across.high]], [[up.low, up.high], [_target(y)] * 2]
    )
    return Chart(title, across, up, layers)


def _why_empty(snapshot: Snapshot) -> str:
    if len(snapshot.measured):
        return "A run appears here once both of these objectives are measured."
    if len(snapshot.cheap):
        return (
            f"The cheap readings cannot be placed on these axes until there are results from {snapshot.primary.name}."
        )
    return "No results yet. Each one will be a point here, with the best ringed."


def _target(axis: Coordinate) -> float:
    return np.nan if axis is None or isinstance(axis.goal, str) else axis.goal


def _axis(axis: Coordinate, values: Floats) -> Axis:
    if axis is None:
        return number_axis("Run", values, whole=True)
    aim = {"max": "higher is better", "min": "lower is better"}.get(str(axis.goal), f"target {number(_target(axis))}")
    label = f"{titled(axis)}, {aim}"
    return number_axis(label if len(label) <= LABEL_LENGTH else titled(axis), values)


def _between_worst_and_best(merits: Floats) -> Floats:
    """Each column from 0 at its worst to 1 at its best. A constant column sits half way."""
    if not len(merits):
        return merits
    span = np.ptp(merits, axis=0)
    return np.divide(merits - merits.min(axis=0), span, out=np.full_like(merits, 0.5), where=span > 0)


def _axis_ends(objectives: Sequence[Objective], merits: Floats) -> Layer:
    """The worst and best value of each objective in lab units, to write below and above its axis."""
    if not len(merits):
        return NOTHING
    texts = [
        _merit_in_lab_units(objective, end, float(np.ptp(column)))
        for objective, column in zip(objectives, merits.T, strict=True)
        for end in (column.min(), column.max())
    ]
    places = np.arange(len(objectives), dtype=float)
    return Layer("", np.repeat(places, 2), np.tile([-0.13, 1.13], len(places)), texts=tuple(texts))


def _merit_in_lab_units(objective: Objective, end: float, span: float) -> str:
    text = number_to_scale(end if objective.goal == "max" else -end, span / 10)
    return with_unit(text, objective.unit) if isinstance(objective.goal, str) else f"{text} off target"
