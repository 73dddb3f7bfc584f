"""The events as a table that a person can read."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from hitlbo.problem import Definition
from hitlbo.problem.beliefs import belief_in_words
from hitlbo.problem.differences import differences
from hitlbo.problem.encoding import decode_choices
from hitlbo.problem.names import listing
from hitlbo.problem.values import show
from hitlbo.record.entries import decode_reading
from hitlbo.record.events import Change, Event
from hitlbo.record.timeline import Timeline

_MOST_RUNS = 12
_SENTENCES = {
    "suggested": "Suggested {}",
    "repeated": "Queued a repeat as {}",
    "measured": "Recorded {}",
    "corrected": "Corrected {}",
    "excluded": "Set {} aside",
    "included": "Took {} back in",
    "failed": "Gave up {}",
    "cancelled": "Cancelled {}",
    "finished": "Stopped waiting for more values of {}",
}


def history(timeline: Timeline) -> pd.DataFrame:
    events = timeline.events
    return pd.DataFrame(
        {
            "event": [event.number for event in events],
            "time": pd.to_datetime([event.time for event in events], utc=True),
            "kind": [event.kind for event in events],
            "runs": [listing(dict.fromkeys(event.ids)) for event in events],
            "details": [in_words(event, timeline) for event in events],
            "reason": [event.payload.get("reason", "") for event in events],
            "undone": [event.number in timeline.undone for event in events],
        }
    )


def in_words(event: Event, timeline: Timeline) -> str:
    """What an event changed, as a sentence."""
    payload = event.payload
    if event.kind == "defined":
        first = timeline.definitions[1]
        return f"Set up to vary {listing(first.settings)}, for {listing(first.objective)}."
    if event.kind == "revised":
        return f"Changed the set-up: {_revision(event, timeline)}."
    if event.kind == "learned":
        return learned_in_words(payload["name"], len(payload["results"]))
    if event.kind == "believed":
        return believed_in_words(payload, timeline.definition_before(event))
    if event.kind == "forgot":
        return f"Stopped using {payload['name']}."
    if event.kind == "undone":
        reversed_event = timeline.events[payload["event"] - 1]
        if reversed_event.kind == "undone":
            return f"Undid event {reversed_event.number}, itself an undo of event {reversed_event.payload['event']}."
        return f"Undid event {reversed_event.number}. {in_words(reversed_event, timeline)}"
    batch = f" in batch {payload['batch']}" if payload.get("batch") else ""
    details = _details(event)
    return _SENTENCES[event.kind].format(runs_named(event.ids)) + batch + (f": {details}." if details else ".")


def learned_in_words(name: str, results: int) -> str:
    return f"Learned from {name}: {results} {'result' if results == 1 else 'results'}."


def believed_in_words(payload: dict[str, Any], definition: Definition) -> str:
    words = belief_in_words(decode_choices(payload["expects"]), payload["objective"], definition)
    return f"Noted {payload['name']!r}: {words}."


def runs_named(ids: Iterable[int]) -> str:
    """'run 3', 'runs 3, 7' or 'runs 1 to 96'."""
    ordered = sorted(set(ids))
    if len(ordered) > 2 and ordered[-1] - ordered[0] == len(ordered) - 1:
        return f"runs {ordered[0]} to {ordered[-1]}"
    return f"{'run' if len(ordered) == 1 else 'runs'} {listing(ordered)}"


def _details(event: Event) -> str:
    if event.kind == "corrected":
        was, now = _fields(event.payload["was"]), _fields(event.changes[0])
        return ", ".join(f"{name} {was.get(name, 'blank')} → {value}" for name, value in now.items())
    if event.kind in ("cancelled", "finished"):
        return ""
    runs = [
        (f"run {change['id']}, " if len(event.changes) > 1 else "") + ", ".join(said)
        for change in event.changes[:_MOST_RUNS]
        if (said := [f"{name} {value}" for name, value in _fields(change).items() if value != "blank"])
    ]
    more = [f"and {len(event.changes) - _MOST_RUNS} more"] if len(event.changes) > _MOST_RUNS else []
    return "; ".join(runs + more)


def _revision(event: Event, timeline: Timeline) -> str:
    renaming = event.renaming
    renames = [f"{old} renamed to {new}" for old, new in (renaming.names | renaming.sources).items()]
    for name, levels in renaming.levels.items():
        renames += [f"{name} {show(old)} renamed to {show(new)}" for old, new in levels.items()]
    before = renaming.definition(timeline.definition_before(event))
    fills = [f"{name} was {show(value)} in earlier runs" for name, value in event.payload["fill"].items()]
    return "; ".join(renames + differences(before, timeline.definitions[event.number]) + fills)


def _fields(change: Change) -> dict[str, str]:
    fields: dict[str, Any] = dict(change.get("conditions", {}))
    fields |= {name: data and decode_reading(data) for name, data in change.get("readings", {}).items()}
    fields |= {name: change[name] for name in ("well", "source", "label", "batch", "note") if name in change}
    if "blank" in change:
        fields["marked"] = "as a blank" if change["blank"] else "as no blank"
    if "finished" in change:
        fields["marked"] = "finished" if change["finished"] else "waiting"
    if "outcome" in change:
        fields["marked"] = change["outcome"] or "nothing"
    return {name: "blank" if value in (None, "") else show(value) for name, value in fields.items()}
