"""A new definition for a running campaign, checked against the results that it must keep."""

from collections.abc import Callable, Mapping
from typing import Any

from hitlbo.amending.consequences import consequences
from hitlbo.errors import HitlboError, Message
from hitlbo.problem import Definition, Numeric
from hitlbo.problem.encoding import encode
from hitlbo.problem.renaming import Renaming
from hitlbo.problem.revision import redefine
from hitlbo.problem.runs import as_reading_of, missing_settings
from hitlbo.problem.values import is_number
from hitlbo.record.entries import Entry, revised
from hitlbo.record.events import Draft, encode_renaming
from hitlbo.record.record import Record
from hitlbo.record.reruns import fingerprint
from hitlbo.record.staleness import check_definition_seen
from hitlbo.record.state import State
from hitlbo.record.withdrawn import with_withdrawn
from hitlbo.sheets import same_unit
from hitlbo.telling.reading import read_settings

Column = tuple[str, str | None]
"""A name and a source. A parameter has no source."""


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
        revision = redefine(state.definition, given, rename, (run.conditions for run in state.runs.values()))
        if revision.definition == state.definition and not revision.renaming:
            return None
        check(revision.definition)
        return _draft(state, revision.definition, revision.renaming, fill)

    with record.reading() as state:
        reached = state.definitions.get(record.reruns.revision or 0)
        call = fingerprint("revise", given, fill, rename)
        idle = reached and not again and call not in state.calls and _changes_nothing(reached, given, rename)
    if idle:
        with record.writing() as write:
            statement = (
                "This changes nothing in the definition as this notebook has it so far, and the campaign was revised "
                "later, so nothing changed."
            )
            write.warnings.append(Message(statement, "already-recorded", "To go back to it, pass again=True."))
    else:
        record.amend(call, again, decide)


def _changes_nothing(reached: Definition, given: dict[str, Any], rename: Any) -> bool:
    """Such a call left no event when the notebook first ran, and must not now revert the revisions after it."""
    try:
        return redefine(reached, given, rename).definition == reached
    except HitlboError:
        return False


def _draft(state: State, new: Definition, renaming: Renaming, fill: Any) -> Draft:
    for old_name, name in renaming.names.items():
        taken = any(name in run.conditions or name in run.readings for run in state.runs.values())
        if taken and name not in renaming.names:
            raise HitlboError(f"{old_name!r} cannot become {name!r}: the record has data of that name. Choose another.")
    _check_readings(state, renaming, new)
    values = read_settings(fill, new, "the values for earlier runs")
    runs = [revised(run, renaming, values, state.definition, new) for run in state.runs.values()]
    _check_conditions([run for run in runs if not run.blank], new)
    _check_units(state, renaming, new)
    payload = {"definition": encode(new), **encode_renaming(renaming), "fill": values}
    old = renaming.definition(state.definition)
    before = [revised(run, renaming, {}, state.definition, old) for run in state.runs.values()]
    held = with_withdrawn(new, state.definition, renaming, values, (run.conditions for run in state.runs.values()))
    return Draft("revised", payload, consequences(before, runs, old, held))


def _check_readings(state: State, renaming: Renaming, new: Definition) -> None:
    for run in state.runs.values():
        for name, reading in renaming.readings(run.readings).items():
            if as_reading_of(new.objective.get(name), reading):
                continue
            held = f"id {run.id} has {name} {reading}"
            if name not in new.grades:
                raise HitlboError(f"{name!r} cannot become a number, because {held}. Add a result of another name.")
            if reading.level is None:
                raise HitlboError(f"{name!r} cannot become a grade, because {held}. Add a grade of another name.")
            statement = f"The levels of {name!r} must keep {reading.level!r}, because {held}."
            advice = f"To rename it, or merge it with another, pass rename={{({name!r}, {reading.level!r}): ...}}."
            raise HitlboError(Message(statement, "grade-in-use", advice, name=name))


def _check_conditions(runs: list[Entry], new: Definition) -> None:
    for run in runs:
        if missing := missing_settings(run.conditions, new):
            name = missing[0]
            advice = (
                f"Say what it was with fill={{{name!r}: value}}. "
                f"If it is an old parameter under a new name, pass rename={{old name: {name!r}}}."
            )
            raise HitlboError(Message(f"The runs so far have no value for {name!r}.", "needs-fill", advice, name=name))
        for name, value in run.conditions.items():
            if isinstance(new.parameter.get(name), Numeric) and value is not None and not is_number(value):
                raise HitlboError(
                    f"{name!r} cannot become a number, because id {run.id} has {value!r}. "
                    "Add a parameter of another name."
                )


def _check_units(state: State, renaming: Renaming, new: Definition) -> None:
    """Numbers are never converted, so a column that has data keeps the last unit that it was given."""
    held: dict[Column, str] = {}
    for number, definition in state.definitions.items():
        if number not in state.undone:
            held = _moved(held, state.events[number - 1].renaming) | _units(definition)
    runs = state.runs.values()
    with_data: set[Column] = {(name, run.source) for run in runs for name in run.readings}
    everything = [*runs, *(run for earlier in state.knowledge.values() for run in earlier.runs)]
    with_data |= {(name, None) for run in everything for name, value in run.conditions.items() if value is not None}
    held = _moved({column: unit for column, unit in held.items() if column in with_data}, renaming)
    for column, unit in _units(new).items():
        if column[0] not in new.known and not same_unit(held.get(column, unit), unit):
            raise HitlboError(
                f"{column[0]!r} has data in {held[column]}, so its unit cannot become {unit}: the numbers would change "
                f"their meaning. Keep {held[column]}, or export the results, convert them and start a new campaign."
            )


def _units(definition: Definition) -> dict[Column, str]:
    units: dict[Column, str | None] = {
        (parameter.name, None): getattr(parameter, "unit", None) for parameter in definition.parameters
    }
    units |= {(name, s): definition.unit_of(name, s) for name in definition.objective for s in definition.source}
    return {column: unit for column, unit in units.items() if unit}


def _moved(units: Mapping[Column, str], renaming: Renaming) -> dict[Column, str]:
    return {(renaming.name(name), source and renaming.source(source)): unit for (name, source), unit in units.items()}
