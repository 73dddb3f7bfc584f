"""Can I believe the model? Each recipe predicted from all the others."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from hitlbo.arrays import Indices
from hitlbo.insight import noise
from hitlbo.model import Model

_COLUMNS = ["id", "objective", "measured", "predicted", "sd", "low", "high"]
_FEWEST_RESULTS = 3
_FEWEST_FOR_A_VERDICT = 8
_GOOD, _FAIR = 0.7, 0.3


class Reliability(NamedTuple):
    """A row of `Optimizer.reliability`: on the scale that is modelled, and without the suspects."""

    objective: str
    results: int
    explained: float
    coverage: float
    verdict: str
    believable: bool


def cross_validate(model: Model) -> pd.DataFrame:
    evidence = model.evidence
    checked = sorted((result, output) for output in range(len(evidence.outputs)) for result in _checked(model, output))
    rows = [
        (
            evidence.results[at[0]].id,
            evidence.outputs[at[1]].name,
            evidence.values[at],
            *(p[at] for p in model.left_out),
        )
        for at in checked
    ]
    return pd.DataFrame(rows, columns=_COLUMNS)


def reliability(model: Model) -> list[Reliability]:
    return [
        _reliability(model, output)
        for output in np.flatnonzero(~model.evidence.is_known & ~model.evidence.is_formula).tolist()
    ]


def _checked(model: Model, output: int) -> Indices:
    """The primary results but the bounds, which have no value."""
    evidence = model.evidence
    read = np.flatnonzero(evidence.modelled[:, output] & (evidence.source == 0))
    enough = len(read) >= _FEWEST_RESULTS and len(set(evidence.recipe[read])) > 1
    return read[(evidence.sides[read, output] == 0) & enough]


def _reliability(model: Model, output: int) -> Reliability:
    evidence, rows = model.evidence, _checked(model, output)
    explained, coverage, is_noise = np.nan, np.nan, False
    rows = rows[~model.suspect[rows, output]] if len(rows) else rows
    if len(np.unique(values := evidence.values[rows, output])) > 1:
        left = model.left_out
        measured, predicted = (
            model.outcomes.to_model(table[rows])[:, output] for table in (evidence.values, left.mean)
        )
        if evidence.is_graded[output]:
            measured, predicted = values, left.mean[rows, output]
        explained = max(1 - float(np.mean((measured - predicted) ** 2) / measured.var()), 0)
        coverage = float(np.mean((left.low[rows, output] <= values) & (values <= left.high[rows, output])))
        coverage = np.nan if evidence.is_graded[output] else coverage
        is_noise = noise.looks_like_noise(model)[output]
    if len(set(evidence.recipe[rows])) < _FEWEST_FOR_A_VERDICT:
        verdict = _verdict(np.nan, is_noise)
    else:
        verdict = _verdict(explained, is_noise)
    name, results = evidence.outputs[output].name, int(evidence.counts[0, output])
    return Reliability(name, results, explained, coverage, verdict, verdict.startswith(("Good", "Fair")))


def _verdict(explained: float, is_noise: bool) -> str:
    if is_noise:
        return "Too little is known: nothing seems to matter so far, and the differences may be only noise."
    if np.isnan(explained):
        return (
            "Too little is known: there are too few differing results to check the model. Treat predictions as guesses."
        )
    if explained >= _GOOD:
        return "Good: the model predicts recipes that it has not seen well."
    if explained >= _FAIR:
        return "Fair: the model has the main trends, but single predictions can be well off."
    return "Too little is known: the model does little better than the average. Treat predictions as guesses."
