"""A sheet of old runs, which proposes the parameters and objectives and is then recorded."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import ipywidgets as w

from hitlbo.errors import Fault, HitlboError
from hitlbo.panels import controls
from hitlbo.panels.setup import kinds
from hitlbo.panels.setup.rows import Basis, Row
from hitlbo.panels.setup.uploads.mending import Mending
from hitlbo.panels.setup.uploads.table import LEFT_OUT, Proposal, UploadedTable
from hitlbo.problem.names import listing
from hitlbo.problem.values import Level
from hitlbo.sheets import Block, bad_rows, fault_at, is_blank
from hitlbo.sheets.cells.text import as_text, says_no_value
from hitlbo.sheets.read.grids.grid import Line
from hitlbo.telling.receipt import Receipt

SETTING, NOTE, LABEL, OWN = "Setting", "Keep in the run's note", "The run's name", "Read as headed"
CONTEXT = kinds.ALL["Recorded, never set"]
RESULTS = {"Result, to maximise": kinds.ALL["Maximise"], "Result, to minimise": kinds.ALL["Minimise"]}
ROLES = (SETTING, *RESULTS, CONTEXT.label, NOTE, LABEL, LEFT_OUT)
_GUESSES = {"setting": SETTING, "context": CONTEXT.label, "note": NOTE, "label": LABEL, "own": OWN}
_SETTINGS = {kind.declaration.__name__.lower(): kind for kind in kinds.PARAMETERS}


class OldRuns(UploadedTable):
    def __init__(self, place: Path | None, changed: Callable[[], None], typed: Callable[[], None]) -> None:
        super().__init__("Start from a sheet", "Earlier runs can fill in the form for you", place, changed, typed)
        self._mending, self._left_out = Mending(self.inputs), controls.styled(w.HTML(), "hl-hint")

    def forget(self) -> None:
        self._mending.children = []
        super().forget()

    def mended(self, block: Block) -> Block:
        return self._mending.applied(block)

    def role_lines(self) -> list[w.Widget]:
        self.below.children = [self._left_out, self._mending]
        return [
            self.role_line(
                column["column"],
                self.cells(column["column"]),
                (*ROLES, OWN) if column["role"] == "own" else ROLES,
                _guess(column),
                column["reason"] or "",
            )
            for column in self.proposals
        ]

    def bases(self) -> dict[str, list[Basis]]:
        bases: dict[str, list[Basis]] = {"parameters": [], "objectives": []}
        for column in self.proposals:
            role, named = self.role(column["column"]), {"name": column["name"], "unit": column["unit"]}
            if role == SETTING:
                bases["parameters"].append(_setting(column))
            elif role == CONTEXT.label:
                bases["parameters"].append(Basis(column["name"], CONTEXT, named))
            elif role in RESULTS:
                bases["objectives"].append(Basis(column["name"], RESULTS[role], named))
        return bases

    def follow(self, rows: Sequence[Row]) -> None:
        """Show a direction that was changed in the form, and say which columns will not be recorded."""
        by_key, left_out = {row.basis.key: row for row in rows}, []
        for column in self.proposals:
            heading, row = column["column"], by_key.get(column["name"])
            if row and self.role(heading) in RESULTS:
                self.set_role(heading, next((r for r, k in RESULTS.items() if k is row.kind), self.role(heading)))
            if row is None and self.role(heading) not in (NOTE, LABEL, OWN):
                left_out.append(heading)
        self._left_out.value = controls.hint(f"Left out: {listing(left_out, 30)}." if left_out else "").value

    def tell(
        self, tell: Callable[..., Receipt], rows: Sequence[Row], levels: Mapping[str, Mapping[Level, Level]]
    ) -> Receipt:
        """Record or preview the sheet. Each cell that is refused gets a field in which to mend it."""
        assert self.block is not None
        names = {row.basis.key: row.name for row in rows}
        meaning: dict[str, str | None] = {}
        for column in self.proposals:
            heading, role = column["column"], self.role(column["column"])
            if role != OWN:
                meaning[heading] = "label" if role == LABEL else names.get(column["name"]) if role != NOTE else None
            elif old := next((key for key in names if key and column["name"].startswith(f"{key}_")), None):
                meaning[heading] = names[old] + column["name"].removeprefix(old)  # yield_error follows yield
        block, notes = self._with_notes(self.mended(self.block))
        try:
            return tell(block, columns=meaning | notes, levels=levels, decimal=self.decimal.value or None)
        except HitlboError as refusal:
            headings = {name: heading for heading, name in meaning.items() if name}
            faults = [Fault(f.row, headings.get(f.column or "", f.column), f.message) for f in refusal.faults]
            self._mending.offer(faults, self.block)
            raise bad_rows([_if_blank(fault, block) for fault in faults]) from None

    def _with_notes(self, block: Block) -> tuple[Block, dict[str, str]]:
        """A run has one note, so dates, operators and remarks are joined in the first of their columns."""
        headings = [column["column"] for column in self.proposals if self.role(column["column"]) == NOTE]
        if not headings:
            return block, {}
        position = [as_text(title).strip() for title in block.titles].index(headings[0])
        lines = []
        for line, *cells in zip(block.lines, *(self.cells(heading, block) for heading in headings), strict=True):
            parts = [_noted(heading, cell) for heading, cell in zip(headings, cells, strict=True) if not is_blank(cell)]
            before = [line.at(place) for place in range(position)]
            lines.append(Line(line.number, [*before, "; ".join(parts), *line.cells[position + 1 :]]))
        return replace(block, lines=lines), {headings[0]: "note"}


def _if_blank(fault: Fault, block: Block) -> Fault:
    """A campaign would take a run's id in place of its settings, and says so. One that is being made has no ids."""
    headings = [as_text(title).strip() for title in block.titles]
    line = next((line for line in block.lines if line.number == fault.row), None)
    if line and fault.column in headings:
        cell = line.at(headings.index(fault.column))
        if is_blank(cell) or says_no_value(cell):
            return fault_at(line.number, fault.column, "there is no value. Say what it was, or leave the run out.")
    return fault


def _guess(column: Proposal) -> str:
    if column["role"] == "result":
        return next(role for role, kind in RESULTS.items() if kind.implied["goal"] == column["goal"])
    is_own_text = column["role"] == "own" and column["name"].casefold() in ("note", "label")
    return _GUESSES.get(column["name"].casefold() if is_own_text else column["role"], LEFT_OUT)


def _setting(column: Proposal) -> Basis:
    """A column that was not proposed as a setting may lack a range, which is then left to be typed."""
    has_range = column["low"] is not None
    kind = _SETTINGS.get(column["kind"]) or _SETTINGS["continuous" if has_range else "categorical"]
    arguments: dict[str, Any] = {name: column[name] for name in ("name", "unit", "low", "high")}
    # Numbers may stand for catalysts, so they are ready to be choices too.
    arguments |= {"levels": column["levels"], "values": column["levels"] if has_range else None}
    return Basis(column["name"], kind, {name: value for name, value in arguments.items() if value is not None})


def _noted(heading: str, cell: object) -> str:
    plain_note = heading.casefold().rstrip("s") in ("note", "comment", "remark")
    return as_text(cell).strip() if plain_note else f"{heading}: {as_text(cell).strip()}"
