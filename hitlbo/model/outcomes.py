"""The primary's values in lab units and in the model's: their ends, their spreads, and the formulas between them.

A graded output's value is the chance that a run reaches its level. Arrays end in an axis of outputs.
"""

import numpy as np
from scipy.special import ndtr, ndtri

from hitlbo import gp
from hitlbo.arrays import Floats, Mask
from hitlbo.model.evidence import Evidence
from hitlbo.model.surrogate import Estimate

# A run that passed, or failed, stands for a chance this far from certainty.
_LEAST_CHANCE = 0.01


class Outcomes:
    def __init__(self, evidence: Evidence, units: gp.Scale, suspect: Mask) -> None:
        self._evidence = evidence
        # primary result x output: the readings but the suspects, and the values that are known
        self.believed = np.where(suspect, np.nan, evidence.values)[evidence.primary]
        self.believed[:, evidence.is_known] = evidence.known_values(evidence.points[evidence.primary])
        least, most = _extremes(self.believed)
        self.spreads: Floats = np.where(evidence.is_graded, 1, np.maximum(most - least, 0))
        self.ends = _ends(evidence, least, most)
        self._units = _with_formulas(units.each(lambda field: field[: len(least)]), evidence, least, self.spreads)
        least, most = _extremes(self.to_model(self.believed))
        # The spreads in the model's units, and at least one deviation.
        self.spans: Floats = np.maximum(most - least, 1)

    def to_model(self, values: Floats) -> Floats:
        if self._evidence.is_graded.any():
            values = np.where(self._evidence.is_graded, ndtri(values.clip(_LEAST_CHANCE, 1 - _LEAST_CHANCE)), values)
        return self._units.to_model(values)

    def to_lab(self, standard: Floats) -> Floats:
        values = self._units.to_lab(standard)
        if self._evidence.is_graded.any():
            values = np.where(self._evidence.is_graded, ndtr(values), values)
        return values.clip(*self.ends)

    def kept(self, estimate: Estimate) -> Estimate:
        """Within the ends."""
        mean, low, high = np.clip([estimate.mean, estimate.low, estimate.high], *self.ends)
        return Estimate(mean, estimate.sd, low, high)

    def filled(self, points: Floats, values: Floats) -> Floats:
        """... x point x output, with those that are known or worked out by their formulas."""
        evidence = self._evidence
        values[..., evidence.is_known] = evidence.known_values(points)
        if evidence.is_formula.any():
            names = [item.name for item in evidence.outputs]
            results = {name: values[..., names.index(name)] for name in evidence.definition.measured}
            calculator = evidence.space.calculator(points, results)
            for output in np.flatnonzero(evidence.is_formula):
                worked_out = calculator.value(names[output])
                # A draw that divides by zero is as bad as any run has been.
                worst = self._units.worst[output]
                values[..., output] = np.where(np.isfinite(worked_out), worked_out, worst).clip(*self.ends[:, output])
        return values


def _extremes(values: Floats) -> tuple[Floats, Floats]:
    return np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)


def _ends(evidence: Evidence, least: Floats, most: Floats) -> Floats:
    """2 x output: the lowest and highest true value. They are declared, or are a sign that the readings keep."""
    is_read = np.isfinite(least) & ~evidence.is_formula & ~evidence.is_known
    is_percent = np.array([item.unit == "%" for item in evidence.outputs]) & (most <= 100)
    lowest = np.where(is_read & (least >= 0), 0, -np.inf)
    highest = np.select([~is_read, (most <= 0) & (least < 0), is_percent], [np.inf, 0, 100], np.inf)
    declared = np.array([item.valid or (None, None) for item in evidence.outputs], dtype=float).T
    return np.where(evidence.is_graded, [[0], [1]], np.where(np.isnan(declared), [lowest, highest], declared))


def _with_formulas(units: gp.Scale, evidence: Evidence, least: Floats, spreads: Floats) -> gp.Scale:
    """What is worked out has no members, so its units come from its values."""
    least = np.where(np.isfinite(least), least, 0)
    deviation = np.where(spreads > 0, spreads / 4, np.abs(least) / 2 + (least == 0))
    own = gp.Scale.straight(least + spreads * (evidence.direction < 0), deviation * evidence.direction)
    return own.where(evidence.is_formula, units)
