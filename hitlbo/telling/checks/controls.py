"""A control or a repeat that no longer reads as it did."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from statistics import fmean

from scipy.special import stdtrit

from hitlbo.errors import Message
from hitlbo.problem.runs import Run
from hitlbo.record.equality import key_of
from hitlbo.record.history import runs_named
from hitlbo.telling.checks.scatter import LEAST_SHARE, pooled_variance, span_of, with_exact
from hitlbo.telling.matching import Matcher

# Heuristics. A shift must pass so many standard errors, and matter beside the range of the results. With no replicates
# or error bars to judge by, it must be a large share of that range.
_STANDARD_ERRORS = 3.5
_SHARE_WITHOUT_NOISE = 0.3
_FEW_RESULTS = 5


def moved_controls(told: Sequence[tuple[int, str]], matcher: Matcher) -> Iterator[str]:
    """One warning for each control that has moved, once all its wells on a plate are in."""
    state, runs = matcher.state, matcher.runs
    controls = {
        (_occasion(runs[id], matcher), _recipe(runs[id], matcher), name): runs[id]
        for id, name in told
        if id in state.runs and (runs[id].control or state.events[state.made_by[id] - 1].kind == "repeated")
    }
    for (occasion, _, name), control in controls.items():
        twins = matcher.twins(control)
        now = [run for run in twins if _occasion(run, matcher) == occasion]
        before = with_exact([run for run in twins if run.id < now[0].id and run not in now], name)
        if before and with_exact(now, name) and not any(name in run.awaited for run in now):
            plate = with_exact(map(runs.__getitem__, state.events[state.made_by[control.id] - 1].ids), name)
            yield from _shift(with_exact(now, name), before, plate, name, matcher)


def _shift(now: list[Run], before: list[Run], plate: list[Run], name: str, matcher: Matcher) -> Iterator[str]:
    new, old = (fmean(run.readings[name].value for run in group) for group in (now, before))
    values = matcher.values(now[0].source, name)
    span = span_of(now[0].source, name, matcher)
    own, own_freedom = _scatter([*now, *before], name, matcher)
    pooled, freedom = _scatter(plate, name, matcher)
    errors = [run.readings[name].error or 0.0 for run in (*now, *before)]
    freedom = math.inf if any(errors) else max(freedom, own_freedom)
    if freedom >= 2:
        # Noise often grows with the value, and a control is often a good run, so its own scatter counts if larger.
        standard_error = max(own, pooled, *errors) * math.sqrt(1 / len(now) + 1 / len(before))
        least = max(max(_STANDARD_ERRORS, stdtrit(min(freedom, 100), 0.995)) * standard_error, LEAST_SHARE * span)
    else:
        least = _SHARE_WITHOUT_NOISE * span if len(values) >= _FEW_RESULTS else math.inf
    if abs(new - old) > least:
        kind, where = "control" if now[0].control else "repeat", f" in {now[0].batch}" if now[0].batch else ""
        yield Message(
            f"The {kind} of run {now[0].control or before[0].id} has moved{where}: {name} is {new:.3g} "
            f"({runs_named(run.id for run in now)}), and was {old:.3g}. Check the reagents and the instrument.",
            "control-moved",
            ids=[run.id for run in now],
            objective=name,
        )


def _scatter(runs: Iterable[Run], name: str, matcher: Matcher) -> tuple[float, float]:
    """The pooled standard deviation of replicates that were run together, and its degrees of freedom."""
    groups = defaultdict(list)
    for run in runs:
        groups[_occasion(run, matcher), _recipe(run, matcher)].append(run.readings[name].value)
    variance, freedom = pooled_variance(groups.values())
    return math.sqrt(variance), freedom


def _occasion(run: Run, matcher: Matcher) -> Hashable:
    return matcher.state.made_by.get(run.id), run.plate


def _recipe(run: Run, matcher: Matcher) -> Hashable:
    return run.source, key_of(run.conditions, matcher.definition.settings)
