"""Which of a reader's sets of readings to take, and what to take from a curve."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from io import BytesIO, StringIO

import ipywidgets as w
import pandas as pd

from hitlbo.errors import HitlboError, Message, warn
from hitlbo.panels import controls, page
from hitlbo.panels.bench.export_pictures import choice_html, curves_html, gallery_html
from hitlbo.panels.drafts import Drafts
from hitlbo.panels.session import Session
from hitlbo.plates.reader.choosing import GridChoice, by_default, offered
from hitlbo.plates.reader.reading import as_table, open_export, read_choice
from hitlbo.plates.reader.readouts import Curves, Role
from hitlbo.plates.reader.reducing import REDUCTIONS
from hitlbo.plates.reader.values import Between
from hitlbo.problem.runs import Reading
from hitlbo.report.markup import caption
from hitlbo.sheets import parse_number

MOST_MAPS = 12
UNCHOSEN = ("Choose…", "")


class ExportReading(w.VBox):
    """How a curve is reduced holds for the next plate too, since plates can be compared only if read alike.

    The caller places the `gallery` of choices and the `plot` of curves.
    """

    def __init__(self, session: Session, on_change: Callable[..., object]) -> None:
        self._picked, kept = Drafts(session, "plate grid"), Drafts(session, "plate curves")
        self._opened: object = None
        self._choices: list[GridChoice] = []
        self._maps: dict[int, dict[str, Reading]] = {}
        self._is_offering = False
        self._grid = controls.choice("Grid to read", [UNCHOSEN])
        self._grid.layout.width = "min(100%, 420px)"
        ways = [UNCHOSEN, *((words.capitalize(), how) for how, words in REDUCTIONS.items())]
        self._how = kept.bind("how", controls.choice("Take from each curve", ways))
        self._ends = [
            kept.bind(label, controls.styled(controls.text_field(label, placeholder=usual), "hl-narrow"))
            for label, usual in (("From (min)", "start"), ("To (min)", "end"))
        ]
        self._less_blanks = kept.bind("blanks", controls.tick_box("Take off the mean of the blanks"))
        self.gallery, self.plot = w.HTML(), w.HTML()
        self._reduction = controls.row([self._how, *self._ends, self._less_blanks])
        super().__init__([self._grid, self._reduction])
        self.add_class("hl-column")
        page.on_pick(self.gallery, self._pick)
        self._grid.observe(lambda _: self._choose(on_change), "value")
        for control in (self._how, *self._ends, self._less_blanks):
            control.observe(on_change, "value")
        self.hide()

    def read(
        self,
        contents: BytesIO | StringIO,
        name: str,
        blanks: Sequence[str],
        sheet: str | None = None,
        decimal: str | None = None,
    ) -> pd.DataFrame:
        """The wells and their values, as `read_plate` gives them. `blanks` are those of the plate."""
        self.hide()
        if self._opened != (opened := (contents.getvalue(), sheet)):
            self._opened, self._maps = None, {}
            self._choices, self._opened = open_export(contents, sheet), opened
        choice = self._offer(name, decimal)
        found = choice.found
        if not isinstance(found, Curves):
            values = read_choice(choice, name, decimal)
        else:
            controls.show(self._reduction, True)
            controls.show(self._less_blanks, bool(blanks) and not found.blanks)
            how, blanks = self._how.value or None, blanks if self._less_blanks.value and not found.blanks else ()
            values = read_choice(choice, name, decimal, how, self._between(), blanks)
            if values.traces and how:
                unit = " min" if found.is_in_minutes else ""
                self.plot.value = str(curves_html(values.traces, values.wells, REDUCTIONS[how], unit))
        for warning in values.warnings:
            warn(warning)
        return as_table(values, name)

    def hide(self) -> None:
        self.plot.value = ""
        for control in (self._grid, self.gallery, self._reduction):
            controls.show(control, False)

    def forget(self) -> None:
        self._picked.clear()

    def _offer(self, name: str, decimal: str | None) -> GridChoice:
        choices = offered(self._choices) or self._choices
        by_title = {choice.title: choice for choice in choices}
        chosen = by_title.get(self._picked.typed.get("grid", "")) or by_default(choices, name)
        marks_raw = any(choice.role is not Role.RAW for choice in choices)
        titles = {c.title: c.title + " – raw readings" * (marks_raw and c.role is Role.RAW) for c in choices}
        self._is_offering = True
        try:
            controls.set_options(self._grid, [UNCHOSEN, *((text, title) for title, text in titles.items())])
            self._grid.value = chosen.title if chosen else ""
        finally:
            self._is_offering = False
        if len(choices) > 1 or chosen is None:
            shown = sorted(choices, key=lambda choice: (choice is not chosen, choice.role))[:MOST_MAPS]
            cards = (
                choice_html(c.number, titles[c.title], self._map(c, decimal), c is chosen)
                for c in choices
                if c in shown
            )
            more = f"The other {len(choices) - MOST_MAPS} are in the list above." if len(choices) > MOST_MAPS else ""
            self.gallery.value = str(gallery_html(cards) + caption(more))
            controls.show(self._grid, True)
            controls.show(self.gallery, True)
        if chosen is None:
            holds = "no readings, only a layout" if min(c.role for c in choices) is Role.LAYOUT else "several grids"
            raise HitlboError(Message(f"The file holds {holds}.", "several-grids", grids=list(by_title)))
        return chosen

    def _map(self, choice: GridChoice, decimal: str | None) -> dict[str, Reading]:
        """Curves are shown by their last reading. A choice that cannot be read says why once it is chosen."""
        if choice.number not in self._maps:
            with suppress(HitlboError):
                self._maps[choice.number] = read_choice(choice, "", decimal, "last").wells
        return self._maps.get(choice.number, {})

    def _pick(self, number: str) -> None:
        titles = [choice.title for choice in self._choices if str(choice.number) == number]
        if titles and titles[0] in [value for _, value in self._grid.options]:
            self._grid.value = titles[0]

    def _choose(self, on_change: Callable[..., object]) -> None:
        if not self._is_offering:
            self._picked.update({"grid": self._grid.value or None})
            on_change()

    def _between(self) -> Between:
        start, end = (
            parse_number(field.value, unit="min", name=field.tooltip) if field.value.strip() else None
            for field in self._ends
        )
        return start, end
