"""What each of a reader's cells means."""

import re
from collections.abc import Sequence
from itertools import islice

from hitlbo.errors import Fault, HitlboError, Message
from hitlbo.plates.reader.readouts import Readout, WellCell, text_of
from hitlbo.problem.runs import Reading
from hitlbo.sheets.cells.numbers import NumberNotation, doubt_about_points, looks_numeric, notation_of, parse_cell
from hitlbo.sheets.cells.text import Formula, is_blank, plain_text, says_no_value
from hitlbo.sheets.cells.wells import SIZES, read_well
from hitlbo.sheets.read.grids.grid import Grid
from hitlbo.sheets.refusals import bad_rows, located, refusal

Meaning = float | Reading | str | None
"""A plain number, one with a bound or an error bar, the side on which it is off the scale, or None if unread."""

_OFF_SCALE = {
    ">": re.compile(r"#?(?:over(?:[ _-]?(?:flow|range|load))?|ovr?fl?w?|sat(?:urated)?\.?|> ?max|high|\+{2,})"),
    "<": re.compile(r"#?(?:under(?:[ _-]?(?:flow|range))?|< ?min|low)"),
}
# Gen5 puts a value that the person has masked between asterisks.
_NOT_READ = re.compile(r"invalid|masked|missed|empty|#?err(?:or)?|no ?fit|(?:range|path|fit|limits?)[?+-]|\*+|\*.+\*")
_PLAIN_NUMBER = {mark: re.compile(rf"-?[0-9]{{1,30}}(?:[{mark}][0-9]{{1,30}})?") for mark in ".,"}
_SURELY_FINITE = 1e30
_CELLS_SAMPLED, _CELLS_FOR_NOTATION = 48, 3_000
# Gen5 and SoftMax Pro start so, and never group thousands.
_UNGROUPED_START = re.compile(r"Software Version|##BLOCKS")


def has_readings(readout: Readout) -> bool:
    """Exports also hold grids and columns of sample names."""
    filled = (entry.raw for entry in readout.entries if not is_blank(entry.raw))
    cells = list(islice((raw for raw in filled if _is_plain(raw) or not _is_unread(raw)), _CELLS_SAMPLED))
    return 2 * sum(map(is_reading, cells)) >= len(cells) > 0


def is_reading(raw: object) -> bool:
    if _is_plain(raw):
        return True
    is_bound = isinstance(raw, str) and looks_numeric(raw.lstrip("<>≤≥= "))
    return is_bound or looks_numeric(raw) or isinstance(raw, Formula) or _off_scale(raw) is not None


def is_from_reader(raw: object) -> bool:
    """A reading, or a word in its place."""
    return is_reading(raw) or _is_unread(raw)


def meanings(
    readouts: Sequence[Readout], name: str, declared: NumberNotation
) -> tuple[list[dict[str, Meaning]], list[str]]:
    """What each holds for each well, and warnings."""
    filled = [[entry for entry in readout.entries if not is_blank(entry.raw)] for readout in readouts]
    if (most := max(map(len, filled))) > max(SIZES):
        statement = f"The list has {most:,} readings, and no plate has over {max(SIZES):,} wells."
        raise refusal(f"{statement} Keep one reading for each well.", "well-twice")
    grid, cells = readouts[0].grid, [entry.raw for entries in filled for entry in entries]
    sample = cells[:: 1 + len(cells) // _CELLS_FOR_NOTATION]
    notation = declared if declared.decimal_marks else notation_of(sample)
    doubt = None if notation.decimal_marks or _is_ungrouped(grid) else doubt_about_points(sample, grid.separator)
    warnings = [*grid.warnings, *filter(None, [doubt])]
    warnings += [Message(text, "read-as-blank") for text in dict.fromkeys(d for each in readouts for d in each.doubts)]
    reader = _WellReader(name, notation)
    return [reader.wells(entries) for entries in filled], warnings


class _WellReader:
    def __init__(self, name: str, notation: NumberNotation) -> None:
        self._name, self._notation = name, notation
        self._plain = _PLAIN_NUMBER["," if notation.decimal_marks == {","} else "."]
        self._spelling: dict[str, str] = {}

    def wells(self, entries: Sequence[WellCell]) -> dict[str, Meaning]:
        wells: dict[str, Meaning] = {}
        faults = []
        for typed, raw, row, _ in entries:
            try:
                well = self._spelling.get(typed) or self._spelling.setdefault(typed, read_well(typed))
                if well in wells:
                    raise refusal("the well is listed twice. Keep one reading for each well.", "well-twice")
                wells[well] = self._meaning(raw)
            except HitlboError as error:
                place = f"row {row}, well {typed}" if row else f"well {typed}"
                faults.append(Fault(row, self._name, located(error.message, place)))
        if faults:
            raise bad_rows(faults)
        return wells

    def _meaning(self, raw: object) -> Meaning:
        # Curves have a hundred thousand cells, nearly all of them plain.
        if type(raw) is str and self._plain.fullmatch(raw):
            return float(raw.replace(",", "."))
        if type(raw) is float and abs(raw) < _SURELY_FINITE:
            return raw
        if (side := _off_scale(raw)) or _is_unread(raw):
            return side
        cell = parse_cell(raw, None, self._notation)[0]
        return Reading(*cell) if cell.bound or cell.error is not None else cell.value


def _is_ungrouped(grid: Grid) -> bool:
    return grid.separator == "\t" and bool(_UNGROUPED_START.match(text_of(grid.lines[0].at(0))))


def _is_plain(raw: object) -> bool:
    return type(raw) is float or (type(raw) is str and _PLAIN_NUMBER["."].fullmatch(raw) is not None)


def _off_scale(raw: object) -> str | None:
    if not isinstance(raw, str):
        return None
    return next((bound for bound, pattern in _OFF_SCALE.items() if pattern.fullmatch(plain_text(raw).lower())), None)


def _is_unread(raw: object) -> bool:
    return says_no_value(raw) or (isinstance(raw, str) and _NOT_READ.fullmatch(raw.strip().lower()) is not None)
