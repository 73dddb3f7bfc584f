"""Refuses a definition that leaves nothing to run, or whose formulas fail somewhere in its ranges."""

from collections.abc import Sequence

import numpy as np

from hitlbo.errors import HitlboError, Message
from hitlbo.problem import Definition, Forbidden, Limit, Rule
from hitlbo.problem.wording import between
from hitlbo.space.formula_faults import check_formulas, is_safe
from hitlbo.space.region import Region
from hitlbo.space.space import Space

# Each draw is pushed towards the rules, so even a sliver of the ranges is found.
_DRAWS = (64, 4096)


def check_feasible(definition: Definition) -> None:
    if not (definition.rules or definition.formulas):
        return
    space = Space(definition)
    contexts = dict.fromkeys(name for name in space.column if name not in definition.settings)
    # A ban that names a context applies only on some days.
    rules = [r for r in definition.rules if not (isinstance(r, Forbidden) and contexts.keys() & r.conditions)]

    def leaves_room(some: Sequence[Rule]) -> bool:
        region, rng = Region(space, contexts, some), np.random.default_rng(0)
        return any(len(region.sample(draws, rng)) for draws in _DRAWS)

    check_formulas(Region(space, contexts, [rule for rule in rules if is_safe(rule, definition)]))
    if leaves_room(rules):
        return
    # Drop every rule that the contradiction can do without, so that the message names only the culprits.
    size = len(rules)
    while size := size // 2:
        for start in reversed(range(0, len(rules), size)):
            others = rules[:start] + rules[start + size :]
            rules = others if others and not leaves_room(others) else rules
    setting = "row of the candidates" if definition.candidates else "setting within the parameters' ranges and steps"
    clash = "These rules contradict each other: no" if len(rules) > 1 else "No"
    statement = f"{clash} {setting} obeys {' and '.join(map(_quoted, rules))}. Loosen a rule, or widen the ranges."
    raise HitlboError(Message(statement, "contradiction"))


def _quoted(rule: Rule) -> str:
    return f"“{rule.name} is {between(rule.lower, rule.upper)}”" if isinstance(rule, Limit) else f"“{rule.in_words()}”"
