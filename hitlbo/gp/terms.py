"""The covariance of one latent function is the sum of two terms. Each owns its value and its random functions.

A term's hyperparameters are an array that ends in one entry for each column. Any axes before that, such as the members
of an ensemble, lead the result too.
"""

from collections.abc import Callable

import numpy as np

from hitlbo.arrays import Floats, Indices
from hitlbo.gp.features import Features

# Takes sites, and gives ... x site x draw.
Functions = Callable[[Floats], Floats]

# Smaller values change nothing, and their products become subnormal numbers, which are very slow.
LOWEST_EXPONENT = -50.0
_FREQUENCIES = 256


class Local:
    """exp(-sum_c weight_c (x_c - x'_c)^2): similar conditions give similar results."""

    def __init__(self, features: Features) -> None:
        self._columns = len(features)

    def value(self, weights: Floats, left: Floats, right: Floats) -> Floats:
        """... x left x right."""
        a, b = left[:, : self._columns], right[:, : self._columns]
        # -w (a - b)^2 = 2wa b - w b^2 - wa^2, as one product
        doubled = a * (2 * weights[..., None, :])
        by_square = np.broadcast_to(-weights[..., None, :], doubled.shape)
        factors = np.concatenate([doubled, by_square, -(weights @ (a * a).T)[..., None]], axis=-1)
        exponent = factors @ np.vstack([b.T, b.T**2, np.ones(len(b))])
        return np.exp(np.maximum(exponent, LOWEST_EXPONENT, out=exponent), out=exponent)

    def distances(self, sites: Floats, left: Indices, right: Indices) -> Floats:
        """column x pair. The value is exp(-weights @ distances)."""
        columns = sites[:, : self._columns].T
        return (columns[:, left] - columns[:, right]) ** 2

    def functions(self, weights: Floats, draws: int, rng: np.random.Generator) -> Functions:
        """By random Fourier features (Rahimi and Recht 2007), in single precision, where cosines are far quicker."""
        standard = rng.standard_normal((*weights.shape, _FREQUENCIES), dtype=np.float32)
        frequencies = np.sqrt(2 * weights[..., None]).astype(np.float32) * standard
        phases = rng.uniform(0, 2 * np.pi, _FREQUENCIES).astype(np.float32)
        heights = rng.standard_normal((*weights.shape[:-1], _FREQUENCIES, draws), dtype=np.float32)
        heights *= np.sqrt(2 / _FREQUENCIES)

        def at(sites: Floats) -> Floats:
            angles = sites[:, : self._columns].astype(np.float32) @ frequencies
            angles += phases
            return (np.cos(angles, out=angles) @ heights).astype(float)

        return at


class Trend:
    """sum_c variance_c phi_c(x) . phi_c(x'): effects add up.

    phi is a level's 0 or 1, or the first two Legendre polynomials of a number. The second has this `curvature`.
    """

    def __init__(self, features: Features, curvature: float = 1.0) -> None:
        self._is_level, self._curvature = features.is_level, curvature
        self._numbers = np.flatnonzero(~features.is_level)
        self._column = np.concatenate([np.arange(len(features)), self._numbers])

    def value(self, variances: Floats, left: Floats, right: Floats) -> Floats:
        """... x left x right, from their `effects`."""
        return (left * variances[..., None, self._column]) @ right.T

    def diagonal(self, variances: Floats, effects: Floats) -> Floats:
        return variances[..., self._column] @ (effects**2).T

    def products(self, sites: Floats, left: Indices, right: Indices) -> Floats:
        """column x pair. The value is variances @ products."""
        effects = self.effects(sites).T
        products, curved = np.split(effects[:, left] * effects[:, right], [len(self._is_level)])
        products[self._numbers] += curved
        return products

    def functions(self, variances: Floats, draws: int, rng: np.random.Generator) -> Functions:
        deviations = np.sqrt(variances[..., self._column, None])
        slopes = deviations * rng.standard_normal((*deviations.shape[:-1], draws))
        return lambda sites: self.effects(sites) @ slopes

    def effects(self, sites: Floats) -> Floats:
        columns = sites[:, : len(self._is_level)]
        # Clipped so that one run far outside the ranges cannot tilt a trend inside them.
        centred = np.clip(2 * columns - 1, -1.5, 1.5)
        curved = self._curvature * (1.5 * centred[:, self._numbers] ** 2 - 0.5)
        return np.hstack([np.where(self._is_level, columns, centred), curved])
