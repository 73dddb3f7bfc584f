"""Can I believe the model? Each recipe predicted from all the others."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from hitlbo.arrays import Floats, Indices
from hitlbo.model import Model
from hitlbo.model.outcomes import Z_90
from hitlbo.model.validation import LeftOut, leave_out

_COLUMNS = ["id", "objective", "measured", "predicted", "sd", "low", "high"]
_FEWEST_RESULTS = 3
_FEWEST_FOR_A_VERDICT = 8
_GOOD, _FAIR = 0.7, 0.3
# Results look like noise unless predictions rank them by this many standard errors, or replicates tell them apart.
_BEYOND_LUCK, _LUCK = 1.7, 0.01
# In interquartile ranges from the median. Noise does not reach so far, so such a result is a hit.
_HIT = 4


class Check(NamedTuple):
    """Of one output, on the scale that is modelled, without its suspects."""

    recipes: int
    explained: float
    coverage: float
    looks_like_noise: bool

    @property
    def is_believable(self) -> bool:
        return self.recipes >= _FEWEST_FOR_A_VERDICT and self.explained >= _FAIR


def cross_validate(model: Model) -> pd.DataFrame:
    evidence, tables = model.evidence, []
    for output, item in enumerate(evidence.outputs):
        if (left := _left_out(model, output)) is not None:
            mean, sd = np.zeros((2, len(left.results), len(evidence.outputs)))
            mean[:, output], sd[:, output] = left.mean, left.sd
            ids, estimate = [evidence.results[row].id for row in left.results], model.outcomes.estimate(mean, sd)
            cells = (ids, item.name, evidence.values[left.results, output], *(part[:, output] for part in estimate))
            tables.append(pd.DataFrame(dict(zip(_COLUMNS, cells, strict=True)), index=left.results))
    return (
        pd.concat(tables).sort_index(kind="stable").reset_index(drop=True) if tables else pd.DataFrame(columns=_COLUMNS)
    )


def reliability(model: Model) -> pd.DataFrame:
    evidence, rows = model.evidence, []
    for output in np.flatnonzero(~evidence.is_known).tolist():
        found = check(model, output)
        believable = found.is_believable
        results = int(evidence.counts[0, output])
        rows.append(
            (evidence.outputs[output].name, results, found.explained, found.coverage, _verdict(found), believable)
        )
    return pd.DataFrame(rows, columns=["objective", "results", "explained", "coverage", "verdict", "believable"])


def check(model: Model, output: int) -> Check:
    left = _left_out(model, output)
    if left is None:
        return Check(0, np.nan, np.nan, False)
    believed = ~model.fit.suspect[left.results, output]
    value, errors = left.value[believed], (left.value - left.mean)[believed]
    recipe = np.unique(model.evidence.recipe[left.results[believed]], return_inverse=True)[1]
    if len(np.unique(value)) < 2:
        return Check(len(set(recipe)), np.nan, np.nan, False)
    explained = max(1 - float(np.mean(errors**2) / value.var()), 0)
    low, middle, high = np.quantile(value, [0.25, 0.5, 0.75])
    has_signal = (
        _rank_correlation(value, left.mean[believed]) * np.sqrt(len(set(recipe))) > _BEYOND_LUCK
        or np.abs(value - middle).max() > _HIT * (high - low)
        or _chance_of_such_differences(value, recipe) < _LUCK
    )
    enough = len(set(recipe)) >= _FEWEST_FOR_A_VERDICT or len(value) >= 2 * _FEWEST_FOR_A_VERDICT
    coverage = float(np.mean(np.abs(errors) <= Z_90 * left.sd[believed]))
    return Check(len(set(recipe)), explained, coverage, enough and not has_signal)


def _left_out(model: Model, output: int) -> LeftOut | None:
    evidence, key = model.evidence, f"left out {output}"
    read = evidence.primary[np.isfinite(evidence.values[evidence.primary, output])]
    if len(read) < _FEWEST_RESULTS or len(set(evidence.recipe[read])) < 2:
        return None
    if key not in model.remembered:
        model.remembered[key] = leave_out(model, output)
    return model.remembered[key]


def _rank_correlation(left: Floats, right: Floats) -> float:
    return float(np.corrcoef(pd.Series(left).rank(), right.argsort().argsort())[0, 1])


def _chance_of_such_differences(values: Floats, recipe: Indices) -> float:
    """Between recipes, if they were all alike: a one-way analysis of variance. It is 1 without replicates."""
    counts = np.bincount(recipe)
    averages = (np.bincount(recipe, values) / counts)[recipe]
    between, within = len(counts) - 1, len(values) - len(counts)
    if not between or not within:
        return 1.0
    scatter = max(((values - averages) ** 2).sum() / within, 1e-12)
    return float(fdtrc(between, within, ((averages - values.mean()) ** 2).sum() / between / scatter))


def _verdict(found: Check) -> str:
    if found.looks_like_noise:
        return "Too little is known: nothing seems to matter so far, and the differences may be only noise."
    if found.recipes < _FEWEST_FOR_A_VERDICT or np.isnan(found.explained):
        return (
            "Too little is known: there are too few differing results to check the model. Treat predictions as guesses."
        )
    if found.explained >= _GOOD:
        return "Good: the model predicts recipes that it has not seen well."
    if found.explained >= _FAIR:
        return "Fair: the model has the main trends, but single predictions can be well off."
    return "Too little is known: the model does little better than the average. Treat predictions as guesses."
