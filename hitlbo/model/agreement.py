"""How closely a cheap source or an earlier campaign follows the primary, and whether that is close enough."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from hitlbo import tuning
from hitlbo.arrays import Floats
from hitlbo.model.evidence import Evidence
from hitlbo.model.model import Model

FEWEST_READINGS = 3
_SAMPLE = 256

Worth = Literal["pays", "unsure", "does not pay"]


@dataclass(frozen=True)
class Agreement:
    """A correlation with the primary's true values. NaN with too few readings."""

    correlation: float
    pairs: float  # how many paired runs the evidence is worth

    def interval(self, deviations: float) -> tuple[float, float]:
        """By Fisher's transformation: artanh(r) has a standard error of 1 / sqrt(n - 3)."""
        centre = np.arctanh(np.clip(self.correlation, -0.9999, 0.9999))
        reach = deviations / np.sqrt(max(self.pairs - 3, 0.5))
        return float(np.tanh(centre - reach)), float(np.tanh(centre + reach))

    def worth(self, cost: float) -> Worth:
        """The one rule for a source of this relative cost. One that reads backwards is just as good."""
        low, high = self.interval(tuning.SOURCE_PROOF)
        if cost >= 1 or max(high, -low) < break_even(cost):
            return "does not pay"
        return "pays" if max(low, -high) > break_even(cost) else "unsure"


def break_even(cost: float) -> float:
    """The correlation from which a source lowers the variance of an estimate at equal cost.

    At the best split of a budget, the variance falls by the factor (sqrt(1 - r^2) + r sqrt(cost))^2, which is 1 here.
    """
    return float(2 * np.sqrt(cost) / (1 + cost)) if cost < 1 else 1.0


def relative_cost(evidence: Evidence, source: int) -> float:
    return evidence.sources[source].cost / evidence.sources[0].cost


def of_source(model: Model, source: int, output: int) -> Agreement:
    """Across the region: the spread of the model's means, plus what it is unsure of, plus the source's noise."""
    evidence = model.evidence
    fewest = evidence.counts[[0, source], output].min()
    if fewest < FEWEST_READINGS:
        return Agreement(np.nan, 0)
    tasks = np.array([output, evidence.tasks(source)[output]])
    (mean,), (covariance,) = model.surrogate.forecast(_spread(model), tasks).pooled()
    total = (
        np.cov(mean.T)
        + covariance.mean(axis=0)
        + np.diag([0, model.surrogate._noise_at(np.zeros(1), tasks[1:]).mean()])
    )
    read = (evidence.source == source) & np.isfinite(evidence.values[:, output])
    pairs = min(np.isfinite(primary_at_same_settings(evidence, output)[read]).sum(), fewest)
    correlation = total[0, 1] / np.sqrt(total[0, 0] * total[1, 1])
    return Agreement(correlation, pairs + tuning.UNPAIRED_WEIGHT * (fewest - pairs))


def of_lesson(model: Model, lesson: int) -> Agreement:
    """Between what an earlier campaign predicted for the recipes tried here, and what they gave."""
    lessons, recipes = model.sites.lessons, model.recipes
    assert lessons is not None
    output = lessons.outputs[lesson]
    if model.evidence.counts[0, output] < FEWEST_READINGS or not model.evidence.varies[output]:
        return Agreement(np.nan, 0)
    read = recipes.counts[:, output] > 0
    if "taught" not in model.remembered:
        model.remembered["taught"] = lessons.at(model.space.setting_features(recipes.points))
    taught = model.remembered["taught"][read, lesson]
    found = recipes.means[read][:, model.goals.tasks == output][:, 0]
    if read.sum() < FEWEST_READINGS or not (taught.std() and found.std()):
        return Agreement(np.nan, 0)
    measured = model.to_model(recipes.averages)[read, output]
    # Readings are the independent check, but only the model can take a lot's shift out of them.
    return Agreement(float(np.corrcoef(taught, found if model.sites.features.contexts else measured)[0, 1]), read.sum())


def primary_at_same_settings(evidence: Evidence, output: int) -> Floats:
    """For each result, the mean primary reading under the same settings, or NaN."""
    read = (evidence.source == 0) & np.isfinite(evidence.values[:, output])
    count = np.bincount(evidence.recipe, read)
    total = np.bincount(evidence.recipe, np.where(read, evidence.values[:, output], 0))
    return (total / np.where(count > 0, count, np.nan))[evidence.recipe]


def _spread(model: Model) -> Floats:
    """The same points for the policy as for `trust`."""
    if "spread" not in model.remembered:
        sample = model.evidence.region.sample(_SAMPLE, model.rng())
        model.remembered["spread"] = np.vstack([sample, model.in_present(model.evidence.points[:FEWEST_READINGS])])
    return model.remembered["spread"]
