"""Runs to a CSV or xlsx file that can be filled in and told back."""

import csv
import hashlib
import io
import os
import re
import secrets
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import pandas as pd

from hitlbo.limits import MAX_UNPACKED_BYTES
from hitlbo.problem import Definition
from hitlbo.problem.values import plain
from hitlbo.sheets.cells.escaping import escape
from hitlbo.sheets.refusals import refusal
from hitlbo.sheets.write.tab import Tab

SHEET_SUFFIXES = (".csv", ".xlsx")
_TIME = re.compile(rb"\d{4}-\d\d-\d\dT[\d:.]+Z")


def sheet_bytes(frame: pd.DataFrame, suffix: str, definition: Definition, tabs: Sequence[Tab] = ()) -> bytes:
    """The rows as a .csv file, or as an .xlsx one with further `tabs`. `read_rows` gives any text back unchanged."""
    rows = [[plain(cell) for cell in row] for row in frame.to_numpy(dtype=object)]
    names = [str(name) for name in frame.columns]
    try:
        if suffix.lower() == ".csv":
            # Without the byte-order mark, Excel reads °C as Â°C.
            return _csv_text(names, rows).encode("utf-8-sig")
        from hitlbo.sheets.write.worksheet import workbook_bytes

        return workbook_bytes(names, rows, definition, tabs)
    except (UnicodeError, csv.Error) as error:
        statement = f"A name or a note holds a character that no sheet can ({error}). Correct it."
        raise refusal(statement, "bad-character") from None
    except OSError as error:
        # openpyxl builds each tab in a temporary file.
        statement = f"Cannot write the workbook ({error.strerror or error}). Check that the disk has room."
        raise refusal(statement, "cannot-write") from None


def plain_csv(frame: pd.DataFrame) -> bytes:
    """A table for an instrument, whose software would take a byte-order mark for part of the first heading."""
    rows = [[plain(cell) for cell in row] for row in frame.to_numpy(dtype=object)]
    return _csv_text([str(name) for name in frame.columns], rows).encode("utf-8", errors="replace")


def checksum_of(content: bytes) -> str:
    """The same for two files exactly if they hold the same, apart from the times at which a workbook was written."""
    digest = hashlib.sha256()
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise zipfile.BadZipFile
            for name in archive.namelist():
                part = archive.read(name)
                digest.update(name.encode() + (_TIME.sub(b"", part) if name == "docProps/core.xml" else part))
    except Exception:  # Text, or a workbook so damaged that zipfile may raise anything.
        digest = hashlib.sha256(content)
    return digest.hexdigest()[:16]


def check_sheet_path(path: str | os.PathLike[str]) -> Path:
    """The path of a sheet to write. Refuses another extension, or a folder that does not exist."""
    target = Path(path).expanduser()
    if target.suffix.lower() not in SHEET_SUFFIXES:
        raise refusal(f"Cannot write a sheet called {target.name!r}. End the name in .xlsx or .csv.", "cannot-write")
    if not target.parent.is_dir():
        statement = f"Cannot write {target}: there is no folder {target.parent}. Create it, or choose another."
        raise refusal(statement, "cannot-write")
    return target


def replace_file(path: Path, content: bytes) -> None:
    """Write the whole file or nothing: a full disk or a lock leaves an earlier file of that name as it was."""
    draft = path.with_name(f".hitlbo-{secrets.token_hex(4)}.tmp")
    try:
        if path.exists():
            # Renaming over a read-only file succeeds on Linux and macOS.
            path.open("r+b").close()
        draft.write_bytes(content)
        draft.replace(path)
    except OSError as error:
        raise refusal(
            f"Cannot write {path} ({error.strerror}). If it is open in Excel, close it. Otherwise choose another "
            "name or folder.",
            "cannot-write",
        ) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def _csv_text(names: list[str], rows: list[list[object]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(escape, names))
    writer.writerows(map(_csv_cell, row) for row in rows)
    return text.getvalue()


def _csv_cell(cell: object) -> object:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return escape(cell) if isinstance(cell, str) else cell
