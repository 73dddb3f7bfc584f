"""How each kind of argument is written in a field, and read back."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from hitlbo.errors import HitlboError, warn
from hitlbo.panels.typed import split
from hitlbo.problem import Categorical
from hitlbo.problem.names import find
from hitlbo.problem.quantities import convert, is_convertible
from hitlbo.problem.values import Level, show
from hitlbo.sheets import parse_number, unit_typed


class Outline(NamedTuple):
    """What other rows need to know of a parameter, which may not be complete yet."""

    declaration: type
    levels: tuple[Level, ...] = ()
    unit: str | None = None

    @property
    def is_choice(self) -> bool:
        return issubclass(self.declaration, Categorical)


@dataclass(frozen=True)
class Scope:
    """What a field's text can refer to: the form's parameters, and the levels and unit of its own row."""

    parameters: Mapping[str, Outline] = field(default_factory=dict)
    levels: tuple[Level, ...] = ()
    unit: str | None = None
    is_difference: bool = False

    def unit_of(self, typed: str) -> str | None:
        name = find(typed, self.parameters)
        return None if name is None else self.parameters[name].unit


class Notation(NamedTuple):
    read: Callable[[str, Scope], Any]
    write: Callable[[Any], str]


Ends = tuple[float | None, float | None]

ABOVE, BELOW = r"(?:>=?|≥|at least\b)", r"(?:<=?|≤|at most\b)"


def read_number(text: str, unit: str | None = None, *, is_difference: bool = False) -> float:
    """It warns of a unit that was converted, or that there is nothing to convert to."""
    text, typed = text.strip(), unit_typed(text)
    if typed and unit and is_convertible(typed, unit):
        value = convert(parse_number(text), typed, unit, is_difference=is_difference)
        warn(f"{text} is {show(value)} {unit}")
    else:
        value = parse_number(text, unit=unit)
        if typed and not unit and typed != "%":
            warn(f"{text} is taken as {show(value)}, with no unit")
    return int(value) if value.is_integer() and abs(value) < 1e15 else value


def _check_units_given(texts: Sequence[str], unit: str | None) -> None:
    """In "1, 2, 4 h" under the unit min, the 1 may be either."""
    for position, text in enumerate(texts):
        bare = [each for each in texts[:position] if each.strip() and not unit_typed(each)]
        if bare and is_convertible(typed := unit_typed(text), unit):
            raise HitlboError(f"{bare[-1].strip()} may be in {unit} or in {typed}. Write its unit after each number.")


def read_range(text: str, unit: str | None = None) -> Ends | None:
    """The ends of "0 to 100", "0 to" or "> 8". None for a text that is no range."""
    text = re.sub(rf"^\s*{ABOVE}(.*)", r"\1 to", re.sub(rf"^\s*{BELOW}", "to ", text))
    ends = re.split(r"\bto\b|\.\.+|(?<=\d)\s*[-–]\s*(?=\d)", text, flags=re.IGNORECASE)
    if len(ends) != 2:
        return None
    _check_units_given(ends, unit)
    low, high = (read_number(end, unit) if end.strip() else None for end in ends)
    return low, high


def write_range(ends: Ends) -> str:
    return " to ".join("" if end is None else show(end) for end in ends).strip()


def as_level(text: str, levels: tuple[Level, ...]) -> Level:
    """The level that is written so, which may be a number."""
    return next((level for level in levels if show(level) == text), text)


def read_pairs(text: str) -> dict[str, str]:
    """The entries of "acid = 1; base = 2", or of two columns pasted from a spreadsheet."""
    if "\t" in text:
        entries = [line.strip().replace("\t", "=", 1) for line in text.splitlines() if line.strip()]
    else:
        # Only a value ends an entry, since a name may hold a separator.
        ending = r"[;\n]" if re.search(r"=[^=]*[;\n]", text) else r",(?=\s*[^\d\s].*=|\s.*=)"
        entries = [entry for entry in re.sub(rf"(=[^=]*?){ending}", "\\1\t", text).split("\t") if entry.strip()]
    pairs: dict[str, str] = {}
    for entry in entries:
        name, _, written = (part.strip() for part in entry.rpartition("="))
        if not name or not written or name in pairs:
            raise HitlboError(f"{entry!r} cannot be read. Write name = value, each name once, with ; between.")
        pairs[name] = written
    return pairs


def write_list(texts: list[str]) -> str:
    return "; ".join(texts)


def _range(text: str, scope: Scope) -> Ends:
    if (ends := read_range(text, scope.unit)) is None:
        raise HitlboError(f"{text!r} is not a range. Write it as 0 to 100, or as > 0.")
    return ends


def _tolerance(text: str, scope: Scope) -> float | str:
    text = re.sub(r"^\s*(?:±|\+/?-)", "", text).strip()
    if text.endswith("%"):
        return f"{show(read_number(text.removesuffix('%')))}%"
    return read_number(text, scope.unit, is_difference=True)


def _bound(sign: str) -> Notation:
    return Notation(lambda text, scope: read_number(re.sub(rf"^\s*{sign}", "", text), scope.unit), show)


def _list_of(item: Notation) -> Notation:
    def read(text: str, scope: Scope) -> list[Any]:
        parts = split(text, map(show, (*scope.levels, *scope.parameters)))
        if item is NUMBER:
            _check_units_given(parts, scope.unit)
        return [item.read(part, scope) for part in parts]

    return Notation(read, lambda values: write_list([*map(item.write, values)]))


def _pairs_of(value: Notation) -> Notation:
    def read(text: str, scope: Scope) -> dict[str, Any]:
        return {name: value.read(written, Scope(unit=scope.unit)) for name, written in read_pairs(text).items()}

    return Notation(read, lambda pairs: write_list([f"{name} = {value.write(item)}" for name, item in pairs.items()]))


TEXT = Notation(lambda text, _: text.strip(), show)
NUMBER = Notation(lambda text, scope: read_number(text, scope.unit, is_difference=scope.is_difference), show)
PLAIN_NUMBER = Notation(lambda text, _: read_number(text), show)
TOLERANCE = Notation(_tolerance, show)
LOWER, UPPER = _bound(ABOVE), _bound(BELOW)
RANGE = Notation(_range, write_range)
TEXTS = _list_of(TEXT)
LEVEL = Notation(lambda text, scope: as_level(text.strip(), scope.levels), show)
LEVELS = _list_of(LEVEL)
NUMBERS = _list_of(NUMBER)
NAMED_TEXTS = _pairs_of(TEXT)
NAMED_NUMBERS = _pairs_of(NUMBER)
NAMED_RANGES = _pairs_of(RANGE)
