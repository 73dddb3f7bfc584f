"""`read_plate`, and what each of a reader's cells means."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import Any

import pandas as pd

from hitlbo.errors import Fault, HitlboError, Message, warn
from hitlbo.plates.reader.choosing import choose
from hitlbo.plates.reader.readouts import Entry, Readout, find_readouts
from hitlbo.problem import values as check
from hitlbo.problem.names import listing
from hitlbo.problem.runs import Reading
from hitlbo.sheets.cells.numbers import Notation, doubt_about_points, looks_numeric, notation_of, parse_cell
from hitlbo.sheets.cells.text import Formula, is_blank, plain_text, says_no_value
from hitlbo.sheets.cells.wells import SIZES, read_well
from hitlbo.sheets.read.grids.files import is_file, read_grids
from hitlbo.sheets.read.grids.grid import Grid, NoTableError
from hitlbo.sheets.read.tables.blocks import frame_grid
from hitlbo.sheets.refusals import bad_rows, located, refusal

_OFF_SCALE = {
    ">": re.compile(r"#?(?:over(?:[ _-]?(?:flow|range|load))?|ovr?fl?w?|sat(?:urated)?\.?|> ?max|high|\+{2,})"),
    "<": re.compile(r"#?(?:under(?:[ _-]?(?:flow|range))?|< ?min|low)"),
}
_CELLS_SAMPLED = 48
_NOT_READ = re.compile(r"invalid|masked|empty|error|range\?|\*+")


def read_plate(
    file: Any,
    name: str,
    *,
    sheet: str | int | None = None,
    grid: str | int | None = None,
    decimal: str | None = None,
) -> pd.DataFrame:
    """Read a plate reader's xlsx or text export, for `tell`. Gives the columns `well` and `name`.

    It finds the lettered grid among the banners and settings, or else a list of wells. If there are several, the
    refusal lists them, and `grid` picks one by its number, from 1, or by words of its title. Empty wells are left
    out. An overflow becomes a bound such as ">3.91", at the plate's highest reading. `sheet` and `decimal` are as
    in `tell`.
    """
    name, declared = check.text(name, "The name of what was read"), Notation.declared(decimal)
    if name.casefold() == "well":
        raise HitlboError("The second argument names what was measured, such as 'yield'. It cannot be 'well'.")
    readouts = [readout for found in _grids(file, sheet) for readout in _with_readings(found)]
    if not readouts:
        statement = (
            "No readings of a plate were found. Give a grid with its row letters and column numbers, "
            "or a column of wells such as B7 beside a column of readings."
        )
        raise NoTableError(Message(statement, "no-grid"))
    values, warnings = _read(choose(readouts, name, grid), name, declared)
    for warning in warnings:
        warn(warning)
    return pd.DataFrame({"well": list(values), name: list(values.values())})


def _grids(file: Any, sheet: str | int | None) -> list[Grid]:
    if isinstance(file, pd.DataFrame):
        return [frame_grid(file)]
    if not is_file(file):
        raise HitlboError(f"read_plate takes the path of a reader's xlsx or CSV export, not {file!r:.60}.")
    return read_grids(file, sheet, lambda grid: max((len(each.entries) for each in _with_readings(grid)), default=0))


def _with_readings(grid: Grid) -> list[Readout]:
    """Exports also hold grids and columns of sample names."""

    def has_readings(readout: Readout) -> bool:
        filled = (entry.raw for entry in readout.entries if not is_blank(entry.raw) and not _is_unread(entry.raw))
        cells = list(islice(filled, _CELLS_SAMPLED))
        return 2 * sum(map(_is_reading, cells)) >= len(cells) > 0

    return list(filter(has_readings, find_readouts(grid)))


def _is_reading(raw: object) -> bool:
    is_bound = isinstance(raw, str) and looks_numeric(raw.lstrip("<>≤≥= "))
    return is_bound or looks_numeric(raw) or isinstance(raw, Formula) or _off_scale(raw) is not None


def _off_scale(raw: object) -> str | None:
    word = plain_text(raw).lower() if isinstance(raw, str) else ""
    return next((bound for bound, pattern in _OFF_SCALE.items() if pattern.fullmatch(word)), None)


def _is_unread(raw: object) -> bool:
    return says_no_value(raw) or (isinstance(raw, str) and _NOT_READ.fullmatch(raw.strip().lower()) is not None)


def _read(readout: Readout, name: str, declared: Notation) -> tuple[dict[str, float | str], list[str]]:
    entries = [entry for entry in readout.entries if not is_blank(entry.raw)]
    if len(entries) > max(SIZES):
        statement = f"The list has {len(entries):,} readings, and no plate has over {max(SIZES):,} wells."
        raise refusal(f"{statement} Keep one reading for each well.", "well-twice")
    cells = [entry.raw for entry in entries]
    notation = declared if declared.decimal_marks else notation_of(cells)
    doubt = None if notation.decimal_marks else doubt_about_points(cells, readout.grid.separator)
    warnings = [*readout.grid.warnings, *filter(None, [doubt])]
    for heading in readout.cut_off:
        statement = f"The numbers headed {heading!r} were not read, since that is not the grid's next row or column."
        warnings.append(Message(f"{statement} Check its letters and numbers.", "read-as-blank"))
    wells = _parse(entries, name, notation)
    if unread := [well for well, reading in wells.items() if reading is None]:
        warnings.append(Message(f"The reader gave no number for {listing(unread)}, left out.", "read-as-blank"))
    numbers = [reading.value for reading in wells.values() if isinstance(reading, Reading)]
    for bound, end, side in ((">", max, "above"), ("<", min, "below")):
        if beyond := [well for well, reading in wells.items() if reading == bound]:
            if not numbers:
                raise refusal("Every well is off the reader's scale. Read the plate again at another gain.", "overflow")
            wells |= dict.fromkeys(beyond, Reading(end(numbers), bound=bound))
            statement = (
                f"The reader was off its scale in {listing(beyond)}. That is kept as {wells[beyond[0]]}: "
                f"{side} every reading on the plate."
            )
            warnings.append(Message(statement, "overflow", wells=beyond))
    read = {well: reading for well, reading in wells.items() if isinstance(reading, Reading)}
    return {well: cell.value if cell == Reading(cell.value) else str(cell) for well, cell in read.items()}, warnings


def _parse(entries: Sequence[Entry], name: str, notation: Notation) -> dict[str, Reading | str | None]:
    """Each well's reading, the side on which it is off the scale, or None."""
    wells: dict[str, Reading | str | None] = {}
    faults = []
    for typed, raw, row in entries:
        try:
            if (well := read_well(typed)) in wells:
                raise refusal("the well is listed twice. Keep one reading for each well.", "well-twice")
            wells[well] = _off_scale(raw)
            if wells[well] is None and not _is_unread(raw):
                wells[well] = Reading(*parse_cell(raw, None, notation)[0])
        except HitlboError as error:
            place = f"row {row}, well {typed}" if row else f"well {typed}"
            faults.append(Fault(row, name, located(error.message, place)))
    if faults:
        raise bad_rows(faults)
    return wells
