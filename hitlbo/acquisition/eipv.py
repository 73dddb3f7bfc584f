"""Expected improvement in Pareto volume (Shah and Ghahramani 2016).

    EIPV = sum over the cells [v, w] of  E[ prod_l (min(y_l, w_l) - v_l)+ ]

`mean` is candidate x objective and `covariance` is candidate x objective x objective. Scores are logarithms.
Where `targets` is not NaN, that objective scores -|y - target|, and the cells are in those terms.
"""

from functools import cache

import numpy as np
from scipy.special import logsumexp, ndtri

from hitlbo.acquisition.cells import Cells
from hitlbo.acquisition.normal import SMALLEST, excess, joint_excess, log_excess
from hitlbo.arrays import Floats

_LARGEST_CORRELATION = 0.9999
_CHUNK_ENTRIES = 200_000
# The two-objective formula is a difference of terms; below this, in units of sd1 * sd2, only rounding is left.
_RESOLUTION = 1e-11


def deviations(covariance: Floats) -> Floats:
    return np.sqrt(np.maximum(covariance.diagonal(axis1=1, axis2=2), 1e-24))


def fold(values: Floats, targets: Floats) -> Floats:
    """Values as scores to maximise."""
    return np.where(np.isnan(targets), values, -np.abs(values - targets))


def log_independent(mean: Floats, sd: Floats, cells: Cells, targets: Floats) -> Floats:
    """Exact for uncorrelated objectives, where each cell is a product of one-dimensional terms."""
    if len(targets) == 1 and np.isnan(targets[0]):
        return log_excess(mean[:, 0], sd[:, 0], cells.levels[-2])
    size = max(_CHUNK_ENTRIES // len(cells.lower), 1)
    chunks = [slice(start, start + size) for start in range(0, max(len(mean), 1), size)]
    volume = np.concatenate([_independent(mean[chunk], sd[chunk], cells, targets) for chunk in chunks])
    return np.log(np.maximum(volume, SMALLEST))


def log_exact(mean: Floats, covariance: Floats, cells: Cells, targets: Floats, samples: int = 256) -> Floats:
    """In closed form for one or two objectives; beyond that the effect of correlation is sampled."""
    sd = deviations(covariance)
    independent = log_independent(mean, sd, cells, targets)
    if len(targets) == 1:
        return independent
    correlation = covariance / (sd[:, :, None] * sd[:, None, :])
    if len(targets) == 2 and np.isnan(targets).all():
        volume = _two_correlated(
            mean, sd, correlation[:, 0, 1].clip(-_LARGEST_CORRELATION, _LARGEST_CORRELATION), cells
        )
        unresolved = np.minimum(independent, np.log(_RESOLUTION * sd.prod(axis=1)))
        return np.where(volume > 0, np.log(np.maximum(volume, SMALLEST)), unresolved)
    return independent + _log_correlation_effect(mean, sd, correlation, cells, targets, samples)


def log_gaussian(mean: Floats, covariance: Floats, cells: Cells, top: Floats) -> Floats:
    """The paper's approximation, which puts Z N(y; lambda, tau^2) in place of each factor (y - v) on [v, w].

    It counts a cell only when y falls inside it, so it needs the finite `top`. Each box is one of its cells.
    """
    lower, upper = cells.corners
    width = np.maximum(np.minimum(upper, top) - lower, 1e-9)
    centre, log_mass = lower + 2 * width / 3, np.log(width**2 / 2).sum(axis=1)
    scores = np.empty((len(lower), len(mean)))
    for box, score in enumerate(scores):
        total = covariance + np.diag(width[box] ** 2 / 18)
        gap = centre[box] - mean
        distance = (gap * np.linalg.solve(total, gap[..., None])[..., 0]).sum(axis=1)
        score[:] = log_mass[box] - (distance + np.linalg.slogdet(2 * np.pi * total)[1]) / 2
    return logsumexp(scores, axis=0)


def improvement(scores: Floats, cells: Cells) -> Floats:
    """The Pareto volume that each row of `scores` would add."""
    lower, upper = cells.corners
    volume = np.ones((len(scores), len(lower)))
    for objective, column in enumerate(scores.T):
        volume *= np.maximum(np.minimum(column[:, None], upper[:, objective]) - lower[:, objective], 0)
    return volume.sum(axis=1)


def _independent(mean: Floats, sd: Floats, cells: Cells, targets: Floats) -> Floats:
    volume = np.ones((len(cells.lower), len(mean)))
    for objective, target in enumerate(targets):
        centre, spread, levels = mean[:, objective], sd[:, objective], cells.levels[:-1, objective, None]
        above = np.zeros((len(cells.levels), len(mean)))
        if np.isnan(target):
            above[:-1] = excess(centre, spread, levels)
        else:
            # (-|y - t| - v)+ is a tent: a second difference of ramps. Mirrored so that the ramps are small.
            centre = -np.abs(centre - target)
            ramps = excess(centre, spread, levels) + excess(centre, spread, -levels)
            above[:-1] = ramps - 2 * excess(centre, spread, np.zeros(1))
        volume *= np.maximum(above[cells.lower[:, objective]] - above[cells.upper[:, objective]], 0)
    return volume.sum(axis=0)


def _two_correlated(mean: Floats, sd: Floats, correlation: Floats, cells: Cells) -> Floats:
    """G summed over the staircase's lower corners, less G over the front. Zero where rounding is all that is left."""
    corners = np.vstack([cells.corners[0], cells.front])
    sign = np.where(np.arange(len(corners)) < len(cells.lower), 1.0, -1.0)
    h, k = ((mean[:, None] - corners) / sd[:, None]).transpose(2, 0, 1)
    total = joint_excess(h, k, correlation[:, None]) @ sign
    return np.where(total > _RESOLUTION, total, 0) * sd.prod(axis=1)


def _log_correlation_effect(
    mean: Floats, sd: Floats, correlation: Floats, cells: Cells, targets: Floats, samples: int
) -> Floats:
    """log(correlated / independent), both on the same quasi-random draws so that most sampling error cancels."""
    normals = normal_draws(len(targets), samples)
    eigenvalues, vectors = np.linalg.eigh(correlation)
    roots = (vectors * np.sqrt(np.maximum(eigenvalues, 0))[:, None]) @ vectors.transpose(0, 2, 1)
    effect = np.zeros(len(mean))
    for row, root in enumerate(roots):
        apart = improvement(fold(mean[row] + sd[row] * normals, targets), cells)
        together = improvement(fold(mean[row] + sd[row] * (normals @ root), targets), cells)
        # When only a few draws improve, their ratio is noise: one typical draw added to each side pulls it to 1.
        cushion = (apart.sum() + together.sum()) / max(np.count_nonzero(apart) + np.count_nonzero(together), 1)
        if cushion > 0:
            effect[row] = np.log((together.sum() + cushion) / (apart.sum() + cushion))
    return effect


@cache
def normal_draws(objectives: int, samples: int) -> Floats:
    """The R_d low-discrepancy sequence (Roberts 2018), whose steps are powers of the root of x^(d+1) = x + 1."""
    root = 2.0
    for _ in range(40):
        root = (1 + root) ** (1 / (objectives + 1))
    steps = root ** -np.arange(1.0, objectives + 1)
    return ndtri((0.5 + np.arange(1, samples + 1)[:, None] * steps) % 1)
