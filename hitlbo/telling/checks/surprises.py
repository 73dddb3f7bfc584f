"""Values that look mistyped: those that a slip explains better than the truth does. No model is fitted.

A false alarm teaches people to ignore the true ones, so the truth is given every chance: a run may fail, or be a
discovery, and a few results say little about the next.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Mapping, Sequence
from statistics import fmean, median
from typing import NamedTuple

from hitlbo import tuning
from hitlbo.errors import Message
from hitlbo.problem import Definition, Interval
from hitlbo.problem.runs import Run
from hitlbo.problem.values import show, within

# An assay may read a little below 0% or above 100%.
_PERCENTAGES = (-2.0, 120.0)
_ALIKE = 2
# So many times the largest reading is worth a look, however it is explained.
_UNHEARD_OF = 300
# So many quantiles stand for all the other readings. That keeps `tell` quick, and leaves out their own slips.
_QUANTILES = 24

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


def find_surprises(
    told: Sequence[tuple[int, str]], runs: Mapping[int, Run], definition: Definition, values: Values
) -> list[Surprise]:
    """Those of the `told` readings, each an id and an objective, that stand far from the prediction and the rest."""
    surprises = []
    for id, name in told:
        run, reading = runs[id], runs[id].readings[name]
        if reading.bound or run.status not in ("done", "partial"):
            continue
        value, ranked = reading.value, values(run.source, name)
        valid, unit = definition.valid_of(name, run.source) or (None, None), definition.unit_of(name, run.source)
        if unit == "%" and _is_no_percentage(value, ranked, valid):
            surprises.append(Surprise(id, name, value, _likely_percentage(value)))
            continue
        prediction = run.predicted.get(name) if run.conditions == run.planned else None
        # A cheap source may read backwards.
        goal = getattr(definition.objective[name], "goal", None) if run.source == definition.primary.name else None
        ceiling = 100 if valid[1] is None and unit == "%" else valid[1]
        expected = _Expectation(_others(ranked, value), prediction, goal, ceiling)
        if value and expected.is_informed:
            odds, likely = _odds_of_a_slip(value, expected, valid)
            if odds > tuning.QUESTIONED_FROM:
                surprises.append(Surprise(id, name, value, likely))
            elif abs(value) > _UNHEARD_OF * expected.size:
                surprises.append(Surprise(id, name, value, None))
    return surprises


def _others(ranked: list[float], value: float) -> list[float]:
    own, count = bisect_left(ranked, value), len(ranked) - 1
    places = (int((step + 0.5) * count / min(count, _QUANTILES)) for step in range(min(count, _QUANTILES)))
    return [ranked[place + (place >= own)] for place in places]


class _Expectation:
    """What a run would read, from the other readings and from what was predicted when it was suggested."""

    def __init__(
        self, others: list[float], prediction: tuple[float, float] | None, goal: object, ceiling: float | None
    ) -> None:
        self._others, self._prediction, self._goal, self._ceiling = others, prediction, goal, ceiling
        self.typical = others if len(others) > 1 or not prediction else [prediction[0]]
        self.size = max(map(abs, self.typical), default=0)
        self.is_informed = self.size > 0 and (len(others) > 1 or prediction is not None)
        self._scales = _scales(others) if len(others) > 1 and any(others) else []

    def usual(self, value: float) -> float:
        """The density if the run is like the others, or as predicted."""
        densities = [sum(weight * density(value) for weight, density in self._scales)] * bool(self._scales)
        if self._prediction:
            mean, sd = self._prediction
            densities.append(_student(value, mean, math.hypot(sd, 0.05 * mean) or self.size, 3))
        return fmean(densities)

    def unusual(self, value: float) -> float:
        """The density of a true value that is not: of another order of size, a failure, or a discovery."""
        low, high, density = min(self.typical), max(self.typical), 0.0
        if alike := [abs(other) for other in self.typical if other * value > 0]:
            density += tuning.OTHER_SIZE * _student(math.log(abs(value)), math.log(median(alike)), 1, 1) / abs(value)
        if 0 < value < low:
            failure = max(tuning.FAILURE[0], tuning.FAILURE[1] / (len(self._others) + 1))
            density += (tuning.DISCOVERY if self._goal == "min" else failure) / low
        if self._goal == "max" and self._ceiling is not None and high < value <= self._ceiling:
            room = self._ceiling - high
            # The nearer the ceiling, the less likely: a Beta(1, 4) density.
            density += tuning.DISCOVERY * 4 * ((self._ceiling - value) / room) ** 3 / room
        return density


def _odds_of_a_slip(value: float, expected: _Expectation, valid: Interval) -> tuple[float, float | None]:
    """Also what was most likely meant, if a moved decimal point is the best explanation."""
    explanations: dict[float | None, float] = {None: tuning.WILD_TYPING / (abs(value) + expected.size)}
    for places, rate in tuning.TYPING_SLIPS.items():
        if within(meant := float(f"{value * 10.0**places:.12g}"), *valid):
            explanations[meant] = rate * 10.0**places * expected.usual(meant)
    honest = expected.usual(value) + expected.unusual(value)
    return max(explanations.values()) / max(honest, 1e-300), max(explanations, key=explanations.__getitem__)


def _scales(others: list[float]) -> list[tuple[float, Callable[[float], float]]]:
    """Student's prediction from the readings, and from their logarithms, each weighed by how well it fits them."""

    def predictor(numbers: list[float], vague: float) -> Callable[[float], float]:
        # One imagined reading is `vague` from the rest, since a few may agree by luck.
        mean, count = fmean(numbers), len(numbers)
        variance = (sum((number - mean) ** 2 for number in numbers) + vague**2) / count
        return lambda value: _student(value, mean, math.sqrt(variance * (1 + 1 / count)), count)

    plain = predictor(others, tuning.VAGUE_SPREAD * fmean(map(abs, others)))
    # asinh(x / knee) is a logarithm that takes zero too, as a reading too small for the assay.
    knee = min(abs(other) for other in others if other) / 10
    of_logarithm = predictor([math.asinh(other / knee) for other in others], tuning.VAGUE_SPREAD)

    def logged(value: float) -> float:
        return of_logarithm(math.asinh(value / knee)) / math.hypot(value, knee)

    evidence = sum(math.log(plain(other) / logged(other)) for other in others)
    weight = 1 / (1 + math.exp(min(evidence, 50)))
    return [(1 - weight, plain), (weight, logged)]


def _student(value: float, centre: float, scale: float, freedom: int) -> float:
    height = math.gamma((freedom + 1) / 2) / math.gamma(freedom / 2) / math.sqrt(freedom * math.pi) / scale
    return height * math.hypot(1, (value - centre) / scale / math.sqrt(freedom)) ** -(freedom + 1)


def _is_no_percentage(value: float, ranked: list[float], valid: Interval) -> bool:
    """An enantiomeric excess or a recovery may pass 0 or 100: `valid` says so, or else a few other values do."""
    low, high = _PERCENTAGES
    if value < low and valid[0] is None:
        return bisect_left(ranked, low) <= _ALIKE
    return value > high and valid[1] is None and len(ranked) - bisect_right(ranked, high) <= _ALIKE


def _likely_percentage(value: float) -> float | None:
    if value < 0:
        return float(show(-value)) if value >= -100 else None
    return next((meant for places in (1, 2, 3) if (meant := float(f"{value / 10**places:.12g}")) <= 100), None)
