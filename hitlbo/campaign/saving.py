"""Copies of the record: a work sheet, and a backup."""

import os
import random

from hitlbo.campaign import tables
from hitlbo.campaign.journal import FileJournal, copy_events
from hitlbo.campaign.record import Record
from hitlbo.campaign.warning import warn
from hitlbo.errors import HitlboError
from hitlbo.sheets.writing import write_sheet


def export_sheet(record: Record, path: str | os.PathLike[str], shuffle: bool) -> None:
    """The results, then the pending runs. The same campaign is always shuffled the same way."""
    with record.reading() as state:
        done = [run for run in state.runs.values() if run.has_result]
        waiting = [run for run in state.runs.values() if run.status == "pending"]
        definition, issued = state.definition, state.issued
    if shuffle:
        random.Random(f"{definition.seed} {issued}").shuffle(waiting)
    runs = done + waiting
    write_sheet(tables.results(runs, definition).assign(why=[run.why for run in runs]), path, definition)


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
