"""Refuses a definition that leaves nothing to run, or whose formulas fail somewhere in its ranges."""

from collections.abc import Callable, Sequence

import numpy as np

from hitlbo.errors import HitlboError, Message
from hitlbo.problem import Definition, Limit, Rule
from hitlbo.problem.declarations.constraints import named_by
from hitlbo.problem.names import listing
from hitlbo.problem.wording import between
from hitlbo.space.formula_faults import check_formulas, is_safe
from hitlbo.space.region import Region
from hitlbo.space.space import Space

# Each draw is pushed towards the rules, so even a sliver of the ranges is found.
_FEW_DRAWS = 64
_MANY_DRAWS = 4096


def check_feasible(definition: Definition) -> None:
    if not (definition.rules or definition.formulas):
        return
    space = Space(definition)
    contexts = dict.fromkeys(name for name in space.column if name not in definition.settings)
    rules = [rule for rule in definition.rules if not _varies_by_day(rule, space)]

    def leaves_room(some: Sequence[Rule], draws: int) -> bool:
        return len(Region(space, contexts, some).sample(draws, np.random.default_rng(0))) > 0

    check_formulas(Region(space, contexts, [rule for rule in rules if is_safe(rule, definition)]))
    if leaves_room(rules, _FEW_DRAWS) or leaves_room(rules, _MANY_DRAWS):
        return
    culprits = _fewest(rules, lambda some: not leaves_room(some, _FEW_DRAWS))
    rules = rules if leaves_room(culprits, _MANY_DRAWS) else culprits
    setting = "row of the candidates" if definition.candidates else "setting within the parameters' ranges and steps"
    clash = "These rules contradict each other: no" if len(rules) > 1 else "No"
    statement = (
        f"{clash} {setting} obeys {listing(map(_quoted, rules), joint=' and ')}. Loosen a rule, or widen the ranges."
    )
    raise HitlboError(Message(statement, "contradiction"))


def _varies_by_day(rule: Rule, space: Space) -> bool:
    """Whether it names a context, or a parameter that a context switches on."""
    names = [space.axes[column].name for column in space.columns_behind(named_by(rule))]
    names += [parent for name in names for needed in space.definition.requirements.get(name, ()) for parent in needed]
    return not set(names) <= set(space.definition.settings)


def _fewest(rules: list[Rule], clash: Callable[[list[Rule]], bool]) -> list[Rule]:
    """Drops every rule that the clash can do without: by halves, then by quarters, down to single ones."""
    size = len(rules)
    while size := min(size, len(rules)) // 2:
        for start in reversed(range(0, len(rules), size)):
            others = rules[:start] + rules[start + size :]
            rules = others if others and clash(others) else rules
    return rules


def _quoted(rule: Rule) -> str:
    return f"“{rule.name} is {between(rule.lower, rule.upper)}”" if isinstance(rule, Limit) else f"“{rule.in_words()}”"
