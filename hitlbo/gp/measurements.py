"""What the Gaussian process learns from."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from hitlbo.arrays import Floats, Indices, Mask
from hitlbo.gp.basis import Basis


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

    def joined(self, other: Measurements) -> Measurements:
        return Measurements(
            np.vstack([self.sites, other.sites]),
            np.concatenate([self.site, other.site + len(self.sites)]),
            np.concatenate([self.task, other.task]),
            np.concatenate([self.value, other.value]),
            np.concatenate([self.known_variance, other.known_variance]),
            np.concatenate([self.side, other.side]),
        )
