"""Runs and events as tables of text, and one run on a card."""

from __future__ import annotations

import textwrap
from collections.abc import Collection, Sequence

import pandas as pd
from markupsafe import Markup

from hitlbo.problem.runs import Run
from hitlbo.report import markup
from hitlbo.report.estimates import Suspects
from hitlbo.report.snapshot import Measure, Snapshot
from hitlbo.report.text import (
    ALL_DIGITS,
    CALCULATED_DIGITS,
    cell,
    heading,
    listed,
    number,
    runs_named,
    titled,
    typed,
    with_unit,
)

Column = tuple[str, list[str]]

DETAILS_LENGTH = 300
# With more parameters than this the table scrolls, so the measurements go before them to stay in view.
PARAMETERS_IN_VIEW = 6
# Volumes are pipetted as shown, so they keep the digits of the smallest drop.
VOLUME_DIGITS = 7
BREAKS_LIMIT, SUSPECT = "outside limit", "suspect"


def runs_table(
    snapshot: Snapshot,
    runs: Sequence[Run],
    *,
    digits: int = ALL_DIGITS,
    suspects: Collection[tuple[int, str]] = (),
    with_volumes: bool = True,
) -> pd.DataFrame:
    """These runs as text, with units in the headings. A label, batch, well or note that no run has gets no column.

    A value that breaks a limit says so, as does one whose run and name are among the `suspects`.
    """
    all_wait = all(run.status == "pending" for run in runs)
    outcome = [
        *_if_any(("source", [run.source if len(snapshot.sources) > 1 else "" for run in runs])),
        *((titled(m), [reading_text(snapshot, run, m, digits, suspects) for run in runs]) for m in snapshot.measures),
        *_if_any(("status", [(role_of if all_wait else _status)(run) for run in runs])),
    ]
    names = [
        ("run", [str(run.id) for run in runs]),
        *_if_any(
            ("label", [cell(run.label) for run in runs]),
            ("batch", [cell(run.batch) for run in runs]),
            ("plate", [cell(run.plate) for run in runs] if any((run.plate or 1) > 1 for run in runs) else []),
            ("well", [cell(run.well) for run in runs]),
        ),
    ]
    conditions = condition_columns(snapshot, runs, digits)
    middle = conditions + outcome if all_wait else in_view(conditions, outcome)
    units = _volumes(snapshot) if with_volumes else {}
    volumes = [(heading(name, unit), _calculated(snapshot, runs, name)) for name, unit in units.items()]
    return side_by_side([*names, *middle, *volumes, *_if_any(("note", [run.note for run in runs]))])


def pipetting_table(snapshot: Snapshot, runs: Sequence[Run]) -> pd.DataFrame:
    """What goes into each well of one plate, or each run that has none: the other settings, and the volumes."""
    definition = snapshot.definition
    dosed = definition.stocks.concentrations if definition.stocks else {}
    by_hand = [setting for setting in snapshot.settings if setting.name not in dosed]
    volumes = definition.volume_columns.items()
    return side_by_side(
        [
            *_if_any(("well", [cell(run.well) for run in runs])),
            ("run", [f"{run.id} {'blank' if run.blank else 'control' if run.control else ''}".strip() for run in runs]),
            *((titled(setting), [cell(run.conditions.get(setting.name)) for run in runs]) for setting in by_hand),
            *((source, [volume_text(snapshot, run, column) for run in runs]) for source, column in volumes),
        ]
    )


def condition_columns(snapshot: Snapshot, runs: Sequence[Run], digits: int) -> list[Column]:
    """The candidates' labels, the parameters, and what is derived from them."""
    return [
        *_if_any(*((label, [cell(snapshot.value(run, label)) for run in runs]) for label in snapshot.labels)),
        *((titled(p), [cell(run.conditions.get(p.name), digits) for run in runs]) for p in snapshot.parameters),
        *((titled(derived), _calculated(snapshot, runs, derived.name)) for derived in snapshot.derived),
    ]


def in_view(conditions: list[Column], outcome: list[Column]) -> list[Column]:
    return conditions + outcome if len(conditions) <= PARAMETERS_IN_VIEW else outcome + conditions


def side_by_side(columns: list[Column]) -> pd.DataFrame:
    """Headings may repeat, as when a parameter is called 'run', so this takes no dict."""
    frame = pd.DataFrame(dict(enumerate(texts for _, texts in columns)), dtype=object)
    return frame.set_axis([name for name, _ in columns], axis="columns")


def reading_text(
    snapshot: Snapshot, run: Run, measure: Measure, digits: int, suspects: Collection[tuple[int, str]]
) -> str:
    """For a cell. The heading gives the primary's unit, so a reading in another carries its own."""
    unit = snapshot.unit(measure, run.source)
    text = with_unit(_typed(snapshot, run, measure, digits), unit if unit != measure.unit else None)
    marks = [BREAKS_LIMIT] if measure.name in snapshot.broken_limits(run) else []
    marks += [SUSPECT] if text and (run.id, measure.name) in suspects else []
    return f"{text} ({', '.join(marks)})" if marks else text


def expected_text(snapshot: Snapshot, run: Run, measure: Measure, expected: float) -> str:
    """What the model expected in place of a suspect reading."""
    if (estimated := snapshot.estimated(measure)).is_chance:
        return f"{estimated.value(expected)} {estimated.name}"
    return with_unit(number(expected, 3), snapshot.unit(measure, run.source))


def history_table(history: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Rows of `Optimizer.history`, with times on this computer's clock, and the CSS classes of each."""
    table = history.drop(columns="undone").assign(
        time=[f"{time.to_pydatetime().astimezone():%Y-%m-%d %H:%M}" for time in history["time"]],
        details=[textwrap.shorten(text, DETAILS_LENGTH, placeholder=" …") for text in history["details"]],
        kind=[f"{event.kind} (undone)" if event.undone else event.kind for event in history.itertuples()],
    )
    return table, ["history excluded" if undone else "history" for undone in history["undone"]]


def history_html(history: pd.DataFrame) -> Markup:
    return markup.table_html(*history_table(history))


def recipe_html(snapshot: Snapshot, run: Run, suspects: Suspects, replicates: Sequence[int]) -> Markup:
    """One run on a card: its conditions and volumes, what was measured, its note, and what is wrong with it."""
    plate = f" of plate {run.plate}" if (run.plate or 1) > 1 else ""
    well = f"well {run.well}{plate}" if run.well else ""
    about = [run.label, run.batch, well, run.source if len(snapshot.sources) > 1 else "", _status(run)]
    groups = [
        snapshot.recipe(run),
        {name: with_unit(_calculated(snapshot, [run], name)[0], unit) for name, unit in _volumes(snapshot).items()},
        {m.name: with_unit(_typed(snapshot, run, m), snapshot.unit(m, run.source)) for m in snapshot.measures},
        {"same recipe as": runs_named(replicates) if replicates else "", "note": run.note},
    ]
    broken = snapshot.broken_limits(run)
    cautions = [f"It breaks the limit on {listed(broken)}."] if broken else []
    cautions += [
        f"Its {m.name} is suspect: the model expected about {expected_text(snapshot, run, m, expected)}."
        for m in snapshot.measures
        if (expected := suspects.get((run.id, m.name))) is not None
    ]
    return markup.fragment("recipe", run.id, ", ".join(filter(None, about)), groups, cautions)


def role_of(run: Run) -> str:
    if run.control:
        return "control" if run.control == run.id else f"control (as run {run.control})"
    return "blank" if run.blank else ""


def _status(run: Run) -> str:
    role = role_of(run)
    return f"{run.status}, {role}" if role not in ("", run.status) else run.status


def _typed(snapshot: Snapshot, run: Run, measure: Measure, digits: int = ALL_DIGITS) -> str:
    return typed(snapshot.reading(run, measure.name), CALCULATED_DIGITS if measure.known or measure.formula else digits)


def _calculated(snapshot: Snapshot, runs: Sequence[Run], name: str) -> list[str]:
    if name in _volumes(snapshot):
        return [volume_text(snapshot, run, name) for run in runs]
    return [cell(snapshot.value(run, name), CALCULATED_DIGITS) for run in runs]


def volume_text(snapshot: Snapshot, run: Run, column: str) -> str:
    return cell(
        snapshot.definition.blank_volumes.get(column) if run.blank else snapshot.value(run, column), VOLUME_DIGITS
    )


def _volumes(snapshot: Snapshot) -> dict[str, str | None]:
    """The unit of each column of volumes."""
    stocks = snapshot.definition.stocks
    return dict.fromkeys(snapshot.definition.volume_columns.values(), stocks.unit) if stocks else {}


def _if_any(*columns: Column) -> list[Column]:
    return [(name, texts) for name, texts in columns if any(texts)]
