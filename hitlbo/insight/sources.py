"""Is a cheap source worth it? How closely it follows the primary."""

import numpy as np
import pandas as pd

from hitlbo.model import Model
from hitlbo.model.agreement import FEWEST_READINGS, Agreement, agreement, primary_at_same_settings

_COLUMNS = ["source", "objective", "correlation", "correlation_low", "correlation_high", "readings", "cost", "verdict"]
_COMPARED = ["id", "source", "objective", "reading", "primary", "measured"]
_SITES = 256
_Z_90 = 1.645


def trust(model: Model) -> pd.DataFrame:
    evidence, rows = model.evidence, []
    points = model.region.sample(_SITES, model.rng())
    for index, source in enumerate(evidence.sources[1:], start=1):
        cost = sum(run.cost for run in evidence.runs if run.source == source.name and run.status != "pending")
        for output in evidence.reported(index) % len(evidence.outputs):
            name, readings = evidence.outputs[output].name, evidence.counts[index, output]
            found = agreement(evidence, model.posterior, points, index, output) if readings else Agreement(np.nan, 0)
            interval = (found.correlation, *found.interval(_Z_90))
            rows.append((source.name, name, *interval, readings, round(cost, 9), _verdict(found)))
    return pd.DataFrame(rows, columns=_COLUMNS)


def compare_sources(model: Model) -> pd.DataFrame:
    evidence, rows = model.evidence, []
    cheap = np.flatnonzero(evidence.source > 0)
    predicted = model.predictions(evidence.points[cheap])
    for output in model.goals.tasks.tolist():
        name, measured = evidence.outputs[output].name, primary_at_same_settings(evidence, output)
        for row, estimate in zip(cheap, predicted[f"{name}_mean"], strict=True):
            run, is_measured = evidence.results[row], bool(np.isfinite(measured[row]))
            if name in run.readings:
                primary = measured[row] if is_measured else estimate
                rows.append((run.id, run.source, name, run.readings[name].value, primary, is_measured))
    return pd.DataFrame(rows, columns=_COMPARED)


def _verdict(found: Agreement) -> str:
    correlation = found.correlation
    if np.isnan(correlation):
        return f"Too early to tell: it takes at least {FEWEST_READINGS} readings from this source and from the primary."
    surely, at_best = found.strength(_Z_90)
    if surely > 0.2 and abs(correlation) >= 0.7:
        direction = "follows the primary source" if correlation > 0 else "mirrors the primary source (high means low)"
        return f"Useful: it {direction} closely, so it can save full runs."
    if surely > 0.2:
        return "Of some use: it follows the primary source only loosely."
    if at_best < 0.75:
        return "Not useful: it shows no clear link to the primary source."
    return "Too early to tell: the readings so far fit both a useful source and a useless one."
