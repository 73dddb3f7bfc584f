"""The model against results that it has not seen, and the other fits that the results allow."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from hitlbo import gp
from hitlbo.arrays import Floats, Indices
from hitlbo.model.model import Model

_FOLDS = 5
# Up to here the hyperparameters can memorise the results, so they too are fitted without those left out.
_FEW_READINGS = 100
_ALTERNATIVES = 16
_LARGEST_HALF = 400


@dataclass(frozen=True)
class LeftOut:
    """In model units, for each primary reading of one output but the bounds, which have no value."""

    results: Indices
    value: Floats
    mean: Floats
    sd: Floats  # calibrated, with noise


def leave_out(model: Model, output: int) -> LeftOut:
    """A recipe is left out whole, on every source, or its replicates would give it away."""
    structure, data, results = _alone(model, output)
    recipe = np.unique(model.evidence.recipe[results], return_inverse=True)[1]
    mean, variance = np.zeros((2, len(data)))
    fold = model.rng().permutation(recipe.max() + 1)[recipe] % _FOLDS if len(data) <= _FEW_READINGS else 0 * recipe
    for own in np.unique(fold):
        vector = gp.fit_alone(structure, data.take(fold != own)) if fold.any() else model.fit.alone[output]
        posterior = gp.Posterior.given(structure, structure.unpack(vector), data)
        noise = np.where(posterior.noise < gp.IGNORED_VARIANCE, posterior.noise, posterior.hyper.noise[data.task])
        for group in np.unique(recipe[(fold == own) & (data.task == 0)]):
            rows = np.flatnonzero(recipe == group)
            mean[rows], covariance = posterior.held_out(rows)
            variance[rows] = np.maximum(covariance.diagonal() - posterior.noise[rows], 0) + noise[rows]
    kept = (data.task == 0) & (data.side == 0)
    value = model.outcomes.to_model(model.evidence.values[results[kept]])[:, output]
    sites, misfit = data.sites[data.site[kept]], model.fit.misfit
    nearest = (misfit.likeness(sites, sites) * (recipe[kept, None] != recipe[kept])).max(axis=1, initial=0)
    variance = variance[kept] * model.widening[output] ** 2 + misfit.given_likeness(nearest, mean[kept], output)
    return LeftOut(results[kept], value, mean[kept], np.sqrt(variance))


def alternatives(model: Model, output: int) -> list[gp.Posterior]:
    """Posteriors of one output: under other hyperparameters while results are few, and then from halves of them."""
    structure, data, _ = _alone(model, output)
    vector, rng = model.fit.alone[output], model.rng()
    if len(data) <= _FEW_READINGS:
        vectors = gp.plausible_vectors(gp.Loss(structure, data).log_likelihood, vector, _ALTERNATIVES, rng)
        return [gp.Posterior.given(structure, structure.unpack(one), data) for one in vectors]
    halves = [rng.permutation(len(data))[: min(len(data) // 2, _LARGEST_HALF)] for _ in range(_ALTERNATIVES // 2)]
    return [gp.Posterior.given(structure, structure.unpack(vector), data.take(rows)) for rows in halves]


def _alone(model: Model, output: int) -> tuple[gp.Structure, gp.Measurements, Indices]:
    """Also the result behind each measurement."""
    structure, (results, outputs) = model.posterior.structure, model.evidence.cells
    data = model.posterior.data.of_output(output, structure.outputs)
    return structure.one_output(output), data, results[outputs == output]
