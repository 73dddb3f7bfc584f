"""What had been achieved after each result, and how much was still to be had. Scores here are in lab units."""

import numpy as np
import pandas as pd

from hitlbo.acquisition.cells import is_nondominated, pareto_volume
from hitlbo.arrays import Floats, Indices
from hitlbo.insight.draws import at_most
from hitlbo.model import Model
from hitlbo.policy.prospects import prospects_of

_FEWEST_RESULTS = 2
_VALUES = ["achieved", *(f"{name}{end}" for name in ("regret", "regret_share") for end in ("", "_low", "_high"))]


def progress(model: Model) -> pd.DataFrame:
    """In hindsight: today's model judges the incumbent of each earlier state, and how far it was from the best."""
    finished = [run for run in model.runs if run.has_result and not run.blank]
    table = pd.DataFrame(
        {
            "id": np.array([run.id for run in finished], dtype=int),
            "source": [run.source for run in finished],
            "cost": np.cumsum([run.cost for run in finished], dtype=float).round(9),
        }
    )
    values = np.full((len(finished), len(_VALUES)), np.nan)
    evidence, recipes = model.evidence, model.recipes
    if len(evidence.primary) and 0 < model.goals.count == len(evidence.objectives) and recipes.eligible.any():
        row_of = {run.id: row for row, run in enumerate(finished)}
        steps = _steps(model)
        rows = np.array([row_of[evidence.results[first].id] for first in recipes.first[steps]])
        values[rows, 0] = _achieved(model, steps)
        # With equal results, such as all zeros, there is no scale on which to guess.
        if len(evidence.primary) >= _FEWEST_RESULTS and evidence.varies.any():
            values[rows, 1:] = np.vstack([at_most(draws) for draws in regrets(model)]).T
    return pd.concat([table, pd.DataFrame(values, columns=_VALUES).ffill()], axis=1)


def regrets(model: Model) -> tuple[Floats, Floats]:
    """draw x step: the regret, and its share of what is possible."""
    if "regrets" not in model.remembered:
        pool = prospects_of(model)
        rays, tried = pool.rays, pool.scores_at(model.recipes.points[_steps(model)], is_proven=True)
        reached = np.stack([rays.reach(tried, ray) for ray in range(len(rays))], axis=-1)
        furthest = np.maximum(rays.furthest(pool.scores), reached.max(axis=1))[:, None]
        best = rays.volume(furthest)
        if model.goals.count == 1:
            regret = rays.unit * (furthest - reached)[..., 0]
        else:
            regret = best - rays.volume(np.maximum.accumulate(reached, axis=1))
        model.remembered["regrets"] = regret, np.minimum(regret / np.where(best > 0, best, np.inf), 1)
    return model.remembered["regrets"]


def _steps(model: Model) -> Indices:
    """The recipes that no earlier one beats."""
    rows = np.flatnonzero(model.recipes.eligible)
    scores, front, steps = model.goals.scores(model.recipes.means), rows[:0], []
    for row in rows:
        if not (scores[front] >= scores[row]).all(axis=1).any():
            front = np.append(front[(scores[front] > scores[row]).any(axis=1)], row)
            steps.append(row)
    return np.array(steps)


def _achieved(model: Model, steps: Indices) -> Floats:
    """After each step: the best value, or the Pareto volume."""
    recipes = model.recipes
    scores = recipes.scores[steps]
    if model.goals.count == 1:
        # Values shown as measured may be a hair out of order, and the curve must end at the incumbent.
        ahead = np.minimum.accumulate(scores[::-1, 0])[::-1]
        return recipes.values[steps[[np.flatnonzero(scores[:, 0] == score)[0] for score in ahead]], 0]
    front, volumes = scores[:0], []
    for new in scores:
        front = np.vstack([front, new])
        front = front[is_nondominated(front)]
        volumes.append(pareto_volume(front, recipes.reference))
    return np.array(volumes)
