"""Plausible truths: joint draws at the runs that matter and at the conditions that could beat them."""

from dataclasses import dataclass

import numpy as np

from hitlbo.acquisition.cells import is_nondominated
from hitlbo.acquisition.eipv import deviations
from hitlbo.arrays import Floats, Indices
from hitlbo.insight.leaders import climb
from hitlbo.model import Model
from hitlbo.policy.belief import Belief

_DRAWS = 100
# Drawing jointly costs the cube of (points x tasks).
_RIVAL_VALUES = 600
_MOST_CONTENDERS = 120


@dataclass(frozen=True)
class Prospects:
    """Draws are scores (draw x point x objective), and minus infinity where a draw breaks a limit."""

    contenders: Indices  # the primary results that may have been among the best when they arrived
    of_contenders: Floats
    rivals: Floats  # points
    of_rivals: Floats
    is_sample: bool  # whether the rivals stand for a continuum, and are not the leaders of a list


def prospects(model: Model) -> Prospects:
    goals = model.goals
    contenders, rivals = _contenders(model), _rivals(model)
    draws = model.draws(np.vstack([model.evidence.points[contenders], rivals]), _DRAWS)
    scores = np.where(goals.within_limits(draws)[..., None], goals.scores(draws), -np.inf)
    return Prospects(
        contenders, scores[:, : len(contenders)], rivals, scores[:, len(contenders) :], model.region.listing is None
    )


def _contenders(model: Model) -> Indices:
    """All results while they are few; then those least dominated by the results before them."""
    if len(model.primary) <= _MOST_CONTENDERS:
        return model.primary
    means = model.means(model.evidence.points[model.primary])
    scores = model.goals.scores(means) - 1e3 * ~model.goals.within_limits(means)[:, None]
    behind = np.array([(scores[:row] - own).min(axis=1).max(initial=-np.inf) for row, own in enumerate(scores)])
    behind[is_nondominated(scores)] -= 1e3
    return model.primary[np.sort(np.argsort(behind)[:_MOST_CONTENDERS])]


def _rivals(model: Model) -> Floats:
    """The optimistic front, and a sample of other points in proportion to their chance of improving."""
    goals, rng = model.goals, model.rng()
    belief, log_values = Belief.of(model.posterior, goals, len(model.evidence.outputs)), []

    def optimistic(points: Floats) -> Floats:
        mean, covariance = model.posterior.predict(model.space.features(points), goals.tasks)
        log_values.append(belief.value_of(mean, covariance))
        return goals.optimistic(mean, deviations(covariance))

    tried, front = climb(model, optimistic)
    most = _RIVAL_VALUES // max(len(goals.tasks), 2)
    # Adding Gumbel noise and taking the top is sampling without replacement.
    priority = np.concatenate(log_values) + rng.gumbel(size=len(tried))
    return np.vstack([rng.permutation(front)[: most // 3], tried[np.argsort(-priority)]])[:most]
