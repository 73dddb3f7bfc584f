"""From the evidence to an ensemble: each output's members are drawn alone, and then joined."""

from __future__ import annotations

from dataclasses import dataclass, replace
from operator import itemgetter

import numpy as np

from hitlbo import gp, tuning
from hitlbo.arrays import Floats, Indices, Mask
from hitlbo.model.evidence import Evidence
from hitlbo.model.sites import Sites

# The members' factors hold this many numbers at most, or there is only one member.
_MOST_ENTRIES = 4e6
# An assay may read a little over 100%.
_IMPOSSIBLE_PERCENT = 120


@dataclass(frozen=True)
class Fit:
    posterior: gp.Posterior
    scales: gp.Scale  # member x task
    result: Indices  # of each measurement
    doubt: Floats  # result x output: the chance that the reading is an accident


def fit(evidence: Evidence, sites: Sites, tick: gp.Tick = lambda: None, primary_only: bool = False) -> Fit:
    """The readings are taken in an order of their own, so that the order of the results changes nothing."""
    method, count = evidence.definition.method, len(evidence.outputs)
    sources = evidence.sources[: 1 if primary_only else None]
    fidelities = tuple(1.0 if source.fidelity is None else source.fidelity for source in sources)
    structure = gp.Structure(sites.features, fidelities, method.source_kernel)
    modelled = evidence.modelled & (evidence.source < len(sources))[:, None]
    size, outputs, results = ensemble_size(modelled.sum(axis=0)), [], []
    doubt = np.zeros(modelled.shape)
    for output in range(count):
        rows = _in_order(evidence, sites, np.flatnonzero(modelled[:, output]), output)
        basis = sites.basis.take(output + count * np.arange(len(sources)))
        assays = [_assay(evidence, sites, output, source) for source in range(len(sources))]
        readings, rng = _readings(evidence, sites, rows, output), np.random.default_rng(evidence.definition.seed)
        own = replace(structure, is_graded=tuple(assay.levels > 0 for assay in assays))
        members = gp.sample_members(own, basis, readings, assays, size, rng, tick)
        if evidence.is_known[output]:
            members = members.exactly(sites.known_scale.each(itemgetter(evidence.is_known[:output].sum())))
        outputs.append(members)
        results.append(rows)
        doubt[rows, output] = members.doubt
    coupled = np.flatnonzero(
        ~(evidence.is_known | evidence.is_formula)[: len(evidence.objectives)]
        & (method.objective_model != "independent")
    )
    basis = sites.basis.take(np.arange(count * len(sources)))
    posterior = gp.joined(structure, basis, outputs, coupled, method.objective_model == "multitask", rng)
    scales = gp.Scale.stacked([members.scale for members in outputs]).each(lambda field: field.reshape(size, -1))
    return Fit(posterior, scales, np.concatenate(results), doubt)


def inputs(evidence: Evidence, sites: Sites) -> object:
    """All that a fit depends on."""
    definition, each = evidence.definition, range(len(evidence.sources))
    assays = [_assay(evidence, sites, output, source) for output in range(len(evidence.outputs)) for source in each]
    arrays = [
        sites.of_results,
        sites.basis.weight_mean,
        evidence.source,
        evidence.readings,
        evidence.errors,
        evidence.sides,
    ]
    arrays += [
        evidence.modelled,
        evidence.is_known,
        evidence.is_formula,
        sites.features.share,
        sites.features.parameter,
    ]
    units = [(item.unit, item.valid) for item in evidence.outputs]
    declared = definition.method, definition.seed, evidence.sources, len(evidence.objectives), sites.features.contexts
    known = sites.known_scale.each(np.ndarray.tobytes) if evidence.is_known.any() else None  # type: ignore[arg-type]
    return declared, units, assays, known, [array.tobytes() for array in arrays]


def ensemble_size(readings: Indices) -> int:
    """From the number of each output's readings. The more there are, the less the members differ."""
    by_time = tuning.MEMBERS * tuning.FULL_ENSEMBLE_UP_TO / max(readings.max(), tuning.FULL_ENSEMBLE_UP_TO)
    return max(int(min(max(by_time, tuning.FEWEST_MEMBERS), _MOST_ENTRIES / max(readings.sum(), 1) ** 2)), 1)


def _in_order(evidence: Evidence, sites: Sites, rows: Indices, output: int) -> Indices:
    merits = evidence.readings[rows, output] * evidence.direction[output]
    return rows[np.lexsort((merits, *sites.of_results[rows].round(9).T, evidence.source[rows]))]


def _readings(evidence: Evidence, sites: Sites, rows: Indices, output: int) -> gp.Readings:
    values, errors, sides = (table[rows, output] for table in (evidence.readings, evidence.errors, evidence.sides))
    source = evidence.source[rows]
    recipe = evidence.recipe[rows] * len(evidence.sources) + source
    impossible = _beyond_full(evidence, output)[rows] & (sides == 0)
    return gp.Readings(sites.of_results[rows], source, recipe, values, errors, sides, impossible)


def _beyond_full(evidence: Evidence, output: int) -> Mask:
    """The few readings far over 100%. A recovery may pass it: `valid` says so, or else many readings do."""
    item, values = evidence.outputs[output], evidence.values[:, output]
    beyond = (values > _IMPOSSIBLE_PERCENT) & (evidence.source == 0)
    is_share = item.unit == "%" and (item.valid or (None, None))[1] is None
    near = (values > (100 + _IMPOSSIBLE_PERCENT) / 2) & (evidence.source == 0) & ~beyond
    return beyond & (is_share and not near.any() and 3 * beyond.sum() < evidence.counts[0, output])


def _assay(evidence: Evidence, sites: Sites, output: int, source: int) -> gp.Assay:
    item, values = evidence.outputs[output], evidence.readings[evidence.source == source, output]
    values, goal = values[np.isfinite(values)], getattr(item, "goal", None)
    if sites.is_graded[evidence.tasks(source)[output]]:
        return gp.Assay(evidence.direction[output], levels=len(item.levels) or 2, wanted=getattr(item, "wanted", 1))
    low, high = evidence.definition.valid_of(item.name, evidence.sources[source].name) or (None, None)
    if low is None or high is None or low == high:
        deviation = max(np.abs(values).max(initial=0) / 2, 25 * (item.unit == "%")) or 1.0
    else:
        deviation = (high - low) / 4
    # A miss of a target counts alike on both sides, which a bend would undo. A cheap source may read in any unit.
    log = False if item.log is None and isinstance(goal, int | float) else item.log
    log = None if source and log and (values <= 0).any() else log
    # Only an objective to maximise or minimise has a worst value, and a cheap source may read backwards.
    return gp.Assay(evidence.direction[output], log, deviation, has_duds=not source and isinstance(goal, str))
