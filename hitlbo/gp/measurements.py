"""What the Gaussian process learns from: readings as normal values, which may differ between the members."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from hitlbo.arrays import Floats, Indices, Mask

# Keeps the covariance positive definite when runs are repeated exactly.
NOISE_FLOOR = 1e-6


@dataclass(frozen=True)
class Measurements:
    """`sites` holds each distinct site once; the other arrays end in an entry for each measurement."""

    sites: Floats
    site: Indices
    task: Indices
    value: Floats  # member x measurement
    noise: Floats  # member x measurement; a variance

    @classmethod
    def on_grid(cls, sites: Floats, tasks: Indices, values: Floats, noise: Floats | float) -> Measurements:
        """Every one of `tasks` at every site. `values` is member x site x task."""
        flat = (part.reshape(len(values), -1) for part in np.broadcast_arrays(values, noise))
        return cls(sites, np.repeat(np.arange(len(sites)), len(tasks)), np.tile(tasks, len(sites)), *flat)

    def __len__(self) -> int:
        return len(self.site)

    def take(self, rows: Indices | Mask) -> Measurements:
        used, site = np.unique(self.site[rows], return_inverse=True)
        return Measurements(self.sites[used], site, self.task[rows], self.value[:, rows], self.noise[:, rows])

    def of_members(self, members: Indices) -> Measurements:
        return replace(self, value=self.value[members], noise=self.noise[members])

    def joined(self, other: Measurements) -> Measurements:
        return Measurements(
            np.vstack([self.sites, other.sites]),
            np.concatenate([self.site, other.site + len(self.sites)]),
            np.concatenate([self.task, other.task]),
            np.hstack([self.value, other.value]),
            np.hstack([self.noise, other.noise]),
        )
