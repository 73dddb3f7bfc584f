"""A table as it would be if its cells said what they were meant to."""

import re
from collections.abc import Mapping
from dataclasses import replace

from hitlbo.errors import HitlboError, Message
from hitlbo.sheets.cells.numbers import doubt_about_points, notation_of, parse_cell
from hitlbo.sheets.cells.text import as_text, is_blank, quoted
from hitlbo.sheets.read.grids.grid import GridRow
from hitlbo.sheets.read.runs.supplements import is_left_out
from hitlbo.sheets.read.tables.blocks import Block
from hitlbo.sheets.refusals import located

_MARK_AND_THREE = re.compile(r"^\W*[1-9][0-9]{0,2}[.,][0-9]{3}(?![0-9.,])")


def respelt(block: Block, meanings: Mapping[str, Mapping[str, object]]) -> Block:
    """`meanings` is by heading, and then by a cell's text."""
    by_position = {at: meanings[_text(title)] for at, title in enumerate(block.titles) if _text(title) in meanings}
    lines = []
    for line in block.lines if by_position else ():
        cells = [line.at(at) for at in range(len(block.titles))]
        for at, said in by_position.items():
            cells[at] = said.get(_text(cells[at]), cells[at])
        if not any(map(is_left_out, cells)):
            lines.append(GridRow(line.number, cells))
    return replace(block, lines=lines) if by_position else block


def cell_texts(block: Block) -> set[tuple[str, str]]:
    """Each heading with each text under it."""
    return {(_text(title), _text(line.at(at))) for at, title in enumerate(block.titles) for line in block.lines}


def decimal_doubts(block: Block) -> list[Message]:
    """One for each column with a number such as 1,200 that the table's others do not settle."""
    notation, doubts = notation_of(cell for line in block.lines for cell in line.cells), []
    for at, title in enumerate(block.titles):
        cells = list(dict.fromkeys(cell for line in block.lines if isinstance(cell := line.at(at), str)))
        doubt = None if notation.decimal_marks else doubt_about_points(cells, block.grid.separator)
        for cell in filter(_MARK_AND_THREE.search, cells):
            try:
                parse_cell(cell, None, notation)
            except HitlboError as refusal:
                doubt = refusal.message if refusal.message.cause == "ambiguous-decimal" else doubt
        if doubt:
            doubts.append(located(doubt, f"column {quoted(title)}"))
    return doubts


def _text(cell: object) -> str:
    return "" if is_blank(cell) else as_text(cell).strip()
