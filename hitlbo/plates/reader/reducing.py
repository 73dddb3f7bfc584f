"""A curve to one number."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

REDUCTIONS = {
    "slope": "the steepest slope, per minute",
    "last": "the last reading",
    "max": "the highest reading",
    "area": "the area under the curve",
}
HOW_TO_REDUCE = 'Curves need reduce="slope", "last", "max" or "area".'
# With fewer readings than this, noise cannot be told from the bend of a curve.
_FEWEST_TO_SMOOTH = 6
# A stretch is judged by its slope less this many standard errors, so that noise alone does not make the steepest.
# There are hundreds of stretches to a curve. At 3, one simulated growth curve in twenty came out 70% too steep.
_STANDARD_ERRORS = 5
# The median size of a third difference of unit noise: sqrt(1 + 9 + 9 + 1) times the normal's upper quartile.
_THIRD_DIFFERENCE = 20**0.5 * 0.6745


class Reduced(NamedTuple):
    """For each well: the number, NaN if there is none, and the indices of the first and last times that it rests on."""

    values: Floats
    first: NDArray[np.intp]
    last: NDArray[np.intp]


def reduced(how: str, minutes: Floats, curves: Floats) -> Reduced:
    """`curves` is well x time, with NaN where there is no reading."""
    is_read, wells = np.isfinite(curves), np.arange(len(curves))
    first, last = is_read.argmax(axis=1), curves.shape[1] - 1 - is_read[:, ::-1].argmax(axis=1)
    if how == "slope":
        return _steepest(minutes, curves)
    if how == "area":
        areas = [_area(minutes[read], curve[read]) for curve, read in zip(curves, is_read, strict=True)]
        return Reduced(np.array(areas), first, last)
    at = last if how == "last" else np.where(is_read, curves, -np.inf).argmax(axis=1)
    return Reduced(curves[wells, at], at, at)


def _area(minutes: Floats, curve: Floats) -> float:
    return float(np.diff(minutes) @ (curve[1:] + curve[:-1]) / 2) if len(curve) > 1 else np.nan


def _steepest(minutes: Floats, curves: Floats) -> Reduced:
    """The least-squares slope of the stretch, of any length, that is most surely steep.

    A clean curve gives that of two neighbouring readings, and a noisy one that of as many as it takes.
    """
    count, wells = curves.shape[1], np.arange(len(curves))
    noise = np.zeros(len(curves))
    if count >= _FEWEST_TO_SMOOTH:
        noise, curves = _noise(curves), _without_spikes(curves)
    is_read = np.isfinite(curves)
    x, y = np.where(is_read, minutes - minutes.mean(), 0), np.where(is_read, curves, 0)
    y -= is_read * (y.sum(axis=1) / np.maximum(is_read.sum(axis=1), 1))[:, None]
    totals = np.pad(np.cumsum([is_read, x, y, x * x, x * y], axis=2), ((0, 0), (0, 0), (1, 0)))
    best = Reduced(np.full(len(curves), np.nan), np.zeros_like(wells), np.zeros_like(wells))
    highest = np.full(len(curves), -np.inf)
    for length in np.unique(np.geomspace(2, count, 20).round().astype(int)):
        n, sx, sy, sxx, sxy = totals[:, :, length:] - totals[:, :, :-length]
        with np.errstate(divide="ignore", invalid="ignore"):
            spread = sxx - sx * sx / n
            slopes = (sxy - sx * sy / n) / spread
            scores = np.where(n > 1.5, np.abs(slopes) - _STANDARD_ERRORS * noise[:, None] / np.sqrt(spread), -np.inf)
        start = np.nan_to_num(scores, nan=-np.inf, neginf=-np.inf).argmax(axis=1)
        better = scores[wells, start] > highest
        highest[better], best.values[better] = scores[wells, start][better], slopes[wells, start][better]
        best.first[better], best.last[better] = start[better], start[better] + length - 1
    return best


def _noise(curves: Floats) -> Floats:
    """Each curve's scatter, from third differences, which a smooth bend hardly moves. Rounding is noise too."""
    readings = curves[np.isfinite(curves)]
    digits = next((n for n in range(7) if np.allclose(readings, readings.round(n), rtol=1e-12, atol=0)), 0)
    rounding = 10.0**-digits / 12**0.5 if digits else 0
    thirds = np.ma.masked_invalid(np.abs(np.diff(curves, 3, axis=1)))
    return np.maximum(np.ma.median(thirds, axis=1).filled(0) / _THIRD_DIFFERENCE, rounding)


def _without_spikes(curves: Floats) -> Floats:
    """A running median of three leaves a rise or a fall as it is, and takes out one bubble."""
    middle = np.median(sliding_window_view(curves, 3, axis=1), axis=2)
    return np.column_stack([curves[:, 0], np.where(np.isnan(middle), curves[:, 1:-1], middle), curves[:, -1]])
