"""Every event of the campaign, and a way to undo one."""

from __future__ import annotations

import textwrap

import ipywidgets as w

from hitlbo.panels.controls import button, choice, row, set_options, show, styled
from hitlbo.panels.pager import Pager
from hitlbo.panels.session import Session
from hitlbo.report.markup import table_html
from hitlbo.report.tables import history_table


class History(w.VBox):
    """The events, newest first, a page at a time."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.table = w.HTML()
        self.pager = Pager(session.guard(self._draw))
        self.event = styled(choice("Event to undo", []), "hl-wide")
        self.undo = button("Undo", session.guard(self._undo))
        self._undoing = row([self.event, self.undo])
        super().__init__([self._undoing, session.banner, self.table, self.pager])
        self.add_class("hl-column")
        session.on_change(self._draw)

    def _draw(self) -> None:
        history = self._session.state.history
        events = history.iloc[list(self.pager.page(range(len(history))[::-1]))]
        table, looks = history_table(events)
        # The details name the runs too, and need the room.
        self.table.value = table_html(
            table.drop(columns=["runs"] + ([] if table["reason"].any() else ["reason"])), looks
        )
        # Nothing is chosen at first or after an undo, so that a double click cannot undo two events.
        options = [
            (textwrap.shorten(f"{event.event}: {event.details}", 70, placeholder=" …"), event.event)
            for event in events.itertuples()
            if not event.undone and event.kind != "defined"
        ]
        set_options(self.event, [("Choose one…", 0), *options])
        show(self._undoing, bool(options))

    def _undo(self) -> None:
        event = self.event.value
        if not event:
            self._session.banner.add("To undo an event, choose it beside the button first.", "info")
            return
        undone = self._session.optimizer.undo(event, again=True, seen=self._session.state.version)
        self.event.index = 0
        self._session.banner.say(f"{undone} It stays in the history.")
