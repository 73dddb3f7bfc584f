"""What each lot, day, plate or batch added to the results."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from hitlbo.arrays import Floats
from hitlbo.insight.curves import FEWEST_RESULTS, anchor_for
from hitlbo.insight.draws import likely
from hitlbo.model import Model

# A shift is worth a word from this share of the spread.
_NOTICEABLE = 0.02


class Shift(NamedTuple):
    """A row of `Optimizer.shifts`, at the best recipe, and from the average of that context's values."""

    context: str
    value: Any
    objective: str
    shift: float
    shift_low: float
    shift_high: float
    is_clear: bool  # surely not zero, and large enough to move a quoted value


def shifts(model: Model) -> list[Shift]:
    evidence, rows = model.evidence, []
    if len(evidence.primary) < FEWEST_RESULTS:
        return []
    for context, values, draws in _by_context(model):
        middle, low, high = likely(draws - draws.mean(axis=1, keepdims=True))
        is_clear = (low * high > 0) & (np.abs(middle) > _NOTICEABLE * model.outcomes.spreads)
        for output in np.flatnonzero(evidence.counts[0] * evidence.is_informed):
            figures = zip(values, *(table[:, output].tolist() for table in (middle, low, high, is_clear)), strict=True)
            rows += [Shift(context, value, evidence.outputs[output].name, *rest) for value, *rest in figures]
    return rows


def _by_context(model: Model) -> Iterator[tuple[str, list[Any], Floats]]:
    """Each context's name and values, and draws of the best recipe under each (draw x value x output)."""
    anchor, evidence, sites = anchor_for(model, []), model.evidence, model.sites
    for column, codes in sites.shifting_values.items():
        points, axis = np.tile(anchor, (len(codes), 1)), model.space.axes[column]
        points[:, column] = codes
        if len(codes) > 1:
            yield axis.name, [axis.value(code) for code in codes], model.sample(points)
    if names := sites.block_names:
        kind = "plate" if any(run.well for run in evidence.results) else "batch"
        draws = model.sample(np.tile(anchor, (len(names), 1)), np.arange(float(len(names))))
        yield kind, [name or None for name in names], draws
