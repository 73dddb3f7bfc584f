"""The set-up form of a campaign that does not exist yet."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ipywidgets as w

from hitlbo.errors import HitlboError
from hitlbo.optimizer import Optimizer
from hitlbo.panels import controls, files
from hitlbo.panels.banner import Banner
from hitlbo.panels.setup import kinds
from hitlbo.panels.setup.form import Form
from hitlbo.panels.setup.rows import Row
from hitlbo.problem.values import plain
from hitlbo.sheets import propose

PROPOSED = {kind.declaration.__name__.lower(): kind for kind in kinds.PARAMETERS}


class Creation(w.VBox):
    """Calls `created` once, with the new campaign and the banner that holds any warnings about it."""

    def __init__(self, path: Path | None, created: Callable[[Optimizer, Banner], None]) -> None:
        self._created, self._done = created, False
        self._sheet: bytes | None = None
        self._banner, self._sheet_banner = Banner(), Banner()
        self._file = controls.text_field("Save as", str(path or "campaign.hitlbo"), placeholder="keep in memory only")
        controls.show(controls.styled(self._file, "hl-medium"), path is None)
        self._tab = controls.styled(controls.text_field("Workbook tab", placeholder="if it has several"), "hl-medium")
        self._record = controls.tick_box("Record the sheet's rows as earlier results", True)
        controls.show(self._record, False)
        create = controls.button("Create campaign", self._create, primary=True)
        self.form = Form([self._file, create, self._record], self._banner, lambda: {"path": self._path()})
        self.form.parameters.add()
        self.form.objectives.add()
        self.form.sources.add(kinds.SOURCES[1])
        self.form.show_python()
        self._file.observe(lambda _: self.form.show_python(), "value")
        start = controls.row(
            [
                files.upload_button("Start from a sheet", self._propose),
                self._tab,
                controls.hint(f"Earlier runs can fill in the form for you: {files.UPLOAD_LIMIT}."),
            ]
        )
        super().__init__([start, self._sheet_banner, self.form])
        self.add_class("hl-column")

    def _path(self) -> str | None:
        return self._file.value.strip() or None

    def _propose(self, name: str, content: bytes) -> None:
        with self._sheet_banner.catching():
            table = propose(io.BytesIO(content), sheet=self._tab.value.strip() or None)
            columns = [column for column in table.to_dict("records") if column["kind"] in PROPOSED]
            # Sheets usually end on what was measured.
            measured = next((column for column in reversed(columns) if column["kind"] != "categorical"), None)
            self.form.parameters.load([])
            self.form.objectives.load([])
            for column in columns:
                (self._add_objective if column is measured else self._add_parameter)(column)
            self._sheet = content
            controls.show(self._record, True)
            self.form.show_python()
            advice = "Check the ranges, and that everything you measure is among the objectives."
            self._sheet_banner.say(f"The form is filled in from {name}. {advice}", "info")

    def _add_parameter(self, column: dict[str, Any]) -> None:
        row = self.form.parameters.add(PROPOSED[column["kind"]], _arguments(column))
        row.column = column["column"]

        def move() -> None:
            if row in self.form.parameters.rows:
                self._add_objective(column)
                row.removed.value = True

        if column["kind"] != "categorical":
            row.extras.children = [controls.styled(controls.button("Make it an objective", move), "hl-quiet")]

    def _add_objective(self, column: dict[str, Any]) -> None:
        self.form.objectives.add(values=_arguments(column)).column = column["column"]

    def _create(self) -> None:
        if self._done:
            return
        optimizer = None
        self._banner.clear()
        with self._banner.catching():
            arguments, path = self.form.arguments(), self._path()
            for name, noun in [("parameters", "parameter"), ("objectives", "objective")]:
                if not arguments[name]:
                    raise HitlboError(f"Fill in at least one {noun} above.")
            self._tell_sheet(Optimizer(**arguments).preview)  # so that a refused sheet leaves no file behind
            started = Optimizer(**arguments, path=path)
            self._tell_sheet(started.tell)
            optimizer = started
        if optimizer is not None:
            self._done = True
            self._created(optimizer, self._banner)

    def _tell_sheet(self, tell: Callable[..., object]) -> None:
        if self._sheet and self._record.value:
            rows: list[Row] = [*self.form.parameters.rows, *self.form.objectives.rows]
            columns = {row.column: row.name for row in rows if row.column}
            tell(io.BytesIO(self._sheet), sheet=self._tab.value.strip() or None, columns=columns)


def _arguments(column: dict[str, Any]) -> dict[str, Any]:
    known = {name: plain(value) for name, value in column.items()}
    return known | {"values": known["levels"]}
