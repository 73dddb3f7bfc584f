"""How much a set of true values achieves: its Pareto volume, which for one objective is the height of the best."""

from collections.abc import Sequence

import moocore
import numpy as np
from numpy.typing import ArrayLike, NDArray

from hitlbo.problem import Limit, Objective

Floats = NDArray[np.float64]


def maximised(objective: Objective, values: ArrayLike) -> Floats:
    """Turn lab values so that more is better."""
    numbers = np.asarray(values, dtype=float)
    if isinstance(objective.goal, str):
        return numbers if objective.goal == "max" else -numbers
    return -np.abs(numbers - objective.goal)


def volume(objectives: Sequence[Objective | Limit], references: Sequence[float], values: Floats) -> float:
    """The volume between the references (one per `Objective`, in lab units) and the rows that meet every `Limit`."""
    usable = np.isfinite(values).all(axis=1)
    goals = []
    for objective, column in zip(objectives, values.T, strict=True):
        if isinstance(objective, Objective):
            goals.append((objective, column))
            continue
        if objective.lower is not None:
            usable &= column >= objective.lower
        if objective.upper is not None:
            usable &= column <= objective.upper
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
