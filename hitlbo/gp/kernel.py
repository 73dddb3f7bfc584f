"""The covariance of one latent function: Matérn-5/2 plus an additive trend."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hitlbo.arrays import Floats, Indices, Mask
from hitlbo.gp import priors


@dataclass(frozen=True)
class Features:
    """What each column of a site stands for."""

    parameter: Indices  # the parameter that the column comes from
    is_level: Mask  # one level of a category, as 0 or 1; otherwise a number
    share: Floats  # the column's part of its parameter's prior weight: 1, but less for each of several descriptors

    @cached_property
    def parameters(self) -> int:
        return int(self.parameter.max()) + 1

    @cached_property
    def prior_log_weights(self) -> Floats:
        weights = np.where(self.is_level, priors.LEVEL_WEIGHT, priors.NUMERIC_WEIGHT)
        return np.log(weights * self.share / self.parameters)

    @cached_property
    def _trend_scale(self) -> Floats:
        return np.sqrt(self.share / self.parameters)

    def trend_basis(self, sites: Floats) -> Floats:
        """An effect for each level, and the first two Legendre polynomials of each number."""
        # Clipped so that one run far outside the ranges cannot tilt the trend inside them.
        centred = np.clip(2 * sites - 1, -1.5, 1.5)
        linear = np.where(self.is_level, sites, centred) * self._trend_scale
        curved = ((1.5 * centred**2 - 0.5) * self._trend_scale)[:, ~self.is_level]
        return np.hstack([linear, curved])


def scaled_distance(left: Floats, right: Floats, weights: Floats) -> Floats:
    """s = sqrt(5 sum_d weight_d (x_d - x'_d)^2), for every pair of rows."""
    scale = np.sqrt(5 * weights)
    a, b = left * scale, right * scale
    squared = a @ (-2 * b.T)
    squared += np.einsum("ij,ij->i", a, a)[:, None]
    squared += np.einsum("ij,ij->i", b, b)
    return np.sqrt(np.maximum(squared, 0, out=squared), out=squared)


def matern(distance: Floats) -> tuple[Floats, Floats]:
    """k = (1 + s + s^2/3) exp(-s), and (1 + s) exp(-s), which is -6 dk/d(s^2). Overwrites `distance`."""
    decay = np.negative(distance)
    np.exp(decay, out=decay)
    slope = distance * decay
    distance *= slope
    distance *= 1 / 3
    slope += decay
    distance += slope
    return distance, slope
