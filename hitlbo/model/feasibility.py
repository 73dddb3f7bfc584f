"""What can be run at all, learned from the runs marked infeasible."""

import numpy as np
from scipy.special import log_ndtr, logsumexp

from hitlbo import gp, tuning
from hitlbo.arrays import Floats
from hitlbo.model.evidence import Evidence

_ONLY_TASK = np.zeros(1, dtype=np.intp)


class Feasibility:
    """A probit classifier: a hidden function is above zero at each success and below it at each failure.

    Only the primary source proves success: a guess or a simulation can be had for any conditions.
    """

    def __init__(self, evidence: Evidence) -> None:
        self._space = space = evidence.space
        self._posterior = None
        if failed := [run.conditions for run in evidence.runs if run.status == "infeasible"]:
            points = np.vstack([evidence.points[evidence.primary], space.points(failed)])
            side = np.where(np.arange(len(points)) < len(evidence.primary), 1.0, -1.0)
            outcomes = np.unique(np.column_stack([space.setting_features(points), side]), axis=0)
            zero = np.zeros(len(outcomes), dtype=np.intp)
            bounds, errors = np.zeros(len(zero)), np.full(len(zero), np.nan)
            signs = gp.Readings(outcomes[:, :-1], zero, zero, bounds, errors, outcomes[:, -1], zero > 0)
            structure, basis = gp.Structure(gp.Features.of(space.feature_shares), is_edge=True), gp.Basis.constant(1)
            basis.weight_covariance[:] *= tuning.EDGE_MEAN_VARIANCE
            rng, size = np.random.default_rng(evidence.definition.seed), tuning.EDGE_MEMBERS
            members = gp.sample_members(structure, basis, signs, [gp.Assay()], size, rng, lambda: None)
            self._posterior = gp.Posterior.given(structure, basis, members.hyper, members.data)

    def log_chance(self, points: Floats) -> Floats:
        if self._posterior is None:
            return np.zeros(len(points))
        mean, covariance = self._posterior.predict(self._space.setting_features(points), _ONLY_TASK)
        by_member = log_ndtr(mean[..., 0] / np.sqrt(covariance[..., 0, 0] + self._posterior.hyper.noise.sum(axis=2)))
        return logsumexp(by_member, axis=0, b=1 / len(by_member))
