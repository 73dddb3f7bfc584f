"""A table of the only runs that can be done, whose columns become parameters, descriptors, labels or known values."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import ipywidgets as w
import pandas as pd

from hitlbo.errors import HitlboError
from hitlbo.panels.setup.rows import Basis
from hitlbo.panels.setup.uploads.table import LEFT_OUT, Proposal, UploadedTable
from hitlbo.problem import Categorical, Discrete, Objective
from hitlbo.problem.candidates.parameters import declared_with
from hitlbo.problem.candidates.table import Columns
from hitlbo.problem.names import RESERVED
from hitlbo.problem.renaming import Renaming
from hitlbo.sheets import Block, is_blank
from hitlbo.sheets.cells.numbers import Notation, looks_numeric, notation_of, parse_cell, plain_number
from hitlbo.sheets.cells.text import as_text

SETTING, LABEL = "Setting", "Shown beside each run"
KNOWN = {"Known, to minimise": "min", "Known, to maximise": "max"}
DESCRIBES, STRUCTURE = "Property of ", "SMILES of "
# So many properties with a common start to their headings take one line, and one role.
LEAST_GROUPED = 4


class Candidates(UploadedTable):
    def __init__(self, place: Path | None, changed: Callable[[], None], typed: Callable[[], None]) -> None:
        purpose = "Optional. If only certain runs can be done, list them, one to a row"
        super().__init__("Table of candidates", purpose, place, changed, typed)
        self._table: Columns = {}
        self._line_of: dict[str, str] = {}

    def role_lines(self) -> list[w.Widget]:
        assert self.block is not None
        self._table = table_of(self.block, self.proposals, self.decimal.value)
        repeated = [name for name, cells in self._table.items() if _is_text(cells) and len(set(cells)) < len(cells)]
        proposals = {_name(column): column for column in self.proposals}
        owners = {name: self._owners(name, repeated) for name in self._table}
        self._line_of = _grouped({name: of[0] for name, of in owners.items() if of and not _is_text(self._table[name])})
        lines = {}
        for name, cells in self._table.items():
            line = self._line_of.setdefault(name, name)
            if line not in lines:
                prefix = STRUCTURE if _is_text(cells) else DESCRIBES
                roles = [SETTING, LABEL, *(() if _is_text(cells) else KNOWN), *(prefix + of for of in owners[name])]
                guess = _guess(proposals[name], cells, roles, alone=len(self._table) == 1)
                lines[line] = self.role_line(line, cells, [*roles, LEFT_OUT], guess, _doubt(cells))
        return list(lines.values())

    def bases(self) -> dict[str, list[Basis]]:
        if self.block is None:
            return {"parameters": [], "objectives": []}
        units = {_name(column): column["unit"] for column in self.proposals}
        settings = [self._setting(name, units[name]) for name in self._having(SETTING)]
        known = [
            Objective(name, goal, unit=units[name], known=name if name.isidentifier() else f"`{name}`")
            for role, goal in KNOWN.items()
            for name in self._having(role)
        ]
        return {"parameters": [*map(Basis.of, settings)], "objectives": [*map(Basis.of, known)]}

    def arguments(self, renaming: Renaming) -> dict[str, Any]:
        """`candidates` and `labels`, in the names and spellings that the form now has."""
        if self.block is None:
            return {}
        table = {
            renaming.name(name): [renaming.level(name, cell) for cell in cells]
            for name, cells in self._table.items()
            if self.role(self._line_of[name]) != LEFT_OUT
        }
        return {"candidates": pd.DataFrame(table, dtype=object), "labels": self._having(LABEL)}

    def _having(self, role: str) -> list[str]:
        return [name for name in self._table if self.role(self._line_of[name]) == role]

    def _owners(self, name: str, labels: list[str]) -> list[str]:
        """The labels for each of which this column has one value, those that its heading starts with first."""
        cells = self._table[name]
        owners = [
            label
            for label in labels
            if label != name and len(set(zip(self._table[label], cells, strict=True))) == len(set(self._table[label]))
        ]
        return sorted(owners, key=lambda label: (not name.casefold().startswith(label.casefold()), _is_smiles(label)))

    def _setting(self, name: str, unit: str | None) -> Any:
        properties, structures = self._having(DESCRIBES + name), self._having(STRUCTURE + name)
        if properties or structures:
            described = Categorical(name, descriptors=properties or None, smiles=next(iter(structures), None))
            return declared_with(self._table, (described,), [n for n in self._table if n != name])[0]
        values = [cell for cell in dict.fromkeys(self._table[name]) if cell is not None]
        return Categorical(name, tuple(values)) if _is_text(values) else Discrete(name, tuple(values), unit=unit)


def table_of(block: Block, proposals: list[Proposal], decimal: str = "") -> Columns:
    """A column holds numbers if every cell that is filled in is one, and otherwise text."""
    notation = Notation.declared(decimal) if decimal else notation_of(c for line in block.lines for c in line.cells)
    positions = {as_text(title).strip(): position for position, title in enumerate(block.titles)}
    table = {}
    for column in proposals:
        cells = [line.at(positions[column["column"]]) for line in block.lines]
        filled = [cell for cell in dict.fromkeys(cells) if not is_blank(cell)]
        try:
            numbers = {cell: plain_number(parse_cell(cell, None, notation)[0], cell) for cell in filled}
            values: dict[object, Any] = {
                c: int(n) if n.is_integer() and abs(n) < 1e15 else n for c, n in numbers.items()
            }
        except HitlboError:
            values = {cell: as_text(cell).strip() for cell in filled}
        table[_name(column)] = tuple(map(values.get, cells))
    return table


def _name(column: Proposal) -> str:
    name: str = column["name"]
    return f"candidate {name}" if name.casefold() in RESERVED else name


def _is_text(cells: Any) -> bool:
    return any(isinstance(cell, str) for cell in cells)


def _doubt(cells: tuple[Any, ...]) -> str:
    texts = [cell for cell in dict.fromkeys(cells) if isinstance(cell, str)]
    words = [text for text in texts if not looks_numeric(text)]
    if not texts or 2 * len(words) >= len(texts):
        return ""
    return f"taken as text, because of “{words[0]}”" if words else "taken as text: choose the decimal mark"


def _is_smiles(heading: str) -> bool:
    return "smiles" in heading.casefold()


def _guess(column: Proposal, cells: tuple[Any, ...], roles: list[str], *, alone: bool) -> str:
    name, describing = _name(column), [role for role in roles if role.startswith((DESCRIBES, STRUCTURE))]
    if _is_text(cells):
        if describing and _is_smiles(name):
            return describing[0]
        return SETTING if alone or 1 < len(set(cells)) < len(cells) else LABEL
    if re.search(r"\b(cost|price)\b", name, re.IGNORECASE):
        return next(iter(KNOWN))
    if describing:
        return describing[0]
    if column["role"] == "result" and column["reason"]:
        return LEFT_OUT
    return LABEL if column["role"] in ("label", "note", "own") or len(set(cells)) == 1 else SETTING


def _grouped(owners: Mapping[str, str]) -> dict[str, str]:
    """For each property that is one of a group, the title of the group's line."""
    titles: dict[str, str] = {}
    for owner in dict.fromkeys(owners.values()):
        group = [name for name, of in owners.items() if of == owner and name.casefold().startswith(owner.casefold())]
        if len(group) >= LEAST_GROUPED:
            titles |= dict.fromkeys(group, f"{owner}… ({len(group)} columns)")
    return titles
