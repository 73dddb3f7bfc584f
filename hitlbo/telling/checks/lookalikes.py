"""Rows that are skipped as told before, and yet may be new measurements that came out the same."""

from collections.abc import Iterator, Sequence

from hitlbo.errors import Message
from hitlbo.problem.runs import Run
from hitlbo.record.history import runs_named
from hitlbo.sheets import Row
from hitlbo.telling.matching import Matcher
from hitlbo.telling.wells import is_by_well, runs_in_well, waits_for


def is_anonymous(row: Row) -> bool:
    return row.own_name is None and row.well is None


def waiting_twins(rows: Sequence[Row], matcher: Matcher) -> list[int]:
    """The waiting runs that these rows would answer, if they were new. Only a flat or graded grid recurs by chance."""
    state, values = matcher.state, {cell for row in rows for cell in row.readings.items()}
    may_recur = len(values) == len(dict(values)) or dict(values).keys() <= matcher.definition.grades.keys()
    if may_recur and all(is_by_well(row, state) for row in rows):
        return [run.id for row in rows if row.readings for run in runs_in_well(row, state) if waits_for(row, run)]
    return [run.id for row in rows if row.readings and is_anonymous(row) and (run := matcher.pending(row))]


def is_one_of_a_series(rows: Sequence[Row], run: Run, matcher: Matcher) -> bool:
    """Whether a lone row equals a run whose replicates differ, as when they are told one by one."""
    is_lone = len(rows) == 1 and is_anonymous(rows[0])
    return is_lone and any(twin.readings and twin.readings != run.readings for twin in matcher.twins(run))


def skipped_lookalikes(ids: Sequence[int], waiting: Sequence[int], *, is_suspect: bool) -> Iterator[str]:
    """`ids` are the runs that the rows were taken for."""
    if ids and (waiting or is_suspect):
        statement = f"This equals what is recorded for {runs_named(ids)}, so it was skipped as told before."
        if waiting:
            statement += f" If it is the result of {runs_named(waiting)}, still waiting, give the id or the batch."
        advice = "If it is a new measurement that came out the same, pass again=True."
        yield Message(statement, "equals-recorded", advice, ids=list(ids), waiting=list(waiting))
