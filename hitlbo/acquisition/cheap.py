"""What a reading from a cheap source is worth.

`covariance` is site x task x task, with the primary's objectives first and then the tasks that the source reads.
"""

import numpy as np
from scipy.special import log_ndtr

from hitlbo.acquisition.normal import SMALLEST
from hitlbo.arrays import Floats


def shift_covariance(covariance: Floats, noise: Floats) -> Floats:
    """The covariance of the move that the reading would cause in the primary's mean: S_pc (S_cc + noise)^-1 S_cp."""
    objectives = covariance.shape[1] - len(noise)
    cross = covariance[:, objectives:, :objectives]
    readings = covariance[:, objectives:, objectives:] + np.diag(noise)
    solved = cross / readings if len(noise) == 1 else np.linalg.solve(readings, cross)
    return cross.transpose(0, 2, 1) @ solved


def log_gain(log_with_shift: Floats, without_shift: Floats) -> Floats:
    """The value of the shift less that of no shift. Never negative, or dividing by cost would favour dear sources."""
    kept = 1 - np.exp(np.minimum(np.log(np.maximum(without_shift, SMALLEST)) - log_with_shift, 0))
    return log_with_shift + np.log(np.where(without_shift > 0, np.maximum(kept, SMALLEST), 1))


def log_entropy(mean: Floats, sd: Floats, squared_correlation: Floats, maxima: Floats) -> Floats:
    """Information about the maximum, in nats, in the GIBBON form (Moss et al. 2021).

    The mean over sampled maxima of -log(1 - rho^2 r (gamma + r)) / 2, where r = pdf(gamma) / cdf(gamma).
    """
    gamma = np.maximum((maxima[:, None] - mean) / sd, -30)
    ratio = np.exp(-0.5 * gamma**2 - log_ndtr(gamma)) / np.sqrt(2 * np.pi)
    explained = np.minimum(squared_correlation * ratio * (gamma + ratio), 1 - 1e-12)
    return np.log(np.maximum(-0.5 * np.log1p(-explained).mean(axis=0), SMALLEST))
