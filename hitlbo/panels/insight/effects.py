"""What matters? Importance, the effect of one parameter, and a map of two."""

from __future__ import annotations

from dataclasses import dataclass

import ipywidgets as w

from hitlbo.panels.charts.figure import LiveChart
from hitlbo.panels.charts.heatmap import LiveMap
from hitlbo.panels.charts.recipe import RecipeCard
from hitlbo.panels.controls import column, row, show
from hitlbo.panels.insight.common import Options, awaited, following_choice, halves, measure_choice, rerun_on_choice
from hitlbo.panels.insight.holding import Holding
from hitlbo.panels.insight.what_if import WhatIf
from hitlbo.panels.session import Session
from hitlbo.report.charts.chart import Chart
from hitlbo.report.charts.effects import can_be_mapped, effect_charts, held_as_in, map_chart, results_chart
from hitlbo.report.effects import effects_html, ranked_settings
from hitlbo.report.estimates import held_run, summary_of, suspects_of
from hitlbo.report.snapshot import Setting, Snapshot


def what_matters(session: Session) -> w.Widget:
    """Which parameters change the outcome and how, and what any recipe would give."""
    return Effects(session)


@dataclass(frozen=True)
class _Answer:
    importance: str
    curve: Chart | None
    map: Chart | None


class Effects(w.VBox):
    """The charts show the parameters that matter most, until others are chosen."""

    def __init__(self, session: Session) -> None:
        self._optimizer = session.optimizer
        self.measure = measure_choice(session, "Effect on")
        self.first = following_choice(session, "Parameter", _first_options)
        self.second = following_choice(session, "Map it against", _second_options)
        card = RecipeCard(session)
        self.importance, self.curve, self.map = awaited(), LiveChart(card.pick), LiveMap()
        self._charts = column([row([self.first, self.second]), halves([self.curve, card], [self.map])])
        show(self._charts, False)
        super().__init__(
            [halves([self.measure, self.importance, Holding(session.branch())], [WhatIf(session)]), self._charts]
        )
        self.add_class("hl-column")
        rerun_on_choice(session.on_model(self._compute, self._present), self.measure, self.first, self.second)

    def _compute(self) -> _Answer:
        optimizer, measure = self._optimizer, self.measure.value
        snapshot, words = Snapshot.of(optimizer), effects_html(optimizer, measure)
        for against in snapshot.unsettable:
            if against.name == self.first.value:
                return _Answer(words, results_chart(snapshot, against, measure, suspects_of(optimizer)), None)
        settings = self._chosen(ranked_settings(snapshot, summary_of(optimizer).effects(), measure))
        if not settings or (table := optimizer.effects(settings[0].name)).empty:
            return _Answer(words, None, None)
        x, *others = settings
        (curve,) = effect_charts(snapshot, {x.name: table}, measure)
        curve = self._held(curve, snapshot, x.name)
        y = next(filter(can_be_mapped, others), None) if can_be_mapped(x) else None
        if y and (chart := map_chart(snapshot, optimizer.effects([x.name, y.name]), x, y, measure)):
            return _Answer(words, curve, self._held(chart, snapshot, x.name, y.name))
        return _Answer(words, curve, None)

    def _held(self, chart: Chart, snapshot: Snapshot, *shown: str) -> Chart:
        return held_as_in(chart, snapshot, held_run(self._optimizer, shown), shown)

    def _chosen(self, ranking: list[Setting]) -> list[Setting]:
        """With the two to show first. A choice left open goes to the most important remaining."""
        settings = {setting.name: setting for setting in ranking}
        second = self.second.value
        first = self.first.value or next((name for name in settings if name != second), second)
        return [settings[name] for name in dict.fromkeys([first, second, *settings]) if name in settings]

    def _present(self, answer: _Answer) -> None:
        self.importance.value = answer.importance
        show(self._charts, answer.curve is not None)
        for view, chart in ((self.curve, answer.curve), (self.map, answer.map)):
            show(view, chart is not None)
            if chart:
                view.draw(chart)


def _first_options(snapshot: Snapshot) -> Options:
    names = [(item.name, item.name) for item in (*snapshot.varied, *snapshot.unsettable)]
    return [("The most important", ""), *(names if len(names) > 1 else [])]


def _second_options(snapshot: Snapshot) -> Options:
    names = [(setting.name, setting.name) for setting in snapshot.varied if can_be_mapped(setting)]
    return [("The next one", ""), *(names if len(names) > 1 else [])]
