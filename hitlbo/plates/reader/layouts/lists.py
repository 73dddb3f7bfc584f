"""Readings listed by well: down a column, or under wells as headings."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import zip_longest

from hitlbo.limits import MAX_SHEET_CELLS
from hitlbo.plates.reader.cells import has_readings, is_from_reader
from hitlbo.plates.reader.layouts.grids import lettered
from hitlbo.plates.reader.layouts.headers import WELL_HEADING, headings_of, lines_above
from hitlbo.plates.reader.readouts import Readout, WellCell, banner_of, text_of
from hitlbo.plates.reader.times import heads_cycles, heads_times, time_in
from hitlbo.sheets.cells.numbers import looks_numeric, notation_of
from hitlbo.sheets.cells.text import is_blank
from hitlbo.sheets.cells.wells import parse_row, parse_well
from hitlbo.sheets.read.grids.grid import Grid, GridRow
from hitlbo.sheets.read.tables.blocks import starts_as_summary

_ROW_HEADING = re.compile(r"(?:well[ _]?)?row")
_COLUMN_HEADING = re.compile(r"(?:well[ _]?)?col(?:umn)?")
_PLATE_HEADING = re.compile(r"plate(?:[ _]?(?:id|name|number|no\.?|barcode))?|barcode")
_COUNTER_HEADING = re.compile(r"id|#|no\.?|(?:well[ _]?)?(?:index|number|row|col|column)")
_CHANNEL_HEADING = re.compile(r"label|channel|read|filter|wavelength.*")
_CELLS_SAMPLED = 12
# A quick look before a slow one: nearly every cell of a large export is a number.
_is_well = lru_cache(maxsize=4096)(lambda text: parse_well(text) is not None)
_STARTS_AS_WELL = re.compile(r"[^\d-]").match


def listed(grid: Grid, taken: Collection[int] = (), *, by_any_header: bool = False) -> Iterator[Readout]:
    """The wells' column is looked for in the nearest line of the header or, `by_any_header`, in all of them."""
    start = previous_end = 0
    while start < len(grid.lines):
        line = grid.lines[start]
        if line.number in taken or not any(
            isinstance(c, str) and len(c) < 8 and _STARTS_AS_WELL(c) for c in line.cells
        ):
            start += 1
            continue
        above, wells = lines_above(grid.lines, start, previous_end), _wells_in(line)
        headers = [each.cells for each in reversed(above if by_any_header else above[-1:])] or [[]]
        located = ((header, _well_columns(line, wells, header)) for header in headers)
        header, places = next((pair for pair in located if pair[1]), ([], ()))
        names = _wells_down(grid.lines, start, places) if places else []
        end = start + max(len(names), 1)
        lines = grid.lines[start:end]
        is_headed = bool(places) and places[0] < len(header) and "well" in text_of(header[places[0]]).casefold()
        if places and (is_headed or 2 * sum(map(_is_well, names)) > len(lines) > 1):
            found = _List(grid, lines, names, places, header, above)
            banner, further = banner_of(grid.lines[: max(start - 1, 0)], previous_end), max(found.header_lines - 1, 0)
            yield from (replace(readout, banner=banner, header_lines=further) for readout in found.readouts())
            start, previous_end = end, lines[-1].number
        else:
            start = end


def across(grid: Grid, taken: Collection[int]) -> Iterator[Readout]:
    """Each table with wells as its headings. `taken` are the numbers of rows that are read already."""
    previous_end = 0
    for index, line in enumerate(grid.lines):
        if line.number > previous_end and line.number not in taken and (wells := wells_along(line)):
            table, banner = (
                [line, *_body(grid.lines[index + 1 :], list(wells), taken)],
                banner_of(grid.lines[:index], previous_end),
            )
            for readout in listed(_turned(table)) if len(table) > 1 and _fits(table) else ():
                yield _turned_back(readout, table, grid, banner)
            previous_end = table[-1].number


def sideways(grid: Grid) -> list[Readout]:
    """All below the first line of letters or wells, turned as one table."""
    for index, line in enumerate(grid.lines):
        names = [cell for cell in line.cells if isinstance(cell, str) and _STARTS_AS_WELL(cell)]
        kinds = Counter("well" if parse_well(cell) else parse_row(cell) is not None for cell in names)
        if max(kinds["well"], kinds[True]) >= 2:
            table = grid.lines[index:]
            turned = _turned(table) if _fits(table) else Grid([])
            return [_turned_back(readout, table, grid, []) for readout in (*lettered(turned), *listed(turned))]
    return []


def wells_along(line: GridRow) -> dict[int, str]:
    """By position, the wells that head a table. Empty for any other line."""
    wells = {at: text_of(line.cells[at]) for at in _wells_in(line)}
    others = sum(not is_blank(cell) for cell in line.cells[min(wells, default=len(line.cells)) :]) - len(wells)
    return wells if len(wells) > max(others, 1) else {}


class _List:
    def __init__(
        self,
        grid: Grid,
        lines: list[GridRow],
        wells: list[str],
        places: tuple[int, ...],
        header: Sequence[object],
        above: list[GridRow],
    ) -> None:
        self._grid, self._lines = grid, lines
        self._well_at = {line.number: well for line, well in zip(lines, wells, strict=True)}
        self._titles = [text_of(cell) for cell in header]
        headings = [title.casefold() for title in self._titles]
        self._plates, self._channels = _headed(headings, _PLATE_HEADING)[:1], _headed(headings, _CHANNEL_HEADING)
        self._clocks = [at for heads in (heads_times, heads_cycles) for at, text in enumerate(headings) if heads(text)]
        skipped = {*places, *self._plates, *_headed(headings, _COUNTER_HEADING)}
        self._positions = [at for at in range(max(len(line.cells) for line in lines)) if at not in skipped]
        filled = [at for at in self._positions if any(not is_blank(line.at(at)) for line in lines)]
        self._notation = notation_of(
            [cell for line in (*above, *lines[:_CELLS_SAMPLED]) for cell in line.cells[:_CELLS_SAMPLED]]
        )
        self._headings, self.header_lines = headings_of(above, filled, self._notation)

    def readouts(self) -> Iterator[Readout]:
        by_plate = self._split(self._lines, self._plates)
        for plate, lines in by_plate.items():
            wells = [self._well_at[line.number] for line in lines]
            labels = [plate] if len(by_plate) > 1 else []
            if (self._clocks or self._channels) and 2 * len(set(wells)) <= len(wells):
                yield from self._stacked(lines, labels)
                continue
            yield from self._side_by_side(lines, labels, wells)

    def _side_by_side(self, lines: list[GridRow], labels: list[str], wells: list[str]) -> Iterator[Readout]:
        columns = {position: self._column(lines, position, labels, wells) for position in self._headings}
        timed = [position for position, heading in self._headings.items() if heading.time]
        lost = [at for at, column in columns.items() if len(timed) > 1 and at not in timed and has_readings(column)]
        # What follows a curve is often the instrument's own slope, under a name of its own.
        lost = [
            at
            for at in lost
            if timed[0] < at < timed[-1] or self._headings[at].name in ("", self._headings[timed[0]].name)
        ]
        doubt = f"{len(lost)} of the sets of readings in this table have no time that can be read, and were left out."
        for position, (name, time) in self._headings.items():
            full = name and " ".join([name, *labels])
            yield replace(columns[position], name=full, time=time, doubts=[doubt] if lost and time else [])

    def _stacked(self, lines: list[GridRow], labels: list[str]) -> Iterator[Readout]:
        """A long list, in which a well comes again for each time or channel."""
        for channel, own in self._split(lines, self._channels).items():
            rounds: dict[int, list[GridRow]] = defaultdict(list)
            seen: Counter[str] = Counter()
            for line in own:
                seen[well := self._well_at[line.number]] += 1
                rounds[seen[well] if self._clocks else 0].append(line)
            clock = self._clocks[0] if self._clocks else None
            by_time = rounds if clock is None else self._by_time(own, rounds, clock)
            for position in [at for at in self._headings if at not in (*self._clocks, *self._channels)]:
                for members in by_time.values():
                    readout = self._column(
                        members, position, [*labels, channel], [self._well_at[m.number] for m in members]
                    )
                    time = None if clock is None else time_in(members[0].at(clock), self._titles[clock], self._notation)
                    yield replace(readout, name=" ".join(readout.labels), time=time)

    @staticmethod
    def _by_time(lines: list[GridRow], rounds: dict[int, list[GridRow]], clock: int) -> dict[object, list[GridRow]]:
        """By the time itself where wells share it, so that one missing line shifts nothing. Otherwise by round."""
        times: dict[object, list[GridRow]] = defaultdict(list)
        for line in lines:
            times[line.at(clock)].append(line)
        return times if len(times) <= 2 * len(rounds) else dict(rounds.items())

    def _split(self, lines: list[GridRow], positions: Sequence[int]) -> dict[str, list[GridRow]]:
        if not positions:
            return {"": lines}
        groups: dict[str, list[GridRow]] = defaultdict(list)
        for line in lines:
            groups[" ".join(f"{self._titles[at]} {text_of(line.at(at))}" for at in positions)].append(line)
        return groups

    def _column(self, lines: list[GridRow], position: int, more: list[str], wells: list[str]) -> Readout:
        entries = [
            WellCell(well, line.at(position), line.number, position) for well, line in zip(wells, lines, strict=True)
        ]
        return Readout(self._grid, entries, list(filter(None, [*self._titles[position : position + 1], *more])))


def _wells_in(line: GridRow) -> list[int]:
    words = ((at, cell) for at, cell in enumerate(line.cells) if isinstance(cell, str) and _STARTS_AS_WELL(cell))
    return [at for at, cell in words if len(cell) < 8 and parse_well(cell)]


def _well_columns(line: GridRow, wells: list[int], header: Sequence[object]) -> tuple[int, ...]:
    """The column of wells, or those of their rows and columns. Samples called S1 and S2 also look like wells."""
    if named := [at for at in wells if at < len(header) and WELL_HEADING.fullmatch(text_of(header[at]).casefold())]:
        return (named[0],)
    headings = [text_of(cell).casefold() if isinstance(cell, str) and cell[:1].isalpha() else "" for cell in header]
    apart = (*_headed(headings, _ROW_HEADING)[:1], *_headed(headings, _COLUMN_HEADING)[:1])
    if len(apart) == 2 and parse_well(_well(line, apart)):
        return apart
    return tuple(wells) if len(wells) == 1 else ()


def _wells_down(lines: Sequence[GridRow], start: int, places: tuple[int, ...]) -> list[str]:
    """The well of each line of the list that starts here."""
    wells = [_well(lines[start], places)]
    for index in range(start + 1, len(lines)):
        well = _well(lines[index], places)
        if not _is_well(well) and not _is_mistyped(well, lines[index], lines[index - 1]):
            break
        wells.append(well)
    return wells


def _is_mistyped(well: str, line: GridRow, above: GridRow) -> bool:
    """A mistyped well stays in the list, to be refused. A footer or the next list's header ends it."""
    is_adjacent = line.number == above.number + 1 and any(map(looks_numeric, line.cells))
    return is_adjacent and any(map(str.isdigit, well)) and not starts_as_summary(line)


def _body(lines: Sequence[GridRow], positions: list[int], taken: Collection[int]) -> Iterator[GridRow]:
    """The lines under a header of wells. Names of samples may come first, and a time may have no readings."""
    has_begun = False
    for line in lines:
        cells = [cell for position in positions if not is_blank(cell := line.at(position))][:_CELLS_SAMPLED]
        has_values = 2 * sum(map(is_from_reader, cells)) > len(cells)
        is_idle = not cells and any(time_in(cell) for cell in line.cells[:2])
        if line.number in taken or wells_along(line) or not (has_values or is_idle or (cells and not has_begun)):
            return
        has_begun |= has_values
        yield line


def _fits(table: Sequence[GridRow]) -> bool:
    return len(table) * max(len(line.cells) for line in table) <= MAX_SHEET_CELLS


def _turned(table: Sequence[GridRow]) -> Grid:
    columns = zip_longest(*(line.cells for line in table))
    return Grid([GridRow(number, list(cells)) for number, cells in enumerate(columns, start=1)])


def _turned_back(readout: Readout, table: Sequence[GridRow], grid: Grid, banner: list[str]) -> Readout:
    entries = [
        WellCell(well, raw, table[min(at, len(table) - 1)].number, row - 1) for well, raw, row, at in readout.entries
    ]
    return replace(readout, grid=grid, entries=entries, banner=banner, doubts=[], header_lines=0)


def _headed(headings: Sequence[str], pattern: re.Pattern[str]) -> list[int]:
    return [position for position, heading in enumerate(headings) if heading and pattern.fullmatch(heading)]


def _well(line: GridRow, places: Sequence[int]) -> str:
    return text_of(line.at(places[0])) + (text_of(line.at(places[1])) if len(places) > 1 else "")
