"""The best run on each source, for a given believer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from hitlbo import tuning
from hitlbo.arrays import Floats, Mask
from hitlbo.model import Model
from hitlbo.policy.score import Believer
from hitlbo.policy.search import Score, Search, leading_points
from hitlbo.policy.taken import Taken
from hitlbo.space import Region

_RANKED = 600
_SAMPLED_MAXIMA = 16
_SITES_FOR_MAXIMA = 256


@dataclass(frozen=True)
class Proposal:
    point: Floats
    source: int
    log_value: float


class Proposer:
    """Keeps a search for each track and source, so that later runs of a batch build on the earlier ones' work."""

    def __init__(self, model: Model, taken: Taken, rng: np.random.Generator, tick: Callable[[], None]) -> None:
        self._model, self._taken, self._rng, self._tick = model, taken, rng, tick
        self._method = model.definition.method
        self._searches: dict[tuple[str, int], Search] = {}
        self._given_up = np.empty(0, dtype=np.int64)
        self._top: Floats | None = None

    def are_open(self, points: Floats, source: int, region: Region) -> Mask:
        return self._taken.is_open(points, source, region)

    def rivals(self, best: Floats) -> Floats:
        """The joint track's best primary run, and the next best that are each another experiment."""
        space, points = self._model.space, np.vstack([best, self._searches["joint", 0].pool[:_RANKED]])
        unit, chosen = space.unit(points), list[int]()
        is_new = np.ones(len(points), dtype=bool)
        while is_new.any() and len(chosen) < tuning.RIVALS:
            chosen.append(int(is_new.argmax()))
            is_new &= np.abs(unit - unit[chosen[-1]]).max(axis=1) > tuning.RIVALS_APART
        return points[chosen]

    def give_up(self, points: Floats) -> None:
        """The cautious track counts these as run."""
        self._given_up = np.append(self._given_up, self._model.space.keys(points))

    def primary(self, believer: Believer, region: Region, track: str = "joint") -> Proposal | None:
        """The run with the highest EIPV."""
        if self._method.eipv == "exact" or self._model.is_steered:
            return self._maximise(believer.value, believer, region, track, 0)
        if self._top is None:
            self._top = believer.optimistic_top(self._search(believer, region, track, 0).pool)
        top = self._top
        return self._maximise(lambda points, _: believer.approximate_value(points, top), believer, region, track, 0)

    def by_source(self, believer: Believer, region: Region, sources: Sequence[int]) -> list[Proposal]:
        """The most valuable run on each source, all valued in one currency."""
        maxima = self._sampled_maxima(believer, region) if self._method.source_value == "entropy" else None

        def value(source: int, points: Floats, exact: bool) -> Floats:
            if maxima is None:
                return believer.shift_value(points, source, exact)
            return believer.information(points, source, maxima)

        proposals = [
            self.primary(believer, region)
            if source == 0 and maxima is None
            else self._maximise(partial(value, source), believer, region, "by source", source)
            for source in sources
        ]
        return [proposal for proposal in proposals if proposal]

    def _maximise(self, value: Score, believer: Believer, region: Region, track: str, source: int) -> Proposal | None:
        def score(points: Floats, exact: bool) -> Floats:
            self._tick()
            return value(points, exact) if len(points) else np.empty(0)

        def is_free(points: Floats) -> Mask:
            free = self._taken.is_open(points, source, region)
            return free & ~np.isin(region.space.keys(points), self._given_up) if track == "cautious" else free

        found = self._search(believer, region, track, source).best(score, is_free)
        return None if found is None else Proposal(found[0], source, found[1])

    def _search(self, believer: Believer, region: Region, track: str, source: int) -> Search:
        search = self._searches.get((track, source))
        if search is None or search.region is not region:
            starts = leading_points(self._model, primary_only=track == "cautious")
            search = self._searches[track, source] = Search(
                region, starts, int(self._model.evidence.modelled.sum()), self._rng
            )
        return search

    def _sampled_maxima(self, believer: Believer, region: Region) -> Floats:
        """In the model's units."""
        model, goals = self._model, self._model.goals
        points = np.vstack([leading_points(model), region.sample(8 * _SITES_FOR_MAXIMA, self._rng)])
        likely = np.vstack([points[np.argsort(-believer.value(points))[:_SITES_FOR_MAXIMA]], model.recipes.points])
        draws = model.outcomes.to_model(model.sample(likely)[:_SAMPLED_MAXIMA])
        return goals.scores(draws[..., goals.tasks]).max(axis=(1, 2))
