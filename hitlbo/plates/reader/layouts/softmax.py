"""SoftMax Pro's text export: blocks that start with "Plate:" or "Group:", and end with "~End"."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from hitlbo.plates.reader.layouts.grids import entries_of
from hitlbo.plates.reader.layouts.lists import wells_along
from hitlbo.plates.reader.readouts import Readout, Role, Time, WellCell, text_of
from hitlbo.plates.reader.times import time_in
from hitlbo.sheets.cells.text import is_blank
from hitlbo.sheets.cells.wells import SIZES
from hitlbo.sheets.read.grids.grid import Grid, GridRow
from hitlbo.sheets.read.tables.plates import runs_of_numbers

_DATA_TYPES = ("raw", "reduced", "both")
# The places of fields in a plate's first line, counted from its data type. The first row and the number of rows come
# sooner for absorbance than for other modes.
_INTERVAL, _WAVELENGTHS, _WELLS = 4, 9, 12
_FIRST_ROW = {"absorbance": 13, "fluorescence": 22}
_FIRST_ROW_OTHERWISE = 23
_LAYOUT_COLUMN = re.compile(r"sample ?#?|conc\w*|dilution.*|.*standard ?value", re.I)


class SoftMaxBlock(NamedTuple):
    kind: str
    name: str
    lines: list[GridRow]
    """With its first."""

    def holds(self, readout: Readout) -> bool:
        return self.lines[0].number <= readout.origin[0] <= self.lines[-1].number


def blocks_of(grid: Grid) -> list[SoftMaxBlock]:
    blocks: list[SoftMaxBlock] = []
    is_open = has_ends = False
    for line in grid.lines:
        first = text_of(line.at(0)) or text_of(next((cell for cell in line.cells if not is_blank(cell)), None))
        kind, _, name = (
            first.partition(":") if first.casefold().startswith(("plate:", "group:", "~end")) else ("", "", "")
        )
        kind, fields = kind.casefold(), [text for cell in line.cells if kind and (text := text_of(cell))]
        if kind == "group" or (kind == "plate" and {"plateformat", "timeformat"} & set(map(str.casefold, fields))):
            blocks.append(SoftMaxBlock(kind, name.strip() or "".join(fields[1:2]), [line]))
            is_open = True
        elif kind.startswith("~end"):
            is_open, has_ends = False, True
        elif is_open:
            blocks[-1].lines.append(line)
    return blocks if has_ends or any(block.kind == "plate" for block in blocks) else []


def name_in_group(readout: Readout, group: SoftMaxBlock, *, has_plates: bool) -> None:
    """A group's table holds what the protocol worked out for some wells, beside what was put in them."""
    label = " ".join(readout.labels)
    role = Role.ASIDE if has_plates else Role.CALCULATED
    readout.name = f"group {group.name}, {label}"
    readout.role = Role.LAYOUT if _LAYOUT_COLUMN.fullmatch(label) else role


class Plate:
    """A plate's block: its raw readings at each wavelength and time, and then the reduced ones."""

    def __init__(self, grid: Grid, block: SoftMaxBlock) -> None:
        self._grid, self._block = grid, block
        fields = [text_of(cell).casefold() for cell in block.lines[0].cells]
        self._left = next(at for at, field in enumerate(fields) if field)
        start = next((at for at in range(self._left + 5, len(fields)) if fields[at] in _DATA_TYPES), len(fields))
        self._is_kinetic, self._is_spectrum = (
            "kinetic" in fields[self._left + 2 :],
            "spectrum" in fields[self._left + 2 :],
        )
        self._is_by_well = "timeformat" in fields
        self._fields = fields[start:]
        self._first_row = next((at for mode, at in _FIRST_ROW.items() if mode in fields), _FIRST_ROW_OTHERWISE)

    def readouts(self) -> list[Readout]:
        found = []
        for header, lines in self._tables():
            is_raw = self._field(0) != "reduced" and any(
                text_of(c).casefold().startswith("temp") for c in header.cells[:4]
            )
            for channel, stamp, entries in (self._by_well if self._is_by_well else self._as_plate)(header, lines):
                readout = Readout(self._grid, entries, name="reduced", plate=self._block.name, role=Role.CALCULATED)
                if is_raw:
                    readout.name, readout.role = self._name(channel, stamp), Role.RAW
                    readout.time = time_in(stamp, "mm:ss") if self._is_kinetic else None
                found.append(readout)
        self._mend_hours(found)
        return found

    def _tables(self) -> Iterator[tuple[GridRow, list[GridRow]]]:
        lines = self._block.lines[1:]
        if self._is_by_well:
            starts = [at for at, line in enumerate(lines) if wells_along(line)]
        else:
            columns = list(next(runs_of_numbers(lines[0]), {})) if lines else []
            starts = [
                at for at, line in enumerate(lines) if columns and all(line.at(c) == lines[0].at(c) for c in columns)
            ]
        for start, end in pairwise([*starts, len(lines)]):
            yield lines[start], lines[start + 1 : end]

    def _by_well(self, header: GridRow, lines: list[GridRow]) -> Iterator[tuple[int, object, list[WellCell]]]:
        """The wavelengths follow one another, each with a line for every time."""
        wells, channel = wells_along(header), 0
        stamps: set[str] = set()
        for line in lines:
            stamp = line.at(self._left)
            if text_of(stamp) in stamps:
                channel, stamps = channel + 1, set()
            stamps.add(text_of(stamp))
            yield channel, stamp, [WellCell(well, line.at(at), line.number, at) for at, well in wells.items()]

    def _as_plate(self, header: GridRow, lines: list[GridRow]) -> Iterator[tuple[int, object, list[WellCell]]]:
        """The wavelengths stand side by side. The times follow one another, each given on the first of its lines."""
        channels = list(runs_of_numbers(header))
        starts = [at for at, line in enumerate(lines) if not at or not is_blank(line.at(self._left))]
        lead = lines[0].number - header.number - 1 if lines else 0
        for start, end in pairwise([*starts, len(lines)]):
            rows = self._rows(lines[start:end], lines[start].number - lead, channels)
            for channel, columns in enumerate(channels):
                yield channel, lines[start].at(self._left), entries_of(rows, columns)

    def _rows(self, lines: list[GridRow], top: int, channels: Sequence[dict[int, int]]) -> list[tuple[int, GridRow]]:
        """An unread row is an empty line, which may have been lost since. None if the rows cannot be told."""
        widths = {columns: rows for rows, columns in SIZES.values()}
        height = SIZES.get(self._number(_WELLS), (widths.get(len(channels[0]), 0),))[0]
        if len(lines) == height:
            return list(enumerate(lines))
        read = [line for line in lines if any(not is_blank(cell) for cell in line.cells[min(channels[0]) :])]
        first, count = self._number(self._first_row) - 1, self._number(self._first_row + 1)
        if len(read) == count and 0 <= first <= height - count:
            return list(enumerate(read, start=first))
        rows = [(line.number - top, line) for line in read]
        return rows if all(row < height for row, _ in rows) else []

    def _name(self, channel: int, stamp: object) -> str:
        if not self._is_kinetic and text_of(stamp):
            return f"raw {text_of(stamp)} nm" if self._is_spectrum else f"raw point {text_of(stamp)}"
        wavelengths = self._field(_WAVELENGTHS).split()
        wavelength = wavelengths[channel] if channel < len(wavelengths) else ""
        number = f" (Lm{channel + 1})" if wavelengths.count(wavelength) != 1 and (channel or wavelength) else ""
        return f"raw {wavelength} nm{number}" if wavelength.strip("0") else f"raw{number}"

    def _mend_hours(self, found: list[Readout]) -> None:
        """Excel takes 0:30 for half an hour. The interval in the plate's first line shows when that has happened."""
        times = sorted({readout.time.value for readout in found if readout.time})
        interval = self._number(_INTERVAL) / 60
        if len(times) > 1 and interval and median(b - a for a, b in pairwise(times)) > 30 * interval:
            counts: dict[str | None, int] = {}
            for readout in (readout for readout in found if readout.time):
                counts[readout.name] = counts.get(readout.name, -1) + 1
                readout.time = Time(counts[readout.name] * interval)

    def _field(self, place: int) -> str:
        return "".join(self._fields[place : place + 1])

    def _number(self, place: int) -> int:
        with suppress(ValueError, OverflowError):
            return round(float(self._field(place).replace(",", ".")))
        return 0
