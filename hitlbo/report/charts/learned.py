"""The charts of what the model has learned: effects, its own errors, and cheap sources against the primary."""

from __future__ import annotations

import numpy as np
import pandas as pd

from hitlbo.problem import Categorical, Limit, Numeric, Objective
from hitlbo.report.charts.axes import LABEL_LENGTH, number_axis, parameter_axis
from hitlbo.report.charts.chart import Chart, band, bars, extent, line, points
from hitlbo.report.snapshot import Snapshot, numbers, predicted
from hitlbo.report.text import heading, likely_range, shorten, titled


def effect_chart(effects: pd.DataFrame, parameter: Numeric | Categorical, measure: Objective | Limit) -> Chart:
    """`Optimizer.effects` for one parameter: a curve with its band, or for categories points with bars."""
    x, places = parameter_axis(parameter, effects[parameter.name].tolist())
    low, mean, high = ranges = predicted(effects, measure)
    curve, levels = np.full((2, len(places)), np.nan)
    (levels if isinstance(parameter, Categorical) else curve)[:] = places
    layers = {
        "band": band("Likely range (90%)", curve, low, high),
        "curve": line("Predicted", curve, mean),
        "errors": bars("Likely range (90%)", levels, ranges),
        "measured": points("Predicted", levels, mean),
    }
    y = number_axis(titled(measure), extent(layers.values())[1])
    empty = "" if np.isfinite(mean).any() else f"The effect appears once {measure.name} has a few results."
    return Chart(f"Effect of {shorten(parameter.name, LABEL_LENGTH)}", x, y, layers, empty)


def validation_chart(checks: pd.DataFrame, measure: Objective | Limit) -> Chart:
    """`Optimizer.cross_validate`: each result against what the model predicts without it."""
    rows = checks[checks["objective"] == measure.name]
    measured = numbers(rows, "measured")
    ranges = likely_range(numbers(rows, "predicted"), numbers(rows, "sd"), measure.valid)
    layers = {
        "errors": bars("Likely range (90%)", measured, ranges),
        "measured": points("A run", measured, ranges[1], rows["id"]),
    }
    # Both axes share one range, so that a perfect prediction lies on the diagonal.
    both = np.concatenate(extent(layers.values()))
    x, y = (number_axis(f"{side} {titled(measure)}", both) for side in ("Measured", "Predicted"))
    ends = [x.low, x.high] if len(rows) else []
    layers["guide"] = line("Perfect prediction", ends, ends)
    empty = "" if len(rows) else "With a few more results, each is compared here with what the others predict."
    return Chart("Predicted against measured", x, y, layers, empty)


def source_chart(snapshot: Snapshot, pairs: pd.DataFrame, source: str, measure: Objective | Limit) -> Chart:
    """`Optimizer.compare_sources`: a cheap source's readings against the primary's values, each in its own unit."""
    rows = pairs[(pairs["source"] == source) & (pairs["objective"] == measure.name)]
    primary = snapshot.primary.name
    both = rows["measured"].to_numpy(dtype=bool)
    layers = {
        role: points(legend, numbers(part, "reading"), numbers(part, "primary"), part["id"])
        for role, legend, part in (
            ("measured", "Measured on both", rows[both]),
            ("cheap_placed", f"Predicted for {primary}", rows[~both]),
        )
    }
    xs, ys = extent(layers.values())
    return Chart(
        f"{source} against {primary}",
        number_axis(heading(f"{measure.name} on {source}", snapshot.unit(measure, source)), xs),
        number_axis(heading(f"{measure.name} on {primary}", measure.unit), ys),
        layers,
        empty="" if xs.size else f"Readings appear here once both {source} and {primary} have a few results.",
        caption="A useful source lines the filled points up, rising or falling." if xs.size else "",
    )
