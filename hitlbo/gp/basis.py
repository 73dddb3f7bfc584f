"""The part of each task that is a weighted sum of given functions (Rasmussen and Williams, section 2.7).

The first function is the constant 1. The others are the last columns of a site: what earlier campaigns predict there,
and the values of outputs that are known by formula.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from hitlbo import tuning
from hitlbo.arrays import Floats, Indices


@dataclass(frozen=True)
class Basis:
    """The weights of each task are normal, and independent of those of other tasks."""

    weight_mean: Floats  # task x function
    weight_covariance: Floats  # task x function x function

    @classmethod
    def constant(cls, tasks: int, functions: int = 1) -> Basis:
        """A free level for each task, and no weight on any other function."""
        covariance = np.zeros((tasks, functions, functions))
        covariance[:, 0, 0] = tuning.MEAN_VARIANCE
        return cls(np.zeros((tasks, functions)), covariance)

    def take(self, tasks: Indices) -> Basis:
        return Basis(self.weight_mean[tasks], self.weight_covariance[tasks])

    def functions(self, sites: Floats) -> Floats:
        """site x function."""
        return np.hstack([np.ones((len(sites), 1)), sites[:, sites.shape[1] + 1 - self.weight_mean.shape[1] :]])

    def mean(self, sites: Floats, tasks: Indices) -> Floats:
        """site x task."""
        return self.functions(sites) @ self.weight_mean[tasks].T

    def mean_of(self, sites: Floats, task: Indices) -> Floats:
        """Of `task[i]` at each `sites[i]`."""
        return np.einsum("if,if->i", self.functions(sites), self.weight_mean[task])

    def variance(self, sites: Floats, tasks: Indices) -> Floats:
        """site x task."""
        functions = self.functions(sites)
        return ((functions @ self.weight_covariance[tasks]) * functions).sum(axis=2).T

    def loaded(self, sites: Floats, task: Indices) -> Floats:
        """For a value of `task[i]` at each `sites[i]`, its covariance with the weights of that task."""
        return np.einsum("if,ifg->ig", self.functions(sites), self.weight_covariance[task])

    def deviations(self, shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
        """Of weights from their prior mean: `shape` x task x function."""
        variances, directions = np.linalg.eigh(self.weight_covariance)
        standard = rng.standard_normal((*shape, *self.weight_mean.shape)) * np.sqrt(variances.clip(0))
        return np.einsum("tfg,...tg->...tf", directions, standard)
