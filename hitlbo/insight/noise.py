"""Are the differences between the recipes only noise?"""

import numpy as np

from hitlbo import tuning
from hitlbo.arrays import Floats, Mask
from hitlbo.model import Model

_MOST_RECIPES = 300


def only_noise(model: Model) -> Mask:
    """draw x output: whether the recipes tried truly differ by well under the noise."""
    if "only noise" not in model.remembered:
        points = model.in_present(model.evidence.points[model.evidence.primary])
        points = points[np.unique(model.space.keys(points), return_index=True)[1]]
        values = model.sample(points[:_MOST_RECIPES])
        evidence = model.evidence
        # A grade's noise is that of a coin with its chance.
        noise = np.where(evidence.is_graded, np.sqrt(np.abs(values * (1 - values)).mean(axis=1)) / 2, model.noise)
        is_noise = (values.std(axis=1) < tuning.SIGNAL_TO_NOISE * noise) & evidence.varies & (len(points) > 1)
        model.remembered["only noise"] = ~(~is_noise @ evidence.rests_on.T)
    return model.remembered["only noise"]


def chance_of_only_noise(model: Model) -> Floats:
    """For each output."""
    return only_noise(model).mean(axis=0)


def looks_like_noise(model: Model) -> Mask:
    return chance_of_only_noise(model) > tuning.LOOKS_LIKE_NOISE
