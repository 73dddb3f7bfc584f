"""A sheet of candidates, to the table of a campaign."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from hitlbo.errors import HitlboError, Message
from hitlbo.limits import MAX_CANDIDATES
from hitlbo.problem import Categorical, Definition
from hitlbo.problem.candidates.table import Columns
from hitlbo.problem.names import RESERVED, find, listing
from hitlbo.problem.quantities import convert, is_convertible
from hitlbo.sheets.cells.text import as_text, is_blank
from hitlbo.sheets.proposal.guess import Guess
from hitlbo.sheets.proposal.mending import respelt
from hitlbo.sheets.proposal.proposal import read_columns
from hitlbo.sheets.read.runs.checks import other_levels
from hitlbo.sheets.read.runs.headings import Headings
from hitlbo.sheets.read.runs.reading import read_rows
from hitlbo.sheets.read.tables.blocks import Block


class CandidateTable(NamedTuple):
    table: Columns
    ignored: list[str]
    warnings: list[str]


def name_of(column: Guess) -> str:
    return f"candidate {column.name}" if column.name.casefold() in RESERVED else column.name


def strays(column: Guess) -> list[str]:
    """The cells that keep a column of numbers from being one."""
    bounds = [str(cell).strip() for cell in column.cells if _is_bound(cell)] if column.has_qualifiers else []
    return list(dict.fromkeys([*column.unread, *bounds]))


def _is_bound(cell: object) -> bool:
    return isinstance(cell, str) and any(sign in cell for sign in "<>≤≥⩽⩾")


def cells_of(column: Guess) -> tuple[Any, ...]:
    """Numbers if every cell that is filled in is one, and otherwise text."""
    if column.is_numeric and not strays(column):
        return tuple(int(n) if n is not None and n.is_integer() and abs(n) < 1e15 else n for n in column.values)
    return tuple(None if is_blank(cell) else as_text(cell).strip() for cell in column.raw)


def columns_used(definition: Definition) -> list[str]:
    """Those of the campaign's table, and then the properties that a table may give."""
    described = [p.descriptors for p in definition.parameters if isinstance(p, Categorical) and p.descriptors]
    properties = [name for descriptors in described for name in next(iter(descriptors.values()))]
    return list(dict.fromkeys([*(definition.table or ()), *properties]))


def read_candidates(
    block: Block,
    definition: Definition,
    columns: Mapping[str, str | None] | None = None,
    levels: Mapping[str, Mapping[str, object]] | None = None,
    decimal: str | None = None,
) -> CandidateTable:
    """Settings are read as `tell` reads them. Columns that the campaign does not use are left out."""
    block = respelt(block, levels or {})
    found = read_columns(block, decimal)
    chosen = _choose(found, columns or {}, definition)
    ignored = [column.column for column in found if column not in chosen.values()]
    if missing := [name for name in definition.table or () if name not in chosen]:
        statement = f"The table has no column for {listing(missing)}."
        raise HitlboError(Message(statement, "no-candidate-column", headings=ignored))
    settings = {column.column: name for name, column in chosen.items() if name in definition.settings}
    meanings = {column.column: settings.get(column.column) for column in found}
    read = read_rows(block, definition, columns=meanings, decimal=decimal, earlier=True, most_rows=MAX_CANDIDATES)
    position = {line.number: at for at, line in enumerate(block.lines)}
    table = {name: tuple(row.conditions.get(name) for row in read.rows) for name in settings.values()}
    for name in (name for name in chosen if name not in table):
        cells = _in_declared_unit(chosen[name], name, definition, read.warnings)
        table[name] = tuple(cells[position[row.number]] for row in read.rows)
    ordered = {name: table[name] for name in columns_used(definition) if name in table}
    return CandidateTable(ordered, ignored, [*read.warnings, *other_levels(read.rows, definition)])


def _choose(found: Sequence[Guess], said: Mapping[str, str | None], definition: Definition) -> dict[str, Guess]:
    """The column for each name: the one said to hold it, or else the first that is headed so."""
    wanted, headings, chosen = columns_used(definition), Headings(definition, None, {}), {}
    for column in sorted(found, key=lambda column: (column.column not in said, column.column not in wanted)):
        heading = headings.understand(column.column)
        spellings = (column.column, name_of(column), heading.field.name if heading else "")
        name = said.get(column.column, next(filter(None, (find(text, wanted) for text in spellings)), None))
        if name and name not in chosen:
            chosen[name] = column
    return chosen


def _in_declared_unit(column: Guess, name: str, definition: Definition, warnings: list[str]) -> tuple[Any, ...]:
    unit = definition.calculated_units.get(name)
    if column.unit and unit and is_convertible(column.unit, unit):
        warnings.append(Message(f"{column.column!r} was converted from {column.unit} to {unit}.", "converted"))
        column = replace(column, values=[None if n is None else convert(n, column.unit, unit) for n in column.values])
    return cells_of(column)
