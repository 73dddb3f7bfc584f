"""The names under which beliefs and earlier campaigns are held. They share one list, with the sources."""

from hitlbo import limits
from hitlbo.errors import HitlboError
from hitlbo.record.state import State


def check_room(name: str, state: State, *, is_belief: bool) -> None:
    """A name may replace another of its own kind only."""
    what = "belief" if is_belief else "earlier campaign"
    if name in state.definition.source:
        raise HitlboError(f"{name!r} is the name of a source. Give the {what} another.")
    held = state.knowledge.get(name)
    if held and bool(held.expects) != is_belief:
        other = "an earlier campaign" if is_belief else "a belief"
        raise HitlboError(f"{name!r} is the name of {other}. Give the {what} another.")
    if not held and len(state.knowledge) >= limits.MAX_EARLIER:
        raise HitlboError(
            f"A campaign holds at most {limits.MAX_EARLIER} earlier campaigns and beliefs. Stop using one first."
        )
