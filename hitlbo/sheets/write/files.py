"""Runs to a CSV or xlsx file that can be filled in and told back."""

import csv
import io
import os
import secrets
from contextlib import suppress
from pathlib import Path

import pandas as pd

from hitlbo.errors import HitlboError
from hitlbo.problem import Definition
from hitlbo.problem.values import plain
from hitlbo.sheets.cells.escaping import escape

SHEET_SUFFIXES = (".csv", ".xlsx")


def write_sheet(frame: pd.DataFrame, path: str | os.PathLike[str], definition: Definition) -> None:
    """Write the rows as the path's extension says. Text stays text, and `read_rows` gives it back unchanged."""
    target = check_sheet_path(path)
    rows = [[plain(cell) for cell in row] for row in frame.to_numpy(dtype=object)]
    names = [str(name) for name in frame.columns]
    try:
        if target.suffix.lower() == ".csv":
            content = _csv_bytes(names, rows)
        else:
            from hitlbo.sheets.write.worksheet import workbook_bytes

            content = workbook_bytes(names, rows, definition)
    except (UnicodeError, csv.Error) as error:
        raise HitlboError(f"A name or a note holds a character that no sheet can ({error}). Correct it.") from None
    replace_file(target, content)


def check_sheet_path(path: str | os.PathLike[str]) -> Path:
    """The path of a sheet to write. Refuses another extension, or a folder that does not exist."""
    target = Path(path).expanduser()
    if target.suffix.lower() not in SHEET_SUFFIXES:
        raise HitlboError(f"Cannot write a sheet called {target.name!r}. End the name in .xlsx or .csv.")
    if not target.parent.is_dir():
        raise HitlboError(f"Cannot write {target}: there is no folder {target.parent}. Create it, or choose another.")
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
        raise HitlboError(
            f"Cannot write {path} ({error.strerror}). If it is open in Excel, close it. Otherwise choose another "
            "name or folder."
        ) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def _csv_bytes(names: list[str], rows: list[list[object]]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(escape, names))
    writer.writerows(map(_csv_cell, row) for row in rows)
    # Without the byte-order mark, Excel reads °C as Â°C.
    return text.getvalue().encode("utf-8-sig")


def _csv_cell(cell: object) -> object:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return escape(cell) if isinstance(cell, str) else cell
