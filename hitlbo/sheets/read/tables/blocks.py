"""Finding the table in a sheet: its header, and where the runs end."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

import pandas as pd

from hitlbo.errors import Message
from hitlbo.limits import MAX_SHEET_CELLS, MAX_SHEET_COLUMNS
from hitlbo.sheets.cells.numbers import looks_numeric
from hitlbo.sheets.cells.text import as_text, is_blank, plain_text, quoted
from hitlbo.sheets.read.grids.grid import Grid, GridRow, NoTableError, too_large
from hitlbo.sheets.read.tables.headers import name_columns, with_replicates
from hitlbo.sheets.refusals import refusal

HeaderScore = Callable[[Sequence[object]], int]

_LINES_SEARCHED = 100
_SUMMARY = re.compile(
    r"(?:(?P<sure>(?:grand |sub)?totals?|sum|means?|averages?|avg|median|summe|gesamt|mittelwert|moyenne|promedio)"
    r"|min(?:imum)?|max(?:imum)?|r?sd|sem|std|st(?:d|andard)?\.? ?dev(?:iation)?|count)"
    r"\.?(?: ?± ?sd| \(.*\))?:?",
    re.IGNORECASE,
)


@dataclass(eq=False)
class Block:
    """A header and the rows under it."""

    titles: list[object]
    lines: list[GridRow]
    grid: Grid
    score: int = 0
    header: int = 0
    """The index of the header's last row among the grid's lines."""
    units: dict[int, str] = field(default_factory=dict)
    """Those of a row under the header, once it has been taken out of the lines."""


def find_block(grid: Grid, score: HeaderScore, within: int = _LINES_SEARCHED) -> Block:
    """The table under the first of the rows that look most like a header."""
    top = grid.lines[:within]
    if not top:
        return Block([], [], grid)
    scores = [score(line.cells) for line in top]
    best = scores.index(max(scores))
    options = [(scores[best], best, top[best].cells)]
    # A header may take two rows, with some names in the upper one and the rest under a group's name.
    for lower in range(max(best, 1), min(best + 2, len(top))):
        pairs = zip_longest(top[lower - 1].cells, top[lower].cells)
        titles = [above if is_blank(below) else below for above, below in pairs]
        options.append((score(titles), lower, titles))
    points, last, titles = max(options, key=lambda option: option[0])
    repeats = (titles, top[best].cells)
    above = top[last - 1].cells if last else []
    if last + 1 < len(top) and (numbered := with_replicates(titles, top[last + 1].cells)):
        titles, last = numbered, last + 1
    lines = [line for line in grid.lines[last + 1 :] if line.cells not in repeats]
    # A workbook's rows stop at their last value, so its header may be the shortest of them.
    width = 0 if grid.separator else max((len(line.cells) for line in lines), default=0)
    return Block(name_columns(titles + [None] * (width - len(titles)), above), lines, grid, points, last)


def frame_block(frame: pd.DataFrame) -> Block:
    """A DataFrame's rows, numbered from 1. An index that has a name counts as a column."""
    if frame.size > MAX_SHEET_CELLS or frame.shape[1] > MAX_SHEET_COLUMNS:
        raise too_large("The table", MAX_SHEET_CELLS, f"cells or {MAX_SHEET_COLUMNS:,} columns")
    named = [level for level, name in enumerate(frame.index.names) if name is not None and name not in frame.columns]
    if named:
        frame = frame.reset_index(level=named, allow_duplicates=True)
    titles = [title[-1] or title[0] if isinstance(title, tuple) and title else title for title in frame.columns]
    groups = [title[0] if isinstance(title, tuple) and len(title) > 1 else None for title in frame.columns]
    lines = [GridRow(number, cells) for number, cells in enumerate(frame.to_numpy(dtype=object).tolist(), start=1)]
    return Block(name_columns(titles, groups), lines, Grid(lines))


def frame_grid(frame: pd.DataFrame) -> Grid:
    """A DataFrame as it prints: with its header, and its index unless that only counts the rows."""
    rows = [list(frame.columns), *frame.to_numpy(dtype=object).tolist()]
    if not isinstance(frame.index, pd.RangeIndex):
        rows = [[label, *row] for label, row in zip([None, *frame.index], rows, strict=True)]
    return Grid([GridRow(number, cells) for number, cells in enumerate(rows)])


def first_filled(line: GridRow) -> int:
    """The position of a row's first value."""
    return next((position for position, cell in enumerate(line.cells) if not is_blank(cell)), 0)


def skipped(line: GridRow) -> Message:
    statement = f"Row {line.number} ({quoted(line.at(first_filled(line)))}) is not a run, and was skipped."
    return Message(statement, "row-skipped", row=line.number)


def summary_rows(lines: Sequence[GridRow]) -> set[int]:
    """The numbers of the rows that begin with a word such as Mean or Total.

    Max and SD may as well be a chemist, so they count only directly below a surer word.
    """
    numbers = set()
    below_sure = False
    for line in lines:
        match = _summary(line)
        below_sure = match is not None and (below_sure or match["sure"] is not None)
        if below_sure:
            numbers.add(line.number)
    return numbers


def starts_as_summary(line: GridRow) -> bool:
    """Whether the row begins with any word for a statistic."""
    return _summary(line) is not None


def _summary(line: GridRow) -> re.Match[str] | None:
    cell = line.at(first_filled(line))
    return _SUMMARY.fullmatch(plain_text(cell[:100])) if isinstance(cell, str) else None


def is_remark(line: GridRow) -> bool:
    """Whether the row is one piece of prose, such as a footnote, and not a row typed with another separator."""
    filled = [cell for cell in line.cells if not is_blank(cell)]
    if len(filled) != 1 or not isinstance(filled[0], str) or looks_numeric(filled[0]):
        return False
    return not any(map(looks_numeric, re.split("[\t;,|]", filled[0][:1000])))


def check_widths(block: Block) -> dict[int, Message]:
    """What is wrong with each row of a text file that has more cells than its header, and so has slid sideways."""
    separator = block.grid.separator
    widths = {len(line.cells) for line in block.lines}
    problems = {}
    for line in block.lines if separator else ():
        extra = line.cells[len(block.titles) :]
        # With commas, a blank last cell may have been pushed out by a decimal comma.
        if not all(map(is_blank, extra)) or (extra and separator == "," and len(widths) > 1):
            shown = separator.join(map(as_text, line.cells))
            problems[line.number] = Message(
                f"{shown[:80]!r} has {len(line.cells)} cells, but the header has {len(block.titles)}. "
                f"Put quotation marks around a value that holds {separator!r}, or give each column a heading.",
                "too-many-cells",
            )
    return problems


def choose_block(fitting: Sequence[Block], blocks: Sequence[Block]) -> Block:
    """The one sheet that fits, or else the one that comes closest."""
    if len(fitting) > 1:
        names = [block.grid.name for block in fitting]
        statement = f"Sheets {' and '.join(map(repr, names))} each hold a table that fits."
        raise refusal(statement, "several-sheets", f"Pick one, as in sheet={names[0]!r}.", sheets=names)
    if not any(block.titles for block in blocks):
        statement = "The file is empty. Give a table with a header row and a row for each run."
        raise NoTableError(Message(statement, "no-table"))
    return fitting[0] if fitting else max(blocks, key=lambda block: (block.score, len(block.lines)))
