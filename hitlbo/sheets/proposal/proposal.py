"""A first guess at a campaign's parameters, from a table of old runs."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import pandas as pd

from hitlbo.errors import HitlboError
from hitlbo.limits import MAX_LEVELS
from hitlbo.problem.names import OBJECTIVE_SUFFIXES, PLANNED_SUFFIX, RESERVED
from hitlbo.sheets.cells.numbers import Notation, looks_numeric, notation_of, parse_cell
from hitlbo.sheets.cells.text import as_text, is_blank, says_no_value
from hitlbo.sheets.cells.titles import splits
from hitlbo.sheets.cells.units import is_unit
from hitlbo.sheets.read.grids.files import is_file, read_grids
from hitlbo.sheets.read.grids.grid import Grid
from hitlbo.sheets.read.tables.blocks import (
    Block,
    check_widths,
    choose_block,
    find_block,
    frame_block,
    is_remark,
    summary_rows,
)
from hitlbo.sheets.read.tables.headers import own_heading, take_subheadings

_COLUMNS = ["column", "name", "unit", "kind", "low", "high", "levels"]
_MOST_DISCRETE_VALUES = 6
_MOST_UNREPEATED_LEVELS = 8
_LONGEST_LEVEL = 60


def propose(table: Any, *, sheet: str | int | None = None) -> pd.DataFrame:
    """Suggest how to declare each column of a DataFrame, or of a CSV, TSV or xlsx file.

    Gives one row per column: `column` as headed, `name`, `unit`, `kind` ("continuous", "integer", "discrete",
    "categorical" or "ignore"), `low`, `high` and `levels`. Nothing in a table says which columns were measured, so
    objectives are listed like any other numbers. `sheet` picks a workbook's sheet.
    """
    if not isinstance(table, pd.DataFrame) and not is_file(table):
        raise HitlboError(f"propose takes a DataFrame or the path of a CSV or xlsx file, not {table!r:.60}.")
    block = frame_block(table) if isinstance(table, pd.DataFrame) else _find_table(table, sheet)
    titles = {
        position: as_text(title).strip()
        for position, title in enumerate(block.titles)
        if not is_blank(own_heading(title))
    }
    units = take_subheadings(block.lines, block.titles, titles, is_unit).units
    summaries = summary_rows(block.lines)
    while block.lines and len(titles) > 1 and (block.lines[-1].number in summaries or is_remark(block.lines[-1])):
        block.lines.pop()
    if not block.lines or not titles:
        raise HitlboError("The table has no runs. Give a header row, and a row under it for each run.")
    if overflowing := check_widths(block):
        raise HitlboError("Row {}: {}".format(*min(overflowing.items())))
    notation = notation_of(cell for line in block.lines for cell in line.cells)
    rows = [
        _propose(title, units.get(position), [line.at(position) for line in block.lines], notation)
        for position, title in titles.items()
    ]
    _settle_names(rows)
    return pd.DataFrame(rows, columns=_COLUMNS, dtype=object).astype({"low": float, "high": float})


def _find_table(file: Any, sheet: str | int | None) -> Block:
    def rate(grid: Grid) -> int:
        return find_block(grid, _header_score).score

    blocks = [find_block(grid, _header_score) for grid in read_grids(file, sheet, rate)]
    fitting = [block for block in blocks if block.score > 1 and len(block.lines) > 1]
    return choose_block(fitting, blocks)


def _header_score(cells: Sequence[object]) -> int:
    """A header is a long row of different words, with no number and no other separator left in it."""
    if any(map(looks_numeric, cells)):
        return 0
    words = {cell for cell in cells if isinstance(cell, str) and not is_blank(cell)}
    return len(words) - 2 * sum("\t" in word or ";" in word for word in words)


def _propose(title: str, unit_below: str | None, cells: list[object], notation: Notation) -> dict[str, Any]:
    row: dict[str, Any] = dict.fromkeys(_COLUMNS) | {"column": title, "name": title, "kind": "ignore"}
    filled = [cell for cell in cells if not is_blank(cell)]
    numbers, typed_units = [], []
    for cell in filled:
        with suppress(HitlboError):
            reading, typed_unit = parse_cell(cell, None, notation)
            numbers.append(reading.value)
            typed_units.append(typed_unit)
    if 2 * len(numbers) <= sum(not says_no_value(cell) for cell in filled):
        return row | _as_levels(filled)
    with_unit = [] if is_unit(title) else [split for split in splits(title) if split.has_unit]
    if with_unit:
        row |= {"name": with_unit[-1].name, "unit": with_unit[-1].rest}
    row["unit"] = row["unit"] or unit_below or next(filter(None, typed_units), None)
    return row | _as_numbers(numbers, has_unit=bool(row["unit"]))


def _as_numbers(numbers: list[float], *, has_unit: bool) -> dict[str, Any]:
    values = sorted(set(numbers))
    ends = {"low": values[0], "high": values[-1]}
    counts_rows = not has_unit and len(numbers) > 2 and numbers == list(range(1, len(numbers) + 1))
    if len(values) == 1 or counts_rows:
        return ends
    if len(values) <= min(_MOST_DISCRETE_VALUES, len(numbers) / 2):
        return ends | {"kind": "discrete", "levels": values}
    is_count = not has_unit and all(value.is_integer() for value in values)
    return ends | {"kind": "integer" if is_count else "continuous"}


def _as_levels(cells: list[object]) -> dict[str, Any]:
    """Spellings such as dmf and DMF are one level, under the commonest. Symbols as short as Co and CO stay apart."""
    texts = [as_text(cell).strip() for cell in cells if isinstance(cell, str | bool | int | float)]
    spellings: dict[str, Counter[str]] = {}
    for text in texts:
        if not (text.startswith("#") and says_no_value(text)):
            spellings.setdefault(text.casefold() if len(text) > 2 else text, Counter())[text] += 1
    levels = [counts.most_common(1)[0][0] for counts in spellings.values()]
    names_rows = len(levels) == len(texts) > _MOST_UNREPEATED_LEVELS
    if len(levels) > MAX_LEVELS or not levels:
        return {}
    usable = len(levels) > 1 and not names_rows and max(map(len, levels)) <= _LONGEST_LEVEL
    return {"kind": "categorical" if usable else "ignore", "levels": levels}


def _settle_names(rows: list[dict[str, Any]]) -> None:
    """Leave out hitlbo's own columns, and keep the whole heading where two names would be the same."""
    counts = Counter(row["name"] for row in rows)
    derived = {name + suffix for name in counts for suffix in (*OBJECTIVE_SUFFIXES, PLANNED_SUFFIX)}
    for row in rows:
        if row["name"].casefold() in RESERVED or row["name"] in derived:
            row["kind"] = "ignore"
        elif counts[row["name"]] > 1:
            row["name"] = row["column"]
