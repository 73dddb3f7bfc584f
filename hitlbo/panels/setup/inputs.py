"""Fields that know what they showed before they were touched.

A person's edits are then separate from what they were made on. They can be kept for a reload, and laid over a mended
sheet or over another window's revision.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import ipywidgets as w

from hitlbo.panels import page

W = TypeVar("W", bound=w.ValueWidget)
# By a field's label: what it showed, and what it shows now.
Edits = dict[str, list[Any]]


class Inputs:
    """`changed` is called when a field is left with a new value, and `typed` also at each key."""

    def __init__(self, changed: Callable[[], object], typed: Callable[[], object]) -> None:
        self._changed, self._typed = changed, typed
        self._widgets: dict[str, w.ValueWidget] = {}
        self._untouched: dict[str, Any] = {}
        self._unsent: dict[str, str] = {}
        self._waiting: Edits = {}

    def __contains__(self, label: str) -> bool:
        return label in self._widgets

    def __getitem__(self, label: str) -> Any:
        return self._widgets[label]

    def add(self, label: str, widget: W) -> W:
        self._widgets[label], self._untouched[label] = widget, widget.value
        if label in self._waiting:
            self._put(label, self._waiting.pop(label)[1])

        def left(_: object) -> None:
            self._unsent.pop(label, None)
            self._changed()

        def typing(text: str) -> None:
            self._unsent[label] = text
            self._typed()

        widget.observe(left, "value")
        if isinstance(widget, w.Text | w.Textarea):
            page.while_typing(widget, typing)
        return widget

    def touched(self, label: str) -> bool:
        return label in self and self[label].value != self._untouched[label]

    def edits(self) -> Edits:
        now = {label: self._unsent.get(label, widget.value) for label, widget in self._widgets.items()}
        return self._waiting | {label: [was, now[label]] for label, was in self._untouched.items() if now[label] != was}

    def restore(self, edits: Edits) -> None:
        """The edit of a field that does not exist yet waits for it."""
        for label, (was, now) in edits.items():
            if label in self:
                self._untouched[label] = was
                self._put(label, now)
            else:
                self._waiting[label] = [was, now]

    def rebase(self, label: str, value: Any, merge: Callable[[Any, Any, Any], Any] | None = None) -> bool:
        """Make `value` what the field shows if untouched. True if an edit stands against it, and cannot be merged."""
        was, now = self._untouched[label], self._unsent.get(label, self[label].value)
        self._untouched[label] = value
        if value in (was, now):
            return False
        if now == was or merge:
            self._put(label, merge(was, now, value) if merge and now != was else value)
            return False
        return True

    def discard(self) -> None:
        self._waiting.clear()
        self._unsent.clear()
        for label, value in list(self._untouched.items()):
            self._put(label, value)

    def _put(self, label: str, value: Any) -> None:
        widget = self[label]
        if not isinstance(widget, w.Dropdown) or value in [option[1] for option in widget.options]:
            widget.value = value
