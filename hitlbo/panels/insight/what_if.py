"""What if I ran this? The model's prediction for a recipe that is typed in."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import ipywidgets as w
import pandas as pd

from hitlbo.errors import HitlboError
from hitlbo.panels.controls import choice, row, show, text_field
from hitlbo.panels.insight.common import awaited, rerun_on_choice
from hitlbo.panels.session import Session
from hitlbo.problem import Categorical, Parameter
from hitlbo.report.snapshot import RESULTS_TO_PREDICT, Snapshot
from hitlbo.report.tables import estimate, paragraph, table_html
from hitlbo.report.text import cell, titled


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
        self._rerun = session.on_model(self._predict, lambda html: setattr(self.answer, "value", html))
        session.on_model(self._starting_point, self._make_fields)

    def _starting_point(self) -> Mapping[str, Any] | None:
        """The best run, or failing that any, if the fields have to be made. None leaves them as they are."""
        measured = Snapshot.of(self._optimizer).measured
        if self._parameters == self._optimizer.parameters or len(measured) < RESULTS_TO_PREDICT:
            return None
        return (self._optimizer.best().to_dict("records") or measured.to_dict("records"))[0]

    def _make_fields(self, start: Mapping[str, Any] | None) -> None:
        if start is not None:
            self._parameters = self._optimizer.parameters
            self.fields = {p.name: _field(p, start.get(p.name)) for p in self._parameters}
            self._row.children = list(self.fields.values())
            rerun_on_choice(self._rerun, *self.fields.values())
            self._rerun()
        show(self, bool(self.fields))

    def _predict(self) -> str:
        if self._parameters != self._optimizer.parameters:
            return ""
        recipe = {name: field.value for name, field in self.fields.items() if field.value != ""}
        try:
            true, single = (self._optimizer.predict([recipe], noise=noise).iloc[0] for noise in (False, True))
        except HitlboError as refusal:
            return paragraph(str(refusal), "hitlbo-verdict")
        rows = [(titled(m), estimate(true, m), estimate(single, m)) for m in self._optimizer.objectives]
        return table_html(pd.DataFrame(rows, columns=["", "true value (90% range)", "one measurement (90% range)"]))


def _field(parameter: Parameter, value: Any) -> w.Text | w.Dropdown:
    if not isinstance(parameter, Categorical):
        return text_field(titled(parameter), cell(value))
    dropdown = choice(parameter.name, [(cell(level), level) for level in parameter.levels])
    if value in parameter.levels:
        dropdown.value = value
    return dropdown
