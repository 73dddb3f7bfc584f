"""The charts of what matters: the effect of one parameter, a map of two, and results against what is not set."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from hitlbo.arrays import Floats
from hitlbo.problem import Categorical, Context, Derived
from hitlbo.problem.values import is_number
from hitlbo.problem.wording import combination_in_words
from hitlbo.report.charts.axes import Axis, cell_axis, level_axis, number_axis, parameter_axis, spans_decades
from hitlbo.report.charts.chart import Chart, Tiles, band, bars, extent, line, placed, points, rules
from hitlbo.report.charts.measures import (
    aims_legend,
    aims_of_estimates,
    aims_of_readings,
    estimate_axis,
    is_logarithmic,
    reading_axis,
)
from hitlbo.report.charts.runs import marked
from hitlbo.report.charts.shading import shaded
from hitlbo.report.estimates import Suspects, expected_outside, predicted
from hitlbo.report.snapshot import Measure, Setting, Snapshot
from hitlbo.report.text import cell

# More crosses than this along a side of a map would hide its colours.
MOST_CROSSES = 13
# More would leave each a stripe too thin to see.
MOST_LEVELS_MAPPED = 100


def effect_charts(snapshot: Snapshot, effects: Mapping[str, pd.DataFrame], measure: Measure) -> list[Chart]:
    """`Optimizer.effects` for each of some parameters. All have one upright axis, so a small effect looks small."""
    curves = [_shown(snapshot, table, measure).ravel() for table in effects.values()]
    values = np.concatenate([aims_of_estimates(snapshot, measure), *curves])
    y = estimate_axis(snapshot, measure, snapshot.estimated(measure, short=True).heading, values)
    settings = {setting.name: setting for setting in snapshot.settings}
    return [_effect_chart(snapshot, table, settings[name], measure, y) for name, table in effects.items()]


def map_chart(snapshot: Snapshot, effects: pd.DataFrame, x: Setting, y: Setting, measure: Measure) -> Chart | None:
    """`Optimizer.effects` for two parameters, or None unless both vary. Settings that it leaves out stay blank."""
    effects = effects[np.isfinite(predicted(snapshot, effects, measure)[1])].dropna(subset=[x.name, y.name])
    if min(effects[x.name].nunique(), effects[y.name].nunique()) < 2:
        return None
    across, column_edges, columns = cell_axis(snapshot.label(x), x, effects[x.name].tolist())
    up, row_edges, rows = cell_axis(snapshot.label(y), y, effects[y.name].tolist())
    means = np.full((len(row_edges) - 1, len(column_edges) - 1), np.nan)
    means[rows, columns] = _shown(snapshot, effects, measure)[1]
    estimated = snapshot.estimated(measure, short=True)
    shades, bar = shaded(estimated.heading, means, log=is_logarithmic(snapshot, measure))
    row_stride, column_stride = -(np.array(means.shape) // -MOST_CROSSES)
    outside = np.any([expected_outside(snapshot, effects, limit) for limit in snapshot.limits], axis=0)
    crossed = outside & (rows % row_stride == 0) & (columns % column_stride == 0)
    middles = [_middles(edges)[cells[crossed]] for edges, cells in ((column_edges, columns), (row_edges, rows))]
    return Chart(
        f"{'Calculated' if measure.known else 'Predicted'} {estimated.name}",
        across,
        up,
        {"outside": points("Expected to be outside a limit", *middles)},
        caption="Blank areas cannot be run." if np.isnan(means).any() else "",
        tiles=Tiles(column_edges, row_edges, shades, bar),
    )


def results_chart(snapshot: Snapshot, against: Derived | Context, measure: Measure, suspects: Suspects) -> Chart:
    """The results against a derived value or a context, neither of which can be varied with all else held."""
    runs = [run for run in snapshot.measured if cell(snapshot.value(run, against.name))]
    values, label = [snapshot.value(run, against.name) for run in runs], snapshot.label(against)
    if all(map(is_number, values)):
        xs = np.array(values, dtype=float)
        x = number_axis(label, xs, whole=bool(np.all(xs == xs.round())), log=spans_decades(xs))
    else:
        places = {level: place for place, level in enumerate(dict.fromkeys(map(cell, values)))}
        x, xs = level_axis(label, list(places)), np.array([places[cell(value)] for value in values], dtype=float)
    results = points("A run", xs, snapshot.numbers(runs, measure.name), [run.id for run in runs])
    aims = aims_of_readings(measure)
    y = reading_axis(snapshot, measure, snapshot.label(measure), np.append(results.y, aims))
    guide = rules(aims_legend(snapshot, measure), x, y, at_y=aims)
    return Chart(
        f"Results by {snapshot.short(against.name)}",
        x,
        y,
        placed(marked(snapshot, results, measure, suspects), x, y) | {"guide": guide},
        empty="" if results.ids else f"No run has both {against.name} and {measure.name} yet.",
        caption="These runs differ in other ways too, so a trend need not be a cause." if results.ids else "",
    )


def held_as_in(chart: Chart, snapshot: Snapshot, run_id: int, shown: Sequence[str]) -> Chart:
    """With a caption that names the run whose settings the chart keeps, if it shows fewer than all."""
    across = snapshot.definition.across
    judged = [] if any(one.name in shown for one in across) else across
    notes = [f"It shows the {one.by} over every {snapshot.short(one.name)}." for one in judged]
    if len(snapshot.settings) > len(shown) + len(judged):
        notes.append(f"The other parameters are held as in run {run_id}.")
    return replace(chart, caption=" ".join(filter(None, [*notes, chart.caption])))


def can_be_mapped(setting: Setting) -> bool:
    return not isinstance(setting, Categorical) or len(setting.levels) <= MOST_LEVELS_MAPPED


def _effect_chart(snapshot: Snapshot, effects: pd.DataFrame, parameter: Setting, measure: Measure, y: Axis) -> Chart:
    """A curve with its band, or for categories points with bars."""
    effects = effects.dropna(subset=parameter.name)
    x, settings = parameter_axis(snapshot.label(parameter), parameter, effects[parameter.name].tolist())
    low, mean, high = ranges = _shown(snapshot, effects, measure)
    curve, levels = np.full((2, len(settings)), np.nan)
    (levels if isinstance(parameter, Categorical) or np.isfinite(mean).sum() == 1 else curve)[:] = settings
    legend, spread = ("Calculated", "") if measure.known else ("Predicted", "Likely range (90%)")
    layers = {
        "band": band(spread, curve, low, high),
        "curve": line(legend, curve, mean),
        "errors": bars(spread, levels, ranges),
        "measured": points(legend, levels, mean),
    }
    guide = rules(aims_legend(snapshot, measure), x, y, at_y=aims_of_estimates(snapshot, measure))
    condition = parameter.only_if and f"It is used only with {combination_in_words(parameter.only_if)}."
    return Chart(
        f"Effect of {snapshot.short(parameter.name)}",
        x,
        y,
        placed(layers, x, y) | {"guide": guide},
        empty="" if extent(layers.values())[0].size else f"The effect appears once {measure.name} has a few results.",
        caption=condition or "",
    )


def _shown(snapshot: Snapshot, effects: pd.DataFrame, measure: Measure) -> Floats:
    return snapshot.estimated(measure).factor * predicted(snapshot, effects, measure)


def _middles(edges: Floats) -> Floats:
    return (edges[:-1] + edges[1:]) / 2
