"""Refusing a change that was decided on an outdated view of the campaign, as in a second window."""

from collections.abc import Collection
from typing import Any

from hitlbo.errors import HitlboError, Message
from hitlbo.problem import values as check
from hitlbo.record.events import Event, number_in
from hitlbo.record.state import State

_LOOK_AGAIN = "so nothing was changed. Look at it again first."


def events_since(state: State, seen: Any) -> list[Event]:
    """What has happened since a version. An undo stands for the event that it reverses."""
    version = check.whole(seen, "seen=, the version of a snapshot,")
    number = number_in(version)
    if not 1 <= number <= len(state.events) or state.events[number - 1].version != version:
        raise HitlboError(Message(f"The campaign's file was replaced in the meantime, {_LOOK_AGAIN}", "stale", id=None))
    later = state.events[number:]
    return list(map(state.timeline().root, later)) if later else []


def check_runs_seen(state: State, seen: Any, ids: Collection[int]) -> None:
    for event in () if seen is None else events_since(state, seen):
        if changed := sorted(set(event.ids).intersection(ids)):
            run = state.runs.get(changed[0])
            held = ", ".join(f"{name} {reading}" for name, reading in run.readings.items()) if run else ""
            now = f" (it has {held})" if held else f" (it is {run.status})" if run else ""
            statement = f"Run {changed[0]} was changed elsewhere in the meantime{now}, {_LOOK_AGAIN}"
            raise HitlboError(Message(statement, "stale", id=changed[0]))
        if event.renaming:
            raise _revised()


def check_definition_seen(state: State, seen: Any) -> None:
    if seen is not None and any(event.kind == "revised" for event in events_since(state, seen)):
        raise _revised()


def _revised() -> HitlboError:
    return HitlboError(Message(f"The set-up was changed elsewhere in the meantime, {_LOOK_AGAIN}", "stale", id=None))
