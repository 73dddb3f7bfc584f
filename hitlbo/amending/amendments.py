"""Changes to recorded runs. Each function gives the event to record, or None if the run is that way already."""

from collections.abc import Callable
from typing import Any

from hitlbo import limits
from hitlbo.errors import HitlboError, Message
from hitlbo.problem import values as check
from hitlbo.problem.names import find, listing, resolve
from hitlbo.problem.runs import missing_settings
from hitlbo.record.entries import Entry, changed, encode_reading, still_lapsed
from hitlbo.record.events import Change, Draft
from hitlbo.record.history import runs_named
from hitlbo.record.record import Record
from hitlbo.record.reruns import fingerprint
from hitlbo.record.staleness import check_runs_seen
from hitlbo.record.state import State
from hitlbo.sheets import Row, Table, is_blank
from hitlbo.telling.additions import check_measured, with_note
from hitlbo.telling.checks.cautions import outside_the_space
from hitlbo.telling.matching import readings_of
from hitlbo.telling.reading import read_table
from hitlbo.telling.refusals import outside_any_table, refusal

_TEXTS = ("label", "batch", "note")


def amend(
    record: Record, amendment: Callable[..., Draft | None], again: bool, seen: Any, reason: Any, **arguments: Any
) -> None:
    arguments["reason"] = _reason(reason)
    last_read = record.last_read

    def decide(state: State) -> Draft | None:
        run = state.run(arguments["id"])
        # Nobody means to call a run failed whose result they have never seen.
        unseen = last_read if amendment is fail and run.readings else None
        check_runs_seen(state, unseen if seen is None else seen, [run.id])
        return amendment(state, **arguments)

    record.amend(fingerprint(amendment.__name__, arguments), again or seen is not None, decide)


def finish(record: Record, ids: Any, reason: Any, again: bool, seen: Any) -> None:
    """Runs that wait for nothing are passed over."""
    given, reason = check.one_or_more(ids, "The runs to finish", limits.MAX_RESULTS), _reason(reason)

    def decide(state: State) -> Draft | None:
        runs = {run.id: run for run in map(state.run, given)}
        check_runs_seen(state, seen, runs)
        if pending := [id for id, run in runs.items() if run.status == "pending"]:
            statement = f"Nothing has been measured for {runs_named(pending)}, so there is nothing to finish."
            advice = "To drop a plan, use cancel. For a run that gave nothing, use fail."
            raise HitlboError(Message(statement, "nothing-to-finish", advice))
        changes = [{"id": id, "finished": True} for id, run in runs.items() if run.status == "partial"]
        return Draft("finished", {"runs": changes, "reason": reason}) if changes else None

    record.amend(fingerprint("finish", given, reason), again or seen is not None, decide)


def _reason(reason: Any) -> str:
    return check.optional_text(reason, "The reason") or ""


def exclude(state: State, id: Any, reason: str) -> Draft | None:
    run = state.run(id)
    if not run.has_result:
        statement = f"Run {run.id} is {run.status}, so it has no result to exclude."
        raise HitlboError(Message(statement, "nothing-to-exclude", "To drop a plan, use cancel.", id=run.id))
    return None if run.excluded else _draft("excluded", run, {"excluded": True}, reason)


def include(state: State, id: Any, reason: str) -> Draft | None:
    run = state.run(id)
    return _draft("included", run, {"excluded": False}, reason) if run.excluded else None


def fail(state: State, id: Any, reason: str, infeasible: bool) -> Draft | None:
    run, outcome = state.run(id), "infeasible" if infeasible else "failed"
    if run.status == "cancelled":
        advice = f"If it was run, call correct({run.id}, {{'status': {outcome!r}}})."
        raise HitlboError(Message(f"Run {run.id} was cancelled.", "was-cancelled", advice, id=run.id))
    note = {"note": with_note(run.note, reason)} if reason not in run.note else {}
    return _draft("failed", run, {"outcome": outcome} | note, reason) if run.outcome != outcome or note else None


def cancel(state: State, id: Any, reason: str) -> Draft | None:
    run = state.run(id)
    if run.has_result:
        raise _has_result(run, f"Run {run.id} is {run.status}, so it cannot be cancelled.")
    return None if run.status == "cancelled" else _draft("cancelled", run, {"outcome": "cancelled"}, reason)


def _has_result(run: Entry, statement: str) -> HitlboError:
    return HitlboError(Message(statement, "has-result", f"To set it aside, use exclude({run.id}).", id=run.id))


@outside_any_table()
def correct(state: State, id: Any, values: Any, reason: str) -> Draft | None:
    """A blank value clears the field."""
    run, given = state.run(id), _named(values, state)
    table = _read(given, run, state)
    row = table.rows[0]
    change = {name: getattr(row, name) or ("" if name == "note" else None) for name in _TEXTS if name in given}
    if run.well and change.get("batch", run.batch) != run.batch:
        raise HitlboError(f"Run {run.id} lies in well {run.well} of {run.batch}, so it stays in that batch.")
    change |= _status(row, run)
    if row.source != run.source:
        change |= {"source": row.source, "predicted": {}}
    change = {name: value for name, value in change.items() if value != getattr(run, name)}
    parts = {"conditions": _conditions(given, row, run, state), "readings": _readings(given, row, run, state)}
    change |= {name: part for name, part in parts.items() if part}
    if "readings" in change and not run.has_result:
        statement = f"Run {run.id} is {run.status}, so it has no result to correct."
        raise HitlboError(Message(statement, "nothing-to-correct", "Record one with tell.", id=run.id))
    if not change:
        return None
    moved = [(row.where, changed(run, change, state.definition))] if "conditions" in change else []
    draft = _draft("corrected", run, change, reason, was=_before(run, change))
    return draft._replace(warnings=[*table.warnings, *outside_the_space(moved, state.definition)])


def _named(values: Any, state: State) -> dict[str, Any]:
    definition = state.definition
    qualifiers = [name + suffix for name in definition.numbers for suffix in ("_error", "_bound")]
    known = [*definition.parameter, *definition.measured, *qualifiers, *_TEXTS, "source", "status"]
    given = check.mapping(values, "The values to correct")
    if not given:
        advice = f"Give the right values, as in {{{known[0]!r}: ...}}."
        raise HitlboError(Message("There is nothing to correct.", "no-correction", advice))
    if calculated := [name for name in given if name in definition.calculated_units]:
        raise HitlboError(f"{calculated[0]} is worked out from the conditions. Correct those, and it follows.")
    if worked_out := [name for name in given if name in definition.worked_out]:
        needed = listing(definition.needed_by(worked_out[0]))
        raise HitlboError(f"{worked_out[0]} is worked out from {needed}. Correct what was measured, and it follows.")
    return {
        find(name, known)
        or resolve(state.former.aliases.get(name) or name, known, "a name that can be corrected"): value
        for name, value in given.items()
    }


def _read(given: dict[str, Any], run: Entry, state: State) -> Table:
    """The values as one row. An error bar or a bound is read beside its value, so that is supplied if need be."""
    cells = {"source": run.source} | {name: value for name, value in given.items() if not is_blank(value)}
    for name, reading in run.readings.items():
        if name not in given and (f"{name}_error" in given or f"{name}_bound" in given):
            cells[name] = reading.value
    return read_table([cells], state, called=f"run {run.id}")


def _status(row: Row, run: Entry) -> Change:
    if row.status == "excluded" or (row.status == "cancelled" and run.readings):
        raise _has_result(run, f"The status of run {run.id} cannot be corrected to {row.status!r}.")
    if row.status in ("failed", "infeasible", "cancelled"):
        return {"outcome": row.status}
    if row.status is None:
        return {}
    # A blank well that is taken back from having failed is a blank still.
    blank = {} if run.outcome and run.blank else {"blank": row.status == "blank"}
    reopened = {"finished": False} if row.status in ("pending", "partial") else {}
    return blank | reopened | ({} if run.outcome == "attempted" else {"outcome": None})


def _conditions(given: dict[str, Any], row: Row, run: Entry, state: State) -> dict[str, Any]:
    told = {name: row.conditions.get(name) for name in state.definition.parameter if name in given}
    held = run.conditions | run.dormant
    is_blank_well = _status(row, run).get("blank", run.blank)
    if not is_blank_well and (missing := missing_settings(held | told, state.definition)):
        raise refusal(row, f"{missing[0]} cannot be blank. Give the value at which it was run.", missing[0])
    inactive = state.definition.inactive(held | told) - still_lapsed(run, told, state.definition)
    if idle := [name for name in inactive if told.get(name) not in (None, held[name])]:
        raise refusal(row, f"{idle[0]} does not apply under these conditions, so it stays blank.", idle[0])
    return {name: value for name, value in told.items() if value != held.get(name)}


def _readings(given: dict[str, Any], row: Row, run: Entry, state: State) -> dict[str, Any]:
    """A new value keeps the old error bar, and a new error bar keeps the old bound."""
    told = readings_of(row)
    new: dict[str, Any] = {}
    check_measured(row, row.source or run.source, told, state.definition)
    for name in state.definition.objective:
        old = encode_reading(run.readings[name]) if name in run.readings else None
        if name in told:
            replaced = {"error": f"{name}_error" in given, "bound": name in given or f"{name}_bound" in given}
            kept = {field: value for field, value in (old or {}).items() if not replaced.get(field)}
            if (reading := kept | encode_reading(told[name])) != old:
                new[name] = reading
        elif name in given and old:
            new[name] = None
    return new


def _before(run: Entry, change: Change) -> Change:
    """The fields of a change as they were, for the history."""
    was = {name: getattr(run, name) for name in change if name not in ("conditions", "readings", "predicted")}
    was["conditions"] = {name: run.conditions.get(name) for name in change.get("conditions", ())}
    was["readings"] = {
        name: encode_reading(run.readings[name]) if name in run.readings else None
        for name in change.get("readings", ())
    }
    return was


def _draft(kind: str, run: Entry, change: Change, reason: str, **more: Any) -> Draft:
    return Draft(kind, {"runs": [{"id": run.id} | change], "reason": reason, **more})
