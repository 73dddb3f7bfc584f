"""The unit of the record. docs/file-format.md describes the payload of each kind."""

import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timezone
from functools import cached_property
from typing import Any, NamedTuple

from hitlbo.problem.renaming import Renaming

KINDS = (
    "defined", "revised", "suggested", "repeated", "measured", "corrected", "excluded", "included", "failed",
    "cancelled", "undone", "learned", "finished", "believed", "forgot",
)  # fmt: skip

Change = dict[str, Any]
"""What one event says about one run: its id, and the fields that it sets."""


class Draft(NamedTuple):
    """An event that has not been written yet."""

    kind: str
    payload: dict[str, Any]
    warnings: Sequence[str] = ()


@dataclass(frozen=True)
class Event:
    """One row of the journal."""

    number: int
    time: str
    kind: str
    text: str
    checksum: int

    @cached_property
    def payload(self) -> dict[str, Any]:
        return json.loads(self.text)

    @property
    def version(self) -> int:
        """Stands for the record up to here."""
        return self.number << 32 | self.checksum

    @property
    def changes(self) -> list[Change]:
        return self.payload.get("runs", [])

    @property
    def ids(self) -> list[int]:
        return [change["id"] for change in self.changes]

    @property
    def renaming(self) -> Renaming:
        levels = {name: dict(pairs) for name, pairs in self.payload.get("rename_levels", {}).items()}
        return Renaming(self.payload.get("rename", {}), self.payload.get("rename_sources", {}), levels)


def encode_renaming(renaming: Renaming) -> dict[str, Any]:
    """Levels go in pairs, since they may be numbers and the keys of JSON are text."""
    levels = {name: list(moved.items()) for name, moved in renaming.levels.items()}
    return {"rename": renaming.names, "rename_sources": renaming.sources} | (
        {"rename_levels": levels} if levels else {}
    )


def number_in(version: int) -> int:
    return version >> 32


def seal(draft: Draft, previous: Event | None) -> Event:
    """The event that follows `previous`."""
    time = datetime.now(timezone.utc).isoformat(timespec="milliseconds")
    text = json.dumps(draft.payload, allow_nan=False, separators=(",", ":"))
    number = previous.number + 1 if previous else 1
    return Event(number, time, draft.kind, text, checksum(number, time, draft.kind, text, previous))


def checksum(number: int, time: str, kind: str, text: str, previous: Event | None) -> int:
    """SQLite does not notice a changed digit. Chained, the last checksum also stands for the whole record."""
    return zlib.crc32(f"{number} {time} {kind} {text}".encode(), previous.checksum if previous else 0)


def undone(events: Sequence[Event]) -> dict[int, int]:
    """For each event that is not in force, the number of the event that undid it. An undo can itself be undone."""
    reversed_by: dict[int, int] = {}
    for event in reversed(events):
        if event.kind == "undone" and event.number not in reversed_by:
            reversed_by[event.payload["event"]] = event.number
    return reversed_by
