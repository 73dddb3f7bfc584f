"""How far equal runs differ, which every check of replicates, controls and plates goes by."""

from collections.abc import Iterable, Sequence
from statistics import fmean

from hitlbo.problem.runs import Run
from hitlbo.telling.matching import Matcher

# A heuristic. Error bars often give only the instrument's precision, so a gap must also be this share of the span.
LEAST_SHARE = 0.05


def with_exact(runs: Iterable[Run], name: str) -> list[Run]:
    """Those that count, and have a value of `name` that is no bound."""
    return [run for run in runs if run.counts and name in run.readings and not run.readings[name].bound]


def span_of(source: str, name: str, matcher: Matcher) -> float:
    values = matcher.values(source, name)
    return values[-1] - values[0]


def pooled_variance(groups: Iterable[Sequence[float]]) -> tuple[float, int]:
    """The variance within the groups, and its degrees of freedom."""
    squares, freedom = 0.0, 0
    for group in filter(None, groups):
        mean = fmean(group)
        squares += sum((value - mean) ** 2 for value in group)
        freedom += len(group) - 1
    return squares / max(freedom, 1), freedom
