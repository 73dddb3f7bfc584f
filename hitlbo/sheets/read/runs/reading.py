"""Anything that `tell` takes, to rows in the campaign's own names, units and levels."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from hitlbo.errors import HitlboError
from hitlbo.limits import MAX_RESULTS
from hitlbo.problem import Definition
from hitlbo.problem.names import listing
from hitlbo.problem.values import scalar
from hitlbo.sheets.cells.text import is_blank, quoted
from hitlbo.sheets.cells.units import is_unit
from hitlbo.sheets.read.grids.files import is_file
from hitlbo.sheets.read.grids.grid import Grid, Line, too_large
from hitlbo.sheets.read.runs.cell_reader import CellReader
from hitlbo.sheets.read.runs.columns import Column, Layout, check_keys, check_renames, lay_out, near_misses
from hitlbo.sheets.read.runs.headings import Headings, states_unit
from hitlbo.sheets.read.runs.search import drop_footers, find_results
from hitlbo.sheets.read.runs.table import Row, Table
from hitlbo.sheets.read.tables.blocks import Block, check_widths, frame_block, take_units

_READING_ORDER = ("detail", "carried", "condition", "reading", "error", "bound")
_MOST_EXPLAINED = 100
_BLANK_TO_PANDAS = ("None", "NA", "N/A", "null")


def read_rows(
    results: Any,
    definition: Definition,
    *,
    sheet: str | int | None = None,
    columns: Mapping[str, str | None] | None = None,
    source_of: Callable[[int], str | None] = lambda _: None,
    retired: Mapping[str, Collection[Any]] | None = None,
    aliases: Mapping[str, str | None] | None = None,
) -> Table:
    """Read a dict, a Series, a list of them, a DataFrame, a path or an open file. One refusal lists every bad row.

    `source_of` gives the source of an issued id, on which units and valid ranges depend. `retired` holds the dropped
    levels of each parameter, and under "source" the dropped sources, which are still accepted. `aliases` maps
    the former name of a parameter, an objective or a source to its present one, or to None to skip its column.
    """
    headings = Headings(definition, columns, aliases or {})
    reading = _Reading(headings, CellReader(definition, source_of, retired or {}, aliases or {}))
    if isinstance(results, pd.DataFrame):
        reading.add_table(frame_block(results))
    elif is_file(results):
        reading.add_table(find_results(results, sheet, headings))
        if not reading.rows:
            reading.reader.warnings.append("The file has a header, but no runs under it.")
    else:
        reading.add_records(_records(results))
    return reading.finish()


def _records(results: Any) -> list[Any]:
    if isinstance(results, Mapping) and results and all(map(_is_column, results.values())):
        if len({len(column) for column in results.values()}) > 1:
            raise HitlboError("The lists in the dict differ in length. Give each a value, or None, for every run.")
        keys = list(results)
        results = (dict(zip(keys, cells, strict=True)) for cells in zip(*results.values(), strict=True))
    one = isinstance(results, Mapping | pd.Series | bytes) or not isinstance(results, Iterable)
    records = [results] if one else list(islice(results, MAX_RESULTS + 1))
    for record in records:
        if not isinstance(record, Mapping | pd.Series):
            raise HitlboError(
                f"Cannot read {record!r:.60} as a run. Give a dict such as {{'id': 1, 'yield': 61.5}}, "
                "a list of them, a DataFrame, or the path of a CSV or xlsx file."
            )
    return records


def _is_column(value: object) -> bool:
    return isinstance(value, list | tuple | range | pd.Series | pd.Index) or (
        isinstance(value, np.ndarray) and value.ndim == 1
    )


class _Reading:
    """Gathers the rows of one call, and everything that is wrong with them."""

    def __init__(self, headings: Headings, reader: CellReader) -> None:
        self.headings = headings
        self.reader = reader
        self.rows: list[Row] = []
        self.layouts: list[Layout] = []
        self.problems: list[str] = []

    def add_table(self, block: Block) -> None:
        layout = lay_out(block.titles, block.lines, self.headings)
        numeric = [column.position for column in layout.columns if self.headings.takes_numbers(column.field)]
        declared = {unit for column in layout.columns for unit in self.headings.units(column.field)}
        for position, unit in take_units(block, numeric, lambda text: text in declared or is_unit(text)).items():
            layout.columns = [
                column._replace(stated=(*column.stated, unit)) if column.position == position else column
                for column in layout.columns
            ]
        layout.warnings += block.grid.warnings
        layout.warnings += drop_footers(block, layout, self.reader) + near_misses(layout, block.lines, self.headings)
        _check_count(block.lines)
        self._accept(layout)
        self.reader.survey(block.lines, numeric, layout.ignored)
        overflowing = check_widths(block)
        for line in block.lines:
            if line.number in overflowing:
                self.problems.append(f"Row {line.number}: {overflowing[line.number]}")
            else:
                self._add_row(line, layout, block.grid)
        layout.warnings += _fraction_warnings(self.rows, self.headings.definition)

    def add_records(self, records: Sequence[Any]) -> None:
        """Each dict stands alone: what was typed in one field says nothing about the decimal mark in another."""
        _check_count(records)
        for number, record in enumerate(records, start=1):
            pairs = list(record.items())
            line = Line(number, [scalar(value) for _, value in pairs])
            try:
                layout = lay_out([key for key, _ in pairs], [line], self.headings)
                if isinstance(record, Mapping):
                    check_keys(layout, self.headings)
                layout.warnings += near_misses(layout, [line], self.headings)
                self._accept(layout)
            except HitlboError as error:
                self.problems.append(f"Row {number}: {error}")
            else:
                self._add_row(line, layout, Grid([line]))

    def finish(self) -> Table:
        if self.problems:
            raise bad_rows(self.problems)
        if self.layouts:
            check_renames(self.layouts, self.headings)
        ignored = [title for layout in self.layouts for title in layout.ignored.values()]
        warnings = [warning for layout in self.layouts for warning in layout.warnings] + self.reader.warnings
        return Table(self.rows, list(dict.fromkeys(ignored)), list(dict.fromkeys(warnings)))

    def _accept(self, layout: Layout) -> None:
        if wrong := [problem for column in layout.columns if (problem := self._unit_problem(column))]:
            raise HitlboError("\n".join(wrong))
        layout.columns.sort(key=lambda column: _READING_ORDER.index(column.field.role))
        self.layouts.append(layout)

    def _unit_problem(self, column: Column) -> str | None:
        """With several sources an objective has no one unit, and each of its cells is checked instead."""
        role, name = column.field
        if not column.stated or (role != "condition" and len(self.headings.definition.sources) > 1):
            return None
        units = self.headings.units(column.field)
        for stated in column.stated if units else ():
            if not any(states_unit(stated, unit) for unit in units):
                if is_unit(stated):
                    return (
                        f"Column {quoted(column.title)} is in {stated}, but the campaign has {name} in {units[0]}. "
                        f"Convert the values to {units[0]} and change the heading."
                    )
                return (
                    f"Column {quoted(column.title)} says {stated!r}, but the campaign has {name} in {units[0]}. "
                    f"If the values are in {units[0]}, head the column '{name} ({units[0]})'."
                )
        return None

    def _add_row(self, line: Line, layout: Layout, grid: Grid) -> None:
        row = Row(f"row {line.number}")
        filled = [(column, raw) for column in layout.columns if not is_blank(raw := line.at(column.position))]
        refused = set()
        for column, raw in filled:
            if column.field.name in refused:
                continue
            try:
                if column.field.role == "reading" and (line.number, column.position) in grid.merged:
                    raise HitlboError("the cell is merged with the one above. Give each run a result of its own.")
                self.reader.read(row, column, raw)
            except HitlboError as error:
                refused.add(column.field.name)
                self.problems.append(f"Row {line.number}, {' '.join(column.title.split())}: {error}")
        if filled:
            self.rows.append(row)
        if row.conditions:
            self._check_lost_levels(row, line, layout)

    def _check_lost_levels(self, row: Row, line: Line, layout: Layout) -> None:
        """pandas reads levels such as None and NA as blanks. A run with an id has its plan to fall back on."""
        for column in layout.columns:
            raw = line.at(column.position)
            words = _BLANK_TO_PANDAS if isinstance(raw, float) and is_blank(raw) else ()
            if lost := [word for word in words if self.reader.is_level(column, word)]:
                message = (
                    f"Row {line.number}, {column.title}: the cell is blank. If pandas read the level {lost[0]!r} "
                    "as a blank, give the file's path instead, or read it with keep_default_na=False."
                )
                (self.reader.warnings if isinstance(row.id, int) else self.problems).append(message)


def _fraction_warnings(rows: Sequence[Row], definition: Definition) -> list[str]:
    """Old yields often arrive as fractions: that is how pandas reads a workbook's percentage cells."""
    old = [row for row in rows if not isinstance(row.id, int) and row.source in (None, definition.primary.name)]
    warnings = []
    for name, objective in definition.objective.items():
        if objective.unit == "%" and getattr(objective, "goal", None) == "max":
            values = [row.readings[name].value for row in old if name in row.readings]
            if sum(value > 0 for value in values) >= 3 and max(values) <= 1:
                warnings.append(f"Every {name} is 1% or less. If the table holds fractions, multiply them by 100.")
    return warnings


def _check_count(rows: Sequence[object]) -> None:
    if len(rows) > MAX_RESULTS:
        raise too_large("The table", MAX_RESULTS, "rows")


def bad_rows(problems: Sequence[str]) -> HitlboError:
    """One refusal for all of a table. Each problem starts with its row; past a hundred, only that is listed."""
    if len(problems) == 1:
        return HitlboError(problems[0])
    lines = [f"{len(problems)} entries need correcting first, so nothing was recorded:", *problems[:_MOST_EXPLAINED]]
    if others := dict.fromkeys(problem.split()[1].rstrip(",:") for problem in problems[_MOST_EXPLAINED:]):
        lines.append(f"There are more in rows {listing(others, most=len(others))}.")
    return HitlboError("\n".join(lines))
