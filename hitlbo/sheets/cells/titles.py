"""A column's heading as text: the name in it, and the unit after that."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from hitlbo.problem.units import is_unit, same_unit
from hitlbo.sheets.cells.text import plain_text

_BREAK = re.compile(r"[\s_]*(?:(?P<bracket>[(\[{])|(?P<mark>[/,:])|(?=[%°]))|[\s_]+(?:in )?", re.IGNORECASE)
_LONGEST_HEADING = 300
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
        if match.start() and rest:
            punctuated = bool(match["bracket"] or match["mark"])
            yield Split(text[: match.start()], unbracket(rest), bool(match["bracket"]), punctuated)
    if text.startswith("%"):
        yield Split(text[1:].strip(), "%", False, True)


def unbracket(text: str) -> str:
    """The unit in "(°C)", "[°C]" or "/°C"."""
    return text[1:-1].strip() if text[:1] + text[-1:] in ("()", "[]", "{}") else text.removeprefix("/").strip()


def states_unit(stated: str, unit: str) -> bool:
    """Whether a heading's remark gives the unit, alone or as in "%, by HPLC"."""
    parts = (stated, stated.replace("_", "/"), *re.split(r"[)\]] ?/|[,;:()\[\]]| by ", stated))
    return any(same_unit(part, unit) for part in parts)
