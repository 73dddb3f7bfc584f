"""What has been run or is planned on each source, so that nothing is suggested twice."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from hitlbo import tuning
from hitlbo.arrays import Floats, Mask
from hitlbo.model import Evidence
from hitlbo.problem.runs import Run
from hitlbo.space import Region

# As a share of every range. Nobody can tell two such runs apart.
_SAME_RUN = 0.0025


class Taken:
    """A dropped flask, a cancelled run and an excluded one taught nothing, so their conditions are free again."""

    def __init__(self, evidence: Evidence, awaited_runs: Sequence[Run]) -> None:
        self._space = space = evidence.space
        self.infeasible = space.points([run.conditions for run in evidence.runs if run.status == "infeasible"])
        self._done = [evidence.points[evidence.source == source] for source in range(len(evidence.sources))]
        awaited = [[run.conditions for run in awaited_runs if run.source == s.name] for s in evidence.sources]
        self.points = [np.vstack([done, space.points(own)]) for done, own in zip(self._done, awaited, strict=True)]
        self._keys = [np.sort(space.keys(np.vstack([points, self.infeasible]))) for points in self.points]
        from_done, from_pending, for_target = tuning.SPACING
        has_target = any(not isinstance(item.goal, str) for item in evidence.objectives)
        self._spacing = np.array([from_done, for_target if has_target else from_pending])
        self._trees: dict[tuple[int, bool], KDTree] = {}
        self.cheap_streak = 0
        for run in evidence.runs:
            if run.why and run.status != "cancelled":
                self._count(evidence.source_index[run.source])

    def add(self, point: Floats, source: int) -> None:
        keys, key = self._keys[source], self._space.keys(point[None])
        self.points[source] = np.vstack([self.points[source], point])
        self._keys[source] = np.insert(keys, np.searchsorted(keys, key), key)
        self._trees.pop((source, True), None)
        self._count(source)

    def is_free(self, points: Floats, source: int) -> Mask:
        taken, keys = self._keys[source], self._space.keys(points)
        return np.searchsorted(taken, keys, side="left") == np.searchsorted(taken, keys, side="right")

    def pending(self, source: int) -> Floats:
        return self.points[source][len(self._done[source]) :]

    def is_open(self, points: Floats, source: int, region: Region) -> Mask:
        """Free and, unless the region is a list, not next to another run."""
        free = self.is_free(points, source)
        return free & self.is_apart(points, source) if region.listing is None else free

    def are_apart(self, points: Floats, new: Floats, region: Region) -> Mask:
        """Which of the points would still be open beside a new pending run."""
        distance = np.abs(self._unit(points) - self._unit(new[None])).max(axis=1)
        return distance > (self._spacing[1] if region.listing is None else 0)

    def is_apart(self, points: Floats, source: int, spacing: Floats | None = None) -> Mask:
        """Whether each point differs from every run, in at least one setting, by enough to be another experiment."""
        unit, apart = self._unit(points), np.ones(len(points), dtype=bool)
        for pending, least in zip((False, True), self._spacing if spacing is None else spacing, strict=True):
            if (source, pending) not in self._trees:
                own = self.pending(source) if pending else self._done[source]
                self._trees[source, pending] = KDTree(self._unit(own))
            if (tree := self._trees[source, pending]).n:
                apart &= np.isinf(tree.query(unit, p=np.inf, distance_upper_bound=least)[0])
        return apart

    def relax(self) -> bool:
        """Lets runs lie closer, for a region that is filling up. False if they already may."""
        spaced = bool(self._spacing.any())
        self._spacing = np.where(self._spacing > _SAME_RUN, self._spacing / 3, 0)
        return spaced

    def is_replicate(self, point: Floats, source: int) -> bool:
        relaxed = bool(self._spacing.min() < _SAME_RUN)
        return relaxed and not self.is_apart(point[None], source, np.full(2, _SAME_RUN))[0]

    def _unit(self, points: Floats) -> Floats:
        return self._space.unit(points)[:, self._space.is_setting]

    def _count(self, source: int) -> None:
        self.cheap_streak = self.cheap_streak + 1 if source else 0
