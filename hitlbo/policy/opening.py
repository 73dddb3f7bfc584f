"""The first runs, before there is a model: spread out, with levels used evenly."""

import numpy as np

from hitlbo import tuning
from hitlbo.arrays import Floats
from hitlbo.model import Model
from hitlbo.model.agreement import relative_cost
from hitlbo.policy import reasons, scouting
from hitlbo.policy.plan import Choice
from hitlbo.policy.taken import Taken
from hitlbo.space import Region

_POOL = 256
_CENTRAL_OF = 32
# A pool serves for one run in this many of those planned, so that a large plate takes time in proportion to its wells.
_RENEWED = 8


def model_possible(model: Model) -> bool:
    """Whether there is anything to steer by: results that differ, or an earlier campaign."""
    evidence = model.evidence
    count = len(evidence.objectives)
    if model.sites.lessons and model.goals.count:
        return True
    measured = evidence.varies[:count].any() or (evidence.is_known[:count].all() and evidence.varies.any())
    return bool(measured and evidence.counts[0].max() >= tuning.OPENING_RUNS)


class Opening:
    def __init__(self, model: Model, taken: Taken, rng: np.random.Generator, heed_failures: bool) -> None:
        self._model, self._evidence, self._taken, self._rng = model, model.evidence, taken, rng
        self._heed_failures = heed_failures
        self._spreads: dict[int, _Spread] = {}

    def due(self, region: Region, sources: list[int]) -> list[int]:
        """The sources whose opening is not complete. Cheap ones wait until the primary has runs for them to repeat."""
        if 0 in sources and len(self._taken.points[0]) < tuning.OPENING_RUNS:
            if self._model.sites.lessons:
                return []
            return [scouting.scout(self._evidence, sources, [len(points) for points in self._taken.points]) or 0]
        return [source for source in sources if source and self._unpaired(region, source)]

    def choose(self, region: Region, source: int) -> Choice | None:
        """Conditions that another source has run and this one has not; failing that, far from all that is planned."""
        others = [points for other, points in enumerate(self._taken.points) if (other == 0) != (source == 0)]
        shared = self._free(region.admitted(np.vstack(others)), source) if others else np.empty(0)
        if len(shared) and not source and (best := scouting.most_promising(self._evidence, shared)) is not None:
            return Choice(best, source, reasons.SCOUTED)
        if len(shared):
            return Choice(self._spread(shared, region, source).take(), source, reasons.COMPARISON)
        spread, planned = self._spreads.get(source), len(self._taken.points[source])
        if spread is None or not spread.serves(region, planned):
            size = max(_POOL, 4 * planned // _RENEWED)
            pool = self._free(region.sample(size, self._rng), source)
            if not len(pool):
                pool = self._free(region.sample(64 * _POOL, self._rng), source)
            if not len(pool):
                return None
            spread = self._spreads[source] = self._spread(pool, region, source)
        return Choice(spread.take(), source, reasons.OPENING)

    def _unpaired(self, region: Region, source: int) -> bool:
        """Whether a source that could pay still lacks the paired runs that show how it relates to the primary."""
        name = self._evidence.sources[source].name
        declined = sum(run.source == name and run.status in ("cancelled", "failed") for run in self._evidence.runs)
        tried = len(self._taken.points[source]) + declined
        if tried >= 2 * tuning.OPENING_RUNS or relative_cost(self._evidence, source) >= 1:
            return False
        paired = np.count_nonzero(~self._taken.is_free(region.admitted(self._taken.points[0]), source))
        return int(paired) + declined < tuning.OPENING_RUNS

    def _free(self, points: Floats, source: int) -> Floats:
        return points[self._taken.is_free(points, source)]

    def _spread(self, pool: Floats, region: Region, source: int) -> "_Spread":
        risk = -self._model.feasibility.log_chance(pool) if self._heed_failures else np.zeros(len(pool))
        planned = self._taken.points[source]
        return _Spread(region, pool, np.vstack([planned, self._taken.infeasible]), len(planned), risk, self._rng)


class _Spread:
    """Hands out the points of a pool, each the least like those before it."""

    def __init__(
        self, region: Region, pool: Floats, before: Floats, planned: int, risk: Floats, rng: np.random.Generator
    ) -> None:
        space = region.space
        varied = np.array([axis.name not in region.pins for axis in space.axes])
        self._region, self._pool, self._keys, self._rng = region, pool, space.keys(pool), rng
        self._unit, self._is_level = space.unit(pool)[:, varied], space.is_level[varied]
        # The two ends of a short list are not neighbours, so the circle gets a gap of one step.
        self._turns = [1 - 1 / len(np.unique(codes)) for codes in self._unit.T]
        self._penalty, self._likeness = risk, np.zeros(len(pool))
        self._planned, self._last = planned, planned + planned // _RENEWED
        self._note(space.unit(before)[:, varied])

    def serves(self, region: Region, planned: int) -> bool:
        return region is self._region and planned == self._planned <= self._last and self._penalty.min() < np.inf

    def take(self) -> Floats:
        if self._likeness.any():
            row = np.argmin(self._penalty + np.log(self._likeness))
        else:
            # People set ranges around what they expect to work, so the first run is near their middle.
            few = self._rng.permutation(len(self._pool))[:_CENTRAL_OF]
            off_centre = ((self._unit - np.median(self._unit, axis=0))[:, ~self._is_level] ** 2).sum(axis=1)
            row = few[np.argmin(off_centre[few])]
        self._note(self._unit[[row]])
        self._penalty[self._keys == self._keys[row]] = np.inf
        self._planned += 1
        return self._pool[row]

    def _note(self, planned: Floats) -> None:
        """By the wrap-around kernel (Hickernell 1998), which spreads runs evenly without pushing them into corners."""
        likeness = np.ones((len(self._pool), len(planned)))
        for codes, used, level, turn in zip(self._unit.T, planned.T, self._is_level, self._turns, strict=True):
            if level:
                near = codes[:, None] == used
                self._penalty += near.sum(axis=1)
            else:
                near = (1 - 2 * turn * np.abs(codes[:, None] - used).clip(0, 1)) ** 2
            likeness *= 1 + 0.5 * near
        self._likeness += likeness.sum(axis=1)
