"""Finds the point of a region with the highest score.

Steps, levels and constraints make gradients useless in general, so a random pool is scored and its leaders are then
moved by shrinking amounts, all in a few vectorised calls. A quick score does that work, and the exact one ranks the
finalists. The pool is kept for the next run of a batch: scores mostly fall as runs are added, so only the leaders
need scoring again.
"""

from collections.abc import Callable

import numpy as np

from hitlbo.acquisition.cells import is_nondominated
from hitlbo.arrays import Floats, Mask
from hitlbo.model import Model
from hitlbo.space import Region

# Takes points, and whether the exact score is wanted.
Score = Callable[[Floats, bool], Floats]

_RANDOM_POINTS = 512
_NEIGHBOURS = 112
_FIRST_RADII = (0.25, 0.17, 0.1, 0.06, 0.03, 0.012)
_LATER_RADII = (0.15, 0.04)
_LEADERS = 8
_STARTS = 8
_RESCORED = 64
_FINALISTS = 16
_KEPT = 2048
# A score costs the square of the measurements, and thousands of those already map the region.
_FULL_EFFORT_UP_TO = 1000
_LEAST_EFFORT = 0.3
# A table is scored whole up to this many (rows x measurements), and by a random part beyond.
_MOST_TABLE_WORK = 2e7


class Search:
    """`starts` are points worth looking around, such as the best runs so far."""

    def __init__(self, region: Region, starts: Floats, measurements: int, rng: np.random.Generator) -> None:
        self.region, self._rng = region, rng
        self._scores: Floats | None = None
        measurements = max(measurements, 1)
        effort = max(min(_FULL_EFFORT_UP_TO / measurements, 1), _LEAST_EFFORT)
        self._neighbours = int(effort * _NEIGHBOURS)
        if region.listing is not None:
            work = measurements * max(measurements / 200, 1)
            self.pool = region.sample(max(int(_MOST_TABLE_WORK / work), _RANDOM_POINTS), rng)
        else:
            starts = starts[rng.integers(len(starts), size=2 * self._neighbours)] if len(starts) else starts
            nearby = region.around(starts, rng.choice(_FIRST_RADII, len(starts)), rng)
            self.pool = np.vstack([region.sample(int(effort * _RANDOM_POINTS), rng), nearby])

    def best(self, score: Score, is_free: Callable[[Floats], Mask]) -> tuple[Floats, float] | None:
        """The best free point and its score, or None if none is left."""
        radii = _FIRST_RADII if self._scores is None else _LATER_RADII
        points, scores, fresh = self._current(score, is_free)
        if not len(points):
            return None
        for radius in radii if self.region.listing is None else ():
            leaders = points[fresh][np.argsort(-scores[fresh])[:_LEADERS]]
            centres = leaders[(len(leaders) * self._rng.random(self._neighbours) ** 2).astype(int)]
            new = self.region.around(centres, radius * self._rng.lognormal(0, 0.5, len(centres)), self._rng)
            new = new[is_free(new)]
            points, scores = np.vstack([points, new]), np.concatenate([scores, score(new, False)])
            fresh = np.concatenate([fresh, np.ones(len(new), dtype=bool)])
        finalists = points[fresh][np.argsort(-scores[fresh])[:_FINALISTS]]
        self._keep(points, scores)
        exact = score(finalists, True)
        return finalists[exact.argmax()], float(exact.max())

    def _current(self, score: Score, is_free: Callable[[Floats], Mask]) -> tuple[Floats, Floats, Mask]:
        """The free points of the pool, their scores, and which of those scores are up to date."""
        free = is_free(self.pool)
        if self._scores is None or not free.any():
            points = self.pool[free] if free.any() else self.region.sample(64 * _RANDOM_POINTS, self._rng)
            points = points[is_free(points)]
            return points, score(points, False), np.ones(len(points), dtype=bool)
        points, scores = self.pool[free], self._scores[free]
        fresh = np.zeros(len(points), dtype=bool)
        size = _RESCORED
        while not fresh[scores.argmax()]:
            stale = np.flatnonzero(~fresh)
            leaders = stale[np.argsort(-scores[stale])[:size]]
            scores[leaders], fresh[leaders] = score(points[leaders], False), True
            size *= 2
        return points, scores, fresh

    def _keep(self, points: Floats, scores: Floats) -> None:
        """The first pool stays for its breadth. Of the points found since, which crowd the winner, a sample does."""
        if self.region.listing is None:
            kept = np.flatnonzero((np.arange(len(points)) < len(self.pool)) | (self._rng.random(len(points)) < 0.1))
            points, scores = points[kept], scores[kept]
        kept = np.argsort(-scores)[:_KEPT]
        self.pool, self._scores = points[kept], scores[kept]


def leading_points(model: Model, primary_only: bool = False) -> Floats:
    """The results and anchors that the model thinks best: its first few Pareto fronts, in order."""
    goals, points, means = model.goals, model.recipes.points, model.recipes.means
    if not primary_only:
        others = model.in_present(model.evidence.points[model.evidence.source > 0])
        others = np.vstack([others, model.sites.lessons.anchors]) if model.sites.lessons else others
        points, means = np.vstack([points, others]), np.vstack([means, model.means(others)])
    # A run outside the limits ranks below every run inside them.
    scores = goals.scores(means) - 1e3 * ~goals.within_limits(means)[:, None]
    rest, leading = np.argsort(-scores[:, 0], kind="stable"), np.empty(0, dtype=np.intp)
    while len(rest) and len(leading) < _STARTS:
        front = is_nondominated(scores[rest])
        rest, leading = rest[~front], np.append(leading, rest[front])
    return points[leading]
