"""Robust multi-fidelity optimisation (Mikkola, Martinelli, Filstroff and Kaski 2023).

Two believers run side by side. The joint one has every measurement. The cautious one (the paper's pseudo-single-
fidelity track) has the primary's results and pseudo-observations: the joint model's means at the runs that it gave up
for a cheap one. A cheap run is allowed only when the joint model is sure of the run that the cautious track wants next.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from hitlbo import tuning
from hitlbo.acquisition.eipv import deviations
from hitlbo.arrays import Floats
from hitlbo.model import Model
from hitlbo.model.agreement import relative_cost
from hitlbo.policy import reasons
from hitlbo.policy.plan import Choice
from hitlbo.policy.proposals import Proposal, Proposer
from hitlbo.policy.score import Believer
from hitlbo.policy.search import leading_points
from hitlbo.policy.vetting import vet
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
        usable = [source for source in sources if source and self._evidence.counts[source].any()]
        if 0 not in sources:
            return _choice(self._best_per_cost(region, usable or list(sources)))
        if not usable or cheap_streak >= tuning.LONGEST_CHEAP_STREAK:
            return _choice(self._proposer.primary(self._joint, region))
        if self._method.gate == "off":
            return _choice(self._best_per_cost(region, [0, *usable]))
        if self._method.gate == "published":
            return self._robust_choice(region, usable)
        return self._vetted_choice(region, usable, cheap_streak)

    def _vetted_choice(self, region: Region, cheap: list[int], streak: int) -> Choice | None:
        verdicts = {source: vet(self._model, source, streak) for source in cheap}
        for source in cheap:
            if verdicts[source] == "compare" and (comparison := self._comparison(region, source)):
                return comparison
        if trusted := [source for source in cheap if verdicts[source] == "use"]:
            return self._robust_choice(region, trusted)
        if "resting" in verdicts.values():
            return _choice(self._proposer.primary(self._joint, region))
        # Pseudo-observations are only as good as the source behind them.
        self._pseudo_sites = []
        return _choice(self._proposer.primary(self._cautious_believer(), region, track="cautious"))

    def _robust_choice(self, region: Region, cheap: list[int]) -> Choice | None:
        cautious = self._proposer.primary(self._cautious_believer(), region, track="cautious")
        if cautious is None:
            return None
        if not self._gate_is_open(cautious.point):
            probe = self._probe(cautious.point, cheap) if self._method.gate == "probing" else None
            return probe or _choice(cautious)
        bold = self._best_per_cost(region, [0, *cheap], least_information=self._method.c2)
        return _choice(cautious) if bold is None else _choice(bold, pseudo_site=cautious.point)

    def _comparison(self, region: Region, source: int) -> Choice | None:
        """One of the best primary runs again, on a source in doubt. Agreement there is what matters."""
        points = region.admitted(leading_points(self._model, primary_only=True))
        free = [point for point in points if self._proposer.is_free(point, source)]
        return Choice(free[0], source, reasons.COMPARISON) if free else None

    def _gate_is_open(self, point: Floats) -> bool:
        """The joint model is sure of the value at `point`; or, for the probing gate, sure that it is no gain."""
        mean, covariance = self._joint.predict(point[None])
        hopeful = self._goals.optimistic(mean, tuning.HOPE * deviations(covariance))
        ruled_out = self._method.gate == "probing" and not self._joint.beats_front(hopeful)[0]
        return ruled_out or self._is_sure(covariance[0].diagonal())

    def _probe(self, point: Floats, cheap: list[int]) -> Choice | None:
        """The cheapest reading at the cautious track's point that would open the gate, or go far towards it."""
        for source in sorted(cheap, key=lambda source: self._evidence.sources[source].cost):
            _, covariance, shift = self._joint.after_reading(point[None], source)
            variance, removed = covariance[0].diagonal(), shift[0].diagonal()
            telling = self._is_sure(variance - removed) or (removed / variance).max() > tuning.TELLING_SHARE
            if telling and self._proposer.is_free(point, source):
                return Choice(point, source, reasons.PROBE)
        return None

    def _best_per_cost(self, region: Region, sources: list[int], least_information: float = 0) -> Proposal | None:
        def per_cost(proposal: Proposal) -> float:
            return proposal.log_value - np.log(relative_cost(self._evidence, proposal.source))

        ranked = sorted(self._proposer.by_source(self._joint, region, sources), key=per_cost, reverse=True)
        if self._method.source_value != "entropy" or not ranked or ranked[0].source == 0:
            return next(iter(ranked), None)
        # The c2 test is in nats per primary cost, so it applies to entropy alone.
        return next((one for one in ranked if one.source and np.exp(per_cost(one)) >= least_information), None)

    def _is_sure(self, variance: Floats) -> bool:
        return bool((variance[: self._goals.count] <= self._sure_variance).all())

    @cached_property
    def _sure_variance(self) -> Floats:
        """c1 is a share of each objective's range so far, so that units do not matter."""
        seen = np.vstack([self._goals.scores(self._model.recipes.means), self.fitted.glimpsed])
        spans = self._model.spans[self._goals.tasks[: self._goals.count]]
        return (self._method.gate_threshold * np.maximum(spans, np.ptp(seen, axis=0) if len(seen) else 0)) ** 2

    def _cautious_believer(self) -> Believer:
        if self._cautious is None or self._heard[1] != len(self._pseudo_sites):
            surrogate, pseudo = self._model.primary_surrogate, None
            if self._pseudo_sites:
                pseudo = np.array(self._pseudo_sites)
                surrogate = surrogate.condition(pseudo, self._goals.tasks, self._joint.means(pseudo))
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
