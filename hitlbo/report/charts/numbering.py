"""Writes each best run's number beside its ring. Lengths here are in pixels."""

from __future__ import annotations

import numpy as np

from hitlbo.arrays import Floats
from hitlbo.report.charts.axes import Axis
from hitlbo.report.charts.chart import STYLES, Layer

# The smallest that a plot is drawn. On a larger one, everything only moves further apart.
PLOT = np.array([300.0, 200.0])
DIGIT = np.array([6.5, 9.0])
MOST_NUMBERS = 40
_AMPLE = 10
_SIDES = np.array([(1, 1), (-1, 1), (1, -1), (-1, -1), (0, 1), (0, -1), (1, 0), (-1, 0)])


def numbered(layers: dict[str, Layer], x: Axis, y: Axis) -> Layer:
    """Each number takes the side of its ring with the most room. One that would cover anything is left out."""
    corner, per_pixel = np.array([x.low, y.low]), np.array([x.high - x.low, y.high - y.low]) / PLOT
    marks = {
        role: (np.column_stack([layer.x, layer.y]) - corner) / per_pixel
        for role, layer in layers.items()
        if STYLES[role].kind == "points" and role != "predicted"
    }
    rings = dict(zip(layers["recommended"].ids, marks["recommended"], strict=True))
    if len(layers["best"].ids) <= MOST_NUMBERS:
        rings |= dict(zip(layers["best"].ids, marks["best"], strict=True))
    # Whatever is in the way is a box: its centre, and half its width and height.
    centres = np.vstack(list(marks.values()))
    halves = np.vstack([np.full(own.shape, STYLES[role].radius) for role, own in marks.items()])
    places = {}
    for run_id, ring in rings.items():
        half = DIGIT * (len(str(run_id)), 1) / 2
        if (place := _beside(ring, half, centres, halves)) is not None:
            places[str(run_id)] = place * per_pixel + corner
            centres, halves = np.vstack([centres, place]), np.vstack([halves, half + 1])
    across, up = np.reshape(list(places.values()), (-1, 2)).T
    return Layer("", across, up, texts=tuple(places))


def _beside(ring: Floats, half: Floats, centres: Floats, halves: Floats) -> Floats | None:
    directions = _SIDES / np.linalg.norm(_SIDES, axis=1, keepdims=True)
    options = ring + directions * STYLES["best"].radius + _SIDES * half
    others = ~np.isclose(centres, ring).all(axis=1)
    gaps = (np.abs(options[:, None] - centres[others]) - half - halves[others]).max(axis=2)
    # Of sides with ample room, the diagonal ones come first: the ring's own range runs through the others.
    room = gaps.min(axis=1, initial=_AMPLE) * ((options >= half) & (options <= PLOT - half)).all(axis=1)
    return options[room.argmax()] if room.max() > 0 else None
