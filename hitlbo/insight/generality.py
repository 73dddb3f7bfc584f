"""How the leading recipes do on each level of an `Across`: as measured, and as expected."""

from typing import Any, NamedTuple

import numpy as np

from hitlbo.arrays import Floats
from hitlbo.model import Model

_MOST_RECIPES, _MOST_LEVELS = 12, 64


class Generality(NamedTuple):
    """The tables are recipe x level x result, by the order of `results`. The best recipes come first."""

    runs: list[int]  # the first of each recipe
    levels: list[tuple[Any, ...]]
    results: list[str]
    measured: Floats
    expected: Floats


def generality(model: Model) -> Generality | None:
    recipes, judging, evidence, space = model.recipes, model.judging, model.evidence, model.space
    if not len(judging.across) or not len(evidence.primary) or not model.goals.count:
        return None
    is_best = np.isin(np.arange(len(recipes.first)), recipes.incumbent)
    rows = np.lexsort((-recipes.scores[:, 0], ~is_best))[:_MOST_RECIPES]
    levels = judging.levels[:_MOST_LEVELS]
    points = judging.at_levels(recipes.points[rows], levels).reshape(-1, len(space.axes))
    is_same = space.keys(points)[:, None] == space.keys(evidence.points[evidence.primary])
    believed = model.outcomes.believed
    counts = is_same @ np.isfinite(believed).astype(float)
    measured = is_same @ np.nan_to_num(believed) / np.where(counts, counts, np.nan)
    shape = len(rows), len(levels), -1
    return Generality(
        runs=[evidence.results[first].id for first in recipes.first[rows]],
        levels=[
            tuple(space.axes[at].value(code) for at, code in zip(judging.across, own, strict=True)) for own in levels
        ],
        results=[item.name for item in evidence.outputs],
        measured=measured.reshape(shape),
        expected=model.predict(points).mean.reshape(shape),
    )
