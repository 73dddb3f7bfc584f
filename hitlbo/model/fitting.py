"""From the evidence to a posterior: choose the scales, set the suspects aside, fit the rest."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hitlbo import gp
from hitlbo.arrays import Floats, Mask
from hitlbo.model.calibration import Misfit
from hitlbo.model.evidence import Evidence
from hitlbo.model.outcomes import Outcomes
from hitlbo.model.scales import log_scales
from hitlbo.model.suspects.clues import Clues, clues_for, far_readings
from hitlbo.model.suspects.trial import Hearing, screen


@dataclass(frozen=True)
class Fit:
    """The measurements are the evidence's cells, in order. The suspects are among them, but have no say."""

    outcomes: Outcomes
    data: gp.Measurements
    posterior: gp.Posterior
    alone: list[Floats]  # each output's vector, when fitted alone
    suspect: Mask  # result x output

    @cached_property
    def misfit(self) -> Misfit:
        return Misfit(self.posterior)

    @cached_property
    def primary_posterior(self) -> gp.Posterior:
        """As if there were no cheap source."""
        structure = self.posterior.structure
        if structure.sources == 1:
            return self.posterior
        return gp.fit(structure.primary_only(), self.data.take(self.data.task < structure.outputs))


def fit(evidence: Evidence, structure: gp.Structure, sites: Floats, tick: gp.Tick) -> Fit:
    """`sites` has a row for each result."""
    log, (result, output) = log_scales(evidence, structure, sites), evidence.cells
    cleared = np.zeros(evidence.values.shape, dtype=bool)
    far, tail = far_readings(evidence, Outcomes.of(evidence, log, cleared))
    while True:
        outcomes = Outcomes.of(evidence, log, far)
        data = _measurements(evidence, outcomes, sites)
        clues = [clues_for(evidence, outcomes, own, far, tail, cleared) for own in range(structure.outputs)]
        alone, suspect = _screen_each(structure, data, clues, tick)
        believed = far[result, output] & ~suspect
        if not believed.any():
            break
        # A far reading that is believed belongs in the scale.
        cleared[result, output] |= believed
        far &= ~cleared
    posterior = gp.fit(structure, data.ignoring(suspect), tick, alone)
    if (more := _beyond_the_screen(posterior, clues) & ~suspect).any():
        suspect |= more
        posterior = gp.Posterior.given(structure, posterior.hyper, posterior.data.ignoring(suspect))
    table = np.zeros_like(far)
    table[result, output] = suspect
    return Fit(outcomes, data.ignoring(suspect), posterior, alone, table)


def _measurements(evidence: Evidence, outcomes: Outcomes, sites: Floats) -> gp.Measurements:
    (result, output), source = evidence.cells, evidence.source
    # A zero on a log scale is somewhere below what the instrument can see.
    sides = np.where(outcomes.log[source] & (evidence.values <= 0) & (evidence.sides == 0), -1, evidence.sides)
    _, first, site = np.unique(sites[result], axis=0, return_index=True, return_inverse=True)
    return gp.Measurements(
        sites=sites[result[first]],
        site=site.ravel(),
        task=source[result] * len(evidence.outputs) + output,
        value=outcomes.to_model(evidence.values, source)[result, output],
        known_variance=(evidence.errors * outcomes.slope(evidence.values, source))[result, output] ** 2,
        side=(sides * evidence.direction)[result, output],
    )


def _screen_each(
    structure: gp.Structure, data: gp.Measurements, clues: list[Clues], tick: gp.Tick
) -> tuple[list[Floats], Mask]:
    alone, suspect = [], np.zeros(len(data), dtype=bool)
    for output, own_clues in enumerate(clues):
        own = data.of_output(output, structure.outputs)
        # A bound may be far from the truth, so it cannot speak against a reading.
        rows = np.setdiff1d(np.union1d(gp.fitted_rows(own), np.flatnonzero(own_clues.far)), np.flatnonzero(own.side))
        vector, found = screen(structure.one_output(output), own.take(rows), own_clues.take(rows), tick)
        alone.append(vector)
        suspect[np.flatnonzero(data.task % structure.outputs == output)[rows]] = found
    return alone, suspect


def _beyond_the_screen(posterior: gp.Posterior, clues: list[Clues]) -> Mask:
    """The screen sees a few hundred readings. Among more, a dud bends the fit so little that one look finds it."""
    data, outputs = posterior.data, posterior.structure.outputs
    found = np.zeros(len(data), dtype=bool)
    for output, own_clues in enumerate(clues):
        rows, own = data.task % outputs == output, data.of_output(output, outputs)
        if len(gp.fitted_rows(own)) < len(own):
            mean, variance = posterior.each_held_out()
            hearing = Hearing(own, own_clues, mean[rows], variance[rows], posterior.hyper.noise[data.task[rows]])
            found[rows] = hearing.convicted(int(hearing.convicted(1).sum())) & (own.side == 0)
    return found
