"""Giving ids to new runs, and handing back those that a call has issued before."""

from collections.abc import Callable, Sequence
from itertools import count
from typing import Any

import pandas as pd

from hitlbo.asking.order import Order
from hitlbo.asking.planning import Planner, Progress
from hitlbo.asking.repeats import repeat_of
from hitlbo.errors import Message, warn
from hitlbo.model import Model
from hitlbo.problem import Definition
from hitlbo.problem import values as check
from hitlbo.problem.names import listing
from hitlbo.record import tables
from hitlbo.record.entries import changed
from hitlbo.record.events import Change, Draft, Event
from hitlbo.record.history import runs_named
from hitlbo.record.record import Record
from hitlbo.record.reruns import fingerprint
from hitlbo.record.state import State

_IN_WORDS = {
    "n": "number of runs",
    "fixed": "fixed settings",
    "shared": "shared settings",
    "in_order": "order of wells",
    "empty_edge": "outer wells",
}


def ask(
    record: Record, order: Order, batch: str | None, model_of: Callable[[State], Model], progress: Progress | None
) -> pd.DataFrame:
    """The runs are chosen with no lock held, and chosen anew if the record has changed in the meantime."""
    while True:
        with record.reading() as state:
            if batch and (rerun := record.reruns.find(fingerprint("ask", batch), state, again=False)):
                record.reruns.reached(rerun.event, state)
                frame = _as_issued(rerun.event, state, record.reruns.is_behind)
                warnings = _unlike_the_original(rerun.event, order, state)
                break
            name = batch or (_plate_name(state) if order.plate else None)
            last, planner = state.events[-1], Planner(order, state, model_of(state))
        runs, warnings = planner.batch(progress)
        with record.writing(name and fingerprint("ask", name)) as write:
            if write.state.events[-1] == last:
                write.state.check_room(len(runs))
                asked = {"asked": order.digests} if name else {}
                layout = {"layout": order.layout} if order.layout else {}
                recipes = {"control_recipes": order.control_recipes} if order.control_recipes else {}
                aim = {"aim": order.aim} if order.aim not in (None, "best") else {}
                write.draft, frame = _issue("suggested", runs, name, write.state, asked | layout | recipes | aim)
                break
    for warning in warnings:
        warn(warning)
    return frame


def repeat(record: Record, id: Any, n: int, batch: str | None, again: bool) -> pd.DataFrame:
    call = fingerprint("repeat", id, n, batch)
    with record.writing(call, again=again) as write:
        state = write.state
        if write.rerun:
            earlier = write.rerun.event
            is_done = any(state.runs[id].status != "pending" for id in earlier.ids)
            if batch is None and (is_done or write.rerun.is_further):
                statement = f"This repeat was queued before, as {runs_named(earlier.ids)}, so nothing new was queued."
                advice = 'For another, give it a name of its own, as in batch="control 2", or pass again=True.'
                write.warnings.append(Message(statement, "already-queued", advice))
            elif is_done:
                statement = f"Batch {batch!r} holds this repeat already. For another, use a new name."
                write.warnings.append(Message(statement, "batch-exists"))
            return _as_issued(earlier, state, record.reruns.is_behind)
        run = state.run(id)
        state.check_room(n)
        write.draft, frame = _issue("repeated", [repeat_of(run, state)] * n, batch, state, {})
        if not check.within(n * state.definition.source[run.source].cost, None, state.remaining):
            write.warnings.append(f"The repeat is queued, but goes over the budget: {state.remaining:g} was left.")
    return frame


def _plate_name(state: State) -> str:
    """Wells are told apart by their batch, so a plate that was given no name gets one."""
    plated = {batch for batch, _ in state.index.plates}
    taken = {run.batch for run in state.runs.values()}
    return next(name for number in count(len(plated) + 1) if (name := f"plate {number}") not in taken)


def _issue(
    kind: str, changes: Sequence[Change], batch: str | None, state: State, more: dict[str, Any]
) -> tuple[Draft, pd.DataFrame]:
    numbered = [{"id": id} | change for id, change in enumerate(changes, start=state.issued + 1)]
    return Draft(kind, {"runs": numbered, "batch": batch} | more), _frame(numbered, state.definition)


def _frame(changes: Sequence[Change], definition: Definition) -> pd.DataFrame:
    return tables.to_do([changed(None, change, definition) for change in changes], definition)


def _unlike_the_original(event: Event, order: Order, state: State) -> list[str]:
    """A call that gives nothing but the batch's name only looks it up."""
    name = event.payload["batch"]
    if event.number in state.undone:
        statement = f"Batch {name!r} was undone, and these are its cancelled runs."
    elif order.digests and (differing := _differences(event, order)):
        what = listing(_IN_WORDS.get(argument, argument) for argument in differing)
        instead = f", not {order.recipes}" if "n" in differing and "layout" not in event.payload else ""
        statement = (
            f"Batch {name!r} exists with {len(event.ids)} runs{instead}, so nothing new was suggested. "
            f"What you asked for now differs in the {what}."
        )
    else:
        return []
    return [Message(f"{statement} For new runs, use a new name.", "batch-exists", batch=name)]


def _differences(event: Event, order: Order) -> list[str]:
    if "asked" in event.payload:
        before, now = (Order(1).digests | digests for digests in (event.payload["asked"], order.digests))
        return [name for name in before | now if before.get(name) != now.get(name)]
    # Format 1 need not say what was asked for, and then only the runs can show it.
    fixed = (order.fixed or {}).items()
    is_as_fixed = all(run["conditions"].get(name, value) == value for run in event.changes for name, value in fixed)
    return ["n"] * (order.recipes != len(event.ids)) + ["fixed"] * (not is_as_fixed) + list(order.layout)


def _as_issued(event: Event, state: State, is_behind: bool) -> pd.DataFrame:
    """A notebook that has yet to reach its revisions expects the columns that it got the first time."""
    if is_behind:
        return _frame(event.changes, state.timeline().definition_before(event))
    return tables.to_do([state.versions[id][0] for id in event.ids], state.definition)
