"""Matching what a person typed to what was declared."""

import difflib
import re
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


def respelling(typed: object, known: Collection[T]) -> T | None:
    """The one of `known` that `typed` is likely a slip for, or is with a remark, as in "THF (dry)".

    It is stricter than `offer`, since XPhos is not SPhos, nor PEG400 PEG4000.
    """
    text = str(typed).strip().casefold()[:200]
    bare = re.sub(r" ?\([^()]*\)$|^(?:dry|anhydrous) ", "", text)

    def is_slip(name: str) -> bool:
        if text[:1] != name[:1] or re.findall(r"[\d+-]+", text) != re.findall(r"[\d+-]+", name):
            return False
        is_near = text[:2] == name[:2] and difflib.SequenceMatcher(None, text, name).ratio() >= 0.9
        return is_near or sorted(text) == sorted(name)

    names = {candidate: str(candidate).casefold() for candidate in known}
    alike = [each for each, name in names.items() if name == bare] or [each for each in known if is_slip(names[each])]
    return alike[0] if len(alike) == 1 else None


def listing(items: Iterable[object], most: int = 12, joint: str = ", ") -> str:
    """Items joined by commas, cut short when there are many."""
    texts = [str(item) for item in items]
    more = f" and {len(texts) - most} more" if len(texts) > most else ""
    return joint.join(texts[:most]) + more
