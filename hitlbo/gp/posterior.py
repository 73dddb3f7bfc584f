"""The Gaussian process given its measurements. Immutable: `condition` returns another."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.linalg.blas import dtrmm
from scipy.linalg.lapack import dpstrf, dtrtri

from hitlbo.arrays import Floats, Indices
from hitlbo.gp.measurements import NOISE_FLOOR, Measurements
from hitlbo.gp.structure import Hyperparameters, Structure
from hitlbo.gp.terms import Pairs

# Sites are handled in chunks of about this many covariances, which bounds memory and stays in cache.
_CHUNK_ENTRIES = 100_000
_SMALLEST_CHUNK = 128
_VARIANCE_FLOOR = 1e-12


@dataclass(frozen=True)
class Posterior:
    structure: Structure
    hyper: Hyperparameters
    data: Measurements
    whitener: Floats  # L^-1, where L L' is the covariance of the measurements

    @classmethod
    def given(cls, structure: Structure, hyper: Hyperparameters, data: Measurements) -> Posterior:
        unfinished = cls(structure, hyper, data, np.empty((0, 0)))
        return replace(unfinished, whitener=_inverse_factor(unfinished._noisy_covariance()))

    def condition(self, new: Measurements) -> Posterior:
        """Adds measurements by extending the factor, at a cost quadratic in those already held."""
        overlap = self.whitener @ self._cross_measurements(new)
        remainder = replace(self, data=new)._noisy_covariance() - overlap.T @ overlap
        corner = _inverse_factor(remainder)
        held = len(self.data)
        whitener = np.zeros((held + len(new),) * 2)
        whitener[:held, :held] = self.whitener
        whitener[held:, :held] = -corner @ (overlap.T @ self.whitener)
        whitener[held:, held:] = corner
        return replace(self, data=self.data.joined(new), whitener=whitener)

    def mean(self, sites: Floats, tasks: Indices) -> Floats:
        """site x task."""
        learned = np.vstack([(self._alpha @ self._cross(chunk, tasks)).T for chunk in self._chunks(sites)])
        return learned + self.structure.basis.mean(sites, tasks)

    def predict(self, sites: Floats, tasks: Indices) -> tuple[Floats, Floats]:
        """The mean (site x task) and the covariance between tasks at each site (site x task x task), without noise."""
        means, covariances = [], []
        loadings = self.hyper.loadings[tasks]
        by_latent = (loadings.T[:, :, None] * loadings.T[:, None, :]).reshape(loadings.shape[1], -1)
        for chunk in self._chunks(sites):
            cross = self._cross(chunk, tasks)
            means.append((self._alpha @ cross).T)
            explained = self._whiten(cross)
            prior = (self._latent_variances(chunk) @ by_latent).reshape(len(chunk), len(tasks), len(tasks))
            covariances.append(prior - np.einsum("tnm,unm->mtu", explained, explained))
        covariance = np.concatenate(covariances)
        own, basis = np.arange(len(tasks)), self.structure.basis
        covariance[:, own, own] = np.maximum(covariance[:, own, own] + basis.variance(sites, tasks), _VARIANCE_FLOOR)
        return np.vstack(means) + basis.mean(sites, tasks), covariance

    def joint(self, sites: Floats, tasks: Indices) -> tuple[Floats, Floats]:
        """The mean (site x task), and the covariance between all its entries, without noise."""
        mean = self.mean(sites, tasks)
        wanted = Measurements.on_grid(sites, tasks, mean)
        overlap = self.whitener @ self._cross_measurements(wanted)
        return mean, replace(self, data=wanted)._cross_measurements(wanted) - overlap.T @ overlap

    def sample(self, sites: Floats, tasks: Indices, count: int, rng: np.random.Generator) -> Floats:
        """Joint draws of the noise-free functions: draw x site x task."""
        mean, covariance = self.joint(sites, tasks)
        # Pivoted, because close sites make this matrix singular to within rounding.
        factor, pivots, rank, _ = dpstrf(covariance, tol=NOISE_FLOOR / 100)
        draws = rng.standard_normal((count, rank)) @ np.triu(factor)[:rank, np.argsort(pivots)]
        return mean + draws.reshape(count, *mean.shape)

    def held_out(self, rows: Indices) -> tuple[Floats, Floats]:
        """The mean and covariance (noise included) of some measurements, given all the others."""
        columns = self.whitener[:, rows]
        covariance: Floats = np.linalg.inv(columns.T @ columns).astype(float)
        return self.data.value[rows] - covariance @ self._alpha[rows], covariance

    def each_held_out(self) -> tuple[Floats, Floats]:
        """The mean and variance (without noise) of each measurement, given all the others."""
        precision = np.einsum("ij,ij->j", self.whitener, self.whitener)
        return self.data.value - self._alpha / precision, np.maximum(1 / precision - self.noise, _VARIANCE_FLOOR)

    def forward_errors(self, parts: int) -> Floats:
        """Each measurement less its prediction from the parts before its own. NaN in the first part."""
        whitened = self.whitener @ self.data.less_prior_mean(self.structure.basis)
        errors = np.full(len(whitened), np.nan)
        for rows in np.array_split(np.arange(len(errors)), parts)[1:]:
            if len(rows):
                errors[rows] = solve_triangular(self.whitener[np.ix_(rows, rows)], whitened[rows], lower=True)
        return errors

    @cached_property
    def noise(self) -> Floats:
        """The noise variance of each measurement."""
        known = self.data.known_variance
        return np.where(np.isnan(known), self.hyper.noise[self.data.task], known) + NOISE_FLOOR

    @cached_property
    def _alpha(self) -> Floats:
        return (self.whitener @ self.data.less_prior_mean(self.structure.basis)) @ self.whitener

    @cached_property
    def _loaded_basis(self) -> Floats:
        return self.structure.basis.loaded(self.data.sites[self.data.site], self.data.task)

    def _latent_variances(self, sites: Floats) -> Floats:
        """site x latent."""
        by_term = [[term.diagonal(own, sites) for own in self.hyper.kernel[term.name]] for term in self.structure.terms]
        return np.sum(by_term, axis=0).T

    def _chunks(self, sites: Floats) -> list[Floats]:
        size = max(_CHUNK_ENTRIES // max(len(self.data), 1), _SMALLEST_CHUNK)
        return [sites[start : start + size] for start in range(0, max(len(sites), 1), size)]

    def _cross(self, sites: Floats, tasks: Indices) -> Floats:
        """Prior covariances: task x measurement x site."""
        data, hyper = self.data, self.hyper
        latents = np.flatnonzero(hyper.loadings[tasks].any(axis=0))
        pairs, (first, *others) = Pairs(data.sites, sites), self.structure.terms
        by_latent = np.empty((len(latents), len(data), len(sites)))
        for target, latent in zip(by_latent, latents, strict=True):
            kernel = first.value(hyper.kernel[first.name][latent], pairs)
            for term in others:
                kernel += term.value(hyper.kernel[term.name][latent], pairs)
            np.multiply(kernel[data.site], hyper.loadings[data.task, latent, None], out=target)
        cross = np.dot(hyper.loadings[tasks][:, latents], by_latent.reshape(len(latents), len(data) * len(sites)))
        cross = cross.reshape(len(tasks), len(data), len(sites))
        functions = self.structure.basis.functions(sites).T
        for own, task in zip(cross, tasks, strict=True):
            rows = data.task == task
            own[rows] += self._loaded_basis[rows] @ functions
        return cross

    def _cross_measurements(self, other: Measurements) -> Floats:
        """Prior covariances: own measurement x other measurement."""
        tasks, task = np.unique(other.task, return_inverse=True)
        result = np.empty((len(other), len(self.data)))
        start = 0
        for chunk in self._chunks(other.sites):
            rows = np.flatnonzero((other.site >= start) & (other.site < start + len(chunk)))
            result[rows] = self._cross(chunk, tasks)[task[rows], :, other.site[rows] - start]
            start += len(chunk)
        return result.T

    def _noisy_covariance(self) -> Floats:
        covariance = self._cross_measurements(self.data).T
        covariance.flat[:: len(self.data) + 1] += self.noise
        return covariance

    def _whiten(self, cross: Floats) -> Floats:
        """L^-1 times each task's matrix, in place. The transposes are the column-major views that BLAS takes."""
        for matrix in cross if cross.size else ():
            dtrmm(1.0, self.whitener.T, matrix.T, side=1, overwrite_b=True)
        return cross


def _inverse_factor(covariance: Floats) -> Floats:
    """L^-1 for the lower Cholesky factor L, row-major, in the memory of `covariance`."""
    if not len(covariance):
        return covariance
    upper = cholesky(covariance.T, overwrite_a=True, check_finite=False)
    return dtrtri(upper, overwrite_c=True)[0].T
