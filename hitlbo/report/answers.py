"""The questions that a scientist asks of a campaign, answered in words and small tables of HTML."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import pandas as pd
from markupsafe import Markup

from hitlbo.insight import Effect, Outlook, Reliability, Shift, Trust
from hitlbo.problem import Numeric
from hitlbo.report.best import disbelief, negligible_gain, size_near
from hitlbo.report.estimated import Estimated
from hitlbo.report.estimates import Suspects
from hitlbo.report.markup import caption, caution, fragment, joined, paragraph, table_html, verdict
from hitlbo.report.snapshot import Snapshot
from hitlbo.report.tables import expected_text
from hitlbo.report.text import (
    cell,
    chance,
    counted,
    likely,
    number_to_scale,
    percent,
    typed,
    with_unit,
)

GO_ON = "Go on or stop?"
MATTERS = "What matters?"
BELIEVE = "Can I believe the model?"
WORTH_IT = "Is the cheap source worth it?"
CARRIED_OVER = "Do earlier campaigns carry over?"

USUAL_BATCH = 4
MOST_BARS = 12
TRENDS = {"rises": "it rises with more", "falls": "it falls with more", "peaks": "it peaks within the range"}


def outlook_html(snapshot: Snapshot, outlook: Sequence[Outlook], runs: int, unbelievable: Sequence[str]) -> Markup:
    """For this many more runs, with a warning for the measures that cannot be predicted."""
    if not snapshot.objectives:
        return verdict("This campaign has only limits. Go on until its operating window is as wide as you need.")
    if not outlook:
        return verdict("Go on. There are too few results yet to say what more runs would bring.")
    rows = [
        {
            "objective": snapshot.estimated(snapshot.definition.objective[row.objective]).name,
            "best now": _best(snapshot, row),
            f"gain to expect from {counted(runs, 'more run')}": _gain(snapshot, row, row.gain),
            "with luck": _gain(snapshot, row, row.gain_high),
            "chance of any gain": percent(row.chance),
        }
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


class Bar(NamedTuple):
    """One parameter's effect and its likely range, as shares of the longest."""

    name: str
    share: float
    low: float
    high: float
    text: str
    verdict: str


def ranked(effects: Sequence[Effect], objective: str) -> list[Effect]:
    """Those on one result, the largest first."""
    own = [effect for effect in effects if effect.objective == objective]
    return sorted(own, key=lambda effect: -max(effect.effect, effect.average_effect))


def effects_html(snapshot: Snapshot, effects: Sequence[Effect], objective: str, unbelievable: Sequence[str]) -> Markup:
    """A bar and a verdict for each parameter's effect on one result. `unbelievable` is of that result."""
    if not (own := ranked(effects, objective)):
        return verdict("There are too few results yet to say what matters.")
    doubt = f"The model cannot predict {objective} yet, so a pattern in its curves and map may be only chance."
    warning = caution(doubt if unbelievable else "")
    if not any(effect.importance for effect in own):
        return verdict("Nothing seems to matter so far.") + warning
    shown, rest = own[:MOST_BARS], [effect.parameter for effect in own[MOST_BARS:]]
    longest = max(effect.effect_high for effect in shown) or 1
    estimated = snapshot.estimated(snapshot.definition.objective[objective])
    bars = [_bar(snapshot, effect, estimated, longest) for effect in shown]
    lead = f"What moves {estimated.subject} at the best recipe, as each parameter alone crosses its range:"
    smaller = f"The other {len(rest)} have smaller effects." if rest else ""
    return paragraph(lead) + fragment("bars", bars) + caption(smaller) + warning


def _bar(snapshot: Snapshot, effect: Effect, estimated: Estimated, longest: float) -> Bar:
    share, low, high = (end / longest for end in (effect.effect, effect.effect_low, effect.effect_high))
    return Bar(effect.parameter, share, low, high, _size(snapshot, effect, estimated, longest), _judgement(effect))


def _size(snapshot: Snapshot, effect: Effect, estimated: Estimated, longest: float) -> str:
    """Such as "About 24 points (19 to 29); DMF is best."."""
    ends = (effect.effect_low, effect.effect, effect.effect_high)
    scale = estimated.factor * max(effect.effect_high, longest / 10)
    low, middle, high = (number_to_scale(estimated.factor * end, scale) for end in ends)
    size = "About " + with_unit(middle, "points" if estimated.unit == "%" else estimated.unit)
    size += f" ({low} to {high})" if low != high else ""
    if effect.trend == "":
        return f"{size}."
    is_number = isinstance(snapshot.definition.parameter[effect.parameter], Numeric)
    return f"{size}; {TRENDS[effect.trend] if is_number else f'{cell(effect.trend)} is best'}."


def _judgement(effect: Effect) -> str:
    elsewhere = effect.verdict == "Matters." and effect.average_effect > 2 * effect.effect
    return "Matters, and more at other recipes." if elsewhere else effect.verdict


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


def earlier_html(snapshot: Snapshot, trust: Sequence[Trust]) -> Markup:
    """How far each earlier campaign has carried over. Nothing if there is none."""
    rows = [row for row in trust if row.source not in snapshot.definition.source]
    table = [_figures(row, "earlier campaign") | {"results": row.readings} for row in rows]
    return _agreement_html(rows, table, "which the model allows for") if rows else Markup()


def _agreement_html(rows: Sequence[Trust], table: list[dict[str, Any]], if_backwards: str) -> Markup:
    scale = (
        "Agreement is a correlation, with its likely range: 1 is perfect, 0 is no relation, and -1 is perfect but "
        f"backwards, {if_backwards}."
    )
    verdicts = joined(verdict(row.verdict, f"{row.source}, {row.objective}") for row in rows)
    return verdicts + table_html(pd.DataFrame(table)) + caption(scale)


def _figures(row: Trust, kind: str) -> dict[str, Any]:
    known = f"{row.correlation:.2f} ({row.correlation_low:.2f} to {row.correlation_high:.2f})"
    agreement = "not known yet" if math.isnan(row.correlation) else known
    return {kind: row.source, "objective": row.objective, "agreement": agreement}
