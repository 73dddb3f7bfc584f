"""A new definition for a running campaign, checked against the results that it must keep."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from hitlbo.errors import HitlboError
from hitlbo.problem import Definition, Numeric
from hitlbo.problem.encoding import encode
from hitlbo.problem.names import listing, renamed
from hitlbo.problem.revision import Revision, redefine
from hitlbo.problem.values import is_number, show, within
from hitlbo.record.entries import Entry
from hitlbo.record.events import Draft
from hitlbo.record.record import Record
from hitlbo.record.reruns import fingerprint
from hitlbo.record.staleness import check_definition_seen
from hitlbo.record.state import State
from hitlbo.sheets import same_unit
from hitlbo.telling.reading import read_settings


def revise(
    record: Record,
    given: dict[str, Any],
    fill: Any,
    rename: Any,
    again: bool,
    seen: Any,
    check: Callable[[Definition], None],
) -> None:
    again = again or seen is not None

    def decide(state: State) -> Draft | None:
        check_definition_seen(state, seen)
        revision = redefine(state.definition, given, rename)
        if revision.definition == state.definition and not revision.names and not revision.sources:
            return None
        check(revision.definition)
        return _draft(state, revision, fill)

    with record.reading() as state:
        reached = state.definitions.get(record.reruns.revision or 0)
        call = fingerprint("revise", given, fill, rename)
        idle = reached and not again and call not in state.calls and _changes_nothing(reached, given, rename)
    if idle:
        with record.writing() as write:
            write.warnings.append(
                "This revise changes nothing in the definition as this notebook has it so far, and the campaign was "
                "revised later, so nothing changed. To go back to this definition, pass again=True."
            )
    else:
        record.amend(call, again, decide)


def _changes_nothing(reached: Definition, given: dict[str, Any], rename: Any) -> bool:
    """Such a call left no event when the notebook first ran, and must not now revert the revisions after it."""
    try:
        return redefine(reached, given, rename).definition == reached
    except HitlboError:
        return False


def _draft(state: State, revision: Revision, fill: Any) -> Draft:
    new, names = revision.definition, revision.names
    for old_name, name in names.items():
        taken = any(name in run.conditions or name in run.readings for run in state.runs.values())
        if taken and name not in names:
            raise HitlboError(f"{old_name!r} cannot become {name!r}: the record has data of that name. Choose another.")
    runs = [_renamed(run, revision) for run in state.runs.values()]
    values = read_settings(fill, new, "fill=")
    _check_conditions(runs, new, values)
    _check_units(state, runs, revision)
    payload = {"definition": encode(new), "rename": names, "rename_sources": revision.sources, "fill": values}
    return Draft("revised", payload, _outside_valid(runs, new))


def _renamed(run: Entry, revision: Revision) -> Entry:
    known = {name: value for name, value in run.conditions.items() if value is not None}
    return replace(
        run,
        source=revision.sources.get(run.source, run.source),
        conditions=renamed(known, revision.names),
        readings=renamed(run.readings, revision.names),
    )


def _check_conditions(runs: list[Entry], new: Definition, fill: Mapping[str, Any]) -> None:
    for name in new.settings:
        for run in runs:
            value = run.conditions.get(name, fill.get(name))
            if value is None:
                raise HitlboError(
                    f"The runs so far have no value for {name!r}. Say what it was with fill={{{name!r}: value}}. "
                    f"If it is an old parameter under a new name, pass rename={{old name: {name!r}}}."
                )
            if isinstance(new.parameter[name], Numeric) and not is_number(value):
                raise HitlboError(
                    f"{name!r} cannot become a number, because id {run.id} has {value!r}. "
                    "Add a parameter of another name, with fill=."
                )


def _outside_valid(runs: list[Entry], new: Definition) -> list[str]:
    """A valid range is often added after a typing error, which then still needs correcting."""
    outside = [
        f"id {run.id} ({name} {show(reading.value)})"
        for run in runs
        for name, reading in run.readings.items()
        if name in new.objective and run.status != "excluded"
        if (valid := new.valid_of(name, run.source)) and not within(reading.value, *valid)
    ]
    return [f"Outside the valid range, and still in use: {listing(outside)}. Correct or exclude."] if outside else []


def _check_units(state: State, runs: list[Entry], revision: Revision) -> None:
    """Numbers are never converted, so a column that has data keeps the last unit that it was given."""
    held: dict[tuple[str, str | None], str] = {}
    for number, definition in state.definitions.items():
        if number not in state.undone:
            payload = state.events[number - 1].payload
            held = _moved(held, payload.get("rename", {}), payload.get("rename_sources", {})) | _units(definition)
    held = _moved(held, revision.names, revision.sources)
    with_data = {(name, None) for run in runs for name in run.conditions}
    measured = {(name, run.source) for run in runs for name in run.readings}
    for column, unit in _units(revision.definition).items():
        if (column in with_data or column in measured) and not same_unit(held.get(column, unit), unit):
            raise HitlboError(
                f"{column[0]!r} has data in {held[column]}, so its unit cannot become {unit}: the numbers would change "
                f"their meaning. Keep {held[column]}, or export the results, convert them and start a new campaign."
            )


def _units(definition: Definition) -> dict[tuple[str, str | None], str]:
    """The declared units by name and source. A parameter has no source."""
    units: dict[tuple[str, str | None], str | None] = {
        (parameter.name, None): getattr(parameter, "unit", None) for parameter in definition.parameters
    }
    units |= {(name, s): definition.unit_of(name, s) for name in definition.objective for s in definition.source}
    return {column: unit for column, unit in units.items() if unit}


def _moved(
    units: dict[tuple[str, str | None], str], names: Mapping[str, str], sources: Mapping[str, str]
) -> dict[tuple[str, str | None], str]:
    return {
        (names.get(name, name), source and sources.get(source, source)): unit for (name, source), unit in units.items()
    }
