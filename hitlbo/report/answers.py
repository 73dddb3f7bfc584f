"""The questions that a scientist asks of a campaign, answered in words and small tables of HTML."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import pandas as pd
from markupsafe import Markup

from hitlbo.insight import Outlook, Reliability, Shift, Trust
from hitlbo.problem.beliefs import belief_in_words
from hitlbo.report.best import disbelief, negligible_gain, size_near
from hitlbo.report.estimates import Suspects
from hitlbo.report.markup import caption, caution, fragment, joined, paragraph, table_html, verdict
from hitlbo.report.snapshot import Snapshot
from hitlbo.report.tables import expected_text
from hitlbo.report.text import (
    cell,
    chance,
    counted,
    likely,
    listed,
    number_to_scale,
    percent,
    typed,
    with_unit,
)

GO_ON = "Go on or stop?"
MATTERS = "What matters?"
BELIEVE = "Can I believe the model?"
WORTH_IT = "Is the cheap source worth it?"
WINDOW = "Where is the specification met?"
GENERAL = "How general are the best recipes?"
BORNE_OUT = "Do the results bear out what was believed?"
CARRIED_OVER = "Do earlier campaigns carry over?"

USUAL_BATCH = 4


def outlook_html(snapshot: Snapshot, outlook: Sequence[Outlook], runs: int, unbelievable: Sequence[str]) -> Markup:
    """For this many more runs, with a warning for the measures that cannot be predicted."""
    if not snapshot.objectives:
        return verdict("This campaign has only limits. Go on until its operating window is as wide as you need.")
    if not outlook:
        return verdict("Go on. There are too few results yet to say what more runs would bring.")
    # With one objective, the verdict has said it all.
    has_edges = len(outlook) > 1 and any(row.at_edge for row in outlook)
    rows = [
        {
            "objective": snapshot.estimated(snapshot.definition.objective[row.objective]).name,
            "best now": _best(snapshot, row),
            f"gain to expect from {counted(runs, 'more run')}": _gain(snapshot, row, row.gain),
            "with luck": _gain(snapshot, row, row.gain_high),
            "chance of any gain": percent(row.chance),
        }
        | ({"still improving at the end of the range": listed(row.at_edge)} if has_edges else {})
        for row in outlook
    ]
    note = (
        "Each objective's best may come from another recipe, and each gain is for a batch in which one run goes for "
        "that objective alone. The verdict also counts better compromises."
    )
    return (
        verdict(outlook[0].verdict)
        + caution(disbelief(unbelievable))
        + table_html(pd.DataFrame(rows))
        + caption(note if len(rows) > 1 else "")
    )


def _best(snapshot: Snapshot, row: Outlook) -> str:
    measure = snapshot.definition.objective[row.objective]
    if snapshot.estimated(measure).is_chance:
        return chance(row.best) or "none yet"
    text = number_to_scale(row.best, size_near(snapshot, measure, row.best) / 10)
    return with_unit(text, measure.unit) or "none yet"


def _gain(snapshot: Snapshot, row: Outlook, gain: float) -> str:
    measure = snapshot.definition.objective[row.objective]
    is_negligible = gain <= negligible_gain(snapshot, measure, row.best)
    return "next to none" if is_negligible else snapshot.estimated(measure).difference(gain)


def shifts_html(snapshot: Snapshot, shifts: Sequence[Shift]) -> Markup:
    """Nothing, unless a lot, day, plate or batch has clearly moved the results."""
    moved = {(shift.context, shift.objective) for shift in shifts if shift.is_clear}
    rows = [
        {
            "runs of": f"{one.context} {cell(one.value) or '(none)'}",
            "result": (estimated := snapshot.estimated(snapshot.definition.objective[one.objective])).heading,
            "shift (90% range)": likely(
                *(estimated.factor * end for end in (one.shift_low, one.shift, one.shift_high))
            ),
        }
        for one in shifts
        if (one.context, one.objective) in moved
    ]
    note = "Each shift is from their average, at the best recipe. The model allows for it when it compares recipes."
    return fragment("subtitle", "Shifts") + table_html(pd.DataFrame(rows)) + caption(note) if rows else Markup()


def reliability_html(reliability: Sequence[Reliability]) -> Markup:
    """A verdict for each result, and the figures behind it."""
    rows = [
        {
            "objective": row.objective,
            "results": row.results,
            "variation predicted": percent(row.explained),
            "inside their 90% range": percent(row.coverage),
        }
        for row in reliability
    ]
    verdicts = joined(verdict(row.verdict, row.objective) for row in reliability)
    return verdicts + (table_html(pd.DataFrame(rows)) if any(row["variation predicted"] for row in rows) else "")


def suspects_table(snapshot: Snapshot, suspects: Suspects) -> pd.DataFrame:
    return pd.DataFrame(
        [
            {
                "run": run_id,
                "objective": name,
                "recorded": with_unit(typed(run.readings.get(name), 6), snapshot.unit(measure, run.source)),
                "expected": expected_text(snapshot, run, measure, expected),
            }
            for (run_id, name), expected in suspects.items()
            if (run := snapshot.by_id.get(run_id)) and (measure := snapshot.definition.objective.get(name))
        ]
    )


def suspects_html(snapshot: Snapshot, suspects: Suspects) -> Markup:
    """The results that the model doubts, and what to do about them. Nothing if there is none."""
    if not len(rows := suspects_table(snapshot, suspects)):
        return Markup()
    advice = (
        f"{counted(len(rows), 'suspect value')}: the model gives little weight to a result that is far out of line "
        "with the rest. Check it for a typing error, or run it again. A repeat that agrees clears it."
    )
    return caution(advice) + table_html(rows)


def trust_html(snapshot: Snapshot, trust: Sequence[Trust]) -> Markup:
    """A verdict for each cheap source and objective, and the figures behind it."""
    rows = [row for row in trust if row.source in snapshot.definition.source]
    if not rows:
        return paragraph(
            "This campaign has no cheap source. If a quick screen or an expert's guess is to be had, add it as a "
            "source, and this will say whether it agrees with the real measurement."
        )
    table = [_figures(row, "source") | {"readings": row.readings, "cost spent": cell(row.cost)} for row in rows]
    return _agreement_html(rows, table, "which is just as useful")


def beliefs_html(snapshot: Snapshot, trust: Sequence[Trust]) -> Markup:
    """Each belief in words, and how far the results bear it out. Nothing if there is none."""
    html, beliefs = Markup(), [one for one in snapshot.record.earlier if one.expects]
    for belief in beliefs:
        rows = [row for row in trust if row.source == belief.name]
        html += paragraph(f"{belief.name}: {belief_in_words(belief.expects, belief.objective, snapshot.definition)}.")
        html += joined(verdict(row.verdict, row.objective) for row in rows)
    table = [_figures(row, "belief") for row in trust if row.source in {belief.name for belief in beliefs}]
    return html + _figures_html(table, "which the model allows for") if table else html


def earlier_html(snapshot: Snapshot, trust: Sequence[Trust]) -> Markup:
    """How far each earlier campaign has carried over. Nothing if there is none."""
    rows = [row for row in trust if row.source in {one.name for one in snapshot.record.earlier if not one.expects}]
    table = [_figures(row, "earlier campaign") | {"results": row.readings} for row in rows]
    return _agreement_html(rows, table, "which the model allows for") if rows else Markup()


def _agreement_html(rows: Sequence[Trust], table: list[dict[str, Any]], if_backwards: str) -> Markup:
    verdicts = joined(verdict(row.verdict, f"{row.source}, {row.objective}") for row in rows)
    return verdicts + _figures_html(table, if_backwards)


def _figures_html(table: list[dict[str, Any]], if_backwards: str) -> Markup:
    scale = (
        "Agreement is a correlation, with its likely range: 1 is perfect, 0 is no relation, and -1 is perfect but "
        f"backwards, {if_backwards}."
    )
    return table_html(pd.DataFrame(table)) + caption(scale)


def _figures(row: Trust, kind: str) -> dict[str, Any]:
    known = f"{row.correlation:.2f} ({row.correlation_low:.2f} to {row.correlation_high:.2f})"
    agreement = "not known yet" if math.isnan(row.correlation) else known
    return {kind: row.source, "objective": row.objective, "agreement": agreement}
