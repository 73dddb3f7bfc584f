"""Plausible truths: joint draws at the recipes that matter and at the untried conditions that could beat them."""

from dataclasses import dataclass

import numpy as np

from hitlbo.acquisition.cells import is_nondominated
from hitlbo.acquisition.eipv import deviations
from hitlbo.arrays import Floats, Indices
from hitlbo.insight.leaders import climb
from hitlbo.model import Model
from hitlbo.policy.score import Believer

_DRAWS = 200
# Drawing jointly costs the cube of (points x tasks).
_UNTRIED_VALUES = 600
_MOST_TRIED = 120


@dataclass(frozen=True)
class Prospects:
    """Draws are scores in lab units (draw x point x objective), and minus infinity where a draw breaks a limit."""

    tried: Indices  # the eligible recipes that may have been among the best when they arrived
    of_tried: Floats
    untried: Floats  # points
    of_untried: Floats
    is_sample: bool  # whether the untried points stand for a continuum, and are not the leaders of a list


def prospects(model: Model) -> Prospects:
    if "prospects" not in model.remembered:
        goals, tried, untried = model.lab_goals, _tried(model), _untried(model)
        draws = model.sample(np.vstack([model.recipes.points[tried], untried]), _DRAWS)
        draws = (draws * model.evidence.direction)[..., goals.tasks]
        within = goals.within_limits(draws)
        within[:, : len(tried)] = True
        of_tried, of_untried = np.hsplit(np.where(within[..., None], goals.scores(draws), -np.inf), [len(tried)])
        model.remembered["prospects"] = Prospects(
            tried, of_tried, untried, of_untried, model.evidence.region.listing is None
        )
    return model.remembered["prospects"]


def _tried(model: Model) -> Indices:
    """All while they are few; then those least dominated by the recipes before them."""
    rows = np.flatnonzero(model.recipes.eligible)
    if len(rows) <= _MOST_TRIED:
        return rows
    scores = model.goals.scores(model.recipes.means[rows])
    behind = np.array([(scores[:row] - own).min(axis=1).max(initial=-np.inf) for row, own in enumerate(scores)])
    behind[is_nondominated(scores)] -= 1e3
    return rows[np.sort(np.argsort(behind)[:_MOST_TRIED])]


def _untried(model: Model) -> Floats:
    """The optimistic front, and a sample of other points in proportion to their chance of improving."""
    goals, rng, believer, log_values = model.goals, model.rng(), Believer.of(model), []

    def optimistic(points: Floats) -> Floats:
        mean, covariance = believer.predict(points)
        log_values.append(believer.value_of(points, mean, covariance))
        return goals.optimistic(mean, deviations(covariance))

    searched, front = climb(model, optimistic)
    most = _UNTRIED_VALUES // max(len(goals.tasks), 2)
    # Adding Gumbel noise and taking the top is sampling without replacement.
    priority = np.concatenate(log_values) + rng.gumbel(size=len(searched))
    points = np.vstack([rng.permutation(front)[: most // 3], searched[np.argsort(-priority)]])
    keys = model.space.keys(points)
    first = np.sort(np.unique(keys, return_index=True)[1])
    return points[first[~np.isin(keys[first], model.space.keys(model.recipes.points))]][:most]
