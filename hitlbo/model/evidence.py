"""Runs in lab units as standardised measurements, and back.

Outputs are the objectives and then the limits; sources start with the primary. A standardised value is
(value - centre) / scale, where the scale is negative for an objective to minimise, so that more is always better.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from hitlbo import gp
from hitlbo.arrays import Floats, Indices, Mask
from hitlbo.problem import Definition, Limit, Objective
from hitlbo.problem.runs import Run
from hitlbo.space import Space

# The model's memory grows with the square of its measurements: this many take about 0.4 GB.
_MOST_MEASUREMENTS = 5_000
_SIDES = {None: 0.0, ">": 1.0, "<": -1.0}


class Evidence:
    """`extra` lists any conditions besides those of the runs that the space must be able to code."""

    def __init__(self, definition: Definition, runs: Sequence[Run], extra: Sequence[Mapping[str, Any]] = ()) -> None:
        self.definition = definition
        self.objectives = [item for item in definition.objectives if isinstance(item, Objective)]
        self.limits = [item for item in definition.objectives if isinstance(item, Limit)]
        self.outputs: list[Objective | Limit] = [*self.objectives, *self.limits]
        self.sources = sorted(definition.sources, key=lambda source: not source.primary)
        self.source_index = {source.name: index for index, source in enumerate(self.sources)}
        self.runs = [run for run in runs if run.source in self.source_index]
        self.contexts = _latest_contexts(definition, runs)
        sites = [run.pseudo_site for run in self.runs if run.pseudo_site]
        self.space = Space(definition, [*(run.conditions for run in self.runs), *sites, self.contexts, *extra])

        live = [run for run in self.runs if run.status in ("pending", "partial", "done")]
        self.results = [run for run in live if run.readings.keys() & definition.objective]
        self.awaited = [run for run in live if not run.readings.keys() & definition.objective]
        self.points = self.space.points([run.conditions for run in self.results])
        self.source = np.array([self.source_index[run.source] for run in self.results], dtype=np.intp)
        # result x output, in lab units, NaN where there is no reading
        self.values, self._errors, self.sides = _readings(self.results, [item.name for item in self.outputs])
        self.centre, self.scale = self._standardisation()

    def tasks(self, source: int) -> Indices:
        """The model's index of each output on one source."""
        return source * len(self.outputs) + np.arange(len(self.outputs))

    def reported(self, source: int) -> Indices:
        """The tasks that a run on this source measures."""
        names = self.definition.measured_by(self.sources[source].name)
        return self.tasks(source)[[item.name in names for item in self.outputs]]

    def standardise(self, values: Floats, source: int = 0) -> Floats:
        return (values - self.centre[source]) / self.scale[source]

    def in_lab_units(self, standard: Floats, source: int = 0) -> Floats:
        return self.centre[source] + self.scale[source] * standard

    @cached_property
    def counts(self) -> Indices:
        """source x output: how many readings there are."""
        return np.array([np.isfinite(self.values[self.source == s]).sum(axis=0) for s in range(len(self.sources))])

    @cached_property
    def features(self) -> gp.Features:
        columns = [(index, *share) for index, axis in enumerate(self.space.axes) for share in axis.shares]
        return gp.Features(*map(np.array, zip(*columns, strict=True)))

    @cached_property
    def cells(self) -> tuple[Indices, Indices]:
        """The result and the output of each measurement."""
        result, output = np.nonzero(np.isfinite(self.values) & self._modelled()[:, None])
        return result, output

    @cached_property
    def measurements(self) -> gp.Measurements:
        result, output = self.cells
        source = self.source[result]
        points = self.points[result]
        _, first, site = np.unique(self.space.keys(points, contexts=True), return_index=True, return_inverse=True)
        scale = self.scale[source, output]
        return gp.Measurements(
            sites=self.space.features(points[first]),
            site=site,
            task=source * len(self.outputs) + output,
            value=(self.values[result, output] - self.centre[source, output]) / scale,
            known_variance=(self._errors[result, output] / scale) ** 2,
            side=self.sides[result, output] * np.sign(scale),
        )

    def fit(self, tick: Callable[[], None] = lambda: None, primary_only: bool = False) -> gp.Posterior:
        method, data = self.definition.method, self.measurements
        fidelities = tuple(1.0 if source.fidelity is None else source.fidelity for source in self.sources)
        structure = gp.Structure(
            self.features,
            len(self.objectives),
            len(self.limits),
            fidelities,
            method.objective_model,
            method.source_kernel,
        )
        if primary_only:
            return gp.fit(structure.primary_only(), data.take(data.task < len(self.outputs)), tick)
        return gp.fit(structure, data, tick)

    def _modelled(self) -> Mask:
        """Every result; or, past what the model can hold, the best in each objective and a random part of the rest."""
        readings = np.isfinite(self.values).sum(axis=1)
        if readings.sum() <= _MOST_MEASUREMENTS:
            return readings > 0
        standard = ((self.values - self.centre[self.source]) / self.scale[self.source])[:, : len(self.objectives)]
        merit = np.argsort(np.argsort(-standard, axis=0), axis=0).min(axis=1) * len(self.objectives)
        order = np.argsort(np.minimum(merit, np.random.default_rng(0).permutation(len(merit))))
        return np.isin(np.arange(len(order)), order[np.cumsum(readings[order]) <= _MOST_MEASUREMENTS])

    def _standardisation(self) -> tuple[Floats, Floats]:
        """The centre and scale of each source and output."""
        centre, scale = np.zeros((2, len(self.sources), len(self.outputs)))
        # Only the scaled kernel can relate sources that have scales of their own; the others assume shared units.
        pooled = self.definition.method.source_kernel != "scaled"
        for source, output in np.ndindex(centre.shape):
            values = self.values[pooled | (self.source == source), output]
            values = values[np.isfinite(values)]
            centre[source, output] = values.mean() if len(values) else 0
            varies = len(values) > 1 and np.ptp(values) > 1e-12 * np.abs(values).max()
            scale[source, output] = values.std(ddof=1) if varies else self._guessed_scale(values, source, output)
        direction = [-1 if getattr(item, "goal", None) == "min" else 1 for item in self.outputs]
        return centre, scale * direction

    def _guessed_scale(self, values: Floats, source: int, output: int) -> float:
        low, high = self.definition.valid_of(self.outputs[output].name, self.sources[source].name) or (None, None)
        if low is not None and high is not None and high > low:
            return (high - low) / 4
        return float(np.abs(values).max(initial=0)) / 2 or 1.0


def _readings(results: Sequence[Run], names: Sequence[str]) -> tuple[Floats, Floats, Floats]:
    cells = [
        (reading.value, reading.error, _SIDES[reading.bound])
        if (reading := run.readings.get(name))
        else (None, None, 0)
        for run in results
        for name in names
    ]
    table = np.array(cells, dtype=float).reshape(len(results), len(names), 3)
    return table[..., 0], table[..., 1], table[..., 2]


def _latest_contexts(definition: Definition, runs: Sequence[Run]) -> dict[str, Any]:
    """Each context's value in the newest run that has one. A result outranks a plan made before it."""
    contexts = dict.fromkeys(item.name for item in definition.parameters if item.name not in definition.settings)
    if contexts:
        for run in sorted(runs, key=lambda run: run.status not in ("pending", "cancelled")):
            contexts |= {name: run.conditions[name] for name in contexts if run.conditions.get(name) is not None}
    return contexts
