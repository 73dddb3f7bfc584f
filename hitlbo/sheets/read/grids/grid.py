"""The cells of one sheet, before anything is known about what they mean."""

from dataclasses import dataclass, field
from typing import NamedTuple

from hitlbo.errors import HitlboError, Message


class GridRow(NamedTuple):
    """A row that is not empty, with the number that Excel shows beside it."""

    number: int
    cells: list[object]

    def at(self, position: int) -> object:
        """The cell in a column. Rows often stop at their last value."""
        return self.cells[position] if position < len(self.cells) else None


@dataclass
class Grid:
    """A worksheet, or a text file split at one separator."""

    lines: list[GridRow]
    name: str = ""
    separator: str = ""
    merged: set[tuple[int, int]] = field(default_factory=set)  # (row number, column index) filled from the cell above
    warnings: list[str] = field(default_factory=list)


class NoTableError(HitlboError):
    """The file holds nothing that looks like the table wanted."""


def too_large(what: str, limit: int, unit: str) -> HitlboError:
    """The refusal of input past one of the stated limits."""
    statement = f"{what} is over the limit of {limit:,} {unit}. Copy only the runs into a new file."
    return HitlboError(Message(statement, "too-large"))
