"""What the caller adds to a sheet: the meaning of its spellings in `levels=`, and what it lacks in `fill=`."""

from collections.abc import Mapping
from typing import Any

from hitlbo.errors import HitlboError
from hitlbo.problem.names import offer
from hitlbo.problem.values import scalar
from hitlbo.sheets.cells.text import as_text, is_blank
from hitlbo.sheets.cells.vocabulary import Vocabulary
from hitlbo.sheets.read.runs.cell_reader import CellReader
from hitlbo.sheets.read.runs.columns import Column
from hitlbo.sheets.read.runs.headings import ColumnField, Headings
from hitlbo.sheets.read.runs.table import Row
from hitlbo.sheets.refusals import located, refusal

_LEVELS_EXAMPLE = "{'solvent': {'DMSO (4)': 'DMSO'}}"
LEAVE_OUT = "(leave the row out)"
"""The meaning of a cell whose whole row is not to be read. The spelling "" stands for a blank cell."""
_FILLED_DETAILS = ("batch", "source", "plate", "note")


class Spellings:
    """Cells to be read as something else, such as "DMSO (4)" as a level or "rt" as 22."""

    def __init__(self, levels: Any, headings: Headings, reader: CellReader) -> None:
        self._reader = reader
        self._meanings: dict[ColumnField, tuple[Mapping[Any, Any], Vocabulary]] = {}
        for name, spellings in _mapping(levels, "levels=", _LEVELS_EXAMPLE).items():
            column = _column(name, "Other spellings are given for", headings)
            before = self._meanings[column.field][0] if column.field in self._meanings else {}
            meanings = {**before, **_mapping(spellings, "levels=", _LEVELS_EXAMPLE)}
            self._meanings[column.field] = meanings, Vocabulary(meanings)
            if column.field.role in ("condition", "reading") and not headings.takes_numbers(column.field):
                for meaning in (meaning for meaning in meanings.values() if not is_left_out(meaning)):
                    _enter(Row("among the other spellings"), column, meaning, reader)

    def meaning(self, column: Column, raw: object) -> object:
        """A level stands for itself, unless it is listed in exactly its own spelling."""
        if column.field not in self._meanings:
            return raw
        meanings, spellings = self._meanings[column.field]
        if is_blank(raw):
            return scalar(meanings.get("", raw))
        found = spellings.find(raw)
        if found is None or (as_text(found) != as_text(raw) and self._reader.is_level(column, raw)):
            return raw
        return scalar(meanings[found])


def is_left_out(meaning: object) -> bool:
    return isinstance(meaning, str) and meaning == LEAVE_OUT


def read_fill(fill: Any, headings: Headings, reader: CellReader) -> Row:
    """The values that every row starts from."""
    row = Row("for every row")
    for name, value in _mapping(fill, "fill=", "{'lot': 'B'}").items():
        column = _column(name, "Every row is given a value of", headings)
        role, own = column.field
        if role != "condition" and not (role == "detail" and own in _FILLED_DETAILS):
            statement = f"Every row cannot be given the same {own}: only a parameter, a batch, a plate or a source."
            raise refusal(statement, "bad-fill")
        _enter(row, column, value, reader)
        if own not in row.conditions and getattr(row, own, None) is None:
            raise refusal(f"The {own} given for every row is blank. Give one, or leave the name out.", "bad-fill")
    return row


def _mapping(given: Any, argument: str, example: str) -> Mapping[Any, Any]:
    if given is not None and not isinstance(given, Mapping):
        raise HitlboError(f"{argument} must be a dict such as {example}, and {given!r:.80} is none.")
    return given or {}


def _column(name: object, opening: str, headings: Headings) -> Column:
    heading = headings.understand(name)
    if heading is None:
        raise refusal(f"{opening} {name!r}, which the campaign lacks. {offer(name, headings.fields)}", "unknown-name")
    return Column(-1, as_text(name), heading.field, (heading.stated,) if heading.stated else ())


def _enter(row: Row, column: Column, value: object, reader: CellReader) -> None:
    try:
        if column.field.role != "derived" and not is_blank(scalar(value)):
            reader.read(row, column, scalar(value))
    except HitlboError as error:
        raise refusal(located(error.message, row.where, column.title).statement, "bad-fill") from None
