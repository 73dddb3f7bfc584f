"""Which recorded run a told row is about."""

from collections import defaultdict
from collections.abc import Hashable, Iterable

from hitlbo.campaign.entries import Entry, changed
from hitlbo.campaign.equality import adds_error_bar, key_of, repeats, same
from hitlbo.campaign.events import Change
from hitlbo.campaign.runs import Conditions, Reading
from hitlbo.campaign.state import State
from hitlbo.sheets.row import Row


def readings_of(row: Row) -> dict[str, Reading]:
    return {name: Reading(*cell) for name, cell in row.readings.items()}


class Matcher:
    """The runs as they would be after the rows taken so far. The state itself is never touched.

    A row claims the readings that it matches, so that equal rows in one table stand for different runs.
    """

    def __init__(self, state: State) -> None:
        self.state = state
        self.definition = state.definition
        self.runs = dict(state.runs)
        self.issued = state.issued
        self._claims: dict[int, set[str]] = {}
        self._new_partial: dict[Hashable, list[int]] = defaultdict(list)

    def apply(self, change: Change) -> Entry:
        is_new = change["id"] not in self.runs
        run = self.runs[change["id"]] = changed(self.runs.get(change["id"]), change, self.definition)
        self.issued = max(self.issued, run.id)
        if is_new and run.status == "partial":
            self._new_partial[key_of(run.conditions, self.definition.settings)].append(run.id)
        return run

    def claim(self, run: Entry, row: Row) -> None:
        self._claims.setdefault(run.id, set()).update(row.readings or self.definition.objective)

    def is_claimed(self, run: Entry, row: Row) -> bool:
        claimed = self._claims.get(run.id)
        return claimed is not None and not (row.readings and claimed.isdisjoint(row.readings))

    def versions(self, run: Entry) -> list[Entry]:
        return [*self.state.versions.get(run.id, ()), run]

    def has_held(self, run: Entry, name: str, told: Reading) -> bool:
        return any(repeats(told, version.readings.get(name)) for version in self.versions(run))

    def is_at(self, run: Entry, conditions: Conditions, source: str | None = None) -> bool:
        """Whether the run has these conditions, or had them before a correction. A blank context matches any."""
        return any(
            source in (None, version.source)
            and all(
                version.conditions.get(name) is None or same(value, version.conditions[name])
                for name, value in conditions.items()
            )
            for version in self.versions(run)
            if version.has_result or version is run
        )

    def equal(self, row: Row, among: Iterable[int] | None = None) -> Entry | None:
        """A run that already holds everything the row says."""
        told = readings_of(row)
        for run in self._alike(row, self.state.ids_at(self._settings(row)) if among is None else among):
            marked = not told and row.status in ("failed", "infeasible")
            if marked and all(version.outcome != row.status for version in self.versions(run)):
                continue
            if run.status != "cancelled" and all(self._agrees(run, name, told[name]) for name in told):
                return run
        return None

    def with_blanks(self, row: Row) -> Entry | None:
        """A run that agrees with the row as far as it goes, and lacks the rest. The more they share the better."""
        told, settings = readings_of(row), self._settings(row)
        ids = self.state.ids_at(settings) + self._new_partial.get(key_of(settings, self.definition.settings), [])
        open_runs = [
            run
            for run in self._alike(row, ids)
            if (run.status == "partial" or told.keys() & run.readings.keys())
            and told.keys() - run.readings.keys()
            and all(self._agrees(run, name, told[name]) for name in told if name in run.readings)
        ]
        return max(open_runs, key=lambda run: len(told.keys() & run.readings.keys()), default=None)

    def same_label(self, row: Row) -> Entry | None:
        """A result with the row's label and conditions."""
        ids = self.state.ids_at(self._settings(row)) if row.label else ()
        return next((run for run in self._alike(row, ids) if run.label == row.label and run.has_result), None)

    def pending(self, row: Row) -> Entry | None:
        """A run that waits for a result at the row's settings. Its context was only assumed, so it need not agree."""
        settings = self._settings(row)
        waiting = [
            run
            for run in map(self.runs.__getitem__, self.state.ids_at(settings))
            if run.status == "pending"
            and run.id not in self._claims
            and self.is_at(run, settings, row.source or self.definition.primary.name)
        ]
        return max(waiting, key=lambda run: (run.batch == row.batch, self.is_at(run, row.conditions)), default=None)

    def _settings(self, row: Row) -> Conditions:
        """A sheet from before a parameter was added matches the runs that were filled in for it."""
        given = self.state.fills | row.conditions
        return {name: given.get(name) for name in self.definition.settings}

    def _alike(self, row: Row, ids: Iterable[int]) -> Iterable[Entry]:
        source = row.source or self.definition.primary.name
        for run in map(self.runs.__getitem__, ids):
            if self.is_claimed(run, row) or not self.is_at(run, row.conditions, source):
                continue
            if all(self._may_be_called(run, field, getattr(row, field)) for field in ("label", "batch")):
                yield run

    def _may_be_called(self, run: Entry, field: str, name: str | None) -> bool:
        if name is None or getattr(run, field) is None:
            return True
        return any(getattr(version, field) == name for version in self.versions(run))

    def _agrees(self, run: Entry, name: str, told: Reading) -> bool:
        return self.has_held(run, name, told) or adds_error_bar(told, run.readings.get(name))
