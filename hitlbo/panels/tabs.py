"""Tabs that cost nothing until they are opened."""

from collections.abc import Callable

import ipywidgets as w

from hitlbo.panels import controls
from hitlbo.panels.session import Session

Part = Callable[[Session], w.Widget]


class LazyTabs(w.Tab):
    """Each part is built when first opened, on a session of its own that is on hold while the tab is hidden."""

    def __init__(self, session: Session, parts: dict[str, Part]) -> None:
        super().__init__([controls.column([]) for _ in parts], titles=list(parts))
        self._session, self._parts = session, list(parts.values())
        self._sessions: dict[int, Session] = {}
        self._open(0)
        self.observe(session.guard(self._switch), "selected_index")

    def _switch(self, change: dict[str, int]) -> None:
        if change["old"] in self._sessions:
            self._sessions[change["old"]].hold()
        if change["new"] in self._sessions:
            self._sessions[change["new"]].release()
        elif change["new"] is not None:
            self._open(change["new"])

    def _open(self, index: int) -> None:
        session = self._session.branch()
        self.children[index].children = with_banner(self._parts[index], session)
        self._sessions[index] = session


def with_banner(part: Part, session: Session) -> list[w.Widget]:
    """The part, below the session's banner unless it has a better place for it."""
    widget = part(session)
    return [widget] if _holds(widget, session.banner) else [session.banner, widget]


def _holds(box: w.Widget, widget: w.Widget) -> bool:
    return any(child is widget or _holds(child, widget) for child in getattr(box, "children", ()))
