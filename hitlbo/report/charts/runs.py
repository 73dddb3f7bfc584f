"""The runs of a campaign as layers of a chart, with a mark for each kind of run."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hitlbo.arrays import Floats, Mask
from hitlbo.insight import Best
from hitlbo.problem import Grade
from hitlbo.problem.runs import Run
from hitlbo.report.charts.chart import Layer, bars, points, segments
from hitlbo.report.estimates import Estimates, Suspects
from hitlbo.report.snapshot import Measure, Snapshot

# A result, or None for the run's number.
Coordinate = Measure | None

RECOMMENDED = "Recommended"
LEGENDS = {
    "measured": "Measured",
    "bound": "Reported as < or >",
    "outside": "Outside a limit",
    "disallowed": "Outside the ranges or rules",
    "partial": "Partly measured (rest predicted)",
    "suspect": "Suspect value",
}


@dataclass(frozen=True)
class Scatter:
    """The runs as seen along two axes, in lab units. Positions hold a row of x and a row of y."""

    snapshot: Snapshot
    estimates: Estimates
    x: Coordinate
    y: Measure

    @property
    def measures(self) -> list[Measure]:
        return [axis for axis in (self.x, self.y) if axis]

    @cached_property
    def best(self) -> list[Best]:
        return current_best(self.snapshot, self.estimates)

    def readings(self, runs: Sequence[Run]) -> Floats:
        """Where the runs were measured, NaN where they were not."""
        return np.array([self.snapshot.numbers(runs, axis.name) if axis else _ids(runs) for axis in (self.x, self.y)])

    def rings(self) -> Floats:
        """Where the best recipes were measured, on average. The model's mean stands in for a missing value."""
        measured = [[average(r, axis) if axis else r.run.id for r in self.best] for axis in (self.x, self.y)]
        return np.where(np.isnan(measured), self.likely()[:, 1], measured)

    def likely(self) -> Floats:
        """axis x (low, mean, high) x best recipe."""
        ranges = [[_likely(recipe, axis) for recipe in self.best] for axis in (self.x, self.y)]
        return np.array(ranges, dtype=float).reshape(2, -1, 3).transpose(0, 2, 1)

    def layers(self) -> dict[str, Layer]:
        """Where a run has no value on these axes, the model's estimate places it."""
        snapshot, runs = self.snapshot, self.snapshot.measured
        kinds = [self.kind(run) for run in runs]
        groups = {kind: [run for run, own in zip(runs, kinds, strict=True) if own == kind] for kind in LEGENDS}
        groups["suspect"] = [run for run in runs if self.estimates.doubts(run, self.measures)]
        return {
            **{kind: self._points(LEGENDS[kind], group) for kind, group in groups.items()},
            "cheap": self._points("Cheap reading", [run for run in snapshot.cheap if run.id in self.comparable]),
            "cheap_placed": self._predicted(
                "Cheap run (predicted)", [r for r in snapshot.cheap if r.id not in self.comparable]
            ),
            "pending": self._predicted("Pending (predicted)", snapshot.waiting),
            "errors": bars("Error entered", *(self.readings(runs)[:, None] + self._errors(runs))),
            **self._best_layers(),
            "recommended": self._recommended(),
        }

    def kind(self, run: Run) -> str:
        """Which of the LEGENDS a primary result falls under."""
        readings = [self.snapshot.reading(run, measure.name) for measure in self.measures]
        if self.snapshot.broken_limits(run):
            return "outside"
        if run.id in self.estimates.disallowed:
            return "disallowed"
        if None in readings:
            return "partial"
        return "bound" if any(reading and reading.bound for reading in readings) else "measured"

    def _best_layers(self) -> dict[str, Layer]:
        """Each ring is tied to its replicates, and to its likely true value."""
        best, rings, likely = self.best, self.rings(), self.likely()
        repeated = [place for place, recipe in enumerate(best) if len(recipe.replicates) > 1]
        replicates = [run for place in repeated for run in best[place].replicates]
        own_rings = rings[:, [place for place in repeated for _ in best[place].replicates]]
        averaged = " (its runs averaged)" if self.snapshot.definition.across else " (replicates averaged)"
        legend = ("Best trade-offs" if self.x else "Best recipe") + averaged * bool(repeated)
        return {
            "best": points(legend, rings[0], rings[1], [recipe.run.id for recipe in best]),
            "ranges": bars("Likely true value", *likely),
            "ties": segments("", np.hstack([rings, own_rings]), np.hstack([likely[:, 1], self.readings(replicates)])),
        }

    def _recommended(self) -> Layer:
        recipes = current_recommended(self.snapshot, self.estimates)
        x, y = replace(self, estimates=replace(self.estimates, best=recipes)).rings()
        return points(RECOMMENDED, x, y, [recipe.run.id for recipe in recipes])

    def _points(self, legend: str, runs: Sequence[Run]) -> Layer:
        readings = self.readings(runs)
        x, y = np.where(np.isnan(readings), self._means(runs), readings) if np.isnan(readings).any() else readings
        return points(legend, x, y, [run.id for run in runs])

    def _predicted(self, legend: str, runs: Sequence[Run]) -> Layer:
        x, y = self._means(runs)
        return points(legend, x, y, [run.id for run in runs])

    def _means(self, runs: Sequence[Run]) -> Floats:
        return np.array(
            [self.estimates.means(self.snapshot, runs, axis) if axis else _ids(runs) for axis in (self.x, self.y)]
        )

    def _errors(self, runs: Sequence[Run]) -> Floats:
        """axis x (minus the error, 0, plus the error) x run."""
        readings = [[axis and run.readings.get(axis.name) for run in runs] for axis in (self.x, self.y)]
        errors = np.array([[(reading and reading.error) or 0.0 for reading in row] for row in readings])
        return errors[:, None] * np.array([-1, 0, 1])[:, None]

    @cached_property
    def comparable(self) -> set[int]:
        """The cheap runs that can share the primary's axes."""
        return set.intersection(*(_alike(self.snapshot, measure) for measure in self.measures))


def current_best(snapshot: Snapshot, estimates: Estimates) -> list[Best]:
    """The best recipes, less those that a change has overtaken since the model named them."""
    names = snapshot.definition.objective.keys()
    unchanged = [r for r in estimates.best if all(snapshot.by_id.get(run.id) == run for run in r.replicates)]
    return [recipe for recipe in unchanged if names <= recipe.likely.keys()]


def current_recommended(snapshot: Snapshot, estimates: Estimates) -> list[Best]:
    """As `current_best`, of the one recipe that is recommended, if any is."""
    return current_best(snapshot, replace(estimates, best=[estimates.recommended] if estimates.recommended else []))


def average(recipe: Best, measure: Measure) -> float:
    """Of a recipe's readings. For a grade, that is a place among its levels."""
    if not isinstance(measure, Grade):
        return recipe.measured[measure.name]
    places = [run.readings[measure.name].value for run in recipe.replicates if measure.name in run.readings]
    return float(np.mean(places)) if places else np.nan


def marked(snapshot: Snapshot, runs: Layer, measure: Measure, suspects: Suspects) -> dict[str, Layer]:
    """The points, with those that break a limit set apart, and the suspects marked."""
    outside = np.array([id in snapshot.by_id and bool(snapshot.broken_limits(snapshot.by_id[id])) for id in runs.ids])
    doubted = np.array([(id, measure.name) in suspects for id in runs.ids])

    def only(chosen: Mask, legend: str) -> Layer:
        rows = np.flatnonzero(chosen)
        return replace(runs, legend=legend, x=runs.x[rows], y=runs.y[rows], ids=tuple(runs.ids[row] for row in rows))

    return {
        "measured": only(np.logical_not(outside), runs.legend),
        "outside": only(outside, LEGENDS["outside"]),
        "suspect": only(doubted, LEGENDS["suspect"]),
    }


def _likely(recipe: Best, axis: Coordinate) -> tuple[float, float, float]:
    """Only a number has a likely range on its axis."""
    if axis and not isinstance(axis, Grade):
        return recipe.likely[axis.name]
    place = average(recipe, axis) if axis else recipe.run.id
    return place, place, place


def _ids(runs: Sequence[Run]) -> Floats:
    return np.array([run.id for run in runs], dtype=float)


def _alike(snapshot: Snapshot, objective: Measure) -> set[int]:
    """The cheap runs whose readings have no other unit or range than the primary's, and are of similar size."""
    name, alike = objective.name, set()
    primary_size = np.nanmax(np.abs(snapshot.numbers(snapshot.measured, name)), initial=0)
    for source in snapshot.sources:
        own = [run for run in snapshot.cheap if run.source == source.name and snapshot.reading(run, name)]
        unit, valid = (source.units or {}).get(name), (source.valid or {}).get(name)
        if own and unit in (None, objective.unit) and valid in (None, objective.valid):
            size = np.abs(snapshot.numbers(own, name)).max()
            if objective.known or objective.levels or not primary_size or primary_size / 5 <= size <= primary_size * 5:
                alike |= {run.id for run in own}
    return alike
