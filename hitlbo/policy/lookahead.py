"""What a cheap reading is worth: how far it should raise the value of the best primary run after it."""

import numpy as np
from scipy.special import logsumexp

from hitlbo import tuning
from hitlbo.acquisition.eipv import normal_draws
from hitlbo.arrays import Floats
from hitlbo.policy.score import Believer


def reading_gains(believer: Believer, rivals: Floats, source: int) -> Floats:
    """For a reading at each of the rivals, as a share of the best value among them now.

    The members are pooled, so a source counts for less the more of them hold it useless.
    """
    needed, read, count = believer.model.needed, believer.read_on(source), len(rivals)
    means, noise, covariances = believer.surrogate.joint(rivals, np.concatenate([needed, read]))
    mean, apart = means.mean(axis=0), (means - means.mean(axis=0)).reshape(len(means), -1)
    covariance = (covariances.mean(axis=0) + apart.T @ apart / len(means)).reshape(*mean.shape, *mean.shape)
    own, cheap, each = slice(len(needed)), slice(len(needed), None), np.arange(count)
    at_one_point = covariance[each, :, each]
    readings = at_one_point[:, cheap, cheap] + noise.mean(axis=0)[:, cheap, None] * np.eye(len(read))
    # reading x rival x task x standard normal: how the rival's mean moves
    moves = (
        covariance[:, own, :, cheap].transpose(2, 0, 1, 3)
        @ np.linalg.inv(np.linalg.cholesky(readings)).swapaxes(1, 2)[:, None]
    )
    half = normal_draws(len(read), tuning.FANTASIES // 2)
    after = mean[:, own] + np.einsum("crtn,fn->cfrt", moves, np.vstack([half, -half]))
    left = np.broadcast_to(
        (at_one_point[:, own, own] - moves @ moves.swapaxes(2, 3))[:, None], (*after.shape, len(needed))
    )
    points = np.broadcast_to(rivals, (*after.shape[:2], *rivals.shape))
    flat = [table.reshape(-1, *table.shape[3:]) for table in (points, after, left)]
    values = believer.value_of(flat[0], flat[1], flat[2]).reshape(after.shape[:3])
    # Choosing after the reading, against choosing before it, on the same imagined readings.
    return np.expm1(logsumexp(values.max(axis=2), axis=1) - logsumexp(values, axis=1).max(axis=1))
