"""The lines above a list of wells, which give each column a name and often a time."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from hitlbo.plates.reader.readouts import Time, text_of
from hitlbo.plates.reader.times import heads_cycles, heads_times, split_time, time_in
from hitlbo.sheets.cells.numbers import NumberNotation, looks_numeric
from hitlbo.sheets.read.grids.grid import GridRow

WELL_HEADING = re.compile(r"(?:dest(?:ination)?[ _])?(?:wells?(?:[ _]?(?:pos(?:ition)?s?|name))?|pos(?:ition)?)")
# Gen5 writes "T° 600", and its degree sign often arrives as something else.
_TEMPERATURE_HEADING = re.compile(r"temp(?:erature|\b).*|t[^ -~].*|t\?.*", re.I)
_WAVELENGTH_HEADING = re.compile(r"wavel(?:ength|\.).*", re.I)
_TEMPERATURE = re.compile(r"-?\d+(?:[.,]\d+)? ?\w?[^\w\s] ?C")
_MOST_LINES = 6
_CELLS_SAMPLED = 8


class ListHeading(NamedTuple):
    name: str | None
    """None if a single line heads the column, and says nothing of a time."""
    time: Time | None


class _HeaderLine:
    def __init__(self, line: GridRow, positions: Sequence[int]) -> None:
        self.line = line
        self.is_filled = 2 * sum(bool(text_of(line.at(position))) for position in positions) > len(positions)
        texts = [text_of(cell) for cell in line.cells[: max(positions, default=0)]]
        # MARS puts the word "Time" in its column of contents, beside that of the wells.
        self.kind = next(filter(None, map(_kind_headed, texts)), "") if self._has_no_words(positions) else ""
        self.heading = next((text for text in texts if _kind_headed(text)), "")
        sample = [cell for position in positions if text_of(cell := line.at(position))][-_CELLS_SAMPLED:]
        if not self.kind and sample and 2 * sum(bool(time_in(cell)) for cell in sample) > len(sample):
            self.kind = "time"
        elif not self.kind and sample and all(_TEMPERATURE.fullmatch(text_of(cell)) for cell in sample):
            self.kind = "temperature"

    def _has_no_words(self, positions: Sequence[int]) -> bool:
        """In the header "Well, Time, OD", the word Time heads a column and not the line."""
        last = self.line.at(positions[-1]) if positions else None
        return not text_of(last) or looks_numeric(last) or time_in(last) is not None


def lines_above(lines: Sequence[GridRow], start: int, after: int) -> list[GridRow]:
    """Those that adjoin the line at `start`, from the top, back to the row numbered `after`."""
    above = [line for line in lines[max(start - _MOST_LINES, 0) : start] if line.number > after]
    return [line for at, line in enumerate(above) if above[-1].number - line.number == len(above) - 1 - at]


def headings_of(
    above: Sequence[GridRow], positions: Sequence[int], notation: NumberNotation
) -> tuple[dict[int, ListHeading], int]:
    """The heading at each position, and how many of the lines `above` the header takes."""
    header = _header([_HeaderLine(line, positions) for line in above])
    headings, carried = {}, ""
    for position in positions:
        name, time = _heading(header, position, notation)
        # A name that spans the columns of a curve may stand over the first alone.
        carried = name or (carried if time else "")
        is_named = time or len(header) > 1 or any(line.kind for line in header)
        headings[position] = ListHeading(carried if is_named else None, time)
    return headings, len(header)


def _header(above: list[_HeaderLine]) -> list[_HeaderLine]:
    """From the highest line of times, temperatures or the like, or from a line of names just over that."""
    top = next((at for at, line in enumerate(above) if line.kind and line.is_filled), None)
    if top is None:
        return above[-1:]
    if top and (above[top - 1].is_filled or any("well" in text_of(c).casefold() for c in above[top - 1].line.cells)):
        top -= 1
    return above[top:]


def _heading(header: Sequence[_HeaderLine], position: int, notation: NumberNotation) -> tuple[str, Time | None]:
    words, times = [], []
    for each in header:
        cell = each.line.at(position)
        if each.kind in ("time", "cycle") and (time := time_in(cell, each.heading, notation)):
            times.append((each.kind == "cycle", time))
        elif each.kind == "wavelength" and looks_numeric(cell):
            words.append(f"{text_of(cell).removesuffix('nm').strip()} nm")
        elif not each.kind and not (len(header) > 1 and looks_numeric(cell) and each is not header[0]):
            text, time = split_time(text_of(cell), is_heading=True)
            words.append(text)
            times += [(False, time)] if time else []
    # A cycle's number stands in only where no line gives the times.
    times = [pair for pair in times if not pair[0]] if any(each.kind == "time" for each in header) else times
    return " ".join(filter(None, words)), min(times)[1] if times else None


def _kind_headed(text: str) -> str:
    kinds = {
        "time": heads_times(text),
        "cycle": heads_cycles(text),
        "temperature": _TEMPERATURE_HEADING.fullmatch(text),
        "wavelength": _WAVELENGTH_HEADING.fullmatch(text),
    }
    return next((kind for kind, heads in kinds.items() if heads), "")
