"""Calls of `believe` and `forget`, from what was given to the event."""

from typing import Any

from hitlbo.errors import HitlboError
from hitlbo.learning.naming import check_room
from hitlbo.problem import values as check
from hitlbo.problem.beliefs import believable_objectives, bind_belief, checked_belief
from hitlbo.problem.encoding import encode_choices
from hitlbo.problem.names import listing, resolve
from hitlbo.record.events import Draft
from hitlbo.record.history import believed_in_words
from hitlbo.record.record import Record
from hitlbo.record.reruns import fingerprint
from hitlbo.record.state import State


def believe(record: Record, expected: Any, name: Any, objective: Any, again: bool) -> str:
    """Returns what is believed, in words."""
    typed, name = checked_belief(expected), check.optional_text(name, "The name of a belief")
    said = "This belief was noted before, so nothing changed."

    def decide(state: State) -> Draft | None:
        nonlocal said
        expects, goals = bind_belief(typed, state.definition), believable_objectives(state.definition)
        about = None if objective is None else resolve(objective, goals, "an objective that a belief can be about")
        chosen = name or _default_name(set(expects), about, state)
        check_room(chosen, state, is_belief=True)
        held = state.knowledge.get(chosen)
        if held and (held.expects, held.objective) == (expects, about):
            return None
        payload = {"name": chosen, "expects": encode_choices(expects), "objective": about}
        said = believed_in_words(payload, state.definition) + (" It replaces the belief of that name." if held else "")
        return Draft("believed", payload)

    unchanged, call = said, fingerprint("believe", encode_choices(typed), name, objective)
    return said if record.amend(call, again, decide) else unchanged


def forget(record: Record, name: Any, again: bool) -> None:
    typed = check.text(name, "The name of a belief or an earlier campaign")

    def decide(state: State) -> Draft:
        if not state.knowledge:
            raise HitlboError(f"There is no {typed!r} to forget: this campaign has no belief or earlier campaign.")
        return Draft("forgot", {"name": resolve(typed, state.knowledge, "a belief or an earlier campaign")})

    record.amend(fingerprint("forget", typed), again, decide)


def _default_name(parameters: set[str], objective: str | None, state: State) -> str:
    """It follows from the subject, so that a cell that is edited replaces its belief, and another adds one."""
    names = listing((name for name in state.definition.parameter if name in parameters), most=len(parameters))
    return f"belief about {names}" + (f" for {objective}" if objective else "")
