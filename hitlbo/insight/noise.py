"""Are the differences between the recipes only noise?"""

import numpy as np

from hitlbo import tuning
from hitlbo.arrays import Floats, Mask
from hitlbo.model import Model

_MOST_RECIPES = 300


def only_noise(model: Model) -> Mask:
    """draw x output: whether the recipes tried truly differ by well under the noise."""
    if "only noise" not in model.remembered:
        points = model.recipes.points
        chosen = np.argsort(model.space.keys(points))[:_MOST_RECIPES]
        differences = model.sample(points[chosen]).std(axis=1)
        varies = model.evidence.varies & (len(points) > 1)
        model.remembered["only noise"] = (differences < tuning.SIGNAL_TO_NOISE * model.noise) & varies
    return model.remembered["only noise"]


def chance_of_only_noise(model: Model) -> Floats:
    """For each output."""
    return only_noise(model).mean(axis=0)


def looks_like_noise(model: Model) -> Mask:
    return chance_of_only_noise(model) > tuning.LOOKS_LIKE_NOISE
