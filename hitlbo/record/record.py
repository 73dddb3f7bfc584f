"""The journal and its state behind one lock. Every write goes through here."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from hitlbo.errors import HitlboError, Message, warn
from hitlbo.record.backup import back_up, rescue
from hitlbo.record.events import Draft, Event, seal
from hitlbo.record.journal import FileJournal, Journal
from hitlbo.record.reruns import Rerun, Reruns
from hitlbo.record.snapshot import RecordSnapshot
from hitlbo.record.state import State


@dataclass
class Write:
    """One transaction. The caller looks at `state` and `rerun`, and sets `draft` if there is something to record."""

    state: State
    rerun: Rerun | None
    draft: Draft | None = None
    warnings: list[str] = field(default_factory=list)


class Record:
    """A campaign as one Optimizer sees it. The state may be looked at only inside `reading` or `writing`."""

    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.reruns = Reruns()
        self.observers: list[Callable[[], object]] = []
        self._lock = threading.RLock()
        self._state: State | None = None
        self._snapshot: RecordSnapshot | None = None
        self._announced: int | None = None
        self._rescued: Event | None = None
        self._highest_lost_id = 0

    @property
    def last_read(self) -> int:
        """The version that this object knows of, without looking at the file."""
        return self.journal.events[-1].version

    @contextmanager
    def reading(self) -> Iterator[State]:
        with self._lock:
            self.journal.refresh()
            self._notice_loss()
            yield self._folded()

    @contextmanager
    def writing(self, call: str | None = None, *, again: bool = True) -> Iterator[Write]:
        """Observers and warnings come last and outside the lock: by then the event is safe, whatever they do."""
        with self._lock:
            with self.journal.writing() as append:
                self._notice_loss()
                state = self._folded()
                write = Write(state, self.reruns.find(call, state, again=again))
                yield write
                if write.rerun:
                    self.reruns.reached(write.rerun.event, state)
                if write.draft:
                    write.warnings += write.draft.warnings
                    append(seal(_completed(write.draft, call, write.state), self.journal.events[-1]))
            self.reruns.finished(self.journal.events[-1] if write.draft else None)
        if write.draft:
            self._notify()
        for warning in write.warnings:
            warn(warning)

    def amend(self, call: str, again: bool, decide: Callable[[State], Draft | None]) -> bool:
        """Record what `decide` makes of the state, unless this very call is in the record. True if it wrote."""
        with self.writing(call, again=again) as write:
            if write.rerun is None:
                write.draft = decide(write.state)
            elif _would_change(decide, write.state):
                write.warnings.append(already_recorded(write.rerun.event))
        return write.draft is not None

    def snapshot(self) -> RecordSnapshot:
        with self.reading() as state:
            if self._snapshot is None or self._snapshot.version != state.version:
                self._snapshot = RecordSnapshot.of(state, self.journal.path)
            return self._snapshot

    def refresh(self) -> bool:
        with self.reading() as state:
            is_news = state.version != self._announced
        if is_news:
            self._notify()
        return is_news

    def back_up(self, target: FileJournal) -> None:
        with self._lock:
            warnings = back_up(self.journal, target)
        for warning in warnings:
            warn(warning)

    def _notice_loss(self) -> None:
        lost = self.journal.lost
        if lost and lost[-1] != self._rescued and self.journal.path:
            self._rescued = lost[-1]
            self._highest_lost_id = max([self._highest_lost_id, *(id for event in lost for id in event.ids)])
            warn(rescue(self.journal, self.journal.path))

    def _folded(self) -> State:
        # While the state is being changed there is none, so an interrupt cannot leave half of an event in it.
        state, self._state, events = self._state, None, self.journal.events
        known = len(state.events) if state else 0
        swapped = state is None or known > len(events) or state.events[-1] is not events[known - 1]
        if state is None or swapped or any(event.kind == "undone" for event in events[known:]):
            state = State(events)
        for event in events[len(state.events) :]:
            state.apply(event)
        # Tubes at the bench may bear ids that the file has lost.
        state.issued = max(state.issued, self._highest_lost_id)
        self._state, self._announced = state, self._announced or state.version
        return state

    def _notify(self) -> None:
        self._announced = self.last_read
        for observer in list(self.observers):
            try:
                observer()
            except Exception as error:
                warn(f"The change is recorded, but a function that observes the campaign failed: {error!r}")


def already_recorded(event: Event) -> Message:
    return Message(
        f"This is already in the history as event {event.number}, and was undone or overruled later. It was taken "
        "for a step that ran again, so nothing changed.",
        "already-recorded",
        "If you do mean it again, pass again=True.",
        event=event.number,
    )


def _completed(draft: Draft, call: str | None, state: State) -> Draft:
    payload: dict[str, Any] = draft.payload | ({"call": call} if call else {})
    if state.issued > len(state.made_by) and any(run["id"] > state.issued for run in payload.get("runs", ())):
        payload["skips_ids"] = True
    return Draft(draft.kind, payload)


def _would_change(decide: Callable[[State], Draft | None], state: State) -> bool:
    try:
        return decide(state) is not None
    except HitlboError:
        return False
