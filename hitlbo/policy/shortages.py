"""Why a batch has fewer runs than were asked for, or need have."""

from collections.abc import Sequence

import numpy as np

from hitlbo.errors import Message
from hitlbo.problem import Source
from hitlbo.space import Region


def of_budget(sources: Sequence[Source], remaining: float) -> Message:
    cheapest = min(sources, key=lambda source: source.cost)
    return Message(
        f"The budget has {max(round(remaining, 9), 0):g} left after pending runs, and a run on {cheapest.name!r} "
        f"costs {cheapest.cost:g}.",
        "budget-spent",
        "Raise it with revise(budget=...), or cancel a pending run.",
    )


def of_space(region: Region) -> Message:
    definition = region.space.definition
    held = [f"{name} = {value}" for name, value in region.pins.items() if name in definition.settings]
    held += [f"{name} = {' or '.join(map(str, values))}" for name, values in region.among.items()]
    scope = f" with {', '.join(held)}" if held else ""
    if not len(region.sample(4096, np.random.default_rng(0))):
        kind = "row of the candidates" if definition.candidates else "setting"
        return Message(f"There is no {kind}{scope} that obeys the constraints. Fix other values, or fewer.")
    return Message(
        f"The grid is used up: every allowed setting{scope} has been run or is pending.",
        "grid-used-up",
        "Use repeat(id) for a replicate, or revise(...) to widen the ranges.",
    )


def of_gain(enough: int, asked: int) -> Message:
    return Message(
        f"Little is left to learn within the present ranges: {enough} recipes would probably bring as much as these "
        f"{asked}. The first are the most promising, so you could drop the rest, or use the room for replicates.",
        "little-left",
    )
