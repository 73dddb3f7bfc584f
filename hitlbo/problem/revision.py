"""A definition with some of its arguments replaced, and some of its names changed."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from hitlbo.errors import HitlboError
from hitlbo.problem import values as check
from hitlbo.problem.candidates import derive_parameters
from hitlbo.problem.constraints import Constraint, Forbidden, Linear
from hitlbo.problem.definition import Definition, define
from hitlbo.problem.names import renamed, resolve
from hitlbo.problem.parameters import Context
from hitlbo.problem.sources import Source


class Revision(NamedTuple):
    definition: Definition
    names: dict[str, str]
    """The new name of each renamed parameter, objective and label."""
    sources: dict[str, str]


def redefine(old: Definition, given: Mapping[str, Any], rename: Any) -> Revision:
    """`given` holds arguments of the constructor, under the new names. Those that it lacks stay as they are."""
    names, sources = _renames(old, rename)
    parameters = [replace(p, name=names.get(p.name, p.name)) for p in old.parameters]
    kept = {
        "parameters": parameters,
        "objectives": [replace(o, name=names.get(o.name, o.name)) for o in old.objectives],
        "sources": [_rename_source(source, names, sources) for source in old.sources],
        "constraints": [_rename_constraint(rule, names) for rule in old.constraints],
        "candidates": old.table and renamed(old.table, names),
        "labels": [names.get(label, label) for label in old.labels],
        "budget": old.budget,
        "method": old.method,
        "seed": old.seed,
    }
    if "candidates" in given and given["candidates"] is None:
        kept["labels"] = None
    elif "candidates" in given and _was_derived(old):
        kept["parameters"] = [p for p in parameters if isinstance(p, Context)]
    new = define(**kept | dict(given))
    current = {*new.parameter, *new.objective, *new.labels}
    lost = [name for name in names.values() if name not in current]
    lost += [name for name in sources.values() if name not in new.source]
    if lost:
        raise HitlboError(f"rename= gives the name {lost[0]!r}, but the new lists lack it. Use the new name in them.")
    # Listing sources for the first time usually gives the primary one a proper name. Its results must follow it.
    was, now = sources.get(old.primary.name, old.primary.name), new.primary.name
    if was not in new.source and now not in old.source and now not in sources.values():
        sources[old.primary.name] = now
    return Revision(new, names, sources)


def _renames(old: Definition, rename: Any) -> tuple[dict[str, str], dict[str, str]]:
    columns = [*old.parameter, *old.objective, *old.labels]
    names: dict[str, str] = {}
    sources: dict[str, str] = {}
    for typed, new in check.mapping({} if rename is None else rename, "rename=").items():
        name = resolve(typed, dict.fromkeys([*columns, *old.source]), "a parameter, objective or source to rename")
        if (target := check.text(new, f"The new name of {name!r}")) != name:
            (names if name in columns else sources)[name] = target
    return names, sources


def _was_derived(old: Definition) -> bool:
    settings = tuple(old.parameter[name] for name in old.settings)
    return old.table is not None and derive_parameters(old.table, old.labels) == settings


def _rename_source(source: Source, names: Mapping[str, str], sources: Mapping[str, str]) -> Source:
    return replace(
        source,
        name=sources.get(source.name, source.name),
        units=renamed(source.units or {}, names),
        valid=renamed(source.valid or {}, names),
        measures=source.measures and tuple(names.get(name, name) for name in source.measures),
    )


def _rename_constraint(rule: Constraint, names: Mapping[str, str]) -> Constraint:
    if isinstance(rule, Forbidden):
        return Forbidden(renamed(rule.conditions, names))
    if isinstance(rule, Linear):
        return replace(rule, weights=renamed(rule.weights, names))
    return replace(rule, names=tuple(names.get(name, name) for name in rule.names))
