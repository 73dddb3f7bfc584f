"""The four questions that a scientist asks of a campaign, answered in words and small tables of HTML."""

from __future__ import annotations

import math
from html import escape

import pandas as pd

from hitlbo.report.snapshot import Snapshot
from hitlbo.report.tables import paragraph, table_html
from hitlbo.report.text import cell, counted, difference, number, percent, with_unit

GO_ON = "Go on or stop?"
MATTERS = "What matters?"
BELIEVE = "Can I believe the model?"
WORTH_IT = "Is the cheap source worth it?"

USUAL_BATCH = 4
MOST_BARS = 12


def outlook_html(snapshot: Snapshot, outlook: pd.DataFrame, runs: int) -> str:
    """`Optimizer.outlook` for this many more runs."""
    if outlook.empty:
        return paragraph("Go on. There are too few results yet to say what more runs would bring.", "hitlbo-verdict")
    units = {measure.name: measure.unit for measure in snapshot.measures}
    rows = [
        {
            "objective": row["objective"],
            "best now": with_unit(number(row["best"], 4), units[row["objective"]]),
            f"gain to expect from {counted(runs, 'more run')}": difference(row["gain"], units[row["objective"]]),
            "with luck": difference(row["gain_high"], units[row["objective"]]),
            "chance of a gain": percent(row["chance"]),
        }
        for row in outlook.to_dict("records")
    ]
    html = paragraph(outlook["verdict"].iloc[0], "hitlbo-verdict") + table_html(pd.DataFrame(rows))
    if len(rows) == 1:
        return html
    note = "Each gain is an average over the best trade-offs: that much better, with no loss in the other objectives."
    return html + paragraph(note, "hitlbo-caption")


def ranked(importance: pd.DataFrame, objective: str) -> dict[str, float]:
    """Each parameter's share in `Optimizer.importance` for one objective, the largest first."""
    rows = importance[importance["objective"] == objective].sort_values("importance", ascending=False, kind="stable")
    return dict(zip(rows["parameter"], rows["importance"], strict=True))


def importance_html(importance: pd.DataFrame, objective: str) -> str:
    """A bar for each parameter's share of the changes in one objective."""
    shares = list(ranked(importance, objective).items())
    if not shares:
        return paragraph("There are too few results yet to say what matters.", "hitlbo-verdict")
    if len(shares) > MOST_BARS:
        rest = shares[MOST_BARS - 1 :]
        shares = [*shares[: MOST_BARS - 1], (f"the other {len(rest)}", sum(share for _, share in rest))]
    bars = "".join(
        f'<span>{escape(name)}</span><span><i style="width:{share:.1%}"></i></span><span>{percent(share)}</span>'
        for name, share in shares
    )
    return paragraph(f"Share of the changes in {objective} that the model puts down to each parameter:") + (
        f'<div class="hitlbo-bars">{bars}</div>'
    )


def reliability_html(reliability: pd.DataFrame) -> str:
    """`Optimizer.reliability`: a verdict for each objective, and the figures behind it."""
    table = pd.DataFrame(
        {
            "objective": reliability["objective"],
            "results": reliability["results"],
            "variation predicted": reliability["explained"].clip(lower=0).map(percent),
            "inside their 90% range": reliability["coverage"].map(percent),
        }
    )
    verdicts = _verdicts(reliability["objective"], reliability["verdict"])
    return verdicts + (table_html(table) if reliability["explained"].notna().any() else "")


def trust_html(trust: pd.DataFrame) -> str:
    """`Optimizer.trust`: a verdict for each cheap source and objective, and the figures behind it."""
    if trust.empty:
        return paragraph(
            "This campaign has no cheap source. If a quick screen or an expert's guess is to be had, add it as a "
            "source, and this will say whether it agrees with the real measurement."
        )
    table = pd.DataFrame(
        {
            "source": trust["source"],
            "objective": trust["objective"],
            "agreement": [
                _agreement(*row)
                for row in trust[["correlation", "correlation_low", "correlation_high"]].to_numpy(float)
            ],
            "readings": trust["readings"],
            "cost spent": trust["cost"].map(cell),
        }
    )
    scale = paragraph(
        "Agreement is a correlation, with its likely range: 1 is perfect, 0 is no relation, and -1 is perfect but "
        "backwards, which is just as useful.",
        "hitlbo-caption",
    )
    return _verdicts(trust["source"] + ", " + trust["objective"], trust["verdict"]) + table_html(table) + scale


def _verdicts(subjects: pd.Series, verdicts: pd.Series) -> str:
    return "".join(
        f'<p class="hitlbo-verdict"><b>{escape(subject)}:</b> {escape(verdict)}</p>'
        for subject, verdict in zip(subjects, verdicts, strict=True)
    )


def _agreement(correlation: float, low: float, high: float) -> str:
    return "not known yet" if math.isnan(correlation) else f"{correlation:.2f} ({low:.2f} to {high:.2f})"
