"""A table of the only runs that can be done, whose columns become parameters, descriptors, labels or known values."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import pandas as pd

from hitlbo.errors import Message
from hitlbo.panels.draft_store import DraftStore
from hitlbo.panels.setup.rows import RowBasis
from hitlbo.panels.setup.uploads.table import DESCRIBES, LEFT_OUT, SETTING, STRUCTURE, FormSheet
from hitlbo.panels.sheet_flow.flow import Trial
from hitlbo.panels.sheet_flow.questions import Question
from hitlbo.problem import Categorical, Discrete, Objective
from hitlbo.problem.candidates.parameters import declared_with
from hitlbo.problem.candidates.table import Columns
from hitlbo.problem.renaming import Renaming
from hitlbo.sheets.candidates import cells_of, name_of, strays
from hitlbo.sheets.proposal import words
from hitlbo.sheets.proposal.guess import Guess
from hitlbo.sheets.proposal.relations import holds_structures

LABEL = "Shown beside each run"
KNOWN = {"Known, to minimise": "min", "Known, to maximise": "max"}
# So many properties with a common start to their headings take one line, and one role.
LEAST_GROUPED = 4
MOST_WARNINGS = 5
_COST = re.compile(r"\b(cost|price)\b")


class Candidates(FormSheet[pd.DataFrame]):
    def __init__(self, store: DraftStore, changed: Callable[[], None]) -> None:
        purpose = "Optional. If only certain runs can be done, list them, one to a row"
        super().__init__("Table of candidates", purpose, store, changed)
        self._cells: Columns = {}
        self._line_of: dict[str, str] = {}

    def _roles(self) -> Iterator[Question]:
        self._cells = {name_of(column): cells_of(column) for column in self.columns}
        owning = {column.describes for column in self.columns}
        texts = {name: cells for name, cells in self._cells.items() if _is_text(cells)}
        labels = [name for name, cells in texts.items() if len(set(cells)) < len(cells) or name in owning]
        owners = {name_of(column): self._owners(column, labels) for column in self.columns}
        self._line_of = _grouped({name: of[0] for name, of in owners.items() if of and name not in texts})
        asked, has_results = set(), any(map(_is_result, self.columns))
        for column in self.columns:
            name = name_of(column)
            if (line := self._line_of.setdefault(name, name)) not in asked:
                asked.add(line)
                prefix = STRUCTURE if name in texts else DESCRIBES
                roles = [SETTING, LABEL, *(() if name in texts else KNOWN), *(prefix + of for of in owners[name])]
                guess = _guess(column, self._cells[name], roles, is_needed=len(self._cells) == 1 or name in owning)
                is_sure = guess != SETTING or (column.role != "measured" and column.kind != "grade")
                reason = "" if is_sure else "is it known beforehand, or measured?"
                guess = LEFT_OUT if has_results and not is_sure else guess
                yield self._about_role(line, column, [*roles, LEFT_OUT], guess, is_sure=is_sure, reason=reason)

    def _try_in_form(self, answers: dict[str, Any]) -> Trial:
        used = [column for column in self.columns if self._role_of(name_of(column)) not in (LEFT_OUT, LABEL)]
        warnings = []
        for column in used:
            for text in strays(column):
                statement = f"{column.column} is taken as text, because of “{text}”."
                warnings.append(Message(statement, "not-a-number", heading=column.column, cell=text))
        return Trial(self.arguments(Renaming())["candidates"], warnings[:MOST_WARNINGS], doubts=warnings)

    def _show(self, table: pd.DataFrame | None) -> None:
        if table is not None:
            self._list(table)

    def headings(self, names: Mapping[str, str]) -> dict[str, str | None]:
        return {column.column: names.get(name_of(column)) for column in self.columns}

    def bases(self) -> dict[str, list[RowBasis]]:
        if self.block is None:
            return {"parameters": [], "objectives": []}
        units = {name_of(column): column.unit for column in self.columns}
        settings = [self._setting(name, units[name]) for name in self._having(SETTING)]
        known = [
            Objective(name, goal, unit=units[name], known=name if name.isidentifier() else f"`{name}`")
            for role, goal in KNOWN.items()
            for name in self._having(role)
        ]
        return {"parameters": [*map(RowBasis.of, settings)], "objectives": [*map(RowBasis.of, known)]}

    def arguments(self, renaming: Renaming) -> dict[str, Any]:
        """`candidates` and `labels`, in the names and spellings that the form now has."""
        if self.block is None:
            return {}
        table = {
            renaming.name(name): [renaming.level(name, cell) for cell in cells]
            for name, cells in self._table_used().items()
        }
        return {"candidates": pd.DataFrame(table, dtype=object), "labels": self._having(LABEL)}

    def _table_used(self) -> Columns:
        """A setting's levels are each in one spelling. Labels stay as they are typed."""
        table = {name: cells for name, cells in self._cells.items() if self._role_of(name) != LEFT_OUT}
        choices = (column for column in self.columns if column.levels and not column.is_numeric)
        return table | {name_of(c): tuple(c.values) for c in choices if self._role_of(name_of(c)) == SETTING}

    def _role_of(self, name: str) -> str:
        return self.role(self._line_of[name])

    def _having(self, role: str) -> list[str]:
        return [name for name in self._cells if self._role_of(name) == role]

    def _owners(self, column: Guess, labels: list[str]) -> list[str]:
        """The labels for each of which this column has one value, the likeliest first."""
        name, cells = name_of(column), self._cells[name_of(column)]
        structures = {name_of(other) for other in self.columns if name_of(other) in labels and holds_structures(other)}
        owners = [
            label
            for label in labels
            if label != name and len(set(zip(self._cells[label], cells, strict=True))) == len(set(self._cells[label]))
        ]
        return sorted(
            owners,
            key=lambda of: (not name.casefold().startswith(of.casefold()), of != column.describes, of in structures),
        )

    def _setting(self, name: str, unit: str | None) -> Any:
        table = self._table_used()
        properties, structures = self._having(DESCRIBES + name), self._having(STRUCTURE + name)
        if properties or structures:
            described = Categorical(name, descriptors=properties or None, smiles=next(iter(structures), None))
            return declared_with(table, (described,), [other for other in table if other != name])[0]
        values = [cell for cell in dict.fromkeys(table[name]) if cell is not None]
        return Categorical(name, tuple(values)) if _is_text(values) else Discrete(name, tuple(values), unit=unit)


def _is_text(cells: Any) -> bool:
    return any(isinstance(cell, str) for cell in cells)


def _is_result(column: Guess) -> bool:
    return column.role == "result" and words.names_a_result(column.words) and not _COST.search(column.words)


def _guess(column: Guess, cells: tuple[Any, ...], roles: list[str], *, is_needed: bool) -> str:
    describing = [role for role in roles if role.startswith((DESCRIBES, STRUCTURE))]
    if _COST.search(column.words) and not _is_text(cells):
        return next(iter(KNOWN))
    if _is_result(column):
        return LEFT_OUT
    if _is_text(cells):
        if describing and holds_structures(column):
            return describing[0]
        is_choice = 1 < len(set(cells)) < len(cells) and column.role not in ("describes", "note")
        return SETTING if is_needed or is_choice else LABEL
    is_idle = column.role in ("label", "note", "own") or len(set(cells)) == 1
    if is_idle or (column.role == "describes" and not describing):
        return LABEL
    return describing[0] if describing else SETTING


def _grouped(owners: Mapping[str, str]) -> dict[str, str]:
    """For each property that is one of a group, the title of the group's line."""
    titles: dict[str, str] = {}
    for owner in dict.fromkeys(owners.values()):
        group = [name for name, of in owners.items() if of == owner and name.casefold().startswith(owner.casefold())]
        if len(group) >= LEAST_GROUPED:
            titles |= dict.fromkeys(group, f"{owner}… ({len(group)} columns)")
    return titles
