"""The best recipes so far, how every run stands, and the best recipes that the model can think of."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from hitlbo.arrays import Floats, Indices
from hitlbo.insight.estimates import recipes
from hitlbo.model import Model
from hitlbo.problem.runs import Run

_POOL = 4096
_RADII = (0.2, 0.1, 0.1, 0.05, 0.05, 0.02, 0.01)
_NEIGHBOURS = 256
# A prediction costs the square of the measurements, and hundreds of those already map a continuous region.
_FULL_EFFORT_UP_TO = 300
_LEAST_EFFORT = 0.25
_MOST_RECIPES = 40


class Likely(NamedTuple):
    low: float
    mean: float
    high: float


@dataclass(frozen=True)
class Best:
    """One of the best recipes, known by its first run. The dicts go by the name of a result."""

    run: Run
    replicates: list[Run]
    """Every result of the recipe, the first included."""
    measured: dict[str, float]
    """The average of the readings that are not suspect, or what a formula gives. NaN if there is none."""
    counts: dict[str, int]
    likely: dict[str, Likely]
    sd: dict[str, float]
    unmeasured: list[str]
    """The limits that it meets only by the model's estimate."""
    breaches: dict[str, list[int]]
    """The runs that broke a limit, although the recipe meets it on average."""


class Standing(NamedTuple):
    """A primary result: its recipe, as the id of that recipe's first run, and why it may not count."""

    id: int
    recipe: int
    allowed: bool
    within_limits: bool


class Suspect(NamedTuple):
    id: int
    objective: str
    value: float
    expected: float


def best(model: Model) -> list[Best]:
    """The incumbent, in the order in which the recipes were first run."""
    return described(model, model.recipes.incumbent) if len(model.evidence.primary) else []


def described(model: Model, rows: Indices) -> list[Best]:
    evidence, tried, goals = model.evidence, model.recipes, model.lab_goals
    estimate, names = model.predict_recipes(tried.points[rows]), [item.name for item in evidence.outputs]
    limits, described = goals.tasks[goals.count :], []
    for place, row in enumerate(rows):
        own = tried.of_primary == row
        results, mean, sd, low, high = evidence.primary[own], *(part[place].tolist() for part in estimate)
        readings = np.where(evidence.sides[results] == 0, model.outcomes.believed[own], np.nan)
        broken = ~goals.meets_limits(readings[:, goals.tasks]) & np.isfinite(readings[:, limits])
        ids = np.array([evidence.results[result].id for result in results])
        measured = np.where(evidence.is_known, mean, tried.averages[row])
        recipe = Best(
            run=evidence.results[results[0]],
            replicates=[evidence.results[result] for result in results],
            measured=dict(zip(names, measured.tolist(), strict=True)),
            counts=dict(zip(names, tried.counts[row].tolist(), strict=True)),
            likely=dict(zip(names, map(Likely, low, mean, high), strict=True)),
            sd=dict(zip(names, sd, strict=True)),
            unmeasured=[item.name for item in evidence.limits if np.isnan(measured[names.index(item.name)])],
            breaches={names[own]: ids[by].tolist() for own, by in zip(limits, broken.T, strict=True) if by.any()},
        )
        described.append(recipe)
    return described


def standings(model: Model) -> list[Standing]:
    evidence, tried = model.evidence, model.recipes
    ids = [run.id for run in evidence.results]
    return [
        Standing(ids[result], ids[tried.first[row]], bool(tried.allowed[row]), bool(tried.within_limits[row]))
        for result, row in zip(evidence.primary, tried.of_primary, strict=True)
    ]


def suspects(model: Model) -> list[Suspect]:
    evidence, rows = model.evidence, []
    for result, output in np.argwhere(model.suspect & ~evidence.is_formula) if evidence.results else ():
        expected = model.predict(evidence.points[[result]], evidence.source[result]).mean[0, output]
        run, name = evidence.results[result], evidence.outputs[output].name
        rows.append(Suspect(run.id, name, float(evidence.values[result, output]), float(expected)))
    return rows


def predicted_best(model: Model) -> pd.DataFrame:
    if len(model.evidence.primary) < 2 or not model.goals.count:
        return recipes(model, model.evidence.points[:0])
    tasks, outputs = model.goals.tasks, len(model.evidence.outputs)

    def attainable(points: Floats) -> Floats:
        if not model.judging.is_plain:
            return model.outcomes.to_model(model.judged(points).mean(axis=0))[:, tasks]
        standard = np.zeros((len(points), outputs))
        standard[:, tasks] = model.means(points)
        return model.outcomes.to_model(model.outcomes.to_lab(standard))[:, tasks]

    _, front = climb(model, attainable)
    useful = model.goals.of_use(model.goals.scores(attainable(front)))
    front = front[useful] if useful.any() else front
    front = front[np.argsort(-attainable(front)[:, 0])]
    shown = np.linspace(0, len(front) - 1, min(len(front), _MOST_RECIPES)).round().astype(int)
    return recipes(model, front[shown])


def climb(model: Model, values: Callable[[Floats], Floats]) -> tuple[Floats, Floats]:
    """Searches the region for the Pareto front of `values`. Returns the points tried, in turn, and that front."""
    region, rng = model.evidence.region, model.rng()

    def feasible(points: Floats) -> Floats:
        return points[model.feasibility.log_chance(points) > np.log(0.5)]

    effort = (
        np.clip(_FULL_EFFORT_UP_TO / model.evidence.modelled.sum(), _LEAST_EFFORT, 1) if region.listing is None else 1
    )
    effort = effort if model.judging.is_plain else _LEAST_EFFORT
    pool, neighbours = int(effort * _POOL), int(effort * _NEIGHBOURS)
    tried = feasible(np.vstack([region.sample(pool, rng), region.admitted(model.in_present(model.evidence.points))]))
    known = values(tried)
    for radius in _RADII if region.listing is None else ():
        front = tried[model.goals.on_front(known)]
        if len(front):
            centres = front[rng.integers(len(front), size=neighbours)]
            new = feasible(region.around(centres, np.full(neighbours, radius), rng))
            tried, known = np.vstack([tried, new]), np.vstack([known, values(new)])
    return tried, tried[model.goals.on_front(known)]
