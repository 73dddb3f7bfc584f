"""Refusing one row of a table."""

from hitlbo.errors import Fault, HitlboError
from hitlbo.sheets import Row, located


def refusal(row: Row, problem: str, column: str | None = None) -> HitlboError:
    message = located(problem, row.where)
    return HitlboError(message, [Fault(row.number, column, message)])
