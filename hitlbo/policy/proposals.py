"""The best run on each source, under a given belief."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from hitlbo.acquisition.cells import is_nondominated
from hitlbo.arrays import Floats, Indices, Mask
from hitlbo.model import Evidence
from hitlbo.model.viability import Viability
from hitlbo.policy.agenda import Agenda
from hitlbo.policy.belief import Belief
from hitlbo.policy.search import Search
from hitlbo.space import Region

# Takes sites, and whether the exact score is wanted.
SiteScore = Callable[[Floats, bool], Floats]

_STARTS = 8
_SAMPLE = 64
_SAMPLED_MAXIMA = 16
_SITES_FOR_MAXIMA = 256
# Nothing is measured where runs fail, so the model stays hopeful there. A risk must outweigh that hope.
_CAUTION = 6


@dataclass(frozen=True)
class Proposal:
    point: Floats
    source: int
    log_value: float


class Proposer:
    """Keeps a search for each track and source, so that later runs of a batch build on the earlier ones' work."""

    def __init__(
        self,
        evidence: Evidence,
        agenda: Agenda,
        viability: Viability,
        rng: np.random.Generator,
        tick: Callable[[], None],
    ) -> None:
        self._tick = tick
        self._evidence, self._agenda, self._viability, self._rng = evidence, agenda, viability, rng
        self._space, self._method = evidence.space, evidence.definition.method
        self._searches: dict[tuple[str, int], Search] = {}
        self._given_up = np.empty(0, dtype=np.int64)
        self._top: Floats | None = None

    def is_free(self, point: Floats, source: int) -> bool:
        return bool(self._agenda.is_free(point[None], source)[0])

    def sample(self, region: Region) -> Floats:
        return region.sample(_SAMPLE, self._rng)

    def give_up(self, points: Floats) -> None:
        """The cautious track counts these as run."""
        self._given_up = np.append(self._given_up, self._space.keys(points))

    def primary(self, belief: Belief, region: Region, track: str = "joint") -> Proposal | None:
        """The run with the highest EIPV."""
        if self._method.eipv == "exact":
            return self._maximise(belief.value, belief, region, track, 0)
        if self._top is None:
            self._top = belief.optimistic_top(self._space.features(self._search(belief, region, track, 0).pool))
        top = self._top
        return self._maximise(lambda sites, _: belief.approximate_value(sites, top), belief, region, track, 0)

    def by_source(self, belief: Belief, region: Region, tasks: Mapping[int, Indices]) -> list[Proposal]:
        """The most valuable run on each source, all valued in one currency."""
        maxima = self._sampled_maxima(belief, region) if self._method.source_value == "entropy" else None

        def value(read: Indices, sites: Floats, exact: bool) -> Floats:
            return belief.shift_value(sites, read, exact) if maxima is None else belief.information(sites, read, maxima)

        proposals = [
            self.primary(belief, region)
            if source == 0 and maxima is None
            else self._maximise(partial(value, read), belief, region, "by source", source)
            for source, read in tasks.items()
        ]
        return [proposal for proposal in proposals if proposal]

    def _maximise(self, value: SiteScore, belief: Belief, region: Region, track: str, source: int) -> Proposal | None:
        def score(points: Floats, exact: bool) -> Floats:
            self._tick()
            if not len(points):
                return np.empty(0)
            sites = self._space.features(points)
            return value(sites, exact) + _CAUTION * self._viability.log_chance(sites)

        def is_free(points: Floats) -> Mask:
            free = self._agenda.is_free(points, source)
            return free & ~np.isin(self._space.keys(points), self._given_up) if track == "cautious" else free

        found = self._search(belief, region, track, source).best(score, is_free)
        return None if found is None else Proposal(found[0], source, found[1])

    def _search(self, belief: Belief, region: Region, track: str, source: int) -> Search:
        search = self._searches.get((track, source))
        if search is None or search.region is not region:
            starts = leading_points(self._evidence, belief, primary_only=track == "cautious")
            search = self._searches[track, source] = Search(region, starts, len(belief.posterior.data), self._rng)
        return search

    def _sampled_maxima(self, belief: Belief, region: Region) -> Floats:
        points = np.vstack([leading_points(self._evidence, belief), region.sample(8 * _SITES_FOR_MAXIMA, self._rng)])
        sites = self._space.features(points)
        likely = np.argsort(-belief.value(sites))[:_SITES_FOR_MAXIMA]
        sites = np.vstack([sites[likely], sites[:_STARTS]])
        draws = belief.posterior.sample(sites, belief.goals.tasks[:1], _SAMPLED_MAXIMA, self._rng)
        return belief.goals.scores(draws).max(axis=(1, 2))


def leading_points(evidence: Evidence, belief: Belief, primary_only: bool = False) -> Floats:
    """The results that the model thinks best: its first few Pareto fronts, in order."""
    goals, points = belief.goals, evidence.points[evidence.source == 0] if primary_only else evidence.points
    means = belief.posterior.mean(evidence.space.features(points), goals.tasks)
    # A run outside the limits ranks below every run inside them.
    scores = goals.scores(means) - 1e3 * ~goals.within_limits(means)[:, None]
    rest, leading = np.arange(len(points)), np.empty(0, dtype=np.intp)
    while len(rest) and len(leading) < _STARTS:
        front = is_nondominated(scores[rest])
        rest, leading = rest[~front], np.append(leading, rest[front])
    return points[leading]
