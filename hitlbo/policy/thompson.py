"""The later runs of a large batch. Each is the run that adds most in a draw of its own: EIPV by one sample."""

import numpy as np

from hitlbo.arrays import Floats, Mask
from hitlbo.model import Model
from hitlbo.policy.caps import Caps
from hitlbo.policy.prospects import Prospects
from hitlbo.policy.taken import Taken
from hitlbo.space import Region


class Thompson:
    """The runs spread as widely as the model is unsure of where the best lies (Thompson 1933)."""

    def __init__(self, model: Model, taken: Taken, size: int, rng: np.random.Generator) -> None:
        self._model, self._taken, self._size, self._rng = model, taken, size, rng
        self._prospects: Prospects | None = None
        self._free: Mask = np.empty(0, dtype=bool)
        self._furthest: Floats = np.empty(0)  # draw x ray, of the incumbent and the runs planned

    @property
    def is_used(self) -> bool:
        return self._prospects is not None

    def choose(self, caps: Caps) -> Floats | None:
        """None if every point of a fresh pool is taken."""
        region = caps.region
        if self._prospects is None or self._prospects.region is not region or not self._free.any():
            self._start(region)
        assert self._prospects is not None
        if not self._free.any():
            return None
        prospects, rays = self._prospects, self._prospects.rays
        distinct = self._free & caps.are_distinct(prospects.points)
        free = np.flatnonzero(distinct if distinct.any() else self._free)
        draw = self._rng.integers(len(prospects.scores))
        reach = np.column_stack([rays.reach(prospects.scores[draw, free], ray) for ray in range(len(rays))])
        gain = rays.volume(np.maximum(reach, self._furthest[draw])) - rays.volume(self._furthest[draw])
        # Where no run gains anything, the nearest miss on one ray is the next best.
        row = free[gain.argmax() if gain.any() else reach[:, self._rng.integers(len(rays))].argmax()]
        self._furthest = np.maximum(self._furthest, rays.furthest(prospects.scores[:, [row]]))
        self._free &= self._taken.are_apart(prospects.points, prospects.points[row], region)
        return prospects.points[row]

    def _start(self, region: Region) -> None:
        model, taken = self._model, self._taken
        self._prospects = prospects = Prospects(model, region, self._rng, least=4 * self._size)
        self._free = taken.is_open(prospects.points, 0, region)
        reached = [prospects.of_incumbent, prospects.scores_at(model.in_present(taken.pending(0)))]
        self._furthest = prospects.rays.furthest(np.concatenate(reached, axis=1))
