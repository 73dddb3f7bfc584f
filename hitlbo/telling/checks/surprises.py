"""Values that look mistyped. A false alarm teaches people to ignore the true ones, so the bar is high."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from hitlbo.errors import Message
from hitlbo.problem import Definition, Interval
from hitlbo.problem.runs import Run
from hitlbo.problem.values import show, within

# The early model is often too sure of itself, and a good run is meant to be an outlier.
_SIGMAS = 6
_FEW = 5
# An assay may read a little below 0% or above 100%.
_PERCENTAGES = (-2.0, 120.0)
_ALIKE = 2

Range = tuple[float, float]
Values = Callable[[str, str], list[float]]
"""Gives the readings of a source and an objective, in rising order."""


class Surprise(NamedTuple):
    """A recorded value that is far from what was expected, and what may have been meant."""

    id: int
    objective: str
    value: float
    likely: float | None

    @property
    def message(self) -> Message:
        question = "is that right?" if self.likely is None else f"did you mean {self.likely!r}?"
        return Message(
            f"Run {self.id}, {self.objective} {show(self.value)}: {question} It is far from what was expected, and is "
            "taken as typed.",
            "surprise",
            f"To change it, call correct({self.id}, {{{self.objective!r}: {self.likely or '...'}}}).",
            **self._asdict(),
        )

    def __str__(self) -> str:
        return str(self.message)


class _Others(NamedTuple):
    """The range of a source's other readings of one objective."""

    size: int
    low: float
    high: float

    @property
    def span(self) -> float:
        return self.high - self.low

    @property
    def magnitude(self) -> float:
        return max(abs(self.low), abs(self.high))


def find_surprises(
    told: Sequence[tuple[int, str]], runs: Mapping[int, Run], definition: Definition, values: Values
) -> list[Surprise]:
    """Those of the `told` readings, each an id and an objective, that stand far from the prediction or the rest."""
    surprises = []
    for id, name in told:
        run, reading = runs[id], runs[id].readings[name]
        if reading.bound or run.status not in ("done", "partial"):
            continue
        ranked = values(run.source, name)
        others = _leave_out(ranked, reading.value)
        valid = definition.valid_of(name, run.source) or (None, None)
        prediction = run.predicted.get(name) if run.conditions == run.planned else None
        leeway = 0.0 if _is_setback(run, name, others, definition) else _leeway(others, valid)
        if prediction:
            expected = _against_prediction(reading.value, *prediction, others, leeway)
        else:
            expected = _against_others(reading.value, others, leeway)
        if expected and not _is_among_decades(reading.value, ranked, others):
            surprises.append(Surprise(id, name, reading.value, _likely(reading.value, *expected, valid)))
        elif definition.unit_of(name, run.source) == "%" and _is_no_percentage(reading.value, ranked, valid):
            surprises.append(Surprise(id, name, reading.value, _likely_percentage(reading.value)))
    return surprises


def _is_among_decades(value: float, ranked: list[float], others: _Others) -> bool:
    """Where results such as IC50 already span decades, one decade more is no surprise."""
    spread = others.low > 0 and others.high > 1000 * others.low and others.high > 10 * ranked[len(ranked) // 2]
    return spread and 0 < value < 30 * others.high


def _is_no_percentage(value: float, ranked: list[float], valid: Interval) -> bool:
    """An enantiomeric excess or a recovery may pass 0 or 100: `valid` says so, or else a few other values do."""
    low, high = _PERCENTAGES
    if value < low and valid[0] is None:
        return bisect_left(ranked, low) <= _ALIKE
    return value > high and valid[1] is None and len(ranked) - bisect_right(ranked, high) <= _ALIKE


def _likely_percentage(value: float) -> float | None:
    return float(show(-value)) if -100 <= value < 0 else _likely(value, 0, 100, (None, None))


def _leave_out(ranked: list[float], value: float) -> _Others:
    if len(ranked) < 2:
        return _Others(0, 0.0, 0.0)
    return _Others(len(ranked) - 1, ranked[value == ranked[0]], ranked[-1 - (value == ranked[-1])])


def _against_prediction(value: float, mean: float, sd: float, others: _Others, leeway: float) -> Range | None:
    """The range that was expected, if the value is far outside it. A miss must also be large beside the results."""
    least = 0.9 * others.span if others.size >= 2 * _FEW else max(others.span, 0.75 * others.magnitude)
    if abs(value - mean) <= max(_SIGMAS * sd, least, 0.1 * others.magnitude, leeway):
        return None
    margin = max(3 * sd, others.span / 4, abs(mean) / 10)
    return mean - margin, mean + margin


def _against_others(value: float, others: _Others, leeway: float) -> Range | None:
    """As above, for a run without a prediction. A few results say little about how large the next can be."""
    span, magnitude = others.span, others.magnitude
    if others.size < (2 if span < magnitude / 5 else 3) or magnitude == 0:
        return None
    beyond = max(others.low - value, value - others.high)
    far = beyond > (3 if others.size >= _FEW else 6) * max(span, magnitude / 2)
    dropped_digit = others.size >= _FEW and beyond > max(4 * span, 0.7 * magnitude) and 0 < abs(value) < magnitude
    if not (far or dropped_digit) or beyond <= leeway:
        return None
    margin = max(span, magnitude / 4)
    return others.low - margin, others.high + margin


def _is_setback(run: Run, name: str, others: _Others, definition: Definition) -> bool:
    """Whether the reading is worse than all the others. A cheap source may read backwards, so there it is unknown."""
    goal, value = getattr(definition.objective[name], "goal", None), run.readings[name].value
    is_worse = value < others.low if goal == "max" else value > others.high
    return run.source == definition.primary.name and is_worse


def _leeway(others: _Others, valid: Interval) -> float:
    """On a declared scale of 0 to 100, a 40 after a row of 4s is a discovery. A loose scale says nothing."""
    low, high = valid
    return 0.0 if low is None or high is None else min(0.6 * (high - low), 8 * others.magnitude)


def _likely(value: float, low: float, high: float, valid: Interval) -> float | None:
    """The value with its decimal point moved as little as brings it into the expected range."""
    for places in (-1, 1, -2, 2, -3, 3):
        moved = float(f"{value * 10.0**places:.12g}")
        if moved != value and low <= moved <= high and within(moved, *valid):
            return moved
    return None
