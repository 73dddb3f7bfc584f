"""What the controls and blanks read on each plate, to show whether plates can be compared."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
from markupsafe import Markup

from hitlbo.problem.runs import Run
from hitlbo.report.markup import caption, fragment
from hitlbo.report.paper import printable
from hitlbo.report.plates import plates_of
from hitlbo.report.snapshot import Measure, Snapshot
from hitlbo.report.tables import side_by_side
from hitlbo.report.text import CALCULATED_DIGITS, cell, tally, titled, typed, with_unit


def controls_html(snapshot: Snapshot) -> Markup:
    """A row for each control on each plate, after those of the recipe that it repeats. Nothing if there is none."""
    titles = {run.id: title for title, runs in plates_of(snapshot).items() for run in runs}
    rows: dict[tuple[str, str], list[Run]] = {}
    for name, run in _checks(snapshot):
        rows.setdefault((name, titles.get(run.id) or run.batch or "none"), []).append(run)
    if not rows:
        return Markup()
    columns = [
        ("control", [name for name, _ in rows]),
        ("plate or batch", [title for _, title in rows]),
        ("readings", [str(len(runs)) for runs in rows.values()]),
        *((titled(m), [_summary(snapshot, runs, m) for runs in rows.values()]) for m in snapshot.modelled),
    ]
    note = "Averages, with the lowest and highest readings. A control should read alike on every plate."
    return fragment("subtitle", "Controls and blanks") + printable(side_by_side(columns)) + caption(note)


def _checks(snapshot: Snapshot) -> Iterator[tuple[str, Run]]:
    """Every result of a recipe that has served as a control, and every blank, each with a name for its kind."""
    results = [run for run in snapshot.runs if run.counts]
    originals: dict[tuple[object, ...], int] = {}
    for run in results:
        if run.control:
            originals.setdefault(_recipe(snapshot, run), run.control)
    for recipe, original in originals.items():
        yield from ((f"as run {original}", run) for run in results if _recipe(snapshot, run) == recipe)
    yield from (("blank", run) for run in snapshot.runs if run.status == "blank")


def _recipe(snapshot: Snapshot, run: Run) -> tuple[object, ...]:
    return run.source, *(run.conditions.get(setting.name) for setting in snapshot.settings)


def _summary(snapshot: Snapshot, runs: Sequence[Run], measure: Measure) -> str:
    readings = [reading for run in runs if (reading := snapshot.reading(run, measure.name))]
    if measure.levels:
        return tally(readings)
    values, unit = [reading.value for reading in readings], snapshot.unit(measure, runs[0].source)
    # Bounds have no average.
    if len(readings) < 2 or any(reading.bound for reading in readings):
        text = "; ".join(dict.fromkeys(typed(reading, CALCULATED_DIGITS) for reading in readings))
    else:
        mean, low, high = (cell(summary(values), CALCULATED_DIGITS) for summary in (np.mean, np.min, np.max))
        text = f"{mean} ({low} to {high})"
    return with_unit(text, unit if unit != measure.unit else None)
