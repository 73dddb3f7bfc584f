"""Figures as Markdown."""

from collections.abc import Iterable, Sequence

import numpy as np


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A table, ending in a newline."""
    return "".join(row(cells) + "\n" for cells in (header, ["---"] * len(header), *rows))


def row(cells: Iterable[object]) -> str:
    """One line of a table."""
    return f"| {' | '.join(map(str, cells))} |"


def standard_error(values: Sequence[float]) -> float:
    """That of the mean, which one value does not have."""
    return float(np.std(values, ddof=1) / np.sqrt(len(values))) if len(values) > 1 else np.nan


def mean_and_error(values: Sequence[float], digits: int = 3) -> str:
    """`0.251 ± 0.012`."""
    return f"{np.mean(values):.{digits}f}" + (f" ± {standard_error(values):.{digits}f}" if len(values) > 1 else "")


def against(target: float, met: bool) -> str:
    """A target, and whether it was met."""
    return f"{target:g}: {'met' if met else '**missed**'}"
