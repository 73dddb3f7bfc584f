"""A plate's readings as a heat map."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from hitlbo.plates import SIZES, plate_title, row_name, well_name
from hitlbo.problem import Grade
from hitlbo.problem.runs import Run
from hitlbo.report.charts.chart import ColourBar
from hitlbo.report.charts.measures import is_logarithmic
from hitlbo.report.charts.shading import LIGHT_SHADE, colour, shaded
from hitlbo.report.charts.svg import legend_html
from hitlbo.report.markup import fragment
from hitlbo.report.snapshot import Measure, Snapshot
from hitlbo.report.tables import reading_text
from hitlbo.report.text import brief_reading, cell, heading

# On a larger plate, a well has no room for its number.
MOST_WELLS_WITH_TEXT = 96
_MARKS = {
    "suspect": "? suspect value",
    "outside": "struck out: outside a limit",
    "control": "ringed: a control or a blank",
    "waiting": "dotted: no reading yet",
    "lost": "× failed or excluded",
}


@dataclass(frozen=True)
class WellView:
    """How one well is drawn. `look` holds CSS classes."""

    run: int
    text: str
    tip: str
    look: str
    colour: str


def plates_of(snapshot: Snapshot) -> dict[str, list[Run]]:
    """The runs on each plate, by a title for it, the oldest plate first."""
    plates: dict[str, list[Run]] = {}
    for run in snapshot.runs:
        if run.plate_name:
            plates.setdefault(run.plate_name, []).append(run)
    return {plate_title(runs[0].batch, runs[0].plate): runs for runs in plates.values()}


def heat_map_html(
    snapshot: Snapshot, title: str, runs: Sequence[Run], measure: Measure, suspects: Collection[tuple[int, str]]
) -> Markup:
    """One plate, coloured by one measure. All plates of a source share a scale, so that a shifted one stands out."""
    source = runs[0].source
    read = [run for run in snapshot.runs if run.well and run.source == source and (run.counts or run.status == "blank")]
    values = snapshot.numbers(read, measure.name)
    shades, bar = values, None
    if isinstance(measure, Grade):
        shades = values / (len(measure.levels) - 1)
        bar = ColourBar(snapshot.short(measure.name), cell(measure.levels[0]), cell(measure.levels[-1]))
    elif np.isfinite(values).any():
        label = heading(snapshot.short(measure.name), snapshot.unit(measure, source))
        shades, bar = shaded(label, values, log=is_logarithmic(snapshot, measure))
    shade_of = {run.id: shade for run, shade in zip(read, shades, strict=True)}
    wells = {run.well: _well(snapshot, run, measure, shade_of.get(run.id, math.nan), suspects) for run in runs}
    height, width = SIZES[runs[0].plate_size or max(SIZES)]
    rows = [(row_name(row), [wells.get(well_name(row, column)) for column in range(width)]) for row in range(height)]
    looks = {look for well in wells.values() for look in well.look.split()}
    key = legend_html([], bar, "; ".join(words for look, words in _MARKS.items() if look in looks))
    return fragment("plate", f"{title}: {measure.name}", rows, key)


def _well(
    snapshot: Snapshot, run: Run, measure: Measure, shade: float, suspects: Collection[tuple[int, str]]
) -> WellView:
    reading, lost = snapshot.reading(run, measure.name), run.status in ("failed", "infeasible", "excluded")
    looks = {
        "suspect": (run.id, measure.name) in suspects,
        "outside": bool(snapshot.broken_limits(run)),
        "control": bool(run.control or run.blank),
        "waiting": not lost and math.isnan(shade),
        "lost": lost,
        "light": shade > LIGHT_SHADE,
    }
    written = reading and math.isfinite(shade) and (run.plate_size or 0) <= MOST_WELLS_WITH_TEXT
    text = brief_reading(reading, measure) if reading and written else ""
    outcome = run.status if lost else reading_text(snapshot, run, measure, 6, suspects) or "no reading yet"
    return WellView(
        run.id,
        "×" if lost else text + "?" * looks["suspect"],
        f"{run.well}, run {run.id}: {outcome}",
        " ".join(look for look, holds in looks.items() if holds),
        colour(shade) if math.isfinite(shade) else "",
    )
