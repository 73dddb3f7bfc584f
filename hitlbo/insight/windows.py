"""The operating window as a table, with its weakest corner and a map of the chance that the specification is met."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hitlbo.arrays import Floats
from hitlbo.errors import HitlboError, Message
from hitlbo.insight.curves import FEWEST_RESULTS, ticks, with_settings
from hitlbo.model import Model
from hitlbo.policy.window import Box, Specification
from hitlbo.problem import Definition
from hitlbo.problem.runs import Conditions

_MAP_TICKS, _CONFIRMING = 25, 3


class Range(NamedTuple):
    """A row of `Optimizer.window`."""

    parameter: str
    setting: Any
    low: float
    high: float
    levels: list[Any] | None


class Window(NamedTuple):
    ranges: list[Range]
    weakest: list[tuple[Conditions, float]]  # the corners most in doubt, each with its chance
    warnings: list[Message]


def has_specification(definition: Definition) -> bool:
    return bool(definition.limits or definition.grades) or any(goal.reference is not None for goal in definition.goals)


def window(model: Model, chance: float) -> Window:
    definition, evidence = model.definition, model.evidence
    if not has_specification(definition) and not evidence.is_graded.any():
        statement = "A window needs a specification: a limit, a grade, or the worst value of an objective still of use."
        raise HitlboError(Message(statement, "no-specification"))
    wanted = np.flatnonzero(~evidence.is_recorded)
    if len(evidence.primary) < FEWEST_RESULTS or not evidence.is_informed[wanted].all():
        return Window([], [], [_empty("There are too few results yet")])
    specification = Specification(model, evidence.region)
    if (box := specification.largest_box(chance)) is None:
        return Window([], [], [_empty(f"No recipe has a {chance:.0%} chance of meeting the specification yet")])
    ranges = [_range(model, box, name) for name in definition.optimised]
    return Window(ranges, _weakest(model, specification, box), list(_narrower_than_held(definition, ranges)))


def chance_map(model: Model, names: Sequence[str], setting: Conditions) -> pd.DataFrame:
    """The `chance` of meeting the specification over a grid of these parameters, with the rest at the `setting`."""
    space, columns = model.space, [model.space.column[name] for name in names]
    anchor = space.points([space.conditions(model.recipes.points[0]) | setting])[0]
    grids = [
        grid.ravel() for grid in np.meshgrid(*(ticks(model, column, _MAP_TICKS) for column in columns), indexing="ij")
    ]
    points = with_settings(model, np.tile(anchor, (len(grids[0]), 1)), dict(zip(columns, grids, strict=True)))
    table = pd.DataFrame([space.conditions(point) for point in points], columns=list(names))
    chances = Specification(model, model.evidence.region).is_met(points).mean(axis=0)
    return table.set_index(list(names)).assign(chance=chances)


def _empty(cause: str) -> Message:
    statement = f"{cause}, so the window is empty. Run a batch whose aim is the window, or loosen the specification."
    return Message(statement, "empty-window", 'That is ask(8, aim="window").')


def _range(model: Model, box: Box, name: str) -> Range:
    column = model.space.column[name]
    axis, setting = model.space.axes[column], model.space.conditions(box.centre)[name]
    if model.space.is_level[column]:
        codes = sorted(box.levels.get(column, [box.centre[column]]))
        return Range(name, setting, np.nan, np.nan, [axis.value(code) for code in codes])
    return Range(name, setting, axis.value(box.low[column]), axis.value(box.high[column]), None)


def _weakest(model: Model, specification: Specification, box: Box) -> list[tuple[Conditions, float]]:
    points: Floats = np.unique(model.evidence.region.admitted(specification.probes(box, 0)), axis=0)
    chances = specification.is_met(points).mean(axis=0)
    values = model.judging.judged(model.sample, points, over_band=False).mean(axis=0)
    # Of corners that are all but sure, the nearest to a limit.
    room = (model.evidence.merits(values) / np.where(model.outcomes.spreads, model.outcomes.spreads, 1))[
        :, model.goals.tasks
    ]
    order = np.lexsort(((room - room.sum(axis=0) / max(len(room), 1)).min(axis=1), chances))
    described = [(model.space.conditions(points[row]), float(chances[row])) for row in order[:_CONFIRMING]]
    return [({name: conditions[name] for name in model.definition.optimised}, own) for conditions, own in described]


def _narrower_than_held(definition: Definition, ranges: Sequence[Range]) -> list[Message]:
    names = [
        one.parameter
        for one in ranges
        if one.levels is None and one.setting is not None
        if one.high - one.low < 2 * definition.parameter[one.parameter].half_band(one.setting)  # type: ignore[union-attr]
    ]
    statement = f"The window for {' and '.join(names)} is narrower than the tolerance to which it can be held."
    return [Message(statement, "narrow-window")] if names else []
