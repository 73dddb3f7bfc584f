"""Runs outside the space, and a batch that echoes an earlier one."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from hitlbo.errors import Message
from hitlbo.problem import Definition
from hitlbo.problem.names import listing
from hitlbo.problem.runs import Run, breaches_of
from hitlbo.record.events import Event
from hitlbo.record.state import State

# A yield of 0 may have thousands, and a cell that ran twice repeats a recent batch.
_MOST_HOLDERS = 200
# An echo is reported if it is less likely than this to be a coincidence.
_CHANCE = 0.01
# Whole numbers on a scale by eye, and the ends of a percentage.
_COARSE = (*range(11), 100)


def outside_the_space(rows: Sequence[tuple[str, Run]], definition: Definition) -> list[str]:
    """One warning for each range or rule that these runs break, naming the rows."""
    breaches = defaultdict(list)
    for where, run in rows:
        for rule, how in breaches_of(run, definition):
            breaches[rule].append(f"{where} ({how})")
    return [
        f"Outside {rule}: {listing(places)}. Such results are recorded and learned from, but never suggested."
        for rule, places in breaches.items()
    ]


def repeated_values(told: Sequence[tuple[int, str]], runs: Mapping[int, Run], state: State) -> Iterator[str]:
    """Running `ask` and `tell` again without a batch name puts the old numbers on new conditions."""
    samples = {state.made_by[id]: (runs[id], name) for id, name in told if id in state.runs and runs[id].counts}
    for number, (sample, name) in samples.items():
        batch = [runs[id] for id in state.events[number - 1].ids]
        holders = state.index.holding(sample.source, name, sample.readings[name].value)[-_MOST_HOLDERS:]
        earlier = [state.events[n - 1] for n in sorted({state.made_by[id] for id in holders}) if n < number]
        twin = next((ask for ask in earlier if ask.kind == "suggested" and _echoes(batch, ask, runs)), None)
        if twin and _chance_of(batch, state) < _CHANCE:
            statement = (
                f"The values for id {listing(run.id for run in batch if run.readings)} are identical to those of an "
                f"earlier batch (id {listing(twin.ids)}), which had other conditions."
            )
            advice = "If a cell ran twice, call undo()."
            advice += "" if sample.batch else ' To prevent this, name each batch: ask(batch="round 1").'
            yield Message(statement, "echoed-batch", advice)


def _echoes(batch: list[Run], earlier: Event, runs: Mapping[int, Run]) -> bool:
    if len(earlier.changes) != len(batch):
        return False
    moved = False
    for run, change in zip(batch, earlier.changes, strict=True):
        old = runs[change["id"]]
        if not run.readings.items() <= old.readings.items():
            return False
        moved |= bool(run.readings) and run.conditions != old.conditions
    return moved


def _chance_of(batch: list[Run], state: State) -> float:
    """That some batch before had these very readings. Zeros, grades and a detection limit recur, and 61.5 does not."""
    chances = []
    for run in batch:
        for name, reading in run.readings.items():
            holders = len(state.index.holding(run.source, name, reading.value))
            recurs = name in state.definition.grades or abs(reading.value) in _COARSE or holders > 1
            chances.append(holders / max(state.index.count(run.source, name), 1) if recurs else 0.0)
    return math.prod(chances) * max(len(state.runs) / len(batch) - 1, 1)
