"""How tasks mix latent functions, and the map from a flat vector to the hyperparameters.

The vector is whitened: under the prior each entry is standard normal, so zero is the prior's centre. It holds a block
for each output and then the mixing between objectives. An output's block holds the entries of each term for each of its
latent functions, their amplitudes, a noise for each source and a slope for each cheap source.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from hitlbo import tuning
from hitlbo.arrays import Floats, Indices, Mask
from hitlbo.gp.basis import Basis
from hitlbo.gp.features import Features
from hitlbo.gp.terms import Term, terms_for


@dataclass(frozen=True)
class Hyperparameters:
    """Values of the hyperparameters, or a gradient by them (by the logarithm, for all but the loadings)."""

    kernel: dict[str, Floats]  # by the name of a term: latent x its hyperparameters
    loadings: Floats  # task x latent
    noise: Floats  # task; a variance


class _Entries(NamedTuple):
    """Views of a vector."""

    terms: Floats  # output x latent x entry
    amplitudes: Floats  # output x latent
    noise: Floats  # output x source
    slopes: Floats  # output x cheap source
    mixing: Floats


@dataclass(frozen=True)
class Structure:
    features: Features
    objectives: int = 1
    limits: int = 0
    fidelities: tuple[float, ...] = (1.0,)  # one for each source, the primary first
    objective_model: str = "latent-factor"
    source_kernel: str = "scaled"
    given_basis: Basis | None = None  # by default, a constant for each task
    known: tuple[int, ...] = ()  # outputs that are their basis alone

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        return terms_for(self.features)

    @cached_property
    def basis(self) -> Basis:
        return self.given_basis or Basis.constant(self.sources * self.outputs)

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

    def one_output(self, output: int) -> Structure:
        tasks = output + self.outputs * np.arange(self.sources)
        return replace(self, objectives=1, limits=0, given_basis=self.basis.take(tasks), known=())

    def primary_only(self) -> Structure:
        return replace(self, fidelities=(1.0,), given_basis=self.basis.take(self._each_output))

    def join(self, blocks: list[Floats]) -> Floats:
        """The vector of this structure from one of `one_output` for each output, with no mixing."""
        return np.concatenate([*blocks, np.zeros(self._mixed.sum())])

    def unpack(self, vector: Floats) -> Hyperparameters:
        entries = self._split(vector)
        by_latent = entries.terms.reshape(len(self._kernel_of_latent), -1)[self._kernel_of_latent]
        slopes, mixing, discrepancies = self._factors(entries)
        loadings = np.zeros((self.sources, self.outputs, self.outputs, self._latents_per_output))
        loadings[..., 0] = slopes[:, :, None] * mixing
        loadings[:, self._each_output, self._each_output, 1:] = self._discrepancy_pattern[:, None] * discrepancies
        return Hyperparameters(
            kernel={term.name: np.exp(term.centre + by_latent[:, own] @ term.spread) for term, own in self._places},
            loadings=loadings.reshape(self.sources * self.outputs, -1),
            noise=np.exp(_shifted(tuning.LOG_NOISE, entries.noise.T.ravel())),
        )

    def pull_back(self, vector: Floats, gradient: Hyperparameters) -> Floats:
        """The chain rule through `unpack`."""
        result = np.zeros(self.size)
        by = self._split(result)
        by_latent = np.hstack([gradient.kernel[term.name] @ term.spread.T for term in self.terms])
        by.terms[:] = (self._latents_of_kernel @ by_latent).reshape(by.terms.shape)
        by.noise[:] = gradient.noise.reshape(self.sources, -1).T * tuning.LOG_NOISE[1]

        slopes, mixing, discrepancies = self._factors(self._split(vector))
        by_loading = gradient.loadings.reshape(self.sources, self.outputs, self.outputs, -1)
        by_mixing = (by_loading[..., 0] * slopes[:, :, None]).sum(axis=0)
        by.amplitudes[:, 0] = by_mixing.diagonal() * mixing.diagonal() * tuning.LOG_AMPLITUDE_SD
        by.mixing[:] = by_mixing[self._mixed] * tuning.MIXING_SD
        if self.sources > 1:
            by_own = by_loading[:, self._each_output, self._each_output, 1:] * self._discrepancy_pattern[:, None]
            by.amplitudes[:, 1:] = by_own.sum(axis=0) * discrepancies * tuning.LOG_DISCREPANCY[1]
        if self.source_kernel == "scaled":
            by.slopes[:] = (by_loading[1:, :, :, 0] * mixing).sum(axis=2).T * tuning.SLOPE[1]
        return result

    def _factors(self, entries: _Entries) -> tuple[Floats, Floats, Floats]:
        """Slopes (source x output), mixing (output x output), amplitudes of discrepancies (output x discrepancy)."""
        slopes = np.ones((self.sources, self.outputs))
        if self.source_kernel == "scaled":
            slopes[1:] = _shifted(tuning.SLOPE, entries.slopes.T)
        typical = self.features.between(tuning.LOG_AMPLITUDE)
        mixing = np.diag(np.exp(typical + tuning.LOG_AMPLITUDE_SD * entries.amplitudes[:, 0]) * self._is_learned)
        mixing[self._mixed] = tuning.MIXING_SD * entries.mixing
        discrepancies = np.exp(_shifted(tuning.LOG_DISCREPANCY, entries.amplitudes[:, 1:]))
        return slopes, mixing, discrepancies * self._is_learned[:, None]

    def _split(self, vector: Floats) -> _Entries:
        blocks = vector[: self.outputs * self._block_size].reshape(self.outputs, -1)
        terms, amplitudes, noise = self._block_ends[:3]
        return _Entries(
            terms=blocks[:, :terms].reshape(self.outputs, self._latents_per_output, -1),
            amplitudes=blocks[:, terms:amplitudes],
            noise=blocks[:, amplitudes:noise],
            slopes=blocks[:, noise:],
            mixing=vector[blocks.size :],
        )

    @cached_property
    def _places(self) -> list[tuple[Term, slice]]:
        ends = accumulate(len(term.spread) for term in self.terms)
        return [(term, slice(end - len(term.spread), end)) for term, end in zip(self.terms, ends, strict=True)]

    @cached_property
    def _block_ends(self) -> list[int]:
        latents, entries = self._latents_per_output, self._places[-1][1].stop
        return list(accumulate([latents * entries, latents, self.sources, self.sources - 1]))

    @cached_property
    def _block_size(self) -> int:
        return self._block_ends[-1]

    @cached_property
    def _is_learned(self) -> Mask:
        return ~np.isin(self._each_output, self.known)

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
            kernel[: self.objectives, 0] = kernel[self._is_learned.argmax(), 0]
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
        return mixed & self._is_learned & self._is_learned[:, None]

    @cached_property
    def _each_output(self) -> Indices:
        return np.arange(self.outputs)

    @cached_property
    def _latents_per_output(self) -> int:
        return 1 + self._discrepancy_pattern.shape[1]


def _shifted(prior: tuple[float, float], standard: Floats) -> Floats:
    return prior[0] + prior[1] * standard
