"""The names of wells. Rows and columns count from 0, so B7 is (1, 6)."""

import re
from functools import lru_cache
from string import ascii_uppercase

from hitlbo.sheets.cells.text import plain_text, quoted
from hitlbo.sheets.refusals import refusal

SIZES = {6: (2, 3), 12: (3, 4), 24: (4, 6), 48: (6, 8), 96: (8, 12), 384: (16, 24), 1536: (32, 48)}
"""The rows and columns of a plate, by its number of wells."""

MOST_ROWS, MOST_COLUMNS = SIZES[1536]
_ROW_NAMES = [*ascii_uppercase, *(f"A{letter}" for letter in ascii_uppercase)][:MOST_ROWS]
_ROWS = {name: row for row, name in enumerate(_ROW_NAMES)}
_WELL = re.compile(r"([A-Z]{1,2})[ :_-]?0{0,2}([1-9][0-9]?)")


def row_name(row: int) -> str:
    """A to Z, then AA to AF."""
    return _ROW_NAMES[row]


def parse_row(raw: object) -> int | None:
    return _row_called(raw[:20]) if isinstance(raw, str) else None


@lru_cache(maxsize=4096)  # a long export has the same few cells again and again
def _row_called(text: str) -> int | None:
    return _ROWS.get(plain_text(text).upper())


def well_name(row: int, column: int) -> str:
    return f"{row_name(row)}{column + 1}"


def parse_well(raw: object) -> tuple[int, int] | None:
    """The row and column of "B7", "b07" or "B:7", or None if the cell names no well."""
    match = _WELL.fullmatch(plain_text(raw[:20]).upper()) if isinstance(raw, str) else None
    if match is None or match[1] not in _ROWS or int(match[2]) > MOST_COLUMNS:
        return None
    return _ROWS[match[1]], int(match[2]) - 1


def read_well(raw: object) -> str:
    """The well in its one spelling, such as "B7"."""
    if (place := parse_well(raw)) is None:
        raise refusal(f"{quoted(raw)} is not a well. Give its row and column, such as B7.", "not-a-well")
    return well_name(*place)
