"""What matters? Importance, the effect of one parameter, and a map of two."""

from __future__ import annotations

from dataclasses import dataclass

import ipywidgets as w
import numpy as np
import pandas as pd

from hitlbo.panels.charts.figure import LiveChart
from hitlbo.panels.charts.heatmap import LiveMap
from hitlbo.panels.controls import column, hint, row, show
from hitlbo.panels.insight.common import Options, awaited, following_choice, halves, measure_choice, rerun_on_choice
from hitlbo.panels.insight.what_if import WhatIf
from hitlbo.panels.session import Session
from hitlbo.problem import Categorical, Limit, Numeric, Objective
from hitlbo.report import answers
from hitlbo.report.charts.learned import effect_chart
from hitlbo.report.snapshot import Snapshot, numbers

Setting = Numeric | Categorical


def what_matters(session: Session) -> w.Widget:
    """Which parameters change the outcome and how, and what any recipe would give."""
    return Effects(session)


@dataclass(frozen=True)
class _Answer:
    measure: Objective | Limit
    importance: pd.DataFrame
    settings: list[Setting]
    curve: pd.DataFrame
    grid: pd.DataFrame

    @property
    def mappable(self) -> bool:
        """A map needs two parameters that vary, and a measure that the model has seen."""
        known = self.grid[np.isfinite(numbers(self.grid, f"{self.measure.name}_mean"))]
        return not known.empty and all(known[setting.name].nunique() > 1 for setting in self.settings)


class Effects(w.VBox):
    """The charts show the parameters that matter most, until others are chosen."""

    def __init__(self, session: Session) -> None:
        self._optimizer = session.optimizer
        self.measure = measure_choice(session, "Effect on")
        self.first = following_choice(session, "Parameter", lambda snapshot: _options(snapshot, "The most important"))
        self.second = following_choice(session, "Map it against", lambda s: _options(s, "The next one"))
        self.importance, self.curve, self.map = awaited(), LiveChart(), LiveMap()
        held = hint("Parameters that a chart does not show are held as in the best run.")
        self._charts = column([row([self.first, self.second]), halves([self.curve], [self.map]), held])
        show(self._charts, False)
        super().__init__([halves([self.measure, self.importance], [WhatIf(session)]), self._charts])
        self.add_class("hl-column")
        rerun_on_choice(session.on_model(self._compute, self._present), self.measure, self.first, self.second)

    def _compute(self) -> _Answer:
        measure, importance = self.measure.value, self._optimizer.importance()
        settings = self._chosen(answers.ranked(importance, measure.name))
        names = [setting.name for setting in settings]
        grid = self._optimizer.effects(names) if len(names) == 2 else pd.DataFrame()
        return _Answer(measure, importance, settings, self._optimizer.effects(names[:1]), grid)

    def _chosen(self, shares: dict[str, float]) -> list[Setting]:
        """The two parameters to show, or the only one. A choice left open goes to the most important remaining."""
        settings = {setting.name: setting for setting in Snapshot.of(self._optimizer).settings}
        first, second = self.first.value, self.second.value
        ranking = sorted(settings, key=lambda name: (name == second, -shares.get(name, 0)))
        names = dict.fromkeys(name for name in (first or ranking[0], second, *ranking) if name in settings)
        return [settings[name] for name in names][:2]

    def _present(self, answer: _Answer) -> None:
        self.importance.value = answers.importance_html(answer.importance, answer.measure.name)
        show(self._charts, not answer.curve.empty)
        show(self.map, answer.mappable)
        self.curve.draw(effect_chart(answer.curve, answer.settings[0], answer.measure))
        if answer.mappable:
            self.map.draw_effects(answer.grid, answer.settings[0], answer.settings[1], answer.measure)


def _options(snapshot: Snapshot, automatic: str) -> Options:
    names = [(setting.name, setting.name) for setting in snapshot.settings]
    return [(automatic, ""), *(names if len(names) > 1 else [])]
