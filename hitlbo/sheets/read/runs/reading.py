"""Anything that `tell` takes, to rows in the campaign's own names, units and levels."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from hitlbo.errors import Fault, HitlboError, Message
from hitlbo.limits import MAX_RESULTS
from hitlbo.problem import Definition
from hitlbo.problem.names import listing
from hitlbo.problem.units import is_unit
from hitlbo.problem.values import scalar
from hitlbo.sheets.cells.numbers import NumberNotation, looks_numeric
from hitlbo.sheets.cells.text import as_text, is_blank
from hitlbo.sheets.read.grids.files import is_file
from hitlbo.sheets.read.grids.grid import Grid, GridRow, too_large
from hitlbo.sheets.read.runs import checks
from hitlbo.sheets.read.runs.campaign import Campaign
from hitlbo.sheets.read.runs.cell_reader import CellReader
from hitlbo.sheets.read.runs.columns import Column, Layout, check_keys, check_renames, lay_out, near_misses
from hitlbo.sheets.read.runs.headings import Headings
from hitlbo.sheets.read.runs.search import check_no_plate, drop_footers, find_results
from hitlbo.sheets.read.runs.supplements import Spellings, is_left_out, read_fill
from hitlbo.sheets.read.runs.table import NamedRows, Row, Table
from hitlbo.sheets.read.tables.blocks import Block, check_widths, frame_block, frame_grid, skipped
from hitlbo.sheets.read.tables.headers import take_subheadings
from hitlbo.sheets.refusals import bad_rows, fault_at, located, refusal

_READING_ORDER = ("detail", "carried", "condition", "reading", "error", "bound")
_BLANK_TO_PANDAS = ("None", "NA", "N/A", "null")


def read_rows(
    results: Any,
    definition: Definition,
    *,
    sheet: str | int | None = None,
    columns: Mapping[str, str | None] | None = None,
    levels: Mapping[str, Mapping[Any, Any]] | None = None,
    fill: Mapping[str, Any] | None = None,
    decimal: str | None = None,
    called: str | None = None,
    **known: Any,
) -> Table:
    """Read a dict, a Series, a list of them, a DataFrame, a path or an open file. One refusal lists every bad row.

    `sheet` to `decimal` are those of `tell`. `called` is what messages call a dict, in place of "row 1". The other
    keywords are the fields of `Campaign`.
    """
    reading = _Reading(Campaign(definition, **known), columns, levels, fill, NumberNotation.declared(decimal))
    if isinstance(results, pd.DataFrame):
        block = frame_block(results)
        if not any(map(reading.headings.understand, block.titles)):
            check_no_plate([frame_grid(results)], reading.headings)
        reading.add_table(block)
    elif isinstance(results, Block):
        reading.add_table(replace(results, lines=list(results.lines)))
    elif is_file(results):
        needed = [name for name in definition.settings if name not in reading.fill.conditions]
        reading.add_table(find_results(results, sheet, reading.headings, () if known.get("earlier") else needed))
        if not reading.rows:
            reading.reader.warnings.append(Message("The file has a header, but no runs under it.", "no-rows"))
    elif isinstance(results, NamedRows):
        reading.add_records(list(results.items()))
        for row in reading.rows:
            row.beside = results.beside.get(row.where)
    else:
        reading.add_records([(called, record) for record in _records(results)])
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

    def __init__(self, campaign: Campaign, columns: Any, levels: Any, fill: Any, notation: NumberNotation) -> None:
        self.campaign = campaign
        self.headings = Headings(campaign.definition, columns, campaign.aliases, campaign.wells)
        self.reader = CellReader(campaign, notation)
        self.spellings = Spellings(levels, self.headings, self.reader)
        self.fill = read_fill(fill, self.headings, self.reader)
        self.rows: list[Row] = []
        self.layouts: list[Layout] = []
        self.faults: list[Fault] = []
        self.tab = ""

    def add_table(self, block: Block) -> None:
        layout = lay_out(block.titles, block.lines, self.headings)
        layout.warnings += block.grid.warnings
        self.tab = block.grid.name
        block.lines = [self._respelt(line, layout) for line in block.lines]
        self._take_subheadings(block, layout)
        layout.warnings += drop_footers(block, layout, self.reader)
        block.lines = [self._respelt(line, layout, blanks=True) for line in block.lines]
        layout.warnings += _leave_out(block)
        _check_count(block.lines, self.campaign.most_rows)
        numeric = [column for column in layout.columns if self.headings.takes_numbers(column.field)]
        self.reader.survey(block.lines, [column.position for column in numeric], layout.ignored)
        self.reader.doubt_points(block.lines, numeric, block.grid.separator)
        self._accept(layout, block.lines)
        if not self.fill.conditions:
            checks.check_wells_assigned(layout, self.campaign)
        overflowing = check_widths(block)
        for line in block.lines:
            if line.number in overflowing:
                self.faults.append(fault_at(line.number, None, overflowing[line.number]))
            else:
                self._add_line(line, layout, block.grid)
        if not self.campaign.earlier:
            layout.warnings += checks.fractions(self.rows, self.campaign.definition)
            layout.warnings += checks.missing_contexts(self.rows, layout, self.campaign)

    def add_records(self, records: Sequence[tuple[str | None, Any]]) -> None:
        """Each dict stands alone: what was typed in one field says nothing about the decimal mark in another."""
        _check_count(records, self.campaign.most_rows)
        for number, (where, record) in enumerate(records, start=1):
            pairs = list(record.items())
            line = GridRow(number, [scalar(value) for _, value in pairs])
            try:
                layout = lay_out([key for key, _ in pairs], [line], self.headings)
                if isinstance(record, Mapping) and not self.campaign.earlier:
                    check_keys(layout, self.headings)
                line = self._respelt(line, layout)
                self._accept(layout, [line])
            except HitlboError as error:
                place = where or f"row {number}"
                self.faults += [Fault(number, fault.column, located(fault.message, place)) for fault in error.faults]
            else:
                self._add_line(line, layout, Grid([line]), where)

    def finish(self) -> Table:
        if self.faults:
            raise bad_rows(self.faults)
        if self.layouts:
            check_renames(self.layouts, self.headings)
        ignored = [title for layout in self.layouts for title in layout.ignored.values()]
        warnings = [warning for layout in self.layouts for warning in layout.warnings] + self.reader.warnings
        return Table(self.rows, list(dict.fromkeys(ignored)), list(dict.fromkeys(warnings)), self.tab)

    def _respelt(self, line: GridRow, layout: Layout, *, blanks: bool = False) -> GridRow:
        """Blanks get their meaning apart, once the rows that are no runs have gone."""
        cells = list(line.cells)
        for column in layout.columns:
            raw = line.at(column.position)
            if (meaning := self.spellings.meaning(column, raw)) is not raw and is_blank(raw) == blanks:
                cells += [None] * (column.position + 1 - len(cells))
                cells[column.position] = meaning
        return GridRow(line.number, cells)

    def _take_subheadings(self, block: Block, layout: Layout) -> None:
        numeric = [column.position for column in layout.columns if self.headings.takes_numbers(column.field)]
        declared = {unit for column in layout.columns for unit in self.headings.units(column.field)}

        def is_known(text: str) -> bool:
            return text in declared or is_unit(text)

        units, others = take_subheadings(block.lines, block.titles, numeric, is_known)
        units |= {position: unit for position, unit in block.units.items() if position in numeric}
        layout.warnings += map(skipped, others)
        layout.columns = [
            column._replace(stated=(*column.stated, units[column.position])) if column.position in units else column
            for column in layout.columns
        ]

    def _accept(self, layout: Layout, lines: Sequence[GridRow]) -> None:
        checks.check_units(layout, self.headings, self.campaign)
        layout.columns.sort(key=lambda column: _READING_ORDER.index(column.field.role))
        guess = next((column for column in layout.columns if column.is_guess), None)
        if guess and not checks.holds_our_ids(guess, layout, lines, self.reader):
            layout.columns.remove(guess)
            layout.ignored = dict(sorted((layout.ignored | {guess.position: guess.title}).items()))
        hints = near_misses(layout, lines, self.headings)
        layout.warnings += [hint for hint in hints if hint.facts["name"] not in self.fill.conditions]
        self.layouts.append(layout)

    def _add_line(self, line: GridRow, layout: Layout, grid: Grid, where: str | None = None) -> None:
        filled = [(column, raw) for column in layout.columns if not is_blank(raw := line.at(column.position))]
        if not filled:
            return
        row = replace(self.fill, where=where or f"row {line.number}", number=line.number, labels={}, readings={})
        row.conditions = dict(row.conditions)
        row.others = {title: raw for at, title in layout.ignored.items() if not is_blank(raw := line.at(at))}
        row.cells = {column.field.name: (column.title, line.at(column.position)) for column in layout.conditions}
        self._enter(row, [(column, raw) for column, raw in filled if not column.replicate], grid)
        row.note = _joined(layout.notes, line) or row.note
        further = []
        for replicate in sorted({column.replicate for column, _ in filled} - {0}):
            further.append(replace(row, conditions=dict(row.conditions), readings={}, unread=False))
            self._enter(further[-1], [(column, raw) for column, raw in filled if column.replicate == replicate], grid)
        for count, measured in enumerate([each for each in (row, *further) if each.readings] or [row]):
            measured.replicate = count
            self.rows.append(measured)
        if row.conditions and not self.campaign.earlier:
            self._check_lost_levels(row, line, layout)
        self.reader.warnings += checks.unread_formulas(row, line, layout, self.campaign)

    def _enter(self, row: Row, cells: Sequence[tuple[Column, object]], grid: Grid) -> None:
        refused = set()
        for column, raw in cells:
            if column.field.name in refused:
                continue
            try:
                if column.field.role == "reading" and (row.number, column.position) in grid.merged:
                    statement = "the cell is merged with the one above. Give each run a result of its own."
                    raise refusal(statement, "merged-result")
                self.reader.read(row, column, raw)
            except HitlboError as error:
                refused.add(column.field.name)
                message = located(error.message, row.where, column.title)
                message.facts |= {"heading": column.title, "cell": as_text(raw), "parameter": column.field.name}
                self.faults.append(Fault(row.number, column.field.column, message))

    def _check_lost_levels(self, row: Row, line: GridRow, layout: Layout) -> None:
        """pandas reads levels such as None and NA as blanks. A run with an id has its plan to fall back on."""
        settled = row.conditions.keys() | self.campaign.definition.inactive(row.conditions)
        for column in layout.conditions:
            raw = line.at(column.position)
            is_lost = isinstance(raw, float) and is_blank(raw) and column.field.name not in settled
            if lost := [word for word in (_BLANK_TO_PANDAS if is_lost else ()) if self.reader.is_level(column, word)]:
                advice = (
                    f"If pandas read the level {lost[0]!r} as a blank, give the file's path instead, "
                    "or read it with keep_default_na=False."
                )
                fault = row.fault(column.field.column, Message("the cell is blank.", "blank-level", advice))
                if isinstance(row.id, int) or row.well:
                    self.reader.warnings.append(fault.message)
                else:
                    self.faults.append(fault)


def _leave_out(block: Block) -> list[Message]:
    unwanted = {line.number: None for line in block.lines if any(map(is_left_out, line.cells))}
    block.lines = [line for line in block.lines if line.number not in unwanted]
    return [Message(f"Left out, as asked: row {listing(unwanted)}.", "rows-left-out")] if unwanted else []


def _joined(notes: Sequence[Column], line: GridRow) -> str:
    """A run has one note, so several columns, or a bare number, go under their headings. Blank if none needs one."""
    cells = [(column.title.strip(), cell) for column in notes if not is_blank(cell := line.at(column.position))]
    is_plain = [title.casefold().rstrip("s") in ("note", "comment", "remark") for title, _ in cells]
    if len(notes) == 1 and (all(is_plain) or not looks_numeric(cells[0][1])):
        return ""
    prefixes = ("" if plain else f"{title}: " for (title, _), plain in zip(cells, is_plain, strict=True))
    return "; ".join(prefix + as_text(cell).strip() for prefix, (_, cell) in zip(prefixes, cells, strict=True))


def _check_count(rows: Sequence[object], most: int) -> None:
    if len(rows) > most:
        raise too_large("The table", most, "rows")
