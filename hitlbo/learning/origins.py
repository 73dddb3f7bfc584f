"""Where earlier results come from: a campaign, its file, or any table."""

import io
import os
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hitlbo.errors import HitlboError
from hitlbo.record import tables
from hitlbo.record.journal import FileJournal
from hitlbo.record.record import Record
from hitlbo.record.reruns import fingerprint
from hitlbo.sheets.read.tables.blocks import frame_block
from hitlbo.telling.reading import take

_SQLITE = b"SQLite format 3\0"


@dataclass(frozen=True)
class Origin:
    table: Any
    """Anything that `tell` reads."""
    content: Any
    """What stands for the table in a fingerprint."""
    name: str | None
    identity: str | None = None
    """The same for a file when it has grown. None for what is in no file."""
    units: dict[str, str] = field(default_factory=dict)
    """Those of a campaign's parameters and objectives, which a table would have in its headings."""
    is_campaign: bool = False

    def with_units(self) -> Any:
        """The table, and for a campaign with its units as if in a row under the header."""
        if not self.is_campaign:
            return self.table
        block = frame_block(self.table)
        for position, title in enumerate(block.titles):
            if unit := self.units.get(str(title)) or self.units.get(str(title).removesuffix("_error")):
                block.units[position] = unit
        return block


def identity_of(record: Record) -> str:
    return fingerprint(record.journal.events[0].checksum)


def file_stem(source: Any) -> str | None:
    name = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    is_named = isinstance(name, str | os.PathLike) and isinstance(source, str | os.PathLike | io.IOBase)
    return Path(name or "").stem if is_named else None


def origin_of(source: Any) -> Origin:
    if isinstance(source, Record):
        path = source.journal.path
        return _campaign(source, path.stem if path else None)
    is_path = isinstance(source, str | os.PathLike)
    if is_path and _is_campaign(Path(source).expanduser()):
        return _campaign(Record(FileJournal(source)), file_stem(source))
    table, content = take(source)
    if isinstance(content, bytes) and content.startswith(_SQLITE):
        return _uploaded(content, file_stem(source))
    return Origin(table, content, file_stem(source), fingerprint(Path(source).resolve()) if is_path else None)


def _is_campaign(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(len(_SQLITE)) == _SQLITE or path.suffix == ".hitlbo"
    except (OSError, ValueError):
        return path.suffix == ".hitlbo"


def _uploaded(content: bytes, name: str | None) -> Origin:
    with TemporaryDirectory() as folder:
        journal = FileJournal(Path(folder) / "earlier.hitlbo")
        journal.path.write_bytes(content)
        try:
            return _campaign(Record(journal), name)
        except HitlboError as error:
            raise HitlboError(str(error).replace(str(journal.path), name or "The file")) from None


def _campaign(record: Record, name: str | None) -> Origin:
    """Only results on its primary source count. What it learned from other campaigns is not passed on."""
    with record.reading() as state:
        definition = state.definition
        runs = [run for run in state.runs.values() if run.counts and run.source == definition.primary.name]
    table = tables.outcomes(runs, definition)
    declared = (*definition.declared, *definition.objectives)
    units = {item.name: unit for item in declared if (unit := getattr(item, "unit", None))}
    identity = identity_of(record) if record.journal.path or name else None
    return Origin(table, table, name, identity, units, is_campaign=True)
