"""The charts of what the model has learned: effects, its own errors, and cheap sources against the primary."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from hitlbo.problem import Categorical
from hitlbo.report.charts.axes import cell_axis, number_axis, parameter_axis, spans_decades
from hitlbo.report.charts.chart import Chart, Layer, Tiles, band, bars, extent, line, placed, points
from hitlbo.report.charts.runs import LEGENDS, is_logarithmic
from hitlbo.report.charts.shading import shaded
from hitlbo.report.estimates import Suspects, numbers, predicted
from hitlbo.report.snapshot import Measure, Setting, Snapshot
from hitlbo.report.text import heading


def effect_chart(snapshot: Snapshot, effects: pd.DataFrame, parameter: Setting, measure: Measure) -> Chart:
    """`Optimizer.effects` for one parameter: a curve with its band, or for categories points with bars."""
    effects = effects.dropna(subset=parameter.name)
    x, settings = parameter_axis(snapshot.label(parameter), parameter, effects[parameter.name].tolist())
    low, mean, high = ranges = predicted(effects, measure)
    curve, levels = np.full((2, len(settings)), np.nan)
    (levels if isinstance(parameter, Categorical) else curve)[:] = settings
    legend, spread = ("Calculated", "") if measure.known else ("Predicted", "Likely range (90%)")
    layers = {
        "band": band(spread, curve, low, high),
        "curve": line(legend, curve, mean),
        "errors": bars(spread, levels, ranges),
        "measured": points(legend, levels, mean),
    }
    y = number_axis(snapshot.label(measure), extent(layers.values())[1], log=is_logarithmic(snapshot, measure))
    empty = "" if np.isfinite(mean).any() else f"The effect appears once {measure.name} has a few results."
    return Chart(f"Effect of {snapshot.short(parameter.name)}", x, y, placed(layers, x, y), empty)


def map_chart(snapshot: Snapshot, effects: pd.DataFrame, x: Setting, y: Setting, measure: Measure) -> Chart | None:
    """`Optimizer.effects` for two parameters, or None unless both vary. Settings that it leaves out stay blank."""
    effects = effects[np.isfinite(predicted(effects, measure)[1])].dropna(subset=[x.name, y.name])
    if min(effects[x.name].nunique(), effects[y.name].nunique()) < 2:
        return None
    across, column_edges, columns = cell_axis(snapshot.label(x), x, effects[x.name].tolist())
    up, row_edges, rows = cell_axis(snapshot.label(y), y, effects[y.name].tolist())
    means = np.full((len(row_edges) - 1, len(column_edges) - 1), np.nan)
    means[rows, columns] = predicted(effects, measure)[1]
    shades, bar = shaded(snapshot.label(measure), means, log=is_logarithmic(snapshot, measure))
    return Chart(
        f"{'Calculated' if measure.known else 'Predicted'} {snapshot.short(measure.name)}",
        across,
        up,
        caption="Blank areas cannot be run." if np.isnan(means).any() else "",
        tiles=Tiles(column_edges, row_edges, shades, bar),
    )


def validation_chart(snapshot: Snapshot, checks: pd.DataFrame, measure: Measure, suspects: Suspects) -> Chart:
    """`Optimizer.cross_validate`: each result against what the model predicts without it."""
    rows = checks[checks["objective"] == measure.name]
    measured = numbers(rows, "measured")
    if "low" not in rows:  # TEMPORARY
        rows = rows.assign(low=rows["predicted"] - 1.645 * rows["sd"], high=rows["predicted"] + 1.645 * rows["sd"])
    ranges = np.array([numbers(rows, column) for column in ("low", "predicted", "high")])
    runs = points("A run", measured, ranges[1], rows["id"])
    layers = {"errors": bars("Likely range (90%)", measured, ranges), **_marked(snapshot, runs, measure, suspects)}
    # Both axes share one range, so that a perfect prediction lies on the diagonal.
    both, log = np.concatenate(extent(layers.values())), is_logarithmic(snapshot, measure)
    x, y = (number_axis(f"{side} {snapshot.label(measure)}", both, log=log) for side in ("Measured", "Predicted"))
    ends = [x.low, x.high] if len(rows) else []
    layers = placed(layers, x, y) | {"guide": line("Perfect prediction", ends, ends)}
    empty = "" if len(rows) else "With a few more results, each is compared here with what the others predict."
    return Chart("Predicted against measured", x, y, layers, empty)


def source_chart(snapshot: Snapshot, pairs: pd.DataFrame, source: str, measure: Measure, suspects: Suspects) -> Chart:
    """`Optimizer.compare_sources`: a cheap source's readings against the primary's values, each in its own unit."""
    rows = pairs[(pairs["source"] == source) & (pairs["objective"] == measure.name)]
    cheap, primary, name = (snapshot.short(name) for name in (source, snapshot.primary.name, measure.name))
    both = rows["measured"].to_numpy(dtype=bool)
    paired, alone = (
        points(legend, numbers(part, "reading"), numbers(part, "primary"), part["id"])
        for legend, part in (("Measured on both", rows[both]), (f"Predicted for {primary}", rows[~both]))
    )
    layers = {**_marked(snapshot, paired, measure, suspects), "cheap_placed": alone}
    xs, ys = extent([paired, alone])
    x = number_axis(heading(f"{name} on {cheap}", snapshot.unit(measure, source)), xs, log=spans_decades(xs))
    y = number_axis(heading(f"{name} on {primary}", measure.unit), ys, log=is_logarithmic(snapshot, measure))
    return Chart(
        f"{cheap} against {primary}",
        x,
        y,
        placed(layers, x, y),
        empty="" if xs.size else f"Readings appear here once both {cheap} and {primary} have a few results.",
        caption="A useful source lines the filled points up, rising or falling." if xs.size else "",
    )


def _marked(snapshot: Snapshot, runs: Layer, measure: Measure, suspects: Suspects) -> dict[str, Layer]:
    """The points, with those that break a limit set apart, and the suspects marked."""
    outside = np.array([id in snapshot.by_id and bool(snapshot.broken_limits(snapshot.by_id[id])) for id in runs.ids])
    doubted = np.array([(id, measure.name) in suspects for id in runs.ids])

    def only(chosen: np.ndarray, legend: str) -> Layer:
        rows = np.flatnonzero(chosen)
        return replace(runs, legend=legend, x=runs.x[rows], y=runs.y[rows], ids=tuple(runs.ids[row] for row in rows))

    return {
        "measured": only(np.logical_not(outside), runs.legend),
        "outside": only(outside, LEGENDS["outside"]),
        "suspect": only(doubted, LEGENDS["suspect"]),
    }
