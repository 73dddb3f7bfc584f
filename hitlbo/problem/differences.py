"""How one definition differs from another, in lab words."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields
from typing import Any

from hitlbo.problem.candidates.table import Columns
from hitlbo.problem.definition import Definition
from hitlbo.problem.formulas.derived import LevelValues
from hitlbo.problem.names import listing
from hitlbo.problem.values import show
from hitlbo.problem.wording import between, calculation_in_words, combination_in_words, pairs

_KINDS = {
    "Continuous": "number in a range",
    "Integer": "whole number",
    "Discrete": "number from a list",
    "Categorical": "choice",
    "Across": "levels for one recipe to serve",
    "Measured": "recorded result",
    "Context": "recorded condition",
    "Derived": "calculated value",
}
# An argument's name in words, and how to write its value. Any other is shown as it is.
_ARGUMENTS: dict[str, tuple[str, Callable[[Any], str]]] = {
    "range": ("range", lambda ends: between(*ends)),
    "levels": ("levels", lambda levels: listing(map(show, levels))),
    "values": ("values", lambda values: listing(map(show, values))),
    "log": ("log scale", lambda on: "on" if on else "off"),
    "only_if": ("condition", combination_in_words),
    "formula": ("formula", calculation_in_words),
    "known": ("formula", calculation_in_words),
    "goal": ("goal", lambda goal: {"max": "maximise", "min": "minimise"}.get(goal, show(goal))),
    "valid": ("possible values", lambda valid: pairs(valid.items()) if isinstance(valid, dict) else between(*valid)),
    "reference": ("worst value of use", show),
    "good": ("good enough value", show),
    "by": ("judged by", lambda by: f"the {by}"),
    "lower": ("lower limit", show),
    "upper": ("upper limit", show),
    "primary": ("role", lambda primary: "the one that counts" if primary else "cheap stand-in"),
    "units": ("units", lambda units: pairs(units.items())),
    "labels": ("labels", lambda labels: listing(labels) or "none"),
    "measures": ("what it reports", listing),
}


def differences(old: Definition, new: Definition) -> list[str]:
    """One phrase for each change."""
    changes = [
        *_list_changes("parameters", old.declared, new.declared),
        *_list_changes("objectives", old.objectives, new.objectives),
        *_list_changes("sources", old.sources, new.sources),
        *(f"rule dropped: {rule.in_words()}" for rule in old.constraints if rule not in new.constraints),
        *(f"rule added: {rule.in_words()}" for rule in new.constraints if rule not in old.constraints),
    ]
    if old.constraints != new.constraints and not any(change.startswith("rule ") for change in changes):
        changes.append("the rules are in another order")
    if old.table != new.table:
        changes.append(f"candidates changed from {_size(old.table)} to {_size(new.table)}")
    for name in ("labels", "budget", "seed"):
        if getattr(old, name) != getattr(new, name):
            before, after = (_value(getattr(definition, name), name) for definition in (old, new))
            changes.append(f"{name} changed from {before} to {after}")
    return changes + [f"method: {change}" for change in _changes(old.method, new.method)]


def _list_changes(what: str, old: Sequence[Any], new: Sequence[Any]) -> Iterator[str]:
    before, after = ({item.name: item for item in items} for items in (old, new))
    for name in before | after:
        if name not in after:
            yield f"{name} dropped"
        elif name not in before:
            yield f"{name} added ({_summary(after[name])})"
        elif type(before[name]) is not type(after[name]):
            yield f"{name} changed from ({_summary(before[name])}) to ({_summary(after[name])})"
        elif before[name] != after[name]:
            yield f"{name}: {', '.join(_changes(before[name], after[name]))}"
    if before == after and old != new:
        yield f"the {what} are in another order"


def _arguments(declaration: Any) -> dict[str, Any]:
    arguments = {f.name: getattr(declaration, f.name) for f in fields(declaration) if f.compare and f.name != "name"}
    return {"range": (arguments.pop("low"), arguments.pop("high")), **arguments} if "low" in arguments else arguments


def _summary(declaration: Any) -> str:
    kind = type(declaration).__name__
    given = {"range", *declaration.arguments()} - {"descriptors", "smiles"}
    parts = [
        f"{_label(name)} {_value(value, name)}" for name, value in _arguments(declaration).items() if name in given
    ]
    return ", ".join([_KINDS.get(kind, kind.lower()), *parts])


def _changes(old: Any, new: Any) -> Iterator[str]:
    for (name, before), after in zip(_arguments(old).items(), _arguments(new).values(), strict=True):
        if before == after:
            continue
        if name in ("levels", "values"):
            added, dropped = ([show(v) for v in a if v not in b] for a, b in ((after, before), (before, after)))
            yield from (f"{listing(items)} {verb}" for items, verb in ((added, "added"), (dropped, "dropped")) if items)
            yield from [] if added or dropped else [f"{name} in another order"]
        elif name in ("descriptors", "smiles"):
            verb = "added" if before is None else "dropped" if after is None else "changed"
            yield f"{'structures' if name == 'smiles' else name} {verb}"
        elif isinstance(before, dict) and isinstance(after, dict) and name in ("formula", "known"):
            yield _changed_level_values(before, after)
        else:
            yield f"{_label(name)} {_value(before, name)} became {_value(after, name)}"


def _changed_level_values(before: LevelValues, after: LevelValues) -> str:
    if before.keys() != after.keys():
        return f"formula {calculation_in_words(before)} became {calculation_in_words(after)}"
    (old,), (new,) = before.values(), after.values()
    changed = [level for level in old | new if old.get(level) != new.get(level)]
    return listing(f"{show(level)} {_value(old.get(level))} became {_value(new.get(level))}" for level in changed)


def _label(argument: str) -> str:
    return _ARGUMENTS[argument][0] if argument in _ARGUMENTS else argument.replace("_", " ")


def _value(value: Any, argument: str = "") -> str:
    return "none" if value is None else _ARGUMENTS[argument][1](value) if argument in _ARGUMENTS else show(value)


def _size(table: Columns | None) -> str:
    return "none" if table is None else f"a table of {len(next(iter(table.values()))):,} rows"
