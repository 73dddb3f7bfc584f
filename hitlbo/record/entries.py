"""A run with the record's bookkeeping, and how one change alters it."""

import math
from dataclasses import dataclass, field
from typing import Any

from hitlbo.problem import Definition
from hitlbo.problem.renaming import Renaming
from hitlbo.problem.runs import Conditions, Reading, Run, Status, readings_under
from hitlbo.record.events import Change


@dataclass(frozen=True)
class Entry(Run):
    """The status and the cost of a run follow from these fields and its readings."""

    outcome: str | None = None
    """One of failed, infeasible and cancelled, or attempted for a run that was done but gave no number."""
    excluded: bool = False
    prior: bool = False
    finished: bool = False
    """Whether it is done, though it lacks a value."""
    price: float = 0.0
    """Its source's cost when it was run. A later change of cost does not rewrite what was spent."""
    waived: frozenset[str] = frozenset()
    """What its source came to measure only after it was done."""
    dormant: Conditions = field(default_factory=dict)
    """The values that its inactive parameters were given, which come back if they apply after all."""
    lapsed: frozenset[str] = frozenset()
    """The parameters that it was given while they applied, and keeps though a revision has narrowed their condition."""


def changed(entry: Entry | None, change: Change, definition: Definition) -> Entry:
    """The entry after a change, or the new one that it describes. Conditions and readings are merged by name."""
    entry = entry or Entry(change["id"], "", {})
    fields = vars(entry) | change
    fields["conditions"] = entry.conditions | entry.dormant | change.get("conditions", {})
    told = {name: data and decode_reading(data) for name, data in change.get("readings", {}).items()}
    fields["readings"] = {name: reading for name, reading in (entry.readings | told).items() if reading}
    fields["lapsed"] = still_lapsed(entry, change.get("conditions", {}), definition)
    if "predicted" in change:
        fields["predicted"] = {name: tuple(pair) for name, pair in change["predicted"].items()}
    if fields["source"] != entry.source:
        fields["price"] = definition.source.get(fields["source"], definition.primary).cost
    return _settled(fields, definition)


def still_lapsed(entry: Entry, told: Conditions, definition: Definition) -> frozenset[str]:
    """A run that turns out to have had another additive is judged by today's condition."""
    moved = {name for name, value in told.items() if value != entry.conditions.get(name)}
    needs = definition.requirements
    return frozenset(name for name in entry.lapsed if all(moved.isdisjoint(one) for one in needs.get(name, ())))


def revised(entry: Entry, renaming: Renaming, fill: Conditions, old: Definition, definition: Definition) -> Entry:
    """The entry under the new names, with a value for each new parameter.

    A parameter's first condition says that its other values never meant anything, unless they were pipetted.
    """
    meant = {*old.requirements, *(old.stocks.concentrations if old.stocks else ())}

    def filled(conditions: Conditions | None) -> Conditions | None:
        if conditions is None:
            return None
        held = renaming.conditions(conditions)
        lacking = [name for name in fill if name not in held or (held[name] is None and name in definition.settings)]
        return dict.fromkeys(definition.parameter) | held | {name: fill[name] for name in lacking if not entry.blank}

    source = renaming.source(entry.source)
    fields = vars(entry) | {
        "source": source,
        "conditions": filled(entry.conditions | entry.dormant),
        "planned": filled(entry.planned),
        "pseudo_site": filled(entry.pseudo_site),
        "readings": renaming.readings(entry.readings),
        "predicted": renaming.keys(entry.predicted),
        "lapsed": frozenset(renaming.name(name) for name in meant if entry.conditions.get(name) is not None),
    }
    if entry.has_result:
        owed = {*renaming.keys(entry.readings), *map(renaming.name, entry.awaited)}
        fields["waived"] = frozenset(definition.measured_by(source)) - owed
    if not entry.has_result and source in definition.source:
        fields["price"] = definition.source[source].cost
    return _settled(fields, definition)


def encode_reading(reading: Reading) -> dict[str, Any]:
    """A grade is stored by its name alone, since a revision may change its position."""
    if reading.level is not None:
        return {"level": reading.level}
    return {name: value for name, value in vars(reading).items() if value is not None}


def decode_reading(data: dict[str, Any]) -> Reading:
    """A grade has no position until `readings_under` gives it one."""
    return Reading(math.nan, level=data["level"]) if "level" in data else Reading(**data)


def _settled(fields: dict[str, Any], definition: Definition) -> Entry:
    told, fields["readings"] = fields["conditions"], readings_under(definition, fields["readings"])
    idle = {name for name in definition.inactive(told) if told.get(name) is not None}
    fields["lapsed"] &= idle
    fields["dormant"] = {name: told[name] for name in idle - fields["lapsed"]}
    for part in ("conditions", "planned") if definition.requirements else ():
        if given := fields[part]:
            fields[part] = definition.blanked(given) | {name: given.get(name) for name in fields["lapsed"]}
    fields["status"] = _status(fields, definition)
    fields["finished"] &= fields["status"] != "pending"
    is_free = fields["prior"] or fields["blank"] or fields["status"] == "cancelled"
    fields["cost"] = 0.0 if is_free else fields["price"]
    due = definition.awaited_from(fields["source"]) if fields["status"] in ("pending", "partial") else ()
    waived = fields["waived"] if fields["status"] == "partial" else ()
    fields["awaited"] = tuple(name for name in due if name not in fields["readings"] and name not in waived)
    return Entry(**fields)


def _status(fields: dict[str, Any], definition: Definition) -> Status:
    if fields["excluded"]:
        return "excluded"
    if fields["outcome"] in ("failed", "infeasible", "cancelled"):
        return fields["outcome"]
    if not fields["readings"] and not fields["outcome"]:
        return "pending"
    if fields["blank"]:
        return "blank"
    complete = all(name in fields["readings"] for name in definition.awaited_from(fields["source"]))
    return "done" if complete or fields["finished"] else "partial"
