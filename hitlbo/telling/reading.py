"""What a person gave, to rows in the campaign's own names and levels."""

import io
from collections.abc import Iterator, Sized
from functools import partial
from itertools import islice
from typing import Any

from hitlbo import limits
from hitlbo.errors import HitlboError
from hitlbo.problem import Definition
from hitlbo.problem import values as check
from hitlbo.problem.names import listing, resolve
from hitlbo.problem.runs import Conditions, missing_settings
from hitlbo.record.state import State
from hitlbo.sheets import Row, Table, is_file, read_content, read_rows
from hitlbo.telling.candidates import identify
from hitlbo.telling.options import Options
from hitlbo.telling.refusals import outside_any_table, refusal
from hitlbo.telling.wells import runs_in_well, waits_for

_AS_GIVEN = Options()


def take(results: Any) -> tuple[Any, Any]:
    """The results in a form that can be read twice, and what stands for them in a fingerprint: a file's content."""
    if is_file(results):
        content = read_content(results)
        return io.StringIO(content) if isinstance(content, str) else io.BytesIO(content), content
    results = list(islice(results, limits.MAX_RESULTS + 1)) if isinstance(results, Iterator) else results
    # The reader refuses a table that is too long, and need not wait for its fingerprint.
    return results, None if isinstance(results, Sized) and len(results) > limits.MAX_RESULTS else results


def read_table(
    results: Any, state: State, options: Options = _AS_GIVEN, *, called: str | None = None, earlier: bool = False
) -> Table:
    """Rows of anything that `tell` takes. Names and levels from before a revision are still understood."""
    return read_rows(
        results,
        state.definition,
        sheet=options.sheet,
        columns=options.columns,
        levels=options.levels,
        fill=options.fill,
        decimal=options.decimal,
        called=called,
        source_of=partial(_source_of, state),
        conditions_of=lambda id: state.runs[id].conditions if id in state.runs else None,
        readings_of=lambda id: state.runs[id].readings if id in state.runs else {},
        retired=state.former.retired,
        aliases=state.former.aliases,
        former_levels=state.former.levels,
        wells=bool(state.index.plates) and not earlier,
        earlier=earlier,
    )


def _source_of(state: State, row: Row) -> str | None:
    """Units and valid ranges depend on the source, so it is needed before the row is matched to a run."""
    if isinstance(row.id, int) and row.id in state.runs:
        return state.runs[row.id].source
    runs = runs_in_well(row, state) if row.well else []
    return max(runs, key=lambda run: (waits_for(row, run), bool(run.awaited), run.id)).source if runs else None


@outside_any_table()
def read_settings(given: Any, definition: Definition, what: str) -> Conditions:
    """The values of an argument such as `fixed`, which maps some parameters to a value each."""
    typed = check.mapping({} if given is None else given, what)
    named = {resolve(name, definition.parameter, f"a parameter, but is among {what}"): typed[name] for name in typed}
    rows = read_rows([named], definition, called=f"in {what}").rows if named else []
    if blank := [name for name in named if not rows or name not in rows[0].conditions]:
        raise HitlboError(f"In {what}, {listing(blank)} has no value. Give one, or leave the name out.")
    return rows[0].conditions if rows else {}


def read_conditions(rows: Any, state: State) -> list[Conditions]:
    """Full sets of conditions, as `predict` takes them."""
    table = read_table(rows, state).rows
    for row in table:
        identify(row, state.definition)
        if missing := missing_settings(row.conditions, state.definition):
            raise refusal(row, f"it gives no {listing(missing)}. Give every parameter a value.", missing[0])
    return [state.definition.blanked(row.conditions) for row in table]
