"""Where the events are kept: in one SQLite file, or in memory."""

import os
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import quote

from hitlbo import limits
from hitlbo.errors import HitlboError, Message
from hitlbo.record.events import KINDS, Event, checksum
from hitlbo.record.formats import NEWEST_FORMAT, format_of

APPLICATION_ID = int.from_bytes(b"HtBO", "big")
LOCK_WAIT_SECONDS = 8.0

_SCHEMA = (
    "CREATE TABLE events (number INTEGER PRIMARY KEY, time TEXT NOT NULL, kind TEXT NOT NULL,"
    " payload TEXT NOT NULL, checksum INTEGER NOT NULL)",
    "CREATE TABLE drafts (key TEXT PRIMARY KEY, text TEXT NOT NULL)",
    f"PRAGMA application_id = {APPLICATION_ID}",
    "PRAGMA user_version = 1",
)
_FOREIGN = "is not a hitlbo campaign file, and was left untouched. Check the name."
_DAMAGED = "is damaged, and was left untouched. Open a backup, or an earlier version from your sync tool."
_NEWER = "was written by a newer version of hitlbo, and was left untouched. Upgrade hitlbo to open it."
# Python 3.10 gives SQLite's errors no code, so they are told apart by their words.
_CAUSES = {
    "locked": "is locked by another program. Nothing was recorded. Let that finish, or close it, and try again.",
    "readonly": "is read-only, or its folder is. Nothing was recorded. Allow writing, or work on a copy elsewhere.",
    "full": "cannot grow: the disk is full. Nothing was recorded. Free some space and try again.",
    "I/O": "could not be read or written: the disk may be full or disconnected. Nothing was recorded. Check it.",
    "not a database": _FOREIGN + " If it was a campaign, open a backup.",
    "unable to open": "cannot be opened. Nothing was recorded. Check that its folder exists and can be written to.",
} | dict.fromkeys(("malformed", "corrupt", "no such", "unsupported file format", "decode"), _DAMAGED)

Append = Callable[[Event], None]


class Journal:
    """Events in memory. `events` only ever grows, or is replaced by another list."""

    path: Path | None = None

    def __init__(self) -> None:
        self.events: list[Event] = []
        self.lost: list[Event] = []
        """The events as they were before an older copy last took the file's place."""
        self._drafts: dict[str, str] = {}

    def refresh(self) -> None:
        """Bring `events` up to date with what others have written."""

    @contextmanager
    def writing(self, *, create: bool = False) -> Iterator[Append]:
        """Keep other writers out, with `events` up to date. What is appended is kept if the block ends normally."""
        appended: list[Event] = []
        yield appended.append
        self.events.extend(appended)

    def drafts(self) -> dict[str, str]:
        return dict(self._drafts)

    def save_drafts(self, texts: Mapping[str, str]) -> None:
        self._drafts = {key: text for key, text in (self._drafts | dict(texts)).items() if text}


class FileJournal(Journal):
    """Events in a file, which is open only during a call. SQLite's default rollback journal makes each write atomic."""

    path: Path

    def __init__(self, path: str | os.PathLike[str]) -> None:
        super().__init__()
        try:
            self.path = Path(path).expanduser().resolve()
        except (TypeError, ValueError, OSError, RuntimeError):
            raise HitlboError(f'{path!r:.80} is not a path. Give a file name, such as "suzuki.hitlbo".') from None

    def is_blank(self) -> bool:
        """Whether there is no campaign here yet. A first write that was cut short rolls back to an empty file."""
        if not self._size():
            return True
        with self._connect() as connection:
            connection.execute("PRAGMA application_id")
            return not self._size()

    def refresh(self) -> None:
        with self._transaction("BEGIN") as connection:
            self._read_events(connection)

    @contextmanager
    def writing(self, *, create: bool = False) -> Iterator[Append]:
        appended: list[Event] = []
        with self._transaction("BEGIN IMMEDIATE", create) as connection:
            if self._size() or not create:
                self._read_events(connection)
            yield appended.append
            rows = [(event.number, event.time, event.kind, event.text, event.checksum) for event in appended]
            if rows and (self._size() or 0) + sum(len(event.text) for event in appended) > limits.MAX_FILE_BYTES:
                raise self._too_large()
            connection.executemany("INSERT INTO events VALUES (?, ?, ?, ?, ?)", rows)
            if (needed := max(map(format_of, appended), default=1)) > _format(connection):
                connection.execute(f"PRAGMA user_version = {needed}")
        self.events.extend(appended)

    def drafts(self) -> dict[str, str]:
        with self._transaction("BEGIN") as connection:
            return dict(connection.execute("SELECT key, text FROM drafts"))

    def save_drafts(self, texts: Mapping[str, str]) -> None:
        with self._transaction("BEGIN IMMEDIATE") as connection:
            connection.executemany("DELETE FROM drafts WHERE key = ?", [(key,) for key in texts])
            connection.executemany("INSERT INTO drafts VALUES (?, ?)", [pair for pair in texts.items() if pair[1]])

    def _size(self) -> int | None:
        try:
            return self.path.stat().st_size
        except OSError:
            return None

    @contextmanager
    def _connect(self, create: bool = False) -> Iterator[sqlite3.Connection]:
        size = self._size()
        if size is None and not create:
            statement = f"{self.path} was not found. If it was moved, renamed or its drive disconnected, put it back."
            raise HitlboError(Message(statement, "file-missing", "Or call Optimizer.open with its new path."))
        if (size or 0) > limits.MAX_FILE_BYTES:
            raise self._too_large()
        # Without mode=rw, SQLite would make an empty file where a moved campaign used to be.
        address = f"file:{quote(os.fsencode(self.path), safe='')}?mode={'rwc' if create else 'rw'}"
        try:
            connection = sqlite3.connect(address, timeout=LOCK_WAIT_SECONDS, isolation_level=None, uri=True)
            with closing(connection):
                yield connection
        except (sqlite3.Error, UnicodeDecodeError) as error:
            unknown = f"could not be used just now ({error!s:.100}). Nothing was recorded. Try again."
            cause = next((cause for word, cause in _CAUSES.items() if word in str(error)[:50]), unknown)
            raise self._refusal(cause) from None

    @contextmanager
    def _transaction(self, begin: str, create: bool = False) -> Iterator[sqlite3.Connection]:
        """Closing the connection rolls back whatever was not committed."""
        with self._connect(create) as connection:
            # Deleting the journal is the commit, and only EXTRA makes the deletion outlast a power cut.
            connection.execute("PRAGMA synchronous = EXTRA")
            # On macOS a plain fsync leaves the data in the drive's cache. Other systems ignore this.
            connection.execute("PRAGMA fullfsync = ON")
            connection.execute(begin)
            if create and not self._size():
                for statement in _SCHEMA:
                    connection.execute(statement)
            if connection.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
                raise self._refusal(_FOREIGN)
            if not 1 <= (version := _format(connection)) <= NEWEST_FORMAT:
                raise self._refusal(_NEWER if version > NEWEST_FORMAT else _DAMAGED)
            yield connection
            connection.execute("COMMIT")

    def _read_events(self, connection: sqlite3.Connection) -> None:
        """Read only what is new, unless the file has been swapped, as when a backup is restored."""
        last = self.events[-1] if self.events else None
        query = "SELECT checksum FROM events WHERE number = ?"
        if last and connection.execute(query, (last.number,)).fetchone() == (last.checksum,):
            self.events.extend(self._events_after(connection, last))
            return
        events = self._events_after(connection, None)
        if not events or connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise self._refusal(_DAMAGED)
        if last and events[0] != self.events[0]:
            raise self._refusal("now holds another campaign. Nothing was recorded. Open it anew, or put yours back.")
        self.lost, self.events = self.events, events

    def _events_after(self, connection: sqlite3.Connection, previous: Event | None) -> list[Event]:
        events = []
        query = "SELECT number, time, kind, payload, checksum FROM events WHERE number > ? ORDER BY number"
        for row in connection.execute(query, (previous.number if previous else 0,)):
            event = Event(*row)
            if event.checksum != checksum(event.number, event.time, event.kind, event.text, previous):
                raise self._refusal(_DAMAGED)
            if event.kind not in KINDS:
                raise self._refusal(_NEWER)
            events.append(event)
            previous = event
        return events

    def _too_large(self) -> HitlboError:
        return self._refusal(
            f"is at the limit of {limits.MAX_FILE_BYTES // 2**20} MB for a campaign. Start a new file."
        )

    def _refusal(self, cause: str) -> HitlboError:
        return HitlboError(f"{self.path} {cause}")


def _format(connection: sqlite3.Connection) -> int:
    return connection.execute("PRAGMA user_version").fetchone()[0]
