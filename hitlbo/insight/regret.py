"""What had been achieved after each result, and how much was still to be had. Scores here are in lab units."""

import numpy as np
import pandas as pd

from hitlbo.acquisition.cells import pareto_volume, pareto_volumes
from hitlbo.arrays import Floats
from hitlbo.insight.prospects import Prospects, prospects
from hitlbo.model import Model

_FEWEST_RESULTS = 2
# A Pareto volume for every draw after every result is too slow, so only the largest steps are worked out.
_MOST_STEPS = 24
_THINNING = 3
_QUANTILES = {"": 0.5, "_low": 0.05, "_high": 0.95}
_VALUES = ["achieved", *(f"{name}{end}" for name in ("regret", "regret_share") for end in _QUANTILES)]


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
    if len(evidence.primary) and model.goals.count == len(evidence.objectives):
        row_of = {run.id: row for row, run in enumerate(finished)}
        rows = np.array([row_of[evidence.results[first].id] for first in recipes.first])
        values[rows, 0] = _achieved(model)
        # With equal results, such as all zeros, there is no scale on which to guess.
        if len(evidence.primary) >= _FEWEST_RESULTS and evidence.varies.any() and recipes.eligible.any():
            draws = prospects(model)
            values[rows[draws.tried], 1:] = _regret(draws, volume_reference(model), _worst(model))
    return pd.concat([table, pd.DataFrame(values, columns=_VALUES).ffill()], axis=1)


def lab_scores(model: Model) -> Floats:
    """recipe x objective."""
    return model.lab_goals.scores((model.recipes.values * model.evidence.direction)[:, model.goals.tasks])


def volume_reference(model: Model) -> Floats:
    """One reference for the whole curve."""
    scores, eligible = lab_scores(model), model.recipes.eligible
    spread = np.nanstd(scores, axis=0)
    return model.lab_goals.reference(scores[eligible] if eligible.any() else scores, unit=np.where(spread, spread, 1))


def _worst(model: Model) -> Floats:
    return np.nanmin(lab_scores(model), axis=0)


def _achieved(model: Model) -> Floats:
    """After each recipe. NaN until one is eligible."""
    recipes = model.recipes
    scores = np.where(recipes.eligible[:, None], lab_scores(model), -np.inf)
    if model.goals.count > 1:
        achieved = _running_volume(scores, volume_reference(model))
    else:
        # Values shown as measured may be a hair out of order, and the curve must end at the incumbent.
        ahead = scores[:, 0] > scores[recipes.incumbent, 0].max(initial=-np.inf)
        shown = np.where(ahead, recipes.incumbent.max(initial=0), np.arange(len(scores)))
        record = np.maximum.accumulate(scores[shown, 0])
        achieved = recipes.values[shown[np.searchsorted(record, record)], 0]
    return np.where(np.logical_or.accumulate(recipes.eligible), achieved, np.nan)


def _regret(draws: Prospects, reference: Floats, worst: Floats) -> Floats:
    """recipe x the quantiles of the regret and of its share. NaN where it is all but the same as in the row before."""
    everything = np.concatenate([draws.of_tried, draws.of_untried], axis=1)
    quantiles = np.full((len(draws.tried), 2 * len(_QUANTILES)), np.nan)
    if len(reference) == 1:
        steps = np.arange(len(draws.tried))
        reached = np.maximum.accumulate(draws.of_tried[..., 0], axis=1) - worst
        best = everything.max(axis=1) - worst
    else:
        kept = slice(None, None, _THINNING)
        everything, tried = everything[kept], draws.of_tried[kept]
        gains = np.diff(_running_volume(np.median(tried, axis=0), reference), prepend=0)
        gains[[0, -1]] = np.inf
        steps = np.sort(np.argsort(-gains, kind="stable")[:_MOST_STEPS])
        reached = np.column_stack([pareto_volumes(tried[:, : step + 1], reference) for step in steps])
        # A finite sample leaves gaps in a front, which halve as it doubles: as much is missing as its other half added.
        thinned = np.concatenate([tried, draws.of_untried[kept, ::2]], axis=1)
        whole, half = (pareto_volumes(sample, reference)[:, None] for sample in (everything, thinned))
        best = whole + (whole - half) * draws.is_sample
    regret = np.maximum(best - reached, 0)
    share = np.minimum(regret / np.where(best > 0, best, np.inf), 1)
    quantiles[steps] = np.vstack([np.quantile(one, list(_QUANTILES.values()), axis=0) for one in (regret, share)]).T
    return quantiles


def _running_volume(scores: Floats, reference: Floats) -> Floats:
    """The Pareto volume of the first row, the first two, and so on."""
    volumes = np.zeros(len(scores))
    front = reference[None]
    for row in np.flatnonzero((scores > reference).all(axis=1)):
        if not (front >= scores[row]).all(axis=1).any():
            front = np.vstack([front[(front > scores[row]).any(axis=1)], scores[row]])
            volumes[row:] = pareto_volume(front, reference)
    return volumes
