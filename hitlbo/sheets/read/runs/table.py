"""What was read: rows in the campaign's own names, units and levels."""

from dataclasses import dataclass, field
from typing import Any

from hitlbo.sheets.cells.numbers import Cell


@dataclass
class Row:
    """What one row says. Blank cells are left out."""

    where: str
    id: int | str | None = None
    label: str | None = None
    batch: str | None = None
    source: str | None = None
    status: str | None = None
    note: str | None = None
    conditions: dict[str, Any] = field(default_factory=dict)
    readings: dict[str, Cell] = field(default_factory=dict)
    labels: dict[str, Any] = field(default_factory=dict)
    unread: bool = False
    """Whether an objective's cell held n.d., #DIV/0! or the like: the run was done, but gave no number."""

    @property
    def own_name(self) -> str | None:
        """What the lab calls the run, if the id is not one that hitlbo issued."""
        return self.label or (None if self.id is None else str(self.id))


@dataclass
class Table:
    """The rows that say something, the headings of the columns that were not read, and what deserves a look."""

    rows: list[Row]
    ignored: list[str]
    warnings: list[str]
