"""Mending the cells of an uploaded sheet on the page. The file itself stays as it is."""

import json
from collections.abc import Sequence
from dataclasses import replace
from html import escape

import ipywidgets as w

from hitlbo.errors import Fault
from hitlbo.panels import controls
from hitlbo.panels.setup.inputs import Inputs
from hitlbo.report.text import shorten
from hitlbo.sheets import Block, is_blank
from hitlbo.sheets.cells.text import as_text
from hitlbo.sheets.read.grids.grid import Line

MOST_OFFERED = 20
_MEND, _SKIP = "mend ", "skip "
# A heading and a cell's text, or no heading and the whole row's. Row numbers would not survive a mended file.
Place = tuple[str, str]


class Mending(w.VBox):
    """One line for each text that is refused in a column, however many rows hold it."""

    def __init__(self, inputs: Inputs) -> None:
        super().__init__()
        self._inputs = inputs
        self._lines: dict[Place, w.HBox] = {}
        self.add_class("hl-column")

    def offer(self, faults: Sequence[Fault], block: Block) -> None:
        lines = {line.number: _places(line, block) for line in block.lines}
        places = [
            (fault.column, texts[fault.column]) if fault.column in texts else ("", texts[""])
            for fault in faults
            if (texts := lines.get(fault.row or 0))
        ]
        self._show([*self._shown(), *list(dict.fromkeys(places))[:MOST_OFFERED]], block)

    def applied(self, block: Block) -> Block:
        edits = {label: now for label, (_, now) in self._inputs.edits().items() if label.startswith((_MEND, _SKIP))}
        self._show([*self._shown(), *(tuple(json.loads(label.partition(" ")[2])) for label in edits)], block)
        headings, lines = _headings(block), []
        for line in block.lines:
            texts = _places(line, block) if edits else {}
            if not any(edits.get(_label(_SKIP, place)) for place in texts.items()):
                mends = [edits.get(_label(_MEND, (heading, texts.get(heading, "")))) for heading in headings]
                cells = [mend or line.at(position) for position, mend in enumerate(mends)]
                lines.append(Line(line.number, cells + line.cells[len(cells) :]) if any(mends) else line)
        return replace(block, lines=lines)

    def _shown(self) -> list[Place]:
        return [place for place, line in self._lines.items() if line in self.children]

    def _show(self, places: Sequence[Place], block: Block) -> None:
        rows: dict[Place, list[int]] = {place: [] for place in places}
        for line in block.lines if rows else ():
            for place in rows.keys() & _places(line, block).items():
                rows[place].append(line.number)
        self.children = [self._line(place, numbers) for place, numbers in rows.items() if numbers]

    def _line(self, place: Place, rows: list[int]) -> w.HBox:
        heading, text = place
        what = f"{heading}: {f'“{shorten(text, 40)}”' if text else 'blank'}" if heading else shorten(text, 60)
        if place not in self._lines:
            meaning = controls.styled(controls.text_field("stands for", context=what), "hl-inline")
            fields = [self._inputs.add(_label(_MEND, place), meaning)] if heading else []
            skip = self._inputs.add(_label(_SKIP, place), controls.tick_box("Leave the run out"))
            self._lines[place] = controls.row([controls.styled(w.HTML(), "hl-about"), *fields, skip], "hl-centred")
        where = f"row {rows[0]}" + (f" and {len(rows) - 1} more" if len(rows) > 1 else "")
        self._lines[place].children[0].value = f'<span class="hl-caution">{escape(what)}</span> in {where}'
        return self._lines[place]


def _headings(block: Block) -> list[str]:
    return ["" if is_blank(title) else as_text(title).strip() for title in block.titles]


def _places(line: Line, block: Block) -> dict[str, str]:
    texts = ["" if is_blank(cell := line.at(place)) else as_text(cell).strip() for place in range(len(block.titles))]
    return dict(zip(_headings(block), texts, strict=True)) | {"": ", ".join(filter(None, texts))}


def _label(action: str, place: Place) -> str:
    return action + json.dumps(place)
