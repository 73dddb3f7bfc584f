"""The one exception and the one warning that hitlbo raises, and what they carry as data."""

from __future__ import annotations

import inspect
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any


class Message(str):
    """A `statement` in lab words, followed by `advice` for someone who writes Python.

    The panels and the command line show the statement, and give advice of their own from the `cause` and its `facts`.
    """

    statement: str
    cause: str | None
    advice: str
    facts: dict[str, Any]

    def __new__(cls, statement: str, cause: str | None = None, advice: str = "", /, **facts: Any) -> Message:
        message = super().__new__(cls, f"{statement} {advice}" if advice else statement)
        message.statement, message.cause, message.advice, message.facts = statement, cause, advice, facts
        return message

    @classmethod
    def of(cls, text: str) -> Message:
        return text if isinstance(text, Message) else cls(text)

    def after(self, prefix: str) -> Message:
        return Message(prefix + self.statement, self.cause, self.advice, **self.facts)


@dataclass(frozen=True)
class Fault:
    """One thing wrong with a table. The row is numbered as in the message; it and the column may be None."""

    row: int | None
    column: str | None
    message: str


class HitlboError(ValueError):
    """A refusal. The message names the cause and the way out, and the campaign is unchanged.

    `faults` lists each bad cell or row, with its `row`, `column` and `message`.
    """

    def __init__(self, message: str = "", faults: Iterable[Fault] = ()) -> None:
        super().__init__(message)
        self.message = Message.of(message)
        self.faults = list(faults) or [Fault(None, None, self.message)]


class HitlboWarning(UserWarning):
    """The call went through, but something in it deserves a second look."""


def warn(message: str) -> None:
    """Raise a warning that points at the person's own line."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] in ("hitlbo", "contextlib"):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, HitlboWarning, stacklevel=level)
