"""How much a set of true values achieves: its Pareto volume, which for one objective is the height of the best."""

from collections.abc import Sequence

import moocore
import numpy as np
from numpy.typing import ArrayLike, NDArray

from hitlbo.problem import Grade, Limit, Objective, Response

Floats = NDArray[np.float64]


def maximised(objective: Objective | Grade, values: ArrayLike) -> Floats:
    """Turn lab values so that more is better."""
    numbers = np.asarray(values, dtype=float)
    if isinstance(objective.goal, str):
        return numbers if objective.goal == "max" else -numbers
    return -np.abs(numbers - objective.goal)


def volume(objectives: Sequence[Response], references: Sequence[float], values: Floats) -> float:
    """The volume between the references (one per goal, in lab units) and the rows that meet every limit.

    A grade's value is its chance, and a limit on it must be met more often than not. With no goal, the volume is 1.
    """
    usable = np.isfinite(values).all(axis=1)
    goals = []
    for objective, column in zip(objectives, values.T, strict=True):
        if isinstance(objective, Limit):
            usable &= column >= (-np.inf if objective.lower is None else objective.lower)
            usable &= column <= (np.inf if objective.upper is None else objective.upper)
        elif isinstance(objective, Grade) and objective.at_least is not None:
            usable &= column > 0.5
        elif isinstance(objective, Objective | Grade):
            goals.append((objective, column))
    if not goals:
        return float(usable.any())
    heights = np.column_stack(
        [
            maximised(objective, column) - maximised(objective, reference)
            for (objective, column), reference in zip(goals, references, strict=True)
        ]
    )
    heights = heights[usable & (heights > 0).all(axis=1)]
    if len(goals) == 1 or not len(heights):
        return float(heights.max(initial=0))
    return float(moocore.hypervolume(-heights, ref=np.zeros(len(goals))))
