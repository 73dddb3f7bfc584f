"""What a revision takes out of the definition, though runs on record rest on it: their candidates' rows, and prices."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from hitlbo.problem import Definition
from hitlbo.problem.renaming import Renaming
from hitlbo.problem.runs import Conditions
from hitlbo.problem.values import Level


def with_withdrawn(
    new: Definition, old: Definition, renaming: Renaming, fill: Conditions, runs: Iterable[Conditions]
) -> Definition:
    """The new definition, still knowing what these runs cost and are called. `runs` are under the old names."""
    rows = {}
    for conditions in runs if old.table and new.table else ():
        after = new.blanked(fill | renaming.conditions(conditions))
        if (row := old.row_near(conditions)) and not _is_still_there(renaming.conditions(row), new, fill):
            rows[new.recipe_of(after)] = renaming.conditions(row)
    values = _level_values(new, old, renaming)
    return replace(new, withdrawn_rows=rows, withdrawn_values=values) if rows or values else new


def _is_still_there(row: Conditions, new: Definition, fill: Conditions) -> bool:
    return new.recipe_of(new.blanked(fill | row)) in new.row_at


def _level_values(new: Definition, old: Definition, renaming: Renaming) -> dict[str, dict[Level, Any]]:
    withdrawn = {}
    for name, before in old.formulas.items():
        after = new.formulas.get(renaming.name(name))
        if isinstance(before, dict) and isinstance(after, dict):
            ((parameter, values),) = before.items()
            if renaming.name(parameter) in after:
                withdrawn[renaming.name(name)] = {renaming.level(parameter, level): v for level, v in values.items()}
    return withdrawn
