"""An uploaded table whose columns each get a role."""

import base64
import io
import json
import zipfile
from collections.abc import Callable, Sequence
from html import escape
from itertools import islice
from pathlib import Path
from typing import Any

import ipywidgets as w

from hitlbo import home
from hitlbo.panels import controls, files
from hitlbo.panels.banner import Banner
from hitlbo.panels.session import Session
from hitlbo.panels.setup.advice import ADVICE
from hitlbo.panels.setup.inputs import Inputs
from hitlbo.problem.values import plain
from hitlbo.report.text import counted, shorten
from hitlbo.sheets import Block, find_table, is_blank, propose
from hitlbo.sheets.cells.text import as_text

LEFT_OUT = "Leave out"
TAB, DECIMAL = "Workbook tab", "Decimal mark"
MARKS = [("As it looks", ""), ("Comma: 1.200 is 1200", ","), ("Point: 1,200 is 1200", ".")]
_ROLE = "role of "

Proposal = dict[str, Any]


def proposals_for(block: Block, decimal: str = "") -> list[Proposal]:
    table = propose(block, decimal=decimal or None).to_dict("records")
    return [{name: plain(value) for name, value in column.items()} for column in table]


class UploadedTable(w.VBox):
    """`changed` is called when the table or a role changes. The file is kept for `place`, to outlive a reload."""

    def __init__(
        self, button: str, purpose: str, place: Path | None, changed: Callable[[], None], typed: Callable[[], None]
    ) -> None:
        self.title, self._place, self._changed, self._busy = button, place, changed, False
        self.block: Block | None = None
        self.is_read = False  # whether `block` is of the last file offered
        self.proposals: list[Proposal] = []
        self.banner, self.inputs = Banner(ADVICE), Inputs(self.refresh, typed)
        self._offered: tuple[str, bytes] | None = None
        self._lines: dict[str, w.HBox] = {}
        self._summary = controls.styled(w.HTML(), "hl-grow")
        self._columns, self.below = controls.column([], "hl-roles"), controls.column([])
        self.tab = controls.text_field(TAB, placeholder="if it has several", context=button)
        self.tab.observe(lambda _: self._read(), "value")
        self.decimal = controls.choice(DECIMAL, MARKS, context=button)
        self._options = controls.row(
            [
                self._summary,
                controls.styled(self.inputs.add(TAB, self.tab), "hl-medium"),
                self.inputs.add(DECIMAL, self.decimal),
            ]
        )
        upload = files.upload_button(button, self._receive, self.banner)
        self._forget = controls.styled(controls.button("Forget this file", self.forget), "hl-quiet")
        top = controls.row([upload, self._forget, controls.hint(f"{purpose}: {files.UPLOAD_LIMIT}.")], "hl-centred")
        super().__init__([top, self._options, self._columns, self.below, self.banner])
        self._show_options()
        self.add_class("hl-column")

    def resume(self) -> None:
        if kept := home.kept_form(self._place, self.title):
            name, content = json.loads(kept)
            self._offered = name, base64.b64decode(content)
            self._read()

    def forget(self) -> None:
        self._offered, self.block, self.proposals, self.is_read = None, None, [], False
        home.keep_form(self._place, "", self.title)
        self._columns.children = self.below.children = ()
        self._summary.value = ""
        self._show_options()
        self.banner.clear()
        self.inputs.discard()
        self._changed()

    def refresh(self) -> None:
        """Propose again, after a change of the file, of a role or of a cell."""
        with Session.lock:
            if self.block is None or self._busy:
                return
            self._busy = True
            with self.banner.catching():
                self.proposals = proposals_for(self.mended(self.block), self.decimal.value)
                self._columns.children = self.role_lines()
                self._changed()
            self._busy = False

    def mended(self, block: Block) -> Block:
        return block

    def role_lines(self) -> list[w.Widget]:
        raise NotImplementedError

    def cells(self, heading: str, block: Block | None = None) -> list[object]:
        block = block or self.block
        assert block is not None
        position = [as_text(title).strip() for title in block.titles].index(heading)
        return [line.at(position) for line in block.lines]

    def role(self, heading: str) -> str:
        return str(self.inputs[_ROLE + heading].value)

    def set_role(self, heading: str, role: str) -> None:
        self.inputs[_ROLE + heading].value = role

    def role_line(self, heading: str, cells: Sequence[object], roles: Sequence[str], guess: str, why: str) -> w.HBox:
        """A role that the person chose stays, and any other follows the guess."""
        label, options = _ROLE + heading, [(role, role) for role in roles]
        if label not in self.inputs:
            choice = controls.choice("Role", options, visible=False, context=heading)
            choice.value = guess
            about = controls.styled(w.HTML(), "hl-about")
            self._lines[heading] = controls.row([about, self.inputs.add(label, choice), w.HTML()], "hl-centred")
        controls.set_options(self.inputs[label], options)
        self.inputs.rebase(label, guess)
        about, _, reason = self._lines[heading].children
        distinct = (cell for cell in dict.fromkeys(cells) if not is_blank(cell))
        texts = [shorten(as_text(cell), 24) for cell in islice(distinct, 4)]
        samples = " · ".join(texts[:3] + ["…"] * (len(texts) > 3))
        about.value = f'<b>{escape(heading)}</b> <span class="hl-hint">{escape(samples or "empty")}</span>'
        reason.value = f'<span class="hl-hint">{escape(why if self.role(heading) == guess else "")}</span>'
        return self._lines[heading]

    def _show_options(self) -> None:
        for widget in (self._options, self._forget):
            controls.show(widget, self._offered is not None)
        controls.show(self.tab, self._is_workbook())

    def _is_workbook(self) -> bool:
        return self._offered is not None and zipfile.is_zipfile(io.BytesIO(self._offered[1]))

    def _receive(self, name: str, content: bytes) -> None:
        self._offered = name, content
        self._read()

    def _read(self) -> None:
        """A file that is refused leaves the one before it in place."""
        if self._offered is None:
            return
        name, content = self._offered
        self._show_options()
        self.banner.clear()
        self.is_read = False
        with self.banner.catching():
            tab = self.tab.value.strip() if self._is_workbook() else ""
            self.block = find_table(io.BytesIO(content), tab or None)
            self.is_read = True
            home.keep_form(self._place, json.dumps([name, base64.b64encode(content).decode()]), self.title)
            rows = counted(len(self.block.lines), "row")
            self._summary.value = f"<b>{escape(name)}</b> has {rows}. Check what each column is taken for."
            self.refresh()
