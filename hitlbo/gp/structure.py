"""How tasks mix latent functions, and the map from a flat vector to the hyperparameters.

The vector is whitened: under the prior each entry is standard normal, so zero is the prior's centre. It holds a block
for each output and then the mixing between objectives. An output's block holds a row for each of its latent functions
(shared weight, weight per parameter, weight per column, trend, amplitude), then a noise and a slope for each source.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hitlbo.arrays import Floats, Indices, Mask
from hitlbo.gp import priors
from hitlbo.gp.kernel import Features


@dataclass(frozen=True)
class Hyperparameters:
    """Values of the hyperparameters, or a gradient by them (by the logarithm, for all but the loadings)."""

    weights: Floats  # latent x feature
    trend: Floats  # latent
    loadings: Floats  # task x latent
    noise: Floats  # task; a variance


@dataclass(frozen=True)
class Structure:
    features: Features
    objectives: int = 1
    limits: int = 0
    fidelities: tuple[float, ...] = (1.0,)  # one for each source, the primary first
    objective_model: str = "latent-factor"
    source_kernel: str = "scaled"

    @cached_property
    def outputs(self) -> int:
        return self.objectives + self.limits

    @cached_property
    def sources(self) -> int:
        return len(self.fidelities)

    @cached_property
    def size(self) -> int:
        return self.outputs * self._block_size + int(self._mixed.sum())

    @property
    def couples_outputs(self) -> bool:
        return bool(self._mixed.any())

    def one_output(self) -> Structure:
        return replace(self, objectives=1, limits=0)

    def join(self, blocks: list[Floats]) -> Floats:
        """The vector of this structure from one of `one_output` for each output, with no mixing."""
        return np.concatenate([*blocks, np.zeros(self._mixed.sum())])

    def unpack(self, vector: Floats) -> Hyperparameters:
        rows, noise, _, _ = self._split(vector)
        kernels = rows.reshape(-1, self._row_size)[self._kernel_of_latent]
        log_weights = self.features.prior_log_weights + kernels[:, :-2] @ self._weight_spread
        slopes, mixing, discrepancies = self._factors(vector)
        loadings = np.zeros((self.sources, self.outputs, self.outputs, self._latents_per_output))
        loadings[..., 0] = slopes[:, :, None] * mixing
        loadings[:, self._each_output, self._each_output, 1:] = self._discrepancy_pattern[:, None] * discrepancies
        return Hyperparameters(
            weights=np.exp(log_weights),
            trend=np.exp(self.features.between(priors.LOG_TREND_CENTRES) + priors.LOG_TREND_SD * kernels[:, -2]),
            loadings=loadings.reshape(self.sources * self.outputs, -1),
            noise=np.exp(_shifted(priors.LOG_NOISE, noise.T.ravel())),
        )

    def pull_back(self, vector: Floats, gradient: Hyperparameters) -> Floats:
        """The chain rule through `unpack`."""
        result = np.zeros(self.size)
        rows, noise, slope, mixed = self._split(result)
        by_kernel = np.zeros((len(gradient.trend), self._row_size))
        by_kernel[:, :-2] = gradient.weights @ self._weight_spread.T
        by_kernel[:, -2] = gradient.trend * priors.LOG_TREND_SD
        rows[:] = (self._latents_of_kernel @ by_kernel).reshape(rows.shape)
        noise[:] = gradient.noise.reshape(self.sources, -1).T * priors.LOG_NOISE[1]

        slopes, mixing, discrepancies = self._factors(vector)
        by_loading = gradient.loadings.reshape(self.sources, self.outputs, self.outputs, -1)
        by_mixing = (by_loading[..., 0] * slopes[:, :, None]).sum(axis=0)
        rows[:, 0, -1] = by_mixing.diagonal() * mixing.diagonal() * priors.LOG_AMPLITUDE_SD
        mixed[:] = by_mixing[self._mixed] * priors.MIXING_SD
        if self.sources > 1:
            by_own = by_loading[:, self._each_output, self._each_output, 1:] * self._discrepancy_pattern[:, None]
            rows[:, 1:, -1] = by_own.sum(axis=0) * discrepancies * priors.LOG_DISCREPANCY[1]
        if self.source_kernel == "scaled":
            slope[:] = (by_loading[1:, :, :, 0] * mixing).sum(axis=2).T * priors.SLOPE[1]
        return result

    def _factors(self, vector: Floats) -> tuple[Floats, Floats, Floats]:
        """Slopes (source x output), mixing (output x output), amplitudes of discrepancies (output x discrepancy)."""
        rows, _, slope, mixed = self._split(vector)
        slopes = np.ones((self.sources, self.outputs))
        if self.source_kernel == "scaled":
            slopes[1:] = _shifted(priors.SLOPE, slope.T)
        typical = self.features.between(priors.LOG_AMPLITUDE_CENTRES)
        mixing = np.diag(np.exp(typical + priors.LOG_AMPLITUDE_SD * rows[:, 0, -1]))
        mixing[self._mixed] = priors.MIXING_SD * mixed
        return slopes, mixing, np.exp(_shifted(priors.LOG_DISCREPANCY, rows[:, 1:, -1]))

    def _split(self, vector: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """Views of the latent rows, the noises, the slopes and the mixing."""
        blocks = vector[: self.outputs * self._block_size].reshape(self.outputs, -1)
        end = self._latents_per_output * self._row_size
        rows = blocks[:, :end].reshape(self.outputs, -1, self._row_size)
        return rows, blocks[:, end : end + self.sources], blocks[:, end + self.sources :], vector[blocks.size :]

    @cached_property
    def _discrepancy_pattern(self) -> Floats:
        """source x discrepancy: a function for each cheap source, or one shared in proportion to 1 - fidelity."""
        if self.source_kernel in ("scaled", "miso") or self.sources == 1:
            return np.eye(self.sources)[:, 1:]
        return 1 - np.array(self.fidelities)[:, None]

    @cached_property
    def _kernel_of_latent(self) -> Indices:
        kernel = np.arange(self.outputs * self._latents_per_output).reshape(self.outputs, -1)
        if self.objective_model == "multitask":
            kernel[: self.objectives, 0] = 0
        if self.source_kernel == "downsampling":
            kernel[:, 1:] = kernel[:, :1]
        return kernel.ravel()

    @cached_property
    def _latents_of_kernel(self) -> Floats:
        return np.eye(len(self._kernel_of_latent))[self._kernel_of_latent].T

    @cached_property
    def _mixed(self) -> Mask:
        mixed = np.zeros((self.outputs, self.outputs), dtype=bool)
        if self.objective_model != "independent":
            mixed[: self.objectives, : self.objectives] = ~np.eye(self.objectives, dtype=bool)
        return mixed

    @cached_property
    def _weight_spread(self) -> Floats:
        """Takes the shared, per-parameter and per-column entries to the log weight of each column."""
        parameter = self.features.parameter
        has_siblings = np.bincount(parameter)[parameter] > 1
        return np.vstack(
            [
                np.full(len(parameter), priors.LOG_WEIGHT_SD_SHARED),
                np.eye(self.features.parameters)[:, parameter] * priors.LOG_WEIGHT_SD_PARAMETER,
                np.eye(len(parameter))[has_siblings] * priors.LOG_WEIGHT_SD_COLUMN,
            ]
        )

    @cached_property
    def _each_output(self) -> Indices:
        return np.arange(self.outputs)

    @cached_property
    def _latents_per_output(self) -> int:
        return 1 + self._discrepancy_pattern.shape[1]

    @cached_property
    def _row_size(self) -> int:
        return len(self._weight_spread) + 2

    @cached_property
    def _block_size(self) -> int:
        return self._latents_per_output * self._row_size + 2 * self.sources - 1


def _shifted(prior: tuple[float, float], standard: Floats) -> Floats:
    return prior[0] + prior[1] * standard
