"""Which recorded run a told row is about."""

from collections import ChainMap, defaultdict
from collections.abc import Hashable, Iterable

from hitlbo.problem.runs import Conditions, Reading, Run
from hitlbo.problem.values import same
from hitlbo.record.entries import Entry, changed
from hitlbo.record.equality import adds_error_bar, repeats, rounded, site_of
from hitlbo.record.events import Change
from hitlbo.record.state import State
from hitlbo.sheets import Row


def readings_of(row: Row) -> dict[str, Reading]:
    return {name: Reading(*cell) for name, cell in row.readings.items()}


class _Site:
    """The runs at one set of settings, indexed so that a plate of replicates is not compared pair by pair."""

    def __init__(self, ids: list[int], state: State) -> None:
        self.ids = ids
        self.unfinished = [id for id in ids if state.runs[id].status in ("pending", "partial")]
        self._by_value: dict[Hashable, dict[int, None]] = defaultdict(dict)
        for id in ids:
            for version in state.versions[id]:
                for name, reading in version.readings.items():
                    self._by_value[name, rounded(reading.value)][id] = None

    def sharing_a_value(self, row: Row) -> list[int]:
        keys = [(name, rounded(cell.value)) for name, cell in row.readings.items()]
        return sorted({id for key in keys for id in self._by_value.get(key, ())})


class Matcher:
    """The runs as they would be after the rows taken so far. The state itself is never touched.

    A row claims the readings that it matches, so that equal rows in one table stand for different runs.
    """

    def __init__(self, state: State) -> None:
        self.state = state
        self.definition = state.definition
        self._changed: dict[int, Entry] = {}
        self.runs = ChainMap(self._changed, state.runs)
        self.issued = state.issued
        self._claims: dict[int, set[str]] = {}
        self._sites: dict[Hashable, _Site] = {}
        self._changed_at: dict[Hashable, dict[int, None]] = defaultdict(dict)
        self._values: dict[tuple[str, str], list[float]] = {}

    def apply(self, change: Change) -> Entry:
        is_new = change["id"] not in self.runs
        run = self.runs[change["id"]] = changed(self.runs.get(change["id"]), change, self.definition)
        self.issued = max(self.issued, run.id)
        self._changed_at[site_of(run.conditions, self.definition)][run.id] = None
        self._values.clear()
        if is_new and run.status == "partial":
            self._site(run.conditions).unfinished.append(run.id)
        return run

    def twins(self, run: Run) -> list[Entry]:
        """The runs with this one's settings and source, itself among them, by id."""
        definition = self.definition
        key = site_of(run.conditions, definition)
        runs = map(self.runs.__getitem__, sorted({*self.state.index.at(key), *self._changed_at.get(key, ())}))
        return [twin for twin in runs if twin.source == run.source and site_of(twin.conditions, definition) == key]

    def values(self, source: str, name: str) -> list[float]:
        """The counted readings in rising order. Of very many older ones, a sample that has the lowest and highest."""
        if (source, name) not in self._values:
            told = [
                run.readings[name].value
                for run in self._changed.values()
                if run.source == source and run.counts and name in run.readings
                if run.id not in self.state.runs or name not in self.state.runs[run.id].readings
            ]
            self._values[source, name] = sorted([*self.state.index.values(source, name), *told])
        return self._values[source, name]

    def claim(self, run: Entry, row: Row) -> None:
        self._claims.setdefault(run.id, set()).update(row.readings or self.definition.objective)

    def versions(self, run: Entry) -> list[Entry]:
        return [*self.state.versions.get(run.id, ()), run]

    def has_held(self, run: Entry, name: str, told: Reading) -> bool:
        return any(repeats(told, version.readings.get(name)) for version in self.versions(run))

    def is_at(self, run: Entry, conditions: Conditions, source: str | None = None) -> bool:
        """Whether the run has these conditions, or had them before a correction. A context still blank matches any."""
        known = {name: value for name, value in conditions.items() if run.conditions.get(name) is not None}
        return any(
            source in (None, version.source)
            and all(same(value, version.conditions.get(name)) for name, value in known.items())
            for version in self.versions(run)
            if version.has_result or version is run
        )

    def equal(self, row: Row, *, replicates_only: bool) -> Entry | None:
        """A run that already holds everything the row says."""
        told, site = readings_of(row), self._site(row.conditions)
        ids = site.sharing_a_value(row) if told else site.ids
        for run in self._alike(row, (id for id in ids if id in self.state.replicates or not replicates_only)):
            marked = not told and row.status in ("failed", "infeasible")
            if marked and all(version.outcome != row.status for version in self.versions(run)):
                continue
            if run.status != "cancelled" and all(self._agrees(run, name, told[name]) for name in told):
                return run
        return None

    def with_blanks(self, row: Row) -> Entry | None:
        """A run that agrees with the row as far as it goes, and lacks the rest. The more they share the better."""
        told, site = readings_of(row), self._site(row.conditions)
        partial = [id for id in site.unfinished if self.runs[id].status == "partial"]
        if told.keys() <= self.definition.optional_results:
            partial += [id for id in site.ids if self.runs[id].status == "done"]
        ids = [id for id in site.sharing_a_value(row) + partial if not told.keys() <= self.runs[id].readings.keys()]
        fitting = [
            run
            for run in self._alike(row, ids)
            if all(self._agrees(run, name, told[name]) for name in told if name in run.readings)
        ]
        return max(fitting, key=lambda run: len(told.keys() & run.readings.keys()), default=None)

    def same_label(self, row: Row) -> Entry | None:
        """A result with the row's label and conditions."""
        ids = [id for id in self._site(row.conditions).ids if self.runs[id].label == row.label] if row.label else []
        return next((run for run in self._alike(row, ids) if run.has_result), None)

    def pending(self, row: Row) -> Entry | None:
        """A run that waits for a result at the row's settings. Its context was only assumed, so it need not agree."""
        settings = {name: row.conditions.get(name) for name in self.definition.settings}
        waiting = [
            run
            for run in map(self.runs.__getitem__, self._site(settings).unfinished)
            if run.status == "pending"
            and run.id not in self._claims
            and not run.blank
            and self.is_at(run, settings, row.source or self.definition.primary.name)
        ]
        return max(waiting, key=lambda run: (run.batch == row.batch, self.is_at(run, row.conditions)), default=None)

    def _site(self, conditions: Conditions) -> _Site:
        """A sheet from before a parameter was added matches the runs that were filled in for it."""
        key = site_of(self.state.fills | conditions, self.definition)
        if key not in self._sites:
            self._sites[key] = _Site(self.state.index.at(key), self.state)
        return self._sites[key]

    def _alike(self, row: Row, ids: Iterable[int]) -> Iterable[Entry]:
        source = row.source or self.definition.primary.name
        for run in map(self.runs.__getitem__, ids):
            if self._is_claimed(run, row) or not self.is_at(run, row.conditions, source):
                continue
            if all(self._may_be_called(run, field, getattr(row, field)) for field in ("label", "batch")):
                yield run

    def _is_claimed(self, run: Entry, row: Row) -> bool:
        claimed = self._claims.get(run.id)
        return claimed is not None and not (row.readings and claimed.isdisjoint(row.readings))

    def _may_be_called(self, run: Entry, field: str, name: str | None) -> bool:
        if name is None or getattr(run, field) is None:
            return True
        return any(getattr(version, field) == name for version in self.versions(run))

    def _agrees(self, run: Entry, name: str, told: Reading) -> bool:
        return self.has_held(run, name, told) or adds_error_bar(told, run.readings.get(name))
