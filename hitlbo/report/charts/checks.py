"""The charts that check the model against the results, and a cheap source against the primary."""

from __future__ import annotations

import numpy as np
import pandas as pd

from hitlbo.report.charts.axes import number_axis, spans_decades
from hitlbo.report.charts.chart import Chart, bars, extent, line, placed, points
from hitlbo.report.charts.runs import is_logarithmic, marked
from hitlbo.report.estimates import Suspects, numbers
from hitlbo.report.snapshot import Measure, Snapshot
from hitlbo.report.text import heading


def validation_chart(snapshot: Snapshot, checks: pd.DataFrame, measure: Measure, suspects: Suspects) -> Chart:
    """`Optimizer.cross_validate`: each result against what the model predicts without it."""
    rows = checks[checks["objective"] == measure.name]
    measured = numbers(rows, "measured")
    ranges = np.array([numbers(rows, column) for column in ("low", "predicted", "high")])
    runs = points("A run", measured, ranges[1], rows["id"])
    layers = {"errors": bars("Likely range (90%)", measured, ranges), **marked(snapshot, runs, measure, suspects)}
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
    layers = {**marked(snapshot, paired, measure, suspects), "cheap_placed": alone}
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
