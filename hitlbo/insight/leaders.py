"""The best runs so far, and the best recipes that the model can think of."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from hitlbo.arrays import Floats, Indices
from hitlbo.model import Model

_POOL = 4096
_RADII = (0.2, 0.1, 0.1, 0.05, 0.05, 0.02, 0.01)
_NEIGHBOURS = 256
# A prediction costs the square of the measurements, and hundreds of those already map a continuous region.
_FULL_EFFORT_UP_TO = 300
_LEAST_EFFORT = 0.25
_MOST_RECIPES = 40


def best_results(model: Model) -> Indices:
    """Which of the evidence's results are best by the model's mean. A reading outside a limit rules its run out."""
    evidence, goals = model.evidence, model.goals
    if not goals.count:
        return np.empty(0, dtype=np.intp)
    means = model.means(evidence.points[model.primary])
    measured = evidence.standardise(evidence.values[model.primary])[:, goals.tasks]
    allowed = goals.within_limits(np.where(np.isnan(measured), means, measured))
    return model.primary[allowed][goals.on_front(means[allowed])]


def best(model: Model) -> pd.DataFrame:
    rows = best_results(model)
    table = model.predictions(model.evidence.points[rows])
    table.insert(0, "id", np.array([model.evidence.results[row].id for row in rows], dtype=int))
    return table


def predicted_best(model: Model) -> pd.DataFrame:
    if not model.goals.count or len(model.primary) < 2:
        return model.recipes(model.evidence.points[:0])
    _, front = climb(model, lambda points: model.goals.attainable(model.means(points)))
    useful = model.goals.of_use(model.means(front))
    front = front[useful] if useful.any() else front
    front = front[np.argsort(-model.means(front)[:, 0])]
    shown = np.linspace(0, len(front) - 1, min(len(front), _MOST_RECIPES)).round().astype(int)
    return model.recipes(front[shown])


def climb(model: Model, values: Callable[[Floats], Floats]) -> tuple[Floats, Floats]:
    """Searches the region for the Pareto front of `values`. Returns the points tried, in turn, and that front."""
    region, rng = model.region, model.rng()
    effort = np.clip(_FULL_EFFORT_UP_TO / len(model.posterior.data), _LEAST_EFFORT, 1) if region.listing is None else 1
    pool, neighbours = int(effort * _POOL), int(effort * _NEIGHBOURS)
    tried = model.viable(np.vstack([region.sample(pool, rng), region.admitted(model.evidence.points)]))
    known = values(tried)
    for radius in _RADII if region.listing is None else ():
        front = tried[model.goals.on_front(known)]
        if len(front):
            centres = front[rng.integers(len(front), size=neighbours)]
            new = model.viable(region.around(centres, np.full(neighbours, radius), rng))
            tried, known = np.vstack([tried, new]), np.vstack([known, values(new)])
    return tried, tried[model.goals.on_front(known)]
