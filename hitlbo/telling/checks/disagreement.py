"""Equal conditions whose results are too far apart to be replicates, as when blank wells are told as samples."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from math import hypot
from typing import Any

from hitlbo.errors import Message
from hitlbo.problem.names import listing
from hitlbo.problem.runs import Run
from hitlbo.problem.values import show
from hitlbo.record.equality import key_of
from hitlbo.telling.checks.scatter import LEAST_SHARE, span_of, with_exact
from hitlbo.telling.matching import Matcher

# Heuristics. A gap must pass so many error bars. With none, it must be a large share of the span of the results, and
# wide beside the scatter on either side.
_ERROR_BARS = 6
_SHARE_WITHOUT_BARS = 0.25
_SCATTERS = 3

Cells = Mapping[int, Mapping[str, Any]]
"""For each told run, its cells in the columns that were ignored."""


def disagreements(told: Sequence[tuple[int, str]], others: Cells, matcher: Matcher) -> Iterator[str]:
    """At most one warning for each objective."""
    for name in dict.fromkeys(name for _, name in told):
        runs = [matcher.runs[id] for id, measured in told if measured == name and matcher.runs[id].counts]
        sites = {(run.source, key_of(run.conditions, matcher.definition.parameter)): run for run in runs}
        labels = _grouping_columns(others)
        splits = [split for run in sites.values() if (split := _split(run, name, matcher, others, labels))]
        if splits:
            yield _message(splits, name)


class _Split:
    """Replicates, parted at the widest gap between their values."""

    def __init__(self, runs: Sequence[Run], name: str) -> None:
        ranked = sorted(runs, key=lambda run: run.readings[name].value)
        values = [run.readings[name].value for run in ranked]
        self.gap, at = max((high - low, at) for at, (low, high) in enumerate(pairwise(values), start=1))
        self.low, self.high = ranked[:at], ranked[at:]
        self.scatter = max(values[at - 1] - values[0], values[-1] - values[at])
        self.error_bar = hypot(*(run.readings[name].error or 0 for run in ranked[at - 1 : at + 1]))
        self.columns: list[str] = []

    def is_parted_by(self, column: str, others: Cells) -> bool:
        low, high = (
            {show(others[run.id].get(column)) for run in side if run.id in others} for side in (self.low, self.high)
        )
        return bool(low and high) and low.isdisjoint(high)


def _split(run: Run, name: str, matcher: Matcher, others: Cells, labels: list[str]) -> _Split | None:
    twins = with_exact((twin for twin in matcher.twins(run) if matcher.is_at(twin, run.conditions)), name)
    if len(twins) < 2:
        return None
    split, values = _Split(twins, name), matcher.values(run.source, name)
    share = split.gap / (span_of(run.source, name, matcher) or 1)
    split.columns = [column for column in labels if split.is_parted_by(column, others)]
    if split.error_bar:
        unique = [column for column in others.get(run.id, ()) if split.is_parted_by(column, others)]
        split.columns = split.columns or unique
        return split if split.gap > _ERROR_BARS * split.error_bar and share > LEAST_SHARE else None
    is_wide = share > _SHARE_WITHOUT_BARS and split.gap > _SCATTERS * split.scatter
    return split if is_wide and split.columns and len(values) > 3 else None


def _grouping_columns(others: Cells) -> list[str]:
    """A column such as the well, which differs in every row, tells any two runs apart and so explains nothing."""
    columns = dict.fromkeys(column for cells in others.values() for column in cells)
    distinct = {column: len({show(cells.get(column)) for cells in others.values()}) for column in columns}
    return sorted((column for column in columns if distinct[column] < len(others)), key=distinct.__getitem__)


def _message(splits: list[_Split], name: str) -> Message:
    widest = max(splits, key=lambda split: split.gap)
    low, high = widest.low[-1], widest.high[0]
    more = f" So do the runs of {len(splits) - 1} more recipes." if len(splits) > 1 else ""
    statement = (
        f"Runs {low.id} and {high.id} have equal conditions, but disagree far beyond their "
        f"{'error bars' if widest.error_bar else 'scatter'}: {name} {low.readings[name]} and {high.readings[name]}."
        + more
    )
    counts = Counter(column for split in splits for column in split.columns)
    columns = [column for column, count in counts.items() if count == max(counts.values())][:3]
    if columns:
        statement += (
            f" The ignored column {listing(map(repr, columns))} tells them apart. If it marks blank wells, give them "
            "the status 'blank'. If it is a setting, add it to the campaign."
        )
    else:
        statement += " Look for a typing error, or for something that differed between them."
    return Message(statement, "replicates-disagree", ids=[low.id, high.id], objective=name, columns=columns)
