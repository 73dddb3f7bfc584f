"""Finds the most probable hyperparameters.

Each output is fitted alone, which is cheap, and then all together for a few steps. The fit always starts from the
prior's centre, so it depends on the measurements alone and cannot stay trapped where an earlier fit ended.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from hitlbo.arrays import Floats, Indices
from hitlbo.gp import bounds
from hitlbo.gp.likelihood import Loss
from hitlbo.gp.measurements import IGNORED_VARIANCE, Measurements
from hitlbo.gp.posterior import Posterior
from hitlbo.gp.structure import Structure

# A step costs the cube of the measurements used, and a few hundred settle the hyperparameters.
# The posterior holds them all.
_MOST_FITTED = 250
_STEPS_ALONE = 40
_STEPS_TOGETHER = 10
# Stop when a step gains less log posterior than this; far less than the data can tell apart.
_SMALLEST_GAIN = 0.003
# In prior standard deviations. Keeps trial steps away from overflow.
_REACH = 6.0

Tick = Callable[[], None]
FIT_FAILURES = (np.linalg.LinAlgError, ArithmeticError)


def fit(
    structure: Structure, data: Measurements, tick: Tick = lambda: None, alone: list[Floats] | None = None
) -> Posterior:
    """`tick` is called at every step, so that the caller can show progress or cancel.

    `alone` holds the `fit_alone` of each output, if the caller has them.
    """
    posterior = _fit_readings(structure, bounds.first_guess(data), tick, alone)
    if not data.side.any():
        return posterior
    posterior = _fit_readings(structure, bounds.settle(posterior, data), tick, None)
    return Posterior.given(structure, posterior.hyper, bounds.settle(posterior, data))


def fit_alone(
    structure: Structure, data: Measurements, tick: Tick = lambda: None, start: Floats | None = None
) -> Floats:
    """The vector of a structure of one output. Equal readings would only say that nothing can ever differ."""
    centre, heard = np.zeros(structure.size), data.value[~(data.known_variance >= IGNORED_VARIANCE)]
    if len(heard) < 2 or not np.ptp(heard):
        return centre
    return _descend(structure, data, centre if start is None else start, _STEPS_ALONE, tick)


def classify(structure: Structure, sites: Floats, side: Floats, noise: float) -> Posterior:
    """A function known only by its sign at each site. Its hyperparameters are those of a regression on the signs."""
    signs = Measurements.on_grid(sites, np.zeros(1, dtype=np.intp), side, variance=0.1)
    posterior = fit(structure, signs)
    only_signs = replace(signs, value=0 * side, known_variance=np.full(len(side), noise), side=side)
    return Posterior.given(structure, posterior.hyper, bounds.settle(posterior, only_signs))


def fitted_rows(data: Measurements, outputs: int = 1) -> Indices:
    """Whole sites, so that replicates and paired sources stay together, taken from each source in turn."""
    if len(data) <= _MOST_FITTED:
        return np.arange(len(data))
    shuffled = np.random.default_rng(0).permutation(len(data.sites))
    turn = np.full(len(data.sites), np.inf)
    for source in np.unique(data.task // outputs):
        sites = shuffled[np.isin(shuffled, data.site[data.task // outputs == source])]
        turn[sites] = np.minimum(turn[sites], np.arange(len(sites)))
    return np.lexsort((data.site, turn[data.site]))[:_MOST_FITTED]


def _fit_readings(structure: Structure, data: Measurements, tick: Tick, alone: list[Floats] | None) -> Posterior:
    count = structure.outputs
    alone = alone or [fit_alone(structure.one_output(own), data.of_output(own, count), tick) for own in range(count)]
    vector = structure.join(alone)
    # An output left at the prior's centre had nothing to be fitted to.
    if structure.couples_outputs and all(alone[own].any() or own in structure.known for own in range(count)):
        # With many results this fit sees fewer sites than those above did, so it leaves their kernels alone.
        settled = len(data) > 2 * _MOST_FITTED and structure.objective_model != "multitask"
        vector = _descend(structure, data, vector, _STEPS_TOGETHER, tick, held=settled * sum(map(len, alone)))
    return Posterior.given(structure, structure.unpack(vector), data)


def _descend(structure: Structure, data: Measurements, start: Floats, steps: int, tick: Tick, held: int = 0) -> Floats:
    """The first `held` entries keep their starting values."""
    if not len(data):
        return start
    loss = Loss(structure, data.take(fitted_rows(data, structure.outputs)))
    # L-BFGS-B's tolerance is relative to the loss; an offset makes it absolute.
    offset = 1e4

    def objective(vector: Floats) -> tuple[float, Floats]:
        tick()
        within = np.clip(vector, -_REACH, _REACH)
        value, gradient = loss(within)
        gradient[:held] = 0
        beyond = vector - within
        return offset + value + _REACH * np.abs(beyond).sum(), np.where(beyond, _REACH * np.sign(beyond), gradient)

    options = {"maxiter": steps, "maxfun": 2 * steps, "ftol": _SMALLEST_GAIN / offset, "gtol": 0.01}
    return np.clip(minimize(objective, start, jac=True, method="L-BFGS-B", options=options).x, -_REACH, _REACH)
