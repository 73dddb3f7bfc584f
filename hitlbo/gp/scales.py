"""Lab units to model units, and back. In model units more is better, and the readings have mean 0 and variance 1.

A value is first placed between the worst reading (0) and the best (1). That place u is then bent:

    g(u) = log(1 + (e^t - 1) u) / t

It is a logarithm with an offset. A bend t above zero gives the results a floor, and one below zero a ceiling. Zero
leaves them as they are. At some distance from the readings g goes on straight, so that no draw grows exponentially.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from hitlbo.arrays import Floats, Mask

# Bends closer to zero than this would only lose digits.
_LEAST_BEND = 1e-5


@dataclass(frozen=True)
class Scale:
    """The fields broadcast against the values, so one object can hold the scale of every member and task."""

    worst: Floats
    span: Floats  # from the worst reading to the best
    bend: Floats
    centre: Floats  # of the bent places
    deviation: Floats
    # How far the curve goes on past the readings, in natural logarithms: towards the floor, and away from it.
    reach_down: Floats
    reach_up: Floats

    @classmethod
    def straight(cls, centre: Floats, deviation: Floats) -> Scale:
        """The deviation is negative if less is better."""
        zero = np.zeros(np.shape(centre))
        return cls(centre, deviation, zero, zero, zero + 1, zero + 1, zero + 1)

    def each(self, change: Callable[[Floats], Floats]) -> Scale:
        """With every field indexed or reshaped alike."""
        parts = np.broadcast_arrays(*(getattr(self, field.name) for field in fields(self)))
        return Scale(*map(change, parts))

    def where(self, is_kept: Mask, other: Scale) -> Scale:
        return Scale(*(np.where(is_kept, getattr(self, one.name), getattr(other, one.name)) for one in fields(self)))

    @classmethod
    def stacked(cls, scales: list[Scale]) -> Scale:
        """Along a new last axis."""
        columns = [[getattr(scale.each(np.asarray), field.name) for scale in scales] for field in fields(cls)]
        return cls(*(np.stack(np.broadcast_arrays(*column), axis=-1) for column in columns))

    def to_model(self, values: Floats) -> Floats:
        return self.with_slope(values)[0]

    def with_slope(self, values: Floats) -> tuple[Floats, Floats]:
        """Also the model units per lab unit there, by which error bars and densities are carried over."""
        size, place = self._size, self._mirrored((values - self.worst) / self.span)
        growth = np.expm1(size)
        whole = 1 + growth * place
        curved = np.minimum(np.maximum(whole, np.exp(-self.reach_down)), np.exp(size + self.reach_up))
        bent = self._mirrored((np.log(curved) + (whole - curved) / curved) / size)
        slope = growth / (size * curved)
        return (bent - self.centre) / self.deviation, slope / np.abs(self.span * self.deviation)

    def to_lab(self, standard: Floats) -> Floats:
        size = self._size
        whole = size * self._mirrored(self.centre + self.deviation * standard)
        curved = np.minimum(np.maximum(whole, -self.reach_down), size + self.reach_up)
        place = (np.expm1(curved) + np.exp(curved) * (whole - curved)) / np.expm1(size)
        return self.worst + self.span * self._mirrored(place)

    @cached_property
    def _size(self) -> Floats:
        return np.maximum(np.abs(self.bend), _LEAST_BEND)

    def _mirrored(self, place: Floats) -> Floats:
        """A ceiling is a floor seen from the other end."""
        return np.where(self.bend < 0, 1 - place, place)
