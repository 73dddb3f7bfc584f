"""The scales on which a series of readings might be modelled, and what is believed of them beforehand."""

from dataclasses import replace

import numpy as np

from hitlbo import tuning
from hitlbo.arrays import Floats, Mask
from hitlbo.gp.readings import Assay, Readings
from hitlbo.gp.scales import Scale

# Evenly spaced in the cube root, from a ceiling to a floor eight decades under the best reading.
_BENDS = np.linspace(-2.65, 2.65, 39) ** 3
# A learned floor is all but final, and growth away from it is not trusted past the readings. A declared logarithm is.
_REACH, _REACH_OF_A_LOGARITHM = (7.0, 0.0), (25.0, 25.0)


class Bends:
    """`bent` and `log_slopes` are reading x scale, before standardising."""

    def __init__(self, readings: Readings, assay: Assay) -> None:
        self._scales, self.log_prior = _scales(readings.value[~readings.impossible], assay)
        self._is_fixed = bool(assay.levels)
        if self._is_fixed:
            self._scales, self.log_prior = Scale.straight(np.zeros(1), np.ones(1)), np.zeros(1)
        self.bent = self._scales.to_model(readings.value[:, None])
        self.log_slopes = np.log(self._scales.with_slope(_drawn_in(readings.value)[:, None])[1])
        self._variation = _variation(readings.value[readings.side == 0])

    def standardised(self, believed: Mask) -> Scale:
        """member x scale, from the readings that each member believes."""
        if self._is_fixed:
            return replace(self._scales, centre=np.zeros((len(believed), 1)), deviation=np.ones((len(believed), 1)))
        count = believed.sum(axis=1, keepdims=True)
        weights = believed / np.maximum(count, 1)
        centre = weights @ self.bent
        variance = (weights @ self.bent**2 - centre**2) * count / np.maximum(count - 1, 1)
        return replace(self._scales, centre=centre, deviation=np.sqrt(np.where(variance > 1e-14, variance, 1)))

    def noise_penalty(self, scale: Scale, noise: Floats) -> Floats:
        """Assays seldom err by large factors. So readings that are skewed, or vary by their own size, hold a signal.

        This is taken off the log prior. `noise` is member x its two parts.
        """
        on_the_scale, in_lab_units = self._relative(scale)
        return tuning.RELATIVE_NOISE_WEIGHT * np.log1p(on_the_scale * noise[:, :1] + in_lab_units * noise[:, 1:])

    def noise_penalty_gradient(self, scale: Scale, noise: Floats) -> Floats:
        by_part = np.empty(noise.shape)
        by_part[:, :1], by_part[:, 1:] = self._relative(scale)
        return tuning.RELATIVE_NOISE_WEIGHT * by_part / (1 + (by_part * noise).sum(axis=1, keepdims=True))

    def _relative(self, scale: Scale) -> tuple[Floats, float]:
        """For a unit of each part of the noise, the square of its share of the value, over that of a poor assay."""
        by_size = (self._variation / tuning.POOR_ASSAY) ** 2
        by_bend = (scale.bend * scale.deviation * ((len(self.log_prior) > 1) / tuning.POOR_ASSAY)) ** 2
        return by_bend + by_size, by_size


def _scales(values: Floats, assay: Assay) -> tuple[Scale, Floats]:
    """Those to choose from, and the log of each one's prior chance."""
    low, high = (values.min(), values.max()) if len(values) else (1.0, 1.0)
    if high - low <= 1e-12 * max(abs(low), abs(high)):
        # Equal readings stand at the worst end of a span that is only a guess.
        other = low * np.exp(assay.direction) if assay.log else low + assay.direction * assay.deviation
        low, high, assay = min(low, other), max(low, other), assay._replace(log=bool(assay.log))
    bends, log_prior = np.zeros(1), np.zeros(1)
    if assay.log is None:
        bends, log_prior = _BENDS, -(np.cbrt(_BENDS) ** 2) / (2 * tuning.BEND_SD**2)
    if assay.log is not False and low * high > 0:
        # The plain logarithm, whose offset is zero, is more likely than any other bend.
        log_prior = np.append(log_prior, np.log(tuning.LOGARITHM_ODDS * np.exp(log_prior).sum()))
        bends = np.append(bends, assay.direction * np.log(high / low))
        bends, log_prior = (bends[1:], log_prior[1:]) if assay.log else (bends, log_prior)
    log_prior -= tuning.BEND_PRICE * len(values) * np.minimum(np.abs(bends), 1)
    worst, span = np.array([low if assay.direction > 0 else high, assay.direction * (high - low)])
    reach_down, reach_up = np.array(_REACH_OF_A_LOGARITHM if assay.log else _REACH)
    return Scale(worst, span, bends, np.zeros(1), np.ones(1), reach_down, reach_up), log_prior


def _drawn_in(values: Floats) -> Floats:
    """The extremes, moved half way to their neighbours. A floor just under the lowest would give it any density."""
    distinct = np.unique(values)
    return values.clip(distinct[:2].mean(), distinct[-2:].mean()) if len(distinct) else values


def _variation(values: Floats) -> float:
    """Their scatter over their size, by quartiles. Readings of both signs have no size."""
    if not len(values) or values.min() * values.max() < 0:
        return 0.0
    first, third = np.quantile(np.abs(values), [0.25, 0.75])
    return min((third - first) / (third + first), 1) if third else 1.0
