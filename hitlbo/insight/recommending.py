"""One recipe: those tried, ranked by their desirability."""

from typing import NamedTuple

import numpy as np

from hitlbo import tuning
from hitlbo.arrays import Floats
from hitlbo.insight.leaders import Best, described
from hitlbo.model import Model
from hitlbo.problem.values import show

UNSTATED = "No priorities were given, so the objectives count equally, each over its range among the best recipes."
_MOST_RANKED = 500


class Recommendation(NamedTuple):
    recipe: Best
    desirability: float
    chance_best: float  # of the recipes tried
    why: str


def recommend(model: Model, n: int) -> list[Recommendation]:
    recipes = model.recipes
    if not len(model.evidence.primary) or not len(recipes.incumbent):
        return []
    priorities, rows = recipes.priorities, np.flatnonzero(recipes.eligible)
    rows = rows[np.argsort(-priorities.steering(recipes.scores[rows]), kind="stable")[:_MOST_RANKED]]
    scores = model.lab_scores(model.judged(recipes.points[rows]))
    steering = priorities.steering(scores)
    chances = np.bincount(steering.argmax(axis=1), minlength=len(rows)) / len(scores)
    desirability = priorities.desirability(scores).mean(axis=0)
    # Among recipes that are all good enough, or all useless, the better still comes first.
    merit = recipes.scores[rows, 0] if model.goals.count == 1 else steering.mean(axis=0)
    is_incumbent = np.isin(rows, recipes.incumbent) * (model.goals.count == 1)
    order = np.lexsort((-merit, -desirability.round(3), -1 * is_incumbent))[: n + 1]
    ranked = described(model, rows[order])
    whys = [_why(model, *pair) for pair in zip(ranked, [*ranked[1:], None], strict=True)]
    if not desirability.max():
        whys[0] = f"No recipe tried is of use in every objective yet, and this comes nearest. {whys[0]}"
    if model.goals.count > 1 and not model.goals.has_priorities:
        whys[0] = f"{whys[0]} {UNSTATED}"
    columns = zip(ranked, desirability[order].tolist(), chances[order].tolist(), whys, strict=True)
    return [Recommendation(*row) for row in columns][:n]


def _why(model: Model, recipe: Best, following: Best | None) -> str:
    """What it gains and gives up against the next."""
    if following is None:
        return "No other recipe tried is left to compare it with."
    outputs = model.goals.tasks[: model.goals.count]
    values = [np.array([one.likely[item.name].mean for item in model.evidence.outputs]) for one in (recipe, following)]
    leads: Floats = model.lab_scores(values[0]) - model.lab_scores(values[1])
    is_clear = np.abs(leads) > tuning.NEGLIGIBLE * model.outcomes.spreads[outputs]
    parts = []
    for verb, side in (("gains", leads > 0), ("gives up", leads < 0)):
        if amounts := [_amount(model, outputs[own], abs(leads[own])) for own in np.flatnonzero(side & is_clear)]:
            parts.append(f"{verb} {' and '.join(amounts)}")
    return f"Against run {following.run.id}, it {', and '.join(parts) or 'is about the same in every objective'}."


def _amount(model: Model, output: int, difference: float) -> str:
    item, is_chance = model.evidence.outputs[output], model.evidence.is_graded[output]
    unit = "points" if item.unit == "%" or is_chance else item.unit
    size = show(float(f"{difference * (100 if is_chance else 1):.2g}"))
    return " ".join(filter(None, [size, unit, "in the chance of" if is_chance else "in", item.name]))
