"""Reversing an event. The fold leaves it out, so nothing that is in force may rest on it."""

from typing import Any

from hitlbo.errors import HitlboError
from hitlbo.problem import Definition
from hitlbo.problem import values as check
from hitlbo.problem.names import listing
from hitlbo.record.events import Draft, Event
from hitlbo.record.record import Record
from hitlbo.record.reruns import fingerprint
from hitlbo.record.state import State

# The kinds of later event on the same run that would lose their meaning.
_RESTING_ON = {
    "measured": ("corrected", "excluded"),
    "corrected": ("corrected",),
    "excluded": ("included",),
    "included": ("excluded",),
    "failed": ("failed", "corrected", "excluded"),
    "cancelled": ("corrected",),
}


def undo(record: Record, number: Any, again: bool) -> None:
    if number is not None:
        wanted = check.whole(number, "The event to undo, a number from the event column of history,")
        record.amend(fingerprint("undo", wanted), again, lambda state: _reversal(state, wanted))
        return
    with record.writing() as write:
        event = record.reruns.next_to_undo(write.state)
        if event is None:
            raise HitlboError(
                "There is nothing to undo: this Optimizer has no write of its own left. "
                "To reverse an earlier event, give its number from history, as in undo(5)."
            )
        write.draft = _reversal(write.state, event.number)
        if write.draft is None:
            write.warnings.append(f"Event {event.number} is undone already, so nothing changed.")


def _reversal(state: State, number: int) -> Draft | None:
    if not 1 <= number <= len(state.events):
        raise HitlboError(f"There is no event {number}. The history runs from 1 to {len(state.events)}.")
    if number == 1:
        raise HitlboError("Event 1 defines the campaign and cannot be undone. To change the definition, use revise.")
    if number in state.undone:
        return None
    event = state.events[number - 1]
    while event.kind == "undone":
        event = state.events[event.payload["event"] - 1]
    later = [other for other in state.events[event.number :] if other.number not in state.undone]
    if blockers := [other.number for other in later if other.kind != "undone" and _rests_on(other, event, state)]:
        raise HitlboError(
            f"Event {number} cannot be undone, because later events rest on it: {listing(blockers)}. "
            "Undo those first, the latest first, or use correct, exclude or revise."
        )
    return Draft("undone", {"event": number})


def _rests_on(later: Event, event: Event, state: State) -> bool:
    if event.kind == "revised":
        return later.kind == "revised" or _reshapes(event, state)
    if later.kind == "revised":
        # Runs that come back from an undo may lack what a revision in between has added.
        return event.number in state.undone and _reshapes(later, state)
    shared = set(later.ids) & set(event.ids)
    if not shared:
        return False
    if event.number in state.undone or any(state.made_by[id] == event.number for id in shared):
        return True
    return later.kind in _RESTING_ON[event.kind]


def _reshapes(revision: Event, state: State) -> bool:
    """Whether runs recorded after the revision have other columns, levels, units or sources than those before."""
    old, new = state.definition_before(revision), state.definitions[revision.number]
    return bool(revision.payload["rename"] or revision.payload["rename_sources"]) or _shape(old) != _shape(new)


def _shape(definition: Definition) -> object:
    return (
        {p.name: (type(p), getattr(p, "unit", None), getattr(p, "levels", None)) for p in definition.parameters},
        {
            (name, source): definition.unit_of(name, source)
            for name in definition.objective
            for source in definition.source
        },
    )
