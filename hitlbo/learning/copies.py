"""Whether two sets of results are, in whole or in part, the same measurements."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from hitlbo.problem.runs import Run
from hitlbo.record.equality import key_of, rounded

# Two campaigns do not give this many different values alike by chance, though grades and zeros often agree.
_LEAST_TELLING = 3
_Result = tuple[tuple[Hashable, ...], tuple[Hashable, ...]]


class Overlap(NamedTuple):
    copied: set[int]
    """The positions of the new results that are held already."""
    supersedes: bool
    """Whether the new results are the held ones, perhaps grown or corrected."""


NONE = Overlap(set(), supersedes=False)


def overlap(new: Sequence[Run], held: Sequence[Run], settings: Sequence[str]) -> Overlap:
    """They are compared in any order, on the settings and the objectives that both have."""
    in_both = given(new) & given(held)
    names = [name for name in settings if name in in_both]
    measured = sorted(_measured(new) & _measured(held))
    if not measured:
        return NONE
    ours, theirs = ([(key_of(run.conditions, names), _values(run, measured)) for run in runs] for runs in (new, held))
    spare = Counter(theirs)
    copied: set[int] = set()
    for position, result in enumerate(ours):
        if spare[result] and any(value is not None for value in result[1]):
            spare[result] -= 1
            copied.add(position)
    if not _is_more_than_chance(ours, theirs, copied, knows_recipes=bool(names)):
        return NONE
    recipes = Counter(recipe for recipe, _ in ours)
    return Overlap(copied, supersedes=recipes >= Counter(recipe for recipe, _ in theirs))


def given(runs: Sequence[Run]) -> set[str]:
    """The parameters and the objectives for which any of the runs has a value."""
    return {name for run in runs for name, value in run.conditions.items() if value is not None} | _measured(runs)


def _measured(runs: Sequence[Run]) -> set[str]:
    return {name for run in runs for name in run.readings}


def _values(run: Run, names: Sequence[str]) -> tuple[Hashable, ...]:
    readings = map(run.readings.get, names)
    return tuple(each and rounded(each.value if each.level is None else each.level) for each in readings)


def _is_more_than_chance(ours: list[_Result], theirs: list[_Result], copied: set[int], *, knows_recipes: bool) -> bool:
    """One set holds all of the other, or they agree at most of the recipes that both have tried."""
    if len(copied) == len(ours) == len(theirs):
        return True
    if not knows_recipes:
        return False
    # The commonest value, as a rule no yield at all, shows nothing.
    commonest, count = Counter(values for _, values in ours).most_common(1)[0]
    telling = {at for at, (_, values) in enumerate(ours) if count == 1 or values != commonest}
    agreeing = {ours[at][1] for at in copied & telling}
    if len(copied) == min(len(ours), len(theirs)):
        return bool(agreeing)
    tried_by_both = {ours[at][0] for at in telling} & {recipe for recipe, _ in theirs}
    alike = {ours[at][0] for at in copied & telling}
    return len(agreeing) >= _LEAST_TELLING and 2 * len(alike) > len(tried_by_both)
