"""The Pareto front, and the region beyond it as disjoint boxes."""

from __future__ import annotations

from dataclasses import dataclass

import moocore
import numpy as np

from hitlbo.arrays import Floats, Indices, Mask


def is_nondominated(values: Floats) -> Mask:
    """Of equal rows, only the first counts."""
    if len(values) < 2 or values.shape[1] == 1:
        return np.arange(len(values)) == (values[:, 0].argmax() if len(values) else 0)
    return moocore.is_nondominated(values, maximise=True)


def pareto_volume(values: Floats, reference: Floats) -> float:
    useful = values[(values > reference).all(axis=1)]
    if not len(useful):
        return 0.0
    if len(reference) == 1:
        return float(useful.max() - reference[0])
    return float(moocore.hypervolume(useful, ref=reference, maximise=True))


def pareto_volumes(draws: Floats, reference: Floats) -> Floats:
    """`pareto_volume` of each draw (draw x point x objective)."""
    if len(reference) != 2:
        return np.array([pareto_volume(draw, reference) for draw in draws])
    # From the widest point down, each adds a strip as high as it stands above those before it.
    widths, heights = np.moveaxis(np.maximum(draws - reference, 0), 2, 0)
    order = np.argsort(-widths, axis=1)
    skyline = np.maximum.accumulate(np.take_along_axis(heights, order, axis=1), axis=1)
    return (np.take_along_axis(widths, order, axis=1) * np.diff(skyline, axis=1, prepend=0)).sum(axis=1)


@dataclass(frozen=True)
class Cells:
    """Boxes that tile all that is above the reference and dominated by no point of the front.

    Corners are indices into `levels`, so that a score is computed once for each distinct coordinate.
    """

    front: Floats
    levels: Floats  # level x objective, rising: the reference, the front's coordinates, infinity
    lower: Indices  # box x objective
    upper: Indices

    @classmethod
    def beyond(cls, values: Floats, reference: Floats) -> Cells:
        front = values[(values > reference).all(axis=1)]
        front = front[is_nondominated(front)]
        front = front[np.argsort(front[:, 0])]
        levels = np.vstack([reference, np.sort(front, axis=0), np.full(len(reference), np.inf)])
        # Ranks in place of values break ties, which the decomposition cannot take.
        ranks = front.argsort(axis=0, kind="stable").argsort(axis=0) + 1
        boxes = _staircase(len(front)) if len(reference) == 2 else _boxes(ranks)
        return cls(front, levels, *boxes)

    @property
    def corners(self) -> tuple[Floats, Floats]:
        return np.take_along_axis(self.levels, self.lower, axis=0), np.take_along_axis(self.levels, self.upper, axis=0)


def _staircase(points: int) -> tuple[Indices, Indices]:
    step = np.arange(points + 1)
    return np.column_stack([step, points - step]), np.column_stack([step + 1, np.full(points + 1, points + 1)])


def _boxes(ranks: Indices) -> tuple[Indices, Indices]:
    """One box for each local lower bound of the front (Lacour, Klamroth and Fonseca 2017)."""
    count, objectives = ranks.shape
    top = count + 1
    own = np.eye(objectives, dtype=bool)
    # defining[b, k] is the point that sets coordinate k of bound b. Dummy points set the first bound, the reference.
    defining = np.where(own, 0, top)[None]
    for point in ranks:
        passed = (point > defining[:, own]).all(axis=1)
        split = defining[passed]
        parent, objective = np.nonzero(point < np.where(own, top, split).min(axis=1))
        children = split[parent]
        children[np.arange(len(parent)), objective] = point
        defining = np.concatenate([defining[~passed], children])
    earlier = np.triu(np.ones_like(own), k=1)
    return defining[:, own], np.where(earlier, defining, top).min(axis=1)
