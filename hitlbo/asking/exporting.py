"""The runs as a work sheet."""

import random
import zlib
from pathlib import Path
from typing import Any

from hitlbo.errors import HitlboError, warn
from hitlbo.problem.values import items
from hitlbo.record import tables
from hitlbo.record.record import Record
from hitlbo.sheets import NoTableError, replace_file, write_sheet
from hitlbo.telling.calls import preview
from hitlbo.telling.placing import Options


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
