"""Paper does not scroll, so a wide table is cut into several, each led by the run's number."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
import pandas as pd
from markupsafe import Markup

from hitlbo.report.markup import LONGEST_WORD, joined, table_html
from hitlbo.report.tables import Column, side_by_side

# Characters across a printed page of A4, and those that a column's margins take.
PAGE_WIDTH, GUTTER = 112, 2
# A longer text is left to wrap.
WIDEST_CELL = 22


def printable(table: pd.DataFrame, classes: Sequence[str] | None = None) -> Markup:
    """As few tables as fit the page, of about equal width."""
    lead, *widths = (_width(str(title), table.iloc[:, place]) for place, title in enumerate(table.columns))
    ends = np.cumsum(widths)
    for count in range(math.ceil(ends[-1] / (PAGE_WIDTH - lead)), len(widths) + 1):
        part = ((ends - np.array(widths) / 2) * count // ends[-1]).astype(int)
        if np.bincount(part, widths).max() <= PAGE_WIDTH - lead:
            break
    return joined(table_html(table.iloc[:, [0, *np.flatnonzero(part == k) + 1]], classes) for k in np.unique(part))


def printable_parts(names: list[Column], *parts: list[Column]) -> Markup:
    """One table if it fits the page, and otherwise the parts one below the other, each led by the names."""
    columns = [*names, *chain(*parts)]
    if sum(_width(*column) for column in columns) <= PAGE_WIDTH:
        return table_html(side_by_side(columns))
    return joined(printable(side_by_side(names + part)) for part in parts)


def _width(title: str, cells: Iterable[str]) -> int:
    """A heading wraps at its spaces."""
    longest_word = min(max(map(len, title.split()), default=0), LONGEST_WORD)
    return GUTTER + max(longest_word, min(max(map(len, cells), default=0), WIDEST_CELL))
