"""The negative log posterior of the hyperparameters, with its analytic gradient.

With K the covariance of the measurements y and a = K^-1 y, the loss is (y.a + log det K + z.z) / 2 for the whitened
vector z, and its derivative by K is G / 2, where G = K^-1 - a a' (Rasmussen and Williams, equation 5.9).
"""

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotri, dtrtrs
from scipy.sparse import csr_array

from hitlbo.arrays import Floats
from hitlbo.gp.measurements import NOISE_FLOOR, Measurements
from hitlbo.gp.structure import Hyperparameters, Structure
from hitlbo.gp.terms import Pairs

_NOT_POSITIVE_DEFINITE = 1e10


class Loss:
    """Kernels are evaluated once for each pair of distinct sites, however many measurements share them."""

    def __init__(self, structure: Structure, data: Measurements) -> None:
        self._structure = structure
        self._data = data = data.take(np.argsort(data.site, kind="stable"))
        count = len(data)
        self._pairs = Pairs(data.sites, data.sites)
        basis, sites = structure.basis, data.sites[data.site]
        self._values = data.less_prior_mean(basis)
        self._learned = np.isnan(data.known_variance)
        self._constant = basis.loaded(sites, data.task) @ basis.functions(sites).T * (data.task[:, None] == data.task)
        self._constant.flat[:: count + 1] += NOISE_FLOOR + np.nan_to_num(data.known_variance)
        self._by_task = np.eye(structure.sources * structure.outputs)[:, data.task]
        shares_sites = len(data.sites) < count
        self._by_site = csr_array((np.ones(count), (data.site, np.arange(count)))) if shares_sites else None

    def __call__(self, vector: Floats) -> tuple[float, Floats]:
        data, hyper = self._data, self._structure.unpack(vector)
        covariance, kernels, noise = self._covariance(hyper)
        factor, failed = dpotrf(covariance.T, lower=True, overwrite_a=True)
        if failed:
            return _NOT_POSITIVE_DEFINITE, vector.copy()
        half_log_determinant = np.log(factor.diagonal()).sum()
        lower = dpotri(factor, lower=True, overwrite_c=True)[0]
        inverse = lower + lower.T
        inverse.flat[:: len(data) + 1] /= 2
        alpha = inverse @ self._values
        inverse -= alpha[:, None] * alpha
        loss = (alpha @ self._values + vector @ vector) / 2 + half_log_determinant
        gradient = self._gradient(inverse, hyper, kernels, noise)
        return float(loss), self._structure.pull_back(vector, gradient) + vector

    def log_likelihood(self, vector: Floats) -> float:
        """Of the measurements alone, less n log(2 pi) / 2, and without the cost of a gradient."""
        factor, failed = dpotrf(self._covariance(self._structure.unpack(vector))[0].T, lower=True, overwrite_a=True)
        if failed:
            return -_NOT_POSITIVE_DEFINITE
        whitened = dtrtrs(factor, self._values, lower=True)[0]
        return float(-whitened @ whitened / 2 - np.log(factor.diagonal()).sum())

    def _covariance(self, hyper: Hyperparameters) -> tuple[Floats, list[tuple[Floats, list[Floats]]], Floats]:
        """Also each latent's kernel with its terms, and the learned noise of each measurement."""
        data = self._data
        noise = hyper.noise[data.task] * self._learned
        covariance = self._constant.copy()
        covariance.flat[:: len(data) + 1] += noise
        kernels = []
        for latent, loading in enumerate(hyper.loadings[data.task].T):
            parts = [term.value(hyper.kernel[term.name][latent], self._pairs) for term in self._structure.terms]
            kernel = sum(parts[1:], start=parts[0])
            covariance += self._spread(self._spread(kernel, loading).T, loading)
            kernels.append((kernel, parts))
        return covariance, kernels, noise

    def _gradient(
        self, residual: Floats, hyper: Hyperparameters, kernels: list[tuple[Floats, list[Floats]]], noise: Floats
    ) -> Hyperparameters:
        sites = self._data.sites
        by_term = {name: np.empty_like(values) for name, values in hyper.kernel.items()}
        by_loading = np.empty((len(self._data), len(kernels)))
        for latent, (kernel, parts) in enumerate(kernels):
            loading = hyper.loadings[self._data.task, latent]
            half = self._collect(residual, loading)
            # d loss / d loading_i = sum_j G_ij loading_j k_ij
            by_loading[:, latent] = np.einsum("ui,iu->i", half, kernel[self._data.site])
            by_kernel = self._collect(half.T, loading)
            for term, part in zip(self._structure.terms, parts, strict=True):
                part *= by_kernel
                by_term[term.name][latent] = term.gradient(hyper.kernel[term.name][latent], sites, part)
        return Hyperparameters(
            kernel=by_term,
            loadings=self._by_task @ by_loading,
            noise=self._by_task @ (residual.diagonal() * noise) / 2,
        )

    def _spread(self, by_site: Floats, loading: Floats) -> Floats:
        """Rows for sites to rows for measurements, each times its loading."""
        return (by_site if self._by_site is None else by_site[self._data.site]) * loading[:, None]

    def _collect(self, by_measurement: Floats, loading: Floats) -> Floats:
        """The transpose of `_spread`."""
        if self._by_site is None:
            return by_measurement * loading[:, None]
        self._by_site.data = loading
        return self._by_site @ by_measurement
