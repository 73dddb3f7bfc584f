"""Looking up a column's name or a level, however it was typed."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from typing import Any

from hitlbo.problem.names import offer
from hitlbo.sheets.cells.escaping import unescape
from hitlbo.sheets.cells.text import as_text, plain_text, quoted
from hitlbo.sheets.refusals import refusal

# Finding the nearest of 2,000 levels takes milliseconds, and a wrong column can miss on 10,000 rows.
_MOST_OFFERS = 100
_JOINT = re.compile(r"(?<=[^\W\d])[ -](?=\w)|(?<=\d)[ -](?=[^\W\d])")


def _spelling(raw: object) -> str:
    """An export read by pandas still has the apostrophe that guards "-OMe"."""
    return plain_text(unicodedata.normalize("NFKC", unescape(as_text(raw))))


def letters_of(raw: object) -> str:
    """The same for all the ways in which one word is typed."""
    return _spelling(raw).casefold().replace("_", " ").strip('"').rstrip(".:")


def squeezed(raw: object) -> str:
    """The same for PEG 400, PEG-400 and PEG400. A sign stays, and so does what parts two numbers."""
    return _JOINT.sub("", letters_of(raw))


def _amount(raw: object) -> object:
    """Excel saves the level "007" as 7."""
    try:
        return float(as_text(raw).replace("_", " "))
    except ValueError:
        return None


class Vocabulary:
    """Known words, tried from the strictest match to the loosest. A match that fits two words is no match."""

    def __init__(self, words: Iterable[Any]) -> None:
        self._words = {word: word for word in words}
        self._indexes: dict[Callable[[object], object], dict[object, list[Any]]] = {}
        self._offers: dict[str, str] = {}

    def find(self, raw: object) -> Any:
        """The word that the cell means, or None."""
        if isinstance(raw, str | int | float) and raw in self._words:
            return self._words[raw]
        for key in (_spelling, letters_of, _amount, squeezed):
            if alike := self._index(key).get(key(raw)):
                return alike[0] if len(alike) == 1 else None
        return None

    def resolve(self, raw: object, kind: str, cause: str, advice: str = "", **facts: object) -> Any:
        """As `find`, but refuses with the nearest word. `kind` completes the sentence "... is not"."""
        if (word := self.find(raw)) is not None:
            return word
        text = as_text(raw)
        if text not in self._offers and len(self._offers) < _MOST_OFFERS:
            self._offers[text] = self._offer(text)
        statement = f"{quoted(raw)} is not {kind}. {self._offers.get(text, '')}".rstrip()
        raise refusal(statement, cause, advice, typed=text, **facts)

    def _offer(self, text: str) -> str:
        alike = self._index(letters_of).get(letters_of(text))
        return f"Write {' or '.join(map(repr, alike))} exactly." if alike else offer(text, self._words)

    def _index(self, key: Callable[[object], object]) -> dict[object, list[Any]]:
        if key not in self._indexes:
            index = self._indexes[key] = {}
            for word in self._words:
                index.setdefault(key(word), []).append(word)
            index.pop(None, None)
        return self._indexes[key]
