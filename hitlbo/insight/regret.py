"""What had been achieved after each result, and how much was still to be had."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from hitlbo.acquisition.cells import pareto_volume, pareto_volumes
from hitlbo.arrays import Floats, Indices
from hitlbo.insight.prospects import Prospects
from hitlbo.model import Model
from hitlbo.problem.runs import Run

_FEWEST_RESULTS = 2
# A Pareto volume for every draw after every result is too slow, so only the largest steps are worked out.
_MOST_STEPS = 24
_VALUES = ["achieved", "regret", "regret_low", "regret_high"]


def progress(model: Model, runs: Sequence[Run], prospects: Callable[[], Prospects]) -> pd.DataFrame:
    """The regret is estimated in hindsight: today's model judges how far each earlier state was from the best."""
    finished = [run for run in runs if run.status not in ("pending", "cancelled")]
    table = pd.DataFrame(
        {
            "id": np.array([run.id for run in finished], dtype=int),
            "source": [run.source for run in finished],
            "cost": np.cumsum([run.cost for run in finished], dtype=float).round(9),
        }
    )
    values = np.full((len(finished), len(_VALUES)), np.nan)
    evidence, goals = model.evidence, model.goals
    if goals.count == len(evidence.objectives):
        row_of = {run.id: row for row, run in enumerate(finished)}
        rows = np.array([row_of[run.id] for run in evidence.results])
        scores = _measured_scores(model)
        reference = volume_reference(model)
        values[rows[model.primary], 0] = _achieved(model, scores, reference)
        if len(model.primary) >= _FEWEST_RESULTS:
            draws = prospects()
            values[rows[draws.contenders], 1:] = (
                _regret(draws, reference) * np.abs(evidence.scale[0, : goals.count]).prod()
            )
    return pd.concat([table, pd.DataFrame(values, columns=_VALUES).ffill()], axis=1)


def volume_reference(model: Model) -> Floats:
    """One reference for the whole curve."""
    scores = _measured_scores(model)
    complete = scores[np.isfinite(scores).all(axis=1)]
    if not len(complete):
        complete = model.goals.scores(model.means(model.evidence.points[model.primary]))
    return model.goals.reference(complete)


def _measured_scores(model: Model) -> Floats:
    """Of each primary result. Minus infinity for a reading that is missing, out of limits, or only "worse than"."""
    evidence, goals = model.evidence, model.goals
    values = evidence.standardise(evidence.values[model.primary])[:, goals.tasks]
    flattering = (evidence.sides[model.primary] * np.sign(evidence.scale[0]))[:, goals.tasks[: goals.count]] < 0
    counted = goals.within_limits(values)[:, None] & ~flattering & np.isfinite(goals.scores(values))
    return np.where(counted, goals.scores(values), -np.inf)


def _achieved(model: Model, scores: Floats, reference: Floats) -> Floats:
    evidence = model.evidence
    if len(reference) > 1:
        return _running_volume(scores, reference) * np.abs(evidence.scale[0, : len(reference)]).prod()
    leader = _running_leader(scores[:, 0])
    return np.where(np.isfinite(scores[leader, 0]), evidence.values[model.primary[leader], 0], np.nan)


def _regret(draws: Prospects, reference: Floats) -> Floats:
    """contender x (median, 5%, 95%). NaN where it is all but the same as in the row before."""
    everything = np.concatenate([draws.of_contenders, draws.of_rivals], axis=1)
    quantiles = np.full((len(draws.contenders), 3), np.nan)
    if len(reference) == 1:
        # Until a run is within the limits, the worst value stands for what has been achieved.
        worst = everything[np.isfinite(everything)].min(initial=0)
        steps = np.arange(len(draws.contenders))
        reached = np.maximum.accumulate(draws.of_contenders[..., 0], axis=1).clip(worst)
        best = everything.max(axis=1).clip(worst)
    else:
        gains = np.diff(_running_volume(np.median(draws.of_contenders, axis=0), reference), prepend=0)
        gains[[0, -1]] = np.inf
        steps = np.sort(np.argsort(-gains, kind="stable")[:_MOST_STEPS])
        reached = np.column_stack([pareto_volumes(draws.of_contenders[:, : step + 1], reference) for step in steps])
        # A finite sample leaves gaps in a front, which halve as it doubles: as much is missing as its other half added.
        thinned = np.concatenate([draws.of_contenders, draws.of_rivals[:, ::2]], axis=1)
        whole, half = (pareto_volumes(sample, reference)[:, None] for sample in (everything, thinned))
        best = whole + (whole - half) * draws.is_sample
    quantiles[steps] = np.quantile(np.maximum(best - reached, 0), [0.5, 0.05, 0.95], axis=0).T
    return quantiles


def _running_leader(scores: Floats) -> Indices:
    record = np.maximum.accumulate(scores)
    return np.searchsorted(record, record)


def _running_volume(scores: Floats, reference: Floats) -> Floats:
    """The Pareto volume of the first row, the first two, and so on."""
    volumes = np.zeros(len(scores))
    front = reference[None]
    for row in np.flatnonzero((scores > reference).all(axis=1)):
        if not (front >= scores[row]).all(axis=1).any():
            front = np.vstack([front[(front > scores[row]).any(axis=1)], scores[row]])
            volumes[row:] = pareto_volume(front, reference)
    return volumes
