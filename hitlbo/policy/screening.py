"""A screen: runs at the ends of the ranges, from which every main effect is estimated apart from the others.

The design is D-optimal (Meyer and Nachtsheim 1995), so it can obey the rules and add to runs already done. Where an
orthogonal design exists, it comes close to that.
"""

from itertools import combinations

import numpy as np

from hitlbo.arrays import Floats, Indices
from hitlbo.policy import reasons
from hitlbo.space import Region, Space
from hitlbo.space.axes import LevelAxis

_MOST_CENTRE_POINTS, _SPARE_RUNS_EACH = 4, 3
_RANDOM_CORNERS, _MOST_LISTED, _SWEEPS = 200, 2000, 12
# Designs are tried from several starts, until about this many runs have been placed.
_RUNS_TRIED = 300
# Lets a design have fewer runs than effects.
_RIDGE = 0.01
# An interaction is named if this much of it passes for a main effect.
_MISTAKEN, _MOST_NAMED, _MOST_INTERACTING = 0.3, 3, 40


class Screen:
    def __init__(self, space: Space, rng: np.random.Generator) -> None:
        self._space, self._rng = space, rng
        self._region: Region | None = None
        self._design: list[Floats] = []

    def choose(self, region: Region, done: Floats, count: int) -> Floats | None:
        """The next of `count` runs that add to those `done`. They are planned anew if the region has narrowed."""
        if region is not self._region:
            self._region, self._design = region, list(self._planned(region, done, count))
        return self._design.pop(0) if self._design else None

    def why(self, design: Floats) -> str:
        """Which effects a two-way interaction could be mistaken for."""
        columns, owner = _contrasts(self._space, design)
        varied = np.flatnonzero(np.ptp(columns, axis=0) > 0)
        terms = np.column_stack([np.ones(len(design)), columns[:, varied]])
        if np.linalg.matrix_rank(terms) < terms.shape[1] and len(design) < terms.shape[1]:
            return f"{reasons.SCREEN} With under {terms.shape[1]} runs in all, the effects cannot be told apart."
        pairs = [(a, b) for a, b in combinations(varied[:_MOST_INTERACTING], 2) if owner[a] != owner[b]]
        if not pairs:
            return reasons.SCREEN
        interactions = np.column_stack([columns[:, a] * columns[:, b] for a, b in pairs])
        aliases = np.abs(np.linalg.pinv(terms) @ interactions)[1:]
        names = [self._space.axes[column].name for column in owner]
        mistaken: dict[str, str] = {}
        for row in np.argsort(-aliases.max(axis=1).round(2), kind="stable"):
            if aliases[row].max() >= _MISTAKEN:
                first, second = pairs[aliases[row].argmax()]
                mistaken.setdefault(names[varied[row]], f"{names[first]} with {names[second]}")
        return f"{reasons.SCREEN} {reasons.for_aliases(mistaken, _MOST_NAMED)}"

    def _planned(self, region: Region, done: Floats, count: int) -> Floats:
        corners = region.sample(_MOST_LISTED, self._rng) if region.listing is not None else self._corners(region)
        if not len(corners):
            return corners
        effects = np.linalg.matrix_rank(self._terms(np.vstack([done, corners])))
        spare = count - max(effects - len(done), 0)
        centres = self._centres(region, min(max(spare, 0) // _SPARE_RUNS_EACH, _MOST_CENTRE_POINTS, count // 4))
        terms, size = self._terms(np.vstack([done, centres])), count - len(centres)
        known = terms.T @ terms + _RIDGE * np.eye(terms.shape[1])
        designs = [self._exchanged(region, corners, known, size) for _ in range(max(_RUNS_TRIED // size, 1))]
        design = min(designs, key=lambda one: np.trace(np.linalg.inv(known + self._terms(one).T @ self._terms(one))))
        return self._rng.permutation(np.vstack([design, centres]))

    def _exchanged(self, region: Region, corners: Floats, known: Floats, size: int) -> Floats:
        """Each run in turn gives way to the neighbour or corner that the others predict worst."""
        design, of_corners = corners[self._rng.integers(len(corners), size=size)], self._terms(corners)
        terms = self._terms(design)
        for _ in range(_SWEEPS):
            before, inverse = design.copy(), np.linalg.inv(known + terms.T @ terms).astype(float)
            neighbours = region.admitted(_flipped(region, design)) if region.listing is None else design[:0]
            points, of_points = np.vstack([corners, neighbours]), np.vstack([of_corners, self._terms(neighbours)])
            for row in range(size):
                without = _updated(inverse, terms[row], -1)
                variances = ((of_points @ without) * of_points).sum(axis=1)
                if variances.max() > terms[row] @ without @ terms[row] * (1 + 1e-9):
                    design[row], terms[row] = points[variances.argmax()], of_points[variances.argmax()]
                inverse = _updated(without, terms[row], 1)
            if (design == before).all():
                break
        return design

    def _corners(self, region: Region) -> Floats:
        points = region.sample(_RANDOM_CORNERS, self._rng)
        corners = points.copy()
        for column, ends in region.extremes().items():
            corners[:, column] = self._rng.choice(ends, len(points))
        return admitted if len(admitted := region.admitted(corners)) else points

    def _centres(self, region: Region, count: int) -> Floats:
        """With the numbers in the middle, they show curvature and noise."""
        space, points = self._space, region.sample(_MOST_LISTED, self._rng)
        numbers = [column for column in region.extremes() if not space.is_level[column]]
        if region.listing is None:
            for column in numbers:
                points[:, column] = space.axes[column].from_unit(np.array(0.5))  # type: ignore[union-attr]
            points = region.admitted(points[:_RANDOM_CORNERS])
        distances = np.abs(space.unit(points)[:, numbers] - 0.5)
        if not len(points) or not numbers or distances.min() > 0.4:
            return points[:0]
        return np.tile(points[distances.sum(axis=1).argmin()], (count, 1))

    def _terms(self, points: Floats) -> Floats:
        return np.column_stack([np.ones(len(points)), _contrasts(self._space, points)[0]])


def _contrasts(space: Space, points: Floats) -> tuple[Floats, Indices]:
    """Each number from -1 to 1, and each level against the first; and the parameter behind each column."""
    unit, columns, owner = space.unit(points), [], []
    for column in np.flatnonzero(space.is_setting):
        if isinstance(axis := space.axes[column], LevelAxis):
            own = 1.0 * (unit[:, [column]] == axis.offered[1:]) - (unit[:, [column]] == axis.offered[0])
        else:
            own = 2 * unit[:, [column]] - 1
        columns.append(own)
        owner += [column] * own.shape[1]
    return np.hstack(columns), np.array(owner, dtype=np.intp)


def _flipped(region: Region, design: Floats) -> Floats:
    """Each run with one setting at another of its extremes."""
    neighbours = []
    for column, ends in region.extremes().items():
        for end in ends[:_MOST_INTERACTING]:
            moved = design[design[:, column] != end]
            moved[:, column] = end
            neighbours.append(moved)
    return np.vstack([design[:0], *neighbours])[:_MOST_LISTED]


def _updated(inverse: Floats, row: Floats, sign: int) -> Floats:
    """The inverse of the information, with a run added or taken out (Sherman and Morrison)."""
    weighed = inverse @ row
    return inverse - sign * np.outer(weighed, weighed) / (1 + sign * row @ weighed)
