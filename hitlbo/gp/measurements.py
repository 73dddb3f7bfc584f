"""What the Gaussian process learns from."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from hitlbo.arrays import Floats, Indices, Mask
from hitlbo.gp.basis import Basis

# Keeps the covariance positive definite when runs are repeated exactly.
NOISE_FLOOR = 1e-6
# A reading with this variance keeps its row, and has no say.
IGNORED_VARIANCE = 1e6


@dataclass(frozen=True)
class Measurements:
    """`sites` holds each distinct site once; the other arrays have an entry for each measurement."""

    sites: Floats
    site: Indices
    task: Indices
    value: Floats
    known_variance: Floats  # NaN where the task's learned noise applies
    side: Floats  # +1: the truth is above `value`; -1: below it; 0: an ordinary reading

    @classmethod
    def on_grid(cls, sites: Floats, tasks: Indices, values: Floats, variance: float = np.nan) -> Measurements:
        """Every one of `tasks` at every site; `values` has a row for each site."""
        site = np.repeat(np.arange(len(sites)), len(tasks))
        unbounded = np.zeros(len(site))
        return cls(sites, site, np.tile(tasks, len(sites)), values.ravel(), unbounded + variance, unbounded)

    def __len__(self) -> int:
        return len(self.value)

    def less_prior_mean(self, basis: Basis) -> Floats:
        return self.value - np.einsum("if,if->i", basis.functions(self.sites)[self.site], basis.weight_mean[self.task])

    def take(self, rows: Indices | Mask) -> Measurements:
        used, site = np.unique(self.site[rows], return_inverse=True)
        columns = (self.task, self.value, self.known_variance, self.side)
        return Measurements(self.sites[used], site, *(column[rows] for column in columns))  # type: ignore[arg-type]

    def ignoring(self, rows: Mask) -> Measurements:
        variance = np.where(rows, IGNORED_VARIANCE, self.known_variance)
        return replace(self, value=np.where(rows, 0, self.value), known_variance=variance)

    def of_output(self, output: int, outputs: int) -> Measurements:
        """As the measurements of a structure that has no other."""
        own = self.take(self.task % outputs == output)
        return replace(own, task=own.task // outputs)

    def joined(self, other: Measurements) -> Measurements:
        return Measurements(
            np.vstack([self.sites, other.sites]),
            np.concatenate([self.site, other.site + len(self.sites)]),
            np.concatenate([self.task, other.task]),
            np.concatenate([self.value, other.value]),
            np.concatenate([self.known_variance, other.known_variance]),
            np.concatenate([self.side, other.side]),
        )
