"""The two charts that stay in view while a campaign runs."""

from __future__ import annotations

from dataclasses import replace
from itertools import combinations

import ipywidgets as w
import pandas as pd

from hitlbo.insight import Best
from hitlbo.panels.charts.figure import LiveChart
from hitlbo.panels.charts.heatmap import LiveMap
from hitlbo.panels.charts.priorities import Priorities
from hitlbo.panels.charts.recipe import RecipeCard
from hitlbo.panels.controls import choice, row, set_options, show, styled
from hitlbo.panels.session import Session
from hitlbo.report.charts.chart import Chart
from hitlbo.report.charts.parallel import parallel_chart
from hitlbo.report.charts.regret import regret_chart
from hitlbo.report.charts.tradeoffs import best_so_far_chart, limit_chart, pareto_chart
from hitlbo.report.charts.window import window_chart
from hitlbo.report.estimates import Estimates, summary_of, unbelievable
from hitlbo.report.snapshot import Snapshot
from hitlbo.report.window import USUAL_CHANCE

SET_PRIORITIES = "Set priorities"


def pareto_part(session: Session) -> w.Widget:
    """The Pareto chart, or the best so far with one objective. Three or more start on parallel coordinates."""
    return ParetoPart(session)


def regret_part(session: Session) -> w.Widget:
    """The estimated regret with its band, and the true regret if the session has a simulated lab. Limits have none."""
    optimizer, lab = session.optimizer, session.lab
    view = LiveChart()

    def compute() -> Chart | None:
        if not (snapshot := Snapshot.of(optimizer)).objectives:
            return None
        truth = lab.regret(optimizer) if lab else None
        return regret_chart(snapshot, optimizer.progress(), unbelievable(optimizer), truth)

    if session.state.objectives:
        view.draw(replace(regret_chart(session.state, pd.DataFrame()), empty="Working it out…"))
    session.on_change(lambda: show(view, bool(session.state.objectives)))
    session.on_model(compute, lambda chart: view.draw(chart) if chart else None)
    return styled(view, "regret")


def window_part(session: Session) -> w.Widget:
    """For a campaign with only limits, in place of the regret: where they are met."""
    optimizer, view = session.optimizer, LiveMap()

    def compute() -> Chart | None:
        is_wanted = not Snapshot.of(optimizer).objectives
        return window_chart(optimizer, summary_of(optimizer).window(USUAL_CHANCE)) if is_wanted else None

    def present(chart: Chart | None) -> None:
        show(view, chart is not None)
        if chart:
            view.draw(chart)

    show(view, False)
    session.on_model(compute, present)
    return view


class ParetoPart(w.HBox):
    """Measured points are drawn at once on every change, and what the model adds follows when it is ready."""

    def __init__(self, session: Session) -> None:
        self._optimizer = session.optimizer
        self._snapshot, self._estimates = session.state, Estimates()
        self._recommended: Best | None = None
        self._had_priorities = False
        self.card = RecipeCard(session)
        self.chart = LiveChart(self.card.pick)
        self.parallel: LiveChart | None = None
        self.view = choice("Objectives to show", [], visible=False)
        self._toggle = styled(w.ToggleButton(description=SET_PRIORITIES), "hl-quiet")
        self._charts = styled(w.VBox([self.chart]), "hitlbo-chart")
        self._choices = row([self.view, self._toggle], "hitlbo-choices")
        session.on_model(lambda: Estimates.of(self._optimizer), self._add_estimates)
        self._priorities = Priorities(session, self._mark)
        super().__init__([styled(w.VBox([self._charts, self._choices, self.card]), "hitlbo-chart"), self._priorities])
        styled(self, "pareto", "hitlbo-halves")
        self._toggle.observe(session.guard(lambda _: self._open_priorities()), "value")
        self.view.observe(session.guard(lambda _: self._draw()), "value")
        session.on_change(self._follow)

    def _follow(self) -> None:
        self._snapshot = Snapshot.of(self._optimizer)
        names = [objective.name for objective in self._snapshot.objectives]
        if len(names) > 2 and self.parallel is None:
            self.parallel = LiveChart(self.card.pick)
            self._charts.children = [self.chart, self.parallel]
        pairs = [(f"{y} against {x}", (x, y)) for x, y in combinations(names, 2)] if len(names) > 2 else []
        limits = [(limit.name, (limit.name,)) for limit in self._snapshot.limits]
        set_options(self.view, [("All objectives", ()), *pairs] if names else limits)
        show(self.view, len(self.view.options) > 1)
        show(self._toggle, len(names) > 1)
        if self._snapshot.has_priorities != self._had_priorities or len(names) < 2:
            self._toggle.value = self._had_priorities = self._snapshot.has_priorities
        self._draw()

    def _open_priorities(self) -> None:
        is_open = self._toggle.value
        self._toggle.description = "Hide priorities" if is_open else SET_PRIORITIES
        (self.add_class if is_open else self.remove_class)("hitlbo-double")
        self._priorities.set_open(is_open)

    def _mark(self, recommended: Best | None) -> None:
        if recommended is not self._recommended:
            self._recommended = recommended
            self._draw()

    def _add_estimates(self, estimates: Estimates) -> None:
        self._estimates = estimates
        self._draw()

    def _draw(self) -> None:
        snapshot = self._snapshot
        estimates = replace(self._estimates, recommended=self._recommended or self._estimates.recommended)
        objectives = snapshot.objectives
        pair = [objective for objective in objectives if objective.name in (self.view.value or ())]
        if not objectives:
            # While the options are replaced, none is chosen.
            limit = next((one for one in snapshot.limits if (one.name,) == self.view.value), snapshot.limits[0])
            self.chart.draw(limit_chart(snapshot, estimates, limit))
        elif len(objectives) == 1:
            self.chart.draw(best_so_far_chart(snapshot, estimates))
        else:
            self.chart.draw(pareto_chart(snapshot, estimates, *(pair or objectives[:2])))
        if self.parallel:
            in_parallel = len(objectives) > 2 and not pair
            show(self.chart, not in_parallel)
            show(self.parallel, in_parallel)
            if in_parallel:
                self.parallel.draw(parallel_chart(snapshot, estimates))
