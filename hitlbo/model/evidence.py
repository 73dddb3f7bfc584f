"""A campaign's runs as arrays, still in lab units.

Outputs are the objectives and then the limits; sources start with the primary. A recipe is a set of settings.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from hitlbo.arrays import Floats, Indices, Mask
from hitlbo.problem import Definition, Limit, Objective
from hitlbo.problem.runs import Run, latest_contexts
from hitlbo.space import Region, Space

# The model's memory grows with the square of its measurements: this many take about 0.4 GB.
_MOST_MEASUREMENTS = 5_000
_SIDES = {None: 0.0, ">": 1.0, "<": -1.0}


class Evidence:
    """`extra` lists any conditions besides those of the runs that the space must be able to code.

    `present` overrides the contexts of the newest run.
    """

    def __init__(
        self,
        definition: Definition,
        runs: Sequence[Run],
        extra: Sequence[Mapping[str, Any]] = (),
        present: Mapping[str, Any] | None = None,
    ) -> None:
        self.definition = definition
        self.objectives = [item for item in definition.objectives if isinstance(item, Objective)]
        self.limits = [item for item in definition.objectives if isinstance(item, Limit)]
        self.outputs: list[Objective | Limit] = [*self.objectives, *self.limits]
        self.is_known = np.array([item.name in definition.known for item in self.outputs])
        self.direction = np.array([-1.0 if getattr(item, "goal", None) == "min" else 1.0 for item in self.outputs])
        self.sources = sorted(definition.sources, key=lambda source: not source.primary)
        self.source_index = {source.name: index for index, source in enumerate(self.sources)}
        self.runs = [run for run in runs if run.source in self.source_index and not run.blank]
        self.contexts = latest_contexts(definition, self.runs) | dict(present or {})
        sites = [run.pseudo_site for run in self.runs if run.pseudo_site]
        self.space = Space(definition, [*(run.conditions for run in self.runs), *sites, self.contexts, *extra])

        measured = set(definition.measured_by(definition.primary.name))
        live = [run for run in self.runs if run.status in ("pending", "partial", "done")]
        self.results = [run for run in live if not measured.isdisjoint(run.readings)]
        self.awaited = [run for run in live if measured.isdisjoint(run.readings) and run.status != "done"]
        self.points = self.space.points([run.conditions for run in self.results])
        self.source = np.array([self.source_index[run.source] for run in self.results], dtype=np.intp)
        self.primary = np.flatnonzero(self.source == 0)
        # result x output, NaN where there is no reading
        names = [item.name if item.name in measured else "" for item in self.outputs]
        self.values, self.errors, self.sides = _readings(self.results, names)

    def tasks(self, source: int) -> Indices:
        """The model's index of each output on one source."""
        return source * len(self.outputs) + np.arange(len(self.outputs))

    def reported(self, source: int) -> Indices:
        """The outputs that a run on this source measures."""
        names = self.definition.measured_by(self.sources[source].name)
        return np.flatnonzero([item.name in names for item in self.outputs])

    def known_values(self, points: Floats) -> Floats:
        """point x known output. NaN where a formula cannot be worked out."""
        if not self.is_known.any():
            return np.empty((len(points), 0))
        order = [self.definition.known.index(item.name) for item in self.outputs if item.name in self.definition.known]
        return self.space.known(points)[:, order]

    @cached_property
    def region(self) -> Region:
        """All that could be run now."""
        return Region(self.space, self.contexts)

    @cached_property
    def counts(self) -> Indices:
        """source x output: how many readings there are."""
        return np.array([np.isfinite(self.values[self.source == s]).sum(axis=0) for s in range(len(self.sources))])

    @cached_property
    def varies(self) -> Mask:
        """For each output, whether the primary's readings differ. Equal ones, such as all zeros, point nowhere."""
        return np.array([len(np.unique(own[np.isfinite(own)])) > 1 for own in self.values[self.primary].T])

    @cached_property
    def recipe(self) -> Indices:
        """A number for each result, which replicates share, whatever their source and context."""
        return np.unique(self.space.keys(self.points), return_inverse=True)[1]

    @cached_property
    def modelled(self) -> Mask:
        """result x output: the readings that the model holds."""
        return np.isfinite(self.values) & self._results_modelled()[:, None]

    def _results_modelled(self) -> Mask:
        """Every result; or, past what the model can hold, the best in each objective and a random part of the rest."""
        readings = np.isfinite(self.values).sum(axis=1)
        if readings.sum() <= _MOST_MEASUREMENTS:
            return readings > 0
        merit = np.empty(len(readings))
        measured = np.flatnonzero(~self.is_known[: len(self.objectives)])
        for source in np.unique(self.source):
            scores = (self.values * self.direction)[self.source == source][:, measured]
            merit[self.source == source] = (-scores).argsort(axis=0).argsort(axis=0).min(axis=1, initial=len(merit))
        order = np.argsort(np.minimum(merit * len(measured), np.random.default_rng(0).permutation(len(merit))))
        return np.isin(np.arange(len(order)), order[np.cumsum(readings[order]) <= _MOST_MEASUREMENTS])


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
