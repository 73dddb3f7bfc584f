"""Readings laid out as the plate is: with its letters and numbers, with only its numbers, or with neither."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from hitlbo.plates.reader.cells import is_from_reader, is_reading
from hitlbo.plates.reader.readouts import Readout, WellCell, banner_of, text_of
from hitlbo.sheets.cells.numbers import looks_numeric
from hitlbo.sheets.cells.text import is_blank
from hitlbo.sheets.cells.wells import SIZES, parse_row, well_name
from hitlbo.sheets.read.grids.grid import Grid, GridRow
from hitlbo.sheets.read.tables.plates import LetteredBlock, find_plates, runs_of_numbers

_ROW_OR_WELL = re.compile(r"([A-Za-z])([0-9]{0,2})")
# A smaller block of bare numbers could be any table, unless the sheet holds nothing else.
_SMALLEST_AMONG_BANNERS = 24
_MOST_IN_A_LIST_LINE = 8


def lettered(grid: Grid) -> Iterator[Readout]:
    previous_end = 0
    for _, side_by_side in groupby(find_plates(grid), lambda block: block.header):
        blocks = list(side_by_side)
        for block in blocks:
            span = slice(block.letters, max(block.columns) + 1) if len(blocks) > 1 else slice(None)
            banner = banner_of(grid.lines[: block.header], previous_end, span)
            for layer in range(max(len(lines) for _, lines in block.rows)):
                entries = entries_of(
                    [(row, lines[layer]) for row, lines in block.rows if layer < len(lines)], block.columns
                )
                yield Readout(grid, entries, _labels(block, layer, grid), banner, _cut_off(block, grid))
        previous_end = max(block.rows[-1][1][-1].number for block in blocks)


def numbered(grid: Grid, taken: Collection[int] = ()) -> Iterator[Readout]:
    """All of a plate's column numbers, above exactly its number of rows, with no letters."""
    heights = {columns: rows for rows, columns in SIZES.values()}
    previous_end = 0
    for index, line in enumerate(grid.lines):
        for columns in runs_of_numbers(line) if line.number not in taken and _may_count(line) else ():
            height = heights.get(len(columns), 0) if max(columns.values()) == len(columns) - 1 else 0
            below = grid.lines[index + 1 : index + height + 2]
            rows = [row for row in below if any(looks_numeric(row.at(position)) for position in columns)]
            rows = [row for row in rows if row.number <= line.number + height + 1]
            if height and [row.number - line.number for row in rows] == list(range(1, height + 1)):
                yield Readout(
                    grid, entries_of(list(enumerate(rows)), columns), [], banner_of(grid.lines[:index], previous_end)
                )
                previous_end = rows[-1].number


def bare_sheet(grid: Grid) -> list[Readout]:
    """Nothing but values, in exactly the shape of a plate."""
    if not grid.lines or not any(map(looks_numeric, grid.lines[0].cells)):
        return []
    top, width = grid.lines[0].number, max(len(line.cells) for line in grid.lines)
    if (grid.lines[-1].number - top + 1, width) not in SIZES.values():
        return []
    return [
        Readout(grid, entries_of([(line.number - top, line) for line in grid.lines], {at: at for at in range(width)}))
    ]


def bare_blocks(grid: Grid, taken: Collection[int]) -> Iterator[Readout]:
    """Values in exactly the shape of a plate, between banners. The rows numbered in `taken` are read already."""
    widths = {rows: columns for size, (rows, columns) in SIZES.items() if size >= _SMALLEST_AMONG_BANNERS}
    previous_end = 0
    for start, lines in _runs_of_values(grid, taken):
        width = widths.get(len(lines), 0)
        filled = {at for line in lines for at, cell in enumerate(line.cells) if not is_blank(cell)}
        # Unread columns are empty cells, and some readers end each line with a separator.
        is_padded = max(filled) < width and all(len(line.cells) in (width, width + 1) for line in lines)
        if is_padded or max(filled) - min(filled) + 1 == width:
            columns = {(0 if is_padded else min(filled)) + column: column for column in range(width)}
            if columns not in runs_of_numbers(lines[0]):
                yield Readout(
                    grid, entries_of(list(enumerate(lines)), columns), [], banner_of(grid.lines[:start], previous_end)
                )
                previous_end = lines[-1].number


def entries_of(rows: Sequence[tuple[int, GridRow]], columns: dict[int, int]) -> list[WellCell]:
    """`rows` pairs a row of the plate with its line, and `columns` has the plate's column at each position."""
    return [
        WellCell(well_name(row, column), line.at(position), line.number, position)
        for row, line in rows
        for position, column in columns.items()
    ]


def with_last_rows_renamed(grid: Grid) -> Grid:
    """MARS calls rows 27 to 32 of a 1536-well plate a to f. They become AA to AF, as everywhere else."""
    if not any(type(cell) is str and "a" <= cell < "g" for line in grid.lines for cell in line.cells):
        return grid
    down: dict[int, list[tuple[int, int, str]]] = defaultdict(list)
    along: dict[int, list[tuple[int, int, str]]] = defaultdict(list)
    for index, line in enumerate(grid.lines):
        for at, cell in enumerate(line.cells):
            if type(cell) is str and len(cell) < 4 and _ROW_OR_WELL.fullmatch(cell):
                down[at].append((index, at, cell))
                along[index].append((index, at, cell))
    lines = list(grid.lines)
    # In a list, a sample called S1 may stand beside a well typed as b2. Only a long line of wells is a header.
    for names in (*down.values(), *(names for names in along.values() if len(names) > _MOST_IN_A_LIST_LINE)):
        last = [(index, at, cell) for index, at, cell in names if cell[0] in "abcdef"]
        if last and _are_last_rows([cell for _, _, cell in names], grid):
            for index, at, cell in last:
                cells = lines[index].cells
                lines[index] = GridRow(lines[index].number, [*cells[:at], f"A{cell.upper()}", *cells[at + 1 :]])
    return replace(grid, lines=lines)


def _are_last_rows(names: list[str], grid: Grid) -> bool:
    """Small letters mean something only beside capitals, and on a plate too large to be one of 384."""
    capitals = [name for name in names if name[0].isupper()]
    if not capitals or any("g" <= name[0] <= "z" for name in names):
        return False
    rows, columns = SIZES[384]
    if any((parse_row(name[0]) or 0) >= rows or int(name[1:] or 0) > columns for name in capitals):
        return True
    headers = (run for line in grid.lines if _may_count(line) for run in runs_of_numbers(line))
    return any(len(run) > columns for run in headers)


def _may_count(line: GridRow) -> bool:
    """A quick look before a slow one: a line of column numbers has a 2."""
    return not {2, "2", "02", "2.0", "2,0"}.isdisjoint(
        cell for cell in line.cells if isinstance(cell, str | int | float)
    )


def _runs_of_values(grid: Grid, taken: Collection[int]) -> Iterator[tuple[int, list[GridRow]]]:
    """Adjacent lines that hold only values, each run with the index of its first."""

    def place(indexed: tuple[int, GridRow]) -> int | None:
        index, line = indexed
        if line.number in taken:
            return None
        filled = [cell for cell in line.cells if not is_blank(cell)]
        return line.number - index if all(map(is_from_reader, filled)) and any(map(is_reading, filled)) else None

    for gaps_above, group in groupby(enumerate(grid.lines), place):
        if gaps_above is not None:
            indices, lines = zip(*group, strict=True)
            yield indices[0], list(lines)


def _labels(block: LetteredBlock, layer: int, grid: Grid) -> list[str]:
    """The corner of the grid, and the name that some readers put at the end of each line."""
    first = next(lines[layer] for _, lines in block.rows if layer < len(lines))
    cells = [grid.lines[block.header].at(block.letters), first.at(max(block.columns) + 1)]
    return [text_of(cell) for cell in cells if any(map(str.isalnum, text_of(cell))) and parse_row(cell) is None]


def _cut_off(block: LetteredBlock, grid: Grid) -> list[str]:
    """Numbers that adjoin the grid under a mistyped letter or number. A summary's heading, such as Mean, is longer."""
    beyond, last = max(block.columns) + 1, block.rows[-1][1][-1].number
    edges = [(grid.lines[block.header].at(beyond), [lines[0].at(beyond) for _, lines in block.rows])]
    if block.letters and text_of(before := grid.lines[block.header].at(block.letters - 1)) == str(
        min(block.columns.values())
    ):
        edges.append((before, [lines[0].at(block.letters - 1) for _, lines in block.rows]))
    after = block.header + 1 + sum(len(lines) for _, lines in block.rows)
    for line in grid.lines[after : after + 1]:
        if line.number == last + 1 and block.columns not in runs_of_numbers(line):
            edges.append((line.at(block.letters), [line.at(position) for position in block.columns]))
    headed = ((text_of(heading), cells) for heading, cells in edges if all(map(is_reading, cells)))
    return [
        f"The numbers headed {heading!r} were not read, since that is not the grid's next row or column. "
        "Check its letters and numbers."
        for heading, _ in headed
        if len(heading) in (1, 2) and heading.casefold() not in ("sd", "cv", "se")
    ]
