"""Lab units to model units, and back.

A value in model units is (g(value) - centre) / scale, where g is the logarithm or nothing. The scale is negative for an
objective to minimise, so that more is always better. Arrays end in an axis of outputs.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hitlbo.arrays import Floats, Indices, Mask
from hitlbo.model.evidence import Evidence

Z_90 = 1.645
_SAMPLE = 256
_LARGEST_EXPONENT = 300


class Estimate(NamedTuple):
    """In lab units. `low` and `high` are the 90% range. On a log scale, `mean` is the median."""

    mean: Floats
    sd: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True)
class Outcomes:
    """Each array is source x output."""

    floor: Floats  # on a log scale, what stands in for zero; NaN on a plain one
    centre: Floats
    scale: Floats
    lowest: Floats  # the valid range
    highest: Floats

    @classmethod
    def of(cls, evidence: Evidence, log: Mask, wild: Mask) -> Outcomes:
        """`wild` marks the readings (result x output) that must not set the scale."""
        floor, centre, scale, lowest, highest = np.full((5, *log.shape), np.nan)
        # Only the scaled kernel can relate sources that have scales of their own; the others assume shared units.
        pooled = evidence.definition.method.source_kernel != "scaled"
        table = np.where(wild, np.nan, evidence.values)
        for source, output in np.ndindex(log.shape):
            item, at = evidence.outputs[output], (source, output)
            low, high = evidence.definition.valid_of(item.name, evidence.sources[source].name) or (None, None)
            lowest[at], highest[at] = -np.inf if low is None else low, np.inf if high is None else high
            values = table[pooled | (evidence.source == source), output]
            values = values[np.isfinite(values)]
            guess = (highest[at] - lowest[at]) / 4
            if not 0 < guess < np.inf:
                guess = max(np.abs(values).max(initial=0) / 2, 25 * (item.unit == "%")) or 1.0
            if log[at]:
                floor[at] = floor_of(values)
                values, guess = np.log(np.where(values > 0, values, floor[at])), 1.0
            centre[at], scale[at] = _spread(values, guess)
        centre[:, evidence.is_known], scale[:, evidence.is_known] = known_spread(evidence)
        return cls(floor, centre, scale * evidence.direction, lowest, highest)

    @property
    def log(self) -> Mask:
        return ~np.isnan(self.floor)

    def to_model(self, values: Floats, source: int | Indices = 0) -> Floats:
        floor = self.floor[source]
        logarithm = np.log(np.where(values <= 0, floor, values))
        return (np.where(np.isnan(floor), values, logarithm) - self.centre[source]) / self.scale[source]

    def to_lab(self, standard: Floats, source: int | Indices = 0) -> Floats:
        """Within the valid range, which the Gaussian process does not know of."""
        values = self.centre[source] + self.scale[source] * standard
        values = np.where(self.log[source], np.exp(np.minimum(values, _LARGEST_EXPONENT)), values)
        return values.clip(self.lowest[source], self.highest[source])

    def slope(self, values: Floats, source: int | Indices = 0) -> Floats:
        """Model units per lab unit at each value, by which error bars and densities are carried over."""
        floor = self.floor[source]
        return 1 / np.abs(self.scale[source]) / np.where(np.isnan(floor), 1, np.where(values <= 0, floor, values))

    def estimate(self, mean: Floats, sd: Floats, source: int = 0) -> Estimate:
        low, high = np.sort([self.to_lab(mean - Z_90 * sd, source), self.to_lab(mean + Z_90 * sd, source)], axis=0)
        spread = np.where(self.log[source], (high - low) / (2 * Z_90), sd * np.abs(self.scale[source]))
        return Estimate(self.to_lab(mean, source), spread, low, high)


def floor_of(values: Floats) -> float:
    """A zero is a reading below what the instrument can see, so it stands at half the smallest that it did see."""
    return float(values[values > 0].min()) / 2 if (values > 0).any() else 1.0


def known_spread(evidence: Evidence) -> tuple[Floats, Floats]:
    """The centre and scale of each known output, over all that can be run."""
    if not evidence.is_known.any():
        return np.empty(0), np.empty(0)
    sample = evidence.known_values(evidence.region.sample(_SAMPLE, np.random.default_rng(0)))
    centre, scale = np.transpose([_spread(own[np.isfinite(own)], 1.0) for own in sample.T])
    return centre, scale


def _spread(values: Floats, guess: float) -> tuple[float, float]:
    varies = len(values) > 1 and np.ptp(values) > 1e-12 * np.abs(values).max()
    return values.mean() if len(values) else 0.0, values.std(ddof=1) if varies else guess
