"""Each cell of a table to a value of the campaign's."""

import re
from bisect import bisect_left
from collections.abc import Collection, Sequence
from typing import Any, get_args

from hitlbo.errors import HitlboError, Message
from hitlbo.problem import Categorical, Context, Discrete, Integer, Numeric
from hitlbo.problem.declarations.grades import spellings_of
from hitlbo.problem.names import listing
from hitlbo.problem.quantities import convert, is_convertible
from hitlbo.problem.runs import Status
from hitlbo.problem.units import is_unit
from hitlbo.problem.values import same, show, within
from hitlbo.sheets.cells.numbers import (
    BOUNDS,
    Cell,
    NumberNotation,
    doubt_about_points,
    looks_numeric,
    notation_of,
    parse_cell,
    plain_number,
    unit_typed,
)
from hitlbo.sheets.cells.text import Percent, as_text, check_calculated, plain_text, quoted, says_no_value, says_not_yet
from hitlbo.sheets.cells.titles import unit_meant
from hitlbo.sheets.cells.vocabulary import Vocabulary
from hitlbo.sheets.cells.wells import read_well
from hitlbo.sheets.read.grids.grid import GridRow
from hitlbo.sheets.read.runs.campaign import Campaign
from hitlbo.sheets.read.runs.columns import Column
from hitlbo.sheets.read.runs.table import Row
from hitlbo.sheets.refusals import located, refusal

_STATUSES = {status: status for status in get_args(Status)} | {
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

    def __init__(self, campaign: Campaign, notation: NumberNotation) -> None:
        self.campaign = campaign
        self.definition = campaign.definition
        self._notation = notation
        self._percent_columns: set[int] = set()
        self.warnings: list[str] = []
        self._units_learned: dict[str, str] = {}
        self._converted: set[tuple[str, str, str]] = set()
        sources = {name: name for name in (*self.definition.source, *campaign.retired.get("source", ()))}
        renamed = {old: new for old, new in campaign.aliases.items() if new is not None and new in sources}
        self._meanings: dict[str, dict[Any, Any]] = {"status": _STATUSES, "source": renamed | sources}
        self._vocabularies: dict[str, Vocabulary] = {}
        self._units_typed: dict[tuple[str, str | None], str] = {}

    def on_trial(self) -> "CellReader":
        """A reader for a first look at the same table, whose warnings count for nothing."""
        return CellReader(self.campaign, self._notation)

    def survey(self, lines: Sequence[GridRow], numeric: Collection[int], ignored: Collection[int]) -> None:
        """Learn how a table writes its numbers: from the columns read or, if those do not show it, from the others."""
        for positions in (numeric, ignored):
            if not self._notation.decimal_marks:
                self._notation = notation_of(line.at(position) for line in lines for position in positions)
        self._percent_columns = {
            position for position in numeric if any(isinstance(line.at(position), Percent) for line in lines)
        }

    def doubt_points(self, lines: Sequence[GridRow], columns: Sequence[Column], separator: str) -> None:
        """Warn of each column whose 1.200 may be thousands."""
        for column in () if self._notation.decimal_marks else columns:
            if doubt := doubt_about_points([line.at(column.position) for line in lines], separator):
                self.warnings.append(located(doubt, f"column {quoted(column.title)}"))

    def read(self, row: Row, column: Column, raw: object) -> None:
        """Enter a cell that is not blank. A row's details come first, then its readings, then their errors."""
        role, name = column.field
        check_calculated(raw)
        if role == "detail":
            setattr(row, name, self._detail(name, raw))
        elif role == "carried":
            row.labels[name] = raw if isinstance(raw, int | float) else as_text(raw)
        elif role == "reading" and says_not_yet(raw) and not self.is_level(column, raw):
            row.untried = True
        elif says_no_value(raw) and not self.is_level(column, raw):
            self._leave_blank(row, column, raw)
        elif role == "condition":
            row.conditions[name] = self._as_recorded(row, column, raw)
        elif role == "reading" and name in self.definition.grades:
            row.readings[name] = self._grade(name, raw)
        elif role == "reading":
            row.readings[name] = self._reading(row, column, raw)
        elif role == "error" and name not in row.readings:
            statement = f"ignored, as the row has no {name}. Give both together."
            self.warnings.append(located(Message(statement, "lone-error-bar"), row.where, column.title))
        else:
            row.readings[name] = self._qualified(row, column, raw)

    def is_level(self, column: Column, raw: object) -> bool:
        """Whether the cell names one of the column's levels, however much it looks like something else."""
        role, name = column.field
        is_categorical = role == "condition" and isinstance(self.definition.parameter[name], Categorical)
        return (is_categorical or name in self.definition.grades) and self._vocabulary(name).find(raw) is not None

    def _leave_blank(self, row: Row, column: Column, raw: object) -> None:
        if column.field.name in self.definition.requirements:
            return  # A dash is how people write that an optional parameter does not apply.
        row.unread |= column.field.role == "reading"
        advice = ""
        is_number = column.field.role == "reading" and column.field.name not in self.definition.grades
        if is_number and re.fullmatch(r"n\W*d\W*", as_text(raw).strip().lower()):
            advice = " If it means not detected, give the detection limit as a bound, such as <0.5."
        message = Message(f"{quoted(raw)} was read as blank.{advice}", "read-as-blank")
        self.warnings.append(located(message, row.where, column.title))

    def _vocabulary(self, name: str) -> Vocabulary:
        if name not in self._vocabularies:
            if isinstance(parameter := self.definition.parameter.get(name), Categorical):
                retired = {level: level for level in self.campaign.retired.get(name, ())}
                present = {level: level for level in parameter.levels}
                self._meanings[name] = retired | dict(self.campaign.former_levels.get(name, {})) | present
            elif grade := self.definition.grades.get(name):
                former = self.campaign.former_levels.get(name, {})
                renamed = {old: new for old, new in former.items() if new in grade.levels}
                self._meanings[name] = spellings_of(grade) | renamed
            self._vocabularies[name] = Vocabulary(self._meanings[name])
        return self._vocabularies[name]

    def _detail(self, name: str, raw: object) -> int | str:
        text = as_text(raw)
        if name == "well":
            return read_well(raw)
        if name == "plate":
            if not (whole := _WHOLE.fullmatch(plain_text(text))):
                raise refusal(f"{quoted(raw)} is not the number of a plate. Count a batch's plates from 1.", "no-plate")
            return int(whole[1])
        if name == "id":
            whole = _WHOLE.fullmatch(plain_text(text))
            return int(whole[1]) if whole else text.strip()
        if name not in ("status", "source"):
            return text if name == "note" else text.strip()
        advice = "If the column means something else, give it another heading."
        return str(self._meaning(name, raw, f"a {name} of this campaign", f"unknown-{name}", advice))

    def _meaning(self, name: str, raw: object, kind: str, cause: str, advice: str) -> Any:
        vocabulary = self._vocabulary(name)
        if self.campaign.earlier and name != "status" and vocabulary.find(raw) is None:
            return as_text(raw).strip()
        return self._meanings[name][vocabulary.resolve(raw, kind, cause, advice, parameter=name)]

    def _as_recorded(self, row: Row, column: Column, raw: object) -> Any:
        """A run's own condition is good, even if a revision has since ruled such values out."""
        try:
            return self._condition(column, raw)
        except HitlboError:
            planned = self.campaign.conditions_of(row.id) if isinstance(row.id, int) else None
            held = (planned or {}).get(column.field.name)
            if held is None or not self._shows(raw, held):
                raise
            return held

    def _shows(self, raw: object, held: Any) -> bool:
        if isinstance(held, str | bool) or not looks_numeric(raw):
            return Vocabulary([held]).find(raw) is not None
        return same(parse_cell(raw, None, self._notation)[0].value, held)

    def _condition(self, column: Column, raw: object) -> Any:
        parameter = self.definition.parameter[column.field.name]
        if isinstance(parameter, Categorical):
            name = parameter.name
            advice = f"If it is another spelling of one, pass levels={{{name!r}: {{{quoted(raw)}: ...}}}}."
            return self._meaning(name, raw, f"a level of {name}", "unknown-level", advice)
        if isinstance(parameter, Context):
            return self._context(parameter, column, raw)
        cell = self._number(column, raw, parameter.unit, parameter.high)
        value = plain_number(cell, raw)
        return value if self.campaign.earlier and not value.is_integer() else _as_declared(parameter, value)

    def _grade(self, name: str, raw: object) -> Cell:
        levels, word = self.definition.grades[name].levels, self._vocabulary(name).find(raw)
        if word is None:
            statement = (
                f"{quoted(raw)} is not a grade of {name}. Choose from {listing(map(repr, levels), len(levels))}."
            )
            advice = f"If it is another word for one, pass levels={{{name!r}: {{{quoted(raw)}: ...}}}}."
            raise refusal(statement, "unknown-grade", advice, typed=as_text(raw), parameter=name)
        level = self._meanings[name][word]
        return Cell(float(levels.index(level)), level=level)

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
        return row.source or self.campaign.source_of(row) or self.definition.primary.name

    def _measured(self, row: Row, column: Column, raw: object) -> Cell:
        name, source = column.field.name, self._source(row)
        if self.campaign.earlier:
            return self._number(column, raw, self._unit_to_learn_in(column, raw), None)
        valid = self.definition.valid_of(name, source)
        return self._number(column, raw, self.definition.unit_of(name, source), valid and valid[1], source)

    def _unit_to_learn_in(self, column: Column, raw: object) -> str | None:
        """Another campaign's result is converted if it can be. Any other unit is its own affair, if it keeps to one."""
        name = column.field.name
        ours = self.definition.unit_of(name, self.definition.primary.name)
        theirs = next(filter(is_unit, column.stated), None) or (unit_typed(raw) if isinstance(raw, str) else None)
        if theirs and name not in self._units_learned:
            self._units_learned[name] = ours if ours and is_convertible(theirs, ours) else theirs
        return self._units_learned.get(name)

    def _reading(self, row: Row, column: Column, raw: object) -> Cell:
        cell = self._measured(row, column, raw)
        valid = self.definition.valid_of(column.field.name, self._source(row))
        held = self.campaign.readings_of(row.id).get(column.field.name) if isinstance(row.id, int) else None
        is_exempt = self.campaign.earlier or (held is not None and same(cell.value, held.value))
        if valid and not is_exempt and not within(cell.value, *valid):
            low, high = (show(end) if end is not None else None for end in valid)
            span = f"{low} to {high}" if low and high else f"at least {low}" if low else f"at most {high}"
            statement = f"{quoted(raw)} is outside the valid range, {span}."
            raise refusal(statement, "outside-valid", "Correct it, or widen valid=.", objective=column.field.name)
        return cell

    def _qualified(self, row: Row, column: Column, raw: object) -> Cell:
        """The row's reading, with the error or the bound that stands in a column of its own."""
        role, name = column.field
        if name not in row.readings:
            raise refusal(f"{quoted(raw)} has no {name} beside it. Give the value too, or clear it.", "bad-bound")
        cell = row.readings[name]
        if role == "bound":
            bound = BOUNDS.get(plain_text(as_text(raw)))
            if bound is None or cell.bound not in (None, bound):
                raise refusal(f"{quoted(raw)} must be < or >, and agree with any sign in the {name} cell.", "bad-bound")
            return cell._replace(bound=bound)
        error = plain_number(self._measured(row, column, raw.lstrip("± ") if isinstance(raw, str) else raw), raw)
        if error < 0 or cell.error not in (None, error):
            statement = f"{quoted(raw)} must be zero or more, and agree with any ± in the {name} cell."
            raise refusal(statement, "bad-error-bar")
        return cell._replace(error=error)

    def _unit_headed(self, column: Column, raw: object, unit: str | None, source: str | None) -> str | None:
        """The unit that the heading, and the row under it, give the column's bare numbers."""
        is_lenient = not unit or (self.campaign.earlier and column.field.role != "condition")
        stated = list(filter(is_unit, column.stated)) if is_lenient else column.stated
        meant = [unit_meant(text, unit) if unit else text for text in stated]
        if None in meant:
            raise refusal(
                f"{quoted(raw)} is under the unit {stated[meant.index(None)]}, but "
                f"{f'source {source!r} reads' if source else f'{column.field.name} is'} in {unit}. "
                f"Give the value in {unit}, and take the unit out of the heading.",
                "other-unit",
            )
        if len(meant) > 1 and is_convertible(*meant[:2]):
            raise refusal(f"the column is headed both {stated[0]} and {stated[1]}. Keep the right one.", "other-unit")
        return next(iter(meant), None)

    def _say_converted(self, column: Column, raw: object, cell: Cell, given: str, wanted: str) -> None:
        if (column.title, given, wanted) not in self._converted:
            self._converted.add((column.title, given, wanted))
            example = f"{quoted(raw)} is {show(cell.value)} {wanted}"
            statement = f"{quoted(column.title)} was converted from {given} to {wanted}: {example}."
            self.warnings.append(Message(statement, "converted"))

    def _number(
        self, column: Column, raw: object, unit: str | None, highest: float | None, source: str | None = None
    ) -> Cell:
        """With no declared unit, the heading or else the first cell that gives one sets it for the column."""
        key = (column.field.name, source)
        headed = self._unit_headed(column, raw, unit, source)
        known = unit or headed
        wanted = known or self._units_typed.get(key)
        cell, typed = parse_cell(raw, wanted, self._notation, headed)
        if wanted and (given := typed or headed) and is_convertible(given, wanted):
            if column.field.role == "error":
                cell = Cell(convert(parse_cell(raw, given, self._notation)[0].value, given, wanted, is_difference=True))
            self._say_converted(column, raw, cell, given, wanted)
        among_percents = column.position in self._percent_columns and "%" in (known or "")
        if among_percents and not typed and not cell.bound and 0 < cell.value <= 1:
            raise refusal(
                f"{quoted(raw)} is among percentage cells, and may mean {show(cell.value)}% or "
                f"{show(cell.value * 100)}%. Type it with a % sign.",
                "ambiguous-percent",
            )
        if not typed or known:
            return cell
        if typed == "%" and highest is not None and 0 < highest <= 1:
            raise refusal(
                f"{quoted(raw)} is a percentage, but {key[0]} has no unit and goes up to {show(highest)}. "
                f"Give a plain number: {show(cell.value / 100)} if it is a fraction.",
                "ambiguous-percent",
            )
        if key not in self._units_typed and (typed != "%" or isinstance(raw, Percent)):
            self.warnings.append(f"{key[0]} has no declared unit, so {quoted(raw)} was read as {show(cell.value)}.")
        self._units_typed.setdefault(key, typed)
        return cell


def _as_declared(parameter: Numeric, value: float) -> float:
    """The number as an int where the parameter holds ints, and as the listed value that a sheet has rounded."""
    if isinstance(parameter, Integer):
        if not value.is_integer():
            advice = f"Correct it, or revise {parameter.name} to Continuous."
            raise refusal(f"{show(value)} is not a whole number.", "not-whole", advice, parameter=parameter.name)
        return int(value)
    if isinstance(parameter, Discrete):
        above = bisect_left(parameter.values, value)
        nearest = min(parameter.values[max(above - 1, 0) : above + 1], key=lambda listed: abs(listed - value))
        if same(value, nearest, _SINGLE_PRECISION):
            return nearest
        return int(value) if isinstance(nearest, int) and value.is_integer() else value
    return value
