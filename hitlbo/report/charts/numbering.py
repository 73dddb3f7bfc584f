"""Writes each best run's number beside its ring."""

from __future__ import annotations

import numpy as np

from hitlbo.report.charts.axes import Axis
from hitlbo.report.charts.chart import NOTHING, Layer

# Roughly a plot's width and height, and the distance from a ring to its number, in pixels.
_PLOT = np.array([380.0, 210.0])
_OFFSETS = np.array([(1, 1), (-1, 1), (1, -1), (-1, -1), (0, 1.3), (0, -1.3), (1.3, 0), (-1.3, 0)]) * (13, 10)
# Text is wider than it is high, so a gap across counts for less.
_TEXT_SHAPE = np.array([1.6, 1])
_CLEAR = 11
MOST_NUMBERS = 40


def numbered(rings: Layer, x: Axis, y: Axis) -> Layer:
    """Each number goes to the side of its ring that is clearest of other rings and numbers. Crowds go unnumbered."""
    if not 0 < len(rings.ids) <= MOST_NUMBERS:
        return NOTHING
    corner, per_pixel = np.array([x.low, y.low]), np.array([x.high - x.low, y.high - y.low]) / _PLOT
    centres = (np.column_stack([rings.x, rings.y]) - corner) / per_pixel
    taken = centres
    for place, centre in enumerate(centres):
        options = centre + _OFFSETS
        others = np.delete(taken, place, axis=0)
        room = np.linalg.norm((options[:, None] - others) / _TEXT_SHAPE, axis=2).min(axis=1, initial=_CLEAR)
        inside = ((options > 0) & (options < _PLOT)).all(axis=1)
        taken = np.vstack([taken, options[np.argmax(room * inside)]])
    across, up = (taken[len(centres) :] * per_pixel + corner).T
    return Layer("", across, up, texts=tuple(map(str, rings.ids)))
