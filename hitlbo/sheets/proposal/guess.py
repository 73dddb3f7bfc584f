"""One column of a lab's sheet by itself: its name, its unit, and the numbers or levels that it holds."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from hitlbo.errors import HitlboError
from hitlbo.limits import MAX_LEVELS
from hitlbo.problem.names import respelling
from hitlbo.problem.units import canonical, from_snake_case, is_unit
from hitlbo.sheets.cells.numbers import Cell, NumberNotation, parse_cell
from hitlbo.sheets.cells.text import as_text, is_blank, plain_text, says_no_value
from hitlbo.sheets.cells.titles import Split, splits, unit_among
from hitlbo.sheets.cells.vocabulary import squeezed
from hitlbo.sheets.proposal.words import SYMBOLS, words_of

Role = Literal["setting", "result", "measured", "describes", "context", "note", "label", "own", "ignore"]

_MOST_DISCRETE_VALUES = 6
_MOST_COMPARED = 50


@dataclass(eq=False)
class Guess:
    """How one column could be declared. `propose` says what each field means."""

    column: str
    name: str
    unit: str | None = None
    kind: str = "ignore"
    low: float | None = None
    high: float | None = None
    levels: list[Any] | None = None
    role: Role = "setting"
    goal: str | None = None
    reason: str | None = None
    sure: bool = True
    describes: str | None = None
    mixture: list[str] | None = None
    total: float | None = None
    grades: list[str] | None = None
    """Its levels, worst first, if they are words with an order or 0 and 1."""
    raw: Sequence[object] = field(default=(), repr=False)
    """For each row, its cell."""
    values: Sequence[Any] = field(default=(), repr=False)
    """For each row its number or its level, or else None."""
    has_qualifiers: bool = False
    """Whether any cell is a bound, or has an error bar."""

    @property
    def words(self) -> str:
        return words_of(self.name)

    @property
    def is_numeric(self) -> bool:
        return self.low is not None

    @cached_property
    def cells(self) -> list[object]:
        """Those that are not blank."""
        return [cell for cell in self.raw if not is_blank(cell)]

    @cached_property
    def filled(self) -> list[Any]:
        return [value for value in self.values if value is not None]

    @property
    def unread(self) -> list[str]:
        """In a column of numbers, the cells that hold something else."""
        cells = zip(self.raw, self.values, strict=True) if self.is_numeric else ()
        return list(dict.fromkeys(as_text(c).strip() for c, value in cells if value is None and not is_blank(c)))

    def take(self, role: Role, reason: str | None, *, sure: bool = True) -> None:
        self.role, self.reason, self.sure = role, reason, sure


def read_column(title: str, unit_below: str | None, cells: list[object], notation: NumberNotation) -> Guess:
    filled = [cell for cell in cells if not is_blank(cell)]
    as_typed = _parsed(cells, None, notation)
    words = [cell for cell, number in zip(cells, as_typed, strict=True) if number is None and not is_blank(cell)]
    typed = [each[1] for each in as_typed if each and each[1]]
    is_text = filled and len(filled) - len(words) <= sum(not says_no_value(word) for word in words)
    if is_text or _are_compound_numbers(set(typed)):
        return Guess(title, title, raw=cells, **_as_levels(cells))
    name, headed = name_and_unit(title)
    unit = headed or unit_below or next(iter(typed), None)
    parsed = _parsed(cells, unit, notation) if typed else as_typed
    return Guess(
        title,
        name,
        unit,
        raw=cells,
        values=[each and each[0].value for each in parsed],
        has_qualifiers=any(each[0].bound or each[0].error for each in parsed if each),
        **_as_numbers([each[0].value for each in parsed if each], has_unit=bool(unit)),
    )


def _are_compound_numbers(units: set[str]) -> bool:
    """The letters of 1a, 1c and 2d pass for units one by one, but not together."""
    if not units or not all(len(unit) == 1 and unit.isalpha() and unit.islower() for unit in units):
        return False
    return not any(units <= set(alike) for alike in ("shd", "g", "l", "m"))


def name_and_unit(title: str) -> tuple[str, str | None]:
    """The unit in brackets, so that the A of "Impurity A (%)" is part of the name. Or else the longest unit."""
    ways = list(splits(title))
    for split in ways if title.endswith(tuple(")]}")) else ():
        if split.bracketed and not split.name.endswith("/") and (unit := unit_among(split.rest)):
            return split.name, from_snake_case(unit)
    with_unit = [] if is_unit(title) else [split for split in ways if split.has_unit or _is_symbol(split)]
    if not with_unit:
        return title, None
    split = with_unit[-1]
    return split.name, canonical(split.rest) if _is_symbol(split) else from_snake_case(split.rest)


def _is_symbol(split: Split) -> bool:
    """The C of temperature_C is a unit, and that of fraction_C is not."""
    return split.rest in SYMBOLS and SYMBOLS[split.rest].search(words_of(split.name)) is not None


def _parsed(cells: list[object], unit: str | None, notation: NumberNotation) -> list[tuple[Cell, str | None] | None]:
    def parse(cell: object) -> tuple[Cell, str | None] | None:
        try:
            return None if is_blank(cell) else parse_cell(cell, unit, notation)
        except HitlboError:
            return None

    by_text = {text: parse(text) for text in {cell for cell in cells if type(cell) is str}}
    return [by_text[cell] if type(cell) is str else parse(cell) for cell in cells]


def _as_numbers(numbers: list[float], *, has_unit: bool) -> dict[str, Any]:
    values = sorted(set(numbers))
    ends = {"low": values[0], "high": values[-1]} if values else {}
    if len(values) < 2:
        return ends
    if len(values) <= min(_MOST_DISCRETE_VALUES, len(numbers) / 2):
        return ends | {"kind": "discrete", "levels": values}
    is_count = not has_unit and all(value.is_integer() for value in values)
    return ends | {"kind": "integer" if is_count else "continuous"}


def _as_levels(cells: list[object]) -> dict[str, Any]:
    """PEG 400 and peg400 are one level, under its commonest spelling. Co and CO stay apart, and so do structures."""
    texts = [as_text(c).strip() if isinstance(c, str | bool | int | float) and not is_blank(c) else "" for c in cells]
    spellings: dict[str, Counter[str]] = {}
    for text, count in Counter(filter(None, texts)).items():
        if not (text.startswith("#") and says_no_value(text)):
            is_exact = len(text) <= 2 or is_structure(text)
            spellings.setdefault(text if is_exact else squeezed(text), Counter())[text] += count
    level_of = {text: _tidy(counts.most_common(1)[0][0]) for counts in spellings.values() for text in counts}
    values = [level_of.get(text) for text in texts]
    counts = Counter(filter(None, values))
    if not 0 < len(counts) <= MAX_LEVELS:
        return {"values": values}
    kind = "categorical" if len(counts) > 1 else "ignore"
    return {"kind": kind, "levels": list(counts), "values": values, "reason": _misspelling(counts)}


def _tidy(level: str) -> str:
    """Without full-width letters, or a full stop after a single word. `tell` reads the cells as this level."""
    level = re.sub("[\uff01-\uff5e]+", lambda wide: plain_text(wide[0]), level)
    return level[:-1] if re.fullmatch(r"[^\s.]{3,}\.", level) else level


_ATOM = r"(?:\[[^\[\]\s]+\]|Br|Cl|[BCNOPSFIbcnops])"
_SMILES = re.compile(rf"{_ATOM}(?:{_ATOM}|[-=#/\\.()0-9%])*")


def is_structure(text: str) -> bool:
    """Whether it is spelt as an organic SMILES is, and too long to be an abbreviation. In BOC2O a ring never closes."""
    if len(text) <= 4 or not _SMILES.fullmatch(text):
        return False
    outside = re.sub(r"\[.*?\]", "", text)
    return "c" in outside.lower() and all(outside.count(digit) % 2 == 0 for digit in "123456789")


def _misspelling(counts: Counter[str]) -> str | None:
    usual = [level for level, count in counts.items() if count > 1] if len(counts) <= _MOST_COMPARED else []
    for rare in (level for level, count in counts.items() if count == 1):
        if meant := respelling(rare, usual):
            return f"{rare} comes once, and may be {meant}"
    return None
