"""Three or more objectives at once, as parallel coordinates."""

from __future__ import annotations

import numpy as np

from hitlbo.arrays import Floats
from hitlbo.problem import Grade
from hitlbo.report.best import why_no_best
from hitlbo.report.charts.axes import LEVEL_LENGTH, Axis, level_axis, number_axis
from hitlbo.report.charts.chart import NOTHING, Chart, Layer, lines, points
from hitlbo.report.charts.measures import is_logarithmic
from hitlbo.report.charts.runs import LEGENDS, RECOMMENDED, average, current_best, current_recommended
from hitlbo.report.estimates import Estimates
from hitlbo.report.snapshot import Goal, Snapshot, merit
from hitlbo.report.text import cell, number, number_to_scale, shorten, with_unit

UNIT_LENGTH = 6


def parallel_chart(snapshot: Snapshot, estimates: Estimates) -> Chart:
    """One line per fully measured run, across an upright axis for each objective, with better always higher."""
    objectives, best = snapshot.objectives, current_best(snapshot, estimates)
    runs = [run for run in snapshot.measured if all(snapshot.reading(run, o.name) for o in objectives)]
    recommended = current_recommended(snapshot, estimates)
    # The recipes follow the runs, each at its average.
    values = [
        np.append(snapshot.numbers(runs, o.name), [average(r, o) for r in best + recommended]) for o in objectives
    ]
    scaled = np.column_stack([_heights(snapshot, o, column) for o, column in zip(objectives, values, strict=True)])
    heights, tops, favoured = np.split(scaled, [len(runs), len(runs) + len(best)])
    places, ids = np.arange(len(objectives), dtype=float), np.array([run.id for run in runs], dtype=int)
    best_ids = [recipe.run.id for recipe in best]
    ruled_out = np.array([bool(snapshot.broken_limits(run)) or run.id in estimates.disallowed for run in runs], bool)
    doubted = np.array([[estimates.doubts(run, [o]) for o in objectives] for run in runs], bool).reshape(heights.shape)
    rows, columns = np.nonzero(doubted)
    layers = {
        "threads": lines("Other runs", places, heights[~ruled_out & ~np.isin(ids, best_ids)]),
        "ruled_out": lines("Outside a limit, range or rule", places, heights[ruled_out]),
        "front": lines("", places, tops),
        "favoured": lines(RECOMMENDED, places, favoured),
        "suspect": points(LEGENDS["suspect"], columns, heights[rows, columns], ids[rows]),
        "best": points("Best trade-offs", np.tile(places, len(best)), tops.ravel(), np.repeat(best_ids, len(places))),
        "values": _axis_ends(objectives, values) if runs else NOTHING,
    }
    return Chart(
        "All objectives: one line per run",
        level_axis("", [objective.name for objective in objectives]),
        Axis("", -0.22, 1.22, {0.0: "worst", 1.0: "best"}),
        layers,
        empty="" if runs else "Each run with every objective measured will be a line here.",
        caption=why_no_best(snapshot) if runs and estimates.ready and not estimates.best else "",
    )


def _heights(snapshot: Snapshot, objective: Goal, values: Floats) -> Floats:
    """From 0 at the worst value to 1 at the best. Values that are all the same sit half way."""
    if not np.isfinite(values).any():
        return values
    log = isinstance(objective.goal, str) and is_logarithmic(snapshot, objective)
    merits = merit(objective, number_axis("", values, log=log).place(values))
    above = merits - np.nanmin(merits)
    return above / np.nanmax(above) if np.nanmax(above) else above + 0.5


def _axis_ends(objectives: list[Goal], values: list[Floats]) -> Layer:
    """The worst and best value of each objective in lab units, to write below and above its axis."""
    texts = []
    for objective, column in zip(objectives, values, strict=True):
        merits = merit(objective, column)
        for end in (np.nanargmin(merits), np.nanargmax(merits)):
            if isinstance(objective, Grade):
                texts.append(shorten(cell(objective.levels[round(column[end])]), LEVEL_LENGTH))
            elif isinstance(objective.goal, str):
                span = min(np.nanmax(merits) - np.nanmin(merits), 10 * abs(column[end]))
                texts.append(
                    with_unit(number_to_scale(column[end], span / 10), shorten(objective.unit or "", UNIT_LENGTH))
                )
            else:
                texts.append(f"{number(-merits[end], 2)} off target")
    places = np.arange(len(objectives), dtype=float)
    return Layer("", np.repeat(places, 2), np.tile([-0.13, 1.13], len(places)), texts=tuple(texts))
