"""Unsaved typing, shared with other windows through the campaign's file."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hitlbo.optimizer import Optimizer

Place = tuple[str, str]
"""A form, and a field in it."""

# Files of format 1 may hold a whole form under one key.
_WHOLE_FORMS = ("run ", "another run ", "sheet")


class DraftStore:
    """Each field has a key of its own in the file, so two windows that type in one form do not undo each other.

    `watchers` has, for each place that is on the page, the function that shows another window's typing there.
    `listeners` hear of any such typing.
    """

    def __init__(self, optimizer: Optimizer) -> None:
        self._optimizer = optimizer
        self.forms: dict[str, dict[str, Any]] = {}
        self.watchers: dict[Place, Callable[[], None]] = {}
        self.listeners: list[Callable[[], None]] = []
        self._unwritten: dict[str, str] = {}
        self._take(optimizer.drafts)

    def put(self, form: str, values: Mapping[str, Any]) -> None:
        """None removes a draft. If the file refuses, the values are still held, and go with the next write."""
        for name, value in values.items():
            if self._hold((form, name), value):
                self._unwritten[_key(form, name)] = "" if value is None else json.dumps(value)
        self._write()

    def exchange(self) -> None:
        """Write what is overdue, and show what other windows have typed or deleted."""
        self._write()
        self._take(self._optimizer.drafts)

    def write_again(self) -> None:
        """For a file that has lost what was written to it."""
        forms = self.forms.items()
        self._unwritten |= {_key(form, name): json.dumps(held[name]) for form, held in forms for name in held}

    def _hold(self, place: Place, value: Any) -> bool:
        form, name = place
        held = self.forms.setdefault(form, {})
        before = held.pop(name, None)
        if value is not None:
            held[name] = value
        return value != before

    def _write(self) -> None:
        if self._unwritten:
            self._optimizer.save_drafts(self._unwritten)
            self._unwritten = {}

    def _take(self, stored: Mapping[str, str]) -> None:
        found: dict[Place, Any] = {(form, name): None for form, held in self.forms.items() for name in held}
        for key, text in stored.items():
            with suppress(ValueError, AttributeError):  # scripts may keep drafts of their own
                found |= self._fields_in(key, json.loads(text))
        changed = [place for place, value in found.items() if self._hold(place, value)]
        for place in changed:
            if show := self.watchers.get(place):
                show()
        for listener in self.listeners if changed else ():
            listener()

    def _fields_in(self, key: str, value: Any) -> dict[Place, Any]:
        if key.startswith(_WHOLE_FORMS):
            self._unwritten |= {_key(key, name): json.dumps(text) for name, text in value.items()} | {key: ""}
            return {(key, name): text for name, text in value.items()}
        match json.loads(key):
            case [str(form), str(name)]:
                return {(form, name): value}
        return {}


def _key(form: str, name: str) -> str:
    return json.dumps([form, name])
