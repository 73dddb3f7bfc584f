"""Reversing an event. The fold leaves it out, so nothing that is in force may rest on it."""

from typing import Any

from hitlbo.errors import HitlboError, Message
from hitlbo.problem import Definition
from hitlbo.problem import values as check
from hitlbo.problem.names import listing
from hitlbo.record.events import Draft, Event
from hitlbo.record.history import in_words
from hitlbo.record.record import Record
from hitlbo.record.reruns import fingerprint
from hitlbo.record.staleness import check_runs_seen
from hitlbo.record.state import State

# The kinds of later event on the same run that would lose their meaning.
_RESTING_ON = {
    "measured": ("corrected", "excluded", "finished"),
    "corrected": ("corrected",),
    "excluded": ("included",),
    "included": ("excluded",),
    "failed": ("failed", "corrected", "excluded"),
    "cancelled": ("corrected",),
    "finished": (),
}


def undo(record: Record, number: Any, again: bool, seen: Any) -> str:
    """Returns what was undone, in words."""
    wanted = None if number is None else check.whole(number, "The event to undo, a number from the history,")
    said = "Nothing was undone."

    def decide(state: State, number: int) -> Draft | None:
        nonlocal said
        if (draft := _reversal(state, number)) is not None:
            timeline, event = state.timeline(), state.events[number - 1]
            check_runs_seen(state, seen, timeline.root(event).ids)
            said = f"Undid event {number}. {in_words(event, timeline)}"
        return draft

    if wanted is not None:
        was_written = record.amend(fingerprint("undo", wanted), again or seen is not None, lambda s: decide(s, wanted))
        return said if was_written else "Nothing was undone."
    with record.writing() as write:
        event = record.reruns.next_to_undo(write.state)
        if event is None:
            advice = "To reverse an earlier event, give its number from history, as in undo(5)."
            raise HitlboError(Message("There is nothing to undo: no change made here is left.", "no-undo", advice))
        write.draft = decide(write.state, event.number)
        if write.draft is None:
            write.warnings.append(f"Event {event.number} is undone already, so nothing changed.")
        elif record.reruns.was_idle:
            statement = f"The last step recorded nothing, so this went further back. {said}"
            advice = f"To bring it back, call undo({len(write.state.events) + 1})."
            write.warnings.append(Message(statement, "undid-earlier", advice, event=event.number))
    return said


def _reversal(state: State, number: int) -> Draft | None:
    if not 1 <= number <= len(state.events):
        raise HitlboError(f"There is no event {number}. The history runs from 1 to {len(state.events)}.")
    if number == 1:
        statement = "Event 1 sets up the campaign and cannot be undone."
        raise HitlboError(Message(statement, "first-event", "To change the definition, use revise."))
    if number in state.undone:
        return None
    event = state.timeline().root(state.events[number - 1])
    later = [other for other in state.events[event.number :] if other.number not in state.undone]
    if blockers := [other.number for other in later if other.kind != "undone" and _rests_on(other, event, state)]:
        statement = (
            f"Event {number} cannot be undone, because later events rest on it: {listing(blockers)}. "
            "Undo those first, the latest first."
        )
        raise HitlboError(Message(statement, "rested-on", "Or use correct, exclude or revise.", events=blockers))
    return Draft("undone", {"event": number})


def _rests_on(later: Event, event: Event, state: State) -> bool:
    if event.kind == "revised":
        return later.kind == "revised" or _reshapes(event, state)
    if later.kind == "revised":
        # Runs that come back from an undo may lack what a revision in between has added.
        if event.number in state.undone:
            return _reshapes(later, state)
        # So may a value that comes back from a correction.
        return bool(event.payload.get("was", {}).get("readings")) and _regrades(later, state)
    shared = set(later.ids) & set(event.ids)
    if not shared:
        return False
    if event.number in state.undone or any(state.made_by[id] == event.number for id in shared):
        return True
    return later.kind in _RESTING_ON[event.kind]


def _reshapes(revision: Event, state: State) -> bool:
    """Whether runs recorded after the revision have other columns, levels, units or sources than those before."""
    old, new = state.timeline().definition_before(revision), state.definitions[revision.number]
    return bool(revision.renaming) or _shape(old) != _shape(new)


def _regrades(revision: Event, state: State) -> bool:
    """Whether a reading from before the revision may have no meaning after it."""
    old = revision.renaming.definition(state.timeline().definition_before(revision))
    before, after = (_levels(definition) for definition in (old, state.definitions[revision.number]))
    shared = before.keys() & after.keys()
    return any(before[name] - after[name] or bool(before[name]) != bool(after[name]) for name in shared)


def _levels(definition: Definition) -> dict[str, set[Any]]:
    return {item.name: set(item.levels) for item in definition.objectives}


def _shape(definition: Definition) -> object:
    return (
        {p.name: (type(p), getattr(p, "unit", None), getattr(p, "levels", None)) for p in definition.parameters},
        (definition.requirements, set(definition.measured), _levels(definition)),
        {
            (name, source): definition.unit_of(name, source)
            for name in definition.objective
            for source in definition.source
        },
    )
