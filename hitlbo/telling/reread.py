"""A plate that is read a second time gets one refusal, and not one for each well."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from hitlbo.errors import Fault, HitlboError, Message
from hitlbo.plates import plate_title
from hitlbo.record.record import Record
from hitlbo.record.state import State


@contextmanager
def refusing_once(record: Record) -> Iterator[None]:
    try:
        yield
    except HitlboError as error:
        if len(error.faults) == 1:
            raise
        with record.reading() as state:
            message = _read_before(error.faults, state)
        raise (error if message is None else HitlboError(message)) from None


def _read_before(faults: list[Fault], state: State) -> Message | None:
    """None unless most of what a plate holds is contradicted: a few such wells are slips, each to be shown."""
    clashes: dict[tuple[str | None, str], list[Message]] = defaultdict(list)
    for message in (Message.of(fault.message) for fault in faults):
        run = state.runs.get(message.facts["id"]) if message.cause == "already-has" else None
        if run and run.well and message.facts["name"] in run.readings:
            clashes[run.plate_name, message.facts["name"]].append(message)
    for (plate, name), messages in clashes.items():
        held = {run.id: run for run in state.runs.values() if run.plate_name == plate and name in run.readings}
        if 2 * len(messages) > max(len(held), 2):
            first = held[messages[0].facts["id"]]
            events = _events_that_gave(name, {message.facts["id"] for message in messages}, state)
            statement = (
                f"{plate_title(first.batch, first.plate)!r} has been read before, so nothing was recorded: "
                f"{len(messages)} of its wells hold another {name}, such as {first.well} with {first.readings[name]}."
            )
            advice = (
                "If this is another plate, name it with fill={'batch': ...}. To replace the readings, first call "
                f"{' and '.join(f'undo({event})' for event in events)}. To keep both, pass replicate=True."
            )
            return Message(statement, "plate-read-before", advice, events=events)
    return None


def _events_that_gave(name: str, ids: set[int], state: State) -> list[int]:
    """The latest first, which is the order in which they can be undone."""
    return [
        event.number
        for event in reversed(state.events)
        if event.number not in state.undone
        and any(change["id"] in ids and name in change.get("readings", ()) for change in event.changes)
    ]
