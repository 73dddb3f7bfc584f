"""Is a cheap source worth it? How closely it follows the primary."""

import numpy as np
import pandas as pd

from hitlbo.arrays import Floats
from hitlbo.insight.fitted import Fitted

_COLUMNS = ["source", "objective", "correlation", "correlation_low", "correlation_high", "readings", "cost", "verdict"]
_COMPARED = ["id", "source", "objective", "reading", "primary", "measured"]
_FEWEST_READINGS = 3
_SITES = 100
_DRAWS = 32
# Readings at different conditions are compared only through the model, so they count for less than a pair.
_UNPAIRED_WEIGHT = 0.5
_Z_90 = 1.645


def trust(fitted: Fitted) -> pd.DataFrame:
    evidence, rows = fitted.evidence, []
    for index, source in enumerate(evidence.sources[1:], start=1):
        cost = sum(run.cost for run in evidence.runs if run.source == source.name and run.status != "pending")
        for output in evidence.reported(index) % len(evidence.outputs):
            interval = _correlation(fitted, index, output)
            name, readings = evidence.outputs[output].name, evidence.counts[index, output]
            rows.append((source.name, name, *interval, readings, round(cost, 9), _verdict(*interval)))
    return pd.DataFrame(rows, columns=_COLUMNS)


def compare_sources(fitted: Fitted) -> pd.DataFrame:
    evidence, rows = fitted.evidence, []
    cheap = np.flatnonzero(evidence.source > 0)
    predicted = fitted.predictions(evidence.points[cheap])
    for output in fitted.goals.tasks:
        name, measured = evidence.outputs[output].name, _primary_at_same_site(fitted, output)
        for row, estimate in zip(cheap, predicted[f"{name}_mean"], strict=True):
            run, is_measured = evidence.results[row], bool(np.isfinite(measured[row]))
            if name in run.readings:
                primary = measured[row] if is_measured else estimate
                rows.append((run.id, run.source, name, run.readings[name].value, primary, is_measured))
    return pd.DataFrame(rows, columns=_COMPARED)


def _primary_at_same_site(fitted: Fitted, output: int) -> Floats:
    """For each result, the mean primary reading under the same settings, or NaN."""
    evidence = fitted.evidence
    primary = pd.Series(np.where(evidence.source == 0, evidence.values[:, output], np.nan))
    return primary.groupby(fitted.space.keys(evidence.points)).transform("mean").to_numpy()


def _correlation(fitted: Fitted, source: int, output: int) -> tuple[float, float, float]:
    """Between the source's readings and the primary's true values, across the ranges. With its 90% interval."""
    evidence, rng = fitted.evidence, fitted.rng()
    fewest = evidence.counts[[0, source], output].min()
    if fewest < _FEWEST_READINGS:
        return np.nan, np.nan, np.nan
    tasks = np.array([output, evidence.tasks(source)[output]])
    points = np.vstack([fitted.region.sample(_SITES, rng), evidence.points[:_FEWEST_READINGS]])
    draws = fitted.posterior.sample(fitted.space.features(points), tasks, _DRAWS, rng)
    draws[..., 1] += np.sqrt(fitted.posterior.hyper.noise[tasks[1]]) * rng.standard_normal(draws.shape[:2])
    estimate = float(np.median([np.corrcoef(draw.T)[0, 1] for draw in draws]))
    read = (evidence.source == source) & np.isfinite(evidence.values[:, output])
    pairs = min(np.isfinite(_primary_at_same_site(fitted, output)[read]).sum(), fewest)
    # Fisher's transformation: artanh(r) has a standard error of 1 / sqrt(n - 3).
    reach = _Z_90 / np.sqrt(max(pairs + _UNPAIRED_WEIGHT * (fewest - pairs) - 3, 0.1))
    centre = np.arctanh(np.clip(estimate, -0.9999, 0.9999))
    return float(np.tanh(centre)), float(np.tanh(centre - reach)), float(np.tanh(centre + reach))


def _verdict(correlation: float, low: float, high: float) -> str:
    if np.isnan(correlation):
        return (
            f"Too early to tell: it takes at least {_FEWEST_READINGS} readings from this source and from the primary."
        )
    surely, at_best = max(low, -high), max(high, -low)
    if surely > 0.2 and abs(correlation) >= 0.7:
        direction = "follows the primary source" if correlation > 0 else "mirrors the primary source (high means low)"
        return f"Useful: it {direction} closely, so it can save full runs."
    if surely > 0:
        return "Of some use: it follows the primary source only loosely."
    if at_best < 0.75:
        return "Not useful: it shows no clear link to the primary source."
    return "Too early to tell: the readings so far fit both a useful source and a useless one."
