"""Robust multi-fidelity optimisation (Mikkola, Martinelli, Filstroff and Kaski 2023).

Two beliefs run side by side. The joint one has every measurement. The cautious one (the paper's pseudo-single-fidelity
track) has the primary's results and pseudo-observations: the joint model's means at the runs that it gave up for a
cheap one. A cheap run is allowed only when the joint model is sure of the run that the cautious track wants next.
"""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from hitlbo import gp
from hitlbo.acquisition.eipv import deviations
from hitlbo.arrays import Floats, Indices
from hitlbo.model import Evidence, Goals
from hitlbo.policy import reasons
from hitlbo.policy.belief import Belief
from hitlbo.policy.plan import Choice
from hitlbo.policy.proposals import Proposal, Proposer, leading_points
from hitlbo.policy.vetting import vet
from hitlbo.space import Region

# However cheap a source is, the person's time is not free, and only primary results count in the end.
_LONGEST_CHEAP_STREAK = 15
# A run is ruled out when it would be no gain even this many standard deviations better than predicted.
_HOPE = 1.5
# A probe is worth making when it removes this share of the primary's variance.
_TELLING_SHARE = 0.4
# A primary run's gain lasts only until a better one, while what a cheap run teaches keeps paying.
_PATIENCE = 3.0


class Tracks:
    def __init__(self, evidence: Evidence, proposer: Proposer, tick: Callable[[], None]) -> None:
        self._evidence, self._proposer, self._tick = evidence, proposer, tick
        self._method, self._space, self._goals = evidence.definition.method, evidence.space, Goals(evidence)
        self._fitted = self._belief(evidence.fit(tick, primary_only=len(evidence.sources) == 1))
        self.joint = self._fitted
        self._cautious: Belief | None = None
        self._planned: list[Floats] = []  # primary runs that the cautious track has yet to hear of
        given_up = [run.pseudo_site for run in (*evidence.results, *evidence.awaited) if run.pseudo_site]
        self._pseudo_sites = list(self._space.points(given_up))
        for index, source in enumerate(evidence.sources):
            awaited = [run.conditions for run in evidence.awaited if run.source == source.name]
            self._expect(self._space.points(awaited), index)

    def add(self, choice: Choice) -> None:
        self._expect(choice.point[None], choice.source)
        if choice.pseudo_site is not None:
            self._pseudo_sites.append(choice.pseudo_site)

    def predicted(self, points: Floats, source: int) -> list[dict[str, tuple[float, float]]]:
        """What each run should read on its source, noise included, for the outputs that have readings there."""
        evidence, posterior, tasks = self._evidence, self._fitted.posterior, self._evidence.tasks(source)
        mean, covariance = posterior.predict(self._space.features(points), tasks)
        sd = np.sqrt(covariance.diagonal(axis1=1, axis2=2) + posterior.hyper.noise[tasks])
        known = [
            (index, item.name) for index, item in enumerate(evidence.outputs) if evidence.counts[source, index] > 2
        ]
        rows = zip(evidence.in_lab_units(mean, source), sd * np.abs(evidence.scale[source]), strict=True)
        return [{name: (float(means[i]), float(sds[i])) for i, name in known} for means, sds in rows]

    def choose(self, region: Region, sources: Sequence[int], cheap_streak: int) -> Choice | None:
        """The next run, on one of `sources`."""
        usable = [source for source in sources if source and self._evidence.counts[source].any()]
        if 0 not in sources:
            return self._choice(self._best_per_cost(region, usable or list(sources)))
        if not usable or cheap_streak >= _LONGEST_CHEAP_STREAK:
            return self._choice(self._proposer.primary(self.joint, region))
        if self._method.gate == "off":
            return self._choice(self._best_per_cost(region, [0, *usable]))
        if self._method.gate == "published":
            return self._robust_choice(region, usable)
        return self._vetted_choice(region, usable, cheap_streak)

    def _vetted_choice(self, region: Region, cheap: list[int], streak: int) -> Choice | None:
        sample = self._proposer.sample(region)
        verdicts = {source: vet(self._evidence, self._fitted.posterior, sample, source, streak) for source in cheap}
        for source in cheap:
            if verdicts[source] == "compare" and (comparison := self._comparison(region, source)):
                return comparison
        if trusted := [source for source in cheap if verdicts[source] == "use"]:
            return self._robust_choice(region, trusted)
        if "resting" in verdicts.values():
            return self._choice(self._proposer.primary(self.joint, region))
        # Pseudo-observations are only as good as the source behind them.
        self._pseudo_sites = []
        return self._choice(self._proposer.primary(self._cautious_belief(), region, track="cautious"))

    def _robust_choice(self, region: Region, cheap: list[int]) -> Choice | None:
        cautious = self._proposer.primary(self._cautious_belief(), region, track="cautious")
        if cautious is None:
            return None
        if not self._gate_is_open(cautious.point):
            probe = self._probe(cautious.point, cheap) if self._method.gate == "probing" else None
            return probe or self._choice(cautious)
        bold = self._best_per_cost(region, [0, *cheap], least_information=self._method.c2)
        if bold is None:
            return self._choice(cautious)
        return self._choice(bold, pseudo_site=cautious.point)

    def _comparison(self, region: Region, source: int) -> Choice | None:
        """One of the best primary runs again, on a source in doubt. Agreement there is what matters."""
        points = region.admitted(leading_points(self._evidence, self.joint, primary_only=True))
        free = [point for point in points if self._proposer.is_free(point, source)]
        return Choice(free[0], source, reasons.COMPARISON) if free else None

    def _gate_is_open(self, point: Floats) -> bool:
        """The joint model is sure of the value at `point`; or, for the probing gate, sure that it is no gain."""
        mean, covariance = self.joint.posterior.predict(self._space.features(point[None]), self._goals.tasks)
        hopeful = self._goals.optimistic(mean, _HOPE * deviations(covariance))
        ruled_out = self._method.gate == "probing" and not self.joint.beats_front(hopeful)[0]
        return ruled_out or self._is_sure(covariance[0].diagonal())

    def _probe(self, point: Floats, cheap: list[int]) -> Choice | None:
        """The cheapest reading at the cautious track's point that would open the gate, or go far towards it."""
        for source in sorted(cheap, key=lambda source: self._evidence.sources[source].cost):
            _, sd, shift = self.joint.after_reading(self._space.features(point[None]), self._read_on(source))
            removed = shift[0].diagonal()
            telling = self._is_sure(sd[0] ** 2 - removed) or (removed / sd[0] ** 2).max() > _TELLING_SHARE
            if telling and self._proposer.is_free(point, source):
                return Choice(point, source, reasons.PROBE)
        return None

    def _best_per_cost(self, region: Region, sources: list[int], least_information: float = 0) -> Proposal | None:
        proposals = self._proposer.by_source(self.joint, region, {source: self._read_on(source) for source in sources})
        costs = [source.cost / self._evidence.sources[0].cost for source in self._evidence.sources]
        prices = np.log([_PATIENCE if self._method.gate == "probing" else 1, *costs[1:]])
        ranked = sorted(proposals, key=lambda proposal: prices[proposal.source] - proposal.log_value)
        if self._method.source_value != "entropy" or not ranked or ranked[0].source == 0:
            return next(iter(ranked), None)
        # The c2 test is in nats per primary cost, so it applies to entropy alone.
        return next(
            (p for p in ranked if p.source and np.exp(p.log_value) / costs[p.source] >= least_information), None
        )

    def _is_sure(self, variance: Floats) -> bool:
        return bool((variance[: self._goals.count] <= self._sure_variance).all())

    @cached_property
    def _sure_variance(self) -> Floats:
        """c1 is a share of each objective's observed range, so that units do not matter."""
        observed = self._evidence.standardise(self._evidence.values[self._evidence.source == 0])
        observed = observed[:, self._goals.tasks[: self._goals.count]]
        observed = np.vstack([observed, self._fitted.other_means[:, : self._goals.count]])
        return (self._method.gate_threshold * (np.nanmax(observed, axis=0) - np.nanmin(observed, axis=0))) ** 2

    def _cautious_belief(self) -> Belief:
        if self._cautious is None:
            self._cautious = self._belief(self._evidence.fit(self._tick, primary_only=True))
        if self._pseudo_sites:
            sites, tasks = self._space.features(np.array(self._pseudo_sites)), self._goals.tasks
            pseudo = gp.Measurements.on_grid(sites, tasks, self.joint.posterior.mean(sites, tasks))
            self._proposer.give_up(np.array(self._pseudo_sites))
            self._cautious, self._pseudo_sites = self._belief(self._cautious.posterior.condition(pseudo)), []
        if self._planned:
            sites = self._space.features(np.vstack(self._planned))
            self._cautious, self._planned = self._cautious.expecting(sites, self._goals.tasks, on_primary=True), []
        return self._cautious

    def _expect(self, points: Floats, source: int) -> None:
        if len(points):
            self.joint = self.joint.expecting(self._space.features(points), self._read_on(source), source == 0)
            self._planned += [points] if source == 0 else []

    def _read_on(self, source: int) -> Indices:
        return self._evidence.reported(source) if source else self._goals.tasks

    def _belief(self, posterior: gp.Posterior) -> Belief:
        return Belief.of(posterior, self._goals, len(self._evidence.outputs))

    def _choice(self, proposal: Proposal | None, pseudo_site: Floats | None = None) -> Choice | None:
        if proposal is None:
            return None
        if proposal.source:
            return Choice(proposal.point, proposal.source, reasons.CHEAP, pseudo_site)
        why = reasons.for_primary(self._evidence, self._fitted, self._space.features(proposal.point[None]))
        return Choice(proposal.point, 0, why, pseudo_site)
