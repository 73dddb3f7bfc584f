"""What if I ran this? The model's prediction for a recipe that is typed in."""

from __future__ import annotations

from typing import Any

import ipywidgets as w

from hitlbo.errors import HitlboError
from hitlbo.panels.controls import choice, row, show, text_field
from hitlbo.panels.insight.common import awaited, rerun_on_choice
from hitlbo.panels.session import Session
from hitlbo.panels.wording import worded
from hitlbo.problem import Categorical, Numeric, Parameter
from hitlbo.problem.runs import Conditions
from hitlbo.report.estimates import RESULTS_TO_PREDICT, best_recipes, recipes_of
from hitlbo.report.markup import caution
from hitlbo.report.prediction import prediction_html
from hitlbo.report.snapshot import Snapshot
from hitlbo.report.text import cell, titled
from hitlbo.sheets import parse_number

DIGITS = 6


class WhatIf(w.VBox):
    """A field per parameter, filled in at first from the best run. Nothing here is recorded."""

    def __init__(self, session: Session) -> None:
        self._optimizer = session.optimizer
        self._parameters: tuple[Parameter, ...] = ()
        self.fields: dict[str, w.Text | w.Dropdown] = {}
        self.answer, self._row = awaited(), row([])
        title = w.HTML("<b>What if I ran this?</b> Change a value and press Enter. Nothing is recorded.")
        super().__init__([title, self._row, self.answer])
        self.add_class("hl-column")
        self._rerun = session.on_model(self._predict, self._present)
        session.on_model(self._starting_point, self._make_fields)

    def _starting_point(self) -> tuple[Snapshot, Conditions] | None:
        """The best run, or failing that the latest, if the fields have to be made. None leaves them as they are."""
        snapshot = Snapshot.of(self._optimizer)
        if self._parameters == snapshot.parameters or len(recipes_of(self._optimizer)) < RESULTS_TO_PREDICT:
            return None
        best = next((recipe.run for recipe in best_recipes(self._optimizer)), snapshot.measured[-1])
        return snapshot, {setting.name: best.conditions.get(setting.name) for setting in snapshot.settings}

    def _make_fields(self, start: tuple[Snapshot, Conditions] | None) -> None:
        if start is not None:
            snapshot, conditions = start
            self._parameters = snapshot.parameters
            self.fields = {p.name: _field(p, conditions.get(p.name)) for p in self._parameters}
            self._row.children = list(self.fields.values())
            rerun_on_choice(self._rerun, *self.fields.values())
            self._rerun()
        show(self, bool(self.fields))

    def _predict(self) -> tuple[str, set[str]]:
        """The answer, and the optional parameters that do not apply."""
        snapshot = Snapshot.of(self._optimizer)
        if self._parameters != snapshot.parameters:
            return "", set()
        typed = {name: field.value for name, field in self.fields.items()}
        inactive: set[str] = set()
        try:
            conditions = {p.name: _read(p, typed[p.name]) for p in self._parameters}
            inactive = snapshot.definition.inactive(conditions)
            return prediction_html(self._optimizer, snapshot.definition.blanked(conditions)), inactive
        except HitlboError as refusal:
            return caution(worded(refusal)), inactive

    def _present(self, answer: tuple[str, set[str]]) -> None:
        self.answer.value, inactive = answer
        for name, field in self.fields.items():
            show(field, name not in inactive)


def _field(parameter: Parameter, value: Any) -> w.Text | w.Dropdown:
    if not isinstance(parameter, Categorical):
        blank = "" if isinstance(parameter, Numeric) else "the latest"
        return text_field(titled(parameter), cell(value, DIGITS), placeholder=blank)
    dropdown = choice(parameter.name, [(cell(level), level) for level in parameter.levels])
    if value in parameter.levels:
        dropdown.value = value
    return dropdown


def _read(parameter: Parameter, typed: Any) -> Any:
    if isinstance(parameter, Categorical):
        return typed
    if not typed.strip():
        return None
    return parse_number(typed, name=parameter.name, unit=parameter.unit) if isinstance(parameter, Numeric) else typed
