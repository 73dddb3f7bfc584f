"""Refusals and warnings for someone who writes no Python: the statement, then what mends the matter where they are."""

from collections.abc import Callable, Mapping

from hitlbo.errors import HitlboError, Message

# By cause: a sentence, or a function that makes one from the message's facts.
Advice = Mapping[str, str | Callable[[Message], str]]
MOST_FAULTS = 10


def reworded(told: str | HitlboError, advice: Advice, most: int = MOST_FAULTS) -> str:
    """The text with `advice` in place of the advice for Python. Rows that share a cause get its advice once."""
    messages = _messages(told)
    statements = [message.statement for message in messages[:most]]
    if len(messages) > most:
        statements.append(f"There are {len(messages) - most} more.")
    remedies = ((advice.get(message.cause or "", ""), message) for message in messages)
    sentences = dict.fromkeys(remedy(message) if callable(remedy) else remedy for remedy, message in remedies)
    return ("\n" if len(messages) > 1 else " ").join([*statements, *filter(None, sentences)])


def _messages(told: str | HitlboError) -> list[Message]:
    if not isinstance(told, HitlboError):
        return [Message.of(told)]
    return [Message.of(fault.message) for fault in told.faults] if len(told.faults) > 1 else [told.message]
