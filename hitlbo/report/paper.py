"""Paper does not scroll, so a wide table is cut into several, each led by the run's number."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from markupsafe import Markup

from hitlbo.report.markup import LONGEST_WORD, joined, table_html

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


def _width(title: str, cells: pd.Series) -> int:
    """A heading wraps at its spaces."""
    longest_word = min(max(map(len, title.split()), default=0), LONGEST_WORD)
    return GUTTER + max(longest_word, min(max(map(len, cells), default=0), WIDEST_CELL))
