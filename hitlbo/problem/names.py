"""Matching what a person typed to what was declared."""

import difflib
from collections.abc import Collection, Iterable
from numbers import Real
from typing import Any, TypeVar

from hitlbo.errors import HitlboError

RESERVED = ("id", "label", "batch", "source", "status", "note", "why")
OBJECTIVE_SUFFIXES = ("_error", "_bound", "_mean", "_sd")
PLANNED_SUFFIX = "_planned"

T = TypeVar("T")


def find(typed: object, known: Collection[T]) -> T | None:
    """The one of `known` that `typed` means. Case does not matter, unless it is all that tells two of them apart."""
    for candidate in known if isinstance(typed, str | Real) else ():
        if candidate == typed:
            return candidate
    folded = str(typed).strip().casefold()
    alike = [candidate for candidate in known if str(candidate).casefold() == folded]
    return alike[0] if len(alike) == 1 else None


def resolve(typed: object, known: Collection[T], kind: str) -> T:
    """As `find`, but refuses with the nearest name. `kind` completes the sentence "... is not"."""
    found = find(typed, known)
    if found is None:
        raise HitlboError(f"{typed!r} is not {kind}. {offer(typed, known)}")
    return found


def offer(typed: object, known: Collection[Any]) -> str:
    """A sentence that points from a misspelling to the nearest of `known`, or else lists them."""
    folded = str(typed).strip().casefold()[:200]
    by_text = {str(candidate).casefold(): candidate for candidate in known}
    swapped = [text for text in by_text if sorted(text) == sorted(folded)]
    nearest = swapped or difflib.get_close_matches(folded, by_text, n=1)
    return f"Did you mean {by_text[nearest[0]]!r}?" if nearest else f"Choose from {listing(map(repr, known))}."


def listing(items: Iterable[object], most: int = 12, joint: str = ", ") -> str:
    """Items joined by commas, cut short when there are many."""
    texts = [str(item) for item in items]
    more = f" and {len(texts) - most} more" if len(texts) > most else ""
    return joint.join(texts[:most]) + more
