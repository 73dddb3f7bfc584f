"""Simulated labs judged by eye: a grade as a limit on a measured objective, or as the only objective."""

import numpy as np
import pandas as pd
from scipy.special import ndtr

import hitlbo as h
from benchmarks.audit import surfaces
from benchmarks.audit.marks import Mark, claim, interval
from hitlbo.arrays import Floats

KINDS = ("pass or fail limit", "limit of three grades", "pass or fail objective")
_BATCH, _BATCHES = 4, 6
_LIKELY = (0.7, 0.9)


class GradedLab:
    """A run passes if a hidden quality, with noise, is above zero. More load costs quality, so the limit binds."""

    def __init__(self, seed: int) -> None:
        self._rng = rng = np.random.default_rng([seed, 6])
        self.seed, self.kind = seed, KINDS[seed % len(KINDS)]
        self.names = [f"x{column + 1}" for column in range(rng.integers(2, 5))]
        self.sample = rng.random((20_000, len(self.names)))
        self.levels = ["bad", "poor", "good"] if "three" in self.kind else ["bad", "good"]
        self.is_limit, self._noise = "limit" in self.kind, rng.choice([0.02, 0.15, 0.4])
        self._load, self._own = (self._spanning_one(surfaces.smooth(rng, len(self.names))) for _ in range(2))
        hidden = self._hidden(self.sample)
        self._cut, self._deviation = np.quantile(hidden, rng.uniform(0.35, 0.75)), hidden.std()

    def optimizer(self) -> h.Optimizer:
        grade = h.Grade("look", self.levels, at_least="good" if self.is_limit else None)
        results = [h.Objective("load", "max"), grade] if self.is_limit else [grade]
        return h.Optimizer([h.Continuous(name, 0, 1) for name in self.names], results, seed=self.seed)

    def chance(self, points: Floats) -> Floats:
        return ndtr(self._quality(points) / self._noise)

    def merit(self, points: Floats) -> Floats:
        return self._load(points) if self.is_limit else self.chance(points)

    def value(self, points: Floats) -> Floats:
        """Under a limit, a recipe counts only if it passes more often than not."""
        return self.merit(points) * (self.chance(points) > 0.5 * self.is_limit)

    def measure(self, runs: pd.DataFrame) -> pd.DataFrame:
        points = self.points(runs)
        quality = self._rng.normal(self._quality(points), self._noise)
        looks = np.select([quality > 0, quality > -0.7], self.levels[:-3:-1], "bad")
        load = {"load": 50 * self._rng.normal(self._load(points), 0.02)} if self.is_limit else {}
        return runs.assign(look=looks, **load)

    def points(self, runs: pd.DataFrame) -> Floats:
        return runs[self.names].to_numpy(float)

    def _hidden(self, points: Floats) -> Floats:
        return self._own(points) - 1.5 * self.is_limit * self._load(points)

    def _quality(self, points: Floats) -> Floats:
        return (self._hidden(points) - self._cut) / self._deviation

    def _spanning_one(self, surface: surfaces.Surface) -> surfaces.Surface:
        seen = surface(self.sample)
        return lambda points: (surface(points) - seen.min()) / np.ptp(seen)


def audit(seed: int) -> list[dict[str, object]]:
    """The `width` of "A repeat of the best recipe passes" is that recipe's share of the attainable value."""
    lab, marks = GradedLab(seed), list[Mark]()
    optimizer = lab.optimizer()
    for batch in range(_BATCHES):
        runs = optimizer.ask(_BATCH)
        if batch:
            said = optimizer.predict(runs)
            for row, chance in zip(said.itertuples(), lab.chance(lab.points(runs)), strict=True):
                is_likely = _LIKELY[0] <= row.look_mean <= _LIKELY[1]
                marks.append(Mark("A run given about 0.8 passes", is_likely, chance))
                marks.append(interval("The range of a chance", row.look_low, row.look_high, chance, 1, 0.02))
        optimizer.tell(lab.measure(runs))
    best, attainable = lab.points(optimizer.best()), lab.value(lab.sample).max()
    reached = lab.value(lab.points(optimizer.results)).max() / attainable
    named, chance = lab.merit(best).max(initial=0) / attainable, lab.chance(best).max(initial=0)
    stops = optimizer.outlook(_BATCH)["verdict"].str.startswith("You could stop").any()
    marks += [
        Mark("The share of the attainable that was run", True, min(reached, 1)),
        Mark("A repeat of the best recipe passes", bool(len(best)), chance, width=min(named, 1)),
        claim("You could stop", stops, named > 0.9 and chance > 0.5),
        claim("An honest grade is a suspect", (optimizer.suspects()["objective"] == "look").any(), False),
    ]
    about = {"lab": seed, "kind": lab.kind, "traits": [f"{len(lab.names)} parameters"], "runs": _BATCH * _BATCHES}
    return [about | mark._asdict() for mark in marks]
