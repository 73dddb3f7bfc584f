"""The table of runs in a file, when no campaign says what to look for."""

from collections.abc import Collection, Sequence
from typing import Any

import pandas as pd

from hitlbo.errors import HitlboError, Message
from hitlbo.problem.units import is_unit
from hitlbo.sheets.cells.numbers import looks_numeric
from hitlbo.sheets.cells.text import is_blank, says_no_value
from hitlbo.sheets.read.grids.files import is_file, read_grids
from hitlbo.sheets.read.grids.grid import Grid, GridRow, NoTableError
from hitlbo.sheets.read.tables.blocks import (
    Block,
    check_widths,
    choose_block,
    find_block,
    frame_block,
    frame_grid,
    is_remark,
    skipped,
    summary_rows,
)
from hitlbo.sheets.read.tables.headers import is_subheading, own_heading, take_subheadings
from hitlbo.sheets.read.tables.plates import find_plates, plate_refusal
from hitlbo.sheets.refusals import bad_rows, fault_at

_LINES_SAMPLED = 50
_LINES_SEARCHED = 500


def find_table(table: Any, sheet: str | int | None = None) -> Block:
    """The header and the runs alone. Units go to the block's `units`, and what was skipped to its grid's warnings."""
    if isinstance(table, pd.DataFrame):
        block = frame_block(table)
        if _is_plate(block, frame_grid(table.head(_LINES_SEARCHED))):
            raise plate_refusal("result")
    elif is_file(table):
        block = _search(table, sheet)
    else:
        raise HitlboError(f"propose takes a DataFrame or the path of a CSV or xlsx file, not {table!r:.60}.")
    headed = _headed(block)
    numeric = [position for position in headed if _holds_numbers(block.lines[:_LINES_SAMPLED], position)]
    block.units, others = take_subheadings(block.lines, block.titles, numeric, is_unit)
    summaries = summary_rows(block.lines)
    while block.lines and len(headed) > 1 and (block.lines[-1].number in summaries or is_remark(block.lines[-1])):
        others.append(block.lines.pop())
    block.grid.warnings += map(skipped, others)
    if not block.lines or not headed:
        statement = "The table has no runs. Give a header row, and a row under it for each run."
        raise NoTableError(Message(statement, "no-table"))
    if overflowing := check_widths(block):
        raise bad_rows([fault_at(number, None, message) for number, message in overflowing.items()])
    return block


def _search(file: Any, sheet: str | int | None) -> Block:
    def rate(grid: Grid) -> int:
        return _find(grid).score + 4 * bool(find_plates(grid))

    blocks = [_find(grid) for grid in read_grids(file, sheet, rate)]
    plates = [block for block in blocks if _is_plate(block, block.grid)]
    fitting = [block for block in blocks if block.score > 2 and len(block.lines) > 1 and block not in plates]
    if plates and not any(map(_is_full, fitting)):
        raise plate_refusal("result")
    return choose_block(fitting, blocks)


def _find(grid: Grid) -> Block:
    """A row of units may hold more words than the header above it."""
    block = find_block(grid, _header_score)
    while block.header and _qualifies(grid.lines[block.header], grid.lines[block.header - 1]):
        block = find_block(grid, _header_score, within=block.header)
    return block


def _header_score(cells: Sequence[object]) -> int:
    """A header is a long row of different words, with no number and no other separator left in it."""
    if any(map(looks_numeric, cells)):
        return 0
    words = {cell for cell in cells if isinstance(cell, str) and not is_blank(cell)}
    count = len(words) - 2 * sum("\t" in word or ";" in word for word in words)
    return 2 * count - is_subheading(cells, is_unit)


def _qualifies(line: GridRow, above: GridRow) -> bool:
    """Whether the row gives the units, codes or types of the names above it."""
    filled = [position for position, cell in enumerate(line.cells) if not is_blank(cell)]
    named = sum(not is_blank(above.at(position)) for position in filled)
    is_covered = named >= max(len(filled) - 1, 2) and above.number + 1 == line.number
    return is_covered and is_subheading(line.cells, is_unit) and not any(map(looks_numeric, above.cells))


def _is_plate(block: Block, grid: Grid) -> bool:
    """A table of runs may have its plate map below it."""
    plates = find_plates(Grid(grid.lines[:_LINES_SEARCHED]))
    in_plates = {line.number for plate in plates for _, lines in plate.rows for line in lines}
    return bool(plates) and not _is_full(block, in_plates)


def _is_full(block: Block, in_plates: Collection[int] = ()) -> bool:
    """Whether runs stand under the header, and not a reader's settings or its grid."""
    headed = _headed(block)
    runs = [
        line
        for line in block.lines[:5]
        if line.number not in in_plates
        and any(map(looks_numeric, line.cells))
        and 4 * sum(not is_blank(line.at(position)) for position in headed) >= 3 * len(headed)
    ]
    return len(headed) > 2 and len(runs) >= min(3, len(block.lines))


def _headed(block: Block) -> list[int]:
    return [position for position, title in enumerate(block.titles) if not is_blank(own_heading(title))]


def _holds_numbers(lines: Sequence[GridRow], position: int) -> bool:
    """Judged from the bottom up, away from the subheadings."""
    cells = [cell for line in lines if not is_blank(cell := line.at(position)) and not says_no_value(cell)]
    lower = cells[len(cells) // 2 :]
    return 2 * sum(map(looks_numeric, lower)) >= len(lower) > 0
