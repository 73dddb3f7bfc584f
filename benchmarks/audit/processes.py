"""Simulated processes with a specification: is each operating window inside it, and as wide as it could be?"""

from itertools import product

import numpy as np
import pandas as pd

import hitlbo as h
from benchmarks.audit import surfaces
from benchmarks.audit.marks import Mark, claim
from hitlbo.arrays import Floats, Mask

_CHANCE, _BATCH, _BATCHES = 0.9, 8, 5
_SHAPES = ("smooth", "peak", "saturation", "ridge")


class Process:
    """A yield that must reach a reference, or a limit, and an impurity that must stay under one."""

    def __init__(self, seed: int) -> None:
        self._rng = rng = np.random.default_rng([seed, 5])
        self.seed, self.kind, self.has_goal = seed, _SHAPES[seed % len(_SHAPES)], rng.random() < 0.5
        self.names = [f"x{column + 1}" for column in range(rng.integers(3, 5))]
        self._sample = rng.random((4000, len(self.names)))
        self._surfaces = [surfaces.SHAPES[shape](rng, len(self.names)) for shape in (self.kind, "smooth")]
        seen = np.column_stack([surface(self._sample) for surface in self._surfaces])
        self._lowest, self._span, self._noise = seen.min(axis=0), np.ptp(seen, axis=0), rng.uniform(0.01, 0.03)
        yields, impurities = self.truth(self._sample).T
        self.least_yield = np.quantile(yields, rng.uniform(0.5, 0.75))
        self.most_impurity = np.quantile(impurities[yields > self.least_yield], rng.uniform(0.6, 0.9))

    def optimizer(self) -> h.Optimizer:
        least = float(self.least_yield)
        product = h.Objective("yield", "max", reference=least) if self.has_goal else h.Limit("yield", lower=least)
        results = [product, h.Limit("impurity", upper=float(self.most_impurity))]
        return h.Optimizer([h.Continuous(name, 0, 1) for name in self.names], results, seed=self.seed)

    def truth(self, points: Floats, noise: Floats | float = 0) -> Floats:
        merits = (np.column_stack([surface(points) for surface in self._surfaces]) - self._lowest) / self._span
        return np.array([20, 6]) + np.array([70, -5]) * (merits + noise)

    def measure(self, runs: pd.DataFrame) -> pd.DataFrame:
        yields, impurities = self.truth(runs[self.names].to_numpy(), self._rng.normal(0, self._noise, (len(runs), 2))).T
        return runs.assign(**{"yield": yields, "impurity": impurities})

    def are_inside(self, lows: Floats, highs: Floats, ticks: int) -> Mask:
        """Whether each box meets the specification all over a grid."""
        shares = np.array(list(product(np.linspace(0, 1, ticks), repeat=len(self.names))))
        points = lows[:, None] + shares * (highs - lows)[:, None]
        return self._meets(points.reshape(-1, len(self.names))).reshape(len(lows), -1).all(axis=1)

    def largest_side(self) -> float:
        """The geometric mean side of the largest true box, by a random search from many starts."""
        rng = np.random.default_rng(0)
        lows = highs = self._sample[self._meets(self._sample)][:24]
        for step in np.geomspace(0.15, 0.005, 400):
            moves = rng.normal(step / 3, step, (2, *lows.shape)) * (rng.random((2, *lows.shape)) < 0.3)
            new_lows, new_highs = (lows - moves[0]).clip(0, 1), (highs + moves[1]).clip(0, 1)
            is_larger = side(new_lows, new_highs + 0.01) > side(lows, highs + 0.01)
            is_kept = (is_larger & self.are_inside(new_lows, new_highs, 4))[:, None]
            lows, highs = np.where(is_kept, new_lows, lows), np.where(is_kept, new_highs, highs)
        return float(side(lows, highs).max())

    def _meets(self, points: Floats) -> Mask:
        yields, impurities = self.truth(points).T
        return (yields >= self.least_yield) & (impurities <= self.most_impurity)


def side(lows: Floats, highs: Floats) -> Floats:
    return (highs - lows).clip(0).prod(axis=-1) ** (1 / lows.shape[-1])


def audit(seed: int) -> list[dict[str, object]]:
    """A process with a goal seeks its best for two batches first. `width` is the side over the largest true box's."""
    process = Process(seed)
    optimizer = process.optimizer()
    for batch in range(_BATCHES):
        aim = "best" if process.has_goal and batch < 2 else "window"
        optimizer.tell(process.measure(optimizer.ask(_BATCH, aim=aim)))
    window = optimizer.window(_CHANCE)
    lows, highs = (window[end].to_numpy(float)[None] for end in ("low", "high"))
    is_inside = bool(len(window) and process.are_inside(lows, highs, 9)[0])
    share = float(side(lows, highs)[0]) / process.largest_side() if len(window) else 0
    marks = [
        Mark("A window is within the specification", bool(len(window)), is_inside, width=share),
        claim("A window has 60% of the largest side", share >= 0.6, True),
    ]
    about = {"lab": seed, "kind": process.kind, "traits": ["goal" if process.has_goal else "only limits"]}
    return [about | {"runs": _BATCH * _BATCHES} | mark._asdict() for mark in marks]
