"""A call of `learn_from`, from what was given to the event."""

import os
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from hitlbo import limits
from hitlbo.errors import HitlboError, Message, warn
from hitlbo.learning.origins import Origin, file_stem, identity_of, origin_of
from hitlbo.problem import Categorical, Definition
from hitlbo.problem import values as check
from hitlbo.problem.names import listing
from hitlbo.problem.runs import Run
from hitlbo.record.entries import encode_reading
from hitlbo.record.events import Draft
from hitlbo.record.history import learned_in_words
from hitlbo.record.record import Record
from hitlbo.record.reruns import fingerprint
from hitlbo.record.state import State
from hitlbo.sheets import Headings, Row, Table, same_unit
from hitlbo.telling.candidates import identify
from hitlbo.telling.matching import readings_of
from hitlbo.telling.options import Options
from hitlbo.telling.reading import read_table

Result = dict[str, dict[str, Any]]
"""The conditions and the readings of one run, as the event holds them."""

_NOTHING_NEW = "These results were learned from before, so nothing changed."


def learn(record: Record, source: Any, name: Any, options: Options) -> str:
    """Returns what was learned, in words."""
    name = check.optional_text(name, "The name of an earlier campaign")
    if _has_gone(source, name, record):
        return _NOTHING_NEW
    origin, said = origin_of(source), _NOTHING_NEW

    def decide(state: State) -> Draft | None:
        nonlocal said
        if source is record or origin.identity == identity_of(record):
            raise HitlboError("That is this very campaign, or a copy of it. Choose an earlier one.")
        table = _read(origin, state, options)
        results = _results(table, state.definition)
        chosen = name or _default_name(origin, state)
        if twin := next((old for old, lesson in state.lessons.items() if _encoded(lesson.runs) == results), None):
            if name in (None, twin):
                return None
            raise HitlboError(f"These results are in the campaign already, as {twin!r}, and would count twice.")
        _check_room(chosen, state)
        said = _summary(chosen, results, table, state.definition)
        warnings = list(table.warnings)
        if old := state.lessons.get(chosen):
            warnings.append(f"These {len(results)} results replace the {len(old.runs)} learned from {chosen!r} before.")
        return Draft("learned", {"name": chosen, "origin": origin.identity, "results": results}, warnings)

    how = (options.sheet, options.columns, options.levels, options.fill, options.decimal)
    call = fingerprint("learn_from", origin.content, name, *how)
    return said if record.amend(call, options.is_meant, decide) else _NOTHING_NEW


def _has_gone(source: Any, name: str | None, record: Record) -> bool:
    """A notebook must run again on a computer that has the campaign but not the earlier one's file."""
    if not isinstance(source, str | os.PathLike) or Path(source).expanduser().exists():
        return False
    with record.reading() as state:
        is_held = (name or file_stem(source)) in state.lessons
    if is_held:
        warn(f"{source} was not found. The campaign keeps the results that it copied from there before.")
    return is_held


def _read(origin: Origin, state: State, options: Options) -> Table:
    headings = Headings(state.definition, options.columns, state.former.aliases)
    for column, unit in origin.units.items():
        heading = headings.understand(column)
        own = headings.units(heading.field) if heading and heading.field.role == "condition" else []
        if heading and own and not same_unit(unit, own[0]):
            statement = f"The earlier campaign has {column} in {unit}, and this one has it in {own[0]}."
            advice = f"Pass its results as a table, converted, or leave {column} out with columns={{{column!r}: None}}."
            raise HitlboError(Message(statement, "other-unit", advice, name=column))
    return read_table(origin.table, state, options, earlier=True)


def _results(table: Table, definition: Definition) -> list[Result]:
    rows = _on_the_primary([row for row in table.rows if row.status in (None, "done", "partial")], definition)
    for row in rows:
        # The earlier campaign may have had other candidates.
        with suppress(HitlboError):
            identify(row, definition)
    results = _encoded([Run(0, "", row.conditions, readings=readings_of(row)) for row in rows if row.readings])
    if not results:
        raise _no_match("has no result for", list(definition.measured_by(definition.primary.name)), table)
    if all(result["conditions"].keys().isdisjoint(definition.settings) for result in results):
        raise _no_match("has no value for any of", list(definition.settings), table)
    return results


def _on_the_primary(rows: list[Row], definition: Definition) -> list[Row]:
    sources = list(dict.fromkeys(row.source or definition.primary.name for row in rows))
    if len(sources) > 1 and definition.primary.name not in sources:
        raise HitlboError(f"The table mixes the sources {listing(sources)}. Keep only the rows of the one that counts.")
    return [row for row in rows if len(sources) == 1 or row.source in (None, definition.primary.name)]


def _no_match(lack: str, names: list[str], table: Table) -> HitlboError:
    statement = f"The earlier campaign {lack} {listing(names)}."
    if not table.ignored:
        return HitlboError(Message(statement, "nothing-to-learn"))
    statement += f" These columns were not understood: {listing(map(repr, table.ignored))}."
    advice = f"If one holds {names[0]}, pass columns={{its heading: {names[0]!r}}}."
    return HitlboError(Message(statement, "columns-not-understood", advice, name=names[0], headings=table.ignored))


def _encoded(runs: Sequence[Run]) -> list[Result]:
    return [
        {
            "conditions": {name: value for name, value in run.conditions.items() if value is not None},
            "readings": {name: encode_reading(reading) for name, reading in run.readings.items()},
        }
        for run in runs
    ]


def _default_name(origin: Origin, state: State) -> str:
    """A file that has grown keeps its name, and so replaces what was copied from it. Any other gets a new name."""
    for name, lesson in state.lessons.items():
        if origin.identity and state.events[lesson.event - 1].payload["origin"] == origin.identity:
            return name
    stem = origin.name or "earlier campaign"
    names = (stem if number == 1 and origin.name else f"{stem} {number}" for number in count(1))
    return next(name for name in names if name not in state.lessons and name not in state.definition.source)


def _check_room(name: str, state: State) -> None:
    if name in state.definition.source:
        raise HitlboError(f"{name!r} is the name of a source. Give the earlier campaign another.")
    if name not in state.lessons and len(state.lessons) >= limits.MAX_EARLIER:
        raise HitlboError(f"A campaign learns from at most {limits.MAX_EARLIER} earlier ones. Undo one of those first.")


def _summary(name: str, results: list[Result], table: Table, definition: Definition) -> str:
    given = {name for result in results for name in result["conditions"]}
    foreign = dict.fromkeys(
        check.show(value)
        for result in results
        for name, value in result["conditions"].items()
        if isinstance(parameter := definition.parameter[name], Categorical) and value not in parameter.levels
    )
    remarks = {
        "Not known for them": [name for name in definition.settings if name not in given],
        "Levels that this campaign lacks": list(foreign),
        "Columns ignored": table.ignored,
    }
    sentences = [f"{remark}: {listing(names)}." for remark, names in remarks.items() if names]
    return " ".join([learned_in_words(name, len(results)), *sentences])
