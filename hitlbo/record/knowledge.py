"""Beliefs and the results of earlier campaigns, as the record keeps them."""

from dataclasses import replace
from typing import Any

from hitlbo.problem import Definition, Numeric
from hitlbo.problem.beliefs import believable_objectives, still_possible
from hitlbo.problem.declarations.combinations import matches
from hitlbo.problem.earlier import Earlier
from hitlbo.problem.encoding import decode_choices
from hitlbo.problem.renaming import Renaming
from hitlbo.problem.runs import Conditions, Reading, Run, readings_under
from hitlbo.problem.values import is_number
from hitlbo.record.entries import decode_reading
from hitlbo.record.events import Event


def learned(event: Event) -> Earlier:
    payload = event.payload
    runs = (_run(number, result) for number, result in enumerate(payload.get("results", ()), start=1))
    expects = decode_choices(payload.get("expects", {}))
    return Earlier(payload["name"], tuple(runs), event.number, expects, payload.get("objective"))


def renamed(earlier: Earlier, renaming: Renaming) -> Earlier:
    runs = (
        _done(run.id, "", renaming.conditions(run.conditions), renaming.readings(run.readings)) for run in earlier.runs
    )
    objective = earlier.objective and renaming.name(earlier.objective)
    return Earlier(earlier.name, tuple(runs), earlier.event, renaming.choices(earlier.expects), objective)


def as_seen_by(earlier: Earlier, definition: Definition) -> Earlier | None:
    """Without what the definition has dropped or cannot hold. None for a belief of which nothing is left."""
    return _belief_seen_by(earlier, definition) if earlier.expects else _campaign_seen_by(earlier, definition)


def _belief_seen_by(belief: Earlier, definition: Definition) -> Earlier | None:
    expects = still_possible(belief.expects, definition)
    has_objective = belief.objective in (None, *believable_objectives(definition))
    return replace(belief, expects=expects) if expects and has_objective else None


def _campaign_seen_by(earlier: Earlier, definition: Definition) -> Earlier:
    """Inactive parameters are None."""
    primary = definition.primary.name
    measured = definition.measured_by(primary)
    runs = (
        _done(run.id, primary, _known(run.conditions, definition), readings)
        for run in earlier.runs
        if (readings := readings_under(definition, {n: run.readings[n] for n in measured if n in run.readings}))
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
    readings = {name: decode_reading(data) for name, data in result["readings"].items()}
    return _done(number, "", result["conditions"], readings)


def _done(number: int, source: str, conditions: Conditions, readings: dict[str, Reading]) -> Run:
    return Run(number, source, conditions, readings=readings, status="done")
