"""What matters? Importance, the effect of one parameter, and a map of two."""

from __future__ import annotations

from dataclasses import dataclass

import ipywidgets as w

from hitlbo.insight import Effect
from hitlbo.panels.charts.figure import LiveChart
from hitlbo.panels.charts.heatmap import LiveMap
from hitlbo.panels.charts.recipe import RecipeCard
from hitlbo.panels.controls import column, row, show
from hitlbo.panels.insight.common import Options, awaited, following_choice, halves, measure_choice, rerun_on_choice
from hitlbo.panels.insight.what_if import WhatIf
from hitlbo.panels.session import Session
from hitlbo.report import answers
from hitlbo.report.charts.chart import Chart
from hitlbo.report.charts.effects import effect_charts, held_note, map_chart, results_chart
from hitlbo.report.estimates import summary_of, suspects_of, unbelievable
from hitlbo.report.markup import caption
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
        card, held = RecipeCard(session), w.HTML()
        self.importance, self.curve, self.map = awaited(), LiveChart(card.pick), LiveMap()
        session.on_change(lambda: setattr(held, "value", caption(held_note(session.state))))
        self._charts = column([row([self.first, self.second]), halves([self.curve, card], [self.map]), held])
        show(self._charts, False)
        super().__init__([halves([self.measure, self.importance], [WhatIf(session)]), self._charts])
        self.add_class("hl-column")
        rerun_on_choice(session.on_model(self._compute, self._present), self.measure, self.first, self.second)

    def _compute(self) -> _Answer:
        optimizer, measure = self._optimizer, self.measure.value
        snapshot, importance = Snapshot.of(optimizer), summary_of(optimizer).effects()
        words = answers.effects_html(snapshot, importance, measure.name, unbelievable(optimizer, [measure]))
        for against in snapshot.unsettable:
            if against.name == self.first.value:
                return _Answer(words, results_chart(snapshot, against, measure, suspects_of(optimizer)), None)
        x, *others = self._chosen(snapshot, answers.ranked(importance, measure.name))
        curve = optimizer.effects([x.name])
        if curve.empty:
            return _Answer(words, None, None)
        maps = (map_chart(snapshot, optimizer.effects([x.name, y.name]), x, y, measure) for y in others)
        return _Answer(words, effect_charts(snapshot, {x.name: curve}, measure)[0], next(maps, None))

    def _chosen(self, snapshot: Snapshot, ranked: list[Effect]) -> list[Setting]:
        """The two parameters to show, or the only one. A choice left open goes to the most important remaining."""
        settings = {setting.name: setting for setting in snapshot.settings}
        places = {effect.parameter: place for place, effect in enumerate(ranked)}
        first, second = self.first.value, self.second.value
        ranking = sorted(settings, key=lambda name: (name == second, places.get(name, len(places))))
        names = dict.fromkeys(name for name in (first or ranking[0], second, *ranking) if name in settings)
        return [settings[name] for name in names][:2]

    def _present(self, answer: _Answer) -> None:
        self.importance.value = answer.importance
        show(self._charts, answer.curve is not None)
        for view, chart in ((self.curve, answer.curve), (self.map, answer.map)):
            show(view, chart is not None)
            if chart:
                view.draw(chart)


def _first_options(snapshot: Snapshot) -> Options:
    names = [(item.name, item.name) for item in (*snapshot.settings, *snapshot.unsettable)]
    return [("The most important", ""), *(names if len(names) > 1 else [])]


def _second_options(snapshot: Snapshot) -> Options:
    names = [(setting.name, setting.name) for setting in snapshot.settings]
    return [("The next one", ""), *(names if len(names) > 1 else [])]
