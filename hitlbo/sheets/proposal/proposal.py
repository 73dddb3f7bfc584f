"""A first guess at a campaign's parameters and objectives, from a table of old runs."""

from collections import Counter
from dataclasses import replace
from typing import Any

import pandas as pd

from hitlbo.errors import warn
from hitlbo.problem.names import listing
from hitlbo.sheets.cells.numbers import NumberNotation, notation_of
from hitlbo.sheets.cells.text import as_text, is_blank, quoted, says_no_value
from hitlbo.sheets.proposal.finding import find_table
from hitlbo.sheets.proposal.guess import Guess, read_column
from hitlbo.sheets.proposal.mending import decimal_doubts
from hitlbo.sheets.proposal.roles import assign_roles
from hitlbo.sheets.read.tables.blocks import Block
from hitlbo.sheets.read.tables.headers import own_heading

_COLUMNS = ["column", "name", "unit", "kind", "low", "high", "levels", "role", "goal", "reason"]
_COLUMNS += ["sure", "describes", "mixture", "total"]


def propose(table: Any, *, sheet: str | int | None = None, decimal: str | None = None) -> pd.DataFrame:
    """Suggest how to declare each column of a DataFrame, or of a CSV, TSV or xlsx file.

    Gives one row per column: `column` as headed, `name`, `unit`, `kind` ("continuous", "integer", "discrete",
    "categorical", "grade" or "ignore"), `low`, `high` and `levels`, which for a grade are worst first. Its `role` is
    guessed from its heading, its values and its place: "setting", "result" with a `goal`, "measured" with none,
    "describes" the setting named under `describes`, "context", "note", "label", hitlbo's "own", or "ignore". `reason`
    says why, and `sure` is False where only you can tell. Settings that always add up to one `total` list each other
    under `mixture`. `sheet` and `decimal` are as in `tell`.
    """
    block = table if isinstance(table, Block) else find_table(table, sheet)
    guesses = guess_columns(block, decimal)
    for doubt in [] if decimal else decimal_doubts(block):
        warn(doubt)
    for guess in (guess for guess in guesses if guess.role in ("setting", "result")):
        if words := [quoted(text) for text in guess.unread if not says_no_value(text)]:
            warn(f"The range of {guess.name} leaves out what is not a number: {listing(words, 5)}.")
    shown = (replace(guess, levels=guess.grades) if guess.kind == "grade" else guess for guess in guesses)
    rows = [[getattr(guess, name) for name in _COLUMNS] for guess in shown]
    return pd.DataFrame(rows, columns=_COLUMNS, dtype=object).astype({"low": float, "high": float, "sure": bool})


def guess_columns(block: Block, decimal: str | None = None) -> list[Guess]:
    guesses = read_columns(block, decimal)
    assign_roles(guesses)
    return guesses


def read_columns(block: Block, decimal: str | None = None) -> list[Guess]:
    """Each column by itself, under a name that no other has."""
    notation = NumberNotation.declared(decimal)
    if not notation.decimal_marks:
        notation = notation_of(cell for line in block.lines for cell in line.cells)
    guesses = [
        read_column(as_text(title).strip(), block.units.get(at), [line.at(at) for line in block.lines], notation)
        for at, title in enumerate(block.titles)
        if not is_blank(own_heading(title))
    ]
    counts = Counter(guess.name.casefold() for guess in guesses)
    for guess in guesses:
        if counts[guess.name.casefold()] > 1:
            guess.name = guess.column
    return guesses
