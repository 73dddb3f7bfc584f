"""Robust multi-fidelity optimisation (Mikkola, Martinelli, Filstroff and Kaski 2023).

Two believers run side by side. The joint one has every measurement. The cautious one (the paper's pseudo-single-
fidelity track) has the primary's results and pseudo-observations: the joint model's means at the runs that it gave up.
It gives up a run only through the gate, when the joint model is sure enough of what that run would show.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from hitlbo import tuning
from hitlbo.arrays import Floats
from hitlbo.model import Model
from hitlbo.model.agreement import chance_that_it_pays
from hitlbo.policy import reasons
from hitlbo.policy.lookahead import reading_gains
from hitlbo.policy.plan import Choice
from hitlbo.policy.proposals import Proposal, Proposer
from hitlbo.policy.score import Believer
from hitlbo.problem.runs import Run
from hitlbo.space import Region


class Tracks:
    def __init__(self, model: Model, proposer: Proposer, awaited_runs: Sequence[Run]) -> None:
        self._model, self._evidence, self._proposer = model, model.evidence, proposer
        self._method, self._goals, evidence = model.definition.method, model.goals, model.evidence
        self.fitted = self._joint = Believer.of(model)
        self._cautious: Believer | None = None
        self._planned: list[Floats] = []  # pending primary runs
        self._heard = (0, 0)  # how many of those, and of the pseudo sites, the cautious track holds
        given_up = [run.pseudo_site for run in (*evidence.results, *evidence.awaited) if run.pseudo_site]
        self._pseudo_sites = list(model.in_present(model.space.points(given_up)))
        for index, source in enumerate(evidence.sources):
            awaited = model.space.points([run.conditions for run in awaited_runs if run.source == source.name])
            # Replicates of one recipe add nothing once the first is believed.
            distinct = awaited[np.sort(np.unique(model.space.keys(awaited), return_index=True)[1])]
            self._expect(model.in_present(distinct), index)

    def add(self, choice: Choice) -> None:
        self._expect(choice.point[None], choice.source)
        if choice.pseudo_site is not None:
            self._pseudo_sites.append(choice.pseudo_site)

    def choose(self, region: Region, sources: Sequence[int], cheap_streak: int) -> Choice | None:
        """The next run, on one of `sources`."""
        cheap = [source for source in sources if source and self._evidence.counts[source].any()]
        if 0 not in sources:
            return _choice(self._best_per_cost(region, cheap or list(sources), cheap_streak))
        if self._method.gate == "probing" and self._method.source_value == "improvement":
            return self._looking_ahead(region, cheap, cheap_streak)
        if not cheap:
            return _choice(self._proposer.primary(self._joint, region))
        if self._method.gate == "off":
            return _choice(self._best_per_cost(region, [0, *cheap], cheap_streak))
        cautious = self._proposer.primary(self._cautious_believer(), region, track="cautious")
        if cautious is None or not self._is_sure(cautious.point):
            return _choice(cautious)
        bold = self._best_per_cost(region, [0, *cheap], cheap_streak, least_information=self._method.c2)
        return _choice(cautious) if bold is None else _choice(bold, pseudo_site=cautious.point)

    def _looking_ahead(self, region: Region, cheap: list[int], streak: int) -> Choice | None:
        """A cheap reading if it should raise the best primary run's value by more than its share of the cost.

        Looking one run ahead overrates a loose source, since the rivals would have had their turn anyway. So the gain
        counts by the chance that the source pays, and that chance also sets how far the gate opens.
        """
        bold = self._proposer.primary(self._joint, region)
        if bold is None or not self._evidence.source.any():
            return _choice(bold)
        rivals, readings = self._proposer.rivals(bold.point), []
        read = np.setdiff1d(self._evidence.source, [0]).tolist()
        chances = {source: chance_that_it_pays(self._model, source) for source in read}
        for source in filter(chances.get, cheap):
            gains = reading_gains(self._joint, rivals, source) * self._proposer.are_open(rivals, source, region)
            worth = gains.max() * chances[source] / tuning.NEUTRAL_CHANCE / self._cost(source, streak)
            readings.append((worth, source, int(gains.argmax())))
        worth, source, place = max(readings, default=(0, 0, 0))
        if worth > 1:
            return Choice(rivals[place], source, reasons.PROBE)
        if comparison := next(filter(None, (self._comparison(region, own, chances[own]) for own in cheap)), None):
            return comparison
        # Until the primary's opening is done, the cautious track has no run of its own to defend.
        if self._evidence.counts[0].max() < tuning.OPENING_RUNS:
            return _choice(bold)
        cautious = self._proposer.primary(self._cautious_believer(), region, track="cautious")
        if cautious is None:
            return _choice(bold)
        share_of_bold = np.exp(min(self._joint.value(cautious.point[None], True)[0] - bold.log_value, 0))
        is_ruled_out = share_of_bold < max(chances.values()) * tuning.RULED_OUT
        return _choice(bold, pseudo_site=cautious.point) if is_ruled_out else _choice(cautious)

    def _comparison(self, region: Region, source: int, chance: float) -> Choice | None:
        """The best primary run that a source has not read, while the doubt about it is worth the cost of such pairs.

        No look-ahead would ask for it: a source that may read either way round promises nothing on average.
        """
        recipes, space = self._model.recipes, self._model.space
        order = np.argsort(-self._goals.scores(recipes.means).sum(axis=1), kind="stable")
        points = recipes.points[order]
        is_unread = self._proposer.are_open(points, source, region)
        cost = ((~is_unread).sum() + 1) * self._evidence.relative_cost(source)
        if cost > tuning.COMPARING * 4 * chance * (1 - chance):
            return None
        # A pin or a step may put a run out of reach.
        unread = points[is_unread & np.isin(space.keys(points), space.keys(region.admitted(points)))]
        return Choice(unread[0], source, reasons.COMPARISON) if len(unread) else None

    def _best_per_cost(
        self, region: Region, sources: list[int], streak: int, least_information: float = 0
    ) -> Proposal | None:
        def per_cost(proposal: Proposal) -> float:
            return proposal.log_value - np.log(self._cost(proposal.source, streak))

        ranked = sorted(self._proposer.by_source(self._joint, region, sources), key=per_cost, reverse=True)
        if self._method.source_value != "entropy" or not ranked or ranked[0].source == 0:
            return next(iter(ranked), None)
        # The c2 test is in nats per primary cost, so it applies to entropy alone.
        return next((one for one in ranked if one.source and np.exp(per_cost(one)) >= least_information), None)

    def _cost(self, source: int, streak: int) -> float:
        return self._evidence.relative_cost(source) + tuning.IMPATIENCE * streak * bool(source)

    def _is_sure(self, point: Floats) -> bool:
        variance = self._joint.predict(point[None])[1][0].diagonal()
        return bool((variance[: self._goals.count] <= self._sure_variance).all())

    @cached_property
    def _sure_variance(self) -> Floats:
        """c1 is a share of each objective's range so far, so that units do not matter."""
        seen = self._goals.scores(np.vstack([self._model.recipes.means, self.fitted.glimpsed]))
        spans = self._model.outcomes.spans[self._goals.tasks[: self._goals.count]]
        return (self._method.gate_threshold * np.maximum(spans, np.ptp(seen, axis=0) if len(seen) else 0)) ** 2

    def _cautious_believer(self) -> Believer:
        if self._cautious is None or self._heard[1] != len(self._pseudo_sites):
            surrogate, pseudo, tasks = self._model.primary_surrogate, None, self._model.needed
            if self._pseudo_sites:
                pseudo = np.array(self._pseudo_sites)
                surrogate = surrogate.condition(pseudo, tasks, self._joint.surrogate.means(pseudo, tasks))
                self._proposer.give_up(pseudo)
            self._cautious, self._heard = Believer.of(self._model, surrogate, pseudo), (0, len(self._pseudo_sites))
        if unheard := self._planned[self._heard[0] :]:
            self._cautious = self._cautious.expecting(np.vstack(unheard))
            self._heard = len(self._planned), self._heard[1]
        return self._cautious

    def _expect(self, points: Floats, source: int) -> None:
        if len(points):
            self._joint = self._joint.expecting(points, source)
            self._planned += [points] if source == 0 else []


def _choice(proposal: Proposal | None, pseudo_site: Floats | None = None) -> Choice | None:
    if proposal is None:
        return None
    return Choice(proposal.point, proposal.source, reasons.CHEAP if proposal.source else None, pseudo_site)
