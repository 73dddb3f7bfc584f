"""How each kind of argument is written in a text field, and read back."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from hitlbo.errors import HitlboError
from hitlbo.problem.values import show, whole
from hitlbo.sheets import parse_number


class Notation(NamedTuple):
    read: Callable[[str], Any]
    write: Callable[[Any], str]


def split(text: str) -> list[str]:
    """The items of a list, at the strongest separator present, so that "1,4-dioxane" and "0,5" stay whole."""
    separator = next((pattern for pattern in (r"[;\t]", r",\s") if re.search(pattern, text)), ",")
    return [item.strip() for item in re.split(separator, text) if item.strip()]


def counting_number(text: str, name: str) -> int:
    return whole(parse_number(text, name=name), name, least=1)


def _list_of(item: Notation) -> Notation:
    return Notation(lambda text: [*map(item.read, split(text))], lambda values: "; ".join(map(item.write, values)))


def _pairs_of(value: Notation) -> Notation:
    def read(text: str) -> dict[str, Any]:
        pairs: dict[str, Any] = {}
        for entry in split(text) if text.count("=") > 1 or ";" in text else [text]:
            name, _, written = (part.strip() for part in entry.rpartition("="))
            if not name or not written or name in pairs:
                raise HitlboError(f"{entry!r} cannot be read. Write name = value, each name once, with ; between.")
            pairs[name] = value.read(written)
        return pairs

    return Notation(read, lambda pairs: "; ".join(f"{name} = {value.write(item)}" for name, item in pairs.items()))


def _read_number(text: str) -> float:
    value = parse_number(text)
    return int(value) if value.is_integer() and abs(value) < 1e15 else value


def _read_range(text: str) -> tuple[float | None, float | None]:
    ends = re.split(r"\bto\b", text, flags=re.IGNORECASE)
    if len(ends) != 2:
        raise HitlboError(f"{text!r} is not a range. Write it as 0 to 100; either end may be left out.")
    low, high = (_read_number(end) if end.strip() else None for end in ends)
    return low, high


def _write_range(ends: tuple[float | None, float | None]) -> str:
    return " to ".join("" if end is None else show(end) for end in ends).strip()


def _write_choices(entry: Any) -> str:
    return _write_range(entry) if isinstance(entry, tuple) else " or ".join(map(show, entry))


def read_choices(text: str, has_levels: bool) -> Any:
    """An entry of Forbidden: "DMF or THF" for a parameter with levels, and "5 or 10" or "100 to 120" for a number."""
    choices = [choice.strip() for choice in text.split(" or ")]
    if has_levels:
        return choices
    return _read_range(text) if re.search(r"\bto\b", text, flags=re.IGNORECASE) else [*map(_read_number, choices)]


TEXT = Notation(str, show)
NUMBER = Notation(_read_number, show)
RANGE = Notation(_read_range, _write_range)
TEXTS = _list_of(TEXT)
NUMBERS = _list_of(NUMBER)
NAMED_TEXTS = _pairs_of(TEXT)
NAMED_NUMBERS = _pairs_of(NUMBER)
NAMED_RANGES = _pairs_of(RANGE)
# What an entry means depends on its parameter, so it stays text until `read_choices`.
NAMED_CHOICES = _pairs_of(Notation(str, _write_choices))
