"""What has been run or is planned on each source, so that nothing is suggested twice."""

import numpy as np

from hitlbo.arrays import Floats, Mask
from hitlbo.model import Evidence


class Agenda:
    """A dropped flask, a cancelled run and an excluded one taught nothing, so their conditions are free again."""

    def __init__(self, evidence: Evidence) -> None:
        self._space = space = evidence.space
        infeasible = [run.conditions for run in evidence.runs if run.status == "infeasible"]
        self.infeasible = space.points(infeasible)
        live = [*evidence.results, *evidence.awaited]
        self.points = [space.points([run.conditions for run in live if run.source == s.name]) for s in evidence.sources]
        self._keys = [np.sort(space.keys(np.vstack([points, self.infeasible]))) for points in self.points]
        self.cheap_streak = 0
        for run in evidence.runs:
            if run.why and run.status != "cancelled":
                self._count(evidence.source_index[run.source])

    def add(self, point: Floats, source: int) -> None:
        self.points[source] = np.vstack([self.points[source], point])
        self._keys[source] = np.sort(np.append(self._keys[source], self._space.keys(point[None])))
        self._count(source)

    def is_free(self, points: Floats, source: int) -> Mask:
        taken, keys = self._keys[source], self._space.keys(points)
        return np.searchsorted(taken, keys, side="left") == np.searchsorted(taken, keys, side="right")

    def _count(self, source: int) -> None:
        self.cheap_streak = self.cheap_streak + 1 if source else 0
