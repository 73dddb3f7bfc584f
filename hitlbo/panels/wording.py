"""Refusals and warnings as the page says them: the statement, then the field or button that mends the matter."""

from hitlbo.errors import HitlboError, Message

ADVICE: dict[str, str] = {}
MOST_FAULTS = 10


def worded(told: str | HitlboError) -> str:
    """The text of a message or a refusal, with the page's advice in place of the advice for Python."""
    if not isinstance(told, HitlboError):
        return _worded([Message.of(told)])
    faults = [Message.of(fault.message) for fault in told.faults]
    return _worded(faults if len(faults) > 1 else [told.message])


def _worded(messages: list[Message]) -> str:
    """Many rows often share one cause, whose advice is then given once."""
    statements = [message.statement for message in messages[:MOST_FAULTS]]
    if len(messages) > MOST_FAULTS:
        statements.append(f"There are {len(messages) - MOST_FAULTS} more.")
    advice = dict.fromkeys(ADVICE[message.cause] for message in messages if message.cause in ADVICE)
    return ("\n" if len(messages) > 1 else " ").join([*statements, *advice])
