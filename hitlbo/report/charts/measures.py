"""The axis of a result, as it was read or as the model estimates it, with its limits or its target."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from hitlbo.arrays import Floats
from hitlbo.problem import Grade, Limit, Objective
from hitlbo.report.charts.axes import Axis, chance_axis, level_axis, number_axis, spans_decades
from hitlbo.report.estimates import estimated_ends
from hitlbo.report.snapshot import Measure, Snapshot
from hitlbo.report.text import cell


def is_logarithmic(snapshot: Snapshot, measure: Measure) -> bool:
    """Whether a measure is drawn on a log scale: as declared, or else as its results call for."""
    if measure.log is not None:
        return measure.log
    # Among yields that are mostly near zero, the differences that matter are still those at the top.
    is_a_yield = isinstance(measure, Objective) and measure.goal == "max" and measure.unit == "%"
    return not is_a_yield and spans_decades(snapshot.numbers(snapshot.measured, measure.name))


def reading_axis(snapshot: Snapshot, measure: Measure, label: str, values: ArrayLike) -> Axis:
    if isinstance(measure, Grade):
        return level_axis(label, [cell(level) for level in measure.levels])
    return number_axis(label, values, log=is_logarithmic(snapshot, measure))


def estimate_axis(snapshot: Snapshot, measure: Measure, label: str, values: ArrayLike) -> Axis:
    is_chance = snapshot.estimated(measure).is_chance
    return chance_axis(label) if is_chance else reading_axis(snapshot, measure, label, values)


def aims_of_readings(measure: Measure) -> Floats:
    """The ends of a limit, or a target. A grade's limit lies between two levels."""
    if isinstance(measure, Grade):
        return np.array([] if measure.lower is None else [measure.lower - 0.5])
    values = [measure.lower, measure.upper] if isinstance(measure, Limit) else [measure.goal]
    return np.array([value for value in values if value is not None and not isinstance(value, str)], dtype=float)


def aims_of_estimates(snapshot: Snapshot, measure: Measure) -> Floats:
    if not (estimated := snapshot.estimated(measure)).is_chance:
        return aims_of_readings(measure)
    ends = np.array([end for limit in snapshot.limits if limit == measure for end in estimated_ends(snapshot, limit)])
    return estimated.factor * ends[np.isfinite(ends)]


def aims_legend(snapshot: Snapshot, measure: Measure) -> str:
    return "Limit" if measure in snapshot.limits else "Target"
