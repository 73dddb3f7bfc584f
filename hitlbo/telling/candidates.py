"""Between a candidate's labels and its conditions."""

from collections.abc import Sequence

from hitlbo.errors import HitlboError, Message
from hitlbo.problem import Definition
from hitlbo.problem.names import offer
from hitlbo.problem.runs import missing_settings
from hitlbo.problem.values import show
from hitlbo.record.tables import labels_of
from hitlbo.sheets import Row


def identify(row: Row, definition: Definition) -> None:
    """Give a row that names a candidate the conditions that it leaves out."""
    if not row.labels or not missing_settings(row.conditions, definition):
        return
    positions: set[int] | None = None
    for label, value in row.labels.items():
        named = definition.rows_labelled[label]
        if show(value).strip() not in named:
            fault = row.fault(label, f"no candidate is {value!r}. {offer(value, named)}")
            raise HitlboError(fault.message, [fault])
        rows = set(named[show(value).strip()])
        positions = rows if positions is None else positions & rows
    recipes = {definition.recipes[position] for position in positions or ()}
    if len(recipes) == 1:
        row.conditions = dict(zip(definition.settings, recipes.pop(), strict=True)) | row.conditions


def lists_every_candidate(rows: Sequence[Row], definition: Definition) -> bool:
    """Whether this is the table of candidates itself, with some results typed into it."""
    if definition.table is None or not any(row.readings for row in rows):
        return False
    listed = {tuple(row.conditions.get(name) for name in definition.settings) for row in rows}
    columns = (definition.candidates or {}).get
    return listed >= set(zip(*(columns(name, ()) for name in definition.settings), strict=True))


def mislabelled(row: Row, definition: Definition) -> list[str]:
    """A warning for each label that belongs to another candidate than the one at the row's conditions."""
    recipe = tuple(row.conditions.get(name) for name in definition.settings)
    warnings: list[str] = []
    for label, value in row.labels.items() if recipe in definition.row_at else ():
        named = definition.rows_labelled[label].get(show(value).strip(), ())
        if named and not any(definition.recipes[position] == recipe for position in named):
            statement = (
                f"{row.where.capitalize()} has {label} {value!r}, but the conditions of "
                f"{labels_of(row.conditions, definition)[label]!r}, which count."
            )
            warnings.append(Message(statement, "mislabelled", "If they are wrong, use correct."))
    return warnings
