"""Telling a notebook cell that is run again from a call that is meant."""

import hashlib
import json
from collections.abc import Mapping
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hitlbo.problem.values import plain
from hitlbo.record.events import Event
from hitlbo.record.state import State

_OPPOSITES = {
    "excluded": ("included",),
    "included": ("excluded",),
    **dict.fromkeys(("failed", "cancelled", "finished"), ("corrected",)),
    **dict.fromkeys(("learned", "believed"), ("forgot",)),
    "forgot": ("learned", "believed"),
}


def fingerprint(*call: Any) -> str:
    """Stands for a call as it was typed, so it is recognised even when a revision has changed what it would mean."""
    return hashlib.sha256(json.dumps(_canonical(call)).encode()).hexdigest()[:24]


def _canonical(value: Any) -> Any:
    if isinstance(value, pd.DataFrame):
        return [_canonical(part) for part in (value.columns, value.index, value.to_numpy(dtype=object))]
    if isinstance(value, Mapping | pd.Series):
        return sorted(([str(key), _canonical(item)] for key, item in value.items()), key=lambda pair: pair[0])
    if isinstance(value, np.ndarray | pd.Index):
        return _canonical(value.tolist())
    if isinstance(value, list | tuple):
        return [item if type(item) is str else _canonical(item) for item in value]
    if isinstance(value, bytes):
        return hashlib.sha256(value).hexdigest()
    if (value := plain(value)) is None:
        return None
    if type(value) is int:
        return str(Decimal(value))  # str() refuses an int of thousands of digits.
    return repr(value).removesuffix(".0") if type(value) is float else str(value)


class Rerun(NamedTuple):
    """A call that the record holds already."""

    event: Event
    """What the call wrote at this place in the notebook."""
    latest: Event
    """What it wrote last, if it was meant several times."""
    is_further: bool
    """Whether this object has made the call already, as in a loop, or in a cell that is run twice."""


class Reruns:
    """What one Optimizer has done so far, which says where a notebook that is run again has got to."""

    def __init__(self) -> None:
        self.revision: int | None = None
        """The event whose definition this notebook has reached, if the file holds later ones."""
        self.was_idle = False
        """Whether the last call that could write found nothing to record."""
        self._passed: set[Event] = set()
        self._since_rerun: list[Event] = []
        self._undoable: list[Event] = []
        self._own: set[Event] = set()

    @property
    def is_behind(self) -> bool:
        """Whether the notebook has yet to reach revisions that the file holds."""
        return self.revision is not None

    def find(self, call: str | None, state: State, *, again: bool) -> Rerun | None:
        """Whether a call was seen before. It was not if it is meant `again`, or has just been taken back."""
        earlier = None if again or call is None else state.calls.get(call)
        if not earlier or self._just_reversed(earlier[-1], state):
            return None
        event = next((event for event in earlier if event not in self._passed), earlier[-1])
        return Rerun(event, earlier[-1], event in self._passed)

    def reached(self, event: Event, state: State) -> None:
        """Note that the notebook has come to the call that wrote this event."""
        self._passed.add(event)
        self._since_rerun.clear()
        if event.number in state.undone and event.kind != "undone":
            # An undo() further down the notebook is the one that is already recorded.
            self._undoable.append(event)
        if event.kind == "revised" and self.is_behind:
            self.revision = None if event.number == state.revision else event.number

    def finished(self, event: Event | None) -> None:
        """Note the end of a call that could write, and the event if it did."""
        self.was_idle = event is None
        if event is None:
            return
        self._passed.add(event)
        self._own.add(event)
        self._since_rerun.append(event)
        if event.kind == "revised":
            self.revision = None
        if event.kind == "undone":
            self._undoable = [other for other in self._undoable if other.number != event.payload["event"]]
        elif event.kind != "defined":
            self._undoable.append(event)

    def next_to_undo(self, state: State) -> Event | None:
        """This object's last write, or an undone event that it has passed again and whose undo is thus a re-run."""
        while self._undoable:
            event = self._undoable[-1]
            if event.number in state.undone:
                return self._undoable.pop()
            if event in self._own and state.events[event.number - 1 : event.number] == [event]:
                return event
            self._undoable.pop()
        return None

    def _just_reversed(self, event: Event, state: State) -> bool:
        return any(
            later.number == state.undone.get(event.number) or _is_opposite(later, event) for later in self._since_rerun
        )


def _is_opposite(later: Event, event: Event) -> bool:
    is_about_the_same = later.ids == event.ids and later.payload.get("name") == event.payload.get("name")
    return later.number > event.number and later.kind in _OPPOSITES.get(event.kind, ()) and is_about_the_same
