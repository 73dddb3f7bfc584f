"""Which readings are modelled on a log scale."""

import numpy as np
from scipy.linalg import solve_triangular

from hitlbo import gp, tuning
from hitlbo.arrays import Floats, Mask
from hitlbo.gp.terms import Pairs
from hitlbo.model.evidence import Evidence
from hitlbo.model.outcomes import floor_of
from hitlbo.model.suspects.clues import beyond_full, far_out
from hitlbo.problem import Limit, Objective

_FEWEST_READINGS, _MOST_READINGS = 4, 120
_MOST_ZEROS = 0.2
# The most log evidence that the far values can add.
_FAR_WORTH = 2.0
# The two scales are compared at the best of these, which is far quicker than a fit of each.
_WEIGHTS, _NOISES = (0.1, 0.4, 1.5), (1e-3, 0.03, 0.3)


def log_scales(evidence: Evidence, structure: gp.Structure, sites: Floats) -> Mask:
    """source x output. `sites` has a row for each result."""
    log = np.zeros((len(evidence.sources), len(evidence.outputs)), dtype=bool)
    shared_units = evidence.definition.method.source_kernel != "scaled"
    for source, output in np.ndindex(log.shape):
        item, read = evidence.outputs[output], (evidence.source == source) & np.isfinite(evidence.values[:, output])
        values = evidence.values[read, output]
        if evidence.is_known[output]:
            continue
        if source:
            # A cheap source follows the primary's scale where its readings allow.
            suits = (values > 0).all() and (item.log or not len(values) or values.max() > 3 * values.min())
            log[source, output] = log[0, output] and (shared_units or suits)
        elif item.log is not None:
            log[source, output] = item.log
        elif _spans_decades(item, values):
            margin = tuning.LOG_EVIDENCE["max" if getattr(item, "goal", None) == "max" else "min"]
            log[source, output] = _log_is_better(structure, sites[read], values, item.unit, margin)
    return log


def _log_is_better(structure: gp.Structure, sites: Floats, values: Floats, unit: str | None, margin: float) -> bool:
    margin += tuning.LOG_EVIDENCE_PER_READING * min(len(values), _MOST_READINGS)
    if _gain_from_log(structure, sites, values) <= margin:
        return False
    # One value typed ten times too large is no reason for a log scale.
    usual = ~far_out(values, unit)[0]
    return bool(usual.all()) or _gain_from_log(structure, sites[usual], values[usual]) + _FAR_WORTH > margin


def _spans_decades(item: Objective | Limit, values: Floats) -> bool:
    positive = values[values > 0]
    if len(positive) < _FEWEST_READINGS or values.min() < 0 or positive.max() < tuning.LOG_SPAN * positive.min():
        return False
    # Among a few decades, a zero is noise that was rounded or cut off, which a log scale cannot hold.
    if len(positive) < len(values) and positive.max() < tuning.LOG_SPAN_WITH_ZEROS * positive.min():
        return False
    goal = getattr(item, "goal", "limit")
    if goal == "max":
        # A yield runs into its ceiling, and a log scale would blur the differences there.
        has_ceiling = item.unit == "%" or (item.valid or (None, None))[1] is not None
        return len(positive) == len(values) and not has_ceiling and not beyond_full(values, item.unit).any()
    edges = [edge for edge in (getattr(item, "lower", None), getattr(item, "upper", None)) if edge is not None]
    return isinstance(goal, str) and len(positive) >= (1 - _MOST_ZEROS) * len(values) and max(edges, default=1) > 0


def _gain_from_log(structure: gp.Structure, sites: Floats, values: Floats) -> float:
    """In log evidence, with the Jacobian. The level and the amplitude take their best values."""
    rows = np.linspace(0, len(values) - 1, min(len(values), _MOST_READINGS)).astype(int)
    logarithms = np.log(np.maximum(values[rows], floor_of(values)))
    if not np.ptp(logarithms):
        return 0.0
    both = np.column_stack([np.ones(len(rows)), values[rows], logarithms])
    pairs, (local, *others) = Pairs(sites[rows], sites[rows]), structure.terms
    rest = sum(term.value(np.exp(term.centre), pairs) for term in others)
    evidence = []
    for weight in _WEIGHTS:
        kernel = local.value(weight * np.exp(local.centre), pairs) + rest
        for noise in _NOISES:
            factor = np.linalg.cholesky(kernel + noise * np.eye(len(rows)))
            level, whitened = np.hsplit(solve_triangular(factor, both, lower=True), [1])
            residual = whitened - level * (level.T @ whitened) / (level.T @ level)
            evidence.append(-len(rows) / 2 * np.log((residual**2).sum(axis=0)) - np.log(factor.diagonal()).sum())
    plain, logged = np.max(evidence, axis=0)
    return float(logged - logarithms.sum() - plain)
