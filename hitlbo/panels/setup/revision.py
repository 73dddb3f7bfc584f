"""The set-up form of a running campaign."""

from typing import Any

import ipywidgets as w

from hitlbo.panels import controls
from hitlbo.panels.notation import NUMBER
from hitlbo.panels.session import Session
from hitlbo.panels.setup.form import Code, Form
from hitlbo.panels.setup.rows import Row
from hitlbo.problem import Method

LISTS = ("parameters", "objectives", "sources", "constraints")


class Revision(Form):
    def __init__(self, session: Session) -> None:
        self._session, self._optimizer = session, session.optimizer
        self._loaded: dict[str, Any] = {}
        self._fills: dict[Row, w.Text] = {}
        actions = [
            controls.button("Apply changes", session.guard(self._apply), primary=True),
            controls.button("Discard changes", session.guard(self._load)),
            controls.hint("Every result is kept."),
        ]
        super().__init__(actions, session.banner, self._without_field)
        self.parameters.decorate = self._offer_fill
        session.on_change(self._follow)

    def _current(self) -> dict[str, Any]:
        return {name: list(getattr(self._optimizer, name)) for name in LISTS} | {"budget": self._optimizer.budget}

    def _follow(self) -> None:
        if self._current() != self._loaded:
            self._load()

    def _load(self) -> None:
        self._loaded = self._current()
        for name in LISTS:
            getattr(self, name).load(self._loaded[name])
        self.budget.value = "" if self._loaded["budget"] is None else NUMBER.write(self._loaded["budget"])
        self.show_python()

    def _offer_fill(self, row: Row) -> None:
        if row.original is None:
            self._fills[row] = controls.text_field("Value in earlier runs", context=row.title)
            row.extras.children = [controls.styled(self._fills[row], "hl-medium")]

    def _apply(self) -> None:
        # A list left out stays as the file has it, so renames reach it and another window's changes survive.
        changes = {name: value for name, value in self.arguments().items() if value != self._loaded[name]}
        if not changes:
            self._session.banner.say("The campaign is set up as shown.")
            return
        rename = self.parameters.renamed() | self.objectives.renamed() | self.sources.renamed()
        fills = {row.name: self._fills[row].value.strip() for row in self.parameters.rows if row in self._fills}
        self._optimizer.revise(
            **changes, again=True, rename=rename, fill={name: text for name, text in fills.items() if text}
        )
        self._session.banner.say("The changes are applied. The next suggestions follow them.")

    def _without_field(self) -> dict[str, Any]:
        optimizer = self._optimizer
        return {
            "candidates": None if optimizer.candidates is None else Code("your_table"),
            "labels": list(optimizer.labels),
            "method": None if optimizer.method == Method() else optimizer.method,
            "path": optimizer.path and str(optimizer.path),
            "seed": optimizer.seed,
        }
