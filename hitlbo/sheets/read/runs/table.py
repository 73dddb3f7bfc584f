"""What was read: rows in the campaign's own names, units and levels."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from hitlbo.errors import Fault
from hitlbo.sheets.cells.numbers import Cell
from hitlbo.sheets.refusals import fault_at


class NamedRows(dict[str, Mapping[str, Any]]):
    """Rows typed into a form, under the names by which refusals and warnings call them, such as "run 3".

    `beside` has, for each row that is a cheap source's reading of a waiting run, the id of that run.
    """

    def __init__(self, rows: Mapping[str, Mapping[str, Any]] | None = None) -> None:
        super().__init__(rows or {})
        self.beside: dict[str, int] = {}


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
    untried: bool = False
    """Whether one held PENDING or the like: the value is still to come."""
    number: int = 1
    well: str | None = None
    plate: int | None = None
    beside: int | None = None
    replicate: int = 0
    """Replicates side by side become a row each, counted here from 0."""
    others: dict[str, object] = field(default_factory=dict)
    """The cells of the ignored columns, by heading."""
    cells: dict[str, tuple[str, object]] = field(default_factory=dict)
    """For each parameter that has a column, its heading and what the row holds there."""

    def fault(self, column: str | None, message: str) -> Fault:
        return fault_at(self.number, column, message, where=self.where)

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
    tab: str = ""
    """The name of the workbook's sheet that was read."""
