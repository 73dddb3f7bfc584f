"""Can I believe the model? Each result predicted from all the others."""

import numpy as np
import pandas as pd

from hitlbo.model import Model

_COLUMNS = ["id", "objective", "measured", "predicted", "sd"]
_FEWEST_RESULTS = 3
_FEWEST_FOR_A_VERDICT = 8
_Z_90 = 1.645


def cross_validate(model: Model) -> pd.DataFrame:
    """A run is left out whole, or its other objectives would give it away. Bounds have no value to compare with."""
    evidence, rows = model.evidence, []
    result, output = evidence.cells
    for row in np.intersect1d(model.primary, result) if len(model.primary) >= _FEWEST_RESULTS else ():
        own = np.flatnonzero(result == row)
        mean, covariance = model.posterior.held_out(own)
        for column, estimate, variance in zip(output[own], mean, covariance.diagonal(), strict=True):
            if not evidence.sides[row, column]:
                centre, scale = evidence.centre[0, column], evidence.scale[0, column]
                sd = np.sqrt(variance) * model.widening[column] * abs(scale)
                name, measured = evidence.outputs[column].name, evidence.values[row, column]
                rows.append((evidence.results[row].id, name, measured, centre + scale * estimate, sd))
    return pd.DataFrame(rows, columns=_COLUMNS)


def reliability(model: Model, validated: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for output, item in enumerate(model.evidence.outputs):
        own = validated[validated["objective"] == item.name]
        errors = (own["measured"] - own["predicted"]).to_numpy(float)
        explained = coverage = np.nan
        if own["measured"].nunique() > 1:
            explained = max(1 - np.mean(errors**2) / own["measured"].var(), 0)
            coverage = np.mean(np.abs(errors) <= _Z_90 * own["sd"])
        results = int(model.evidence.counts[0, output])
        rows.append((item.name, results, explained, coverage, _verdict(results, explained)))
    return pd.DataFrame(rows, columns=["objective", "results", "explained", "coverage", "verdict"])


def _verdict(results: int, explained: float) -> str:
    if results < _FEWEST_FOR_A_VERDICT or np.isnan(explained):
        return (
            "Too little is known: there are too few differing results to check the model. Treat predictions as guesses."
        )
    if explained >= 0.7:
        return "Good: the model predicts runs that it has not seen well."
    if explained >= 0.3:
        return "Fair: the model has the main trends, but single predictions can be well off."
    return "Too little is known: the model does little better than the average. Treat predictions as guesses."
