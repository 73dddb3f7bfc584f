"""A definition with some of its arguments replaced, and some of its names changed."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from hitlbo.errors import HitlboError, Message
from hitlbo.problem import values as check
from hitlbo.problem.candidates.parameters import as_first_declared
from hitlbo.problem.declarations.grades import Grade
from hitlbo.problem.declarations.parameters import Categorical, Context
from hitlbo.problem.defining import define
from hitlbo.problem.definition import Definition
from hitlbo.problem.names import resolve
from hitlbo.problem.renaming import Renaming
from hitlbo.problem.values import Level


class Revision(NamedTuple):
    definition: Definition
    names: dict[str, str]
    """The new name of each renamed parameter, objective and label."""
    sources: dict[str, str]
    levels: dict[str, dict[Level, Level]]
    """The new name of each renamed level, under its parameter's new name."""

    @property
    def renaming(self) -> Renaming:
        return Renaming(self.names, self.sources, self.levels)


def redefine(
    old: Definition, given: Mapping[str, Any], rename: Any, seen: Iterable[Mapping[str, Any]] = ()
) -> Revision:
    """`given` holds arguments of the constructor, under the new names. Those that it lacks stay as they are.

    `seen` holds the conditions of the runs, whose levels can be renamed too, though the definition has dropped them.
    """
    renaming = _renaming(old, check.mapping({} if rename is None else rename, "rename="), list(seen) if rename else [])
    renamed = renaming.definition(old)
    kept = {
        name: getattr(renamed, name) for name in ("objectives", "sources", "constraints", "budget", "method", "seed")
    }
    kept |= {"parameters": renamed.declared, "candidates": renamed.table, "labels": renamed.labels}
    if "candidates" in given and given["candidates"] is None:
        kept["labels"] = None
    elif "candidates" in given and renamed.table is not None:
        kept["parameters"] = as_first_declared(renamed.declared, renamed.table, given["candidates"])
    new = define(**kept | dict(given))
    _check_arrived(renaming, renamed, new)
    # Listing sources for the first time usually gives the primary one a proper name. Its results must follow it.
    sources, was, now = renaming.sources, renamed.primary.name, new.primary.name
    if was not in new.source and now not in old.source and now not in sources.values():
        sources = sources | {old.primary.name: now}
    return Revision(new, renaming.names, sources, renaming.levels)


def _columns(definition: Definition) -> list[str]:
    return [*(item.name for item in definition.declared), *definition.objective, *definition.labels]


def _renaming(old: Definition, rename: Mapping[Any, Any], seen: list[Mapping[str, Any]]) -> Renaming:
    columns, renaming = _columns(old), Renaming()
    for typed, new in rename.items():
        if not isinstance(typed, tuple):
            name = resolve(typed, dict.fromkeys([*columns, *old.source]), "a parameter, objective or source to rename")
            if (target := check.text(new, f"The new name of {name!r}")) != name:
                (renaming.names if name in columns else renaming.sources)[name] = target
    check.distinct([renaming.name(name) for name in columns], "The new names")
    old_name = {name: name for name in columns} | {new: name for name, new in renaming.names.items()}
    for typed, new in rename.items():
        if isinstance(typed, tuple):
            if len(typed) != 2:
                raise HitlboError(f'To rename a level, write ("solvent", "tolune"): "toluene", not {typed!r:.80}.')
            name = old_name[resolve(typed[0], old_name, "a parameter or a grade whose level can be renamed")]
            level = resolve(typed[1], _levels_of(name, old, seen), f"a level of {name!r} to rename")
            if (respelt := check.level(new, f"The new name of {level!r}")) != level:
                renaming.levels.setdefault(renaming.name(name), {})[level] = respelt
    return renaming


def _levels_of(name: str, old: Definition, seen: list[Mapping[str, Any]]) -> Collection[Level]:
    if name in old.grades:
        return old.grades[name].levels
    parameter = old.parameter.get(name)
    if not isinstance(parameter, Categorical | Context) and name not in old.labels:
        raise HitlboError(Message(f"{name!r} is a number, so it has no levels to rename.", "no-levels", name=name))
    declared = parameter.levels if isinstance(parameter, Categorical) else ()
    levels = [*declared, *(old.table or {}).get(name, ()), *(conditions.get(name) for conditions in seen)]
    return dict.fromkeys(level for level in levels if level is not None)


def _check_arrived(renaming: Renaming, renamed: Definition, new: Definition) -> None:
    """A new name that the new lists lack would leave its results behind."""
    lost: list[Level] = [name for name in renaming.names.values() if name not in _columns(new)]
    lost += [name for name in renaming.sources.values() if name not in new.source]
    for name, levels in renaming.levels.items():
        before, after = (each.parameter.get(name) or each.grades.get(name) for each in (renamed, new))
        if isinstance(before, Categorical | Grade) and isinstance(after, Categorical | Grade):
            lost += [level for level in levels.values() if level in before.levels and level not in after.levels]
    if lost:
        statement = f"The new name {lost[0]!r} is given, but the new lists lack it."
        raise HitlboError(Message(statement, "rename-lost", "Use the new name from rename= in them.", name=lost[0]))
