"""The first runs, before there is a model: spread out, with levels used evenly."""

import numpy as np

from hitlbo.arrays import Floats
from hitlbo.model import Evidence
from hitlbo.model.viability import Viability
from hitlbo.policy import reasons
from hitlbo.policy.agenda import Agenda
from hitlbo.policy.plan import Choice
from hitlbo.space import Region

_POOL = 256
_CENTRAL_OF = 32
# The priors make a model useful this early, and it then explores better than a longer fixed design does.
# Each cheap source repeats as many of the primary's runs, or nothing would show how the two relate.
_OPENING_RUNS = 3


class Opening:
    def __init__(self, evidence: Evidence, agenda: Agenda, viability: Viability, rng: np.random.Generator) -> None:
        self._evidence, self._agenda, self._viability, self._rng = evidence, agenda, viability, rng
        primary = evidence.values[evidence.source == 0][:, : len(evidence.objectives)]
        distinct = [len(np.unique(column[np.isfinite(column)])) for column in primary.T]
        # Equal results, such as all zeros, say nothing about where to go.
        self.model_possible = max(distinct) > 1 and int(evidence.counts[0].max()) >= _OPENING_RUNS

    def due(self, region: Region, sources: list[int]) -> list[int]:
        """The sources whose opening is not complete. Cheap ones wait until the primary has runs for them to repeat."""
        if 0 in sources and len(self._agenda.points[0]) < _OPENING_RUNS:
            return [0]
        return [source for source in sources if source and self._unpaired(region, source)]

    def _unpaired(self, region: Region, source: int) -> bool:
        """Whether a cheap source still lacks the runs, shared with the primary, that show how the two relate."""
        name = self._evidence.sources[source].name
        declined = sum(run.source == name and run.status in ("cancelled", "failed") for run in self._evidence.runs)
        if len(self._agenda.points[source]) + declined >= 2 * _OPENING_RUNS:
            return False
        paired = np.count_nonzero(~self._agenda.is_free(region.admitted(self._agenda.points[0]), source))
        return int(paired) + declined < _OPENING_RUNS

    def choose(self, region: Region, source: int) -> Choice | None:
        """Conditions that another source has run and this one has not; failing that, far from all that is planned."""
        others = [points for other, points in enumerate(self._agenda.points) if (other == 0) != (source == 0)]
        shared = self._free(region.admitted(np.vstack(others)), source) if others else np.empty(0)
        if len(shared):
            return Choice(self._most_spread(shared, region, source), source, reasons.COMPARISON)
        pool = self._free(region.sample(_POOL, self._rng), source)
        if not len(pool):
            pool = self._free(region.sample(64 * _POOL, self._rng), source)
        if not len(pool):
            return None
        return Choice(self._most_spread(pool, region, source), source, reasons.OPENING)

    def _free(self, points: Floats, source: int) -> Floats:
        return points[self._agenda.is_free(points, source)]

    def _most_spread(self, pool: Floats, region: Region, source: int) -> Floats:
        space = region.space
        varied = np.array([axis.name not in region.pins for axis in space.axes])
        unit, is_level = space.unit(pool)[:, varied], space.is_level[varied]
        planned = space.unit(np.vstack([self._agenda.points[source], self._agenda.infeasible]))[:, varied]
        off_centre = ((unit - np.median(unit, axis=0))[:, ~is_level] ** 2).sum(axis=1)
        if not len(planned):
            # People set ranges around what they expect to work, so the first run is near their middle.
            few = self._rng.permutation(len(pool))[:_CENTRAL_OF]
            return pool[few[np.argmin(off_centre[few])]]
        crowding, likeness = np.zeros(len(pool)), np.ones((len(pool), len(planned)))
        for codes, used, level in zip(unit.T, planned.T, is_level, strict=True):
            near = codes[:, None] == used if level else _nearness(codes, used)
            crowding += near.sum(axis=1) if level else 0
            likeness *= 1 + 0.5 * near
        risk = -self._viability.log_chance(space.features(pool))
        return pool[np.argmin(crowding + np.log(likeness.sum(axis=1)) + risk)]


def _nearness(codes: Floats, used: Floats) -> Floats:
    """The wrap-around kernel (Hickernell 1998), which spreads runs evenly without pushing them into corners."""
    # The two ends of a short list are not neighbours, so the circle gets a gap of one step.
    gap = np.abs(codes[:, None] - used).clip(0, 1) * (1 - 1 / len(np.unique(codes)))
    return (1 - 2 * gap) ** 2
