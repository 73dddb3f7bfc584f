"""The one parser of typed numbers, for spreadsheet cells and panel fields alike."""

import datetime
import math
import numbers
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal, NamedTuple

from hitlbo.errors import HitlboError, Message, warn
from hitlbo.problem.quantities import convert, is_convertible
from hitlbo.problem.units import is_unit, same_unit
from hitlbo.problem.values import Level, show
from hitlbo.sheets.cells.text import Percent, check_calculated, plain_text, quoted
from hitlbo.sheets.refusals import refusal

Bound = Literal["<", ">"]
BOUNDS: dict[str, Bound] = {"<": "<", "<=": "<", "≤": "<", "⩽": "<", ">": ">", ">=": ">", "≥": ">", "⩾": ">"}


class Cell(NamedTuple):
    """A measurement as typed: 61.5, 61.5 ± 1.2 or <5. The value of a grade is the position of its `level`."""

    value: float
    error: float | None = None
    bound: Bound | None = None
    level: Level | None = None


@dataclass(frozen=True)
class NumberNotation:
    """What a table's unambiguous numbers show about how it writes the others."""

    decimal_marks: frozenset[str] = frozenset()
    groups_thousands: bool = False

    @classmethod
    def declared(cls, decimal: object) -> "NumberNotation":
        """The notation that `decimal=` states. It leaves no number in doubt."""
        if decimal is None:
            return cls()
        if not isinstance(decimal, str) or decimal not in (".", ","):
            raise HitlboError(f'decimal= must be "." or ",", not {decimal!r:.60}.')
        return cls(frozenset(decimal), groups_thousands=True)


UNKNOWN_NOTATION = NumberNotation()

_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺", "0123456789-+")
_NUMBER = re.compile(
    r"(?P<currency>[$€£])? ?(?P<sign>[-+]?) ?"
    r"(?P<digits>[.,]?[0-9]+(?:[.,][0-9]+|[ '][0-9]{3}(?![0-9]))*\.?)"
    r"(?:[eE](?P<exponent>[-+]?[0-9]+)| ?[x×*·] ?10(?:\^(?P<power>[-+]?[0-9]+)|(?P<raised>[⁻⁺]?[⁰¹²³⁴-⁹]+)))?"
    r" ?(?P<unit>.*)"
)
_DIGITS = {
    mark: re.compile(rf"(?P<whole>[1-9][0-9]{{0,2}}(?:[{group} '][0-9]{{3}})+|[0-9]*)(?:[{mark}](?P<part>[0-9]*))?")
    for mark, group in (".,", ",.")
}
_POINT_OR_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}\.[0-9]{3}")
_SECOND_END = re.compile(r"[^0-9]{0,8}?(?:-|to|\.\.) ?-?[0-9]")
_BOUND = re.compile("<=|>=|[<>≤≥⩽⩾]")
_PLUS_MINUS = re.compile(r"±|\+ ?/? ?-")
_BRACKETED = re.compile(r"\(([^()±]*)±([^()]*)\)(.*)")
_DATE = re.compile(
    r"[0-9]{1,4}([-/.])[0-9]{1,2}\1[0-9]{2,4}|[0-9]{1,2}[-. ]+(jan|feb|mar|apr|ma[yi]|ju[nl]|aug|sep|o[ck]t|nov|de[cz])"
)
_LONGEST_NUMBER = 100
# The model squares and sums its values, which must not overflow.
_LARGEST_NUMBER = 1e100


def looks_numeric(raw: object) -> bool:
    """Whether the cell is a number, or text that holds only a number and perhaps a familiar unit."""
    if not isinstance(raw, str):
        return isinstance(raw, numbers.Real | Decimal | Percent) and not isinstance(raw, bool)
    match = _NUMBER.fullmatch(plain_text(raw)[:_LONGEST_NUMBER])
    return match is not None and bool(_readings(match["digits"])) and (not match["unit"] or is_unit(match["unit"]))


def notation_of(cells: Iterable[object]) -> NumberNotation:
    """Learn the decimal mark from the numbers typed as text that can be read in only one way."""
    marks, groups = set(), False
    for text in {cell for cell in cells if isinstance(cell, str) and len(cell) <= _LONGEST_NUMBER}:
        match = _NUMBER.fullmatch(plain_text(text).lstrip("".join(BOUNDS)))
        if match and len(readings := _readings(match["digits"])) == 1:
            (mark,) = readings
            marks.add(mark)
            groups |= ".,".replace(mark, "") in match["digits"]
    return NumberNotation(frozenset(marks), groups)


def doubt_about_points(cells: Sequence[object], separator: str) -> Message | None:
    """A warning for a column in which 1.200 was read as 1.2, in a table that nowhere shows its decimal mark.

    Excel separates by semicolons where it writes decimal commas, and by commas where it does not. Tabs say nothing,
    so there it takes a sign of thousands: a needless last zero, or whole hundreds in the same column.
    """
    matches = [_NUMBER.fullmatch(plain_text(cell[:_LONGEST_NUMBER]).lstrip("".join(BOUNDS))) for cell in _texts(cells)]
    digits = [match["digits"] for match in matches if match]
    doubtful = [text for text in digits if _POINT_OR_THOUSANDS.fullmatch(text)]
    has_sign = any(text.endswith("0") for text in doubtful) or any(len(text) == 3 and text.isdigit() for text in digits)
    if not doubtful or separator in ("", ",") or (separator != ";" and not has_sign):
        return None
    typed = doubtful[0]
    statement = f"{typed!r} is ambiguous. It was read as {float(typed):g}, but may mean {typed.replace('.', '')}."
    return Message(statement, "ambiguous-decimal", 'Say which mark is the decimal one: decimal="." or decimal=",".')


def _texts(cells: Iterable[object]) -> Iterable[str]:
    return dict.fromkeys(cell for cell in cells if isinstance(cell, str))


def parse_number(text: object, *, unit: str | None = None, name: str | None = None) -> float:
    """Read one plain number, such as "12,5" or "80 °C". It warns if it converts. Messages start with `name`."""
    prefix = f"{name}: " if name else ""
    try:
        cell, typed = parse_cell(text, unit)
        value = plain_number(cell, text)
    except HitlboError as error:
        raise HitlboError(error.message.after(prefix)) from None
    if is_convertible(typed, unit):
        warn(Message(f"{prefix}{quoted(text)} was converted to {show(value)} {unit}.", "converted"))
    return value


def unit_typed(text: str) -> str | None:
    """The familiar unit that the text gives with its number, if it does."""
    match = _NUMBER.fullmatch(plain_text(text)[:_LONGEST_NUMBER].lstrip("".join(BOUNDS) + " "))
    return match["unit"] if match and is_unit(match["unit"]) else None


def plain_number(cell: Cell, raw: object) -> float:
    """The value of a cell in which a bound or an error bar makes no sense."""
    if cell.bound or cell.error is not None:
        raise refusal(f"{quoted(raw)} must be one plain number, with no <, > or ±.", "not-a-number", is_range=True)
    return cell.value


def parse_cell(
    raw: object, unit: str | None = None, notation: NumberNotation = UNKNOWN_NOTATION, assumed: str | None = None
) -> tuple[Cell, str | None]:
    """Read a measurement in `unit`, and give the unit that was typed with it. A bare number is in the `assumed` one.

    Another unit is converted, or else refused.
    """
    check_calculated(raw)
    if isinstance(raw, str | Percent):
        return _parse_text(str(raw), unit, notation, assumed)
    if isinstance(raw, datetime.date | datetime.time | datetime.timedelta):
        raise _date_error(raw)
    if not looks_numeric(raw):
        raise refusal(f"{quoted(raw)} is not a number. Give one such as 12.5.", "not-a-number")
    return Cell(_in_unit(_finite(raw), assumed, unit)), None


def _in_unit(value: float, stated: str | None, unit: str | None, *, is_difference: bool = False) -> float:
    return convert(value, stated, unit, is_difference=is_difference) if stated and unit else value


def _finite(number: object) -> float:
    try:
        value = float(number)  # type: ignore[arg-type]
    except (OverflowError, ValueError):
        value = math.inf
    if not math.isfinite(value):
        raise refusal(f"{value} is not a finite number. Give a number, or leave the cell blank.", "not-a-number")
    if abs(value) > _LARGEST_NUMBER:
        statement = f"{value:g} is over the limit of {_LARGEST_NUMBER:g} for a number. Check its exponent."
        raise refusal(statement, "not-a-number")
    return value


def _date_error(raw: object) -> HitlboError:
    return refusal(
        f"{quoted(raw)} is a date or a time, not a number. Excel turns entries such as 1.5 or 1-5 into dates: "
        "set the cell's format to General and type the number again.",
        "date-for-number",
    )


def _parse_text(typed: str, unit: str | None, notation: NumberNotation, assumed: str | None) -> tuple[Cell, str | None]:
    text = plain_text(typed)
    if _DATE.match(text.lower()) and not looks_numeric(text):
        raise _date_error(typed)
    sign = _BOUND.match(text)
    text = _PLUS_MINUS.sub("±", text[sign.end() :] if sign else text)
    if bracketed := _BRACKETED.fullmatch(text):
        text = bracketed.expand(r"\1\3±\2\3")
    parts = [_parse_part(part.strip(), typed, unit, notation) for part in text.split("±", 1)]
    value, stated = parts[0]
    if len(parts) == 1:
        return Cell(_in_unit(value, stated or assumed, unit), None, BOUNDS[sign[0]] if sign else None), stated
    error, error_unit = parts[1]
    if sign or error < 0:
        raise refusal(f"{quoted(typed)} is not a value with an error bar. Write it as in 61.5 ± 1.2.", "bad-error-bar")
    if not unit and is_convertible(error_unit, stated):
        unit = stated
    if error_unit and not unit and not (same_unit(stated, error_unit) if stated else error_unit != "%"):
        statement = f"the error in {quoted(typed)} must be in the unit of the value. Write it as in 61.5 ± 1.2."
        raise refusal(statement, "bad-error-bar")
    stated = stated or error_unit
    error = _in_unit(error, error_unit or stated or assumed, unit, is_difference=True)
    return Cell(_in_unit(value, stated or assumed, unit), error), stated


def _parse_part(text: str, typed: str, unit: str | None, notation: NumberNotation) -> tuple[float, str | None]:
    match = _NUMBER.fullmatch(text) if len(text) <= _LONGEST_NUMBER else None
    readings = _readings(match["digits"]) if match else {}
    stated = match and (match["unit"] or match["currency"])
    expected = bool(stated and unit and (same_unit(stated, unit) or is_convertible(stated, unit)))
    if not match or not readings or (stated and not expected and not is_unit(stated)):
        raise _not_a_number(text, typed, unit)
    if stated and unit and not expected:
        raise refusal(f"{quoted(typed)} is in {stated}, not {unit}. Give the value in {unit}.", "other-unit")
    exponent = match["exponent"] or match["power"] or (match["raised"] or "0").translate(_SUPERSCRIPTS)
    return _finite(f"{match['sign']}{_settle(readings, typed, notation)}e{exponent}"), stated


def _not_a_number(text: str, typed: str, unit: str | None) -> HitlboError:
    match = _NUMBER.fullmatch(text[:_LONGEST_NUMBER].lstrip("~≈ "))
    is_range = bool(match and _SECOND_END.match(match["unit"]))
    hint = "Give one value, not a range." if is_range else "Give one such as 12.5."
    # In 8o and 6l.5 a letter stands for a digit, so what comes before it is not the number.
    if match and _readings(match["digits"]) and not re.search(r"[0-9]|^[-+]|^[oOlI]+$", match["unit"]):
        hint = f"Give the number alone, as in {match['sign']}{match['digits']}."
    statement = f"{quoted(typed)} is not a number{f' in {unit}' if unit else ''}. {hint}"
    return refusal(statement, "not-a-number", typed=typed, is_range=is_range)


def _readings(digits: str) -> dict[str, str]:
    """The digits in Python's spelling, for each decimal mark under which they make sense."""
    matches = {mark: pattern.fullmatch(digits) for mark, pattern in _DIGITS.items()}
    return {
        mark: re.sub("[^0-9]", "", match["whole"]) + (f".{match['part']}" if match["part"] else "")
        for mark, match in matches.items()
        if match
    }


def _settle(readings: dict[str, str], typed: str, notation: NumberNotation) -> str:
    """Choose between the two readings of 1,234 or of 1.234."""
    if len(set(readings.values())) == 1:
        return next(iter(readings.values()))
    has_point = "." in readings["."]
    if notation.decimal_marks == {","}:
        # People who write decimal commas also type decimal points, so only a 1.234,5 elsewhere makes 1.234 thousands.
        if not has_point or notation.groups_thousands:
            return readings[","]
    elif has_point or notation.decimal_marks == {"."}:
        return readings["."]
    whole, fraction = sorted(readings.values(), key=len)
    statement = f"{quoted(typed)} is ambiguous: it may mean {whole} or {fraction}. Write {whole} or {fraction}0."
    advice = 'For a whole table, pass decimal="." or decimal=",".' if notation is not UNKNOWN_NOTATION else ""
    raise refusal(statement, "ambiguous-decimal", advice)
