"""Tries the readings that miss their predictions: a rough form of relevance pursuit (Ament et al. 2024).

A fit bends to meet a dud, so all readings in doubt are set aside at once, and the model is fitted without them. Those
that it then predicts are taken back. The rest stay out only if that makes all the readings more probable.
"""

from dataclasses import replace

import numpy as np
from scipy.special import gammaln

from hitlbo import gp, tuning
from hitlbo.arrays import Floats, Mask
from hitlbo.model.suspects.clues import Clues

_FEWEST_READINGS = 8
_ROUNDS = 3
_MOST_SUSPECT = 0.3
# A slip of the decimal point can be recognised only where the prediction is this many deviations from zero.
_CLEAR_OF_ZERO = 3
_FLAT = 0.7
_SMOOTHING = 0.3


class Hearing:
    """Each measurement of one output against its prediction from the others, whose `variance` is without noise."""

    def __init__(self, data: gp.Measurements, clues: Clues, mean: Floats, variance: Floats, noise: Floats) -> None:
        self._clues, self._mean = clues, mean
        self._sd = np.sqrt(variance + np.where(np.isnan(data.known_variance), noise, data.known_variance))
        self._miss = data.value - mean
        usual = ~clues.far
        flat = np.mean(self._miss[usual] ** 2) > _FLAT * data.value[usual].var()
        self._open = ~clues.believed & ~(clues.hit & flat) & (np.abs(self._miss) > tuning.LEAST_MISS * clues.span)

    @classmethod
    def of(cls, posterior: gp.Posterior, data: gp.Measurements, clues: Clues) -> "Hearing":
        return cls(data, clues, *posterior.each_held_out(), posterior.hyper.noise[data.task])

    def accident(self, suspects: int) -> Floats:
        """The chance of an accident times the density of the reading if there was one, among this many accidents."""
        clues, (a, b) = self._clues, tuning.DUD_RATE
        rate = np.exp(np.log(a + np.arange(max(suspects, 1))).mean()) / (b + len(self._miss))
        slipped = (self._student(clues.slips.T - self._mean) * clues.slip_slopes.T).max(axis=0)
        recognisable = clues.far | (np.abs(self._mean - clues.zero) > _CLEAR_OF_ZERO * self._sd)
        return (
            rate * np.maximum(clues.dud * (self._miss < 0), clues.stray * _stray_share(self._miss, clues.span))
            + tuning.SLIP_RATE * slipped * recognisable
            + tuning.STRAY_RATE * clues.far / (10 * np.abs(self._miss) + clues.span)
        )

    def convicted(self, suspects: int) -> Mask:
        truth = np.maximum(self._student(self._miss), self._clues.tail * self._clues.far)
        return self._open & (self.accident(suspects) > truth)

    def accused(self) -> Mask:
        """A lower bar, for the first round."""
        misses = np.abs(self._miss) > tuning.TRIAL_DEVIATIONS * self._sd
        return self._open & misses & (self.accident(1) > 0.03 * self._student(self._miss))

    def _student(self, miss: Floats) -> Floats:
        freedom = tuning.MISS_FREEDOM
        height = np.exp(gammaln((freedom + 1) / 2) - gammaln(freedom / 2)) / np.sqrt(freedom * np.pi)
        return height * (1 + (miss / self._sd) ** 2 / freedom) ** (-(freedom + 1) / 2) / self._sd


def screen(structure: gp.Structure, data: gp.Measurements, clues: Clues, tick: gp.Tick) -> tuple[Floats, Mask]:
    """The fitted vector of one output, and its suspects. It returns early if a far reading is believed."""

    def refit(aside: Mask, start: Floats | None) -> tuple[Floats, Hearing]:
        vector = gp.fit_alone(structure, data.ignoring(aside), tick, start)
        posterior = gp.Posterior.given(structure, structure.unpack(vector), data.ignoring(aside))
        return vector, Hearing.of(posterior, data, clues)

    def log_probability(vector: Floats, hearing: Hearing, aside: Mask) -> float:
        accidents = hearing.accident(int(aside.sum()))[aside] * np.sqrt(2 * np.pi * gp.IGNORED_VARIANCE)
        rest = gp.Loss(structure, data.ignoring(aside)).log_likelihood(vector) - vector @ vector / 2
        return float(rest + np.log(accidents).sum())

    far = clues.far
    if len(data) < _FEWEST_READINGS and not far.any():
        return gp.fit_alone(structure, data, tick), far
    vector, hearing = refit(far, None)
    wild = far & hearing.convicted(int(far.sum()))
    if (wild != far).any() or len(data) < _FEWEST_READINGS:
        return vector, wild
    tried, aside = [(vector, hearing, far)], far | hearing.accused() | _below_their_neighbours(structure, data, clues)
    while len(tried) <= _ROUNDS and aside.mean() <= _MOST_SUSPECT and all((aside != own).any() for *_, own in tried):
        vector, hearing = refit(aside, vector if len(tried) > 1 else None)
        tried.append((vector, hearing, aside))
        aside = far | hearing.convicted(int(aside.sum()))
    upheld = [one for one in tried if not (one[2] & ~far & ~one[1].convicted(int(one[2].sum()))).any()]
    vector, _, aside = max(upheld, key=lambda one: log_probability(*one)) if len(upheld) > 1 else upheld[0]
    return vector, aside


def _below_their_neighbours(structure: gp.Structure, data: gp.Measurements, clues: Clues) -> Mask:
    """Possible total duds, by a smoother that is not fitted. Several duds can make a fit too rough to show any."""
    hyper = structure.unpack(np.zeros(structure.size))
    smoother = gp.Posterior.given(
        structure, replace(hyper, noise=0 * hyper.noise + _SMOOTHING), data.ignoring(clues.far)
    )
    low = smoother.each_held_out()[0] - data.value > tuning.DUD_MISS * clues.span
    return low & ~clues.believed & (clues.dud * clues.span > 1)


def _stray_share(miss: Floats, span: Floats) -> Floats:
    """A stray is flat over the range, and thins out beyond it."""
    return np.minimum(span / np.maximum(np.abs(miss), 1e-12), 1)
