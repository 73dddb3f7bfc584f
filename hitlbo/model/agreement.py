"""How closely a cheap source follows the primary, and whether that is close enough for its cost."""

import numpy as np

from hitlbo import tuning
from hitlbo.arrays import Floats
from hitlbo.model.model import Model

_SAMPLE, _FEWEST_POINTS = 120, 3


def break_even(cost: float) -> float:
    """The correlation from which a source lowers the variance of an estimate at equal cost.

    At the best split of a budget, the variance falls by the factor (sqrt(1 - r^2) + r sqrt(cost))^2, which is 1 here.
    """
    return float(2 * np.sqrt(cost) / (1 + cost)) if cost < 1 else 1.0


def source_correlations(model: Model, source: int, output: int) -> Floats:
    """For each draw, between the primary's true values and the source's readings, each on its member's own scale."""
    if (key := ("correlations", source, output)) not in model.remembered:
        tasks = np.array([output, model.evidence.tasks(source)[output]])
        draws = model.surrogate.draws(compared_points(model), tasks, tuning.DRAWS, model.rng())
        model.remembered[key] = correlations(draws[..., 0], draws[..., 1])
    return model.remembered[key]


def share_that_pays(draws: Floats, cost: float) -> float:
    """Of the draws of a correlation. A source that reads backwards is just as good."""
    return float(np.mean(np.abs(draws) > break_even(cost)))


def chance_that_it_pays(model: Model, source: int) -> float:
    """In the result that it follows best."""
    evidence = model.evidence
    outputs = np.intersect1d(np.flatnonzero(evidence.counts[source]), model.needed).tolist()
    cost = evidence.relative_cost(source)
    return max((share_that_pays(source_correlations(model, source, own), cost) for own in outputs), default=0)


def compared_points(model: Model) -> Floats:
    sample = model.evidence.region.sample(_SAMPLE, model.rng())
    return sample if len(sample) >= _FEWEST_POINTS else model.in_present(model.evidence.points)


def correlations(first: Floats, second: Floats) -> Floats:
    """For each draw, along the last axis."""
    first, second = (values - values.mean(axis=-1, keepdims=True) for values in (first, second))
    return (first * second).sum(axis=-1) / np.sqrt((first**2).sum(axis=-1) * (second**2).sum(axis=-1) + 1e-300)
