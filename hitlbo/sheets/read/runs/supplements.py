"""What the caller adds to a sheet: the meaning of its spellings in `levels=`, and what it lacks in `fill=`."""

from collections.abc import Mapping
from typing import Any

from hitlbo.errors import HitlboError
from hitlbo.problem import Categorical
from hitlbo.problem.names import offer
from hitlbo.problem.values import scalar
from hitlbo.sheets.cells.text import as_text, is_blank
from hitlbo.sheets.cells.vocabulary import Vocabulary
from hitlbo.sheets.read.runs.cell_reader import CellReader
from hitlbo.sheets.read.runs.columns import Column
from hitlbo.sheets.read.runs.headings import Field, Headings
from hitlbo.sheets.read.runs.table import Row

_LEVELS_EXAMPLE = "{'solvent': {'DMSO (4)': 'DMSO'}}"
_FILLED_DETAILS = ("batch", "source", "plate", "note")


class Spellings:
    """Cells to be read as something else, such as "DMSO (4)" as a level or "rt" as 22."""

    def __init__(self, levels: Any, headings: Headings, reader: CellReader) -> None:
        self._reader = reader
        self._meanings: dict[Field, tuple[Mapping[Any, Any], Vocabulary]] = {}
        for name, spellings in _mapping(levels, "levels=", _LEVELS_EXAMPLE).items():
            column = _column(name, "levels=", headings)
            meanings = _mapping(spellings, "levels=", _LEVELS_EXAMPLE)
            self._meanings[column.field] = meanings, Vocabulary(meanings)
            if isinstance(headings.definition.parameter.get(column.field.name), Categorical):
                for meaning in meanings.values():
                    _enter(Row("levels="), column, meaning, reader)

    def meaning(self, column: Column, raw: object) -> object:
        """A level stands for itself, unless it is listed in exactly its own spelling."""
        if column.field not in self._meanings or is_blank(raw):
            return raw
        meanings, spellings = self._meanings[column.field]
        found = spellings.find(raw)
        if found is None or (as_text(found) != as_text(raw) and self._reader.is_level(column, raw)):
            return raw
        return scalar(meanings[found])


def read_fill(fill: Any, headings: Headings, reader: CellReader) -> Row:
    """The values that every row starts from."""
    row = Row("fill=")
    for name, value in _mapping(fill, "fill=", "{'lot': 'B'}").items():
        column = _column(name, "fill=", headings)
        role, own = column.field
        if role != "condition" and not (role == "detail" and own in _FILLED_DETAILS):
            raise HitlboError(f"fill= cannot give every row the same {own}. It takes parameters, batch and source.")
        _enter(row, column, value, reader)
        if own not in row.conditions and getattr(row, own, None) is None:
            raise HitlboError(f"fill= gives no value for {own}. Give one, or leave the name out.")
    return row


def _mapping(given: Any, argument: str, example: str) -> Mapping[Any, Any]:
    if given is not None and not isinstance(given, Mapping):
        raise HitlboError(f"{argument} must be a dict such as {example}, and {given!r:.80} is none.")
    return given or {}


def _column(name: object, argument: str, headings: Headings) -> Column:
    heading = headings.understand(name)
    if heading is None:
        raise HitlboError(f"{argument} names {name!r}, which the campaign lacks. {offer(name, headings.fields)}")
    return Column(-1, as_text(name), heading.field, (heading.stated,) if heading.stated else ())


def _enter(row: Row, column: Column, value: object, reader: CellReader) -> None:
    try:
        if column.field.role != "derived" and not is_blank(scalar(value)):
            reader.read(row, column, scalar(value))
    except HitlboError as error:
        raise HitlboError(f"In {row.where}, {column.title}: {error.message.statement}") from None
