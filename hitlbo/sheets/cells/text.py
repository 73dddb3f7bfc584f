"""What a cell shows, and whether it shows anything."""

import datetime
import numbers
import re
from dataclasses import dataclass
from decimal import Decimal

import pandas as pd

from hitlbo.sheets.refusals import refusal


@dataclass(frozen=True)
class Percent:
    """A workbook's number that Excel shows as a percentage: it stores 61.5% as 0.615."""

    stored: float

    def __str__(self) -> str:
        return f"{self.stored * 100:.15g}%"


class Formula(str):
    """A workbook's formula that no spreadsheet program has calculated yet."""


# Not NFKC, which would turn 10³ into 103 and the footnote in 85¹ into a digit.
_PLAIN = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {
    ord(letter): ord(plain) for letters, plain in (("−–—‐‑‒", "-"), ("’", "'")) for letter in letters
}

_INVISIBLE = re.compile("[\x00\u200b\u200e\u200f\u2060\ufeff]")

# Excel translates its error values. Nearly all end in ! or ?, but #N/A and its translations do not.
_ERROR_VALUE = (
    r"#[¡¿]?[^\W\d][\w/. \u0307]{0,30}[!?]|#[^\W\d]/[^\W\d]|#(?:nv|yok|hiányzik|není_k_dispozici|nedostupný)|err:5\d\d"
)
_NOT_YET = re.compile(r"tb[cd]|pending|planned|to[ -]?do|un(?:tried|tested)|not (?:yet )?(?:run|done|tried|tested)")
_NO_VALUE = re.compile(rf"n[./]? ?[adm]\.?|nan|<na>|none|null|missing|-+|\?+|{_NOT_YET.pattern}|{_ERROR_VALUE}")


def is_blank(raw: object) -> bool:
    """Whether the cell is empty, in any of the ways that Python, pandas and spreadsheets have."""
    if isinstance(raw, str):
        return not raw.strip()
    return raw is None or raw is pd.NA or raw is pd.NaT or (isinstance(raw, numbers.Real) and raw != raw)


def says_no_value(raw: object) -> bool:
    """Whether the cell holds a word or a spreadsheet error in place of a value: n.d., n/a, a dash, #DIV/0!."""
    return isinstance(raw, str) and _NO_VALUE.fullmatch(plain_text(raw).lower()) is not None


def says_not_yet(raw: object) -> bool:
    """Whether that word says that the value is still to come, as PENDING does."""
    return isinstance(raw, str) and _NOT_YET.fullmatch(plain_text(raw).lower()) is not None


def as_text(raw: object) -> str:
    """The cell as a spreadsheet shows it, so that 3.0 is "3" and a date has no midnight after it."""
    if isinstance(raw, float):
        return f"{raw:.15g}"
    if type(raw) is int:
        return str(Decimal(raw))  # str() refuses an int of thousands of digits.
    return str(raw).removesuffix(" 00:00:00") if isinstance(raw, datetime.date) else str(raw)


def plain_text(text: str) -> str:
    """The text without what the eye cannot tell apart: odd spaces and dashes, invisible and full-width characters."""
    return " ".join(_INVISIBLE.sub("", text).translate(_PLAIN).split())


def quoted(raw: object) -> str:
    """The cell for a message, cut short if it is long."""
    text = as_text(raw)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def check_calculated(raw: object) -> None:
    """Refuse a formula whose result the workbook does not hold."""
    if isinstance(raw, Formula):
        statement = f"the formula {quoted(raw)} was never calculated. Open the workbook in Excel and save it."
        raise refusal(statement, "uncalculated-formula")
