"""The events as a table that a person can read."""

from typing import Any

import pandas as pd

from hitlbo.problem.differences import differences
from hitlbo.problem.names import listing
from hitlbo.problem.runs import Reading
from hitlbo.problem.values import show
from hitlbo.record.events import Change, Event
from hitlbo.record.state import State

_MOST_RUNS = 12


def history(state: State) -> pd.DataFrame:
    events = state.events
    return pd.DataFrame(
        {
            "event": [event.number for event in events],
            "time": pd.to_datetime([event.time for event in events], utc=True),
            "kind": [event.kind for event in events],
            "runs": [listing(dict.fromkeys(event.ids)) for event in events],
            "details": [_details(event, state) for event in events],
            "reason": [event.payload.get("reason", "") for event in events],
            "undone": [event.number in state.undone for event in events],
        }
    )


def _details(event: Event, state: State) -> str:
    payload = event.payload
    if event.kind == "defined":
        first = state.definitions[1]
        return f"to vary: {listing(first.parameter)}; to measure: {listing(first.objective)}"
    if event.kind == "revised":
        return _revision(event, state)
    if event.kind == "undone":
        return f"event {payload['event']} ({state.events[payload['event'] - 1].kind})"
    if event.kind == "corrected":
        was, now = _fields(payload["was"]), _fields(event.changes[0])
        return ", ".join(f"{name} {was.get(name, 'blank')} → {value}" for name, value in now.items())
    runs = [
        f"id {change['id']}: " + ", ".join(f"{name} {value}" for name, value in fields.items())
        for change in event.changes[:_MOST_RUNS]
        if (fields := _fields(change))
    ]
    batch = [f"batch {payload['batch']}"] if payload.get("batch") else []
    more = [f"and {len(event.changes) - _MOST_RUNS} more"] if len(event.changes) > _MOST_RUNS else []
    return "; ".join(batch + runs + more)


def _revision(event: Event, state: State) -> str:
    payload = event.payload
    renames = [f"{old} renamed to {new}" for old, new in (payload["rename"] | payload["rename_sources"]).items()]
    fills = [f"{name} was {show(value)} in earlier runs" for name, value in payload["fill"].items()]
    return "; ".join(renames + differences(state.definition_before(event), state.definitions[event.number]) + fills)


def _fields(change: Change) -> dict[str, str]:
    fields: dict[str, Any] = dict(change.get("conditions", {}))
    fields |= {name: data and Reading(**data) for name, data in change.get("readings", {}).items()}
    fields |= {name: change[name] for name in ("source", "label", "batch", "note") if name in change}
    if "outcome" in change:
        fields["marked"] = change["outcome"] or "nothing"
    return {name: "blank" if value in (None, "") else show(value) for name, value in fields.items()}
