"""CSV, TSV and pasted text to a grid."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from itertools import islice

from hitlbo.errors import HitlboError
from hitlbo.limits import MAX_SHEET_CELLS, MAX_SHEET_COLUMNS
from hitlbo.sheets.cells.escaping import unescape
from hitlbo.sheets.read.grids.grid import Grid, Line, too_large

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
        separator = max(SEPARATORS, key=lambda mark: rate(Grid(list(_lines(sample, mark, strict=False)))))
    if text.count(separator) + max(text.count("\n"), text.count("\r")) > MAX_SHEET_CELLS:
        raise too_large("The table", MAX_SHEET_CELLS, "cells")
    lines = list(islice(_lines(text, separator, strict=True), 1 if declared else 0, None))
    if any(len(line.cells) > MAX_SHEET_COLUMNS for line in lines):
        raise too_large("The table", MAX_SHEET_COLUMNS, "columns")
    return Grid(lines, separator=separator)


def _lines(text: str, separator: str, *, strict: bool) -> Iterator[Line]:
    # Without strict, a quotation mark that is never closed would swallow the rows below it unseen.
    reader = csv.reader(
        io.StringIO(text.replace("\0", ""), newline=""), delimiter=separator, skipinitialspace=True, strict=strict
    )
    number = 0
    try:
        for number, fields in enumerate(reader, start=1):
            if not all(_DECORATION.fullmatch(field.strip()) for field in fields if field.strip()):
                yield Line(number, [_cell(field) for field in fields])
    except csv.Error as error:
        raise HitlboError(
            f"Row {number + 1} cannot be split into cells ({error}). Look there for a stray quotation mark."
        ) from None


def _cell(field: str) -> str:
    guarded = unescape(field)
    return guarded if guarded != field else field.strip()
