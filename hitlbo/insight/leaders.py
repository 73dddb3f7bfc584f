"""The best recipes so far, how every run stands, and the best recipes that the model can think of."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from hitlbo.arrays import Floats
from hitlbo.insight.estimates import estimates, is_free, recipes
from hitlbo.model import Model

_POOL = 4096
_RADII = (0.2, 0.1, 0.1, 0.05, 0.05, 0.02, 0.01)
_NEIGHBOURS = 256
# A prediction costs the square of the measurements, and hundreds of those already map a continuous region.
_FULL_EFFORT_UP_TO = 300
_LEAST_EFFORT = 0.25
_MOST_RECIPES = 40


def best(model: Model) -> pd.DataFrame:
    """The incumbent: a row for each recipe, with the id of its first run."""
    evidence, tried = model.evidence, model.recipes
    rows = tried.incumbent if len(evidence.primary) else np.empty(0, dtype=np.intp)
    table = estimates(model, tried.points[rows])
    table.insert(0, "id", np.array([evidence.results[row].id for row in tried.first[rows]], dtype=int))
    if len(rows) and (np.bincount(tried.of_primary)[rows] > 1).any():
        for output in evidence.reported(0):
            for part, values in (("average", tried.averages), ("count", tried.counts)):
                if is_free(model, column := f"{evidence.outputs[output].name}_{part}"):
                    table[column] = values[rows, output]
    return table


def standings(model: Model) -> pd.DataFrame:
    """For each primary result: its recipe, as the id of that recipe's first run, and why it may not count."""
    evidence, tried = model.evidence, model.recipes
    ids = np.array([run.id for run in evidence.results], dtype=int)
    return pd.DataFrame(
        {
            "id": ids[evidence.primary],
            "recipe": ids[tried.first][tried.of_primary],
            "allowed": tried.allowed[tried.of_primary],
            "within_limits": tried.within_limits[tried.of_primary] if len(tried.first) else np.empty(0, dtype=bool),
        }
    )


def suspects(model: Model) -> pd.DataFrame:
    evidence, rows = model.evidence, []
    for result, output in np.argwhere(model.fit.suspect) if evidence.results else ():
        source = evidence.source[result]
        standard = model.posterior.mean(model.sites.of_results[[result]], evidence.tasks(source))
        expected = model.outcomes.to_lab(standard, source)[0, output]
        rows.append(
            (evidence.results[result].id, evidence.outputs[output].name, evidence.values[result, output], expected)
        )
    table = pd.DataFrame(rows, columns=["id", "objective", "value", "expected"])
    return table.astype({"id": int, "value": float, "expected": float})


def predicted_best(model: Model) -> pd.DataFrame:
    if len(model.evidence.primary) < 2 or not model.goals.count:
        return recipes(model, model.evidence.points[:0])
    tasks, outputs = model.goals.tasks, len(model.evidence.outputs)

    def attainable(points: Floats) -> Floats:
        standard = np.zeros((len(points), outputs))
        standard[:, tasks] = model.means(points)
        return model.outcomes.to_model(model.outcomes.to_lab(standard))[:, tasks]

    _, front = climb(model, attainable)
    useful = model.goals.of_use(model.means(front))
    front = front[useful] if useful.any() else front
    front = front[np.argsort(-model.means(front)[:, 0])]
    shown = np.linspace(0, len(front) - 1, min(len(front), _MOST_RECIPES)).round().astype(int)
    return recipes(model, front[shown])


def climb(model: Model, values: Callable[[Floats], Floats]) -> tuple[Floats, Floats]:
    """Searches the region for the Pareto front of `values`. Returns the points tried, in turn, and that front."""
    region, rng = model.evidence.region, model.rng()

    def feasible(points: Floats) -> Floats:
        return points[model.feasibility.log_chance(points) > np.log(0.5)]

    effort = np.clip(_FULL_EFFORT_UP_TO / len(model.posterior.data), _LEAST_EFFORT, 1) if region.listing is None else 1
    pool, neighbours = int(effort * _POOL), int(effort * _NEIGHBOURS)
    tried = feasible(np.vstack([region.sample(pool, rng), region.admitted(model.in_present(model.evidence.points))]))
    known = values(tried)
    for radius in _RADII if region.listing is None else ():
        front = tried[model.goals.on_front(known)]
        if len(front):
            centres = front[rng.integers(len(front), size=neighbours)]
            new = feasible(region.around(centres, np.full(neighbours, radius), rng))
            tried, known = np.vstack([tried, new]), np.vstack([known, values(new)])
    return tried, tried[model.goals.on_front(known)]
