"""What an export holds: sets of one value for each well, and curves made of such sets."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property, lru_cache
from typing import NamedTuple

from hitlbo.sheets.cells.text import as_text, is_blank, plain_text
from hitlbo.sheets.read.grids.grid import Grid, GridRow

_BANNER_LINES = 40


class WellCell(NamedTuple):
    """One cell, with the well as the sheet names it, the number of its row in the sheet, and its position there."""

    well: str
    raw: object
    row: int
    position: int


class Role(IntEnum):
    """In the order in which they are recommended."""

    RAW = 0
    CALCULATED = 1
    """Or recorded beside the readings, as a temperature is."""
    ASIDE = 2
    """Another view of the readings, such as a table of groups. It is never read unasked."""
    LAYOUT = 3
    """What was put in the wells. It is never read unasked."""
    MOMENT = 4
    """One time of a curve. It is never read unasked."""
    SUPERSEDED = 5
    """A wrong cut through a table that was also read rightly. It only holds its number."""


class Time(NamedTuple):
    value: float
    is_minutes: bool = True
    """False if the file gives no unit, as when it only counts the cycles."""


@dataclass(eq=False)
class Readout:
    """One value for each of some wells."""

    grid: Grid
    entries: list[WellCell]
    labels: list[str] = field(default_factory=list)
    """What stands in or beside it, such as its column's heading."""
    banner: list[str] = field(default_factory=list)
    """The lines above it, the nearest first."""
    doubts: list[str] = field(default_factory=list)
    """Warnings about numbers that look like part of it, and were not read."""
    header_lines: int = 0
    """How many of those of the banner belong to a header of several lines."""
    name: str | None = None
    """What it is called, where its layout says that better than the labels and the banner do."""
    plate: str = ""
    time: Time | None = None
    role: Role | None = None

    @cached_property
    def origin(self) -> tuple[int, int]:
        """Where its first value stands."""
        return next(((entry.row, entry.position) for entry in self.entries if not is_blank(entry.raw)), (0, 0))

    @property
    def is_filled(self) -> bool:
        return any(not is_blank(entry.raw) for entry in self.entries)


@dataclass(eq=False)
class Curves:
    """The same wells, read at several times."""

    moments: list[Readout]
    role: Role
    blanks: Sequence[str] = ()
    """Wells whose mean is to be taken off."""

    @property
    def times(self) -> list[float]:
        return [moment.time.value for moment in self.moments if moment.time]

    @property
    def is_in_minutes(self) -> bool:
        return all(moment.time and moment.time.is_minutes for moment in self.moments)


def banner_of(above: Sequence[GridRow], after: int, span: slice = slice(None)) -> list[str]:
    """The last of these lines as text, the nearest first, back to the row numbered `after`."""
    lines = [line for line in above[-_BANNER_LINES:] if line.number > after]
    texts = (" ".join(filter(None, map(text_of, line.cells[span]))) for line in reversed(lines))
    return list(filter(None, texts))


def text_of(cell: object) -> str:
    if type(cell) is str:
        return _plain(cell[:200])
    return "" if is_blank(cell) else plain_text(as_text(cell)[:200])


# The same wells and headings are looked at again and again.
_plain = lru_cache(maxsize=4096)(plain_text)
