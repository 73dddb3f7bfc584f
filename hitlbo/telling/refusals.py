"""Refusing one row of a table."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from hitlbo.errors import Fault, HitlboError
from hitlbo.sheets import Row, located


def refusal(row: Row, problem: str, column: str | None = None) -> HitlboError:
    message = located(problem, row.where)
    return HitlboError(message, [Fault(row.number, column, message)])


@contextmanager
def outside_any_table() -> Iterator[None]:
    """Values that are read as a row, but were not given as one, are refused without a row's number."""
    try:
        yield
    except HitlboError as error:
        error.faults = [replace(fault, row=None) for fault in error.faults]
        raise
