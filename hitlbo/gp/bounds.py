"""Readings such as "<5", by expectation propagation.

Each bound is replaced by the ordinary measurement (a value and a variance) that moves the posterior as the bound does.
A bound that the model already expects gets a huge variance, and so changes nothing.
"""

from dataclasses import replace

import numpy as np
from scipy.special import erfcx

from hitlbo.gp.measurements import Measurements
from hitlbo.gp.posterior import Posterior

_SWEEPS = 12
# All bounds are updated at once, which oscillates unless each step is partial.
_DAMPING = 0.6
_SMALLEST_PRECISION = 1e-6


def first_guess(data: Measurements) -> Measurements:
    """Each bound as a vague reading a little beyond it."""
    variance = np.where(data.side != 0, 0.1, data.known_variance)
    return replace(data, value=data.value + 0.2 * data.side, known_variance=variance)


def settle(posterior: Posterior, data: Measurements) -> Measurements:
    """The stand-ins for the bounds in `data`. `posterior` holds the same measurements with a guess for each bound."""
    rows = np.flatnonzero(data.side)
    side, bound = data.side[rows], data.value[rows]
    noise = replace(posterior, data=data).noise[rows]
    # Work on the bounded rows alone: their distribution given all the other measurements.
    others_mean, others_covariance = posterior.held_out(rows)
    others_covariance = others_covariance - np.diag(posterior.noise[rows])
    value, precision = posterior.data.value[rows], 1 / posterior.noise[rows]
    for _ in range(_SWEEPS):
        inverse = np.linalg.inv(others_covariance + np.diag(1 / precision))
        mean = value - inverse @ (value - others_mean) / inverse.diagonal()
        variance = np.maximum(1 / inverse.diagonal() - 1 / precision, 1e-9)
        # Moments of the cavity distribution under a probit factor (Rasmussen and Williams, equation 3.58).
        spread = np.sqrt(variance + noise)
        z = side * (mean - bound) / spread
        hazard = np.sqrt(2 / np.pi) / erfcx(-np.clip(z, -30, 8) / np.sqrt(2))
        shrink = hazard * (np.clip(z, -30, 8) + hazard) / spread**2
        new_precision = np.maximum(shrink / (1 - variance * shrink), _SMALLEST_PRECISION)
        new_value = mean + side * hazard / spread / shrink
        pull = _DAMPING * new_precision * new_value + (1 - _DAMPING) * precision * value
        precision = _DAMPING * new_precision + (1 - _DAMPING) * precision
        value = pull / precision
    values, variances = data.value.copy(), data.known_variance.copy()
    values[rows], variances[rows] = value, 1 / precision
    return replace(data, value=values, known_variance=variances)
