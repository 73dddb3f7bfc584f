"""What one column heading means: which name it gives, and which unit."""

import re
from collections.abc import Iterator, Mapping
from enum import IntEnum
from typing import Literal, NamedTuple

from hitlbo.errors import HitlboError
from hitlbo.problem import Categorical, Definition
from hitlbo.problem.names import OBJECTIVE_SUFFIXES, PLANNED_SUFFIX, RESERVED, offer
from hitlbo.sheets.cells.text import as_text, is_blank, plain_text
from hitlbo.sheets.cells.units import is_unit, same_unit
from hitlbo.sheets.cells.vocabulary import Vocabulary

Role = Literal["condition", "reading", "error", "bound", "carried", "detail", "derived"]

_BREAK = re.compile(r"[\s_]*(?:(?P<bracket>[(\[{])|(?P<mark>[/,:])|(?=[%°]))|[\s_]+(?:in )?", re.IGNORECASE)
# Any other word after a name may be a unit that we do not know, such as "weeks" or "fraction".
_METHOD = re.compile(
    r"(?:(?:by|[hu]h?plc|[lg]c(?:[-/]?(?:ms|fid))?|sfc|1h|19f|q?nmr|uv|ir|titration|assay|isolated|crude"
    r"|measured|observed|actual|found|corrected|average|mean)[ /,-]*)+",
    re.IGNORECASE,
)
_LONGEST_HEADING = 300


class Field(NamedTuple):
    """What a column can hold. A detail is the id, the source and so on; carried are the candidates' labels."""

    role: Role
    name: str


class Fit(IntEnum):
    """How surely a heading means a field. Where two columns claim one field, the lower wins."""

    RENAMED = 0
    NAMED = 1
    UNDECLARED_UNIT = 2
    REMARK = 3
    OTHER_UNIT = 4


class Heading(NamedTuple):
    """A heading, understood."""

    field: Field
    fit: Fit
    typed_name: str
    stated: str | None = None
    """What follows the name, if it may be a unit."""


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
    return any(same_unit(part, unit) for part in (stated, *re.split(r"[)\]] ?/|[,;:()\[\]]| by ", stated)))


class Headings:
    """The headings that a campaign understands, with the renames of `columns=`."""

    def __init__(
        self, definition: Definition, renames: Mapping[str, str | None] | None, aliases: Mapping[str, str | None]
    ) -> None:
        self.definition = definition
        self.fields = _fields(definition)
        self._accepted = _former_fields(aliases, self.fields) | self.fields
        self._names = Vocabulary(self._accepted)
        self._seen: dict[str, Heading | None] = {}
        if renames is not None and not isinstance(renames, Mapping):
            raise HitlboError(f"columns must be a dict such as {{'Yield /%': 'yield'}}, not {renames!r:.80}.")
        self.renames = {old: self._target(new) for old, new in (renames or {}).items()}
        self.old_names = Vocabulary(self.renames)

    def understand(self, cell: object) -> Heading | None:
        """What the heading means, or None for a column that is not the campaign's."""
        if is_blank(cell):
            return None
        text = as_text(cell)
        if text not in self._seen:
            self._seen[text] = self._renamed(text) if self.is_renamed(text) else self._match(text)
        return self._seen[text]

    def is_renamed(self, cell: object) -> bool:
        """Whether `columns=` says what this heading means."""
        return bool(self.renames) and self.old_names.find(cell) is not None

    def units(self, field: Field) -> list[str]:
        """The units declared for a field: an objective may have one for each source."""
        if field.role == "condition":
            declared = [getattr(self.definition.parameter[field.name], "unit", None)]
        elif field.role in ("reading", "error"):
            declared = [self.definition.unit_of(field.name, source) for source in self.definition.source]
        else:
            declared = []
        return [unit for unit in declared if unit]

    def takes_numbers(self, field: Field) -> bool:
        """Whether a unit makes sense for the field."""
        if field.role == "condition":
            return not isinstance(self.definition.parameter[field.name], Categorical)
        return field.role in ("reading", "error")

    def _target(self, new: object) -> Heading | None:
        if new is None:
            return None
        if (heading := self._match(as_text(new))) is None:
            raise HitlboError(f"columns= renames to {new!r}, which the campaign lacks. {offer(new, self.fields)}")
        return heading

    def _renamed(self, text: str) -> Heading | None:
        """A rename vouches for the name, but a column in K is still not in °C."""
        target = self.renames[self.old_names.find(text)]
        if target is None:
            return None
        units = [split.rest for split in splits(text) if split.punctuated and split.has_unit]
        stated = units[-1] if units and self.takes_numbers(target.field) else target.stated
        return Heading(target.field, Fit.RENAMED, text, stated)

    def _match(self, text: str) -> Heading | None:
        if (name := self._names.find(text)) is not None:
            return Heading(self._accepted[name], Fit.NAMED, text.strip())
        for split in splits(text):
            name = self._names.find(split.name)
            if name is not None and (fit := self._fit(self._accepted[name], split)) is not None:
                return Heading(self._accepted[name], fit, split.name, None if fit == Fit.REMARK else split.rest)
        return None

    def _fit(self, field: Field, split: Split) -> Fit | None:
        if field.role == "derived":
            return Fit.NAMED if split.bracketed else None
        if not self.takes_numbers(field):
            return Fit.REMARK if field.role == "condition" and split.bracketed and not split.has_unit else None
        if units := self.units(field):
            if any(states_unit(split.rest, unit) for unit in units):
                return Fit.NAMED
            if split.bracketed and _METHOD.fullmatch(split.rest):
                return Fit.REMARK
            return Fit.OTHER_UNIT if split.bracketed or is_unit(split.rest) else None
        if split.has_unit:
            return Fit.UNDECLARED_UNIT
        return Fit.REMARK if split.bracketed else None


def _fields(definition: Definition) -> dict[str, Field]:
    fields = {name: Field("derived" if name == "why" else "detail", name) for name in RESERVED}
    fields |= {name: Field("carried", name) for name in definition.labels}
    for name in definition.parameter:
        fields[name] = Field("condition", name)
        fields[name + PLANNED_SUFFIX] = Field("derived", name + PLANNED_SUFFIX)
    for name in definition.objective:
        fields[name] = Field("reading", name)
        fields[f"{name}_error"] = Field("error", name)
        fields[f"{name}_bound"] = Field("bound", name)
        fields |= {name + suffix: Field("derived", name + suffix) for suffix in ("_mean", "_sd")}
    return fields


def _former_fields(aliases: Mapping[str, str | None], fields: Mapping[str, Field]) -> dict[str, Field]:
    former = {}
    for old, new in aliases.items():
        for suffix in ("", PLANNED_SUFFIX, *OBJECTIVE_SUFFIXES):
            if new is None:
                former[old + suffix] = Field("derived", old + suffix)
            elif new + suffix in fields:
                former[old + suffix] = fields[new + suffix]
    return former
