"""What is known beforehand. Each earlier campaign and each belief becomes a basis function of this campaign: a lesson.

An earlier campaign is fitted alone. Its means are kept at a few hundred anchors and interpolated between them, so the
cost of a suggestion does not grow with its results. A belief is a score that is highest where the best is expected.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hitlbo import gp, tuning
from hitlbo.arrays import Floats, Indices
from hitlbo.model.evidence import Evidence
from hitlbo.problem.beliefs import Expectation, Expectations
from hitlbo.problem.earlier import Earlier
from hitlbo.problem.runs import Conditions, Run
from hitlbo.space import Space
from hitlbo.space.axes import Axis, LevelAxis

# Fits an evidence, and gives its mean (point x output, in model units) as a function of points.
MeanOf = Callable[[Evidence], Callable[[Floats], Floats]]

_RANDOM_ANCHORS, _BEST_ANCHORS = 208, 48
_FEWEST_READINGS = 2
_WEIGHTS = (0.15, 0.5, 1.5)
_JITTER = 1e-3


class Lesson(NamedTuple):
    """Of one output. A belief `expects`, and an earlier campaign has `readings`."""

    name: str
    output: int
    readings: int
    expects: Expectations
    sign: float = 1  # -1 where the belief expects less of the output, in the model's units


@dataclass(frozen=True)
class Digest:
    """This outlives the space, which changes as runs come in."""

    anchors: list[Conditions]
    lessons: list[Lesson]
    values: Floats  # anchor x lesson. For a belief, before it is standardised
    interpolations: dict[bytes, tuple[float, Floats]] = field(default_factory=dict)  # by the anchors' features


class Lessons:
    def __init__(self, digest: Digest, space: Space, contexts: Conditions) -> None:
        self._digest, self._space, self.each = digest, space, digest.lessons
        self.outputs: Indices = np.array([lesson.output for lesson in digest.lessons], dtype=np.intp)
        self.signs = np.array([lesson.sign for lesson in digest.lessons])
        self.is_belief = np.array([bool(lesson.expects) for lesson in digest.lessons])
        self.anchors = space.points([anchor | contexts for anchor in digest.anchors])

    def at(self, points: Floats) -> Floats:
        """point x lesson, centred."""
        values = np.zeros((len(points), len(self.each)))
        if not self.is_belief.all():
            anchors, weight, coefficients = self._interpolation
            values = self._kernel(self._space.setting_features(points), anchors, weight) @ coefficients
        for place in np.flatnonzero(self.is_belief):
            usual = self._digest.values[:_RANDOM_ANCHORS, place]
            values[:, place] = (_believed(self._space, points, self.each[place].expects) - usual.mean()) / usual.std()
        return values * self.signs

    @cached_property
    def at_anchors(self) -> Floats:
        return self.at(self.anchors)

    @cached_property
    def _interpolation(self) -> tuple[Floats, float, Floats]:
        """The anchors' features, and the length scale and coefficients that best predict each anchor from the rest."""
        anchors, tried = self._space.setting_features(self.anchors), []
        if (key := anchors.tobytes()) not in self._digest.interpolations:
            for weight in _WEIGHTS:
                inverse = np.linalg.inv(self._kernel(anchors, anchors, weight) + _JITTER * np.eye(len(anchors)))
                coefficients = inverse @ (self._digest.values * ~self.is_belief)
                tried.append((((coefficients.T / inverse.diagonal()) ** 2).sum(), weight, coefficients))
            self._digest.interpolations[key] = min(tried, key=lambda one: one[0])[1:]
        return anchors, *self._digest.interpolations[key]

    def _kernel(self, left: Floats, right: Floats, weight: float) -> Floats:
        structure, trend = self._structure, self._structure.trend
        typical = structure.unpack(np.zeros((1, structure.size)))
        weights, variances = typical.weights[0, 0], typical.variances[0, 0]
        additive = trend.value(variances / variances.sum(), trend.effects(left), trend.effects(right))
        return structure.local.value(weight * weights, left, right) + additive

    @cached_property
    def _structure(self) -> gp.Structure:
        return gp.Structure(gp.Features.of(self._space.feature_shares))


def digest(own: Evidence, earlier: Sequence[Earlier], mean_of: MeanOf) -> Digest:
    definition, space = own.definition, own.space
    unknown = dict.fromkeys(definition.parameter)
    campaigns = [[_completed(run, unknown) for run in one.runs if run.counts] for one in earlier]
    sample = own.region.sample(_RANDOM_ANCHORS, np.random.default_rng(0))
    best = [row for runs in campaigns for row in _best(own, runs, _BEST_ANCHORS // len(campaigns))]
    points = np.vstack([sample, own.region.admitted(space.points(best))])
    anchors = [space.conditions(point) | dict.fromkeys(own.contexts) for point in points]
    taught: list[tuple[Lesson, Floats]] = []
    for one, runs in zip(earlier, campaigns, strict=True) if len(sample) else ():
        if one.expects:
            scores = _believed(space, points, one.expects)
            about = _outputs_of_belief(own, one.objective) if scores[: len(sample)].std() > 1e-9 else {}
            taught += [(Lesson(one.name, output, 0, one.expects, sign), scores) for output, sign in about.items()]
            continue
        evidence = Evidence(definition, runs, extra=anchors)
        if len(outputs := np.flatnonzero(evidence.varies & (evidence.modelled.sum(axis=0) >= _FEWEST_READINGS))):
            means = mean_of(evidence)(_as_they_ran(evidence, anchors))
            means -= means[: len(sample)].mean(axis=0)
            taught += [(Lesson(one.name, at, int(evidence.counts[0, at]), {}), means[:, at]) for at in outputs.tolist()]
    return Digest(anchors, [lesson for lesson, _ in taught], np.transpose([values for _, values in taught]))


def _outputs_of_belief(evidence: Evidence, objective: str | None) -> dict[int, float]:
    """The measured results behind the goals that it is about, each with its lesson's sign.

    With a target, more or less of them says nothing. Where no goal needs measuring, the best lies where the limits
    leave most room, so it is about those that have one side.
    """
    names, needed_by = [item.name for item in evidence.outputs], evidence.definition.needed_by
    goals = [item for item in evidence.objectives if objective in (None, item.name) and isinstance(item.goal, str)]
    if not evidence.is_known[: len(evidence.objectives)].all():
        return dict.fromkeys(sorted({names.index(name) for goal in goals for name in needed_by(goal.name)[:1]}), 1)
    sides = 1.0 * np.isfinite(evidence.declared("lower")) - np.isfinite(evidence.declared("upper"))
    return {
        output: sides[output] for output in np.flatnonzero(sides * ~evidence.is_known * ~evidence.is_formula).tolist()
    }


def _believed(space: Space, points: Floats, expects: Expectations) -> Floats:
    """From 0 to 1: the average over the parameters of how well each fits what is expected of it."""
    fits = [
        _fit(space.axes[column], points[:, column], own)
        for name, own in expects.items()
        for column in [space.column[name]]
    ]
    return np.mean(fits, axis=0)


def _fit(axis: Axis, codes: Floats, expected: Expectation) -> Floats:
    if isinstance(axis, LevelAxis):
        return np.isin(codes, axis.code(list(expected))).astype(float)
    places = axis.to_unit(codes).clip(0, 1)
    if isinstance(expected, str):
        return places if expected == "more" else 1 - places
    ranges = [expected] if isinstance(expected, tuple) else [(value, value) for value in expected]
    low, high = axis.to_unit(np.clip(ranges, axis.low, axis.high)).T
    width = np.hypot((high - low) / 2, tuning.BELIEF_BLUR)
    return np.exp(-(((places[:, None] - (low + high) / 2) / width) ** 2) / 2).max(axis=1)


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
