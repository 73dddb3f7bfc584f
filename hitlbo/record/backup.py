"""A copy of the record in another file."""

import os

from hitlbo.errors import HitlboError, warn
from hitlbo.record.events import Event
from hitlbo.record.journal import FileJournal
from hitlbo.record.record import Record


def backup(record: Record, path: str | os.PathLike[str]) -> None:
    """If the campaign's own file has gone or is damaged, what was last read from it is still worth saving."""
    target, lost = FileJournal(path), None
    if target.path == record.journal.path and target.path.exists():
        raise HitlboError(f"{target.path} is the campaign's own file. Give the backup another name.")
    with record.lock:
        try:
            record.journal.refresh()
        except HitlboError as error:
            lost = error
        events = list(record.journal.events)
    copy_events(events, target)
    if lost:
        warn(f"The backup holds the campaign as it was last read, because: {lost}")


def copy_events(events: list[Event], target: FileJournal) -> None:
    """Make a new file of these events, or bring an earlier copy up to date. Any other file is refused."""
    with target.writing(create=True) as append:
        if target.events != events[: len(target.events)]:
            raise HitlboError(f"{target.path} holds work that this campaign lacks. Give the backup another name.")
        for event in events[len(target.events) :]:
            append(event)
