"""The prior of a latent function's kernel, as a map from standard normal entries to its hyperparameters.

Each setting has one relevance, which scales its weights in the local term and its variances in the trend. The map falls
steeply at its low end, so that a setting may well have no effect at all: a smooth spike and slab.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg import block_diag

from hitlbo import tuning
from hitlbo.arrays import Floats
from hitlbo.gp.features import Features

# The spike ends here, where nothing is left to switch off.
_DEEPEST_SPIKE = 25.0


def spike(z: Floats) -> tuple[Floats, Floats]:
    """What the spike takes off a logarithm, and the derivative of that by z."""
    depth = np.minimum(np.exp(-tuning.SPIKE_STEEPNESS * z), _DEEPEST_SPIKE)
    return depth, -tuning.SPIKE_STEEPNESS * depth * (depth < _DEEPEST_SPIKE)


class KernelPrior:
    """The entries are three that all settings share, two for each setting and context, and one for each level."""

    def __init__(self, features: Features, log_trend: tuple[float, float]) -> None:
        self._settings, contexts = features.settings, features.contexts
        parameters = features.settings + len(contexts)
        self._parameter, self._by_parameter = features.parameter, np.eye(parameters)[features.parameter]
        has_siblings = np.bincount(features.parameter)[features.parameter] > 1
        self._siblings = np.flatnonzero(has_siblings & features.is_setting)
        self._spread = _spread(features)
        self.size = len(self._spread) + len(self._siblings)

        typical = np.where(features.is_level, tuning.LOG_LEVEL_WEIGHT, features.between(tuning.LOG_NUMBER_WEIGHT))
        share, of_contexts = np.log(features.share / features.settings), ~features.is_setting
        self._centres = np.array([typical + share, features.between(log_trend) + share])
        context = features.parameter[of_contexts] - features.settings
        self._centres[0, of_contexts] = np.array([tuning.LOG_CONTEXT_WEIGHT[kind] for kind in contexts])[context]
        self._centres[1, of_contexts] = np.array([tuning.LOG_SHIFT[kind] for kind in contexts])[context]
        # The more settings there are, the more of them are idle.
        self._activity = tuning.ACTIVITY[0] + tuning.ACTIVITY[1] * np.log(features.settings)

    def unpack(self, z: Floats) -> tuple[Floats, Floats, Callable[[Floats, Floats], Floats]]:
        """The weights of the local term, the variances of the trend, and the chain rule from their logarithms to z."""
        settings, shared = self._settings, len(self._spread)
        linear = z[..., :shared] @ self._spread
        depth, slope = spike(linear[..., :settings] + self._activity)
        by_parameter = linear[..., settings:].reshape(*z.shape[:-1], 2, -1)
        by_parameter[..., :settings] -= depth[..., None, :]
        logarithms = by_parameter[..., self._parameter] + self._centres
        logarithms[..., 0, self._siblings] += tuning.LOG_WEIGHT_SD_COLUMN * z[..., shared:]
        values = np.exp(logarithms)

        def pull_back(by_log_weights: Floats, by_log_variances: Floats) -> Floats:
            by_weight, by_variance = by_log_weights @ self._by_parameter, by_log_variances @ self._by_parameter
            by_relevance = -slope * (by_weight + by_variance)[..., :settings]
            by_linear = np.concatenate([by_relevance, by_weight, by_variance], axis=-1)
            by_sibling = tuning.LOG_WEIGHT_SD_COLUMN * by_log_weights[..., self._siblings]
            return np.concatenate([by_linear @ self._spread.T, by_sibling], axis=-1)

        return values[..., 0, :], values[..., 1, :], pull_back


def _spread(features: Features) -> Floats:
    """entry x (each setting's relevance, each parameter's log weight, each parameter's log variance)."""
    count, contexts = features.settings, tuning.LOG_CONTEXT_SD * np.eye(len(features.contexts))
    shared, own = np.eye(3 + 2 * count)[:, :3], np.eye(3 + 2 * count)[:, 3:]
    relevance = own[:, :count] + tuning.ACTIVITY_SD * shared[:, [0]]
    slab = tuning.LOG_RELEVANCE_SD * own[:, :count]
    weights = slab + tuning.LOG_WEIGHT_SD * shared[:, [1]]
    variances = slab + tuning.LOG_TREND_SD[0] * shared[:, [2]] + tuning.LOG_TREND_SD[1] * own[:, count:]
    none = 0 * contexts
    return np.hstack(
        [
            np.vstack([relevance, np.zeros((2 * len(contexts), count))]),
            block_diag(weights, np.vstack([contexts, none])),
            block_diag(variances, np.vstack([none, contexts])),
        ]
    )
