"""A table of runs with a button before each row."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial

import ipywidgets as w
import pandas as pd

from hitlbo.panels import controls
from hitlbo.report.markup import table_html


class ButtonTable(w.HBox):
    """The rows are one piece of HTML, since a widget for each cell is slow to draw. `on_press` is given a run's id."""

    def __init__(self, on_press: Callable[[int], object]) -> None:
        self._on_press = on_press
        self._ids: list[int] = []
        self._buttons, self.rows = w.VBox(), w.HTML()
        super().__init__([self._buttons, self.rows])
        self.add_class("hl-grid")

    def draw(self, table: pd.DataFrame, looks: Sequence[str] | None = None) -> None:
        self.rows.value = str(table_html(table, looks))

    def name_buttons(self, texts: Mapping[int, str], disabled: Collection[int] = ()) -> None:
        """One for each row, by the id of its run."""
        self._ids = list(texts)
        more = range(len(self._buttons.children), len(texts))
        self._buttons.children += tuple(controls.button("", partial(self._press, place)) for place in more)
        for place, button in enumerate(self._buttons.children):
            controls.show(button, place < len(texts))
            if place < len(texts):
                button.description, button.disabled = texts[self._ids[place]], self._ids[place] in disabled

    def _press(self, place: int) -> None:
        if place < len(self._ids):
            self._on_press(self._ids[place])
