"""A run to be done once more."""

from typing import Any

from hitlbo.errors import HitlboError, Message
from hitlbo.problem.runs import Run
from hitlbo.record.events import Change
from hitlbo.record.state import State


def repeat_of(run: Run, state: State, source: str | None = None) -> Change:
    """The same settings, on the same source unless another is named. It is run today, so with today's lot."""
    if run.blank:
        raise HitlboError(f"Run {run.id} is a blank well, so it has no recipe to repeat.")
    if source is None and run.source not in state.definition.source:
        statement = f"Run {run.id} was on {run.source}, which has been dropped."
        raise HitlboError(Message(statement, "source-dropped", "Add it again with revise.", id=run.id))
    conditions = {name: run.conditions.get(name) for name in state.definition.parameter} | _latest_contexts(state)
    return {"source": source or run.source, "conditions": conditions, "why": f"A replicate: repeats run {run.id}."}


def _latest_contexts(state: State) -> dict[str, Any]:
    contexts = state.definition.parameter.keys() - set(state.definition.settings)
    results = [run.conditions for run in state.in_order() if run.has_result] if contexts else []
    return {name: conditions[name] for conditions in results for name in contexts if conditions.get(name) is not None}
