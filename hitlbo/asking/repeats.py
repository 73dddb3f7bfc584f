"""A run to be done once more."""

from hitlbo.errors import HitlboError, Message
from hitlbo.problem.runs import Run, latest_contexts
from hitlbo.record.events import Change
from hitlbo.record.state import State


def repeat_of(run: Run, state: State, source: str | None = None) -> Change:
    """The same settings, on the same source unless another is named. It is run today, so with today's lot."""
    if run.blank:
        raise HitlboError(f"Run {run.id} is a blank well, so it has no recipe to repeat.")
    if source is None and run.source not in state.definition.source:
        statement = f"Run {run.id} was on {run.source}, which has been dropped."
        raise HitlboError(Message(statement, "source-dropped", "Add it again with revise.", id=run.id))
    conditions = {name: run.conditions.get(name) for name in state.definition.parameter}
    conditions |= latest_contexts(state.definition, state.in_order())
    return {"source": source or run.source, "conditions": conditions, "why": f"A replicate: repeats run {run.id}."}
