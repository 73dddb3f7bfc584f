"""What earlier campaigns teach. Each is fitted alone, and its centred mean becomes a basis function of this campaign.

The means are kept at a few hundred anchors and interpolated between them, so the cost of a suggestion does not grow
with the earlier results.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from hitlbo import gp
from hitlbo.arrays import Floats, Indices
from hitlbo.model.evidence import Evidence
from hitlbo.problem.earlier import Earlier
from hitlbo.problem.runs import Conditions, Run
from hitlbo.space import Space

# Fits an evidence, and gives its mean (point x output, in model units) as a function of points.
MeanOf = Callable[[Evidence], Callable[[Floats], Floats]]

_RANDOM_ANCHORS, _BEST_ANCHORS = 208, 48
_FEWEST_READINGS = 2
_WEIGHTS = (0.15, 0.5, 1.5)
_JITTER = 1e-3


@dataclass(frozen=True)
class Summary:
    """A lesson is one output of one earlier campaign. This outlives the space, which changes as runs come in."""

    anchors: list[Conditions]
    campaigns: list[str]  # of each lesson
    outputs: Indices  # of each lesson
    readings: list[int]  # of each lesson
    values: Floats  # anchor x lesson
    interpolations: dict[bytes, tuple[float, Floats]] = field(default_factory=dict)  # by the anchors' features


class Lessons:
    def __init__(self, summary: Summary, space: Space, contexts: Conditions) -> None:
        self.summary, self.outputs, self._space = summary, summary.outputs, space
        self.anchors = space.points([anchor | contexts for anchor in summary.anchors])

    def at(self, settings: Floats) -> Floats:
        """site x lesson, from the features of the settings."""
        anchors, weight, coefficients = self._interpolation
        return self._kernel(settings, anchors, weight) @ coefficients

    @cached_property
    def _interpolation(self) -> tuple[Floats, float, Floats]:
        """The anchors' features, and the length scale and coefficients that best predict each anchor from the rest."""
        anchors, tried = self._space.setting_features(self.anchors), []
        if (key := anchors.tobytes()) not in self.summary.interpolations:
            for weight in _WEIGHTS:
                inverse = np.linalg.inv(self._kernel(anchors, anchors, weight) + _JITTER * np.eye(len(anchors)))
                coefficients = inverse @ self.summary.values
                tried.append((((coefficients.T / inverse.diagonal()) ** 2).sum(), weight, coefficients))
            self.summary.interpolations[key] = min(tried, key=lambda one: one[0])[1:]
        return anchors, *self.summary.interpolations[key]

    def _kernel(self, left: Floats, right: Floats, weight: float) -> Floats:
        structure, trend = self._structure, self._structure.trend
        weights, variances = (part[0, 0] for part in structure.unpack(np.zeros((1, structure.size)))[:2])
        additive = trend.value(variances / variances.sum(), trend.effects(left), trend.effects(right))
        return structure.local.value(weight * weights, left, right) + additive

    @cached_property
    def _structure(self) -> gp.Structure:
        return gp.Structure(gp.Features.of(self._space.feature_shares))


def summarise(own: Evidence, earlier: Sequence[Earlier], mean_of: MeanOf) -> Summary:
    definition, space = own.definition, own.space
    unknown = dict.fromkeys(definition.parameter)
    campaigns = [[_completed(run, unknown) for run in one.runs if run.counts] for one in earlier]
    sample = own.region.sample(_RANDOM_ANCHORS, np.random.default_rng(0))
    best = [row for runs in campaigns for row in _best(own, runs, _BEST_ANCHORS // len(campaigns))]
    points = np.vstack([sample, own.region.admitted(space.points(best))])
    anchors = [space.conditions(point) | dict.fromkeys(own.contexts) for point in points]
    lessons = []
    for campaign, runs in zip(earlier, campaigns, strict=True):
        evidence = Evidence(definition, runs, extra=anchors)
        taught = np.flatnonzero(evidence.varies & (evidence.counts[0] >= _FEWEST_READINGS))
        if len(taught) and len(sample):
            means = mean_of(evidence)(_as_they_ran(evidence, anchors))
            means -= means[: len(sample)].mean(axis=0)
            lessons += [(campaign.name, own, int(evidence.counts[0, own]), means[:, own]) for own in taught]
    names, outputs, readings, values = map(list, zip(*lessons, strict=True)) if lessons else ([], [], [], [])
    return Summary(anchors, names, np.array(outputs, dtype=np.intp), readings, np.transpose(values))


def _completed(run: Run, unknown: Conditions) -> Run:
    return replace(run, conditions=unknown | run.conditions, pseudo_site=None)


def _best(own: Evidence, runs: Sequence[Run], count: int) -> list[Conditions]:
    """The leading runs in each objective, so that no peak falls between the anchors."""
    rows = [(run, run.conditions | own.contexts) for run in runs]
    rows = [(run, conditions) for run, conditions in rows if own.space.knows([conditions])]
    best = []
    for item, direction in zip(own.objectives, own.direction, strict=False):
        scored = [(-direction * run.readings[item.name].value, row) for run, row in rows if item.name in run.readings]
        best += [row for _, row in sorted(scored, key=lambda pair: pair[0])[: max(count // len(own.objectives), 1)]]
    return best


def _as_they_ran(evidence: Evidence, anchors: list[Conditions]) -> Floats:
    """A setting that the earlier campaign never varied keeps its value there: nothing is known of its effect."""
    points = evidence.space.points([anchor | evidence.contexts for anchor in anchors])
    return np.where(np.ptp(evidence.points, axis=0) == 0, evidence.points[0], points)
