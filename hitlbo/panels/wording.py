"""Refusals and warnings as the page says them: the statement, then the field or button that mends the matter."""

from hitlbo.errors import HitlboError
from hitlbo.rewording import Advice, reworded

ADVICE: Advice = {}


def worded(told: str | HitlboError) -> str:
    """The text of a message or a refusal, with the page's advice in place of the advice for Python."""
    return reworded(told, ADVICE)
