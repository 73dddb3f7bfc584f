"""Priorities to try out beside the Pareto chart. Nothing is recorded until they are kept."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from html import escape

import ipywidgets as w

from hitlbo.errors import HitlboError
from hitlbo.insight import Best
from hitlbo.panels import controls
from hitlbo.panels.session import Session
from hitlbo.panels.wording import worded
from hitlbo.problem import Objective, Response
from hitlbo.report.estimates import recommendations
from hitlbo.report.markup import caption, caution
from hitlbo.report.recommended import recommendation_html
from hitlbo.report.snapshot import Goal, Snapshot
from hitlbo.report.text import cell, titled
from hitlbo.sheets import parse_number

WEIGHTS = (0.1, 0.2, 0.3, 0.5, 0.7, 1.0, 1.5, 2.0, 3.0, 5.0, 10.0)
ENDS = {"reference": "Of no use at", "good": "Good enough at"}
KEEP, PUT_BACK = "Keep these priorities", "Put back"


class Priorities(w.VBox):
    """`on_recommend` is given the recipe that they favour whenever they move, and None while they are hidden."""

    def __init__(self, session: Session, on_recommend: Callable[[Best | None], None]) -> None:
        self._session, self._on_recommend = session, on_recommend
        self._rows: list[_GoalRow] = []
        self._is_open = False
        self._fields, self._answer = controls.column([]), w.HTML()
        keep = controls.button(KEEP, session.guard(self._keep), primary=True)
        put_back = controls.styled(controls.button(PUT_BACK, session.guard(self._put_back)), "hl-quiet")
        hint = controls.hint("Once kept, they steer later runs.")
        self._actions = controls.row([keep, put_back, hint], "hl-centred")
        super().__init__([controls.section_title("Priorities"), self._fields, self._answer, self._actions])
        controls.styled(self, "hl-column", "hitlbo-priorities")
        controls.show(self, False)
        self._rerun = session.on_model(self._recommend, self._present)
        session.on_change(self._follow)

    def set_open(self, is_open: bool) -> None:
        """Closing drops what was not kept, so that the chart never marks a recipe by priorities out of sight."""
        self._is_open = is_open
        controls.show(self, is_open)
        self._put_back()

    def _follow(self) -> None:
        """What is being tried outlives new results, and gives way to a revision of the goals."""
        if self._is_open and [row.goal for row in self._rows] != self._session.state.objectives:
            self._put_back()

    def _put_back(self) -> None:
        goals = self._session.state.objectives if self._is_open else []
        self._rows = [_GoalRow(goal, self._moved) for goal in goals]
        self._fields.children = self._rows
        self._moved()

    def _moved(self) -> None:
        # Equal weights are a priority too, and a campaign that has none can keep them.
        is_new = any(row.is_changed for row in self._rows) or not self._session.state.has_priorities
        controls.show(self._actions, is_new)
        self._rerun()

    def _tried(self, snapshot: Snapshot) -> list[Response]:
        rows = [row for row in self._rows if row.is_changed or not snapshot.has_priorities]
        goals = {row.goal.name: row.read() for row in rows if row.goal in snapshot.measures}
        return [goals.get(measure.name, measure) for measure in snapshot.measures]

    def _recommend(self) -> tuple[str, Best | None]:
        if not self._is_open:
            return "", None
        optimizer = self._session.optimizer
        snapshot = Snapshot.of(optimizer)
        try:
            ranking = recommendations(optimizer, 1, self._tried(snapshot))
        except HitlboError as refusal:
            return caution(worded(refusal)), None
        if not ranking:
            return caption("A recipe is recommended here once there are a few results to choose from."), None
        return recommendation_html(snapshot, ranking[0]), ranking[0].recipe

    def _present(self, answer: tuple[str, Best | None]) -> None:
        self._answer.value, recipe = answer
        self._on_recommend(recipe)

    def _keep(self) -> None:
        state = self._session.state
        if (tried := self._tried(state)) != list(state.measures):  # or it is a second click
            self._session.optimizer.revise(objectives=tried, seen=state.version)
            self._session.banner.say(
                "The priorities are kept, and steer later runs. Undo is under Results, in History."
            )


class _GoalRow(w.VBox):
    def __init__(self, goal: Goal, on_change: Callable[[], None]) -> None:
        self.goal = goal
        weights = [(cell(weight), weight) for weight in sorted({*WEIGHTS, goal.weight or 1.0})]
        slider = w.SelectionSlider(options=weights, value=goal.weight or 1.0)
        self._weight = controls.styled(controls.labelled(slider, "Weight", context=goal.name), "hitlbo-weight")
        self._ends = {
            end: controls.text_field(label, cell(getattr(goal, end)), placeholder="automatic", context=goal.name)
            for end, label in (ENDS if isinstance(goal, Objective) else {}).items()
        }
        self._at_first = {field: field.value for field in (self._weight, *self._ends.values())}
        for field in self._at_first:
            field.observe(lambda _: on_change(), "value")
        super().__init__([w.HTML(f"<b>{escape(titled(goal))}</b>"), controls.row(self._at_first)])

    @property
    def is_changed(self) -> bool:
        return any(field.value != value for field, value in self._at_first.items())

    def read(self) -> Goal:
        ends = {end: self._number(field.value) for end, field in self._ends.items()}
        return replace(self.goal, weight=self._weight.value, **ends)  # type: ignore[arg-type]

    def _number(self, text: str) -> float | None:
        return parse_number(text, name=self.goal.name, unit=self.goal.unit) if text.strip() else None
