"""Previous and Next buttons for a table that is too long to show at once."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

import ipywidgets as w

from hitlbo.panels.controls import button, show, styled

T = TypeVar("T")


class Pager(w.HBox):
    """Hidden while everything fits on one page. `on_turn` is called to draw the new page."""

    size = 12

    def __init__(self, on_turn: Callable[[], None]) -> None:
        self._on_turn, self._number = on_turn, 0
        self.previous = button("Previous", lambda: self._turn(-1))
        self.next = button("Next", lambda: self._turn(1))
        self.place = w.HTML()
        super().__init__([self.previous, self.next, self.place])
        styled(self, "hl-row", "hl-centred")

    def page(self, rows: Sequence[T]) -> Sequence[T]:
        """The rows of the present page."""
        last = max(len(rows) - 1, 0) // self.size
        self._number = min(max(self._number, 0), last)
        start = self._number * self.size
        shown = rows[start : start + self.size]
        self.previous.disabled, self.next.disabled = self._number == 0, self._number == last
        self.place.value = f"{start + 1} to {start + len(shown)} of {len(rows)}"
        show(self, last > 0)
        return shown

    def turn_to(self, row: int) -> None:
        """Go to the page that holds this row, counted from 0."""
        self._number = row // self.size

    def _turn(self, pages: int) -> None:
        self._number += pages
        self._on_turn()
