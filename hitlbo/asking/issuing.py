"""Giving ids to new runs, and handing back those that a call has issued before."""

from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd

from hitlbo import limits
from hitlbo.errors import HitlboError, warn
from hitlbo.problem import Definition
from hitlbo.problem import values as check
from hitlbo.problem.names import listing
from hitlbo.problem.runs import Run
from hitlbo.record import tables
from hitlbo.record.events import Change, Draft, Event
from hitlbo.record.record import Record
from hitlbo.record.reruns import fingerprint
from hitlbo.record.state import State

Plan = tuple[list[Change], list[str]]
"""The runs to issue, without their ids, and warnings."""


def ask(record: Record, n: int, batch: str | None, prepare: Callable[[State], Callable[[], Plan]]) -> pd.DataFrame:
    """`prepare` copies what it needs from the state. The work that it returns is done with no lock held."""
    call = batch and fingerprint("ask", batch)
    while True:
        with record.reading() as state:
            if call and (earlier := record.reruns.recognise(call, state)):
                frame, warnings = _original_batch(earlier, state, n, record.reruns.is_behind)
                break
            state.check_room(n)
            last, work = state.events[-1], prepare(state)
        changes, warnings = work()
        with record.writing(call) as write:
            if write.state.events[-1] == last:
                write.draft, frame = _issue("suggested", changes, batch, write.state)
                break
    for warning in warnings:
        warn(warning)
    return frame


def repeat(record: Record, id: Any, n: int, batch: str | None, again: bool) -> pd.DataFrame:
    call = fingerprint("repeat", id, n, batch)
    with record.writing(call) as write:
        state = write.state
        if not again and (earlier := record.reruns.recognise(call, state)):
            if any(state.runs[id].status != "pending" for id in earlier.ids):
                write.warnings.append(
                    f"This repeat was queued before, as id {listing(earlier.ids)}, so nothing new was queued. "
                    'For another, give it a name of its own, as in batch="control 2", or pass again=True.'
                )
            return _as_issued(earlier, state, record.reruns.is_behind)
        run = state.run(id)
        if run.source not in state.definition.source:
            raise HitlboError(f"Id {run.id} was on {run.source}, which has been dropped. Add it again with revise.")
        state.check_room(n)
        conditions = {name: run.conditions.get(name) for name in state.definition.parameter} | _latest_contexts(state)
        change = {"source": run.source, "conditions": conditions, "why": f"A replicate: repeats run {run.id}."}
        write.draft, frame = _issue("repeated", [change] * n, batch, state)
        if not check.within(n * state.definition.source[run.source].cost, None, state.remaining):
            write.warnings.append(f"The repeat is queued, but goes over the budget: {state.remaining:g} was left.")
    return frame


def batch_size(n: Any) -> int:
    size = check.whole(n, "n, the number of runs,", least=1)
    if size > limits.MAX_BATCH:
        raise HitlboError(f"{size:,} runs is over the limit of {limits.MAX_BATCH:,} for one batch. Ask for fewer.")
    return size


def batch_name(batch: Any) -> str | None:
    if batch is None:
        return None
    return check.show(check.plain(batch)) if check.is_number(batch) else check.text(batch, "The name of a batch")


def _latest_contexts(state: State) -> dict[str, Any]:
    """A repeat is run today, with today's lot."""
    contexts = state.definition.parameter.keys() - set(state.definition.settings)
    results = [run.conditions for run in state.in_order() if run.has_result]
    return {name: conditions[name] for conditions in results for name in contexts if conditions.get(name) is not None}


def _issue(kind: str, changes: Sequence[Change], batch: str | None, state: State) -> tuple[Draft, pd.DataFrame]:
    numbered = [{"id": id} | change for id, change in enumerate(changes, start=state.issued + 1)]
    return Draft(kind, {"runs": numbered, "batch": batch}), _frame(numbered, state.definition)


def _frame(changes: Sequence[Change], definition: Definition) -> pd.DataFrame:
    runs = [Run(change["id"], change["source"], change["conditions"], why=change["why"]) for change in changes]
    return tables.to_do(runs, definition)


def _original_batch(event: Event, state: State, n: int, is_behind: bool) -> tuple[pd.DataFrame, list[str]]:
    name, warnings = event.payload["batch"], []
    if event.number in state.undone:
        warnings.append(f"Batch {name!r} was undone, and these are its cancelled runs. For new runs, use a new name.")
    elif n != len(event.ids) and n != 1:
        warnings.append(f"Batch {name!r} exists with {len(event.ids)} runs, not {n}. For new runs, use a new name.")
    return _as_issued(event, state, is_behind), warnings


def _as_issued(event: Event, state: State, is_behind: bool) -> pd.DataFrame:
    """A notebook that has yet to reach its revisions expects the columns that it got the first time."""
    if is_behind:
        return _frame(event.changes, state.timeline().definition_before(event))
    return tables.to_do([state.versions[id][0] for id in event.ids], state.definition)
