"""CSV, TSV and pasted text to a grid."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from itertools import islice

from hitlbo.errors import Fault, HitlboError, Message
from hitlbo.limits import MAX_SHEET_CELLS, MAX_SHEET_COLUMNS
from hitlbo.sheets.cells.escaping import unescape
from hitlbo.sheets.read.grids.grid import Grid, GridRow, too_large

SEPARATORS = "\t;,|"
_DECLARED_SEPARATOR = re.compile(r'"?sep=([^"\r\n])', re.IGNORECASE)
# The fence and the rule under the header that come with a table copied from Markdown.
_DECORATION = re.compile(r"```\w*|:?-{3,}:?")
_SAMPLE_LETTERS = 2**16


def read_delimited(text: str, rate: Callable[[Grid], int]) -> Grid:
    """Split the text at the separator that it declares, or else at the one whose grid `rate` likes best."""
    text = text.removeprefix("\ufeff")
    if declared := _DECLARED_SEPARATOR.match(text):
        separator = declared[1]
    else:
        sample = text[:_SAMPLE_LETTERS]
        # Those that are absent all split it alike, so one stands for them.
        absent = [mark for mark in SEPARATORS if mark not in sample]
        marks = [mark for mark in SEPARATORS if mark not in absent[1:]]
        separator = max(marks, key=lambda mark: rate(Grid(list(_lines(sample, mark, strict=False)))))
    if text.count(separator) + max(text.count("\n"), text.count("\r")) > MAX_SHEET_CELLS:
        raise too_large("The table", MAX_SHEET_CELLS, "cells")
    lines = list(islice(_lines(text, separator, strict=True), 1 if declared else 0, None))
    if any(len(line.cells) > MAX_SHEET_COLUMNS for line in lines):
        raise too_large("The table", MAX_SHEET_COLUMNS, "columns")
    return Grid(lines, separator=separator)


def _lines(text: str, separator: str, *, strict: bool) -> Iterator[GridRow]:
    # Without strict, a quotation mark that is never closed would swallow the rows below it unseen.
    tidy = _protect_quotes(text.replace("\0", ""), separator)
    reader = csv.reader(io.StringIO(tidy, newline=""), delimiter=separator, skipinitialspace=True, strict=strict)
    number = 0
    try:
        for number, fields in enumerate(reader, start=1):
            if not all(_DECORATION.fullmatch(field.strip()) for field in fields if field.strip()):
                yield GridRow(number, [_cell(field) for field in fields])
    except csv.Error as error:
        statement = f"Row {number + 1} cannot be split into cells ({error}). Look there for a stray quotation mark."
        message = Message(statement, "stray-quote")
        raise HitlboError(message, [Fault(number + 1, None, message)]) from None


def _protect_quotes(text: str, separator: str) -> str:
    """Quote the cells whose quotation marks are part of their text, as in a note that reads `"wet" solid`.

    Excel puts such cells on the clipboard as they are. There it quotes only a cell that has a line break.
    """
    if '"' not in text:
        return text
    ends = re.escape(separator) + r"\r\n"
    is_paste = separator == "\t" and '"\t"' not in text
    opening = re.compile(f'(?<![^{ends}]) *"')
    quoted = re.compile(f'("[^"]*(?:""[^"]*)*") *(?![^{ends}])')
    bare = re.compile(f'"[^{ends}]*' if is_paste else f'"[^"{ends}]*"[^{ends}]*')
    parts, done = [], 0
    while found := opening.search(text, done):
        start = found.end() - 1
        parts.append(text[done:start])
        if (cell := quoted.match(text, start)) and (not is_paste or _needed_quoting(cell[1], text, start)):
            parts.append(cell[1])
        elif cell := bare.match(text, start):
            parts.append('"' + cell[0].replace('"', '""') + '"')
        else:
            return "".join(parts) + text[start:]
        done = cell.end()
    return "".join(parts) + text[done:]


def _needed_quoting(cell: str, text: str, start: int) -> bool:
    """False for a plain word in quotes, and for a stray mark that pairs with another in its column some rows down."""
    others = cell.splitlines()[1:]
    if not others or '""' in cell:
        return re.search(r'["\t,;]', cell[1:-1]) is not None
    column = text.count("\t", text.rfind("\n", 0, start) + 1, start)
    return not any(line.count("\t") >= max(column, 1) for line in others)


def _cell(field: str) -> str:
    guarded = unescape(field)
    return guarded if guarded != field else field.strip()
