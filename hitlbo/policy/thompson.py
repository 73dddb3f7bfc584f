"""Runs chosen from the draws: the later ones of a large batch, and all where recipes are judged over bands or levels.

Each is the run that adds most in a draw of its own, which is EIPV by one sample. So the runs spread as widely as the
model is unsure of where the best lies (Thompson 1933).
"""

import numpy as np

from hitlbo.arrays import Floats, Indices, Mask
from hitlbo.model import Model
from hitlbo.policy.caps import Caps
from hitlbo.policy.prospects import Prospects
from hitlbo.policy.taken import Taken
from hitlbo.space import Region

_DRAWS_FOR_A_FIRST_RUN = 48


class Thompson:
    def __init__(self, model: Model, taken: Taken, size: int, rng: np.random.Generator) -> None:
        self._model, self._taken, self._size, self._rng = model, taken, size, rng
        self._prospects: Prospects | None = None
        self._free: Mask = np.empty(0, dtype=bool)
        self._furthest: Floats = np.empty(0)  # draw x ray, of the incumbent and the runs planned

    @property
    def is_used(self) -> bool:
        return self._prospects is not None

    def choose(self, caps: Caps, source: int, is_early: bool) -> Floats | None:
        """A run that `is_early` in its batch is the best over many draws. None if all of a fresh pool is taken."""
        region = caps.region
        if self._prospects is None or self._prospects.region is not region or not self._free.any():
            self._start(region, source)
        assert self._prospects is not None
        while self._free.any():
            distinct = self._free & caps.are_distinct(self._prospects.points)
            free = np.flatnonzero(distinct if distinct.any() else self._free)
            if not len(self._model.judging.across):
                return self._adding_most(self._prospects, free, _DRAWS_FOR_A_FIRST_RUN if is_early else 1)
            if (point := self._at_a_level(self._prospects, free, source)) is not None:
                return point
        return None

    def _adding_most(self, prospects: Prospects, free: Indices, count: int) -> Floats:
        rays, gain = prospects.rays, np.zeros(len(free))
        for draw in self._rng.choice(len(prospects.scores), count, replace=False):
            reach = np.column_stack([rays.reach(prospects.scores[draw, free], ray) for ray in range(len(rays))])
            gain += rays.volume(np.maximum(reach, self._furthest[draw])) - rays.volume(self._furthest[draw])
        # Where no run gains anything, the nearest miss on one ray is the next best.
        row = free[gain.argmax() if gain.any() else reach[:, self._rng.integers(len(rays))].argmax()]
        self._furthest = np.maximum(self._furthest, rays.furthest(prospects.scores[:, [row]]))
        self._free &= self._taken.are_apart(prospects.points, prospects.points[row], prospects.region)
        return prospects.points[row]

    def _at_a_level(self, prospects: Prospects, free: Indices, source: int) -> Floats | None:
        """A draw's best recipe, on the level that would tell most of its lead. None if it has no level left."""
        model, region = self._model, prospects.region
        reach = prospects.rays.reach(prospects.scores, int(self._rng.integers(len(prospects.rays))))
        row = free[reach[self._rng.integers(len(reach)), free].argmax()]
        points = model.judging.at_levels(prospects.points[[row]], model.judging.levels)[0]
        points = points[region.holds(points) & self._taken.is_open(points, source, region)]
        if not len(points):
            self._free[row] = False
            return None
        reach = reach.clip(reach[np.isfinite(reach)].min(initial=0))
        lead = reach[:, row] - np.delete(reach, row, axis=1).max(axis=1, initial=reach.min())
        values = model.sample(points)[..., model.needed]
        covariance = np.tensordot(lead - lead.mean(), values, 1) / len(lead)
        variance = values.var(axis=0) + (model.noise[:, model.needed] ** 2).mean(axis=0) + 1e-300
        return points[(covariance**2 / variance).sum(axis=1).argmax()]

    def _start(self, region: Region, source: int) -> None:
        model, taken = self._model, self._taken
        self._prospects = prospects = Prospects(model, region, self._rng, model.is_steered, least=4 * self._size)
        self._free = taken.is_open(prospects.points, source, region) | bool(len(model.judging.across))
        reached = [prospects.of_incumbent, prospects.scores_at(model.in_present(taken.pending(source)))]
        self._furthest = prospects.rays.furthest(np.concatenate(reached, axis=1))
