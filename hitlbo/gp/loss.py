"""The negative log likelihood of each member's hyperparameters, with its analytic gradient.

With K the covariance of the measurements y and a = K^-1 y, the loss is (y.a + log det K) / 2, and its derivative by K
is G / 2, where G = K^-1 - a a' (Rasmussen and Williams, equation 5.9).
"""

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri

from hitlbo.arrays import Floats, Indices, Mask
from hitlbo.gp.basis import Basis
from hitlbo.gp.measurements import NOISE_FLOOR
from hitlbo.gp.structure import Hyperparameters, Structure
from hitlbo.gp.terms import LOWEST_EXPONENT


class StandIns(NamedTuple):
    """The normal measurement that stands for each reading: member x reading."""

    value: Floats
    is_noisy: Mask  # whether its source's learned noise applies
    stretch: Floats  # of a variance in lab units by the scale, over its mean among the readings
    variance: Floats  # of its own

    def learned(self, noise: Floats) -> Floats:
        """From the two parts of each one's noise (member x reading x 2)."""
        return noise[..., 0] + noise[..., 1] * self.stretch

    def noise(self, learned: Floats) -> Floats:
        return self.is_noisy * learned + self.variance + NOISE_FLOOR


class Evaluation(NamedTuple):
    """Each has a row for each member."""

    loss: Floats
    squares: Floats  # y.a
    gradient: Floats
    precision: Floats  # K^-1
    alpha: Floats
    noise: Floats  # of each source, in two parts
    learned: Floats  # the noise of each measurement


class Loss:
    """Of one output. `sites` has a row for each measurement. The kernel is worked out once for each pair of them."""

    def __init__(self, structure: Structure, basis: Basis, sites: Floats, source: Indices) -> None:
        self.structure, self.source = structure, source
        self.prior_mean = basis.mean_of(sites, source)
        self._left, self._right = left, right = np.tril_indices(count := len(sites))
        self._distances = -structure.local.distances(sites, left, right)
        self._products = structure.trend.products(sites, left, right)
        self._constant = (basis.loaded(sites, source) @ basis.functions(sites).T)[left, right]
        self._constant *= source[left] == source[right]
        self._entry, self._on_diagonal = left * count + right, np.flatnonzero(left == right)
        self._pair = np.empty((count, count), dtype=np.intp)
        self._pair[left, right] = self._pair[right, left] = np.arange(len(left))
        # pair x (left source, right source), as 0 or 1
        self._by_sources = np.eye(structure.sources**2)[source[left] * structure.sources + source[right]]
        self._by_source = np.eye(structure.sources)[source]

    def __call__(self, vectors: Floats, stand_ins: StandIns, pull_on_noise: Callable[[Floats], Floats]) -> Evaluation:
        """`pull_on_noise` gives what is added to the gradient by the logarithm of each source's noise."""
        hyper, pull_back = self.structure.differentiate(vectors)
        members, sources, latents = hyper.loadings.shape
        weights, variances = (part.reshape(members * latents, -1) for part in (hyper.weights, hyper.variances))
        # (member, latent) x pair
        local = np.exp(np.maximum(weights @ self._distances, LOWEST_EXPONENT))
        kernels = variances @ self._products + local
        loadings = hyper.loadings.transpose(0, 2, 1)
        scales = (loadings[..., :, None] * loadings[..., None, :]).reshape(members * latents, -1)
        scales = scales @ self._by_sources.T if sources > 1 else scales
        covariance = reduce(np.add, (kernels * scales).reshape(members, latents, -1).swapaxes(0, 1), self._constant)
        learned = stand_ins.learned(hyper.noise[:, self.source])
        covariance[:, self._on_diagonal] += stand_ins.noise(learned)

        whitener = inverse_factor(covariance.take(self._pair, axis=1))
        precision = whitener.transpose(0, 2, 1) @ whitener
        values = stand_ins.value - self.prior_mean
        alpha = (precision @ values[..., None])[..., 0]
        squares = (alpha * values).sum(axis=1)
        loss = squares / 2 - np.log(diagonal(whitener)).sum(axis=1)

        # By each pair's covariance, which stands in K twice unless it is on the diagonal.
        by_pair = precision.reshape(members, -1).take(self._entry, axis=1)
        by_pair -= alpha.take(self._left, axis=1) * alpha.take(self._right, axis=1)
        by_pair[:, self._on_diagonal] = by_diagonal = by_pair[:, self._on_diagonal] / 2
        by_pair = by_pair.repeat(latents, axis=0) if latents > 1 else by_pair
        by_scales = ((by_pair * kernels) @ self._by_sources).reshape(members, latents, sources, sources)
        by_loadings = (by_scales + by_scales.transpose(0, 1, 3, 2)) @ loadings[..., None]
        by_pair *= scales
        by_noise = by_diagonal * stand_ins.is_noisy
        by_noise = np.stack([by_noise @ self._by_source, by_noise * stand_ins.stretch @ self._by_source], axis=2)
        by_noise += pull_on_noise(hyper.noise)
        gradient = Hyperparameters(
            weights=(weights * ((by_pair * local) @ self._distances.T)).reshape(members, latents, -1),
            variances=(variances * (by_pair @ self._products.T)).reshape(members, latents, -1),
            loadings=by_loadings[..., 0].transpose(0, 2, 1),
            noise=by_noise * hyper.noise,
        )
        return Evaluation(loss, squares, pull_back(gradient), precision, alpha, hyper.noise, learned)


def diagonal(matrices: Floats) -> Floats:
    """A view that can be written to."""
    return np.einsum("...ii->...i", matrices)


def inverse_factor(covariances: Floats) -> Floats:
    """L^-1 for the lower Cholesky factor L of each matrix, in their own memory if that is contiguous."""
    covariances = np.ascontiguousarray(covariances)
    # The transposes are the column-major views that LAPACK takes.
    for matrix in covariances if covariances.size else ():
        upper, failed = dpotrf(matrix.T, overwrite_a=True)
        if failed:
            raise np.linalg.LinAlgError("a covariance is not positive definite")
        dtrtri(upper, overwrite_c=True)
    return covariances
