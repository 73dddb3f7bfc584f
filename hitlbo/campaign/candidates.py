"""Between a candidate's labels and its conditions."""

from typing import Any

from hitlbo.campaign.runs import Conditions
from hitlbo.errors import HitlboError
from hitlbo.problem import Definition
from hitlbo.problem.names import offer
from hitlbo.problem.values import show
from hitlbo.sheets.row import Row


def labels_of(conditions: Conditions, definition: Definition) -> dict[str, Any]:
    """The labels of the first candidate with these conditions. They are blank for a run that is no candidate."""
    if definition.table is None or not definition.labels:
        return {}
    row = definition.row_at.get(tuple(conditions.get(name) for name in definition.settings))
    return {label: None if row is None else definition.table[label][row] for label in definition.labels}


def identify(row: Row, definition: Definition) -> None:
    """Give a row that names a candidate the conditions that it leaves out."""
    table = definition.table
    if table is None or not row.labels or all(name in row.conditions for name in definition.settings):
        return
    positions: set[int] | None = None
    for label, value in row.labels.items():
        named = definition.rows_labelled[label]
        if show(value).strip() not in named:
            raise HitlboError(f"{row.where.capitalize()}, {label}: no candidate is {value!r}. {offer(value, named)}")
        rows = set(named[show(value).strip()])
        positions = rows if positions is None else positions & rows
    recipes = {tuple(table[name][position] for name in definition.settings) for position in positions or ()}
    if len(recipes) == 1:
        row.conditions = dict(zip(definition.settings, recipes.pop(), strict=True)) | row.conditions
