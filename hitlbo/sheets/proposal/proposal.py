"""A first guess at a campaign's parameters and objectives, from a table of old runs."""

from collections import Counter
from typing import Any

import pandas as pd

from hitlbo.errors import HitlboError
from hitlbo.limits import MAX_LEVELS
from hitlbo.problem.units import from_snake_case, is_unit
from hitlbo.sheets.cells.numbers import Cell, Notation, notation_of, parse_cell
from hitlbo.sheets.cells.text import as_text, is_blank, says_no_value
from hitlbo.sheets.cells.titles import splits
from hitlbo.sheets.cells.vocabulary import letters_of
from hitlbo.sheets.proposal.finding import find_table
from hitlbo.sheets.proposal.roles import Guess, assign_roles
from hitlbo.sheets.read.tables.blocks import Block
from hitlbo.sheets.read.tables.headers import own_heading

_COLUMNS = ["column", "name", "unit", "kind", "low", "high", "levels", "role", "goal", "reason"]
_MOST_DISCRETE_VALUES = 6
_MOST_UNREPEATED_LEVELS = 8
_LONGEST_LEVEL = 60


def propose(table: Any, *, sheet: str | int | None = None, decimal: str | None = None) -> pd.DataFrame:
    """Suggest how to declare each column of a DataFrame, or of a CSV, TSV or xlsx file.

    Gives one row per column: `column` as headed, `name`, `unit`, `kind` ("continuous", "integer", "discrete",
    "categorical" or "ignore"), `low`, `high` and `levels`. Its `role` is guessed from its heading and its place:
    "setting", "result" with a `goal`, "context", "note", "label", hitlbo's "own", or "ignore". `reason` says why it
    is not a setting. `sheet` and `decimal` are as in `tell`.
    """
    notation = Notation.declared(decimal)
    block = table if isinstance(table, Block) else find_table(table, sheet)
    if not notation.decimal_marks:
        notation = notation_of(cell for line in block.lines for cell in line.cells)
    guesses = [
        _guess(as_text(title).strip(), block.units.get(at), [line.at(at) for line in block.lines], notation)
        for at, title in enumerate(block.titles)
        if not is_blank(own_heading(title))
    ]
    counts = Counter(guess.name.casefold() for guess in guesses)
    assign_roles(guesses)
    for guess in guesses:
        if counts[guess.name.casefold()] > 1 and guess.role != "own":
            guess.name = guess.column
    rows = [[getattr(guess, name) for name in _COLUMNS] for guess in guesses]
    return pd.DataFrame(rows, columns=_COLUMNS, dtype=object).astype({"low": float, "high": float})


def _guess(title: str, unit_below: str | None, cells: list[object], notation: Notation) -> Guess:
    filled = [cell for cell in cells if not is_blank(cell)]
    by_text = {text: _number(text, notation) for text in {cell for cell in filled if type(cell) is str}}
    parsed = [by_text[cell] if type(cell) is str else _number(cell, notation) for cell in filled]
    numbers, typed_units = [each[0].value for each in parsed if each], [each[1] for each in parsed if each]
    words = Counter(as_text(cell) for cell, number in zip(filled, parsed, strict=True) if number is None)
    if filled and len(numbers) <= sum(count for word, count in words.items() if not says_no_value(word)):
        return Guess(title, title, cells=filled, **_as_levels(filled))
    name, unit = title, unit_below or next(filter(None, typed_units), None)
    if with_unit := [] if is_unit(title) else [split for split in splits(title) if split.has_unit]:
        # The longest unit, as in "Conc /mg/mL". But the A of "Impurity A (%)" belongs to the name.
        split = next((each for each in with_unit if each.bracketed and not each.name.endswith("/")), with_unit[-1])
        name, unit = split.name, from_snake_case(split.rest)
    return Guess(title, name, unit, cells=filled, **(_as_numbers(numbers, has_unit=bool(unit)) if numbers else {}))


def _number(cell: object, notation: Notation) -> tuple[Cell, str | None] | None:
    try:
        return parse_cell(cell, None, notation)
    except HitlboError:
        return None


def _as_numbers(numbers: list[float], *, has_unit: bool) -> dict[str, Any]:
    values = sorted(set(numbers))
    ends = {"low": values[0], "high": values[-1]}
    start = numbers[0]
    counts_on = numbers == [start + step for step in range(len(numbers))]
    counts_rows = counts_on and not has_unit and len(numbers) > (2 if start == 1 else 4) and not 1 < start < 100
    if len(values) == 1 or counts_rows:
        return ends
    if len(values) <= min(_MOST_DISCRETE_VALUES, len(numbers) / 2):
        return ends | {"kind": "discrete", "levels": values}
    is_count = not has_unit and all(value.is_integer() for value in values)
    return ends | {"kind": "integer" if is_count else "continuous"}


def _as_levels(cells: list[object]) -> dict[str, Any]:
    """Spellings such as dmf and DMF are one level, under the commonest. Symbols as short as Co and CO stay apart."""
    texts = [as_text(cell).strip() for cell in cells if isinstance(cell, str | bool | int | float)]
    spellings: dict[str, Counter[str]] = {}
    for text, count in Counter(texts).items():
        if not (text.startswith("#") and says_no_value(text)):
            spellings.setdefault(letters_of(text) if len(text) > 2 else text, Counter())[text] += count
    levels = [counts.most_common(1)[0][0] for counts in spellings.values()]
    names_rows = len(levels) == len(texts) > _MOST_UNREPEATED_LEVELS
    if len(levels) > MAX_LEVELS or not levels:
        return {}
    usable = len(levels) > 1 and not names_rows and max(map(len, levels)) <= _LONGEST_LEVEL
    return {"kind": "categorical" if usable else "ignore", "levels": levels}
