"""What can be run at all, learned from the runs marked infeasible."""

import numpy as np
from scipy.special import log_ndtr

from hitlbo import gp
from hitlbo.arrays import Floats
from hitlbo.model.evidence import Evidence

_ONLY_TASK = np.zeros(1, dtype=np.intp)
# The outcome is close to certain given the conditions: what decomposed once will again.
_NOISE = 0.01
_FEWEST_BEYOND = 2
_LEAST_CHANCE = 1e-3


class Feasibility:
    """A probit classifier: a hidden function is above zero at each success and below it at each failure.

    Only the primary source proves success: a guess or a simulation can be had for any conditions. Where failures lie
    beyond every success in one number, that edge is taken to hold whatever the other settings are.
    """

    def __init__(self, evidence: Evidence) -> None:
        self._space = space = evidence.space
        self._posterior, self._edges = None, []
        if failed := [run.conditions for run in evidence.runs if run.status == "infeasible"]:
            successes, failures = evidence.points[evidence.primary], space.points(failed)
            successes = successes[np.unique(space.keys(successes), return_index=True)[1]]
            sites = space.setting_features(np.vstack([successes, failures]))
            side = np.where(np.arange(len(sites)) < len(successes), 1.0, -1.0)
            features = gp.Features.of(space.feature_shares)
            self._posterior = gp.classify(gp.Structure(features), sites, side, _NOISE)
            self._edges = _edges(sites[side > 0], sites[side < 0], np.flatnonzero(~features.is_level).tolist())

    def log_chance(self, points: Floats) -> Floats:
        if self._posterior is None:
            return np.zeros(len(points))
        sites = self._space.setting_features(points)
        mean, covariance = self._posterior.predict(sites, _ONLY_TASK)
        chance = log_ndtr(mean[:, 0] / np.sqrt(covariance[:, 0, 0] + _NOISE))
        for column, last_success, first_failure in self._edges:
            # The edge is as likely anywhere between the two.
            before = (first_failure - sites[:, column]) / (first_failure - last_success)
            chance = np.minimum(chance, np.log(before.clip(_LEAST_CHANCE, 1)))
        return chance


def _edges(successes: Floats, failures: Floats, columns: list[int]) -> list[tuple[int, float, float]]:
    """Each a column, with its last success and first failure. The edge that explains most failures comes first."""
    edges = []
    while len(successes) and len(failures) >= _FEWEST_BEYOND and columns:
        beyond = {
            (column, sign): sign * failures[:, column] > (sign * successes[:, column]).max()
            for column in columns
            for sign in (1, -1)
        }
        (column, sign), explained = max(beyond.items(), key=lambda item: item[1].sum())
        if explained.sum() < _FEWEST_BEYOND:
            break
        last, first = (sign * successes[:, column]).max(), (sign * failures[explained, column]).min()
        edges.append((column, sign * last, sign * first))
        failures = failures[~explained]
    return edges
