"""The report: one HTML file that needs no script, no network and no other file."""

from __future__ import annotations

import math
from datetime import datetime
from html import escape
from importlib.metadata import version
from importlib.resources import files
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from hitlbo.report import answers
from hitlbo.report.charts.chart import Chart
from hitlbo.report.charts.learned import effect_chart, source_chart, validation_chart
from hitlbo.report.charts.regret import regret_chart
from hitlbo.report.charts.svg import figure_html
from hitlbo.report.charts.tradeoffs import best_so_far_chart, parallel_chart, pareto_chart
from hitlbo.report.definition import definition_html, methods_text
from hitlbo.report.snapshot import Estimates, Snapshot, merit, numbers
from hitlbo.report.tables import best_table, history_html, paragraph, runs_table, table_html
from hitlbo.report.text import counted, listed, number

if TYPE_CHECKING:
    from hitlbo.optimizer import Optimizer

SHARED_STYLE = (files("hitlbo.report") / "templates" / "shared.css").read_text(encoding="utf-8")
EFFECTS_PER_OBJECTIVE = 4
COLUMNS_PER_PAGE = 10

_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>{style}</style>
</head>
<body>
<h1>{title}</h1>
{body}
</body>
</html>
"""


def render(optimizer: Optimizer) -> str:
    """The whole report: charts, best runs, the four questions, definition, results, history and methods."""
    snapshot, estimates = Snapshot.of(optimizer), Estimates.of(optimizer)
    sections = {
        "Progress": _figures(_progress_charts(optimizer, snapshot, estimates)),
        "Best runs": _best(snapshot, estimates),
        **(_questions(optimizer, snapshot) if len(snapshot.measured) else {}),
        "Definition": definition_html(optimizer),
        "Methods": paragraph(methods_text(snapshot, optimizer.method, version=version("hitlbo"), seed=optimizer.seed)),
        "Results": _results(snapshot),
        "Pending runs": _printable(runs_table(snapshot, snapshot.pending)) if len(snapshot.pending) else "",
        "History": history_html(optimizer.history),
    }
    body = [f"<section><h2>{escape(title)}</h2>\n{html}</section>" for title, html in sections.items() if html]
    return _PAGE.format(
        title=escape(f"Campaign report: {Path(optimizer.path).stem}" if optimizer.path else "Campaign report"),
        style=SHARED_STYLE + (files("hitlbo.report") / "templates" / "page.css").read_text(encoding="utf-8"),
        body="\n".join([paragraph(_summary(optimizer, snapshot), "summary"), *body]),
    )


def _summary(optimizer: Optimizer, snapshot: Snapshot) -> str:
    statuses = [f"{count} {status}" for status, count in snapshot.results["status"].value_counts().items()]
    statuses += [f"{len(snapshot.pending)} pending"] if len(snapshot.pending) else []
    runs = counted(len(snapshot.results) + len(snapshot.pending), "run") + (f": {listed(statuses)}" if statuses else "")
    budget = "" if optimizer.budget is None else f" of a budget of {number(optimizer.budget)}"
    return f"Written on {datetime.now():%Y-%m-%d at %H:%M}. {runs}. Cost spent: {number(optimizer.spent, 6)}{budget}."


def _best(snapshot: Snapshot, estimates: Estimates) -> str:
    if snapshot.measured.empty:
        return paragraph(f"There is no result from the source {snapshot.primary.name} yet.")
    if estimates.best.empty:
        return paragraph("No run can be named yet: none is fully measured and within the limits.")
    lead = "The best run" if len(snapshot.objectives) == 1 else "The runs that no other beats on every objective"
    first = snapshot.objectives[0]
    best = estimates.best.iloc[np.argsort(-merit(first, numbers(estimates.best, first.name)))]
    words = f"{lead}, judged by the model so that one lucky reading does not win."
    return paragraph(words) + _printable(best_table(snapshot, best))


def _progress_charts(optimizer: Optimizer, snapshot: Snapshot, estimates: Estimates) -> list[Chart]:
    objectives = snapshot.objectives
    charts = [best_so_far_chart(snapshot, estimates)] if len(objectives) == 1 else []
    charts += [parallel_chart(snapshot, estimates)] if len(objectives) > 2 else []
    charts += [pareto_chart(snapshot, estimates, x, y) for x, y in combinations(objectives, 2)]
    return [*charts, regret_chart(objectives, optimizer.progress())]


def _questions(optimizer: Optimizer, snapshot: Snapshot) -> dict[str, str]:
    checks = optimizer.cross_validate()
    return {
        answers.GO_ON: answers.outlook_html(snapshot, optimizer.outlook(answers.USUAL_BATCH), answers.USUAL_BATCH),
        answers.BELIEVE: answers.reliability_html(optimizer.reliability())
        + _figures([validation_chart(checks, measure) for measure in snapshot.measures]),
        answers.MATTERS: _what_matters(optimizer, snapshot),
        answers.WORTH_IT: _cheap_sources(optimizer, snapshot) if len(snapshot.sources) > 1 else "",
    }


def _what_matters(optimizer: Optimizer, snapshot: Snapshot) -> str:
    importance = optimizer.importance()
    if importance.empty:
        return answers.importance_html(importance, snapshot.objectives[0].name)
    settings = {setting.name: setting for setting in snapshot.settings}
    html = paragraph("Each chart changes one parameter, and holds the others as in the best run.")
    for objective in snapshot.objectives:
        names = [name for name in answers.ranked(importance, objective.name) if name in settings]
        charts = [effect_chart(optimizer.effects([n]), settings[n], objective) for n in names[:EFFECTS_PER_OBJECTIVE]]
        html += f"<h3>{escape(objective.name)}</h3>{answers.importance_html(importance, objective.name)}"
        html += _figures(charts)
    return html


def _cheap_sources(optimizer: Optimizer, snapshot: Snapshot) -> str:
    pairs = optimizer.compare_sources()
    charts = [source_chart(snapshot, pairs, source, measure) for source, measure in snapshot.cheap_readings]
    return answers.trust_html(optimizer.trust()) + _figures(charts)


def _results(snapshot: Snapshot) -> str:
    if snapshot.results.empty:
        return paragraph("There are no results yet.")
    return _printable(runs_table(snapshot, snapshot.results), snapshot.results["status"])


def _printable(runs: pd.DataFrame, classes: pd.Series | None = None) -> str:
    """Paper does not scroll, so a wide table is cut into several, each led by the run's number."""
    columns = np.arange(1, runs.shape[1])
    blocks = np.array_split(columns, math.ceil(len(columns) / COLUMNS_PER_PAGE))
    return "".join(table_html(runs.iloc[:, [0, *block]], classes) for block in blocks)


def _figures(charts: list[Chart]) -> str:
    figures = "".join(figure_html(chart) for chart in charts if not chart.empty)
    return f'<div class="figures">{figures}</div>' if figures else ""
