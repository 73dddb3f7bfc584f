"""The rules of `tell`: what becomes of each row of a table."""

from collections.abc import Callable
from dataclasses import replace

from hitlbo.errors import Fault, HitlboError, Message
from hitlbo.problem.names import listing
from hitlbo.problem.runs import Conditions, missing_settings
from hitlbo.record.entries import Entry, changed, encode_reading
from hitlbo.record.events import Change
from hitlbo.record.state import State
from hitlbo.sheets import Row, bad_rows, is_blank
from hitlbo.telling.additions import additions, check_measured, check_same_run, check_same_well, marks
from hitlbo.telling.candidates import identify, lists_every_candidate, mislabelled
from hitlbo.telling.checks.lookalikes import is_anonymous, is_one_of_a_series, skipped_lookalikes, waiting_twins
from hitlbo.telling.matching import Matcher, readings_of
from hitlbo.telling.options import Options
from hitlbo.telling.receipt import ALREADY, STILL_TO_DO, ReceiptLine
from hitlbo.telling.refusals import refusal
from hitlbo.telling.wells import address


class Telling:
    """One table, decided row by row. It raises one refusal for all bad rows, or else holds the changes to record."""

    def __init__(self, rows: list[Row], state: State, options: Options) -> None:
        self.state = state
        self.options = options
        self.matcher = Matcher(state)
        self.changes: list[Change] = []
        self._rows, self.warnings = address(rows, state)
        self._lines: dict[int, ReceiptLine] = {}
        self._faults: dict[int, Fault] = {}
        self._waiting = dict(enumerate(self._rows))
        # Every row looks for its equal before any row takes a run that merely has room for it.
        self._offer(self._by_id)
        self._offer(self._by_tie)
        self._offer(self._by_equality, first=lambda row: -len(row.readings))
        self._drop_untried()
        self._offer(self._by_conditions)
        if self._faults:
            raise bad_rows([self._faults[position] for position in sorted(self._faults)])
        state.check_room(self.matcher.issued - state.issued)
        self._question_skips()

    @property
    def lines(self) -> list[ReceiptLine]:
        return [line._replace(run=self.matcher.runs[line.run.id]) for _, line in sorted(self._lines.items())]

    @property
    def ignored_cells(self) -> dict[int, dict[str, object]]:
        """By run, what its row holds in the columns that were not read."""
        return {line.run.id: self._rows[position].others for position, line in self._lines.items()}

    def _offer(self, rule: Callable[[Row], ReceiptLine | None], first: Callable[[Row], int] = lambda row: 0) -> None:
        for position, row in sorted(self._waiting.items(), key=lambda pair: first(pair[1])):
            try:
                line = rule(row)
            except HitlboError as error:
                self._faults[position] = replace(error.faults[0], row=row.number)
            else:
                if line is None:
                    continue
                self._lines[position] = line
            del self._waiting[position]

    def _by_id(self, row: Row) -> ReceiptLine | None:
        self.warnings += mislabelled(row, self.state.definition)
        identify(row, self.state.definition)
        run = self._issued(row) or self._labelled(row)
        if run is None:
            row.label, row.conditions = row.own_name, _applying(row.conditions, self.state)
            return None
        check_same_well(row, run)
        if not self.options.as_run:
            check_same_run(row, run, self.matcher)
        if row.replicate:
            return self._side_by_side(row, run)
        elsewhere = row.source not in (None, run.source)
        occupied = run.outcome not in (None, "attempted") or row.readings.keys() & run.readings.keys()
        if self.options.replicate and row.readings and (occupied or (elsewhere and run.has_result)):
            return self._replicate(row, run)
        return self._update(row, run)

    def _issued(self, row: Row) -> Entry | None:
        """The run with the row's id, unless the conditions show that the number is the lab's own, from an import."""
        if not isinstance(row.id, int) or row.id not in self.state.runs:
            return None
        run = self.matcher.runs[row.id]
        namesakes = [self.matcher.runs[id] for id in self.state.index.labelled(str(row.id)) if id != run.id]
        if not self.matcher.is_at(run, row.conditions) and self._names_settings(row):
            return None if any(self.matcher.is_at(other, row.conditions) for other in namesakes) else run
        fitting = [other.id for other in namesakes if row.readings.keys() - other.readings.keys()]
        if fitting and not self._names_settings(row) and row.readings.keys() - run.readings.keys():
            statement = (
                f"{row.where.capitalize()} was taken for id {run.id}, but {run.id} is also your own number for id "
                f"{fitting[0]}. If you meant that run, undo this and give label {run.id} in place of the id."
            )
            self.warnings.append(Message(statement, "own-number", id=run.id))
        return run

    def _labelled(self, row: Row) -> Entry | None:
        """The one run with the row's label, for a row that gives no settings."""
        if row.own_name is None or self._names_settings(row):
            return None
        ids = self.state.index.labelled(row.own_name)
        return self.matcher.runs[ids[0]] if len(ids) == 1 else None

    def _names_settings(self, row: Row) -> bool:
        return not row.conditions.keys().isdisjoint(self.state.definition.settings)

    def _by_tie(self, row: Row) -> ReceiptLine | None:
        """A run has one reading beside it from each cheap source. Typed again, that is replaced, conditions too."""
        if row.beside is None:
            return None
        tied = (run for run in self.state.runs.values() if (run.beside, run.source) == (row.beside, row.source))
        run = next((run for run in tied if run.counts), None) or self.matcher.same_label(row)
        if run is None:
            self._check_complete(row)
            waiting = self.matcher.pending(row)
            line = self._update(row, waiting) if waiting else self._create(row, "new run")
            if not line.is_skipped:
                self.changes[-1]["beside"] = row.beside
            return line
        readings = {name: encode_reading(told) for name, told in readings_of(row).items()}
        change = {"id": run.id, "beside": row.beside, "conditions": row.conditions, "readings": readings}
        if not readings or changed(run, change, self.state.definition) == run:
            return ReceiptLine(row.where, ALREADY, run)
        return ReceiptLine(row.where, "replaced", self._record(change))

    def _by_equality(self, row: Row) -> ReceiptLine | None:
        run = None if self._is_surely_new(row) else self.matcher.equal(row, replicates_only=self.options.replicate)
        return None if run is None else self._update(row, run)

    def _is_surely_new(self, row: Row) -> bool:
        """Insisting on a whole sheet does not make its old rows new, unless they are called replicates."""
        if not self.options.insists or not row.readings:
            return False
        is_lone = len(self._rows) == 1 and is_anonymous(row)
        return self.options.replicate or is_lone or bool(waiting_twins([row], self.matcher))

    def _question_skips(self) -> None:
        skipped = [(self._rows[at], line.run) for at, line in self._lines.items() if line.outcome == ALREADY]
        if not skipped:
            return
        waiting = {run.id: waiting_twins([row], self.matcher) for row, run in skipped if is_anonymous(row)}
        is_series = is_one_of_a_series(self._rows, skipped[0][1], self.matcher)
        is_suspect = is_series or (self.options.replicate and not self.changes)
        ids = [run.id for _, run in skipped if is_suspect or waiting.get(run.id)]
        self.warnings += skipped_lookalikes(ids, [id for ids in waiting.values() for id in ids], is_suspect=is_suspect)

    def _drop_untried(self) -> None:
        """Rows that list what could be run are no runs. As runs they would use up the budget and the candidates."""
        is_catalogue = lists_every_candidate(self._rows, self.state.definition)
        untried = {
            position: row
            for position, row in self._waiting.items()
            if (row.untried or is_catalogue) and not (row.readings or row.status)
            if not missing_settings(row.conditions, self.state.definition) and not self.matcher.pending(row)
        }
        for position in untried:
            del self._waiting[position]
        if untried:
            statement = (
                f"Taken for untried, and not recorded: {listing((row.where for row in untried.values()), 5)}. "
                "If such a run is under way or has failed, say pending or failed in a column headed status."
            )
            self.warnings.append(Message(statement, "untried-rows"))

    def _by_conditions(self, row: Row) -> ReceiptLine:
        matcher = self.matcher
        if not self.options.replicate and (run := matcher.with_blanks(row) or matcher.same_label(row)):
            return self._update(row, run)
        self._check_complete(row)
        run = None if row.status == "blank" else matcher.pending(row)
        if run is None:
            return self._create(row, "new run")
        if row.id is not None and run.label != row.label:
            raise refusal(
                row,
                f"id {row.id!r} was never issued, and the conditions are those of pending id {run.id}. "
                f"If that is the run, write {run.id}. Your own name for it goes in a column called label.",
                "id",
            )
        return self._update(row, run)

    def _check_complete(self, row: Row) -> None:
        missing = missing_settings(row.conditions, self.state.definition)
        if not missing or row.status == "blank":
            return
        if missing[0] in row.cells and self._names_settings(row):
            heading, cell = row.cells[missing[0]]
            statement = f"there is no value for {missing[0]}. Say what it was, or leave the row out."
            facts = {"heading": heading, "cell": "" if is_blank(cell) else str(cell), "parameter": missing[0]}
            raise refusal(row, Message(statement, "blank-setting", **facts), missing[0])
        pending = listing(run.id for run in self.state.runs.values() if run.status == "pending") or "none"
        cause = "there is no id" if row.id is None else f"id {row.id!r} was never issued"
        statement = (
            f"{cause}, and no value for {listing(missing)}. "
            f"Give the id of a pending run ({pending}), or every parameter of a run of your own."
        )
        lacking = missing if self._names_settings(row) else ()
        raise refusal(row, Message(statement, "no-setting", lacking=lacking), missing[0] if row.id is None else "id")

    def _replicate(self, row: Row, original: Entry) -> ReceiptLine:
        copy = self._copy(row, original)
        if not self.options.insists and (run := self.matcher.equal(copy, replicates_only=True)):
            return self._update(copy, run)
        if not self.options.insists and readings_of(row).items() <= original.readings.items():
            statement = f"The replicate in {row.where} equals id {original.id}."
            self.warnings.append(Message(statement, "equal-replicate", "If that is a slip, call undo()."))
        return self._create(copy, "replicate")

    def _side_by_side(self, row: Row, first: Entry) -> ReceiptLine | None:
        """A further value in a run's row. It may answer a waiting replicate, unless that has a well of its own."""
        copy = self._copy(row, first)
        if first.well is None:
            row.id, row.conditions, row.source, row.batch = None, copy.conditions, copy.source, copy.batch
            return None
        run = self.matcher.equal(copy, replicates_only=False)
        return self._update(copy, run) if run and not run.well else self._create(copy, "replicate")

    def _copy(self, row: Row, original: Entry) -> Row:
        conditions = {name: value for name, value in original.conditions.items() if value is not None}
        return replace(
            row,
            conditions=_applying(conditions | row.conditions, self.state),
            source=row.source or original.source,
            batch=row.batch or (original.batch if row.replicate else None),
            status="blank" if original.blank else row.status,
        )

    def _update(self, row: Row, run: Entry) -> ReceiptLine:
        change = additions(row, run, self.matcher)
        self.matcher.claim(run, row)
        if row.label and run.label not in (None, row.label) and change:
            self.warnings.append(f"Id {run.id} keeps its label {run.label!r}, though {row.where} gives {row.label!r}.")
        if not change:
            return ReceiptLine(row.where, STILL_TO_DO if run.status == "pending" else ALREADY, run)
        if "source" in change:
            self.warnings.append(f"Id {run.id} was planned on {run.source}, and is recorded on {row.source} as told.")
        if self.options.prior and not run.has_result:
            change["prior"] = True
        after = self._record({"id": run.id} | change)
        return ReceiptLine(
            row.where, "answered a pending run" if after.has_result and not run.has_result else "filled in", after
        )

    def _create(self, row: Row, outcome: str) -> ReceiptLine:
        definition = self.state.definition
        source = row.source or definition.primary.name
        check_measured(row, source, row.readings, definition)
        details = {
            "readings": {name: encode_reading(reading) for name, reading in readings_of(row).items()},
            "label": row.label,
            "batch": row.batch,
            "note": row.note,
            "prior": bool(self.options.prior) or not self.state.has_asked,
            "outcome": "attempted" if not row.readings and (row.unread or row.status in ("partial", "done")) else None,
        }
        conditions = dict.fromkeys(definition.parameter) | row.conditions
        change = {"id": self.matcher.issued + 1, "source": source, "conditions": conditions}
        run = self._record(change | {name: value for name, value in details.items() if value} | marks(row))
        self.matcher.claim(run, row)
        return ReceiptLine(row.where, "new pending run" if run.status == "pending" else outcome, run)

    def _record(self, change: Change) -> Entry:
        self.changes.append(change)
        return self.matcher.apply(change)


def _applying(conditions: Conditions, state: State) -> Conditions:
    """A value for a parameter that does not apply has no part in telling runs apart."""
    inactive = state.definition.inactive(state.fills | conditions)
    return {name: value for name, value in conditions.items() if name not in inactive}
