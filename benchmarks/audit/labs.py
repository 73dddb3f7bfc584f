"""A simulated lab drawn at random from a seed, with all that can go wrong in it."""

from dataclasses import dataclass
from functools import cached_property

import moocore
import numpy as np
import pandas as pd

import hitlbo as h
from benchmarks.audit import surfaces
from hitlbo.arrays import Floats, Mask

KINDS = (*surfaces.SHAPES, "few of many", "decades", "pure noise")
# The share of labs that have each trait.
TRAITS = {
    "categories": 0.35,
    "objectives": 0.15,
    "limit": 0.15,
    "percent": 0.25,
    "relative noise": 0.25,
    "heavy noise": 0.15,
    "replicates": 0.15,
    "lots": 0.12,
    "duds": 0.12,
    "slips": 0.12,
    "infeasible": 0.1,
    "cheap source": 0.1,
    "earlier campaign": 0.08,
}
RUNS_A_LOT = 8
_DUD_RATE, _SLIP_RATE, _LOT_SD, _DECADES = 0.1, 0.05, 0.15, 4
_SAMPLE = 4000


@dataclass(frozen=True)
class Response:
    """One measured quantity. Its merit runs from about 0 to about 1 over the cube."""

    name: str
    merit: surfaces.Surface
    direction: int
    unit: float
    baseline: float
    decades: float = 0

    def value(self, merit: Floats) -> Floats:
        """In lab units."""
        height = merit if self.direction > 0 else 1 - merit
        return self.unit * (10 ** (self.decades * height) if self.decades else self.baseline + height)

    def __call__(self, x: Floats) -> Floats:
        return self.value(self.merit(x))


class RandomLab:
    """Each parameter is a coordinate of the unit cube. The levels of a category stand at random places along theirs."""

    def __init__(self, seed: int, size: int = 0) -> None:
        """`size` is the number of parameters, which is otherwise drawn too."""
        self.seed, self.kind = seed, KINDS[seed % len(KINDS)]
        self._rng = rng = np.random.default_rng([seed, 0])
        self.traits = {trait for trait, share in TRAITS.items() if rng.random() < share}
        if self.kind in ("pure noise", "decades"):
            self.traits -= {"objectives", "percent", "cheap source", "earlier campaign", "duds", "lots"}
        size = size or int(rng.integers(8, 13) if self.kind == "few of many" else rng.integers(2, 8))
        active = rng.integers(2, 5) if self.kind == "few of many" else max(size - rng.integers(3), 2)
        self._active = rng.permutation(size)[:active]
        self.names = [f"x{column + 1}" for column in range(size)]
        self.levels = {
            name: dict(zip("ABCDEF", rng.permutation(np.linspace(0.05, 0.95, rng.integers(3, 7))), strict=False))
            for name in self.names[1:]
            if "categories" in self.traits and rng.random() < 0.5
        }
        self._tops = 10.0 ** rng.integers(0, 3, size)
        self.sample = self.random_points(_SAMPLE)
        self.batch, self.replicates = rng.choice([4, 8]), 1 + ("replicates" in self.traits)
        self.noise = rng.uniform(0.01, 0.08)
        count = rng.integers(2, 4) if "objectives" in self.traits else 1
        self.objectives = [self._response(f"y{number + 1}", self.kind) for number in range(count)]
        self.limit = self._response("limited", "smooth") if "limit" in self.traits else None
        self.upper = self.limit and float(np.quantile(self.limit(self.sample), rng.uniform(0.4, 0.8)))
        self._edge = rng.uniform(0.65, 0.85) if "infeasible" in self.traits else np.inf
        self._shifts = rng.normal(0, _LOT_SD, 16) * ("lots" in self.traits)
        self._likeness, self._unrelated = rng.choice([0, 0.6, 0.97]), self._response("", "smooth")

    @property
    def parameters(self) -> list[h.Categorical | h.Continuous]:
        return [
            h.Categorical(name, list(self.levels[name])) if name in self.levels else h.Continuous(name, 0, top)
            for name, top in zip(self.names, self._tops, strict=True)
        ]

    def optimizer(self) -> h.Optimizer:
        unit = "%" if "percent" in self.traits else None
        several = len(self.objectives) > 1
        objectives = [
            h.Objective(
                own.name, "max" if own.direction > 0 else "min", unit=unit, reference=worst if several else None
            )
            for own, worst in zip(self.objectives, self.references, strict=True)
        ]
        cheap = [h.Source("flask", primary=True), h.Source("screen", cost=0.1, measures=["y1"])]
        return h.Optimizer(
            self.parameters + [h.Context("lot")] * ("lots" in self.traits),
            objectives + ([h.Limit("limited", upper=self.upper)] if self.limit else []),
            cheap if "cheap source" in self.traits else None,
            seed=self.seed,
        )

    def random_points(self, count: int) -> Floats:
        return self._snapped(self._rng.random((count, len(self.names))))

    def points(self, runs: pd.DataFrame) -> Floats:
        columns = zip(self.names, self._tops, strict=True)
        coded = [
            runs[name].map(self.levels[name]) if name in self.levels else runs[name] / top for name, top in columns
        ]
        return np.column_stack(coded).astype(float)

    def runs(self, points: Floats) -> pd.DataFrame:
        runs = pd.DataFrame(points * self._tops, columns=self.names)
        for name, places in self.levels.items():
            level_at = {place: level for level, place in places.items()}
            runs[name] = [level_at[place] for place in points[:, self.names.index(name)]]
        return runs

    def ticks(self, name: str) -> Floats:
        """The places along one parameter at which its effect is judged."""
        return np.array(list(self.levels[name].values())) if name in self.levels else np.linspace(0, 1, 41)

    def can_be_run(self, points: Floats) -> Mask:
        return points[:, 0] <= self._edge

    def shift(self, lot: int) -> float:
        """What a lot adds to the first objective."""
        return self._shifts[lot] * self.objectives[0].unit

    def readings(self, response: Response, points: Floats) -> Floats:
        """With noise, but no accident."""
        merit, heavy = response.merit(points), "heavy noise" in self.traits
        errors = self._rng.standard_t(4, len(points)) / np.sqrt(2) if heavy else self._rng.normal(size=len(points))
        if "relative noise" in self.traits and not response.decades:
            return response.value(merit) * (1 + self.noise * errors)
        return response.value(merit + self.noise * errors / (2 if response.decades else 1))

    def accidents(self, readings: Floats) -> tuple[Floats, np.ndarray]:
        """The first objective's readings as they are typed, and the name of each one's accident, if any."""
        chance, response = self._rng.random((2, len(readings))), self.objectives[0]
        is_dud = (chance[0] < _DUD_RATE) & ("duds" in self.traits)
        is_slip = (chance[1] < _SLIP_RATE) & ("slips" in self.traits)
        slipped = readings * self._rng.choice([10, 0.1], len(readings))
        typed = np.select([is_dud, is_slip], [response.value(np.zeros(1)), slipped], readings)
        return typed, np.select([is_dud, is_slip], ["dud", "slip"], "")

    def second_opinion(self, points: Floats) -> Floats:
        """What a cheap source or an earlier campaign reads: like the first objective, or not, and in another unit."""
        merits = [response.merit for response in (self.objectives[0], self._unrelated)]
        own, other = (merit(points) / merit(self.sample).std() for merit in merits)
        mixed = self._likeness * own + np.sqrt(1 - self._likeness**2) * other + self._rng.normal(0, 0.1, len(points))
        return 20 + 3 * self.objectives[0].direction * mixed

    @cached_property
    def references(self) -> list[float]:
        return [float(response.value(np.zeros(1))[0]) for response in self.objectives]

    def heights(self, points: Floats) -> Floats:
        """point x objective: how far each true value is beyond its reference."""
        pairs = zip(self.objectives, self.references, strict=True)
        return np.column_stack([response.direction * (response(points) - worst) for response, worst in pairs])

    def achieved(self, points: Floats) -> float:
        """The true Pareto volume, or with one objective the greatest height."""
        heights = self.heights(points)
        if len(self.objectives) == 1:
            return float(heights.max())
        return float(moocore.hypervolume(heights.clip(0), ref=np.zeros(len(self.objectives)), maximise=True))

    @cached_property
    def attainable(self) -> float:
        """By a random search that closes in on the front."""
        points, rng = self.sample, np.random.default_rng(0)
        for radius in np.geomspace(0.4, 0.005, 24):
            points = points[self.can_be_run(points) & (self.limit(points) <= self.upper if self.limit else True)]
            heights = self.heights(points)
            leads = moocore.is_nondominated(heights, maximise=True) if heights.shape[1] > 1 else [heights.argmax()]
            front = points[leads]
            steps = radius * rng.standard_cauchy((600, points.shape[1])) * (rng.random((600, points.shape[1])) < 0.5)
            points = np.vstack([front, self._snapped((rng.choice(front, 600) + steps).clip(0, 1))])
        return self.achieved(front)

    def _snapped(self, points: Floats) -> Floats:
        for name in self.levels:
            column, places = self.names.index(name), self.ticks(name)
            points[:, column] = places[np.abs(points[:, [column]] - places).argmin(axis=1)]
        return points

    def _response(self, name: str, kind: str) -> Response:
        rng, active = self._rng, self._active
        shapes = surfaces.SHAPES | {"pure noise": surfaces.flat}
        surface = shapes.get(kind, rng.choice([surfaces.smooth, surfaces.peak]))(rng, len(active))
        seen = surface(self.sample[:, active])
        low, span = (seen.min(), np.ptp(seen)) if np.ptp(seen) else (-0.5, 1)
        direction = -1 if kind == "floor" or rng.random() < 0.25 else 1
        unit, baseline = 10 ** rng.uniform(-3, 3), rng.choice([0.02, 0.3, 2])
        if "percent" in self.traits:
            unit, baseline = rng.uniform(40, 80), 0.1
        decades = _DECADES * (kind == "decades")
        return Response(name, lambda x: (surface(x[:, active]) - low) / span, direction, unit, baseline, decades)
