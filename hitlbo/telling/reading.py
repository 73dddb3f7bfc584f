"""What a person gave, to rows in the campaign's own names and levels."""

from typing import Any

from hitlbo.errors import HitlboError
from hitlbo.problem import Definition
from hitlbo.problem import values as check
from hitlbo.problem.names import listing, resolve
from hitlbo.problem.runs import Conditions
from hitlbo.record.state import State
from hitlbo.sheets import Table, read_rows
from hitlbo.telling.candidates import identify


def read_table(results: Any, state: State, sheet: Any = None, columns: Any = None) -> Table:
    """Rows of anything that `tell` takes. Names and levels from before a revision are still understood."""
    return read_rows(
        results,
        state.definition,
        sheet=sheet,
        columns=columns,
        source_of=lambda row: state.source_of(row.id) if isinstance(row.id, int) else None,
        conditions_of=lambda id: state.runs[id].conditions if id in state.runs else None,
        retired=state.former.retired,
        aliases=state.former.aliases,
    )


def read_settings(given: Any, definition: Definition, what: str) -> Conditions:
    """The values of an argument such as `fixed`, which maps some parameters to a value each."""
    typed = check.mapping({} if given is None else given, what)
    named = {resolve(name, definition.parameter, f"a parameter, but is among {what}"): typed[name] for name in typed}
    if not named:
        return {}
    try:
        rows = read_rows([named], definition).rows
    except HitlboError as error:
        raise HitlboError(str(error).replace("Row 1,", f"In {what},")) from None
    if blank := [name for name in named if not rows or name not in rows[0].conditions]:
        raise HitlboError(f"In {what}, {listing(blank)} has no value. Give one, or leave the name out.")
    return rows[0].conditions


def read_conditions(rows: Any, state: State) -> list[Conditions]:
    """Full sets of conditions, as `predict` takes them."""
    table = read_table(rows, state).rows
    for row in table:
        identify(row, state.definition)
        if missing := [name for name in state.definition.settings if name not in row.conditions]:
            raise HitlboError(f"{row.where.capitalize()} gives no {listing(missing)}. Give every parameter a value.")
    return [row.conditions for row in table]
