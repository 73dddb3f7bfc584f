"""Copies of the record: a work sheet, and a backup."""

import os
import random
import zlib
from pathlib import Path
from typing import Any

from hitlbo.campaign import tables
from hitlbo.campaign.intake import preview
from hitlbo.campaign.journal import FileJournal, copy_events
from hitlbo.campaign.record import Record
from hitlbo.campaign.telling import Options
from hitlbo.campaign.warning import warn
from hitlbo.errors import HitlboError
from hitlbo.problem.values import items
from hitlbo.sheets import NoTableError, replace_file, write_sheet


def export_sheet(record: Record, path: Path, ids: Any, shuffle: bool) -> None:
    """The results, then the pending runs. The same campaign is always shuffled the same way."""
    with record.reading() as state:
        chosen = list(state.runs.values()) if ids is None else [state.run(id) for id in items(ids, "ids=")]
        definition, issued = state.definition, state.issued
    waiting = [run for run in chosen if run.status == "pending"]
    if shuffle:
        random.Random(f"{definition.seed} {issued}").shuffle(waiting)
    runs = [run for run in chosen if run.has_result] + waiting
    kept = _keep_untold(record, path)
    write_sheet(tables.results(runs, definition).assign(why=[run.why for run in runs]), path, definition)
    if kept:
        warn(f"The {path.name} that was there held entries that have not been told. It is kept as {kept}.")


def _keep_untold(record: Record, path: Path) -> Path | None:
    """A cell that exports may run again after the sheet was filled in, and must not wipe the only copy."""
    if not path.is_file() or not _holds_untold(record, path):
        return None
    try:
        content = path.read_bytes()
    except OSError:
        return None  # Then it cannot be overwritten either, and the writer says why.
    kept = path.with_stem(f"{path.stem} (not told {zlib.crc32(content):08x})")
    replace_file(kept, content)
    return kept


def _holds_untold(record: Record, path: Path) -> bool:
    try:
        return bool(preview(record, path, Options()).recorded)
    except HitlboError as error:
        # One mistyped cell makes a sheet no less precious.
        return not isinstance(error, NoTableError)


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
