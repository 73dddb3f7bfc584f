"""A call of `tell`, from what was given to the receipt."""

import io
from collections.abc import Iterator, Sized
from itertools import islice
from typing import Any

from hitlbo import limits
from hitlbo.errors import HitlboError
from hitlbo.problem.names import listing
from hitlbo.record.events import Draft, Event
from hitlbo.record.record import Record, already_recorded
from hitlbo.record.reruns import fingerprint
from hitlbo.record.staleness import check_runs_seen
from hitlbo.record.state import State
from hitlbo.sheets import Headings, Table, is_file, read_content
from hitlbo.telling.checks.cautions import outside_the_space, repeated_values
from hitlbo.telling.checks.surprises import find_surprises
from hitlbo.telling.placing import Options, Telling
from hitlbo.telling.reading import read_table
from hitlbo.telling.receipt import ALREADY, Line, Receipt

_OVERWRITING = {"conditions", "source", "outcome", "excluded", "blank"}


def tell(record: Record, results: Any, options: Options) -> Receipt:
    results, call = _take(results, options)
    with record.writing(call) as write:
        earlier = None if options.again or options.seen else record.reruns.recognise(call, write.state)
        if earlier and not _has_more_to_give(call, record, write.state, options):
            receipt = _nothing_new(earlier, write.state)
        else:
            receipt, write.draft = _decide(results, write.state, options)
        write.warnings = receipt.warnings
    return receipt


def preview(record: Record, results: Any, options: Options) -> Receipt:
    results, call = _take(results, options)
    with record.reading() as state:
        earlier = None if options.again or options.seen else record.reruns.earlier(call, state)
        if earlier and not _has_more_to_give(call, record, state, options):
            return _nothing_new(earlier, state)
        return _decide(results, state, options)[0]


def _take(results: Any, options: Options) -> tuple[Any, str]:
    """The results in a form that can be read twice, and the call's fingerprint. A file counts by its content."""
    content: Any
    if is_file(results):
        content = read_content(results)
        results = io.StringIO(content) if isinstance(content, str) else io.BytesIO(content)
    else:
        results = list(islice(results, limits.MAX_RESULTS + 1)) if isinstance(results, Iterator) else results
        # The reader refuses a table that is too long, and need not wait for its fingerprint.
        content = None if isinstance(results, Sized) and len(results) > limits.MAX_RESULTS else results
    return results, fingerprint("tell", content, options.replicate, options.prior, options.sheet, options.columns)


def _has_more_to_give(call: str, record: Record, state: State, options: Options) -> bool:
    """Whether a column that was ignored when this table was last told has since become an objective."""
    last = state.calls[call][-1]
    if options.replicate or last.number in state.undone or record.reruns.is_behind:
        return False
    headings = Headings(state.definition, None, state.former.aliases)
    understood = map(headings.understand, last.payload["ignored"])
    return state.revision > last.number and any(heading and heading.field.role == "reading" for heading in understood)


def _nothing_new(earlier: Event, state: State) -> Receipt:
    rows = earlier.payload["rows"]
    lines = [Line(where, ALREADY, state.runs[id]) for where, id in rows if id in state.runs]
    warnings = [already_recorded(earlier)] if earlier.number in state.undone else []
    return Receipt(lines, earlier.payload["ignored"], warnings)


def _check_settings_found(table: Table, state: State) -> None:
    """One refusal for a parameter under a heading such as "T /°C", and not one for each row."""
    if not table.rows or not table.ignored or any(row.own_name or row.labels for row in table.rows):
        return
    given = {name for row in table.rows for name in row.conditions} | state.fills.keys()
    if missing := [name for name in state.definition.settings if name not in given]:
        raise _not_understood(f"No row has an id, or a value for {listing(missing)}", missing[0], table, "add it")


def _not_understood(cause: str, name: str, table: Table, otherwise: str) -> HitlboError:
    return HitlboError(
        f"{cause}, and these columns were not understood: {listing(map(repr, table.ignored))}. "
        f"If one holds {name}, pass columns={{its heading: {name!r}}}. If none does, {otherwise}."
    )


def _decide(results: Any, state: State, options: Options) -> tuple[Receipt, Draft | None]:
    table = read_table(results, state, options.sheet, options.columns)
    _check_settings_found(table, state)
    telling = Telling(table.rows, state, options)
    lines, changes, runs = telling.lines, telling.changes, telling.matcher.runs
    if table.ignored and len(runs) > len(state.runs) and not any(line.run.has_result for line in lines):
        raise _not_understood("No row has a result", next(iter(state.definition.objective)), table, "remove them")
    # Values only ever fill blanks, so two windows may each give their own for one run.
    check_runs_seen(state, options.seen, [change["id"] for change in changes if change.keys() & _OVERWRITING])
    told = [(change["id"], name) for change in changes for name in change.get("readings", ())]
    moved = {change["id"] for change in changes if "conditions" in change}
    surprises = find_surprises(told, runs, state.definition)
    warnings = [
        *table.warnings,
        *telling.warnings,
        *outside_the_space([(line.where, line.run) for line in lines if line.run.id in moved], state.definition),
        *map(str, surprises),
        *repeated_values(told, runs, state),
    ]
    payload = {
        "runs": changes,
        "replicate": bool(options.replicate),
        "rows": [(line.where, line.run.id) for line in lines],
        "ignored": table.ignored,
    }
    return Receipt(lines, table.ignored, warnings, surprises), Draft("measured", payload) if changes else None
