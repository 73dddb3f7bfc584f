"""How closely a cheap source follows the primary."""

from dataclasses import dataclass

import numpy as np

from hitlbo import gp
from hitlbo.arrays import Floats
from hitlbo.model.evidence import Evidence

FEWEST_READINGS = 3
# Readings at different conditions are compared only through the model, so they count for less than a pair.
_UNPAIRED_WEIGHT = 0.5


@dataclass(frozen=True)
class Agreement:
    """The correlation between a source's readings and the primary's true values. NaN with too few readings."""

    correlation: float
    pairs: float  # how many paired runs the evidence is worth

    def interval(self, deviations: float) -> tuple[float, float]:
        """By Fisher's transformation: artanh(r) has a standard error of 1 / sqrt(n - 3)."""
        centre = np.arctanh(np.clip(self.correlation, -0.9999, 0.9999))
        reach = deviations / np.sqrt(max(self.pairs - 3, 0.5))
        return float(np.tanh(centre - reach)), float(np.tanh(centre + reach))

    def strength(self, deviations: float) -> tuple[float, float]:
        """The interval of the correlation's size, since a source that reads backwards is just as good."""
        low, high = self.interval(deviations)
        return max(low, -high), max(high, -low)


def agreement(evidence: Evidence, posterior: gp.Posterior, points: Floats, source: int, output: int) -> Agreement:
    """Across `points`, a sample of the region: the spread of the model's means, plus what it is unsure of."""
    fewest = evidence.counts[[0, source], output].min()
    if fewest < FEWEST_READINGS:
        return Agreement(np.nan, 0)
    tasks = np.array([output, evidence.tasks(source)[output]])
    sites = evidence.space.features(np.vstack([points, evidence.points[:FEWEST_READINGS]]))
    mean, covariance = posterior.predict(sites, tasks)
    total = np.cov(mean.T) + covariance.mean(axis=0) + np.diag([0, posterior.hyper.noise[tasks[1]]])
    read = (evidence.source == source) & np.isfinite(evidence.values[:, output])
    pairs = min(np.isfinite(primary_at_same_settings(evidence, output)[read]).sum(), fewest)
    return Agreement(total[0, 1] / np.sqrt(total[0, 0] * total[1, 1]), pairs + _UNPAIRED_WEIGHT * (fewest - pairs))


def primary_at_same_settings(evidence: Evidence, output: int) -> Floats:
    """For each result, the mean primary reading under the same settings, or NaN."""
    _, group = np.unique(evidence.space.keys(evidence.points), return_inverse=True)
    read = (evidence.source == 0) & np.isfinite(evidence.values[:, output])
    count = np.bincount(group, read)
    total = np.bincount(group, np.where(read, evidence.values[:, output], 0))
    return (total / np.where(count > 0, count, np.nan))[group]
