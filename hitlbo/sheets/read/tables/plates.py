"""Finding a plate among a reader's banners and settings: numbered columns above lettered rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hitlbo.errors import Message
from hitlbo.sheets.cells.text import as_text, is_blank, plain_text
from hitlbo.sheets.cells.wells import MOST_COLUMNS, parse_row
from hitlbo.sheets.read.grids.grid import Grid, GridRow, NoTableError

_COLUMN_NUMBERS = {
    spelling: number
    for number in range(1, MOST_COLUMNS + 1)
    for spelling in (f"{number}", f"{number:02}", f"{number}.0", f"{number},0")
}


@dataclass
class LetteredBlock:
    """The rows under one run of column numbers."""

    header: int
    """The index of the row of numbers among the grid's lines."""
    letters: int
    """The position of the column of letters."""
    columns: dict[int, int]
    """The plate's column, from 0, at each position."""
    rows: list[tuple[int, list[GridRow]]]
    """Each row of the plate, from 0, with its lines. A reader may give a line for each wavelength under one letter."""


def find_plates(grid: Grid) -> list[LetteredBlock]:
    """Every plate in the sheet, from the top and then from the left."""
    blocks = []
    for index, line in enumerate(grid.lines[:-1]):
        below = grid.lines[index + 1]
        letters = [at for at, cell in enumerate(below.cells) if isinstance(cell, str) and len(cell) < 5 and _row(cell)]
        for columns in runs_of_numbers(line) if letters else ():
            left = max((at for at in letters if at < min(columns)), default=None)
            # In a table of runs, a 1 and a 2 may well stand above a row that starts with a catalyst called A.
            if left is None or min(columns) - left > 2 or parse_row(line.at(left)) is not None:
                continue
            rows = _lettered_rows(grid.lines, index + 1, left, columns)
            first, last = min(columns), max(columns)
            is_strip = (
                len(columns) > 2 and columns[last] - columns[first] == last - first and len(line.cells) <= last + 2
            )
            if len(rows) > 1 or is_strip:
                typed_over = {left + 1: 0} if first - left == 2 and columns[first] == 1 else {}
                blocks.append(LetteredBlock(index, left, typed_over | columns, rows))
    return blocks


def plate_refusal(name: str) -> NoTableError:
    return NoTableError(
        Message(
            "This is a plate reader's grid, with lettered rows and numbered columns, and not a table of runs.",
            "plate-grid",
            f"To record it for runs that have wells, call tell(hitlbo.read_plate(file, {name!r})).",
        )
    )


def _row(cell: object) -> bool:
    return parse_row(cell) is not None


def runs_of_numbers(line: GridRow) -> Iterator[dict[int, int]]:
    """Neighbouring cells that count up, as the columns read do. One that was typed over is known from its place."""
    run: dict[int, int] = {}
    for position, cell in enumerate(line.cells):
        number = None if is_blank(cell) else _COLUMN_NUMBERS.get(plain_text(as_text(cell)[:20]))
        if number is None:
            continue
        if position - 1 not in run and run.get(position - 2) == number - 3:
            run[position - 1] = number - 2
        if run.get(position - 1, number) >= number - 1:
            if len(run) > 1:
                yield run
            run = {}
        run[position] = number - 1
    if len(run) > 1:
        yield run


def _lettered_rows(
    lines: Sequence[GridRow], start: int, letters: int, columns: dict[int, int]
) -> list[tuple[int, list[GridRow]]]:
    rows: list[tuple[int, list[GridRow]]] = []
    for index in range(start, len(lines)):
        line = lines[index]
        row = parse_row(line.at(letters))
        if row is not None and (not rows or row > rows[-1][0]):
            rows.append((row, [line]))
        elif rows and _continues(line, rows, letters, columns):
            rows[-1][1].append(line)
        elif not all(map(is_blank, line.cells[letters : max(columns) + 1])):
            break
    # What follows the last row is a footer, beyond the lines that the other rows have.
    if len(rows) > 1:
        del rows[-1][1][len(rows[-2][1]) :]
    return rows


def _continues(line: GridRow, rows: list[tuple[int, list[GridRow]]], letters: int, columns: dict[int, int]) -> bool:
    """Whether the line is a further one of the last row. Its letter is blank, or merged with the one above."""
    row, lines = rows[-1]
    is_unlettered = is_blank(line.at(letters)) or parse_row(line.at(letters)) == row
    is_header = columns in runs_of_numbers(line)
    has_values = not all(is_blank(line.at(position)) for position in columns)
    return is_unlettered and has_values and line.number == lines[-1].number + 1 and not is_header
