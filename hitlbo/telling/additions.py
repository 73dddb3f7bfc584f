"""What a told row adds to the run that it is about."""

from collections.abc import Iterable
from typing import Any

from hitlbo.errors import HitlboError, Message
from hitlbo.problem import Definition, Numeric
from hitlbo.problem.names import listing
from hitlbo.problem.runs import missing_settings
from hitlbo.problem.values import is_number, same, show
from hitlbo.record.entries import Entry, encode_reading, still_lapsed
from hitlbo.record.equality import adds_error_bar
from hitlbo.record.events import Change
from hitlbo.sheets import Row, unescape
from hitlbo.telling.matching import Matcher, readings_of
from hitlbo.telling.refusals import refusal

# Shares of a parameter's range: the most that rounding may move a value, and the most that a dial may be off.
_ROUNDING = 0.01
_DRIFT = 0.05
_THREE_DIGITS = 0.005


def check_same_well(row: Row, run: Entry) -> None:
    """The two part company when only some columns of a sheet are sorted."""
    if row.well and run.well and row.well != run.well:
        raise refusal(row, f"id {run.id} is in well {run.well}, not {row.well}. Check both, or give only one.", "well")


def check_same_run(row: Row, run: Entry, matcher: Matcher) -> None:
    """Refuse a row whose conditions say that its id is a slip."""
    if run.blank or missing_settings(row.conditions, matcher.definition):
        return
    inactive = matcher.definition.inactive(row.conditions)
    settings = [name for name in matcher.definition.settings if name not in inactive]

    def differing(version: Entry) -> list[str]:
        return [
            name
            for name in settings
            if not _is_as_planned(row.conditions[name], version.conditions.get(name), name, matcher.definition)
        ]

    if all(2 * len(differing(version)) > len(settings) for version in matcher.versions(run)):
        detail = listing(
            f"{name} {show(row.conditions[name])}, not {show(run.conditions[name])}" for name in differing(run)
        )
        key = "well" if row.well else "id"
        statement = f"most conditions differ from those of id {run.id} ({detail}), so this is probably another run."
        waits = run.status == "pending"
        way_out = "If it was run this way, pass as_run=True." if waits else "To amend it, use correct."
        advice = f"{way_out} If the {key}s are your own, pass columns={{{key!r}: 'label'}}."
        raise refusal(
            row, Message(f"{statement} Check the {key}.", "other-run", advice, id=run.id, waits=waits, key=key), key
        )


def _is_as_planned(told: Any, planned: Any, name: str, definition: Definition) -> bool:
    """A plan copied with fewer digits is still the plan. So is 83 for 80, if no other setting can vouch for the id."""
    parameter = definition.parameter[name]
    if not isinstance(parameter, Numeric) or not is_number(planned):
        return same(told, planned)
    share = abs(told - planned) / ((parameter.high - parameter.low) or 1)
    is_rounded = share <= _ROUNDING and any(told == round(planned, places) for places in range(12))
    return is_rounded or same(told, planned, _THREE_DIGITS) or (len(definition.settings) == 1 and share < _DRIFT)


def check_measured(row: Row, source: str, names: Iterable[str], definition: Definition) -> None:
    if extra := [name for name in names if name not in definition.measured_by(source)]:
        name, advice = extra[0], "Or add the objective to its measures= with revise."
        statement = f"{source} does not report {name}, but the row gives {readings_of(row)[name]}."
        raise refusal(row, Message(f"{statement} Check the source.", "not-reported", advice, source=source), name)


def additions(row: Row, run: Entry, matcher: Matcher) -> Change:
    """The fields that the row fills in. It never overwrites a result, and what was since corrected stays corrected."""
    change: Change = {}
    if conditions := _conditions(row, run, matcher):
        change["conditions"] = conditions
    if row.source and all(version.source != row.source for version in matcher.versions(run)):
        if run.status != "pending":
            raise _conflict(row, run, "source", run.source, row.source)
        change |= {"source": row.source, "predicted": {}}
    if readings := _readings(row, run, matcher):
        check_measured(row, change.get("source", run.source), readings, matcher.definition)
        change["readings"] = readings
    change |= {name: getattr(row, name) for name in ("label", "batch") if getattr(row, name) and not getattr(run, name)}
    if row.note and not any(unescape(row.note).strip() in version.note for version in matcher.versions(run)):
        change["note"] = with_note(run.note, row.note)
    is_marked = row.status == "blank" and run.blank
    if not is_marked and all(version.status != row.status for version in matcher.versions(run)):
        change |= marks(row, run.has_result)
    return change


def marks(row: Row, has_result: bool = False) -> Change:
    """What a status typed in a sheet does to a run."""
    has_result = has_result or bool(row.readings)
    if row.status == "cancelled" and has_result:
        statement = "the run has a result, so it cannot be dropped as if it had never been started."
        raise refusal(
            row, Message(statement, "cancelled-result", "Give it the status 'excluded' or 'failed'."), "status"
        )
    if row.status == "blank":
        return {"blank": True}
    if row.status == "excluded":
        return {"excluded": True} if has_result else {"excluded": True, "outcome": "attempted"}
    return {"outcome": row.status} if row.status in ("failed", "infeasible", "cancelled") else {}


def with_note(note: str, addition: str) -> str:
    return addition if note.strip() in addition else f"{note}; {addition}"


def _conditions(row: Row, run: Entry, matcher: Matcher) -> dict[str, Any]:
    new: dict[str, Any] = {}
    if run.blank:
        return new
    as_run = run.conditions | run.dormant | row.conditions
    inactive = matcher.definition.inactive(as_run) - still_lapsed(run, row.conditions, matcher.definition)
    for name, value in row.conditions.items():
        if name in inactive or any(same(value, version.conditions.get(name)) for version in matcher.versions(run)):
            continue
        if run.has_result and run.conditions.get(name) is not None:
            raise _conflict(row, run, name, show(run.conditions[name]), show(value))
        new[name] = value
    if new and (missing := missing_settings(run.conditions | run.dormant | new, matcher.definition)):
        raise refusal(row, f"with these conditions {missing[0]} applies to id {run.id}. Give its value.", missing[0])
    return new


def _readings(row: Row, run: Entry, matcher: Matcher) -> dict[str, Any]:
    new = {}
    for name, told in readings_of(row).items():
        if matcher.has_held(run, name, told):
            continue
        if name in run.readings and not adds_error_bar(told, run.readings[name]):
            raise _conflict(row, run, name, run.readings[name], told)
        if run.outcome in ("failed", "infeasible", "cancelled") and row.status != run.outcome:
            statement = f"id {run.id} is marked {run.outcome}, but the row gives {name} {told}. Check the id."
            advice = (
                f"If the mark is wrong, first call correct({run.id}, {{'status': 'pending'}}). "
                "For a new run, pass replicate=True."
            )
            raise refusal(row, Message(statement, "given-up", advice, id=run.id), name)
        new[name] = encode_reading(told)
    return new


def _conflict(row: Row, run: Entry, name: str, recorded: object, told: object) -> HitlboError:
    statement = f"id {run.id} already has {name} {recorded}, and the row gives {told}."
    advice = f"To replace it, call correct({run.id}, {{{name!r}: ...}}). To keep both, pass replicate=True."
    return refusal(row, Message(statement, "already-has", advice, id=run.id, name=name), name)
