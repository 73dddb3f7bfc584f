"""Finding a campaign's runs in a file that also holds other things."""

from collections.abc import Collection, Sequence
from typing import Any

from hitlbo.errors import Fault, HitlboError, Message
from hitlbo.problem.names import listing
from hitlbo.sheets.cells.text import is_blank, plain_text, quoted
from hitlbo.sheets.cells.wells import parse_well
from hitlbo.sheets.read.grids.files import read_grids
from hitlbo.sheets.read.grids.grid import Grid, GridRow, NoTableError
from hitlbo.sheets.read.runs.cell_reader import CellReader
from hitlbo.sheets.read.runs.columns import Column, Layout, check_renames, lay_out, near_misses
from hitlbo.sheets.read.runs.headings import ID, WELL, ColumnField, HeadingFit, Headings
from hitlbo.sheets.read.tables.blocks import (
    Block,
    choose_block,
    find_block,
    first_filled,
    is_remark,
    skipped,
    starts_as_summary,
    summary_rows,
)
from hitlbo.sheets.read.tables.headers import own_heading
from hitlbo.sheets.read.tables.plates import find_plates, plate_refusal


def find_results(file: Any, sheet: str | int | None, headings: Headings, needed: Collection[str]) -> Block:
    """The table whose header names most of the campaign. Rows without ids must give the `needed` parameters."""

    def score(titles: Sequence[object]) -> int:
        return len(_fields(titles, headings))

    grids = read_grids(file, sheet, lambda grid: find_block(grid, score).score or len(find_plates(grid)[:1]))
    blocks = [find_block(grid, score) for grid in grids]
    fitting = [block for block in blocks if _fits(block, headings, needed)]
    # A column headed "run" may hold the lab's own numbers, so a sheet with nothing surer yields to any other.
    fitting = [block for block in fitting if _fits(block, headings, needed, HeadingFit.NAMED)] or fitting
    if not fitting and not any(ID in _fields(block.titles, headings) for block in blocks):
        check_no_plate(grids, headings)
    block = choose_block(fitting, blocks)
    if not block.score:
        names = listing(("id", *headings.definition.parameter, *headings.measured))
        start = listing((quoted(own_heading(title) or "") for title in block.titles), most=6)
        statement = (
            f"No header row has any of the campaign's names ({names}): the table starts with {start}. "
            "Columns are separated by commas, semicolons or tabs."
        )
        raise NoTableError(Message(statement, "no-header", "Add such a row, or rename its headings with columns=."))
    if not _reports(_fields(block.titles, headings)):
        layout = lay_out(block.titles, block.lines, headings)
        check_renames([layout], headings)
        raise _no_results(block, layout, headings)
    return block


def check_no_plate(grids: Sequence[Grid], headings: Headings) -> None:
    if any(map(find_plates, grids)):
        raise plate_refusal(next(iter(headings.measured), "result"))


def _no_results(block: Block, layout: Layout, headings: Headings) -> HitlboError:
    read = {column.position for column in layout.columns}
    others = {at: str(title) for at, title in enumerate(block.titles) if at not in read and own_heading(title)}
    layout.ignored |= others
    hints = near_misses(layout, block.lines, headings)
    names = headings.measured or ["status"]
    statement = " ".join([f"The table has no column for {' or '.join(names)}.", *(hint.statement for hint in hints)])
    unread = listing(map(repr, layout.ignored.values()))
    advice = " ".join(hint.advice for hint in hints) or (
        f"Add one, or name one of {unread} in columns={{its heading: {names[0]!r}}}." if unread else "Add one."
    )
    message = Message(statement, "no-result-column", advice, headings=list(layout.ignored.values()), names=names)
    return HitlboError(message, [Fault(None, names[0], message)])


def drop_footers(block: Block, layout: Layout, reader: CellReader) -> list[str]:
    """Remove the rows that say nothing and, with a warning for each, the means, totals and footnotes."""
    read = {column.position: column for column in layout.columns}
    settings = [at for at, column in read.items() if column.field.name in reader.definition.settings]
    identifying = settings or [at for at, column in read.items() if column.field in (ID, WELL)]
    summaries = summary_rows(block.lines)

    def is_empty(column: Column, raw: object) -> bool:
        is_dash = isinstance(raw, str) and plain_text(raw) == "-"
        return is_blank(raw) or (is_dash and not reader.is_level(column, raw))

    def is_footer(line: GridRow) -> bool:
        position = first_filled(line)
        column = read.get(position)
        if column and (column.field.name == "note" or reader.is_level(column, line.at(position))):
            return False
        if column and column.field == WELL and parse_well(line.at(position)):
            return False
        if starts_as_summary(line):
            is_run = identifying and all(not is_blank(line.at(at)) and at != position for at in identifying)
            return not is_run or line.number in summaries
        return len(read) > 1 and column is not None and column.field.role != "carried" and is_remark(line)

    runs: list[GridRow] = []
    warnings: list[str] = []
    for line in block.lines:
        if all(is_empty(column, line.at(position)) for position, column in read.items()):
            continue
        if is_footer(line):
            warnings.append(skipped(line))
        else:
            runs.append(line)
    block.lines = runs
    return warnings


def _fields(titles: Sequence[object], headings: Headings, id_fit: HeadingFit = HeadingFit.SYNONYM) -> set[ColumnField]:
    understood = (headings.understand(title) for title in titles if isinstance(title, str | int))
    return {heading.field for heading in understood if heading and (heading.field != ID or heading.fit <= id_fit)}


def _reports(fields: set[ColumnField]) -> bool:
    return any(field.role == "reading" or field in (("detail", "status"), ("detail", "note")) for field in fields)


def _fits(block: Block, headings: Headings, needed: Collection[str], id_fit: HeadingFit = HeadingFit.SYNONYM) -> bool:
    """Whether the sheet says which runs its rows are, and what came of them."""
    fields = _fields(block.titles, headings, id_fit)
    names = {field.name for field in fields}
    identifies = ID in fields or WELL in fields or names >= set(needed)
    return bool(block.lines) and _reports(fields) and (identifies or any(field.role == "carried" for field in fields))
