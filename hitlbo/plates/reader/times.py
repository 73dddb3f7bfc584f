"""The time of a reading, as readers write it."""

import datetime
import re

from hitlbo.errors import HitlboError
from hitlbo.plates.reader.readouts import Time, text_of
from hitlbo.sheets.cells.numbers import UNKNOWN_NOTATION, NumberNotation, parse_cell

_MINUTES_IN = {"ms": 1 / 60_000, "s": 1 / 60, "m": 1, "h": 60, "d": 1440}
_UNIT = r"ms|s(?:ec(?:ond)?s?)?|min(?:ute)?s?|h(?:rs?|ours?)?|d(?:ays?)?"
_NUMBER = r"\d+(?:[.,]\d+)?"
_PART = re.compile(rf"({_NUMBER}) ?({_UNIT})\b")
_SPELT = rf"(?:{_NUMBER} ?(?:{_UNIT})\b ?)+"
_CLOCK = re.compile(rf"(?:(\d+)\.)?(?:(\d+):)?(\d+):({_NUMBER})")
_TIME_HEADING = re.compile(r"(?:(?:elapsed|kinetic|avg\.?|average|meas\.?) ?)?time\b.{0,12}", re.I)
_CYCLE_HEADING = re.compile(r"cycle(?: (?:nr|no|number))?\.?|kinetic read", re.I)
# "Cycle 3 (0 h 10 min)", "Raw Data (600) 3 - 0 h 10 min", "Time [s] 600" and "OD 30 min"
_IN_WORDS = (
    re.compile(rf"\b(?:cycle|interval|(?:kinetic )?read|time) ?#?\d* ?\((?P<time>{_SPELT}|\d+:\d\d:\d\d)\)", re.I),
    re.compile(rf"^(?P<heading>time ?[\[(](?:{_UNIT})[\])]):? (?P<time>{_NUMBER})$", re.I),
    re.compile(rf"(?:(?<!\S)\d+ - )?(?<![\w.,:])(?P<time>{_SPELT})$"),
)
# Excel keeps a duration as days since then.
_EXCEL_EPOCH = datetime.datetime(1899, 12, 31)


def heads_times(heading: str) -> bool:
    return bool(_TIME_HEADING.fullmatch(heading))


def heads_cycles(heading: str) -> bool:
    return bool(_CYCLE_HEADING.fullmatch(heading))


def time_in(cell: object, heading: str = "", notation: NumberNotation = UNKNOWN_NOTATION) -> Time | None:
    """A cell that holds a time and nothing else. A bare number is one only under a heading that says so."""
    if isinstance(cell, datetime.datetime) and cell.year <= 1900:
        cell = cell - _EXCEL_EPOCH
    if isinstance(cell, datetime.timedelta):
        return Time(cell.total_seconds() / 60)
    text = text_of(cell).lower()
    if re.fullmatch(_SPELT, text):
        return Time(sum(_number(number) * _minutes_in(unit) for number, unit in _PART.findall(text)))
    if clock := _CLOCK.fullmatch(text):
        days, hours, minutes, seconds = (_number(part or "0") for part in clock.groups())
        value = 1440 * days + 60 * hours + minutes + seconds / 60
        if clock[2] or "m:ss" in heading.lower():
            return Time(value)
        # 1:30 may be a minute and a half, or an hour and a half.
        return Time(60 * value) if "h:mm" in heading.lower() else Time(value, is_minutes=False)
    if (heads_times(heading) or heads_cycles(heading)) and (number := _bare_number(text, notation)) is not None:
        unit = re.search(rf"(?<![a-z])({_UNIT})\b", heading.lower())
        return Time(number * _minutes_in(unit[1])) if unit else Time(number, is_minutes=False)
    return None


def split_time(text: str, *, is_heading: bool) -> tuple[str, Time | None]:
    """The text without the time that it gives. In a banner, a last word such as "100 ms" is a setting."""
    for pattern in _IN_WORDS if is_heading or " - " in text else _IN_WORDS[:-1]:
        if found := pattern.search(text):
            rest = f"{text[: found.start()]} {text[found.end() :]}"
            return " ".join(rest.split()).strip(",:-"), time_in(found["time"], found.groupdict().get("heading", ""))
    return text, None


def in_words(time: Time) -> str:
    return f"{time.value:.4g} min" if time.is_minutes else f"time {time.value:g}"


def _bare_number(text: str, notation: NumberNotation) -> float | None:
    """Where the table shows no decimal mark, a lone comma or point is taken for one."""
    if len(notation.decimal_marks) != 1:
        notation = NumberNotation.declared("," if "," in text and "." not in text else ".")
    try:
        cell, unit = parse_cell(text, None, NumberNotation(notation.decimal_marks, groups_thousands=True))
    except HitlboError:
        return None
    return None if unit or cell.bound else cell.value


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def _minutes_in(unit: str) -> float:
    return _MINUTES_IN[unit if unit == "ms" else unit[0]]
