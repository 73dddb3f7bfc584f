"""The first runs, before there is a model: spread out, with levels used evenly."""

import numpy as np

from hitlbo import tuning
from hitlbo.arrays import Floats
from hitlbo.model import Model
from hitlbo.policy import reasons
from hitlbo.policy.plan import Choice
from hitlbo.policy.taken import Taken
from hitlbo.space import Region

_POOL = 256
_CENTRAL_OF = 32
# A pool serves for one run in this many of those planned, so that a large plate takes time in proportion to its wells.
_RENEWED = 8


def model_possible(model: Model) -> bool:
    """Whether there is anything to steer by: results that differ, or some other guide."""
    evidence = model.evidence
    sought = np.flatnonzero(~evidence.is_known[: len(evidence.objectives)])
    varies = evidence.varies[sought if len(sought) else ~evidence.is_recorded].any()
    return _is_guided(model) or bool(varies and evidence.counts[0].max() >= tuning.OPENING_RUNS)


def _is_guided(model: Model) -> bool:
    """By an earlier campaign, a belief, or a cheap source's readings. The published gates open without the last."""
    evidence = model.evidence
    if not (model.informed < len(evidence.objectives)).any():
        return False
    cheap = evidence.readings[evidence.source > 0][:, model.needed]
    differ = (np.fmax.reduce(cheap, initial=-np.inf) > np.fmin.reduce(cheap, initial=np.inf)).any()
    lessons = model.sites.lessons
    # A limit has no scale before its first reading, so what is believed of it only leans the opening.
    is_taught = lessons is not None and not evidence.is_limit[lessons.outputs].all()
    return bool(is_taught or (differ and evidence.definition.method.gate == "probing"))


class Opening:
    def __init__(self, model: Model, taken: Taken, rng: np.random.Generator, heed_failures: bool) -> None:
        self._model, self._evidence, self._taken, self._rng = model, model.evidence, taken, rng
        self._heed_failures = heed_failures
        self._spreads: dict[int, _Spread] = {}

    def due(self, region: Region, sources: list[int]) -> list[int]:
        """The sources whose opening is not complete. A cheap one waits for primary runs to be compared with."""
        planned = len(self._taken.points[0])
        cheap = [source for source in sources if source and self._is_unread(source, planned)]
        is_opening = planned < tuning.OPENING_RUNS and not _is_guided(self._model)
        # One result cannot test what is known beforehand, and nor could a second from the same favoured corner.
        needs_contrast = planned == len(self._evidence.primary) == 1 and self._model.sites.lessons is not None
        return cheap + [0] * (0 in sources and (is_opening or needs_contrast))

    def choose(self, region: Region, source: int) -> Choice | None:
        """For a cheap source, conditions that the primary has run; failing that, far from all that is planned."""
        shared = self._free(region.admitted(self._taken.points[0]), source) if source else np.empty(0)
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

    def _is_unread(self, source: int, primary_runs: int) -> bool:
        """Whether a source that could pay lacks its first few readings. A very cheap one gets them at once."""
        evidence, cost = self._evidence, self._evidence.relative_cost(source)
        name = evidence.sources[source].name
        declined = sum(run.source == name and run.status in ("cancelled", "failed") for run in evidence.runs)
        is_early = cost * tuning.OPENING_RUNS <= 1 and evidence.definition.method.gate == "probing"
        is_ready = primary_runs >= tuning.OPENING_RUNS or (is_early and len(evidence.primary) > 0)
        return cost < 1 and is_ready and len(self._taken.points[source]) + declined < tuning.OPENING_RUNS

    def _free(self, points: Floats, source: int) -> Floats:
        return points[self._taken.is_free(points, source)]

    def _spread(self, pool: Floats, region: Region, source: int) -> "_Spread":
        risk = -self._model.feasibility.log_chance(pool) if self._heed_failures else np.zeros(len(pool))
        planned, lessons = self._taken.points[source], self._model.sites.lessons
        if lessons and lessons.is_belief.any() and not _is_guided(self._model):
            risk -= tuning.OPENING_LEAN * (lessons.at(pool) * lessons.signs)[:, lessons.is_belief].mean(axis=1)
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
            row = few[np.argmin((off_centre + self._penalty)[few])]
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
