"""What can be said for and against each reading before any model is fitted.

Doubt is lopsided. A run that reads far too badly is usually a dud, but one hit among zeros is usually the discovery.
"""

from __future__ import annotations

from dataclasses import dataclass, fields

import numpy as np

from hitlbo import tuning
from hitlbo.acquisition.normal import density
from hitlbo.arrays import Floats, Indices, Mask
from hitlbo.model.evidence import Evidence
from hitlbo.model.outcomes import Outcomes

_FEWEST_OTHERS = 6
_SLIPS = np.array([10, 0.1, 0.01, 0.001])
# As shares of the range: how near the worst value a total dud reads, and how near each other two readings agree.
_NEAR_WORST, _AGREEING = 0.05, 0.15
_FULL_PERCENT, _IMPOSSIBLE_PERCENT = 105, 120


@dataclass(frozen=True)
class Clues:
    """An entry for each measurement of one output. Values and densities are in model units."""

    span: Floats  # the range of its source's usual readings
    dud: Floats  # its density if it were a dud and read too low
    stray: Floats  # its density if it had nothing to do with its run, where replicates could show that
    slips: Floats  # measurement x slip: what was meant, if the decimal point slipped
    slip_slopes: Floats
    zero: Floats  # where a reading of zero lies; minus infinity on a log scale
    far: Mask  # further from the others than they are from each other
    tail: Floats  # the density of a far reading, if the others' own tail goes on
    hit: Mask  # a good reading over a background near zero
    believed: Mask

    def take(self, rows: Indices) -> Clues:
        return Clues(*(getattr(self, field.name)[rows] for field in fields(self)))


def beyond_full(values: Floats, unit: str | None) -> Mask:
    """The few values far above 100 among percentages. With no unit, the rest must fill much of 0 to 100."""
    beyond = values > _IMPOSSIBLE_PERCENT
    rest = values[~beyond]
    if not len(rest) or rest.max() > _FULL_PERCENT:
        return beyond & False
    if unit is not None:
        return beyond & (unit == "%" and 3 * beyond.sum() < len(values))
    fills = len(rest) >= _FEWEST_OTHERS and rest.max() > 50 and np.quantile(rest, 0.75) > 25
    return beyond & (fills and beyond.sum() <= max(len(values) // 12, 1))


def far_out(values: Floats, unit: str | None = None) -> tuple[Mask, Floats]:
    """The few values that stand apart at either end, and their density by Hill's estimate of a power-law tail."""
    far, tail = beyond_full(values, unit), np.zeros(len(values))
    for sign in (1, -1):
        rows = np.flatnonzero(~far)
        order = rows[np.argsort(sign * values[rows])]
        heights = sign * (values[order] - values[order[:1]])
        for rest in range(max(len(order) - max(len(order) // 8, 1), _FEWEST_OTHERS), len(order)):
            median = np.median(heights[:rest])
            if heights[rest] > 2 * heights[rest - 1] and median > 0.02 * heights[rest - 1]:
                upper = heights[rest // 2 : rest]
                count, total = len(upper) + 1, np.log(upper / median).sum() + 1
                reach = total + np.log(heights[rest:] / median)
                far[order[rest:]] = True
                tail[order[rest:]] = count / reach * (total / reach) ** count / heights[rest:] / 2
                break
    return far, tail


def far_readings(evidence: Evidence, outcomes: Outcomes) -> tuple[Mask, Floats]:
    """`far_out` on the scale that is modelled, as result x output. The density is per lab unit."""
    far, tail = np.zeros(evidence.values.shape, dtype=bool), np.zeros(evidence.values.shape)
    standard = outcomes.to_model(evidence.values, evidence.source)
    slope = outcomes.slope(evidence.values, evidence.source)
    for source, output in np.ndindex(outcomes.scale.shape):
        at = np.flatnonzero((evidence.source == source) & np.isfinite(standard[:, output])), output
        if outcomes.log[source, output]:
            far[at], tail[at] = far_out(standard[at], unit="log")
            tail[at] *= slope[at]
        else:
            unit = evidence.definition.unit_of(evidence.outputs[output].name, evidence.sources[source].name)
            far[at], tail[at] = far_out(evidence.values[at], unit)
    return far & (evidence.sides == 0) & ~(outcomes.log[evidence.source] & (evidence.values <= 0)), tail


def clues_for(evidence: Evidence, outcomes: Outcomes, output: int, far: Mask, tail: Floats, cleared: Mask) -> Clues:
    """The last three are result x output. `cleared` marks far readings that have been tried and believed."""
    rows = evidence.cells[0][evidence.cells[1] == output]
    item, source, at = evidence.outputs[output], evidence.source[rows], (rows, output)
    lab, far = evidence.values[rows], far[at]
    value, slope = outcomes.to_model(lab, source)[:, output], outcomes.slope(lab, source)[:, output]
    worst, span, background = np.zeros(len(rows)), np.ones(len(rows)), np.zeros(len(rows), dtype=bool)
    for own in (source == index for index in np.unique(source)):
        usual = own & ~far
        # The worst reading is compared with the next worst, or it would always look like a total dud.
        lowest = np.sort(value[own])[:2]
        worst[own], span[own] = np.where(value[own] == lowest[0], lowest[-1], lowest[0]), np.ptp(value[usual]) or 1
        background[own] = lab[usual, output].std() > 0.1 * abs(np.median(lab[usual, output]))
    replicates, agreeing = _replicates(evidence.recipe[rows] * len(evidence.sources) + source, value, span)

    # Only an objective to maximise or minimise has a worst value, and a cheap source may read backwards.
    has_duds = (source == 0) & isinstance(getattr(item, "goal", None), str)
    log = outcomes.log[source, output]
    zero = np.where(log, -np.inf, -outcomes.centre[source, output] / outcomes.scale[source, output])
    total = density(np.minimum(np.abs(value - worst), np.abs(value - zero)) / (_NEAR_WORST * span)) / (
        _NEAR_WORST * span
    )
    good = (value > 0) | ~has_duds
    ceiling = np.isfinite(outcomes.highest[source, output]) | ((item.unit == "%") & (lab[:, output] <= _FULL_PERCENT))
    possible = good & ceiling & (evidence.direction[output] > 0) & (replicates < 3)
    slipped = lab * _SLIPS[:, None, None]
    return Clues(
        span=span,
        dud=has_duds * (tuning.TOTAL_DUDS * total + (1 - tuning.TOTAL_DUDS) / span),
        stray=(replicates >= 3) / span,
        slips=outcomes.to_model(slipped, source)[..., output].T,
        slip_slopes=np.where(log[:, None], 1, _SLIPS) * (lab[:, [output]] != 0),
        zero=zero,
        far=far,
        tail=tail[at] / slope,
        hit=good & background & (replicates < 3) & (~far | (tail[at] > 0)),
        believed=cleared[at] | possible | (agreeing >= np.maximum(replicates / 2, 2)),
    )


def _replicates(group: Indices, value: Floats, span: Floats) -> tuple[Indices, Indices]:
    """For each value, the size of its group, and how many of the group agree with it, itself included."""
    reach = _AGREEING * np.maximum(span, np.abs(value))
    # The groups are laid end to end, so that one sorted search serves them all.
    placed = value + group * 4 * (np.abs(value) + reach).max(initial=0)
    ordered = np.sort(placed)
    agreeing = np.searchsorted(ordered, placed + reach) - np.searchsorted(ordered, placed - reach)
    return np.bincount(group)[group], agreeing
