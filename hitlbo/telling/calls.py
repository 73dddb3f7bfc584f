"""A call of `tell`, from what was given to the receipt."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from hitlbo.errors import HitlboError, Message
from hitlbo.problem.names import listing
from hitlbo.problem.runs import missing_settings
from hitlbo.record.events import Draft, Event
from hitlbo.record.record import Record, already_recorded
from hitlbo.record.reruns import Rerun, Reruns, fingerprint
from hitlbo.record.staleness import check_runs_seen
from hitlbo.record.state import State
from hitlbo.sheets import Headings, Table
from hitlbo.telling.checks.cautions import outside_the_space, repeated_values
from hitlbo.telling.checks.lookalikes import is_one_of_a_series, skipped_lookalikes, waiting_twins
from hitlbo.telling.checks.odd_readings import odd_readings
from hitlbo.telling.checks.reused_names import ahead_of_renaming, check_not_old_values
from hitlbo.telling.matching import Matcher
from hitlbo.telling.options import Options
from hitlbo.telling.placing import Telling
from hitlbo.telling.reading import read_table, take
from hitlbo.telling.receipt import ALREADY, STILL_TO_DO, Receipt, ReceiptLine

_OVERWRITING = {"conditions", "source", "outcome", "excluded", "blank"}


def tell(record: Record, results: Any, options: Options) -> Receipt:
    results, call = _take(results, options)
    with record.writing(call, again=options.is_meant) as write:
        receipt, write.draft = _outcome(results, write.rerun, write.state, record.reruns, options)
        write.warnings = receipt.warnings
    return receipt


def preview(record: Record, results: Any, options: Options) -> Receipt:
    results, call = _take(results, options)
    with record.reading() as state:
        rerun = record.reruns.find(call, state, again=options.is_meant)
        return _outcome(results, rerun, state, record.reruns, options)[0]


def _take(results: Any, options: Options) -> tuple[Any, str]:
    """The results in a form that can be read twice, and the call's fingerprint."""
    results, content = take(results)
    # Format 1 files hold fingerprints without these.
    more = [options.levels, options.fill, options.decimal]
    more = more if any(option is not None for option in more) else []
    return results, fingerprint(
        "tell", content, options.replicate, options.prior, options.sheet, options.columns, *more
    )


def _outcome(
    results: Any, rerun: Rerun | None, state: State, reruns: Reruns, options: Options
) -> tuple[Receipt, Draft | None]:
    if rerun is None or _has_more_to_give(rerun.latest, reruns, state, options):
        return _decide(results, state, reruns, options)
    earlier = rerun.event
    runs = [(where, state.runs[id]) for where, id in earlier.payload["rows"] if id in state.runs]
    lines = [ReceiptLine(where, STILL_TO_DO if run.status == "pending" else ALREADY, run) for where, run in runs]
    warnings: list[str] = [already_recorded(earlier)] if earlier.number in state.undone else []
    # After a revision the table may no longer be readable, and is then surely an old one.
    with suppress(HitlboError):
        warnings = warnings or _doubts_about_rerun(read_table(results, state, options), rerun, state, options)
    return Receipt(lines, earlier.payload["ignored"], warnings), None


def _doubts_about_rerun(table: Table, rerun: Rerun, state: State, options: Options) -> list[str]:
    """A loop makes the same call twice just as a cell that is run again does, so only the person can tell."""
    matcher, first = Matcher(state), state.runs[rerun.event.ids[0]]
    is_suspect = rerun.is_further and (options.replicate or is_one_of_a_series(table.rows, first, matcher))
    return list(skipped_lookalikes(rerun.event.ids, waiting_twins(table.rows, matcher), is_suspect=is_suspect))


def _has_more_to_give(last: Event, reruns: Reruns, state: State, options: Options) -> bool:
    """Whether a column that was ignored when this table was last told has since become an objective."""
    if options.replicate or last.number in state.undone or reruns.is_behind:
        return False
    headings = Headings(state.definition, None, state.former.aliases)
    understood = map(headings.understand, last.payload["ignored"])
    return state.revision > last.number and any(heading and heading.field.role == "reading" for heading in understood)


def _check_settings_found(table: Table, state: State) -> None:
    """One refusal for a parameter under a heading such as "T /°C", and not one for each row."""
    if not table.rows or not table.ignored or any(row.own_name or row.labels or row.well for row in table.rows):
        return
    given = {name for row in table.rows for name in row.conditions} | state.fills.keys()
    if missing := [name for name in missing_settings(table.rows[0].conditions, state.definition) if name not in given]:
        raise _not_understood(
            f"No row has an id, or a value for {listing(missing)}", missing[0], table, "add it", missing
        )


def _not_understood(cause: str, name: str, table: Table, otherwise: str, lacking: Sequence[str] = ()) -> HitlboError:
    statement = f"{cause}, and these columns were not understood: {listing(map(repr, table.ignored))}."
    advice = f"If one holds {name}, pass columns={{its heading: {name!r}}}. If none does, {otherwise}."
    facts = {"name": name, "headings": table.ignored, "lacking": lacking}
    return HitlboError(Message(statement, "columns-not-understood", advice, **facts))


def _decide(results: Any, state: State, reruns: Reruns, options: Options) -> tuple[Receipt, Draft | None]:
    table = read_table(results, state, options)
    _check_settings_found(table, state)
    telling = Telling(table.rows, state, options)
    lines, changes, matcher = telling.lines, telling.changes, telling.matcher
    if table.ignored and matcher.issued > state.issued and not any(line.run.has_result for line in lines):
        raise _not_understood("No row has a result", state.definition.measured[0], table, "remove them")
    # Values only ever fill blanks, so two windows may each give their own for one run.
    check_runs_seen(state, options.seen, [change["id"] for change in changes if change.keys() & _OVERWRITING])
    told = [(change["id"], name) for change in changes for name in change.get("readings", ())]
    if not options.insists:
        check_not_old_values(told, table.rows, matcher)
    moved = {change["id"] for change in changes if "conditions" in change}
    odd = odd_readings(told, telling.ignored_cells, matcher)
    warnings = [
        *table.warnings,
        *telling.warnings,
        *outside_the_space([(line.where, line.run) for line in lines if line.run.id in moved], state.definition),
        *odd.warnings,
        *repeated_values(told, matcher.runs, state),
        *(ahead_of_renaming(table.rows, state, reruns.revision) if told else ()),
    ]
    payload = {
        "runs": changes,
        "replicate": bool(options.replicate),
        "rows": [(line.where, line.run.id) for line in lines],
        "ignored": table.ignored,
    }
    return Receipt(lines, table.ignored, warnings, odd.surprises), Draft("measured", payload) if changes else None
