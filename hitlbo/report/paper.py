"""Paper does not scroll, so a wide table is cut into several, each led by the run's number and its well."""

from __future__ import annotations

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
LEADING = ("run", "plate", "well")


def printable(table: pd.DataFrame, classes: Sequence[str] | None = None) -> Markup:
    """As few tables as fit the page, of about equal width."""
    every = np.array([_width(str(title), table.iloc[:, place]) for place, title in enumerate(table.columns)])
    leads = (np.arange(len(every)) == 0) | table.columns.isin(LEADING)
    lead, widths, others = every[leads].sum(), every[~leads], np.flatnonzero(~leads)
    if every.sum() <= PAGE_WIDTH or not len(others):
        return table_html(table, classes)
    ends = np.cumsum(widths)
    for count in range(1, len(widths) + 1):
        part = ((ends - widths / 2) * count // ends[-1]).astype(int)
        if np.bincount(part, widths).max() <= PAGE_WIDTH - lead:
            break
    places = ([*np.flatnonzero(leads), *others[part == k]] for k in np.unique(part))
    return joined(table_html(table.iloc[:, columns], classes) for columns in places)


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
