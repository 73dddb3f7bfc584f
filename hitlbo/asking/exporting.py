"""The runs as a work sheet or a pick list, written without losing what was there."""

import random
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from hitlbo import home, plates
from hitlbo.errors import HitlboError, Message, warn
from hitlbo.problem import Definition
from hitlbo.problem.runs import Run
from hitlbo.problem.values import items
from hitlbo.record import tables
from hitlbo.record.record import Record
from hitlbo.sheets import NoTableError, checksum_of, replace_file, sheet_bytes
from hitlbo.telling.calls import preview
from hitlbo.telling.options import Options


def export_runs(record: Record, path: Path, ids: Any, shuffle: bool, excess: Any, handler: str | None) -> None:
    with record.reading() as state:
        every, definition = list(state.runs.values()), state.definition
        chosen = None if ids is None else [state.run(id) for id in dict.fromkeys(items(ids, "ids="))]
    if not handler:
        content = work_sheet(every, definition, path.suffix, chosen=chosen, shuffle=shuffle, excess=excess)
        write_export(path, content, lambda: _holds_untold(record, path))
        return
    plates.check_pick_list_name(path, handler)
    content, warnings = plates.pick_list(_to_make(every, chosen), definition, handler)
    write_export(path, content)
    for warning in warnings:
        warn(warning)


def work_sheet(
    every: Sequence[Run],
    definition: Definition,
    suffix: str,
    *,
    chosen: Sequence[Run] | None = None,
    shuffle: bool = False,
    excess: float = plates.USUAL_EXCESS,
) -> bytes:
    """The results, then the pending runs. The same campaign is always shuffled the same way."""
    excess, listed = plates.check_excess(excess), every if chosen is None else chosen
    waiting = [run for run in listed if run.status == "pending"]
    if shuffle:
        random.Random(f"{definition.seed} {max((run.id for run in every), default=0)}").shuffle(waiting)
    runs = [run for run in listed if run.has_result] + waiting
    tabs = plates.bench_tabs(_to_make(every, chosen), every, definition, excess) if suffix.lower() == ".xlsx" else []
    frame = tables.results(runs, definition).assign(why=[run.why for run in runs])
    return sheet_bytes(frame, suffix, definition, tabs)


def write_export(path: Path, content: bytes, holds_untold: Callable[[], bool] = lambda: False) -> None:
    """Replace only what hitlbo wrote. A cell that exports may run again after the sheet was filled in."""
    checksum = checksum_of(content)
    kept = _keep_edited(path, checksum, holds_untold)
    try:
        replace_file(path, content)
    except HitlboError:
        if kept and kept.facts["is_new"]:
            kept.facts["path"].unlink()
        raise
    home.remember_export(checksum)
    if kept:
        warn(kept)


def _to_make(every: Sequence[Run], chosen: Sequence[Run] | None) -> Sequence[Run]:
    return [run for run in every if run.status == "pending"] if chosen is None else chosen


def _keep_edited(path: Path, new: str, holds_untold: Callable[[], bool]) -> Message | None:
    """Even as hitlbo wrote it, another campaign's work sheet may be the only copy of its results."""
    try:
        content = path.read_bytes() if path.is_file() else b""
    except OSError as error:
        statement = f"Cannot write {path} ({error.strerror}). If it is open in Excel, close it."
        raise HitlboError(Message(statement, "cannot-write")) from None
    if not content or (old := checksum_of(content)) == new:
        return None
    is_untold = holds_untold()
    if not is_untold and old in home.recent_exports():
        return None
    kept = path.with_stem(f"{path.stem} ({'not told' if is_untold else 'kept'} {old[:8]})")
    is_new = not kept.exists()
    replace_file(kept, content)
    how = "held entries that have not been told" if is_untold else "was not as hitlbo wrote it"
    return Message(
        f"The {path.name} that was there {how}. It is kept as {kept}.", "export-kept", path=kept, is_new=is_new
    )


def _holds_untold(record: Record, path: Path) -> bool:
    try:
        return bool(preview(record, path, Options()).recorded)
    except HitlboError as error:
        return not isinstance(error, NoTableError)
