"""The leading recipes against the levels of an `Across`, as two heat maps on one scale: measured, and expected."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup

from hitlbo.arrays import Floats
from hitlbo.insight import Generality, Standing
from hitlbo.problem import Grade
from hitlbo.problem.runs import Run
from hitlbo.report.charts.chart import ColourBar
from hitlbo.report.charts.measures import is_logarithmic
from hitlbo.report.charts.shading import LIGHT_SHADE, colour, shaded
from hitlbo.report.charts.svg import legend_html
from hitlbo.report.markup import fragment, paragraph
from hitlbo.report.paper import printable
from hitlbo.report.snapshot import Measure, Snapshot
from hitlbo.report.tables import reading_text, side_by_side
from hitlbo.report.text import brief_number, brief_reading, cell, listed, titled

DIGITS = 6
# The runs of each recipe, by its first, on each combination of levels.
Tried = Mapping[tuple[int, tuple[Any, ...]], Sequence[Run]]


class Tile(NamedTuple):
    text: str
    tip: str
    look: str
    colour: str


def generality_html(snapshot: Snapshot, table: Generality, recipes: Mapping[int, int], measure: Measure) -> Markup:
    """`recipes` gives the first run of each result's recipe. Nothing, for a result of which nothing is known."""
    own = table.results.index(measure.name)
    measured, expected = table.measured[..., own], table.expected[..., own]
    if not np.isfinite(expected).any():
        return Markup()
    estimated, tried = snapshot.estimated(measure, short=True), _tried(snapshot, recipes, measure)
    shades, bar = np.array([measured, expected]), ColourBar(estimated.heading, "0", "100")
    if not estimated.is_chance:
        shades, bar = shaded(estimated.heading, shades, log=is_logarithmic(snapshot, measure))
    as_read, as_expected = [], []
    for row, levels in enumerate(table.levels):
        name, runs = " / ".join(map(cell, levels)), [tried.get((run, levels), ()) for run in table.runs]
        read = [_as_read(snapshot, measure, *pair) for pair in zip(runs, measured[:, row], strict=True)]
        guessed = [(f"{one:.0%}" if estimated.is_chance else brief_number(one), "") for one in expected[:, row]]
        as_read.append((name, _tiles(read, shades[0, :, row])))
        as_expected.append((name, _tiles(guessed, shades[1, :, row])))
    maps = fragment("heat_map", f"Measured {measure.name}", table.runs, as_read)
    maps += fragment("heat_map", f"Expected {estimated.name}", table.runs, as_expected)
    every = math.prod(len(across.levels) for across in snapshot.definition.across)
    note = "Each column is a recipe, named by its first run, with the best on the left. A blank was not measured."
    note += f" Only {len(table.levels)} of the {every} levels are shown." if every > len(table.levels) else ""
    return fragment("box", "hitlbo-maps", maps) + legend_html([], bar, note)


def recipes_html(snapshot: Snapshot, table: Generality, standings: Sequence[Standing]) -> Markup:
    """What the columns of the maps stand for."""
    runs = [snapshot.by_id[run] for run in table.runs]
    parameters = [snapshot.definition.parameter[name] for name in snapshot.definition.optimised]
    columns = [(titled(p), [cell(run.conditions.get(p.name), DIGITS) for run in runs]) for p in parameters]
    out = {one.id: "probably outside a limit" for one in standings if not one.within_limits}
    out |= {one.id: "outside the present ranges or rules" for one in standings if not one.allowed}
    columns += [("note", [out.get(run.id, "") for run in runs])] if out.keys() & set(table.runs) else []
    return printable(side_by_side([("run", [str(run.id) for run in runs]), *columns]))


def judging_html(snapshot: Snapshot) -> Markup:
    ways = [f"its {across.by} over every {across.name}" for across in snapshot.definition.across]
    return paragraph(f"A recipe is judged by {listed(ways)}, tried or not.")


def _tried(snapshot: Snapshot, recipes: Mapping[int, int], measure: Measure) -> Tried:
    tried = defaultdict(list)
    for run in snapshot.measured:
        if run.id in recipes and snapshot.reading(run, measure.name):
            levels = tuple(run.conditions.get(across.name) for across in snapshot.definition.across)
            tried[recipes[run.id], levels].append(run)
    return tried


def _as_read(snapshot: Snapshot, measure: Measure, runs: Sequence[Run], average: float) -> tuple[str, str]:
    """A cell's text and its tip. A value that the model does not believe has no average."""
    tip = "; ".join(f"run {run.id}: {reading_text(snapshot, run, measure, DIGITS, ())}" for run in runs)
    readings = [reading for run in runs if (reading := snapshot.reading(run, measure.name))]
    if len(readings) == 1:
        return brief_reading(readings[0], measure) + "?" * math.isnan(average), tip
    if readings and isinstance(measure, Grade):
        return f"{sum(reading.value >= measure.wanted for reading in readings)} of {len(readings)}", tip
    return (brief_number(average) or "?") if readings else "", tip


def _tiles(cells: Sequence[tuple[str, str]], shades: Floats) -> list[Tile]:
    return [
        Tile(text, tip, "lost", "")
        if math.isnan(shade)
        else Tile(text, tip, "light" * (shade > LIGHT_SHADE), colour(shade))
        for (text, tip), shade in zip(cells, shades.tolist(), strict=True)
    ]
