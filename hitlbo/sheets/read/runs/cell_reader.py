"""Each cell of a table to a value of the campaign's."""

import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from hitlbo.errors import HitlboError
from hitlbo.problem import Categorical, Context, Definition, Discrete, Integer, Numeric
from hitlbo.problem.values import same, show, within
from hitlbo.sheets.cells.numbers import (
    BOUNDS,
    UNKNOWN_NOTATION,
    Cell,
    looks_numeric,
    notation_of,
    parse_cell,
    plain_number,
)
from hitlbo.sheets.cells.text import Percent, as_text, check_calculated, plain_text, quoted, says_no_value
from hitlbo.sheets.cells.units import is_unit
from hitlbo.sheets.cells.vocabulary import Vocabulary
from hitlbo.sheets.read.grids.grid import Line
from hitlbo.sheets.read.runs.columns import Column
from hitlbo.sheets.read.runs.headings import states_unit
from hitlbo.sheets.read.runs.table import Row

_STATUSES = {status: status for status in ("pending", "partial", "done", "failed", "infeasible", "excluded")} | {
    "cancelled": "cancelled",
    "canceled": "cancelled",
    "fail": "failed",
    "ok": "done",
    "complete": "done",
    "completed": "done",
}
_WHOLE = re.compile(r"(0|[1-9][0-9]{0,14})([.,]0{1,2})?")
_CODE = re.compile(r"0[0-9].*|[0-9]{16,}|[0-9]+[eE][0-9]+")
_SINGLE_PRECISION = 1e-7


class CellReader:
    """Puts the cells of one table into rows. Each method refuses a cell with a HitlboError that gives the cause."""

    def __init__(
        self,
        definition: Definition,
        source_of: Callable[[int], str | None],
        retired: Mapping[str, Collection[Any]],
        aliases: Mapping[str, str | None],
    ) -> None:
        self.definition = definition
        self._notation = UNKNOWN_NOTATION
        self._percent_columns: set[int] = set()
        self.warnings: list[str] = []
        self._source_of = source_of
        self._retired = retired
        sources = {name: name for name in (*definition.source, *retired.get("source", ()))}
        renamed = {old: new for old, new in aliases.items() if new is not None and new in sources}
        self._meanings = {"status": _STATUSES, "source": renamed | sources}
        self._vocabularies: dict[str, Vocabulary] = {}
        self._units_typed: dict[tuple[str, str | None], str] = {}

    def survey(self, lines: Sequence[Line], numeric: Collection[int], ignored: Collection[int]) -> None:
        """Learn how a table writes its numbers: from the columns read or, if those do not show it, from the others."""
        for positions in (numeric, ignored):
            if not self._notation.decimal_marks:
                self._notation = notation_of(line.at(position) for line in lines for position in positions)
        self._percent_columns = {
            position for position in numeric if any(isinstance(line.at(position), Percent) for line in lines)
        }

    def read(self, row: Row, column: Column, raw: object) -> None:
        """Enter a cell that is not blank. A row's details come first, then its readings, then their errors."""
        role, name = column.field
        check_calculated(raw)
        if role == "detail":
            setattr(row, name, self._detail(name, raw))
        elif role == "carried":
            row.labels[name] = raw if isinstance(raw, int | float) else as_text(raw)
        elif says_no_value(raw) and not self.is_level(column, raw):
            self._leave_blank(row, column, raw)
        elif role == "condition":
            row.conditions[name] = self._condition(column, raw)
        elif role == "reading":
            row.readings[name] = self._reading(row, column, raw)
        elif role == "error" and name not in row.readings:
            self.warnings.append(
                f"{row.where.capitalize()}, {column.title}: ignored, as the row has no {name}. Give both together."
            )
        else:
            row.readings[name] = self._qualified(row, column, raw)

    def is_level(self, column: Column, raw: object) -> bool:
        """Whether the cell names one of the column's levels, however much it looks like something else."""
        role, name = column.field
        is_categorical = role == "condition" and isinstance(self.definition.parameter[name], Categorical)
        return is_categorical and self._vocabulary(name).find(raw) is not None

    def _leave_blank(self, row: Row, column: Column, raw: object) -> None:
        row.unread |= column.field.role == "reading"
        advice = ""
        if column.field.role == "reading" and re.fullmatch(r"n\W*d\W*", as_text(raw).strip().lower()):
            advice = " If it means not detected, give the detection limit as a bound, such as <0.5."
        self.warnings.append(f"{row.where.capitalize()}, {column.title}: {quoted(raw)} was read as blank.{advice}")

    def _vocabulary(self, name: str) -> Vocabulary:
        if name not in self._vocabularies:
            parameter = self.definition.parameter.get(name)
            levels = parameter.levels if isinstance(parameter, Categorical) else ()
            self._vocabularies[name] = Vocabulary(self._meanings.get(name) or (*levels, *self._retired.get(name, ())))
        return self._vocabularies[name]

    def _detail(self, name: str, raw: object) -> int | str:
        text = as_text(raw)
        if name == "id":
            whole = _WHOLE.fullmatch(plain_text(text))
            return int(whole[1]) if whole else text.strip()
        if name not in self._meanings:
            return text if name == "note" else text.strip()
        try:
            word = self._vocabulary(name).resolve(raw, f"a {name} of this campaign")
        except HitlboError as error:
            raise HitlboError(f"{error} If the column means something else, give it another heading.") from None
        return self._meanings[name][word]

    def _condition(self, column: Column, raw: object) -> Any:
        parameter = self.definition.parameter[column.field.name]
        if isinstance(parameter, Categorical):
            return self._vocabulary(parameter.name).resolve(raw, f"a level of {parameter.name}")
        if isinstance(parameter, Context):
            return self._context(parameter, column, raw)
        cell = self._number(column, raw, parameter.unit, parameter.high)
        return _as_declared(parameter, plain_number(cell, raw))

    def _context(self, context: Context, column: Column, raw: object) -> float | str:
        """Without a unit, "007" and "12 A" are the names of lots."""
        text = as_text(raw).strip()
        is_code = isinstance(raw, str) and (_CODE.fullmatch(text) or not text.rstrip("% ")[-1:].isdigit())
        if not context.unit and (is_code or not looks_numeric(raw)):
            return text
        if context.unit and isinstance(raw, str) and not any(map(str.isdigit, text)):
            return text
        value = plain_number(self._number(column, raw, context.unit, None), raw)
        return int(value) if value.is_integer() and abs(value) < 2**53 else value

    def _source(self, row: Row) -> str:
        issued = self._source_of(row.id) if isinstance(row.id, int) else None
        return row.source or issued or self.definition.primary.name

    def _measured(self, row: Row, column: Column, raw: object) -> Cell:
        name, source = column.field.name, self._source(row)
        valid = self.definition.valid_of(name, source)
        return self._number(column, raw, self.definition.unit_of(name, source), valid and valid[1], source)

    def _reading(self, row: Row, column: Column, raw: object) -> Cell:
        cell = self._measured(row, column, raw)
        valid = self.definition.valid_of(column.field.name, self._source(row))
        if valid and not within(cell.value, *valid):
            low, high = (show(end) if end is not None else None for end in valid)
            span = f"{low} to {high}" if low and high else f"at least {low}" if low else f"at most {high}"
            raise HitlboError(f"{quoted(raw)} is outside the valid range, {span}. Correct it, or widen valid=.")
        return cell

    def _qualified(self, row: Row, column: Column, raw: object) -> Cell:
        """The row's reading, with the error or the bound that stands in a column of its own."""
        role, name = column.field
        if name not in row.readings:
            raise HitlboError(f"{quoted(raw)} has no {name} beside it. Give the value too, or clear this cell.")
        cell = row.readings[name]
        if role == "bound":
            bound = BOUNDS.get(plain_text(as_text(raw)))
            if bound is None or cell.bound not in (None, bound):
                raise HitlboError(f"{quoted(raw)} must be < or >, and agree with any sign in the {name} cell.")
            return cell._replace(bound=bound)
        error = plain_number(self._measured(row, column, raw.lstrip("± ") if isinstance(raw, str) else raw), raw)
        if error < 0 or cell.error not in (None, error):
            raise HitlboError(f"{quoted(raw)} must be zero or more, and agree with any ± in the {name} cell.")
        return cell._replace(error=error)

    def _number(
        self, column: Column, raw: object, unit: str | None, highest: float | None, source: str | None = None
    ) -> Cell:
        """With no declared unit, the heading or else the first cell that gives one sets it for the column."""
        if unit and (wrong := [stated for stated in column.stated if not states_unit(stated, unit)]):
            raise HitlboError(
                f"{quoted(raw)} is under the unit {wrong[0]}, but source {source!r} reads in {unit}. "
                f"Give the value in {unit}, and take the unit out of the heading."
            )
        key = (column.field.name, source)
        known = unit or next(filter(is_unit, column.stated), None)
        cell, typed = parse_cell(raw, known or self._units_typed.get(key), self._notation)
        among_percents = column.position in self._percent_columns and "%" in (known or "")
        if among_percents and not typed and not cell.bound and 0 < cell.value <= 1:
            raise HitlboError(
                f"{quoted(raw)} is among percentage cells, and may mean {show(cell.value)}% or "
                f"{show(cell.value * 100)}%. Type it with a % sign."
            )
        if not typed or known:
            return cell
        if typed == "%" and highest is not None and 0 < highest <= 1:
            raise HitlboError(
                f"{quoted(raw)} is a percentage, but {key[0]} has no unit and goes up to {show(highest)}. "
                f"Give a plain number: {show(cell.value / 100)} if it is a fraction."
            )
        if key not in self._units_typed and (typed != "%" or isinstance(raw, Percent)):
            self.warnings.append(f"{key[0]} has no declared unit, so {quoted(raw)} was read as {show(cell.value)}.")
        self._units_typed[key] = typed
        return cell


def _as_declared(parameter: Numeric, value: float) -> float:
    """The number as an int where the parameter holds ints, and as the listed value that a sheet has rounded."""
    if isinstance(parameter, Integer):
        if not value.is_integer():
            raise HitlboError(
                f"{show(value)} is not a whole number. Correct it, or revise {parameter.name} to Continuous."
            )
        return int(value)
    if isinstance(parameter, Discrete):
        above = bisect_left(parameter.values, value)
        nearest = min(parameter.values[max(above - 1, 0) : above + 1], key=lambda listed: abs(listed - value))
        if same(value, nearest, _SINGLE_PRECISION):
            return nearest
        return int(value) if isinstance(nearest, int) and value.is_integer() else value
    return value
