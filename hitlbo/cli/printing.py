"""Tables and lists of runs as plain text."""

from collections.abc import Sequence

import pandas as pd

from hitlbo.problem.names import listing
from hitlbo.problem.values import plain


def runs_by_id(ids: Sequence[int]) -> str:
    return f"{len(ids)} run{'' if len(ids) == 1 else 's'}" + (f" (id {listing(ids)})" if ids else "")


def as_text(frame: pd.DataFrame) -> str:
    """The frame as aligned text, without its empty columns and with nothing cut short."""
    columns = [[str(name), *map(_cell, cells)] for name, cells in frame.items()]
    padded = [[text.ljust(max(map(len, column))) for text in column] for column in columns if any(column[1:])]
    return "\n".join("  ".join(row).rstrip() for row in zip(*padded, strict=True))


def _cell(value: object) -> str:
    value = plain(value)
    return "" if value is None else f"{value:.6g}" if isinstance(value, float) else " ".join(str(value).split())
