"""What can be run at all, learned from the runs marked infeasible."""

import numpy as np
from scipy.special import log_ndtr

from hitlbo import gp
from hitlbo.arrays import Floats
from hitlbo.model.evidence import Evidence

_ONLY_TASK = np.zeros(1, dtype=np.intp)
# The outcome is close to certain given the conditions: what decomposed once will again.
_NOISE = 0.01


class Viability:
    """A probit classifier: a hidden function is known to be above zero at each result and below it at each failure."""

    def __init__(self, evidence: Evidence) -> None:
        failures = [run.conditions for run in evidence.runs if run.status == "infeasible"]
        self._posterior = None
        if failures:
            sites = evidence.space.features(np.vstack([evidence.points, evidence.space.points(failures)]))
            side = np.where(np.arange(len(sites)) < len(evidence.points), 1.0, -1.0)
            self._posterior = gp.classify(gp.Structure(evidence.features), sites, side, _NOISE)

    def log_chance(self, sites: Floats) -> Floats:
        if self._posterior is None:
            return np.zeros(len(sites))
        mean, covariance = self._posterior.predict(sites, _ONLY_TASK)
        return log_ndtr(mean[:, 0] / np.sqrt(covariance[:, 0, 0] + _NOISE))
