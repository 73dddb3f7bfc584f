"""The questions that a scientist asks of a campaign, answered in words and small tables of HTML."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
from markupsafe import Markup

from hitlbo.report.best import disbelief, negligible_gain, size_near
from hitlbo.report.estimates import Suspects
from hitlbo.report.markup import caption, caution, fragment, joined, paragraph, table_html, verdict
from hitlbo.report.snapshot import Snapshot
from hitlbo.report.text import (
    cell,
    counted,
    difference,
    number,
    number_to_scale,
    percent,
    percent_between,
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


def outlook_html(snapshot: Snapshot, outlook: pd.DataFrame, runs: int, unbelievable: Sequence[str]) -> Markup:
    """`Optimizer.outlook` for this many more runs, with a warning for the measures that cannot be predicted."""
    if outlook.empty:
        return verdict("Go on. There are too few results yet to say what more runs would bring.")
    rows = [
        {
            "objective": row["objective"],
            "best now": _best(snapshot, row),
            f"gain to expect from {counted(runs, 'more run')}": _gain(snapshot, row, "gain"),
            "with luck": _gain(snapshot, row, "gain_high"),
            "chance of any gain": percent(row["chance"]),
        }
        for row in outlook.to_dict("records")
    ]
    note = (
        "Each objective's best may come from another recipe. Each gain is an average over the best trade-offs: that "
        "much better, with no loss in the other objectives."
    )
    return (
        verdict(outlook["verdict"].iloc[0])
        + caution(disbelief(unbelievable))
        + table_html(pd.DataFrame(rows))
        + caption(note if len(rows) > 1 else "")
    )


def _best(snapshot: Snapshot, row: Mapping[str, Any]) -> str:
    measure = snapshot.definition.objective[row["objective"]]
    text = number_to_scale(row["best"], size_near(snapshot, measure, row["best"]) / 10)
    return with_unit(text, measure.unit) or "none yet"


def _gain(snapshot: Snapshot, row: Mapping[str, Any], column: str) -> str:
    measure = snapshot.definition.objective[row["objective"]]
    negligible = row[column] <= negligible_gain(snapshot, measure, row["best"])
    return "next to none" if negligible else difference(row[column], measure.unit)


@dataclass(frozen=True)
class Share:
    """A bar: one parameter's share of the changes in an objective, with its likely range."""

    name: str
    share: float
    low: float = 0.0
    high: float = 0.0
    verdict: str = ""

    @property
    def text(self) -> str:
        return percent_between(self.low, self.share, self.high)


def ranked(importance: pd.DataFrame, objective: str) -> list[Share]:
    """`Optimizer.importance` for one objective, the largest first."""
    rows = importance[importance["objective"] == objective].sort_values("importance", ascending=False, kind="stable")
    columns = ["parameter", "importance", "importance_low", "importance_high", "verdict"]
    return [Share(*row) for row in rows[columns].itertuples(index=False)]


def importance_html(importance: pd.DataFrame, objective: str, unbelievable: Sequence[str]) -> Markup:
    """A bar and a verdict for each parameter's share of the changes in one objective."""
    shares = ranked(importance, objective)
    if not shares:
        return verdict("There are too few results yet to say what matters.")
    doubt = f"The model cannot predict {objective} yet, so a pattern in its curves and map may be only chance."
    warning = caution(doubt if objective in unbelievable else "")
    if not any(bar.share for bar in shares):
        return verdict(shares[0].verdict) + warning
    if len(shares) > MOST_BARS:
        rest = shares[MOST_BARS - 1 :]
        shares = [*shares[: MOST_BARS - 1], Share(f"the other {len(rest)}", sum(bar.share for bar in rest))]
    lead = paragraph(f"Share of the changes in {objective} that each parameter explains, with its likely range:")
    return lead + fragment("bars", shares) + warning


def reliability_html(reliability: pd.DataFrame) -> Markup:
    """`Optimizer.reliability`: a verdict for each objective, and the figures behind it."""
    table = pd.DataFrame(
        {
            "objective": reliability["objective"],
            "results": reliability["results"],
            "variation predicted": reliability["explained"].clip(lower=0).map(percent),
            "inside their 90% range": reliability["coverage"].map(percent),
        }
    )
    verdicts = joined(map(verdict, reliability["verdict"], reliability["objective"]))
    return verdicts + (table_html(table) if reliability["explained"].notna().any() else "")


def suspects_html(snapshot: Snapshot, suspects: Suspects) -> Markup:
    """The results that the model doubts, and what to do about them. Nothing if there is none."""
    rows = [
        {
            "run": run_id,
            "objective": name,
            "recorded": with_unit(typed(run.readings.get(name), 6), unit := snapshot.unit(measure, run.source)),
            "expected": with_unit(number(expected, 3), unit),
        }
        for (run_id, name), expected in suspects.items()
        if (run := snapshot.by_id.get(run_id)) and (measure := snapshot.definition.objective.get(name))
    ]
    if not rows:
        return Markup()
    advice = (
        f"{counted(len(rows), 'suspect value')}: the model gives little weight to a result that is far out of line "
        "with the rest. Check it for a typing error, or run it again. A repeat that agrees clears it."
    )
    return caution(advice) + table_html(pd.DataFrame(rows))


def trust_html(snapshot: Snapshot, trust: pd.DataFrame) -> Markup:
    """`Optimizer.trust`: a verdict for each cheap source and objective, and the figures behind it."""
    rows = trust[trust["source"].isin(list(snapshot.definition.source))].to_dict("records")
    if not rows:
        return paragraph(
            "This campaign has no cheap source. If a quick screen or an expert's guess is to be had, add it as a "
            "source, and this will say whether it agrees with the real measurement."
        )
    table = [_figures(row, "source") | {"readings": row["readings"], "cost spent": cell(row["cost"])} for row in rows]
    return _agreement_html(rows, table, "which is just as useful")


def earlier_html(snapshot: Snapshot, trust: pd.DataFrame) -> Markup:
    """`Optimizer.trust`: how far each earlier campaign has carried over. Nothing if there is none."""
    rows = trust[~trust["source"].isin(list(snapshot.definition.source))].to_dict("records")
    table = [_figures(row, "earlier campaign") | {"results": row["readings"]} for row in rows]
    return _agreement_html(rows, table, "which the model allows for") if rows else Markup()


def _agreement_html(rows: Sequence[Mapping[str, Any]], table: list[dict[str, Any]], if_backwards: str) -> Markup:
    scale = (
        "Agreement is a correlation, with its likely range: 1 is perfect, 0 is no relation, and -1 is perfect but "
        f"backwards, {if_backwards}."
    )
    verdicts = joined(verdict(row["verdict"], f"{row['source']}, {row['objective']}") for row in rows)
    return verdicts + table_html(pd.DataFrame(table)) + caption(scale)


def _figures(row: Mapping[str, Any], kind: str) -> dict[str, Any]:
    correlation, low, high = row["correlation"], row["correlation_low"], row["correlation_high"]
    agreement = "not known yet" if math.isnan(correlation) else f"{correlation:.2f} ({low:.2f} to {high:.2f})"
    return {kind: row["source"], "objective": row["objective"], "agreement": agreement}
