"""What matters: each parameter's share of the variation."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from hitlbo.arrays import Floats
from hitlbo.insight.curves import FEWEST_RESULTS, with_settings
from hitlbo.insight.validation import check
from hitlbo.model import Model
from hitlbo.model.validation import alternatives

_COLUMNS = ["objective", "parameter", "importance", "importance_low", "importance_high", "verdict"]
_SAMPLES = 256
_ONLY_TASK = np.zeros(1, dtype=np.intp)
# As parts of an equal share: a parameter surely above the first matters, and one surely below the second does not.
_MATTERS, _NEGLIGIBLE = 0.25, 0.25
_FEWEST_TO_RULE_OUT = 3  # results for each parameter


def importance(model: Model) -> pd.DataFrame:
    """Total effects (Jansen 1999): how much the predicted value moves when one parameter alone is drawn afresh.

    The share is the average, and the range the spread, over the fits that the results allow.
    """
    evidence, rows = model.evidence, []
    if len(evidence.primary) < FEWEST_RESULTS:
        return pd.DataFrame(columns=_COLUMNS)
    design, names = _design(model), list(model.space.column)
    sites, untested = model.sites(design), np.ptp(evidence.points, axis=0) == 0
    untested |= len(model.recipes.points) < FEWEST_RESULTS
    for output in model.goals.tasks.tolist():
        if evidence.is_known[output]:
            # A column of the candidates has no value off their rows.
            if np.isnan(evidence.known_values(design)[:, evidence.is_known[:output].sum()]).any():
                continue
            fits: list[Callable[[Floats], Floats]] = [partial(model.posterior.mean, tasks=np.array([output]))]
        else:
            fits = [partial(posterior.mean, tasks=_ONLY_TASK) for posterior in alternatives(model, output)]
        shares = np.array([_shares(mean(sites).reshape(len(names) + 1, _SAMPLES)) for mean in fits])
        mean, (low, high) = shares.mean(axis=0), np.quantile(shares, [0.05, 0.95], axis=0)
        low, high = np.minimum(low, mean), np.maximum(high, mean)
        if not evidence.is_known[output]:
            low, high = np.where(untested, 0, low), np.where(untested & model.space.is_setting, 1, high)
        enough = evidence.is_known[output] or evidence.counts[0, output] >= _FEWEST_TO_RULE_OUT * len(names)
        verdicts = [_verdict(*ends, len(names), enough) for ends in zip(low, high, strict=True)]
        if not evidence.is_known[output] and (not evidence.varies[output] or check(model, output).looks_like_noise):
            mean, low, verdicts = 0 * mean, 0 * low, ["Nothing seems to matter so far."] * len(names)
        rows += [(evidence.outputs[output].name, *row) for row in zip(names, mean, low, high, verdicts, strict=True)]
    return pd.DataFrame(rows, columns=_COLUMNS)


def _design(model: Model) -> Floats:
    """A sample of the region, and then that sample again with each parameter in turn drawn afresh."""
    evidence, rng = model.evidence, model.rng()
    sample = np.vstack([evidence.region.sample(_SAMPLES, rng), evidence.points[:1]])
    points = sample[np.arange(_SAMPLES) % len(sample)]
    contexts = ~model.space.is_setting
    points[:, contexts] = rng.choice(evidence.points, _SAMPLES)[:, contexts]
    others = rng.permutation(points)
    changed = [with_settings(model, points, {column: others[:, column]}) for column in range(points.shape[1])]
    return np.vstack([points, *changed])


def _shares(values: Floats) -> Floats:
    moves = ((values[1:] - values[0]) ** 2).mean(axis=1) + 1e-20
    return moves / moves.sum()


def _verdict(low: float, high: float, parameters: int, enough: bool) -> str:
    if low * parameters > _MATTERS:
        return "Matters."
    return "Matters little, within its range." if enough and high * parameters < _NEGLIGIBLE else "Too early to tell."
