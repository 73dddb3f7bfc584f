"""Refusals that say where in a table they apply, in words and as data."""

from collections.abc import Sequence

from hitlbo.errors import Fault, HitlboError, Message
from hitlbo.problem.names import listing

_MOST_EXPLAINED = 100


def refusal(statement: str, cause: str, advice: str = "", /, **facts: object) -> HitlboError:
    return HitlboError(Message(statement, cause, advice, **facts))


def located(message: str, where: str, heading: str | None = None) -> Message:
    """The message after its place, as in "Row 3, yield: ...". The fact `problem` keeps the statement without it."""
    bare = Message.of(message)
    place = where[:1].upper() + where[1:] + (f", {' '.join(heading.split())}" if heading else "")
    return Message(f"{place}: {bare.statement}", bare.cause, bare.advice, **bare.facts | {"problem": bare.statement})


def fault_at(row: int, column: str | None, message: str, *, where: str | None = None) -> Fault:
    return Fault(row, column, located(message, where or f"row {row}", column))


def bad_rows(faults: Sequence[Fault]) -> HitlboError:
    """One refusal for all of a table. Past a hundred faults, only their rows are listed."""
    if len(faults) == 1:
        return HitlboError(faults[0].message, faults)
    lines = [f"{len(faults)} entries need correcting first, so nothing was recorded:"]
    lines += [fault.message for fault in faults[:_MOST_EXPLAINED]]
    if others := dict.fromkeys(fault.row for fault in faults[_MOST_EXPLAINED:] if fault.row):
        lines.append(f"There are more in rows {listing(others, most=len(others))}.")
    return HitlboError(Message("\n".join(lines), "bad-rows"), faults)
