"""The operating window in words and tables: the specification, the ranges, and the runs that would confirm them."""

from __future__ import annotations

from typing import Any

from markupsafe import Markup

from hitlbo.insight import Range, Window
from hitlbo.problem import Grade, Limit, Objective
from hitlbo.problem.runs import Conditions
from hitlbo.problem.wording import between
from hitlbo.report.estimated import wanted_level
from hitlbo.report.markup import caption, caution, joined, paragraph, table_html, verdict
from hitlbo.report.origins import Origin, purpose_of
from hitlbo.report.paper import printable
from hitlbo.report.snapshot import Measure, Snapshot
from hitlbo.report.tables import side_by_side
from hitlbo.report.text import cell, chance, listed, number, percent, titled, unit_of, with_unit

USUAL_CHANCE = 0.9
DIGITS = 6


def specification(snapshot: Snapshot) -> list[str]:
    """What a recipe in the window must meet. With nothing here, there is no window."""
    return list(filter(None, (_requirement(snapshot, measure) for measure in snapshot.by_rank)))


def is_window_sought(snapshot: Snapshot) -> bool:
    """Many campaigns have a limit and want only the best recipe. These have shown that they want ranges."""
    was_aimed_at = any(purpose_of(run) is Origin.WINDOW for run in snapshot.runs)
    return bool(specification(snapshot) and (was_aimed_at or snapshot.banded or not snapshot.objectives))


def window_html(snapshot: Snapshot, window: Window, asked: float) -> Markup:
    needs = paragraph(f"The specification: {listed(specification(snapshot))}.")
    if not window.ranges:
        return joined(verdict(warning.statement) for warning in window.warnings) + needs
    columns = [
        ("parameter", [titled(snapshot.definition.parameter[one.parameter]) for one in window.ranges]),
        ("set point", [cell(one.setting, DIGITS) for one in window.ranges]),
        ("window", [_extent(one) or "not used" for one in window.ranges]),
    ]
    over = [f"Each recipe is judged by its {one.by} over every {one.name}." for one in snapshot.definition.across]
    return (
        verdict(f"With a chance of {percent(asked)}, every recipe within these ranges meets the specification.")
        + joined(caution(warning.statement) for warning in window.warnings)
        + needs
        + table_html(side_by_side(columns))
        + caption(" ".join(["That is of the true values: a single measurement scatters about them.", *over]))
    )


def window_in_brief(snapshot: Snapshot, window: Window) -> str:
    """At the usual chance, as a sentence."""
    ranges = [
        f"{one.parameter} {with_unit(extent, unit_of(snapshot.definition.parameter[one.parameter]))}"
        for one in window.ranges
        if (extent := _extent(one))
    ]
    lead = f"Operating window, with a chance of {percent(USUAL_CHANCE)}: {'; '.join(ranges)}." if ranges else ""
    return " ".join(filter(None, [lead, *(warning.statement for warning in window.warnings)]))


def set_point(window: Window) -> Conditions:
    return {one.parameter: one.setting for one in window.ranges}


def confirming(window: Window) -> list[tuple[str, Conditions, float | None]]:
    """The recipes that would confirm a window: what each is, and for a corner its chance of passing."""
    centre = set_point(window)
    corners = [
        ("next worst" if place else "worst corner", conditions, own)
        for place, (conditions, own) in enumerate(one for one in window.weakest if one[0] != centre)
    ]
    return [*corners, ("set point", centre, None)] if centre else []


def confirming_html(snapshot: Snapshot, window: Window) -> Markup:
    if not (recipes := confirming(window)):
        return Markup()
    parameters = [snapshot.definition.parameter[one.parameter] for one in window.ranges]
    columns = [
        ("to run", [name for name, _, _ in recipes]),
        *((titled(p), [cell(conditions[p.name], DIGITS) for _, conditions, _ in recipes]) for p in parameters),
        ("chance of meeting it", ["" if own is None else chance(own) for _, _, own in recipes]),
    ]
    return paragraph("To confirm the window, run these recipes.") + printable(side_by_side(columns))


def _extent(one: Range) -> str:
    if one.setting is None:
        return ""
    ends: list[Any] = one.levels or [one.low, one.high]
    return (", " if one.levels else " to ").join(dict.fromkeys(cell(end, DIGITS) for end in ends))


def _requirement(snapshot: Snapshot, measure: Measure) -> str:
    if isinstance(measure, Grade):
        return f"{measure.name} {wanted_level(measure)} more often than not"
    if isinstance(measure, Limit):
        return f"{measure.name} {with_unit(between(measure.lower, measure.upper), measure.unit)}"
    if not isinstance(measure, Objective):
        return ""
    if snapshot.estimated(measure).is_chance:
        return f"{measure.name} {0 if measure.goal == 'min' else 1} more often than not"
    if (reference := measure.reference) is None:
        return ""
    if isinstance(measure.goal, str):
        allowed = between(reference, None) if measure.goal == "max" else between(None, reference)
    else:
        allowed = f"{number(measure.goal)} ± {number(abs(reference - measure.goal))}"
    return f"{measure.name} {with_unit(allowed, measure.unit)}"
