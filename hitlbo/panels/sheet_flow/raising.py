"""The questions that a sheet's refusals and warnings raise."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from hitlbo.errors import Message
from hitlbo.panels.sheet_flow.questions import Question
from hitlbo.problem import Categorical, Definition, Grade
from hitlbo.problem.names import respelling
from hitlbo.problem.units import same_unit
from hitlbo.report.text import cell, shorten
from hitlbo.sheets import is_blank
from hitlbo.sheets.cells.text import as_text

TAB, DECIMAL, OWN_NAME, NOT_READ = "Workbook tab", "Decimal mark", "my own name for the run", "(nothing to read)"
MARKS = [("Comma: 1.200 is 1200", ","), ("Point: 1,200 is 1200", ".")]
MOST_CELLS = 24
# A word means the same in the next sheet. A blank, or a number that was mistyped, does not.
_SPELLINGS = ("unknown-level", "unknown-grade", "other-level", "unknown-status", "unknown-source", "not-a-number")
_SLIPS = (
    "blank-setting",
    "outside-valid",
    "not-whole",
    "other-unit",
    "date-for-number",
    "ambiguous-percent",
    "bad-error-bar",
    "bad-bound",
)
_ROOM_TEMPERATURE = re.compile(r"r\.? ?t\.?|room temp\w*\.?|ambient", re.IGNORECASE)
_ONE_NUMBER = re.compile(r"(?:~|≈|ca\.? ?|approx\.? ?)?\s*(-?\d+(?:[.,]\d+)?)\s*(?:\*+|\?|\([^\d()]*\))?")


def raised(messages: Iterable[Message], definition: Definition | None) -> Iterator[Question]:
    """All but the questions about columns, which depend on what the sheet is for."""
    cells: dict[tuple[str, str], Message] = {}
    for message in messages:
        cause, facts = message.cause, message.facts
        if cause in ("several-sheets", "no-such-sheet"):
            yield Question(("sheet",), TAB, [(name, name) for name in facts["sheets"]])
        elif cause == "ambiguous-decimal":
            yield Question(("decimal",), DECIMAL, MARKS, lasts=True, reason=message.statement)
        elif "cell" in facts and cause in _SPELLINGS + _SLIPS:
            cells.setdefault((facts["heading"].strip(), facts["cell"].strip()), message)
    for (heading, text), message in cells.items():
        name = message.facts.get("parameter", "")
        parameter = definition and (definition.parameter.get(name) or definition.grades.get(name))
        yield about_cell(heading, text, parameter, lasts=message.cause in _SPELLINGS)


def about_cell(heading: str, text: str, parameter: Any = None, *, lasts: bool = False) -> Question:
    """One for each text that is refused in a column, however many rows hold it."""
    label = f"{f'“{shorten(text, 40)}”' if text else 'A blank'} under {heading} means"
    if isinstance(parameter, Categorical | Grade):
        choices, guess = [(cell(level), level) for level in parameter.levels], respelling(text, parameter.levels)
        return Question(("levels", heading, text), label, choices, "" if guess is None else guess, lasts=lasts)
    return Question(("levels", heading, text), label, guess=_number_meant(text, parameter), lasts=lasts)


def _number_meant(text: str, parameter: Any) -> str:
    if _ROOM_TEMPERATURE.fullmatch(text) and (unit := getattr(parameter, "unit", None)):
        return "22 °C" if same_unit(unit, "°C") or same_unit(unit, "K") else ""
    number = _ONE_NUMBER.fullmatch(text)
    return number[1] if number and number[1] != text else ""


def samples(cells: Sequence[object]) -> str:
    distinct = (each for each in dict.fromkeys(cells) if not is_blank(each))
    texts = [shorten(as_text(each), 24) for each in islice(distinct, 4)]
    return " · ".join(texts[:3] + ["…"] * (len(texts) > 3)) or "empty"
