"""How a reading comes from the truth. Each likelihood gives the normal measurements that stand in for its readings.

A likelihood holds a state for each member, which `update` revises from what the other readings predict. Values are in
each member's model units.
"""

from __future__ import annotations

import math
from functools import reduce
from typing import NamedTuple

import numpy as np

from hitlbo import tuning
from hitlbo.acquisition.normal import density, log_chance_between
from hitlbo.arrays import Floats, Indices, Mask
from hitlbo.gp.loss import StandIns
from hitlbo.gp.readings import Assay, Readings
from hitlbo.gp.scales import Scale

# A stand-in this vague keeps its row, and has no say.
NO_SAY = 1e6
# All bounds are updated at once, which oscillates unless each step is partial.
_DAMPING = 0.6
_FACTORS = np.array([0.1, 10, 0.01, 100, 0.001])


class Cavity(NamedTuple):
    """What all the other readings predict of each: member x reading."""

    mean: Floats
    variance: Floats  # of the truth
    noise: Floats  # as learned
    misfit: Floats  # the others' mean squared error, over what the member expects

    def take(self, rows: Indices) -> Cavity:
        return Cavity(*(part[:, rows] for part in self))


class Likelihood:
    """Its arrays are member x reading."""

    _state: tuple[str, ...] = ("believed", "doubt", "log_weight")

    def __init__(self, believed: Mask) -> None:
        self.believed, self.doubt = believed, 1.0 * ~believed
        # The log likelihood of the reading, less that of its stand-in.
        self.log_weight = np.zeros(believed.shape)

    def keep(self, members: Indices) -> None:
        for name in self._state:
            setattr(self, name, getattr(self, name)[members])


class Gaussian(Likelihood):
    """The truth plus normal noise: as learned, or as the error bar has it."""

    def __init__(self, readings: Readings, members: int) -> None:
        super().__init__(np.tile(~readings.impossible, (members, 1)))
        self._readings = readings

    def stand_ins(self, scale: Scale) -> StandIns:
        value, slope = scale.with_slope(self._readings.value)
        variance = np.where(self.believed, np.nan_to_num(self._readings.error * slope) ** 2, NO_SAY)
        return StandIns(value * self.believed, self.believed * np.isnan(self._readings.error), slope**2, variance)

    def update(self, rows: Indices, cavity: Cavity, scale: Scale, rng: np.random.Generator) -> None:
        """`cavity` is of these rows alone."""


class Contaminated(Gaussian):
    """As Gaussian, but a reading may be an accident: a dud, a slipped decimal point, or a stray among replicates.

    Doubt is lopsided. A run that reads far too badly is often a dud, but one hit among zeros is usually the discovery.
    Accidents do not repeat, so a reading that its replicates bear out is believed. And a dud can be told from a true
    cliff only beside other runs, so its chance falls with the `support` that it has from them.
    """

    def __init__(self, readings: Readings, members: int, assay: Assay, support: Floats) -> None:
        super().__init__(readings, members)
        values, self._has_duds = readings.value, assay.has_duds
        first, third = np.quantile(values, [0.25, 0.75])
        far = (values < first - 3 * (third - first)) | (values > third + 3 * (third - first))
        span = np.ptp(values[~far]) or np.ptp(values) or assay.deviation
        replicates, agreeing = _replicates(readings.recipe, values, tuning.AGREEING * np.maximum(span, np.abs(values)))
        self._is_open = (agreeing < np.maximum(replicates / 2, 2)) & ~readings.impossible
        # Where most readings are the same, such as zero, the others are all that there is to learn from.
        self._is_open &= third > first
        self._stray = tuning.STRAY_RATE * (replicates >= 3) / span
        self._dud = _dud_density(assay.direction * values, span) * assay.has_duds * support**tuning.SUPPORT_POWER
        # Several far readings would hide each other, so all start aside.
        self.believed &= ~(far & self._is_open)

    def update(self, rows: Indices, cavity: Cavity, scale: Scale, rng: np.random.Generator) -> None:
        typed = self._readings.value[rows] * np.append(1, _FACTORS)[:, None, None]
        values, slopes = scale.with_slope(typed)
        noise = np.where(np.isnan(error := self._readings.error[rows]), cavity.noise, (error * slopes[0]) ** 2)
        deviation = np.sqrt((cavity.variance + noise) * cavity.misfit + tuning.LEAST_MISS**2)
        misses = (values - cavity.mean) / deviation
        # Densities are per lab unit of the reading as typed.
        honest, *slipped = _student(misses, tuning.MISS_FREEDOM) * slopes / deviation
        is_good = (misses[0] > 0) | (not self._has_duds)
        honest += tuning.HIT_SHARE * is_good * _student(misses[0], 1) * slopes[0] / deviation
        slip = np.tensordot(np.array(tuning.SLIP_RATES) * _FACTORS, slipped, 1) * (typed[0] != 0)
        (prior_duds, prior_others), aside = tuning.DUD_RATE, ~self.believed[:, rows]
        rate = (prior_duds + aside.sum(axis=1, keepdims=True) - aside) / (prior_duds + prior_others + len(rows))
        accident = (rate * self._dud[rows] * ~is_good + slip + self._stray[rows]) * self._is_open[rows]
        self.doubt[:, rows] = np.maximum(accident / (accident + honest + 1e-300), self._readings.impossible[rows])
        self.believed[:, rows] = rng.random(aside.shape) >= self.doubt[:, rows]
        is_accident = ~self.believed[:, rows] & self._is_open[rows]
        self.log_weight[:, rows] = np.log(np.where(is_accident, accident * np.sqrt(2 * np.pi * NO_SAY) + 1e-300, 1))


class Censored(Likelihood):
    """The noisy value is known only to lie between two ends, such as "<5". By expectation propagation.

    Each is replaced by the measurement that moves the posterior as it does. One that the model expects changes nothing.
    """

    _state = (*Likelihood._state, "_offset", "_precision")

    def __init__(self, lower: Floats, upper: Floats, members: int) -> None:
        self._ends = np.array([lower, upper])
        self._anchor = np.where(np.isinf(self._ends), self._ends[::-1], self._ends).mean(axis=0)
        super().__init__(np.ones((members, len(lower)), dtype=bool))
        # From the nearest point between the ends, so that it follows a change of scale.
        self._offset, self._precision = np.zeros(self.believed.shape), np.full(self.believed.shape, 3.0)

    def stand_ins(self, scale: Scale) -> StandIns:
        anchor, slope = scale.with_slope(self._anchor)
        return StandIns(anchor + self._offset, self.believed, slope**2, 1 / self._precision)

    def update(self, rows: Indices, cavity: Cavity, scale: Scale, rng: np.random.Generator) -> None:
        lower, upper, anchor = (part[:, rows] for part in self._placed(scale))
        variance = cavity.variance + cavity.noise
        log_mass, pull, shrink = _truncated(cavity.mean, np.sqrt(variance), lower, upper)
        precision = np.maximum(shrink / (1 - shrink) / variance, 1 / NO_SAY)
        offset = cavity.mean + np.sqrt(variance) * pull / shrink - anchor
        kept = (1 - _DAMPING) * self._precision[:, rows]
        self._precision[:, rows] = kept + _DAMPING * precision
        self._offset[:, rows] = (kept * self._offset[:, rows] + _DAMPING * precision * offset) / self._precision[
            :, rows
        ]
        total = variance + 1 / self._precision[:, rows]
        miss = anchor + self._offset[:, rows] - cavity.mean
        self.log_weight[:, rows] = log_mass + (miss**2 / total + np.log(total)) / 2

    def _placed(self, scale: Scale) -> tuple[Floats, Floats, Floats]:
        """The lower and upper ends in model units, and a finite point between them."""
        is_open = np.isinf(self._ends)[:, None]
        finite = scale.to_model(np.where(is_open, self._anchor, self._ends[:, None]))
        lower, upper = np.sort(np.where(is_open, self._ends[:, None] * np.sign(scale.span), finite), axis=0)
        return lower, upper, scale.to_model(self._anchor)


def _truncated(mean: Floats, sd: Floats, lower: Floats, upper: Floats) -> tuple[Floats, Floats, Floats]:
    """A normal held between two ends: the log of its mass, the deviations that its mean moves, its variance lost."""
    low, high = ((lower - mean) / sd).clip(-8, 30), ((upper - mean) / sd).clip(-30, 8)
    low, high = np.where(np.isinf(lower), -40, low), np.where(np.isinf(upper), 40, np.maximum(high, low + 1e-3))
    log_mass = log_chance_between(np.zeros(1), np.ones(1), low, high)
    at_low, at_high = (np.exp(-(end**2) / 2 - log_mass) / np.sqrt(2 * np.pi) for end in (low, high))
    pull = at_low - at_high
    return log_mass, pull, (pull**2 + high * at_high - low * at_low).clip(1e-12, 1 - 1e-4)


def _student(z: Floats, freedom: int) -> Floats:
    """For an odd number of degrees of freedom."""
    height = math.gamma((freedom + 1) / 2) / math.gamma(freedom / 2) / math.sqrt(freedom * math.pi)
    return height / reduce(np.multiply, [1 + z**2 / freedom] * ((freedom + 1) // 2))


def _dud_density(merits: Floats, span: float) -> Floats:
    """Most duds read next to nothing, or next to the worst of the others. The rest read anything."""
    worst, second = np.sort(merits)[:2]
    gap = np.minimum(np.abs(merits - np.where(merits == worst, second, worst)), np.abs(merits))
    near = tuning.NEAR_WORST * span
    return tuning.TOTAL_DUDS * density(gap / near) / near + (1 - tuning.TOTAL_DUDS) / span


def _replicates(recipe: Indices, values: Floats, reach: Floats) -> tuple[Indices, Indices]:
    """For each value, the number of its recipe's readings, and how many of them agree with it, itself included."""
    # The recipes are laid end to end, so that one sorted search serves them all.
    placed = values + recipe * 4 * (np.abs(values) + reach).max()
    ordered = np.sort(placed)
    agreeing = np.searchsorted(ordered, placed + reach) - np.searchsorted(ordered, placed - reach)
    return np.bincount(recipe)[recipe], agreeing
