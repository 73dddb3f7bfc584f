"""Runs and events as tables of text, and those tables as HTML."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

import pandas as pd

from hitlbo.problem import Limit, Objective
from hitlbo.report.snapshot import Snapshot, reading
from hitlbo.report.text import cell, likely, titled, with_unit

DETAILS_LENGTH = 300
# With more parameters than this the table scrolls, so the measurements go before them to stay in view.
PARAMETERS_IN_VIEW = 6


def table_html(frame: pd.DataFrame, classes: Iterable[str] | None = None) -> str:
    """A table whose headings and cells show literally. `classes` holds a CSS class for each row."""
    head = "".join(f"<th>{escape(str(column))}</th>" for column in frame.columns)
    body = "".join(
        f'<tr class="{escape(look)}">{"".join(f"<td>{escape(cell(value))}</td>" for value in row)}</tr>'
        for row, look in zip(
            frame.to_numpy(dtype=object), [""] * len(frame) if classes is None else classes, strict=True
        )
    )
    table = f'<table class="hitlbo-table"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'
    return f'<div class="hitlbo-scroll">{table}</div>'


def paragraph(text: str, look: str = "hitlbo-text") -> str:
    """A paragraph whose text shows literally."""
    return f'<p class="{look}">{escape(text)}</p>'


def runs_table(snapshot: Snapshot, runs: pd.DataFrame) -> pd.DataFrame:
    """These runs as text, with units in the headings. A label, batch or note that no run has gets no column."""
    rows = runs.to_dict("records")

    def texts(name: str) -> list[str]:
        return [cell(row.get(name)) for row in rows]

    def optional(*names: str) -> list[tuple[str, list[str]]]:
        return [(name, texts(name)) for name in names if any(texts(name))]

    names = [("run", texts("id")), *optional("label", "batch", *snapshot.labels)]
    conditions = [(titled(parameter), texts(parameter.name)) for parameter in snapshot.parameters]
    outcome = [
        *(optional("source") if len(snapshot.sources) > 1 else []),
        *((titled(measure), [_reading(snapshot, row, measure) for row in rows]) for measure in snapshot.measures),
        *optional("status"),
    ]
    middle = conditions + outcome if len(conditions) <= PARAMETERS_IN_VIEW else outcome + conditions
    return _side_by_side(names + middle + optional("note"))


def best_table(snapshot: Snapshot, best: pd.DataFrame) -> pd.DataFrame:
    """The rows of `Optimizer.best` as text, with the model's estimates after the measured values."""
    runs = runs_table(snapshot, best.drop(columns=["source", "status", "batch"], errors="ignore"))
    rows = best.to_dict("records")
    estimates = [
        (f"estimated {titled(objective)}, with 90% range", [estimate(row, objective) for row in rows])
        for objective in snapshot.objectives
        if f"{objective.name}_mean" in best
    ]
    return pd.concat([runs, _side_by_side(estimates)], axis="columns")


def estimate(row: Mapping[str, Any], measure: Objective | Limit) -> str:
    """The model's mean and 90% range, from a row that holds `<name>_mean` and `<name>_sd`."""
    return likely(row[f"{measure.name}_mean"], row[f"{measure.name}_sd"], measure.valid)


def history_html(history: pd.DataFrame) -> str:
    """Rows of `Optimizer.history`, with times on this computer's clock."""
    table = history.drop(columns="undone").assign(
        time=[f"{time.to_pydatetime().astimezone():%Y-%m-%d %H:%M}" for time in history["time"]],
        details=[textwrap.shorten(text, DETAILS_LENGTH, placeholder=" …") for text in history["details"]],
        kind=[f"{event.kind} (undone)" if event.undone else event.kind for event in history.itertuples()],
    )
    return table_html(table, ["history excluded" if undone else "history" for undone in history["undone"]])


def recipe_html(snapshot: Snapshot, row: Mapping[str, Any]) -> str:
    """One run on a card: its conditions, then what was measured, then its note."""
    source = row["source"] if len(snapshot.sources) > 1 else ""
    about = ", ".join(filter(None, [cell(row.get("label")), cell(row.get("batch")), source, row["status"]]))
    measured = {m.name: with_unit(reading(row, m.name), snapshot.unit(m, row["source"])) for m in snapshot.measures}
    groups = (snapshot.recipe(row), measured, {"note": cell(row.get("note"))})
    title = f"<b>Run {row['id']}</b> ({escape(about)})"
    return f'<div class="hitlbo-recipe"><div>{title}</div>{"".join(map(pairs_html, groups))}</div>'


def pairs_html(values: Mapping[str, str]) -> str:
    """Names with their values, on one line that wraps. Blank values are left out."""
    pairs = (f"<span>{escape(name)} <b>{escape(value)}</b></span> " for name, value in values.items() if value)
    return f'<div class="hitlbo-pairs">{"".join(pairs)}</div>'


def _reading(snapshot: Snapshot, row: Mapping[str, Any], measure: Objective | Limit) -> str:
    """The heading gives the primary's unit, so a reading in another carries its own."""
    unit = snapshot.unit(measure, row["source"]) if "source" in row else None
    return with_unit(reading(row, measure.name), unit if unit != measure.unit else None)


def _side_by_side(columns: list[tuple[str, list[str]]]) -> pd.DataFrame:
    """Headings may repeat, as when a parameter is called 'run', so this takes no dict."""
    frame = pd.DataFrame(dict(enumerate(texts for _, texts in columns)), dtype=object)
    return frame.set_axis([name for name, _ in columns], axis="columns")
