"""A campaign's runs as arrays, still in lab units.

Outputs are the objectives, then the limits, then what is only recorded. Sources start with the primary.
A recipe is a set of settings.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from hitlbo.arrays import Floats, Indices, Mask
from hitlbo.problem import Definition, Grade, Response
from hitlbo.problem.runs import Run, latest_contexts, worked_out_for
from hitlbo.space import Region, Space

# The model's memory grows with the square of its measurements: this many take about 0.4 GB.
_MOST_MEASUREMENTS = 5_000
_SIDES = {None: 0.0, ">": 1.0, "<": -1.0}


class Evidence:
    """`extra` lists any conditions besides those of the runs that the space must be able to code.

    `present` overrides the contexts of the newest run, and may pin an `Across` to one level.
    """

    def __init__(
        self,
        definition: Definition,
        runs: Sequence[Run],
        extra: Sequence[Mapping[str, Any]] = (),
        present: Mapping[str, Any] | None = None,
    ) -> None:
        self.definition = definition
        self.objectives, self.limits = definition.goals, definition.limits
        self.outputs: list[Response] = [*self.objectives, *self.limits, *definition.recorded]
        self.is_known = np.array([item.name in definition.known for item in self.outputs])
        self.is_formula = np.array([item.name in definition.worked_out for item in self.outputs])
        self.is_limit = np.array([item in self.limits for item in self.outputs])
        self.is_recorded = np.array([item in definition.recorded for item in self.outputs])
        self.sources = sorted(definition.sources, key=lambda source: not source.primary)
        self.source_index = {source.name: index for index, source in enumerate(self.sources)}
        self.runs = [run for run in runs if run.source in self.source_index and not run.blank]
        self.pinned = {name: value for name, value in (present or {}).items() if name in definition.settings}
        self.contexts = latest_contexts(definition, self.runs)
        self.contexts |= {name: value for name, value in (present or {}).items() if name not in self.pinned}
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
        self.readings, self.errors, self.sides = _readings(self.results, names)
        self.is_graded = np.array([self._is_graded(output) for output in range(len(names))])
        goals = [getattr(item, "goal", None) for item in self.outputs]
        wants_less = [
            goal == "min" or (goal == 0 and graded) for goal, graded in zip(goals, self.is_graded, strict=True)
        ]
        self.direction = np.where(wants_less, -1.0, 1.0)

    @cached_property
    def values(self) -> Floats:
        """result x output: the readings, and what is worked out from them. A grade is 1 if it reached its level."""
        values = self.readings.copy()
        for output, item in enumerate(self.outputs):
            if isinstance(item, Grade):
                values[:, output] = np.where(np.isnan(own := values[:, output]), np.nan, own >= item.wanted)
        if self.is_formula.any():
            names = [item.name for item in self.outputs if item.formula]
            rows = [
                [own[name] for name in names] for run in self.results for own in [worked_out_for(run, self.definition)]
            ]
            values[:, self.is_formula] = np.reshape(rows, (-1, len(names)))
        return values

    def declared(self, attribute: str) -> Floats:
        """For each output its "goal", "reference", "good", "lower" or "upper", or NaN. A pass means an even chance."""
        given = [getattr(item, attribute, None) for item in self.outputs]
        values = np.array([None if isinstance(value, str) else value for value in given], dtype=float)
        if attribute in ("lower", "upper"):
            is_whole = values >= 1 if attribute == "lower" else values <= 0
            is_idle = values <= 0 if attribute == "lower" else values >= 1
            return np.select([~self.is_graded, is_whole, is_idle], [values, 0.5, np.nan], values)
        return np.where(self.is_graded & (attribute == "goal"), np.nan, values)

    def merits(self, values: Floats) -> Floats:
        """... x output, turned so that more is better. For a limit, that is further inside it."""
        lower, upper = self.declared("lower"), self.declared("upper")
        targets = np.where(self.is_limit, (lower + upper) / 2, self.declared("goal"))
        return np.where(
            np.isnan(targets), values * np.where(np.isnan(upper), self.direction, -1), -np.abs(values - targets)
        )

    @cached_property
    def rests_on(self) -> Mask:
        """output x output: a formula rests on the results that it names, and any other output on itself."""
        needed = [self.definition.needed_by(item.name) if item.formula else (item.name,) for item in self.outputs]
        return np.array([[other.name in names for other in self.outputs] for names in needed])

    @cached_property
    def is_informed(self) -> Mask:
        """For each output, whether all that it rests on is known, or has a primary reading."""
        return ~(self.rests_on & ~((self.counts[0] > 0) | self.is_known)).any(axis=1)

    def tasks(self, source: int) -> Indices:
        """The model's index of each output on one source."""
        return source * len(self.outputs) + np.arange(len(self.outputs))

    def reported(self, source: int) -> Indices:
        """The outputs that a run on this source measures."""
        names = self.definition.measured_by(self.sources[source].name)
        return np.flatnonzero([item.name in names for item in self.outputs])

    def relative_cost(self, source: int) -> float:
        return self.sources[source].cost / self.sources[0].cost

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
        return (
            np.array([len(np.unique(own[np.isfinite(own)])) > 1 for own in self.readings[self.primary].T])
            @ self.rests_on.T
        )

    @cached_property
    def recipe(self) -> Indices:
        """A number for each result, which replicates share, whatever their source and context."""
        return np.unique(self.space.keys(self.points), return_inverse=True)[1]

    @cached_property
    def modelled(self) -> Mask:
        """result x output: the readings that the model holds."""
        return np.isfinite(self.readings) & self._results_modelled()[:, None]

    def _is_graded(self, output: int) -> bool:
        """A number between 0 and 1 that has been nothing but both of those is a grade too."""
        item, own = self.outputs[output], self.readings[self.primary, output]
        is_binary = item.valid == (0, 1) and set(own[np.isfinite(own)]) == {0, 1} and not self.sides[:, output].any()
        return bool(item.levels) or (is_binary and getattr(item, "goal", None) in ("max", "min", None, 0, 1))

    def _results_modelled(self) -> Mask:
        """Every result; or, past what the model can hold, the best in each objective and a random part of the rest."""
        readings = np.isfinite(self.readings).sum(axis=1)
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
