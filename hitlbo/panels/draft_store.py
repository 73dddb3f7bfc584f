"""Unsaved typing, which outlives a reload and is shared with other windows."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple, Protocol

Place = tuple[str, str]
"""A form, and a field in it."""

# Files of format 1 may hold a whole form under one key.
_WHOLE_FORMS = ("run ", "another run ", "sheet")
_UNFINISHED = "unfinished"


class Keeper(Protocol):
    """A campaign or, until there is one, the person's own folder."""

    @property
    def drafts(self) -> dict[str, str]: ...

    def save_drafts(self, texts: Mapping[str, str]) -> None: ...


class _Stored(NamedTuple):
    value: Any = None
    is_unfinished: bool = False
    """Whether its field had yet to be left. The 4 of 47.5 is kept for a reload, but no other window takes it up."""


class DraftStore:
    """Each field has a key of its own, so two windows that type in one form do not undo each other.

    `watchers` has, for each place that is on the page, the function that shows another window's typing there.
    `listeners` hear of any such typing.
    """

    def __init__(self, keeper: Keeper) -> None:
        self._keeper = keeper
        self.forms: dict[str, dict[str, Any]] = {}
        self.watchers: dict[Place, Callable[[], None]] = {}
        self.listeners: list[Callable[[], None]] = []
        self._typed_here: dict[Place, _Stored] = {}
        self._unwritten: dict[str, str] = {}
        self._stored = self._read()
        for place, stored in self._stored.items():
            self._hold(place, stored.value)

    def put(self, form: str, values: Mapping[str, Any], *, is_unfinished: bool = False) -> None:
        """None removes a draft. If the file refuses, the values are still held, and go with the next write."""
        for name, value in values.items():
            place, stored = (form, name), _Stored(value, is_unfinished)
            if self._hold(place, value) or self._typed_here.get(place, stored) != stored:
                self._typed_here[place] = stored
                self._queue(place, stored)
        self._write()

    def was_typed_here(self, place: Place) -> bool:
        return self._typed_here.get(place, _Stored()).value is not None

    def is_being_typed_elsewhere(self, place: Place) -> bool:
        return self._stored.get(place, _Stored()).is_unfinished and place[1] not in self.forms.get(place[0], {})

    def exchange(self) -> None:
        """Write what is overdue, and show what other windows have typed or deleted."""
        self._write()
        before, self._stored = self._stored, self._read()
        changed = []
        for place in before | self._stored:
            stored, mine = self._stored.get(place, _Stored()), self._typed_here.get(place, _Stored())
            if stored != before.get(place, _Stored()) and not mine.is_unfinished:
                self._typed_here.pop(place, None)
                changed += [place] if self._hold(place, None if stored.is_unfinished else stored.value) else []
        for place in changed:
            if show := self.watchers.get(place):
                show()
        for listener in self.listeners if changed else ():
            listener()

    def write_again(self) -> None:
        """For a file that has lost what was written to it."""
        for form, held in self.forms.items():
            for name, value in held.items():
                self._queue((form, name), self._typed_here.get((form, name), _Stored(value)))

    def _hold(self, place: Place, value: Any) -> bool:
        form, name = place
        held = self.forms.setdefault(form, {})
        before = held.pop(name, None)
        if value is not None:
            held[name] = value
        return value != before

    def _queue(self, place: Place, stored: _Stored) -> None:
        left, unfinished = json.dumps([*place]), json.dumps([*place, _UNFINISHED])
        text = "" if stored.value is None else json.dumps(stored.value)
        self._unwritten |= {left: "", unfinished: ""} | {unfinished if stored.is_unfinished else left: text}
        self._stored[place] = _Stored() if stored.value is None else stored

    def _write(self) -> None:
        if self._unwritten:
            self._keeper.save_drafts(self._unwritten)
            self._unwritten = {}

    def _read(self) -> dict[Place, _Stored]:
        found: dict[Place, _Stored] = {}
        for key, text in self._keeper.drafts.items():
            with suppress(ValueError, AttributeError):  # scripts may keep drafts of their own
                found |= self._fields_in(key, json.loads(text))
        return found

    def _fields_in(self, key: str, value: Any) -> dict[Place, _Stored]:
        if key.startswith(_WHOLE_FORMS):
            self._unwritten |= {json.dumps([key, name]): json.dumps(text) for name, text in value.items()} | {key: ""}
            return {(key, name): _Stored(text) for name, text in value.items()}
        match json.loads(key):
            case [str(form), str(name), *marks]:
                return {(form, name): _Stored(value, _UNFINISHED in marks)}
        return {}
