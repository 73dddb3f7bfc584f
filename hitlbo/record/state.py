"""What the events add up to."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from hitlbo import limits
from hitlbo.errors import HitlboError
from hitlbo.problem import Definition
from hitlbo.problem.earlier import Earlier
from hitlbo.problem.encoding import decode
from hitlbo.problem.renaming import Renaming
from hitlbo.problem.runs import Conditions
from hitlbo.problem.values import is_number, literal, plain
from hitlbo.record import knowledge
from hitlbo.record.entries import Entry, changed, revised
from hitlbo.record.events import Change, Event, undone
from hitlbo.record.former_names import FormerNames
from hitlbo.record.index import Index
from hitlbo.record.timeline import Timeline
from hitlbo.record.withdrawn import with_withdrawn


class State:
    """A fold over the events. It takes them one at a time; only an undo makes it start again."""

    def __init__(self, events: Sequence[Event]) -> None:
        self.events: list[Event] = []
        self.undone = undone(events)
        self.definitions: dict[int, Definition] = {1: decode(events[0].payload["definition"])}
        """Every definition that the campaign has held, by the number of its event."""
        self.revision = 1
        self.calls: dict[str, list[Event]] = defaultdict(list)
        """The events written by each call, by its fingerprint."""
        self.has_asked = False
        self.issued = 0
        """The highest id so far. Those of undone runs count, since an id is never used again."""
        self.knowledge: dict[str, Earlier] = {}
        """Each belief, and all that has been copied from each earlier campaign, under today's names."""
        self._earlier: tuple[Earlier, ...] | None = None
        self.runs: dict[int, Entry] = {}
        self.versions: dict[int, list[Entry]] = defaultdict(list)
        """All that each run has been, so that a value corrected since is still recognised."""
        self.made_by: dict[int, int] = {}
        """The event that first mentions each run."""
        self.replicates: set[int] = set()
        self.fills: Conditions = {}
        self.former = FormerNames()
        self._arrived: dict[int, None] = {}
        self.index = Index(self.definition)
        for event in events:
            self.apply(event)

    @property
    def definition(self) -> Definition:
        return self.definitions[self.revision]

    @property
    def earlier(self) -> tuple[Earlier, ...]:
        """The same objects until something changes them, so that what was fitted to them can be kept."""
        if self._earlier is None:
            seen = (knowledge.as_seen_by(earlier, self.definition) for earlier in self.knowledge.values())
            self._earlier = tuple(filter(None, seen))
        return self._earlier

    @property
    def version(self) -> int:
        return self.events[-1].version

    @property
    def spent(self) -> float:
        return _tidy(math.fsum(run.cost for run in self.runs.values() if run.has_result))

    @property
    def remaining(self) -> float:
        budget = self.definition.budget
        if budget is None:
            return math.inf
        committed = _tidy(math.fsum(run.cost for run in self.runs.values()))
        return 0.0 if math.isclose(budget, committed) else _tidy(budget - committed)

    def in_order(self) -> list[Entry]:
        """Every run: the results in the order in which they arrived, then the others."""
        results = [self.runs[id] for id in self._arrived if self.runs[id].has_result]
        return results + [run for run in self.runs.values() if not run.has_result]

    def run(self, id: Any) -> Entry:
        """The run with this id, or else the only one with this label."""
        id = plain(id)
        if is_number(id) and id in self.runs:
            return self.runs[id]
        if isinstance(id, str) and id.isdecimal() and len(id) < 10 and int(id) in self.runs:
            return self.runs[int(id)]
        if len(labelled := [run for run in self.runs.values() if isinstance(id, str) and run.label == id]) == 1:
            return labelled[0]
        raise HitlboError(f"There is no run with id {literal(id)}. Give one id, of a result or a waiting run.")

    def timeline(self) -> Timeline:
        """As it is now: later events do not reach it."""
        return Timeline(tuple(self.events), self.undone, dict(self.definitions))

    def check_room(self, more: int) -> None:
        if len(self.runs) + more > limits.MAX_RESULTS:
            raise HitlboError(
                f"{more:,} more runs would pass the limit of {limits.MAX_RESULTS:,} for a campaign. Start a new one."
            )

    def apply(self, event: Event) -> None:
        payload, in_force = event.payload, event.number not in self.undone
        self.events.append(event)
        self.made_by |= {id: event.number for id in event.ids if id not in self.made_by}
        self.issued = max([self.issued, *event.ids])
        if "call" in payload:
            self.calls[payload["call"]].append(event)
        if event.kind == "revised":
            self.definitions[event.number] = decode(payload["definition"])
            if in_force:
                self._revise(event)
        elif event.kind in ("suggested", "repeated"):
            self._issue(event, in_force)
        elif event.kind in ("learned", "believed") and in_force:
            self.knowledge[payload["name"]], self._earlier = knowledge.learned(event), None
        elif event.kind == "forgot" and in_force:
            self.knowledge.pop(payload["name"], None)
            self._earlier = None
        elif in_force:
            for change in event.changes:
                self._change(change)
            if payload.get("replicate"):
                self.replicates.update(event.ids)

    def _issue(self, event: Event, in_force: bool) -> None:
        for change in event.changes:
            self._change(change | {"planned": change["conditions"], "batch": event.payload["batch"]})
            if not in_force:
                self._change({"id": change["id"], "outcome": "cancelled"})
        self.has_asked |= event.kind == "suggested" and in_force

    def _change(self, change: Change) -> None:
        before = self.runs.get(change["id"])
        run = self.runs[change["id"]] = changed(before, change, self.definition)
        self.versions[run.id].append(run)
        self.index.replace(before, run)
        if run.has_result:
            self._arrived.setdefault(run.id)

    def _revise(self, event: Event) -> None:
        old, self.revision, renaming, fill = self.definition, event.number, event.renaming, event.payload["fill"]
        runs = (run.conditions for run in self.runs.values())
        self.definitions[self.revision] = with_withdrawn(self.definition, old, renaming, fill, runs)
        self.former = self.former.after(old, renaming, self.definition)
        self.fills = renaming.conditions(self.fills) | fill
        self._earlier = None
        if renaming:
            self.knowledge = {name: knowledge.renamed(earlier, renaming) for name, earlier in self.knowledge.items()}
        if renaming or _layout(old) != _layout(self.definition):
            self._rewrite_runs(renaming, fill, old)

    def _rewrite_runs(self, renaming: Renaming, fill: Conditions, old: Definition) -> None:
        self.index = Index(self.definition)
        for id, versions in self.versions.items():
            versions[:] = [revised(version, renaming, fill, old, self.definition) for version in versions]
            self.runs[id] = versions[-1]
            for before, version in zip([None, *versions], versions, strict=False):
                self.index.replace(before, version)


def _layout(definition: Definition) -> object:
    """All that a run takes from the definition."""
    names = list(definition.parameter), definition.settings, list(definition.objective), definition.measured
    results = definition.optional_results, {name: grade.levels for name, grade in definition.grades.items()}
    return names, results, definition.requirements, definition.sources


def _tidy(amount: float) -> float:
    """Three runs at 0.1 cost 0.3, and not 0.30000000000000004."""
    return float(f"{amount:.12g}")
