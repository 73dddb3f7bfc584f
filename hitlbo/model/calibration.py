"""What the Gaussian process leaves out of its own uncertainty."""

from functools import cached_property

import numpy as np

from hitlbo import gp, tuning
from hitlbo.arrays import Floats, Indices, Mask
from hitlbo.gp.terms import Pairs

_PARTS = 4
_CHUNK = 2048


def widening(results: int | Indices) -> Floats:
    """The factor on a posterior's deviations that allows for its hyperparameters being only estimates."""
    extra, offset = tuning.WIDENING
    return 1 + extra / (np.asarray(results) + offset)


def draw_widths(features: gp.Features, count: int) -> Floats:
    """A factor on the deviations of each draw. The best of many untried runs hangs on that scale, itself uncertain."""
    return features.between(tuning.WIDEST_DRAW) * np.linspace(0, 1, count) ** tuning.DRAW_SKEW


def within_natural_ends(draws: Floats, readings: Floats, is_percent: Mask) -> Floats:
    """People seldom declare that an amount keeps its sign, or that a share ends at 1 or 100.

    Where the readings (result x output) fit such ends, most draws keep to them, and for a percentage all do.
    """
    least, most = np.fmin.reduce(readings, initial=np.inf), np.fmax.reduce(readings, initial=-np.inf)
    highest = np.where((most <= 0) & (least < 0), 0, np.inf)
    for whole in (1, 100):
        highest = np.where((most <= whole) & (most > whole / 2), whole, highest)
    highest = np.where(is_percent & (most <= 100), 100, highest)
    kept = (np.arange(len(draws)) % tuning.UNBOUNDED_ONE_IN > 0)[:, None, None] | is_percent
    return np.where(kept, draws.clip(np.where(least >= 0, 0, -np.inf), highest), draws)


class Misfit:
    """A variance for the model's form being wrong, which no number of results removes.

    It is the squared error with which later results were predicted from earlier ones, times how unlike every tried
    recipe a site is. It grows with a prediction's distance from the average, since runs are chosen for being extreme.
    """

    def __init__(self, posterior: gp.Posterior) -> None:
        self._posterior, self._local = posterior, posterior.structure.terms[0]
        data = posterior.data
        self._tried = data.sites[np.unique(data.site[data.task < posterior.structure.outputs])]

    def variance(self, sites: Floats, mean: Floats) -> Floats:
        """site x output, as `mean` is."""
        chunks = [sites[start : start + _CHUNK] for start in range(0, max(len(sites), 1), _CHUNK)]
        nearest = np.concatenate([self.likeness(chunk, self._tried).max(axis=1, initial=0) for chunk in chunks])
        return self.given_likeness(nearest[:, None], mean, np.arange(mean.shape[1]))

    def likeness(self, left: Floats, right: Floats) -> Floats:
        """Under the prior, since a fit is quick to conclude that a setting does not matter."""
        return self._local.value(np.exp(self._local.centre), Pairs(left, right))

    def given_likeness(self, nearest: Floats, mean: Floats, output: int | Indices) -> Floats:
        weight = self._posterior.structure.features.between(tuning.MISFIT)
        return weight * self._forward_error[output] * (1 - nearest**2) * (1 + mean**2)

    @cached_property
    def _forward_error(self) -> Floats:
        posterior, structure = self._posterior, self._posterior.structure
        errors = posterior.forward_errors(_PARTS)
        heard = np.isfinite(errors) & (posterior.noise < gp.IGNORED_VARIANCE) & (posterior.data.side == 0)
        own = [errors[heard & (posterior.data.task == output)] for output in range(structure.outputs)]
        squares = np.array([np.mean(errors**2) if len(errors) else 1 for errors in own])
        return np.minimum(squares, 1) * ~np.isin(np.arange(structure.outputs), structure.known)
