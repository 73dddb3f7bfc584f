"""Several objectives as one number: their desirability (Derringer and Suich 1980). Scores are in lab units."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from hitlbo import tuning
from hitlbo.arrays import Floats, Mask
from hitlbo.model.goals import Goals


@dataclass(frozen=True)
class Priorities:
    """Each objective runs from 0 at `useless` to 1 at `good`. Desirability is their weighted geometric mean."""

    useless: Floats
    good: Floats
    is_enough: Mask  # whether `good` was declared, and is not just the best so far
    weights: Floats  # they sum to 1

    @classmethod
    def of(cls, goals: Goals, front: Floats, spreads: Floats) -> Priorities:
        """What is not declared comes from the `front`'s own range. `spreads` stand in where that has none."""
        spreads = np.where(spreads > 0, spreads, 1)
        useless, is_enough = goals.reference(front, unit=spreads), np.isfinite(goals.good)
        good = np.where(is_enough, goals.good, front.max(axis=0))
        # An end taken from the front may lie on the wrong side of one that was declared.
        useless = np.where(is_enough & (useless >= good), good - spreads, useless)
        good = np.where(good > useless, good, useless + spreads)
        return cls(useless, good, is_enough, goals.weights / goals.weights.sum())

    def desirability(self, scores: Floats) -> Floats:
        return (self._places(scores).clip(0, 1) ** self.weights).prod(axis=-1)

    def steering(self, scores: Floats) -> Floats:
        """As `desirability`, but never quite flat, so that a search can climb to where it is above zero.

        An objective with no declared `good` goes on rising past the best so far.
        """
        places, softness = self._places(scores).clip(-1e6, 1e6), tuning.DESIRABILITY_SOFTNESS
        places = np.where(self.is_enough & (places > 1), 1 + softness * np.tanh(places - 1), places)
        softened = (places + np.hypot(places, softness)) / 2
        return np.exp(np.log(np.maximum(softened, 1e-300)) @ self.weights)

    def _places(self, scores: Floats) -> Floats:
        return (scores - self.useless) / (self.good - self.useless)
