"""The covariance of one latent function: squared exponential plus an additive trend."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hitlbo.arrays import Floats, Indices, Mask
from hitlbo.gp import priors

# Smaller values change nothing, and their products become subnormal numbers, which are very slow.
_LOWEST_EXPONENT = -50.0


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
        centres = np.where(self.is_level, priors.LOG_LEVEL_WEIGHT, self.between(priors.LOG_NUMERIC_WEIGHT_CENTRES))
        return centres + np.log(self.share / self.parameters)

    def between(self, centres: tuple[float, float]) -> float:
        """From the first to the second as the share of categories among the parameters grows."""
        return centres[0] + (centres[1] - centres[0]) * self._categorical_share

    @cached_property
    def _categorical_share(self) -> float:
        return len(np.unique(self.parameter[self.is_level])) / self.parameters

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


def squared_exponential(left: Floats, right: Floats, weights: Floats) -> Floats:
    """exp(-sum_d weight_d (x_d - x'_d)^2), for every pair of rows."""
    scale = np.sqrt(weights)
    a, b = left * scale, right * scale
    exponent = a @ (2 * b.T)
    exponent -= np.einsum("ij,ij->i", a, a)[:, None]
    exponent -= np.einsum("ij,ij->i", b, b)
    return np.exp(exponent.clip(_LOWEST_EXPONENT, 0, out=exponent), out=exponent)
