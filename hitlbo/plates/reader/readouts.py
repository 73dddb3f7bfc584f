"""Every set of readings in a sheet, whether laid out as the plate is or listed by well."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, zip_longest
from typing import NamedTuple

from hitlbo.limits import MAX_SHEET_CELLS
from hitlbo.sheets.cells.numbers import looks_numeric
from hitlbo.sheets.cells.text import as_text, is_blank, plain_text
from hitlbo.sheets.cells.wells import SIZES, parse_row, parse_well, well_name
from hitlbo.sheets.read.grids.grid import Grid, Line
from hitlbo.sheets.read.tables.blocks import starts_as_summary
from hitlbo.sheets.read.tables.plates import LetteredBlock, find_plates, runs_of_numbers

_WELL_HEADING = re.compile(r"(?:dest(?:ination)?[ _])?(?:wells?(?:[ _]?(?:pos(?:ition)?s?|name))?|pos(?:ition)?)")
_ROW_HEADING = re.compile(r"(?:well[ _]?)?row")
_COLUMN_HEADING = re.compile(r"(?:well[ _]?)?col(?:umn)?")
_PLATE_HEADING = re.compile(r"plate(?:[ _]?(?:id|name|number|no\.?|barcode))?|barcode")
_COUNTER_HEADING = re.compile(r"id|#|no\.?|(?:well[ _]?)?(?:index|number|row|col|column)")
_BANNER_LINES = 40


class Entry(NamedTuple):
    """One cell, with the well as the sheet names it and the number of its row in the sheet."""

    well: object
    raw: object
    row: int | None


@dataclass
class Readout:
    """One value for each of some wells."""

    grid: Grid
    entries: list[Entry]
    labels: list[str] = field(default_factory=list)
    """What stands in or beside it, such as its column's heading."""
    banner: list[str] = field(default_factory=list)
    """The lines above it, the nearest first."""
    cut_off: list[str] = field(default_factory=list)
    """The headings of rows or columns that look like part of it, and were not read."""


def find_readouts(grid: Grid) -> list[Readout]:
    """Layouts that say less about their wells count only where the sheet has no plainer one."""
    return [*_lettered(grid), *_listed(grid)] or _sideways(grid) or [*_numbered(grid)] or _bare(grid)


def _lettered(grid: Grid) -> Iterator[Readout]:
    previous_end = 0
    for _, side_by_side in groupby(find_plates(grid), lambda block: block.header):
        blocks = list(side_by_side)
        for block in blocks:
            span = slice(block.letters, max(block.columns) + 1) if len(blocks) > 1 else slice(None)
            banner = _banner(grid.lines[: block.header], previous_end, span)
            for layer in range(max(len(lines) for _, lines in block.rows)):
                yield Readout(grid, _entries(block, layer), _labels(block, layer, grid), banner, _cut_off(block, grid))
        previous_end = max(block.rows[-1][1][-1].number for block in blocks)


def _entries(block: LetteredBlock, layer: int) -> list[Entry]:
    return [
        Entry(well_name(row, column), lines[layer].at(position), lines[layer].number)
        for row, lines in block.rows
        if layer < len(lines)
        for position, column in block.columns.items()
    ]


def _labels(block: LetteredBlock, layer: int, grid: Grid) -> list[str]:
    """The corner of the grid, and the name that some readers put at the end of each line."""
    first = next(lines[layer] for _, lines in block.rows if layer < len(lines))
    cells = [grid.lines[block.header].at(block.letters), first.at(max(block.columns) + 1)]
    return [_text(cell) for cell in cells if any(map(str.isalnum, _text(cell))) and parse_row(cell) is None]


def _cut_off(block: LetteredBlock, grid: Grid) -> list[str]:
    """Numbers that adjoin the grid under a mistyped letter or number. A summary's heading, such as Mean, is longer."""
    beyond, last = max(block.columns) + 1, block.rows[-1][1][-1].number
    edges = [(grid.lines[block.header].at(beyond), [lines[0].at(beyond) for _, lines in block.rows])]
    after = block.header + 1 + sum(len(lines) for _, lines in block.rows)
    for line in grid.lines[after : after + 1]:
        if line.number == last + 1 and block.columns not in runs_of_numbers(line):
            edges.append((line.at(block.letters), [line.at(position) for position in block.columns]))
    headed = ((_text(heading), cells) for heading, cells in edges if all(map(looks_numeric, cells)))
    return [heading for heading, _ in headed if len(heading) in (1, 2) and heading.casefold() not in ("sd", "cv", "se")]


def _listed(grid: Grid) -> Iterator[Readout]:
    start = previous_end = 0
    while start < len(grid.lines):
        header = grid.lines[start - 1].cells if start and grid.lines[start - 1].number > previous_end else []
        headings = [_text(cell).casefold() for cell in header]
        places = _well_columns(grid.lines[start], headings)
        end = start + 1
        while places and end < len(grid.lines) and _goes_on(grid.lines[end - 1], grid.lines[end], places):
            end += 1
        lines = grid.lines[start:end]
        is_headed = bool(places) and places[0] < len(headings) and "well" in headings[places[0]]
        if places and (is_headed or 2 * sum(bool(parse_well(_well(line, places))) for line in lines) > len(lines) > 1):
            banner = _banner(grid.lines[: max(start - 1, 0)], previous_end, slice(None))
            yield from _columns(grid, lines, places, header, banner)
            start, previous_end = end, lines[-1].number
        else:
            start = end if places else start + 1


def _well_columns(line: Line, headings: Sequence[str]) -> tuple[int, ...]:
    """The column of wells, or those of their rows and columns. Samples called S1 and S2 also look like wells."""
    wells = [at for at, cell in enumerate(line.cells) if isinstance(cell, str) and len(cell) < 8 and parse_well(cell)]
    if named := [at for at in wells if at < len(headings) and _WELL_HEADING.fullmatch(headings[at])]:
        return (named[0],)
    apart = (*_headed(headings, _ROW_HEADING)[:1], *_headed(headings, _COLUMN_HEADING)[:1])
    if len(apart) == 2 and parse_well(_well(line, apart)):
        return apart
    return tuple(wells) if len(wells) == 1 else ()


def _goes_on(above: Line, line: Line, places: tuple[int, ...]) -> bool:
    """A mistyped well stays in the list, to be refused. A footer or the next list's header ends it."""
    if parse_well(_well(line, places)):
        return True
    is_adjacent = line.number == above.number + 1 and any(map(looks_numeric, line.cells))
    return is_adjacent and any(map(str.isdigit, _well(line, places))) and not starts_as_summary(line)


def _columns(
    grid: Grid, lines: Sequence[Line], places: tuple[int, ...], header: Sequence[object], banner: list[str]
) -> Iterator[Readout]:
    titles = [_text(cell) for cell in header]
    headings = [title.casefold() for title in titles]
    plates = _headed(headings, _PLATE_HEADING)[:1]
    skipped = {*places, *plates, *_headed(headings, _COUNTER_HEADING)}
    by_plate: dict[str, list[Line]] = {}
    for line in lines:
        by_plate.setdefault(" ".join(f"{titles[at]} {_text(line.at(at))}" for at in plates), []).append(line)
    for plate, members in by_plate.items():
        for position in range(max(len(line.cells) for line in members)):
            entries = [Entry(_well(line, places), line.at(position), line.number) for line in members]
            if position not in skipped:
                labels = [*titles[position : position + 1], plate if len(by_plate) > 1 else ""]
                yield Readout(grid, entries, list(filter(None, labels)), banner)


def _sideways(grid: Grid) -> list[Readout]:
    """Letters across the top, or wells as headings with a row for each reading."""
    for index, line in enumerate(grid.lines):
        kinds = Counter("well" if parse_well(cell) else parse_row(cell) is not None for cell in line.cells)
        if max(kinds["well"], kinds[True]) < 2:
            continue
        rows = [below.cells for below in grid.lines[index:]]
        if len(rows) * max(map(len, rows)) > MAX_SHEET_CELLS:
            break
        turned = Grid([Line(number, list(cells)) for number, cells in enumerate(zip_longest(*rows), start=1)])
        return [
            Readout(grid, [entry._replace(row=None) for entry in readout.entries], readout.labels)
            for readout in (*_lettered(turned), *_listed(turned))
        ]
    return []


def _numbered(grid: Grid) -> Iterator[Readout]:
    """All of a plate's column numbers, above exactly its number of rows, with no letters."""
    heights = {columns: rows for rows, columns in SIZES.values()}
    previous_end = 0
    for index, line in enumerate(grid.lines):
        for columns in runs_of_numbers(line):
            height = heights.get(len(columns), 0) if max(columns.values()) == len(columns) - 1 else 0
            below = grid.lines[index + 1 : index + height + 2]
            rows = [row for row in below if any(looks_numeric(row.at(position)) for position in columns)]
            rows = [row for row in rows if row.number <= line.number + height + 1]
            if height and [row.number - line.number for row in rows] == list(range(1, height + 1)):
                block = LetteredBlock(index, 0, columns, [(number, [row]) for number, row in enumerate(rows)])
                yield Readout(grid, _entries(block, 0), [], _banner(grid.lines[:index], previous_end, slice(None)))
                previous_end = rows[-1].number


def _bare(grid: Grid) -> list[Readout]:
    """Nothing but values, in exactly the shape of a plate."""
    if not grid.lines or not any(map(looks_numeric, grid.lines[0].cells)):
        return []
    top, width = grid.lines[0].number, max(len(line.cells) for line in grid.lines)
    if (grid.lines[-1].number - top + 1, width) not in SIZES.values():
        return []
    rows = [(line.number - top, [line]) for line in grid.lines]
    return [Readout(grid, _entries(LetteredBlock(0, 0, {at: at for at in range(width)}, rows), 0))]


def _banner(above: Sequence[Line], after: int, span: slice) -> list[str]:
    lines = [line for line in above[-_BANNER_LINES:] if line.number > after]
    texts = (" ".join(filter(None, map(_text, line.cells[span]))) for line in reversed(lines))
    return list(filter(None, texts))


def _headed(headings: Sequence[str], pattern: re.Pattern[str]) -> list[int]:
    return [position for position, heading in enumerate(headings) if pattern.fullmatch(heading)]


def _well(line: Line, places: Sequence[int]) -> str:
    return "".join(_text(line.at(position)) for position in places)


def _text(cell: object) -> str:
    return "" if is_blank(cell) else plain_text(as_text(cell)[:200])
