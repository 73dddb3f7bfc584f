"""A further tab of the work sheet, to be read and not filled in."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from hitlbo.problem.values import plain


class TabRow(NamedTuple):
    kind: Literal["title", "header", "body"]
    cells: list[object]
    shades: Sequence[str | None] = ()


@dataclass
class Tab:
    title: str
    is_list: bool = False
    """Whether it is one table, whose header stays in view. Otherwise each title starts a page."""
    rows: list[TabRow] = field(default_factory=list)

    def add_title(self, text: str) -> None:
        self.rows.append(TabRow("title", [text]))

    def add_header(self, cells: Iterable[object]) -> None:
        self.rows.append(TabRow("header", list(cells)))

    def add_row(self, cells: Iterable[object], shades: Sequence[str | None] = ()) -> None:
        """A shade is a colour such as "E4E4E4"."""
        self.rows.append(TabRow("body", [plain(cell) for cell in cells], shades))
