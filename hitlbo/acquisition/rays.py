"""The Pareto volume as an average over rays from the reference (Deng and Zhang 2019; Golovin and Zhang 2020).

    volume = c * mean over rays of  max over points of  (how far along the ray the point reaches)^objectives

So a front's volume is a maximum on each ray, as the best of one objective is, and any number of draws take one array.
"""

import math
from dataclasses import dataclass

import numpy as np

from hitlbo.acquisition.eipv import normal_draws
from hitlbo.arrays import Floats

_RAYS = 24


@dataclass(frozen=True)
class Rays:
    reference: Floats
    directions: Floats  # ray x objective
    unit: float  # the volume when every ray is reached to its end

    @classmethod
    def towards(cls, reference: Floats, top: Floats) -> "Rays":
        """Spread evenly over the box from the reference to about the best in each objective."""
        count, extent = len(reference), top - reference
        if count == 2:
            angles = (np.arange(_RAYS) + 0.5) / _RAYS * np.pi / 2
            directions = np.column_stack([np.cos(angles), np.sin(angles)])
        else:
            directions = np.abs(normal_draws(count, 1 if count == 1 else 2 * _RAYS))
        directions = directions / np.linalg.norm(directions, axis=1, keepdims=True)
        orthant = math.pi ** (count / 2) / math.gamma(count / 2 + 1) / 2**count
        return cls(reference, directions * extent, float(orthant * extent.prod()))

    def __len__(self) -> int:
        return len(self.directions)

    def reach(self, scores: Floats, ray: int) -> Floats:
        """How far along one ray each row of scores (... x objective) dominates. Negative if short of the reference."""
        shares = (scores - self.reference) / self.directions[ray]
        return np.minimum.reduce(np.moveaxis(shares, -1, 0))

    def furthest(self, scores: Floats) -> Floats:
        """... x ray, from ... x point x objective."""
        return np.stack([self.reach(scores, ray).max(axis=-1, initial=-np.inf) for ray in range(len(self))], axis=-1)

    def volume(self, furthest: Floats) -> Floats:
        return self.unit * (np.maximum(furthest, 0) ** len(self.reference)).mean(axis=-1)
