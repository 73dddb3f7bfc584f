"""Where is the specification met? The operating window, and the runs that would confirm it."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

import ipywidgets as w

from hitlbo.insight import Window
from hitlbo.panels.charts.heatmap import LiveMap
from hitlbo.panels.controls import button, choice, column, row, show, styled
from hitlbo.panels.insight.common import Options, awaited, following_choice, halves, rerun_on_choice
from hitlbo.panels.session import Session
from hitlbo.problem.runs import Conditions, Run
from hitlbo.report.charts.chart import Chart
from hitlbo.report.charts.window import window_chart, window_settings
from hitlbo.report.estimates import summary_of
from hitlbo.report.snapshot import Snapshot
from hitlbo.report.text import percent, runs_named
from hitlbo.report.window import USUAL_CHANCE, confirming, confirming_html, is_window_sought, specification, window_html

CHANCES = (0.5, 0.8, USUAL_CHANCE, 0.95, 0.99)
AXES = {"Draw it over": "The narrowest", "And over": "The next one"}
FIND, QUEUE = "Find the operating window", "Queue these runs"


class _Answer(NamedTuple):
    window: Window
    words: str
    chart: Chart | None


class OperatingWindow(w.VBox):
    """It takes a while to find, so a campaign that has shown no need of it gets only a button."""

    def __init__(self, session: Session) -> None:
        self._session, self._is_asked_for = session, False
        self._recipes: list[Conditions] = []
        self.chance = choice("With a chance of", [(percent(share), share) for share in CHANCES])
        self.chance.value = USUAL_CHANCE
        self._axes = [following_choice(session, label, partial(_options, blank)) for label, blank in AXES.items()]
        self._words, self.map = awaited(), LiveMap()
        self._find = button(FIND, session.guard(self._ask_for))
        self._queue = button(QUEUE, session.guard(self._queue_runs))
        self._chart = column([row(self._axes), self.map])
        self._body = halves([self.chance, self._words, self._queue], [self._chart])
        super().__init__([self._find, self._body, session.banner])
        styled(self, "hl-column")
        self._present(None)
        session.on_change(self._follow)
        self._rerun = session.on_model(self._compute, self._present)
        rerun_on_choice(self._rerun, self.chance, *self._axes)

    def _is_wanted(self, snapshot: Snapshot) -> bool:
        return is_window_sought(snapshot) or (self._is_asked_for and bool(specification(snapshot)))

    def _follow(self) -> None:
        is_wanted = self._is_wanted(self._session.state)
        show(self._find, not is_wanted)
        show(self._body, is_wanted)

    def _ask_for(self) -> None:
        self._is_asked_for = True
        self._follow()
        self._rerun()

    def _compute(self) -> _Answer | None:
        optimizer, chance = self._session.optimizer, self.chance.value
        if not self._is_wanted(snapshot := Snapshot.of(optimizer)):
            return None
        window = summary_of(optimizer).window(chance)
        chart = window_chart(optimizer, window, [axis.value or "" for axis in self._axes])
        return _Answer(window, window_html(snapshot, window, chance) + confirming_html(snapshot, window), chart)

    def _present(self, answer: _Answer | None) -> None:
        self._recipes = [conditions for _, conditions, _ in confirming(answer.window)] if answer else []
        show(self._queue, bool(self._recipes))
        show(self._chart, bool(answer and answer.chart))
        if answer:
            self._words.value = answer.words
            if answer.chart:
                self.map.draw(answer.chart)

    def _queue_runs(self) -> None:
        ids = [self._queued(recipe) for recipe in self._recipes]
        self._session.banner.say(f"Waiting on the Bench, under Runs to do: {runs_named(ids)}.")

    def _queued(self, recipe: Conditions) -> int:
        """A recipe that is waiting already is not queued again."""
        optimizer = self._session.optimizer
        snapshot = Snapshot.of(optimizer)

        def twin(runs: list[Run]) -> Run | None:
            own = (run for run in runs if run.source == snapshot.primary.name)
            return next((run for run in own if all(run.conditions.get(name) == recipe[name] for name in recipe)), None)

        if waiting := twin(snapshot.waiting):
            return waiting.id
        if done := twin(snapshot.measured):
            return optimizer.repeat(done.id, again=True)["id"].iloc[0]
        fixed = {name: value for name, value in recipe.items() if value is not None}
        return optimizer.ask(source=snapshot.primary.name, fixed=fixed, aim="window")["id"].iloc[0]


def _options(blank: str, snapshot: Snapshot) -> Options:
    names = [(setting.name, setting.name) for setting in window_settings(snapshot)]
    return [(blank, ""), *(names if len(names) > 2 else [])]
