"""The journal and its state behind one lock. Every write goes through here."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from hitlbo.errors import HitlboError, warn
from hitlbo.record.events import Draft, Event, seal
from hitlbo.record.journal import Journal
from hitlbo.record.reruns import Reruns
from hitlbo.record.state import State


@dataclass
class Write:
    """One transaction. The caller looks at `state`, and sets `draft` if there is something to record."""

    state: State
    draft: Draft | None = None
    warnings: list[str] = field(default_factory=list)


class Record:
    """A campaign as one Optimizer sees it. The state may be looked at only inside `reading` or `writing`."""

    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.reruns = Reruns()
        self.observers: list[Callable[[], object]] = []
        self.lock = threading.RLock()
        self._state: State | None = None

    @contextmanager
    def reading(self) -> Iterator[State]:
        with self.lock:
            self.journal.refresh()
            yield self._folded()

    @contextmanager
    def writing(self, call: str | None = None) -> Iterator[Write]:
        """Observers and warnings come last and outside the lock: by then the event is safe, whatever they do."""
        with self.lock:
            with self.journal.writing() as append:
                write = Write(self._folded())
                yield write
                if write.draft:
                    kind, payload, warnings = write.draft
                    write.warnings += warnings
                    append(seal(Draft(kind, payload | ({"call": call} if call else {})), self.journal.events[-1]))
            if write.draft:
                self.reruns.wrote(self.journal.events[-1])
        if write.draft:
            self._notify()
        for warning in write.warnings:
            warn(warning)

    def amend(self, call: str, again: bool, decide: Callable[[State], Draft | None]) -> None:
        """Record what `decide` makes of the state, unless this very call is in the record already."""
        with self.writing(call) as write:
            earlier = None if again else self.reruns.recognise(call, write.state)
            if earlier is None:
                write.draft = decide(write.state)
            elif _would_change(decide, write.state):
                write.warnings.append(already_recorded(earlier))

    def _folded(self) -> State:
        # While the state is being changed there is none, so an interrupt cannot leave half of an event in it.
        state, self._state, events = self._state, None, self.journal.events
        known = len(state.events) if state else 0
        swapped = state is None or known > len(events) or state.events[-1] is not events[known - 1]
        if state is None or swapped or any(event.kind == "undone" for event in events[known:]):
            state = State(events)
        for event in events[len(state.events) :]:
            state.apply(event)
        self._state = state
        return state

    def _notify(self) -> None:
        for observer in list(self.observers):
            try:
                observer()
            except Exception as error:
                warn(f"The change is recorded, but a function that observes the campaign failed: {error!r}")


def already_recorded(event: Event) -> str:
    return (
        f"This call is already in the history as event {event.number}, and was undone or overruled later. It was "
        "taken for a cell that ran again, so nothing changed. If you do mean it again, pass again=True."
    )


def _would_change(decide: Callable[[State], Draft | None], state: State) -> bool:
    try:
        return decide(state) is not None
    except HitlboError:
        return False
