"""What one column heading means: which name it gives, and which unit."""

import re
from collections.abc import Mapping
from enum import IntEnum
from typing import Literal, NamedTuple

from hitlbo.errors import HitlboError, Message
from hitlbo.problem import Categorical, Definition
from hitlbo.problem.names import OBJECTIVE_SUFFIXES, PLANNED_SUFFIX, RESERVED, offer
from hitlbo.problem.runs import place_columns
from hitlbo.problem.units import from_snake_case, is_unit
from hitlbo.sheets.cells.text import as_text, is_blank, plain_text
from hitlbo.sheets.cells.titles import METHOD, REPLICATE, Alias, Split, splits, states_unit, unit_meant
from hitlbo.sheets.cells.vocabulary import Vocabulary

Role = Literal["condition", "reading", "error", "bound", "carried", "detail", "derived"]

_RUN_NUMBER = re.compile(r"run(?:[ _.-]*(?:id|number|num|no|nr|#))?\.?", re.IGNORECASE)
_SPREAD_SUFFIXES = ("_sd", "_std", "_stdev", "_stddev", "_err")
_MODEL_SUFFIXES = ("_mean", "_low", "_high", "_average", "_count")


class ColumnField(NamedTuple):
    """What a column can hold. A detail is the id, the source and so on; carried are the candidates' labels."""

    role: Role
    name: str

    @property
    def column(self) -> str:
        """The column's name in the campaign's own tables."""
        return f"{self.name}_{self.role}" if self.role in ("error", "bound") else self.name


ID, WELL, PLATE, NOTE = (ColumnField("detail", name) for name in ("id", "well", "plate", "note"))


class HeadingFit(IntEnum):
    """How surely a heading means a field. Where two columns claim one field, the lower wins."""

    RENAMED = 0
    NAMED = 1
    UNDECLARED_UNIT = 2
    REPLICATE = 3
    SYNONYM = 4
    REMARK = 5
    OTHER_UNIT = 6


class Heading(NamedTuple):
    """A heading, understood."""

    field: ColumnField
    fit: HeadingFit
    typed_name: str
    stated: str | None = None
    """What follows the name, if it may be a unit."""


class Headings:
    """The headings that a campaign understands, with the renames of `columns=`."""

    def __init__(
        self,
        definition: Definition,
        renames: Mapping[str, str | None] | None,
        aliases: Mapping[str, str | None],
        wells: bool = False,
    ) -> None:
        self.definition = definition
        self.fields = _fields(definition, wells)
        self.measured = [field.name for field in self.fields.values() if field.role == "reading"]
        former = _former_fields(aliases, self.fields) | self.fields
        taken = {name.casefold() for name in former}
        self._synonyms = {
            name: field for name, field in _synonyms(former, definition).items() if name.casefold() not in taken
        }
        self._accepted = self._synonyms | former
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
        if isinstance(cell, Alias) and not self.is_renamed(cell):
            heading = self._match(cell)
            return heading if heading and heading.fit < HeadingFit.SYNONYM else self.understand(cell.heading)
        text = as_text(cell)
        if text not in self._seen:
            self._seen[text] = self._renamed(text) if self.is_renamed(text) else self._match(text)
        return self._seen[text]

    def is_renamed(self, cell: object) -> bool:
        """Whether `columns=` says what this heading means."""
        return bool(self.renames) and self.old_names.find(cell) is not None

    def units(self, field: ColumnField) -> list[str]:
        """The units declared for a field: an objective may have one for each source."""
        if field.role == "condition":
            declared = [getattr(self.definition.parameter[field.name], "unit", None)]
        elif field.role in ("reading", "error"):
            declared = [self.definition.unit_of(field.name, source) for source in self.definition.source]
        else:
            declared = []
        return [unit for unit in declared if unit]

    def takes_numbers(self, field: ColumnField) -> bool:
        """Whether a unit makes sense for the field."""
        if field.role == "condition":
            return not isinstance(self.definition.parameter[field.name], Categorical)
        return field.role in ("reading", "error") and field.name not in self.definition.grades

    def _target(self, new: object) -> Heading | None:
        if new is None:
            return None
        if (heading := self._match(as_text(new))) is None:
            statement = f"A column is to be read as {new!r}, which the campaign lacks. {offer(new, self.fields)}"
            raise HitlboError(Message(statement, "unknown-name"))
        return heading

    def _renamed(self, text: str) -> Heading | None:
        """A rename vouches for the name, but a column in K, or headed T_K, is still not in °C."""
        target = self.renames[self.old_names.find(text)]
        if target is None:
            return None
        declared = self.units(target.field)
        units = [
            split.rest
            for split in splits(text)
            if (split.punctuated and split.has_unit) or any(unit_meant(split.rest, unit) for unit in declared)
        ]
        stated = units[-1] if units and self.takes_numbers(target.field) else target.stated
        return Heading(target.field, HeadingFit.RENAMED, text, stated)

    def _match(self, text: str) -> Heading | None:
        heading = self._by_name(text)
        if heading and heading.fit < HeadingFit.REMARK:
            return heading
        if REPLICATE.search(text) and (single := self._by_name(REPLICATE.sub(" ", text).strip(" _,-"))):
            return single._replace(fit=HeadingFit.REPLICATE) if single.field.role == "reading" else heading
        return heading or (Heading(ID, HeadingFit.SYNONYM, text) if _RUN_NUMBER.fullmatch(plain_text(text)) else None)

    def _by_name(self, text: str) -> Heading | None:
        if (name := self._names.find(text)) is not None:
            return Heading(
                self._accepted[name], HeadingFit.SYNONYM if name in self._synonyms else HeadingFit.NAMED, text.strip()
            )
        for split in splits(text):
            if (name := self._names.find(split.name)) is None:
                continue
            field = self._accepted[name]
            if text.islower() and f"{split.name}_{split.rest}" == text:
                split = split._replace(rest=self._in_its_case(split.rest, field))
            if (fit := self._fit(field, split)) is not None:
                stated = None if fit == HeadingFit.REMARK else split.rest
                return Heading(
                    field, max(fit, HeadingFit.SYNONYM) if name in self._synonyms else fit, split.name, stated
                )
        return None

    def _in_its_case(self, stated: str, field: ColumnField) -> str:
        """In salt_mm, a heading that has lost all its capitals, mm is the declared mM."""
        spellings = (stated.casefold(), from_snake_case(stated).casefold())
        return next((unit for unit in self.units(field) if unit.casefold() in spellings), stated)

    def _fit(self, field: ColumnField, split: Split) -> HeadingFit | None:
        if field.role == "derived":
            return HeadingFit.NAMED if split.bracketed or (split.punctuated and split.has_unit) else None
        if not self.takes_numbers(field):
            is_remark = split.bracketed and (field.role == "reading" or not split.has_unit)
            return HeadingFit.REMARK if is_remark and field.role in ("condition", "reading") else None
        if units := self.units(field):
            if any(states_unit(split.rest, unit) for unit in units):
                return HeadingFit.NAMED
            if split.bracketed and METHOD.fullmatch(split.rest):
                return HeadingFit.REMARK
            return HeadingFit.OTHER_UNIT if split.bracketed or is_unit(split.rest) else None
        if split.has_unit:
            return HeadingFit.UNDECLARED_UNIT
        return HeadingFit.REMARK if split.bracketed else None


def _fields(definition: Definition, wells: bool) -> dict[str, ColumnField]:
    fields = {name: ColumnField("derived" if name == "why" else "detail", name) for name in RESERVED}
    if wells:
        fields |= zip(place_columns(definition), (WELL, PLATE), strict=True)
    fields |= {name: ColumnField("carried", name) for name in definition.labels}
    for name in definition.parameter:
        fields[name] = ColumnField("condition", name)
        fields[name + PLANNED_SUFFIX] = ColumnField("derived", name + PLANNED_SUFFIX)
    fields |= {name: ColumnField("derived", name) for name in (*definition.calculated_units, *definition.worked_out)}
    for name in definition.measured:
        fields[name] = ColumnField("reading", name)
        if name not in definition.grades:
            fields[f"{name}_error"] = ColumnField("error", name)
            fields[f"{name}_bound"] = ColumnField("bound", name)
    return fields


def _synonyms(fields: Mapping[str, ColumnField], definition: Definition) -> dict[str, ColumnField]:
    """Headings that mean something only where the campaign has not taken them for its own names."""
    without_errors = (*definition.known, *definition.worked_out, *definition.grades)
    estimates = [name + suffix for name in without_errors for suffix in ("_sd", *_MODEL_SUFFIXES)]
    synonyms = {name: ColumnField("derived", name) for name in estimates}
    for name, field in fields.items():
        if field.role == "reading" and field.name not in definition.grades:
            synonyms |= {name + suffix: ColumnField("error", field.name) for suffix in _SPREAD_SUFFIXES}
            synonyms |= {name + suffix: ColumnField("derived", field.name + suffix) for suffix in _MODEL_SUFFIXES}
    return synonyms


def _former_fields(aliases: Mapping[str, str | None], fields: Mapping[str, ColumnField]) -> dict[str, ColumnField]:
    former = {}
    for old, new in aliases.items():
        for suffix in ("", PLANNED_SUFFIX, *OBJECTIVE_SUFFIXES):
            if new is None:
                former[old + suffix] = ColumnField("derived", old + suffix)
            elif new + suffix in fields:
                former[old + suffix] = fields[new + suffix]
    return former
