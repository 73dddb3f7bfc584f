"""Expectations under the normal distribution, in one and two dimensions."""

import numpy as np
from scipy.special import erfcx, log_ndtr, ndtr, owens_t

from hitlbo.arrays import Floats

_LOG_ROOT_TWO_PI = 0.5 * np.log(2 * np.pi)
SMALLEST = 1e-300


def density(z: Floats) -> Floats:
    return np.exp(-0.5 * z * z - _LOG_ROOT_TWO_PI)


def excess(mean: Floats, sd: Floats, level: Floats) -> Floats:
    """E[(y - level)+]."""
    z = (mean - level) / sd
    return sd * (density(z) + z * ndtr(z))


def log_excess(mean: Floats, sd: Floats, level: Floats) -> Floats:
    """log E[(y - level)+], accurate far into the tail, where the search would otherwise go flat."""
    z = (mean - level) / sd
    tail = np.maximum(-z, 1.0)
    # The bracket is 1 - t * Mills ratio(t), which tends to 1 / t^2 as it runs out of digits.
    bracket = np.where(tail < 1e3, 1 - tail * np.sqrt(np.pi / 2) * erfcx(tail / np.sqrt(2)), tail**-2)
    near = np.maximum(z, -1.0)
    log_near = np.log(density(near) + near * ndtr(near))
    return np.log(sd) + np.where(z > -1, log_near, np.log(bracket) - 0.5 * tail**2 - _LOG_ROOT_TWO_PI)


def log_chance_between(mean: Floats, sd: Floats, lower: Floats, upper: Floats) -> Floats:
    """log P(lower < y < upper); either end may be infinite."""
    low, high = (lower - mean) / sd, (upper - mean) / sd
    # Mirror into the lower tail, where the logarithm of the distribution function keeps its digits.
    low, high = np.where(low > 0, -high, low), np.where(low > 0, -low, high)
    log_high = log_ndtr(high)
    return log_high + np.log(np.maximum(-np.expm1(log_ndtr(low) - log_high), SMALLEST))


def joint_distribution(h: Floats, k: Floats, r: Floats) -> Floats:
    """The bivariate normal distribution function, through Owen's T (Owen 1956)."""
    h, k = np.where(h == 0, 1e-12, h), np.where(k == 0, 1e-12, k)
    q = np.sqrt(1 - r * r)
    wedges = owens_t(h, (k - r * h) / (h * q)) + owens_t(k, (h - r * k) / (k * q))
    return (ndtr(h) + ndtr(k)) / 2 - wedges - (h * k < 0) / 2


def joint_excess(h: Floats, k: Floats, r: Floats) -> Floats:
    """E[(z1 + h)+ (z2 + k)+] for standard normals of correlation r."""
    q = np.sqrt(1 - r * r)
    u, t = (k - r * h) / q, (h - r * k) / q
    edges = k * density(h) * ndtr(u) + h * density(k) * ndtr(t) + q * density(h) * density(u)
    return (h * k + r) * joint_distribution(h, k, r) + edges
