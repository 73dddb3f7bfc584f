"""The charts that check the model against the results, and a cheap source against the primary."""

from __future__ import annotations

import numpy as np
import pandas as pd

from hitlbo.arrays import Floats
from hitlbo.report.charts.axes import number_axis, spans_decades
from hitlbo.report.charts.chart import Chart, bars, extent, line, placed, points
from hitlbo.report.charts.measures import estimate_axis, reading_axis
from hitlbo.report.charts.runs import marked
from hitlbo.report.estimates import Suspects, numbers
from hitlbo.report.snapshot import Measure, Snapshot
from hitlbo.report.text import heading


def validation_chart(snapshot: Snapshot, checks: pd.DataFrame, measure: Measure, suspects: Suspects) -> Chart:
    """`Optimizer.cross_validate`: each result against what the model predicts without it."""
    rows = checks[checks["objective"] == measure.name]
    estimated = snapshot.estimated(measure, short=True)
    measured = _as_read(snapshot, rows, measure)
    ranges = estimated.factor * np.array([numbers(rows, column) for column in ("low", "predicted", "high")])
    runs = points("A run", measured, ranges[1], rows["id"])
    layers = {"errors": bars("Likely range (90%)", measured, ranges), **marked(snapshot, runs, measure, suspects)}
    # Both axes share one range, so that a perfect prediction lies on the diagonal.
    both = measured if estimated.is_chance else np.concatenate(extent(layers.values()))
    x = reading_axis(snapshot, measure, f"Measured {snapshot.label(measure)}", both)
    y = estimate_axis(snapshot, measure, f"Predicted {estimated.heading}", both)
    ends = [x.low, x.high] if len(rows) and not estimated.is_chance else []
    layers = placed(layers, x, y) | {"guide": line("Perfect prediction", ends, ends)}
    empty = "" if len(rows) else "With a few more results, each is compared here with what the others predict."
    caption = "A good model gave the higher chances to the runs on the right." * bool(estimated.is_chance and len(rows))
    return Chart("Predicted against measured", x, y, layers, empty, caption)


def source_chart(snapshot: Snapshot, pairs: pd.DataFrame, source: str, measure: Measure, suspects: Suspects) -> Chart:
    """`Optimizer.compare_sources`: a cheap source's readings against the primary's values, each in its own unit."""
    rows = pairs[(pairs["source"] == source) & (pairs["objective"] == measure.name)]
    cheap, primary, name = (snapshot.short(name) for name in (source, snapshot.primary.name, measure.name))
    estimated = snapshot.estimated(measure, short=True)
    both = rows["measured"].to_numpy(dtype=bool)
    paired, alone = (
        points(legend, numbers(part, "reading"), estimated.factor * numbers(part, "primary"), part["id"])
        for legend, part in (("Measured on both", rows[both]), (f"Predicted for {primary}", rows[~both]))
    )
    layers = {**marked(snapshot, paired, measure, suspects), "cheap_placed": alone}
    xs, ys = extent([paired, alone])
    label = heading(f"{name} on {cheap}", snapshot.unit(measure, source))
    x = reading_axis(snapshot, measure, label, xs) if measure.levels else number_axis(label, xs, log=spans_decades(xs))
    y = estimate_axis(snapshot, measure, heading(f"{estimated.name} on {primary}", estimated.unit), ys)
    return Chart(
        f"{cheap} against {primary}",
        x,
        y,
        placed(layers, x, y),
        empty="" if xs.size else f"Readings appear here once both {cheap} and {primary} have a few results.",
        caption="A useful source lines the filled points up, rising or falling." if xs.size else "",
    )


def _as_read(snapshot: Snapshot, checks: pd.DataFrame, measure: Measure) -> Floats:
    """The checks say of a grade only whether it was reached, so its level comes from the record."""
    if not measure.levels:
        return numbers(checks, "measured")
    runs = map(snapshot.by_id.get, checks["id"])
    return np.array([run and snapshot.value(run, measure.name) for run in runs], dtype=float)
