"""A column's heading as text: the name in it, and the unit after that."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from hitlbo.problem.quantities import is_convertible
from hitlbo.problem.units import is_unit, same_unit
from hitlbo.sheets.cells.text import plain_text

_BREAK = re.compile(r"[\s_]*(?:(?P<bracket>[(\[{])|(?P<mark>[/,:])|(?=[%°]))|[\s_]+(?:in )?", re.IGNORECASE)
_LONGEST_HEADING = 300
# Any other word after a name may be a unit that we do not know, such as "months" or "fraction".
METHOD = re.compile(
    r"\b(?:(?:by|[hu]h?plc|[lg]c(?:[-/]?(?:ms|fid))?|sfc|1h|19f|q?nmr|uv|ir|titration|assay|isolated|crude"
    r"|measured|observed|actual|found|corrected|average|mean)[ /,-]*)+",
    re.IGNORECASE,
)
REPLICATE = re.compile(r"(?<![^\W_])[(\[]?rep(?:licate)?\.?[\s_#-]*[0-9]{1,2}[)\]]?(?![^\W_])", re.IGNORECASE)


class Alias(str):
    """A name for a column whose own `heading` is blank, or is shared with another column."""

    heading: object

    def __new__(cls, name: str, heading: object = None) -> Alias:
        alias = super().__new__(cls, name)
        alias.heading = heading
        return alias


class Split(NamedTuple):
    """One way to read a heading as a name and something after it."""

    name: str
    rest: str
    bracketed: bool
    punctuated: bool

    @property
    def has_unit(self) -> bool:
        """In "Catalyst A", a lone letter after a space is no ampere."""
        return is_unit(self.rest) and (self.punctuated or len(self.rest) > 1 or self.rest == "%")


def splits(heading: str) -> Iterator[Split]:
    """Each way to part "Temp (°C)", "Temp /°C", "Temp, °C", "temp_degC" or "% yield", the longest name first."""
    text = plain_text(heading[:_LONGEST_HEADING])
    for match in reversed(list(_BREAK.finditer(text))):
        rest = text[match.start("bracket") if match["bracket"] else match.end() :].strip()
        if match.start() and rest and not _is_in_brackets(text, match.start()):
            punctuated = bool(match["bracket"] or match["mark"])
            yield Split(text[: match.start()], unbracket(rest), bool(match["bracket"]), punctuated)
    if text.startswith("%"):
        yield Split(text[1:].strip(" _"), "%", False, True)


def _is_in_brackets(text: str, position: int) -> bool:
    return sum(map(text[:position].count, "([{")) > sum(map(text[:position].count, ")]}"))


def unbracket(text: str) -> str:
    """The unit in "(°C)", "[°C]" or "/°C"."""
    return text[1:-1].strip() if text[:1] + text[-1:] in ("()", "[]", "{}") else text.removeprefix("/").strip()


def states_unit(stated: str, unit: str) -> bool:
    """Whether a heading's remark gives the unit, alone or as in "%, by HPLC"."""
    return any(same_unit(part, unit) for part in _parts(stated))


def unit_meant(stated: str, unit: str) -> str | None:
    """The unit that a heading's remark gives: `unit` itself, or one that converts to it. None for any other."""
    if states_unit(stated, unit):
        return unit
    return next((part for part in _parts(stated) if is_convertible(part, unit)), None)


def unit_among(stated: str) -> str | None:
    """The unit in a remark such as "nm, by DLS", "area%" or "isolated %", when no campaign says which to expect."""
    parts = [METHOD.sub("", part).strip() if "%" in part else part for part in _parts(stated)]
    percentages = (part for part in reversed(parts) if same_unit(part, "%"))
    return next(filter(is_unit, parts), None) or next(percentages, None)


def _parts(stated: str) -> list[str]:
    parts = (stated, stated.replace("_", "/"), *re.split(r"[)\]] ?/|[,;:()\[\]]| by ", stated))
    return [part.strip() for part in parts]
