"""Finding a campaign's runs in a file that also holds other things."""

from collections.abc import Sequence
from typing import Any

from hitlbo.errors import HitlboError
from hitlbo.problem.names import listing
from hitlbo.sheets.cells.text import is_blank, plain_text, quoted
from hitlbo.sheets.read.grids.files import read_grids
from hitlbo.sheets.read.grids.grid import Line, NoTableError
from hitlbo.sheets.read.runs.cell_reader import CellReader
from hitlbo.sheets.read.runs.columns import Column, Layout, check_renames, lay_out, near_misses
from hitlbo.sheets.read.runs.headings import Field, Headings
from hitlbo.sheets.read.tables.blocks import (
    Block,
    choose_block,
    find_block,
    first_filled,
    is_remark,
    starts_as_summary,
    summary_rows,
)


def find_results(file: Any, sheet: str | int | None, headings: Headings) -> Block:
    """The table whose header names most of the campaign."""

    def score(titles: Sequence[object]) -> int:
        return len(_fields(titles, headings))

    grids = read_grids(file, sheet, lambda grid: find_block(grid, score).score)
    blocks = [find_block(grid, score) for grid in grids]
    block = choose_block([block for block in blocks if _fits(block, headings)], blocks)
    if not block.score:
        names = listing(("id", *headings.definition.parameter, *headings.definition.objective))
        raise NoTableError(
            f"No header row was found: the table starts with {listing(map(quoted, block.titles), most=6)}. "
            f"Add a row that names the columns ({names}), separated by commas, semicolons or tabs."
        )
    if not _reports(_fields(block.titles, headings)):
        layout = lay_out(block.titles, block.lines, headings)
        check_renames([layout], headings)
        advice = " ".join(near_misses(layout, block.lines, headings)) or "Add one, or rename one with columns=."
        raise HitlboError(f"The table has no column for {' or '.join(headings.definition.objective)}. {advice}")
    return block


def drop_footers(block: Block, layout: Layout, reader: CellReader) -> list[str]:
    """Remove the rows that say nothing and, with a warning for each, the means, totals and footnotes."""
    read = {column.position: column for column in layout.columns}
    settings = [at for at, column in read.items() if column.field.name in reader.definition.settings]
    identifying = settings or [at for at, column in read.items() if column.field.name == "id"]
    summaries = summary_rows(block.lines)

    def is_empty(column: Column, raw: object) -> bool:
        is_dash = isinstance(raw, str) and plain_text(raw) == "-"
        return is_blank(raw) or (is_dash and not reader.is_level(column, raw))

    def is_footer(line: Line) -> bool:
        position = first_filled(line)
        column = read.get(position)
        if column and (column.field.name == "note" or reader.is_level(column, line.at(position))):
            return False
        if starts_as_summary(line):
            is_run = identifying and all(not is_blank(line.at(at)) and at != position for at in identifying)
            return not is_run or line.number in summaries
        return len(read) > 1 and column is not None and column.field.role != "carried" and is_remark(line)

    runs: list[Line] = []
    warnings = []
    for line in block.lines:
        if all(is_empty(column, line.at(position)) for position, column in read.items()):
            continue
        if is_footer(line):
            warnings.append(f"Row {line.number} ({quoted(line.at(first_filled(line)))}) is not a run, and was skipped.")
        else:
            runs.append(line)
    block.lines = runs
    return warnings


def _fields(titles: Sequence[object], headings: Headings) -> set[Field]:
    understood = (headings.understand(title) for title in titles if isinstance(title, str | int))
    return {heading.field for heading in understood if heading}


def _reports(fields: set[Field]) -> bool:
    return any(field.role == "reading" or field in (("detail", "status"), ("detail", "note")) for field in fields)


def _fits(block: Block, headings: Headings) -> bool:
    """Whether the sheet says which runs its rows are, and what came of them."""
    fields = _fields(block.titles, headings)
    names = {field.name for field in fields}
    identifies = "id" in names or names >= set(headings.definition.settings)
    return bool(block.lines) and _reports(fields) and (identifies or any(field.role == "carried" for field in fields))
