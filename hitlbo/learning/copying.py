"""A call of `learn_from`, from what was given to the event."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, count
from pathlib import Path
from typing import Any

from hitlbo.errors import HitlboError, Message, warn
from hitlbo.learning.copies import Overlap, given, overlap
from hitlbo.learning.naming import check_room
from hitlbo.learning.origins import Origin, file_stem, identity_of, origin_of
from hitlbo.problem import Categorical, Definition
from hitlbo.problem import values as check
from hitlbo.problem.names import listing
from hitlbo.problem.quantities import is_convertible
from hitlbo.problem.runs import Run
from hitlbo.record.entries import encode_reading
from hitlbo.record.events import Draft
from hitlbo.record.history import learned_in_words
from hitlbo.record.record import Record
from hitlbo.record.reruns import fingerprint
from hitlbo.record.state import State
from hitlbo.sheets import Headings, Row, Table, same_unit
from hitlbo.sheets.read.runs.checks import other_levels
from hitlbo.telling.candidates import identify
from hitlbo.telling.matching import readings_of
from hitlbo.telling.options import Options
from hitlbo.telling.reading import read_table

_NOTHING_NEW = "These results were learned from before, so nothing changed."


@dataclass(frozen=True)
class Copy:
    """What would be taken from an earlier campaign. It has no runs if all are held already."""

    summary: str
    name: str = ""
    identity: str | None = None
    runs: Sequence[Run] = ()
    ignored: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    doubts: Sequence[str] = ()
    """What the person could add: the meaning of a level that is new, or the value of a parameter that is not known."""


def learn(record: Record, source: Any, name: Any, options: Options) -> str:
    """Returns what was learned, in words."""
    name = check.optional_text(name, "The name of an earlier campaign")
    if _has_gone(source, name, record):
        return _NOTHING_NEW
    origin, said = origin_of(source), _NOTHING_NEW

    def decide(state: State) -> Draft | None:
        nonlocal said
        _check_other(source, origin, record)
        copy = _copy(origin, name, state, options)
        said, payload = copy.summary, {"name": copy.name, "origin": copy.identity, "results": _encoded(copy.runs)}
        return Draft("learned", payload, copy.warnings) if copy.runs else None

    how = (options.sheet, options.columns, options.levels, options.fill, options.decimal)
    call = fingerprint("learn_from", origin.content, name, *how)
    return said if record.amend(call, options.is_meant, decide) else _NOTHING_NEW


def preview(record: Record, source: Any, name: Any, options: Options) -> Copy:
    """What `learn` would copy, or its refusal. Nothing is recorded."""
    name, origin = check.optional_text(name, "The name of an earlier campaign"), origin_of(source)
    with record.reading() as state:
        _check_other(source, origin, record)
        return _copy(origin, name, state, options)


def _check_other(source: Any, origin: Origin, record: Record) -> None:
    if source is record or origin.identity == identity_of(record):
        raise HitlboError("That is this very campaign, or a copy of it. Choose an earlier one.")


def _copy(origin: Origin, name: str | None, state: State, options: Options) -> Copy:
    table, settings = _read(origin, state, options), state.definition.settings
    runs = _runs(table, state.definition)
    known = given(runs)
    unknown = [name for name in settings if name not in known]
    doubts = [*other_levels(table.rows, state.definition), Message("", "not-known", lacking=unknown)]
    overlaps = {old: overlap(runs, earlier.runs, settings) for old, earlier in state.knowledge.items()}
    identity = _identity(origin, table, options, state)
    chosen = name or _former_name(identity, overlaps, state) or _new_name(origin, table, state)
    old = state.knowledge[chosen].runs if chosen in state.knowledge else ()
    runs, warnings = _without_those_held(runs, {k: v for k, v in overlaps.items() if k != chosen}, name, state)
    if not runs or _is_same(runs, old):
        return Copy(_NOTHING_NEW, ignored=table.ignored, doubts=doubts)
    check_room(chosen, state, is_belief=False)
    if old:
        _check_nothing_lost(runs, old, chosen, table, options)
        lost = f" Those had {listing(sorted(given(old) - known))}, and these do not." if given(old) - known else ""
        warnings.append(f"These {len(runs)} results replace the {len(old)} learned from {chosen!r} before.{lost}")
    warnings += _unread(unknown, _unexplained(table, options))
    summary = _summary(chosen, runs, table, state.definition)
    return Copy(summary, chosen, identity, runs, table.ignored, [*table.warnings, *warnings], doubts)


def _without_those_held(
    runs: list[Run], overlaps: Mapping[str, Overlap], name: str | None, state: State
) -> tuple[list[Run], list[str]]:
    """No measurement counts twice, whether it is the campaign's own or was copied under another name."""
    primary = state.definition.primary.name
    own = [run for run in state.runs.values() if run.readings and run.source == primary]
    ours = overlap(runs, own, state.definition.settings).copied
    if len(ours) == len(runs):
        raise HitlboError("These are this campaign's own results, and would count twice. Choose an earlier one.")
    copied = {"among this campaign's own results": ours}
    copied |= {f"in the campaign already, as {old!r}": each.copied for old, each in overlaps.items()}
    held = {position for positions in copied.values() for position in positions}
    places = {place: len(positions) for place, positions in copied.items() if positions}
    if name and len(held) == len(runs):
        raise HitlboError(f"These results are {' or '.join(places)}, and would count twice.")
    warnings: list[str] = [f"Left out, as they are {place}: {n} of these results." for place, n in places.items()]
    return [run for position, run in enumerate(runs) if position not in held], warnings


def _is_same(runs: Sequence[Run], old: Sequence[Run]) -> bool:
    """In any order."""
    return sorted(map(fingerprint, _encoded(runs))) == sorted(map(fingerprint, _encoded(old)))


def _unexplained(table: Table, options: Options) -> list[str]:
    return [heading for heading in table.ignored if heading not in (options.columns or {})]


def _check_nothing_lost(runs: Sequence[Run], old: Sequence[Run], name: str, table: Table, options: Options) -> None:
    """A good copy must not give way to one whose headings were not explained this time."""
    lost, headings = sorted(given(old) - given(runs)), _unexplained(table, options)
    if lost and headings:
        statement = (
            f"This would replace {name!r} by a copy that has no {listing(lost)}. "
            f"These columns were not understood: {listing(map(repr, headings))}."
        )
        advice = f"If one holds {lost[0]}, pass columns={{its heading: {lost[0]!r}}}. None there ignores a column."
        facts = {"name": lost[0], "headings": headings, "lacking": lost}
        raise HitlboError(Message(statement, "columns-not-understood", advice, **facts))


def _unread(unknown: list[str], headings: list[str]) -> list[Message]:
    if not unknown or not headings:
        return []
    statement = f"These results have no {listing(unknown)}, and columns {listing(map(repr, headings))} were ignored."
    advice = f"If one holds {unknown[0]}, pass columns={{its heading: {unknown[0]!r}}}."
    return [Message(statement, "columns-not-understood", advice, name=unknown[0], headings=headings)]


def _has_gone(source: Any, name: str | None, record: Record) -> bool:
    """A notebook must run again on a computer that has the campaign but not the earlier one's file."""
    if not isinstance(source, str | os.PathLike) or Path(source).expanduser().exists():
        return False
    with record.reading() as state:
        copied = {event.payload["name"] for event in state.events if event.kind == "learned"}
    is_held = (name or file_stem(source)) in copied
    if is_held:
        warn(f"{source} was not found. The campaign keeps the results that it copied from there before.")
    return is_held


def _read(origin: Origin, state: State, options: Options) -> Table:
    headings = Headings(state.definition, options.columns, state.former.aliases)
    for column, unit in origin.units.items():
        heading = headings.understand(column)
        own = headings.units(heading.field) if heading and heading.field.role == "condition" else []
        if own and not same_unit(unit, own[0]) and not is_convertible(unit, own[0]):
            statement = f"The earlier campaign has {column} in {unit}, and this one has it in {own[0]}."
            advice = f"Pass its results as a table, converted, or leave {column} out with columns={{{column!r}: None}}."
            raise HitlboError(Message(statement, "other-unit", advice, name=column, heading=column))
    return read_table(origin.with_units(), state, options, earlier=True)


def _runs(table: Table, definition: Definition) -> list[Run]:
    rows = _on_the_primary([row for row in table.rows if row.status in (None, "done", "partial")], definition)
    for row in rows:
        # The earlier campaign may have had other candidates.
        with suppress(HitlboError):
            identify(row, definition)
    runs = [Run(row.number, "", row.conditions, readings=readings_of(row)) for row in rows if row.readings]
    if not runs:
        raise _no_match("has no result for", list(definition.measured_by(definition.primary.name)), table)
    if given(runs).isdisjoint(definition.settings):
        raise _no_match("has no value for any of", list(definition.settings), table)
    return runs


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


def _encoded(runs: Sequence[Run]) -> list[dict[str, dict[str, Any]]]:
    """As the event holds them."""
    return [
        {
            "conditions": {name: value for name, value in run.conditions.items() if value is not None},
            "readings": {name: encode_reading(reading) for name, reading in run.readings.items()},
        }
        for run in runs
    ]


def _identity(origin: Origin, table: Table, options: Options, state: State) -> str | None:
    """One spreadsheet may hold several campaigns, on sheets of their own or in columns side by side."""
    if origin.identity is None or origin.is_campaign:
        return origin.identity
    renames = Headings(state.definition, options.columns, state.former.aliases).renames
    part = sorted(str(old) for old, new in renames.items() if new and new.field.role == "reading")
    part += [table.tab] if options.sheet is not None and table.tab else []
    return fingerprint(origin.identity, part) if part else origin.identity


def _former_name(identity: str | None, overlaps: Mapping[str, Overlap], state: State) -> str | None:
    """Results that have grown keep their name, and so replace what was copied before."""
    for name, earlier in state.knowledge.items():
        if identity and state.events[earlier.event - 1].payload.get("origin") == identity:
            return name
    return next((name for name, each in overlaps.items() if each.supersedes), None)


def _new_name(origin: Origin, table: Table, state: State) -> str:
    stem = origin.name or "earlier campaign"
    preferred = [stem, f"{stem} {table.tab}".strip()] if origin.name else []
    names = chain(preferred, (f"{stem} {number}" for number in count(2 if origin.name else 1)))
    return next(name for name in names if name not in state.knowledge and name not in state.definition.source)


def _summary(name: str, runs: Sequence[Run], table: Table, definition: Definition) -> str:
    known = given(runs)
    foreign = dict.fromkeys(
        check.show(value)
        for run in runs
        for name, value in run.conditions.items()
        if isinstance(parameter := definition.parameter[name], Categorical) and value not in parameter.levels
    )
    remarks = {
        "Not known for them": [name for name in definition.settings if name not in known],
        "Levels that this campaign lacks": list(foreign),
        "Columns ignored": table.ignored,
    }
    sentences = [f"{remark}: {listing(names)}." for remark, names in remarks.items() if names]
    return " ".join([learned_in_words(name, len(runs)), *sentences])
