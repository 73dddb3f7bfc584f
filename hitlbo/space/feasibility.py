"""Refuses constraints that leave nothing to run."""

from collections.abc import Sequence

import numpy as np

from hitlbo.errors import HitlboError
from hitlbo.problem import Constraint, Definition
from hitlbo.space.region import Region
from hitlbo.space.space import Space

# Each draw is pushed towards the constraints, so even a sliver of the ranges is found.
_DRAWS = (64, 4096)


def check_feasible(definition: Definition) -> None:
    rules = list(definition.constraints)
    if not rules:
        return
    space = Space(definition)
    if _leaves_room(space, rules):
        return
    # Drop every rule that the contradiction can do without, so that the message names only the culprits.
    for rule in definition.constraints:
        others = [other for other in rules if other is not rule]
        if others and not _leaves_room(space, others):
            rules = others
    setting = "row of the candidates" if definition.candidates else "setting within the parameters' ranges and steps"
    clash = "These constraints contradict each other: no" if len(rules) > 1 else "No"
    raise HitlboError(
        f"{clash} {setting} obeys {' and '.join(map(repr, rules))}. Loosen a constraint, or widen the ranges."
    )


def _leaves_room(space: Space, rules: Sequence[Constraint]) -> bool:
    contexts = {axis.name: None for axis in space.axes if axis.name not in space.definition.settings}
    # A ban that names a context applies only on some days.
    always = [rule for rule in rules if not contexts.keys() & getattr(rule, "conditions", {})]
    region, rng = Region(space, contexts, always), np.random.default_rng(0)
    return any(len(region.sample(draws, rng)) for draws in _DRAWS)
