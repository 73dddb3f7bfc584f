"""The best runs so far, and the best recipes that the model can think of."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from hitlbo.arrays import Floats, Indices
from hitlbo.insight.fitted import Fitted

_POOL = 4096
_RADII = (0.2, 0.1, 0.1, 0.05, 0.05, 0.02, 0.01)
_NEIGHBOURS = 256
# A prediction costs the square of the measurements, and hundreds of those already map a continuous region.
_FULL_EFFORT_UP_TO = 300
_LEAST_EFFORT = 0.25
_MOST_RECIPES = 40


def best_results(fitted: Fitted) -> Indices:
    """Which of the evidence's results are best by the model's mean. A reading outside a limit rules its run out."""
    evidence, goals = fitted.evidence, fitted.goals
    if not goals.count:
        return np.empty(0, dtype=np.intp)
    means = fitted.means(evidence.points[fitted.primary])
    measured = evidence.standardise(evidence.values[fitted.primary])[:, goals.tasks]
    allowed = goals.within_limits(np.where(np.isnan(measured), means, measured))
    return fitted.primary[allowed][goals.on_front(means[allowed])]


def best(fitted: Fitted) -> pd.DataFrame:
    rows = best_results(fitted)
    table = fitted.predictions(fitted.evidence.points[rows])
    table.insert(0, "id", np.array([fitted.evidence.results[row].id for row in rows], dtype=int))
    return table


def predicted_best(fitted: Fitted) -> pd.DataFrame:
    if not fitted.goals.count or len(fitted.primary) < 2:
        return fitted.recipes(fitted.evidence.points[:0])
    _, front = climb(fitted, lambda points: fitted.goals.attainable(fitted.means(points)))
    useful = fitted.goals.of_use(fitted.means(front))
    front = front[useful] if useful.any() else front
    front = front[np.argsort(-fitted.means(front)[:, 0])]
    shown = np.linspace(0, len(front) - 1, min(len(front), _MOST_RECIPES)).round().astype(int)
    return fitted.recipes(front[shown])


def climb(fitted: Fitted, values: Callable[[Floats], Floats]) -> tuple[Floats, Floats]:
    """Searches the region for the Pareto front of `values`. Returns the points tried, in turn, and that front."""
    region, rng = fitted.region, fitted.rng()
    effort = np.clip(_FULL_EFFORT_UP_TO / len(fitted.posterior.data), _LEAST_EFFORT, 1) if region.listing is None else 1
    pool, neighbours = int(effort * _POOL), int(effort * _NEIGHBOURS)
    tried = fitted.viable(np.vstack([region.sample(pool, rng), region.admitted(fitted.evidence.points)]))
    known = values(tried)
    for radius in _RADII if region.listing is None else ():
        front = tried[fitted.goals.on_front(known)]
        if len(front):
            centres = front[rng.integers(len(front), size=neighbours)]
            new = fitted.viable(region.around(centres, np.full(neighbours, radius), rng))
            tried, known = np.vstack([tried, new]), np.vstack([known, values(new)])
    return tried, tried[fitted.goals.on_front(known)]
