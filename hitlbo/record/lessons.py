"""The results of earlier campaigns, as the record keeps them."""

from typing import Any

from hitlbo.problem import Definition, Numeric
from hitlbo.problem.declarations.combinations import matches
from hitlbo.problem.earlier import Earlier
from hitlbo.problem.renaming import Renaming
from hitlbo.problem.runs import Conditions, Reading, Run
from hitlbo.problem.values import is_number
from hitlbo.record.events import Event


def learned(event: Event) -> Earlier:
    runs = (_run(number, result) for number, result in enumerate(event.payload["results"], start=1))
    return Earlier(event.payload["name"], tuple(runs), event.number)


def renamed(earlier: Earlier, renaming: Renaming) -> Earlier:
    runs = (_done(run.id, "", renaming.conditions(run.conditions), renaming.keys(run.readings)) for run in earlier.runs)
    return Earlier(earlier.name, tuple(runs), earlier.event)


def as_seen_by(earlier: Earlier, definition: Definition) -> Earlier:
    """Without what the definition has dropped or cannot hold. Inactive parameters are None."""
    primary = definition.primary.name
    measured = definition.measured_by(primary)
    runs = (
        _done(run.id, primary, _known(run.conditions, definition), readings)
        for run in earlier.runs
        if (readings := {name: run.readings[name] for name in measured if name in run.readings})
    )
    return Earlier(earlier.name, tuple(runs), earlier.event)


def _known(conditions: Conditions, definition: Definition) -> Conditions:
    known = {
        name: conditions[name]
        for name, parameter in definition.parameter.items()
        if name in conditions and (is_number(conditions[name]) or not isinstance(parameter, Numeric))
    }
    # A parameter is inactive only where a value that is known says so.
    for name, requirements in definition.requirements.items():
        parts = ({parent: choices for parent, choices in one.items() if parent in known} for one in requirements)
        if not all(matches(part, known) for part in parts):
            known[name] = None
    return known


def _run(number: int, result: dict[str, Any]) -> Run:
    return _done(number, "", result["conditions"], {name: Reading(**data) for name, data in result["readings"].items()})


def _done(number: int, source: str, conditions: Conditions, readings: dict[str, Reading]) -> Run:
    return Run(number, source, conditions, readings=readings, status="done")
