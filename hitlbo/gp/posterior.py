"""The Gaussian process of each member, given the measurements. Immutable: `condition` returns another."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg.blas import dtrmm

from hitlbo.arrays import Floats, Indices
from hitlbo.gp.basis import Basis
from hitlbo.gp.loss import diagonal, inverse_factor
from hitlbo.gp.measurements import Measurements
from hitlbo.gp.structure import Hyperparameters, Structure

# Sites are handled in chunks of about this many covariances, which bounds memory and stays in cache.
_CHUNK_ENTRIES = 100_000
_SMALLEST_CHUNK = 128
_VARIANCE_FLOOR = 1e-12


@dataclass(frozen=True)
class Posterior:
    """Every result starts with an axis of members."""

    structure: Structure
    basis: Basis
    hyper: Hyperparameters
    data: Measurements
    whitener: Floats  # L^-1, where L L' is the covariance of the measurements

    @classmethod
    def given(cls, structure: Structure, basis: Basis, hyper: Hyperparameters, data: Measurements) -> Posterior:
        unfinished = cls(structure, basis, hyper, data, np.empty(0))
        return replace(unfinished, whitener=inverse_factor(unfinished._noisy_covariance()))

    @property
    def members(self) -> int:
        return len(self.hyper.noise)

    def of_members(self, members: Indices) -> Posterior:
        data = self.data.of_members(members)
        return replace(self, hyper=self.hyper.take(members), data=data, whitener=self.whitener[members])

    def condition(self, new: Measurements) -> Posterior:
        """Adds measurements by extending the factor, at a cost quadratic in those already held."""
        overlap = self._cross_measurements(new) @ self.whitener.transpose(0, 2, 1)
        corner = inverse_factor(replace(self, data=new)._noisy_covariance() - overlap @ overlap.transpose(0, 2, 1))
        held, total = len(self.data), len(self.data) + len(new)
        whitener = np.zeros((self.members, total, total))
        whitener[:, :held, :held] = self.whitener
        whitener[:, held:, :held] = -corner @ (overlap @ self.whitener)
        whitener[:, held:, held:] = corner
        return replace(self, data=self.data.joined(new), whitener=whitener)

    def mean(self, sites: Floats, tasks: Indices) -> Floats:
        """member x site x task."""
        learned = [self._weighed(self._cross(chunk, tasks)) for chunk in self._chunks(sites)]
        return np.concatenate(learned, axis=1) + self.basis.mean(sites, tasks)

    def predict(self, sites: Floats, tasks: Indices) -> tuple[Floats, Floats]:
        """The mean, and the covariance between tasks at each site (member x site x task x task), without noise."""
        means, explained = [], []
        for chunk in self._chunks(sites):
            cross = self._cross(chunk, tasks)
            means.append(self._weighed(cross))
            whitened = self._whiten(cross)
            explained.append(np.einsum("mtns,muns->mstu", whitened, whitened))
        loadings, trend = self.hyper.loadings[:, tasks], self.structure.trend
        latent_variances = 1 + trend.diagonal(self.hyper.variances, trend.effects(sites))
        covariance = np.einsum("mqs,mtuq->mstu", latent_variances, loadings[:, :, None] * loadings[:, None])
        covariance -= np.concatenate(explained, axis=1)
        variance = diagonal(covariance)
        variance[:] = np.maximum(variance + self.basis.variance(sites, tasks), _VARIANCE_FLOOR)
        return np.concatenate(means, axis=1) + self.basis.mean(sites, tasks), covariance

    def joint(self, sites: Floats, tasks: Indices) -> tuple[Floats, Floats]:
        """The mean (member x site x task), and the covariance between all its entries, without noise."""
        mean = self.mean(sites, tasks)
        wanted = Measurements.on_grid(sites, tasks, mean, 0.0)
        overlap = self._cross_measurements(wanted) @ self.whitener.transpose(0, 2, 1)
        return mean, replace(self, data=wanted)._cross_measurements(wanted) - overlap @ overlap.transpose(0, 2, 1)

    def paths(self, draws: int, rng: np.random.Generator, widening: float = 1) -> Callable[[Floats, Indices], Floats]:
        """Draws of the noise-free functions. Given sites and tasks, they give member x draw x site x task.

        Each is a draw from the prior, moved to fit the measurements (Matheron's rule; Wilson et al. 2020).
        `widening` multiplies their distance from the mean.
        """
        data, hyper, basis = self.data, self.hyper, self.basis
        local = self.structure.local.functions(hyper.weights, draws, rng)
        trend = self.structure.trend.functions(hyper.variances, draws, rng)
        weights = basis.weight_mean + widening * basis.deviations((self.members, draws), rng)

        def prior(sites: Floats, tasks: Indices) -> Floats:
            """member x task x site x draw."""
            latents = local(sites) + trend(sites)
            mixed = hyper.loadings[:, tasks] @ latents.reshape(*latents.shape[:2], -1)
            weighed = basis.functions(sites) @ weights[:, :, tasks].transpose(0, 2, 3, 1)
            return widening * mixed.reshape(weighed.shape) + weighed

        at_data = prior(data.sites, np.arange(hyper.noise.shape[1]))[:, data.task, data.site]
        at_data += widening * np.sqrt(data.noise)[..., None] * rng.standard_normal(at_data.shape)
        alphas = self.whitener.transpose(0, 2, 1) @ (self.whitener @ (data.value[..., None] - at_data))

        def at(sites: Floats, tasks: Indices) -> Floats:
            parts = [
                prior(chunk, tasks) + self._cross(chunk, tasks).transpose(0, 1, 3, 2) @ alphas[:, None]
                for chunk in self._chunks(sites)
            ]
            return np.concatenate(parts, axis=2).transpose(0, 3, 2, 1)

        return at

    def held_out(self, rows: Indices) -> tuple[Floats, Floats]:
        """The mean and covariance (noise included) of some measurements, given all the others."""
        columns = self.whitener[:, :, rows]
        covariance: Floats = np.linalg.inv(columns.transpose(0, 2, 1) @ columns).astype(float)
        return self.data.value[:, rows] - (covariance @ self.alpha[:, rows, None])[..., 0], covariance

    @property
    def precisions(self) -> Floats:
        """The diagonal of K^-1."""
        return np.einsum("mij,mij->mj", self.whitener, self.whitener)

    @property
    def log_likelihood(self) -> Floats:
        """Less n log(2 pi) / 2."""
        return np.log(diagonal(self.whitener)).sum(axis=1) - (self.alpha * self.residuals).sum(axis=1) / 2

    @cached_property
    def residuals(self) -> Floats:
        """The values less their prior mean."""
        return self.data.value - self.basis.mean_of(self.data.sites[self.data.site], self.data.task)

    @cached_property
    def alpha(self) -> Floats:
        """K^-1 times the residuals."""
        return ((self.whitener @ self.residuals[..., None]).transpose(0, 2, 1) @ self.whitener)[:, 0]

    @cached_property
    def _loaded_basis(self) -> Floats:
        return self.basis.loaded(self.data.sites[self.data.site], self.data.task)

    @cached_property
    def _effects(self) -> Floats:
        return self.structure.trend.effects(self.data.sites)

    def _weighed(self, cross: Floats) -> Floats:
        return (self.alpha[:, None, None] @ cross)[:, :, 0].transpose(0, 2, 1)

    def _chunks(self, sites: Floats) -> list[Floats]:
        size = max(_CHUNK_ENTRIES // max(len(self.data) * self.members, 1), _SMALLEST_CHUNK)
        return [sites[start : start + size] for start in range(0, max(len(sites), 1), size)]

    def _cross(self, sites: Floats, tasks: Indices) -> Floats:
        """Prior covariances: member x task x measurement x site."""
        data, hyper, trend = self.data, self.hyper, self.structure.trend
        latents = np.flatnonzero(hyper.loadings[:, tasks].any(axis=(0, 1)))
        kernels = self.structure.local.value(hyper.weights[:, latents], data.sites, sites)
        kernels += trend.value(hyper.variances[:, latents], self._effects, trend.effects(sites))
        loadings = hyper.loadings[:, :, latents]
        kernels = kernels.take(data.site, axis=2)
        kernels *= loadings[:, data.task].transpose(0, 2, 1)[..., None]
        shape = self.members, len(tasks), len(data), len(sites)
        if len(latents) == 1:
            cross = kernels * loadings[:, tasks, :, None]
        else:
            cross = (loadings[:, tasks] @ kernels.reshape(self.members, len(latents), shape[2] * shape[3])).reshape(
                shape
            )
        cross += (self._loaded_basis * (data.task == tasks[:, None])[..., None]) @ self.basis.functions(sites).T
        return cross

    def _cross_measurements(self, other: Measurements) -> Floats:
        """Prior covariances: member x other measurement x own measurement."""
        tasks, task = np.unique(other.task, return_inverse=True)
        result = np.empty((self.members, len(other), len(self.data)))
        start = 0
        for chunk in self._chunks(other.sites):
            rows = np.flatnonzero((other.site >= start) & (other.site < start + len(chunk)))
            cross = self._cross(chunk, tasks).transpose(0, 1, 3, 2)
            result[:, rows] = cross[:, task[rows], other.site[rows] - start]
            start += len(chunk)
        return result

    def _noisy_covariance(self) -> Floats:
        covariance = self._cross_measurements(self.data)
        diagonal(covariance)[:] += self.data.noise
        return covariance

    def _whiten(self, cross: Floats) -> Floats:
        """L^-1 times each task's matrix, in place. The transposes are the column-major views that BLAS takes."""
        cross = np.ascontiguousarray(cross)
        for whitener, matrices in zip(self.whitener, cross, strict=True) if cross.size else ():
            for matrix in matrices:
                dtrmm(1.0, whitener.T, matrix.T, side=1, overwrite_b=True)
        return cross
