"""How the sources of one output mix latent functions, and the map from a flat vector to the hyperparameters.

The vector is whitened: under the prior each entry is standard normal. It holds the kernel's entries for each latent
function, their amplitudes, a noise for each source and a slope for each cheap source.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from hitlbo import tuning
from hitlbo.arrays import Floats, Indices
from hitlbo.gp.features import Features
from hitlbo.gp.prior import KernelPrior, spike
from hitlbo.gp.terms import Local, Trend


class Hyperparameters(NamedTuple):
    """Those of each member, or a gradient by them (by the logarithm, for all but the loadings)."""

    weights: Floats  # member x latent x column
    variances: Floats  # member x latent x column
    loadings: Floats  # member x task x latent
    noise: Floats  # member x task x 2: a variance that is the same all along the scale, and one that is in lab units

    def take(self, members: Indices) -> Hyperparameters:
        return Hyperparameters(*(part[members] for part in self))


@dataclass(frozen=True)
class Structure:
    features: Features
    fidelities: tuple[float, ...] = (1.0,)  # one for each source, the primary first
    source_kernel: str = "scaled"
    is_edge: bool = False  # a function whose sign says what can be run, which is mostly a plane
    is_graded: tuple[bool, ...] = (False,)  # for each source, or for all

    @cached_property
    def local(self) -> Local:
        return Local(self.features)

    @cached_property
    def trend(self) -> Trend:
        return Trend(self.features, tuning.EDGE_CURVATURE if self.is_edge else 1.0)

    @property
    def sources(self) -> int:
        return len(self.fidelities)

    @cached_property
    def size(self) -> int:
        return self._places[-1].stop

    def support(self, sites: Floats) -> Floats:
        """For each site, how like the nearest other one it is, under the prior."""
        weights = self.unpack(np.zeros((1, self.size))).weights[0, 0]
        support = np.empty(len(sites))
        for rows in np.array_split(np.arange(len(sites)), 1 + len(sites) // 500):
            likeness = self.local.value(weights, sites[rows], sites)
            likeness[np.arange(len(rows)), rows] = 0
            support[rows] = likeness.max(axis=1)
        return support

    def unpack(self, vectors: Floats) -> Hyperparameters:
        return self.differentiate(vectors)[0]

    def differentiate(self, vectors: Floats) -> tuple[Hyperparameters, Callable[[Hyperparameters], Floats]]:
        """The hyperparameters, and the chain rule from a gradient by them to one by the vectors.

        Readings are standardised, so what is noise cannot also be signal. That lets the amplitude reach zero.
        """
        kernels, amplitudes, noise, additive, slope_entries = (vectors[:, place] for place in self._places)
        kernels = kernels.reshape(len(vectors), -1, self._prior.size)
        weights, variances, pull_back_kernels = self._prior.unpack(self._kernel_of_latent @ kernels)
        share, slope_of_odds = _noise_share(noise, tuning.LOG_GRADE_NOISE * np.array(self.is_graded))
        sizes = np.exp(self._amplitude_prior[0] + self._amplitude_prior[1] * amplitudes)
        sizes[:, 0] *= np.sqrt(1 - share[:, 0])
        pattern, slopes_by_entry = self._pattern[None].repeat(len(vectors), axis=0), 0 * slope_entries
        if self.source_kernel == "scaled" and self.sources > 1:
            pattern[:, 1:, 0], slopes_by_entry = _slopes(slope_entries)
        additive_odds = _shifted(tuning.ADDITIVE_NOISE, additive)
        parts_of_noise = tuning.LARGEST_NOISE * share[..., None] * expit(additive_odds[..., None] * [-1, 1])
        loadings = pattern * sizes[:, None]

        def pull_back(gradient: Hyperparameters) -> Floats:
            by_kernels = self._kernel_of_latent.T @ pull_back_kernels(gradient.weights, gradient.variances)
            by_log_size = (gradient.loadings * loadings).sum(axis=1)
            by_log_noise = gradient.noise.sum(axis=2)
            by_additive = (gradient.noise[..., 1] - by_log_noise * expit(additive_odds)) * tuning.ADDITIVE_NOISE[1]
            by_odds = by_log_noise * (1 - share)
            by_odds[:, 0] -= by_log_size[:, 0] * share[:, 0] / 2
            by_slopes = gradient.loadings[:, 1:, 0] * sizes[:, :1] * slopes_by_entry
            parts = (
                by_kernels.reshape(len(vectors), -1),
                by_log_size * self._amplitude_prior[1],
                by_odds * slope_of_odds,
            )
            return np.concatenate([*parts, by_additive, by_slopes], axis=1)

        return Hyperparameters(weights, variances, loadings, parts_of_noise), pull_back

    def reversed(self, vectors: Floats, source: int) -> Floats:
        """With the opposite slope for this cheap source."""
        vectors, entry = vectors.copy(), self._places[-1].start + source - 1
        vectors[:, entry] = _opposite(vectors[:, entry])
        return vectors

    def forwards(self, vectors: Floats) -> Floats:
        """With every slope of the same size, but positive."""
        vectors, entries = vectors.copy(), self._places[-1]
        vectors[:, entries] = np.maximum(vectors[:, entries], _opposite(vectors[:, entries]))
        return vectors

    @cached_property
    def _amplitude_prior(self) -> Floats:
        """The mean and the deviation of each latent's log amplitude."""
        primary = self.features.between(tuning.LOG_AMPLITUDE), tuning.LOG_AMPLITUDE_SD
        return np.transpose([primary] + [tuning.LOG_DISCREPANCY] * (self._pattern.shape[1] - 1))

    @cached_property
    def _prior(self) -> KernelPrior:
        usual = tuning.LOG_GRADE_TREND if self.is_graded[0] else tuning.LOG_TREND
        return KernelPrior(self.features, tuning.LOG_EDGE_TREND if self.is_edge else usual)

    @cached_property
    def _places(self) -> list[slice]:
        latents = len(self._kernel_of_latent)
        ends = accumulate(
            [latents * self._prior.size, latents, self.sources, self.sources, self.sources - 1], initial=0
        )
        return [slice(*pair) for pair in pairwise(ends)]

    @cached_property
    def _pattern(self) -> Floats:
        """source x latent. All share the first. Each cheap source has its own, or one in proportion to 1 - fidelity."""
        if self.source_kernel in ("scaled", "miso") or self.sources == 1:
            return np.column_stack([np.ones(self.sources), np.eye(self.sources)[:, 1:]])
        return np.column_stack([np.ones(self.sources), 1 - np.array(self.fidelities)])

    @cached_property
    def _kernel_of_latent(self) -> Floats:
        """latent x kernel, as 0 or 1."""
        latents = np.arange(self._pattern.shape[1])
        return np.eye(len(latents))[latents * (self.source_kernel != "downsampling")]


def _noise_share(z: Floats, shift: Floats) -> tuple[Floats, Floats]:
    """The share of the readings' variance that is noise, and the derivative of its log odds. The spike is at all."""
    depth, slope = spike(tuning.ONLY_NOISE - z)
    return expit(_shifted(tuning.LOG_NOISE, z) + shift + depth), tuning.LOG_NOISE[1] - slope


def _opposite(z: Floats) -> Floats:
    """The entry whose slope has the same size and the other sign."""
    return sum(tuning.USELESS_BETWEEN) - z


def _slopes(z: Floats) -> tuple[Floats, Floats]:
    """Zero over a stretch of z, where the source is useless; and the derivative."""
    (falls_below, rises_above), sharpness = tuning.USELESS_BETWEEN, 6
    up, down = sharpness * (z - rises_above), sharpness * (falls_below - z)
    slopes = (np.logaddexp(0, up) - np.logaddexp(0, down)) / sharpness
    return tuning.SLOPE_SD * slopes, tuning.SLOPE_SD * (expit(up) + expit(down))


def _shifted(prior: tuple[float, float], standard: Floats) -> Floats:
    return prior[0] + prior[1] * standard
