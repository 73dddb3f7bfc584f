"""Finding runs without going through them all, so that `tell` is as quick in a large campaign as in a small one."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Hashable, Iterator

from hitlbo.problem import Definition
from hitlbo.problem.runs import Run
from hitlbo.record.equality import site_of

Ids = dict[int, None]
"""A set that keeps its order."""
Plate = tuple[str | None, int | None]
"""A batch, and the number of a plate in it."""


class Index:
    def __init__(self, definition: Definition) -> None:
        self._definition = definition
        self._by_settings: dict[Hashable, Ids] = defaultdict(dict)
        self._by_label: dict[str | None, Ids] = defaultdict(dict)
        self._ranked: dict[tuple[str, str], list[tuple[float, int]]] = defaultdict(list)
        self.plates: dict[Plate, dict[str, int]] = defaultdict(dict)
        """For each plate, the id of the run in each well."""

    def replace(self, before: Run | None, run: Run) -> None:
        if before is None or before.conditions != run.conditions:
            self._by_settings[site_of(run.conditions, self._definition)][run.id] = None
        if before is not None:
            self._by_label[before.label].pop(run.id)
            for key, entry in _counted(before):
                del self._ranked[key][bisect_left(self._ranked[key], entry)]
        self._by_label[run.label][run.id] = None
        for key, entry in _counted(run):
            insort(self._ranked[key], entry)
        if run.well and before is None:
            self.plates[run.batch, run.plate][run.well] = run.id

    def at(self, key: Hashable) -> list[int]:
        """The runs that have, or once had, the settings with this key."""
        return list(self._by_settings.get(key, ()))

    def labelled(self, label: str) -> list[int]:
        return sorted(self._by_label.get(label, ()))

    def holding(self, source: str, objective: str, value: float) -> list[int]:
        """The counted runs with exactly this reading."""
        ranked = self._ranked[source, objective]
        return [id for _, id in ranked[bisect_left(ranked, (value, 0)) : bisect_left(ranked, (value, float("inf")))]]

    def count(self, source: str, objective: str) -> int:
        return len(self._ranked[source, objective])

    def values(self, source: str, objective: str, most: int = 200) -> list[float]:
        """The counted readings in rising order. Of very many, those at even steps from the lowest to the highest."""
        ranked = self._ranked[source, objective]
        size = min(len(ranked), most)
        return [ranked[step * (len(ranked) - 1) // max(size - 1, 1)][0] for step in range(size)]


def _counted(run: Run) -> Iterator[tuple[tuple[str, str], tuple[float, int]]]:
    for name, reading in run.readings.items() if run.counts else ():
        yield (run.source, name), (reading.value, run.id)
