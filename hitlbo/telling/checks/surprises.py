"""Values that look mistyped. A false alarm teaches people to ignore the true ones, so the bar is high."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from hitlbo.problem import Definition, Interval
from hitlbo.problem.runs import Run
from hitlbo.problem.values import show, within

# The early model is often too sure of itself, and a good run is meant to be an outlier.
_SIGMAS = 6
_FEW = 5

Range = tuple[float, float]


class Surprise(NamedTuple):
    """A recorded value that is far from what was expected, and what may have been meant."""

    id: int
    objective: str
    value: float
    likely: float | None

    def __str__(self) -> str:
        question = "is that right?" if self.likely is None else f"did you mean {self.likely!r}?"
        return (
            f"Run {self.id}, {self.objective} {show(self.value)}: {question} It is far from what was expected, and was "
            f"recorded as typed. To change it, call correct({self.id}, {{{self.objective!r}: {self.likely or '...'}}})."
        )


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


def find_surprises(told: Sequence[tuple[int, str]], runs: Mapping[int, Run], definition: Definition) -> list[Surprise]:
    """Those of the `told` readings, each an id and an objective, that stand far from the prediction or the rest."""
    ranked: dict[tuple[str, str], list[float]] = {}
    surprises = []
    for id, name in told:
        run, reading = runs[id], runs[id].readings[name]
        if reading.bound or run.status not in ("done", "partial"):
            continue
        if (run.source, name) not in ranked:
            ranked[run.source, name] = sorted(_values(runs, run.source, name))
        others = _leave_out(ranked[run.source, name], reading.value)
        valid = definition.valid_of(name, run.source) or (None, None)
        prediction = run.predicted.get(name) if run.conditions == run.planned else None
        leeway = 0.0 if _is_setback(run, name, others, definition) else _leeway(others, valid)
        if prediction:
            expected = _against_prediction(reading.value, *prediction, others, leeway)
        else:
            expected = _against_others(reading.value, others, leeway)
        if expected:
            surprises.append(Surprise(id, name, reading.value, _likely(reading.value, *expected, valid)))
    return surprises


def _values(runs: Mapping[int, Run], source: str, name: str) -> Iterator[float]:
    for run in runs.values():
        if run.source == source and name in run.readings and run.status in ("done", "partial"):
            yield run.readings[name].value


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
