"""A path, an upload or pasted text to grids."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from hitlbo.errors import HitlboError, Message
from hitlbo.limits import MAX_SHEET_BYTES
from hitlbo.sheets.read.grids.delimited import read_delimited
from hitlbo.sheets.read.grids.grid import Grid, too_large
from hitlbo.sheets.refusals import refusal

_ZIP_START = b"PK\x03\x04"
_OLD_OFFICE_START = b"\xd0\xcf\x11\xe0"


def is_file(table: object) -> bool:
    """Whether this is a path or an open file, rather than rows held in Python."""
    return isinstance(table, str | os.PathLike) or callable(getattr(type(table), "read", None))


def read_grids(file: Any, sheet: str | int | None, rate: Callable[[Grid], int]) -> list[Grid]:
    """The sheets of a workbook, or the one grid of a text file. Content tells them apart: extensions often lie."""
    content = read_content(file)
    if isinstance(content, str):
        return [read_delimited(content, rate)]
    if content.startswith(_ZIP_START):
        from hitlbo.sheets.read.grids.workbook import read_workbook

        return read_workbook(content, sheet)
    if content.startswith(_OLD_OFFICE_START):
        raise refusal(
            "The file is an old .xls workbook, or has a password. Open it in Excel and save it as .xlsx, without one.",
            "other-format",
        )
    text, warnings = _decode(content)
    return [replace(read_delimited(text, rate), warnings=warnings)]


def read_content(file: Any) -> str | bytes:
    """All that a path or an open file holds."""
    content = _read_path(file) if isinstance(file, str | os.PathLike) else _read_open(file)
    if len(content) > MAX_SHEET_BYTES:
        raise too_large("The file", MAX_SHEET_BYTES // 2**20, "MB")
    return content


def _read_path(path: str | os.PathLike[str]) -> bytes:
    if isinstance(path, str) and "\n" in path:
        raise HitlboError("Text is taken as the path of a file. To give a table as text, wrap it in io.StringIO(...).")
    try:
        with Path(path).expanduser().open("rb") as file:
            return file.read(MAX_SHEET_BYTES + 1)
    except FileNotFoundError:
        raise refusal(f"There is no file {Path(path).absolute()}. Check its name and folder.", "no-file") from None
    except (OSError, ValueError, RuntimeError) as error:
        raise refusal(
            f"Cannot read {path} ({getattr(error, 'strerror', error)}). "
            "Give the path of a CSV or xlsx file, and close it in other programs.",
            "unreadable-file",
        ) from None


def _read_open(file: IO[Any]) -> str | bytes:
    try:
        # From the start, so that one upload can be previewed and then told.
        if file.seekable():
            file.seek(0)
        return file.read(MAX_SHEET_BYTES + 1)
    except (OSError, ValueError) as error:
        raise HitlboError(f"Cannot read the open file ({error}). Give its path instead.") from None


def _decode(data: bytes) -> tuple[str, list[str]]:
    """The text, and a warning unless it was Unicode: every other code page passes for Windows-1252."""
    from bs4 import UnicodeDammit

    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    text, encoding = decoded.unicode_markup or "", str(decoded.original_encoding)
    if not text or (encoding.startswith("utf") and not decoded.contains_replacement_characters):
        return text, []
    if encoding != "windows-1252" or decoded.contains_replacement_characters:
        statement = "The file is not text in UTF-8, UTF-16 or Windows-1252. In Excel, save it as .xlsx or CSV UTF-8."
        raise refusal(statement, "unknown-encoding")
    statement = "The file was read as Windows-1252. If any letters look wrong, save it from Excel as CSV UTF-8."
    return text, [Message(statement, "windows-1252")]
