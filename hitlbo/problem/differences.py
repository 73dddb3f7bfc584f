"""How one definition differs from another, in words."""

from collections.abc import Iterator, Sequence
from typing import Any

from hitlbo.problem.candidates import Columns
from hitlbo.problem.definition import Definition
from hitlbo.problem.encoding import LISTS
from hitlbo.problem.values import show


def differences(old: Definition, new: Definition) -> list[str]:
    """One phrase for each change."""
    changes = [change for name in LISTS for change in _list_changes(name, getattr(old, name), getattr(new, name))]
    if old.table != new.table:
        changes.append(f"candidates changed from {_size(old.table)} to {_size(new.table)}")
    for name in ("labels", "budget", "method", "seed"):
        if getattr(old, name) != getattr(new, name):
            changes.append(f"{name} changed from {show(getattr(old, name))} to {show(getattr(new, name))}")
    return changes


def _list_changes(what: str, old: Sequence[Any], new: Sequence[Any]) -> Iterator[str]:
    before, after = ({getattr(item, "name", repr(item)): item for item in items} for items in (old, new))
    for name in before | after:
        if name not in after:
            yield f"{_short(before[name])} dropped"
        elif name not in before:
            yield f"{_short(after[name])} added"
        elif before[name] != after[name]:
            yield f"{_short(before[name])} changed to {_short(after[name])}"
    if before == after and old != new:
        yield f"the {what} are in another order"


def _short(declaration: object) -> str:
    text = repr(declaration)
    return text if len(text) <= 300 else f"{text[:200]} ... {text[-90:]}"


def _size(table: Columns | None) -> str:
    return "none" if table is None else f"a table of {len(next(iter(table.values()))):,} rows"
