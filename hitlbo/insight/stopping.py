"""Go on or stop? The gain to expect from another batch."""

from typing import NamedTuple

import numpy as np

from hitlbo import tuning
from hitlbo.arrays import Floats
from hitlbo.insight import verdicts
from hitlbo.insight.effects import line_at_best
from hitlbo.insight.regret import regrets
from hitlbo.model import Model
from hitlbo.policy import next_points
from hitlbo.policy.prospects import gains_as_shares, prospects_of, runs_enough, share_of_spread

_FEWEST_RESULTS = 3
# `chance` is that of a gain of this share of the spread.
_ANY_GAIN = 0.01
_LARGEST_BATCH = 96


class Outlook(NamedTuple):
    """A row of `Optimizer.outlook`. With several objectives, the gain is in the best value of this one."""

    objective: str
    best: float
    gain: float
    gain_high: float
    chance: float
    verdict: str
    at_edge: list[str]


def outlook(model: Model, n: int = 4) -> list[Outlook]:
    if len(model.evidence.primary) < _FEWEST_RESULTS or not model.goals.count:
        return []
    goals, recipes = model.goals, model.recipes
    outputs, incumbent = goals.tasks[: goals.count], recipes.incumbent
    figures, chances, edges = np.full((4, goals.count), np.nan), None, [list[str]() for _ in outputs]
    if len(incumbent):
        figures[0] = recipes.values[incumbent[recipes.scores[incumbent].argmax(axis=0)], outputs]
    if len(incumbent) and model.evidence.varies.any():
        gains, chances = _gains(model, min(n, _LARGEST_BATCH))
        figures[1] = gains.mean(axis=0)
        figures[2] = np.maximum(np.quantile(gains, 0.95, axis=0), figures[1])
        figures[3] = (gains > _ANY_GAIN * model.outcomes.spreads[outputs]).mean(axis=0)
        edges = [_at_edge(model, output) for output in outputs]
    verdict = verdicts.go_on_or_stop(model, n, chances, list(dict.fromkeys(name for own in edges for name in own)))
    rows = zip(goals.objectives, figures.T.tolist(), edges, strict=True)
    return [Outlook(item.name, *own, verdict, at_edge) for item, own, at_edge in rows]  # type: ignore[call-arg]


def _gains(model: Model, n: int) -> tuple[Floats, verdicts.Chances]:
    """draw x objective, from the runs that `ask` would suggest."""
    pool, points = prospects_of(model), next_points(model, n)
    before = pool.of_incumbent
    gains = _beyond(model, pool.scores_at(points)).max(axis=1, initial=0)
    if model.goals.count > 1 and len(pool.points) and not model.is_steered:
        # A batch mostly fills in the front, so one run is taken to go for this objective alone.
        beyond = _beyond(model, pool.scores)
        gains = np.maximum(gains, beyond[:, beyond.mean(axis=0).argmax(axis=0), np.arange(model.goals.count)])
    regret, left = (draws[:, -1] for draws in regrets(model))
    left = left if model.goals.count > 1 else share_of_spread(model, before[:, 0, 0], regret)
    if model.is_steered:
        steered = prospects_of(model, is_steered=True)
        left = steered.scores.max(axis=(1, 2), initial=0) - steered.of_incumbent.max(axis=(1, 2))
    clear_gain = np.mean(gains_as_shares(model, points)[:, -1] > tuning.CLEAR) if len(points) else 0
    enough = runs_enough(model, points) if len(points) else None
    chances = verdicts.Chances(float(clear_gain), float(np.mean(left > tuning.LITTLE)), enough)
    return np.minimum(gains, _headroom(model)), chances


def _beyond(model: Model, scores: Floats) -> Floats:
    """draw x point x objective: how far each useful point passes the best so far."""
    best = prospects_of(model).of_incumbent.max(axis=1, keepdims=True)
    return np.maximum(scores - best, 0) * model.lab_goals.of_use(scores)[..., None]


def _headroom(model: Model) -> Floats:
    """How far the best in each objective is from its target, or from its end."""
    goals, recipes, direction = model.lab_goals, model.recipes, model.evidence.direction
    ends = np.where(direction > 0, model.outcomes.ends[1], -model.outcomes.ends[0])[goals.tasks[: goals.count]]
    return np.maximum(np.where(np.isnan(goals.targets), ends, 0) - recipes.scores[recipes.incumbent].max(axis=0), 0)


def _at_edge(model: Model, output: int) -> list[str]:
    """The numbers whose last step to an end of the range, where the best recipes lie, surely still gains."""
    space, names = model.space, []
    best = space.unit(model.recipes.points[model.recipes.incumbent])
    for name in model.definition.optimised:
        column = space.column[name]
        if space.is_level[column] or len((line := line_at_best(model, column)).codes) < 2:
            continue
        merit, places = model.evidence.merits(line.values)[..., output], space.axes[column].to_unit(line.codes)
        least = tuning.CLEAR * model.outcomes.spreads[output]
        if model.is_steered:
            merit, least = model.recipes.priorities.steering(model.lab_scores(line.values)), tuning.CLEAR
        for end, inside, place in ((0, 1, 0), (-1, -2, 1)):
            is_there = np.isclose(places[end], place, atol=0.02) and np.median(np.abs(best[:, column] - place)) < 0.1
            slope = (merit[:, end] - merit[:, inside]) / abs(places[end] - places[inside])
            if is_there and np.mean(slope > least) >= tuning.SURE:
                names.append(name)
    return names
