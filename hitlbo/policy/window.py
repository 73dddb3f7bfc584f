"""The operating window: the largest box in which, with a given chance, every recipe meets the specification."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np

from hitlbo.arrays import Floats, Mask
from hitlbo.model import Model
from hitlbo.space import Region
from hitlbo.space.axes import LevelAxis
from hitlbo.space.corners import corners

_CLOUD, _MOST_LISTED = 1200, 6000
_MOST_CORNERS, _INSIDE, _INSIDE_AT_LAST = 32, 8, 300
# As shares of each range: how far a face moves at each round of the search.
_STEPS = np.geomspace(0.2, 0.02, 16)
_BOXES_A_ROUND, _STARTS, _RACED = 12, 4, 12
# With many settings, random moves leave some faces short of where they could be. So each has these turns of its own.
_LAST_STEPS = (1.0, 0.1)
# Added to each side, so that a box which is thin in one setting still gains from the others.
_THIN = 0.02


@dataclass(frozen=True)
class Box:
    """`low` and `high` are codes, for the numbers. `levels` holds the codes allowed, by the column of each category."""

    centre: Floats
    low: Floats
    high: Floats
    levels: dict[int, frozenset[float]]

    def holds(self, points: Floats, numbers: list[int]) -> Mask:
        inside = np.logical_and.reduce(((points >= self.low) & (points <= self.high))[:, numbers], axis=1)
        for column, codes in self.levels.items():
            inside &= np.isin(points[:, column], list(codes))
        return inside


class Specification:
    """Every limit, every declared reference, and an even chance for each grade. An `Across` is judged as ever."""

    def __init__(self, model: Model, region: Region) -> None:
        self._model, self._region, self._space, self._rng = model, region, model.space, model.rng()
        varied = [column for column in region.extremes() if column not in model.judging.across]
        self.numbers = [column for column in varied if not self._space.is_level[column]]
        self.categories = [column for column in varied if self._space.is_level[column]]

    def is_met(self, points: Floats) -> Mask:
        """draw x point."""
        model, goals = self._model, self._model.lab_goals
        values = model.judging.judged(model.sample, points, over_band=False)
        merits = (values * model.evidence.direction)[..., goals.tasks]
        graded = np.flatnonzero(model.evidence.is_graded[goals.tasks[: goals.count]])
        passes = merits[..., graded] > 0.5 * model.evidence.direction[goals.tasks[graded]]
        possible = model.feasibility.log_chance(points) > np.log(0.5)
        return goals.meets_specification(merits) & np.logical_and.reduce(passes, axis=-1) & possible

    def largest_box(self, chance: float) -> Box | None:
        """By a search that moves one or two faces at a time. None if no recipe at all has that chance."""
        cloud, met = self._cloud
        if not len(cloud) or met.mean(axis=0).max() < chance:
            return None
        # A search stays near its start, so a few are raced.
        trials = [self._searched([self._at(start)], _STEPS[:_RACED:2], chance) for start in self._starts(chance)]
        boxes = self._searched(max(trials, key=lambda own: self._log_size(own[-1])), _STEPS[_RACED // 2 :], chance)
        for step in _LAST_STEPS:
            boxes += self._grown(boxes[-1], self._each_face_moved(boxes[-1], step), chance)
        # The search looks mostly at corners, so the last boxes are checked inside too.
        return next(
            (self._centred(box) for box in boxes[::-1] if self.chance_of(box, _INSIDE_AT_LAST) >= chance), boxes[0]
        )

    def chance_of(self, box: Box, inside: int = _INSIDE) -> float:
        return self._chances([box], inside)[0]

    def in_doubt(self, count: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Points to learn about, with weights: the surface of a hopeful box, or else the recipes that might do."""
        cloud, met = self._cloud
        if box := self.largest_box(min(0.3, met.mean(axis=0).max(initial=0)) or 1):
            surface = self._region.admitted(np.vstack([self.probes(box, count // 4), self._on_faces(box, count // 2)]))
            cloud = np.vstack([rng.permutation(surface)[: 3 * count // 4], cloud[np.argsort(-met.mean(axis=0))]])
        points = cloud[:count]
        chances = self.is_met(points).mean(axis=0)
        on_box = box.holds(points, self.numbers) if box else 1
        return points, chances * (1 - chances) * (0.1 + on_box) + 1e-4

    def probes(self, box: Box, inside: int) -> Floats:
        """The recipes by which a box is judged: its corners, some points in it, and all of a list."""
        if self._region.listing is not None:
            return self._cloud[0][box.holds(self._cloud[0], self.numbers)]
        signs = corners(len(self.numbers), max(_MOST_CORNERS, inside))
        # Each corner comes with several levels, which need not act alike.
        signs = np.repeat(signs, max(_MOST_CORNERS // len(signs), 1) if self.categories else 1, axis=0)
        shares = np.vstack([(signs + 1) / 2, self._rng.random((inside, len(self.numbers)))])
        points = np.vstack([box.centre, self._within(box, shares)])
        if self._space.definition.rules:
            points = self._region.admitted(points)
        return points[box.holds(points, self.numbers)]

    @cached_property
    def _cloud(self) -> tuple[Floats, Mask]:
        region, recipes = self._region, self._model.recipes
        points = region.sample(_CLOUD if region.listing is None else _MOST_LISTED, self._rng)
        if region.listing is None:
            points = np.vstack([points, region.admitted(recipes.points[-_CLOUD // 4 :])])
        return points, self.is_met(points)

    def _chances(self, boxes: list[Box], inside: int = _INSIDE) -> list[float]:
        cloud, met = self._cloud
        chances = [np.logical_and.reduce(met[:, box.holds(cloud, self.numbers)], axis=1) for box in boxes]
        if self._region.listing is None and boxes:
            probes = [self.probes(box, inside) for box in boxes]
            parts = np.split(self.is_met(np.vstack(probes)), np.cumsum([len(own) for own in probes])[:-1], axis=1)
            chances = [whole & part.all(axis=1) for whole, part in zip(chances, parts, strict=True)]
        return [float(own.mean()) for own in chances]

    def _searched(self, boxes: list[Box], steps: Floats, chance: float) -> list[Box]:
        """These boxes, and ever larger ones grown from the last."""
        for step in steps:
            larger = [box for _ in range(_BOXES_A_ROUND) if (box := self._moved(boxes[-1], step))]
            boxes = boxes + self._grown(boxes[-1], larger, chance)
        return boxes

    def _grown(self, box: Box, larger: list[Box], chance: float) -> list[Box]:
        """The largest of these that is safe enough, with as many of the other safe moves as leave it so."""
        safe = [one for one, own in zip(larger, self._chances(larger), strict=True) if own >= chance]
        safe.sort(key=self._log_size, reverse=True)
        combined = safe[:1]
        for other in safe[1:]:
            last = combined[-1]
            low, high = (
                np.where(getattr(other, end) != getattr(box, end), getattr(other, end), getattr(last, end))
                for end in ("low", "high")
            )
            levels = {column: codes | other.levels[column] for column, codes in last.levels.items()}
            combined.append(Box(last.centre, np.minimum(low, high), high, levels))
        kept = safe[:1] + [
            one for one, own in zip(combined[1:], self._chances(combined[1:]), strict=True) if own >= chance
        ]
        return [max(kept, key=self._log_size)] if kept else []

    def _moved(self, box: Box, step: float) -> Box | None:
        """One face outwards or one more level, and at times another face inwards. None unless that is larger."""
        rng, ends, levels = self._rng, np.array([box.low, box.high]), dict(box.levels)
        if not (columns := self.numbers + self.categories):
            return None
        column = columns[rng.integers(len(columns))]
        if column in levels:
            levels[column] |= {float(rng.choice(self._region.extremes()[column]))}
        moves = [(column, step)] * (column not in levels)
        moves += [(int(rng.choice(self.numbers)), -step * rng.random())] if self.numbers and rng.random() < 0.4 else []
        for own, outwards in moves:
            side = rng.integers(2)
            ends[side, own] = self._region.stepped(own, ends[side, own], (2 * side - 1) * outwards)
        moved = Box(box.centre.copy(), ends[0], ends[1], levels)
        moved.centre[self.numbers] = box.centre.clip(*ends)[self.numbers]
        is_larger = (ends[0] <= ends[1]).all() and self._log_size(moved) > self._log_size(box)
        # The centre proves that the box holds a recipe that can be run.
        return moved if is_larger and self._region.holds(moved.centre[None])[0] else None

    def _each_face_moved(self, box: Box, step: float) -> list[Box]:
        moved = []
        for column, side in product(self.numbers, (0, 1)):
            ends = np.array([box.low, box.high])
            ends[side, column] = self._region.stepped(column, ends[side, column], (2 * side - 1) * step)
            moved.append(replace(box, low=ends[0], high=ends[1]))
        return [one for one in moved if self._log_size(one) > self._log_size(box)]

    def _log_size(self, box: Box) -> float:
        sides = np.diff(self._space.unit(np.array([box.low, box.high])), axis=0)[0, self.numbers]
        return float(np.log(sides.clip(0) + _THIN).sum() + sum(np.log(len(codes)) for codes in box.levels.values()))

    def _starts(self, chance: float) -> Floats:
        """Of the recipes with that chance, those furthest from any without it, and from each other."""
        cloud, met = self._cloud
        chances, unit = met.mean(axis=0), self._space.unit(cloud)[:, self.numbers + self.categories]
        safe, unsafe = np.flatnonzero(chances >= chance)[-400:], unit[chances < chance][:2000]

        def clearance(others: Floats) -> Floats:
            squares = np.zeros((len(safe), len(others)))
            for own, other in zip(unit[safe].T, others.T, strict=True):
                squares += np.minimum(np.abs(own[:, None] - other), 1) ** 2
            return squares.min(axis=1, initial=9)

        depth = clearance(unsafe) + chances[safe]
        starts = [safe[depth.argmax()]]
        for _ in range(_STARTS - 1):
            starts.append(safe[(depth * clearance(unit[starts])).argmax()])
        return cloud[np.unique(starts)]

    def _at(self, point: Floats) -> Box:
        return Box(point, point, point, {column: frozenset([point[column]]) for column in self.categories})

    def _centred(self, box: Box) -> Box:
        """With its set point as near its middle as can be run."""
        middle = self._within(box, np.full((1, len(self.numbers)), 0.5))
        middle[:, self.categories] = box.centre[self.categories]
        points = np.vstack([self._region.admitted(np.vstack([middle, self.probes(box, _INSIDE)])), box.centre])
        points = points[box.holds(points, self.numbers)]
        distances = np.abs(self._space.unit(points) - self._space.unit(middle)).clip(0, 1)
        return replace(box, centre=points[distances[:, self.numbers + self.categories].sum(axis=1).argmin()])

    def _within(self, box: Box, shares: Floats) -> Floats:
        """Points at these shares of the numbers' sides, with random levels."""
        points = np.tile(box.centre, (len(shares), 1))
        for share, column in zip(shares.T, self.numbers, strict=True):
            axis = self._space.axes[column]
            assert not isinstance(axis, LevelAxis)
            low, high = axis.to_unit(np.array([box.low[column], box.high[column]]))
            points[:, column] = axis.from_unit(low + share * (high - low)).clip(box.low[column], box.high[column])
        for column, codes in box.levels.items():
            points[:, column] = self._rng.permutation(np.resize(sorted(codes), len(points)))
        return points

    def _on_faces(self, box: Box, count: int) -> Floats:
        """Mostly on edges and corners, where a box first fails."""
        shares = self._rng.random((count, len(self.numbers)))
        return self._within(box, np.where(self._rng.random(shares.shape) < 0.7, shares.round(), shares))
