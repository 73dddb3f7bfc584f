"""The answer so far: the best recipes in lab units, each with a button that queues it again."""

from html import escape
from typing import NamedTuple

import ipywidgets as w
import numpy as np
import pandas as pd

from hitlbo.insight import Best
from hitlbo.panels import controls
from hitlbo.panels.button_table import ButtonTable
from hitlbo.panels.session import Session
from hitlbo.problem.runs import Run
from hitlbo.report.best import best_table, disbelief, likely_note, limits_note, why_no_best
from hitlbo.report.estimates import best_recipes, recommendations, summary_of, suspects_of, unbelievable
from hitlbo.report.recommended import why_recommended
from hitlbo.report.snapshot import Snapshot, merit
from hitlbo.report.window import USUAL_CHANCE, window_in_brief

CONFIRM = "Run again to confirm"
SHOWN_AT_FIRST = 3


class Answer(NamedTuple):
    runs: list[Run]
    table: pd.DataFrame
    in_brief: list[int]
    """The rows that are shown at first."""
    about: str
    caution: str
    is_recommended: bool = False
    """Whether the first row is the one that the priorities favour."""


class BestRecipes(w.VBox):
    def __init__(self, session: Session) -> None:
        self._session = session
        self._answer = Answer([], pd.DataFrame(), [], "Working it out…", "")
        self._title, self._about = controls.section_title(""), controls.styled(w.HTML(), "hl-hint", "hl-grow")
        self._all = controls.styled(w.ToggleButton(), "hl-quiet")
        self._all.observe(session.guard(lambda _: self._draw()), "value")
        self._table = controls.styled(ButtonTable(session.guard(self._confirm)), "hl-confirming")
        top = controls.row([self._title, self._about, self._all], "hl-centred")
        self._room = w.VBox([self._table])
        super().__init__([top, self._room, session.banner])
        controls.styled(self, "hl-column", "hl-best")
        session.on_change(self._draw)
        session.on_model(self._work_out, self._take)

    def _work_out(self) -> Answer:
        optimizer = self._session.optimizer
        state, best = Snapshot.of(optimizer), best_recipes(optimizer)
        if state.measured and not state.objectives:
            window = window_in_brief(state, summary_of(optimizer).window(USUAL_CHANCE))
            return Answer([], pd.DataFrame(), [], f"{why_no_best(state)} {window}", "")
        if not best:
            return Answer([], pd.DataFrame(), [], why_no_best(state), "")
        trade = f"There are {len(best)}, and none beats another in everything." if len(best) > 1 else ""
        in_brief = _in_brief(state, best)
        if ranking := recommendations(optimizer, 1):
            first = ranking[0].recipe
            best = [first, *(recipe for recipe in best if recipe.run.id != first.run.id)]
            trade, in_brief = why_recommended(ranking[0]), [0]
        table = best_table(state, best, suspects_of(optimizer))
        about = " ".join(filter(None, [trade, likely_note(state, summary_of(optimizer).shifts())]))
        runs = [recipe.run for recipe in best]
        caution = " ".join(filter(None, [limits_note(best), disbelief(unbelievable(optimizer))]))
        return Answer(runs, table, in_brief, about, caution, bool(ranking))

    def _take(self, answer: Answer) -> None:
        self._answer = answer
        self._draw()

    def _draw(self) -> None:
        state, (runs, table, in_brief, about, caution, is_recommended) = self._session.state, self._answer
        several = len(state.objectives) > 1
        title = f"Best recipe{'s' if several else ''} so far" if state.objectives else "Within the limits so far"
        self._title.value = controls.section_title("Recommended recipe" if is_recommended else title).value
        self._about.value = escape(about) + (f' <b class="hl-caution">{escape(caution)}</b>' if caution else "")
        self._all.description = f"Show only {len(in_brief)}" if self._all.value else f"Show all {len(runs)}"
        controls.show(self._all, len(runs) > len(in_brief))
        places = list(range(len(runs))) if self._all.value else in_brief
        shown = [runs[place] for place in places]
        # The room is kept while the model works, so that the fields below do not move under the pointer.
        self._room.layout.min_height = f"{30 * (1 + (SHOWN_AT_FIRST if several and not state.has_priorities else 1))}px"
        controls.show(self._room, bool(state.measured and state.objectives))
        self._table.draw(table.iloc[places])
        queued = {run.id: twin.id for run in shown if (twin := self._waiting_twin(run))}
        texts = {run.id: f"Waiting as run {queued[run.id]}" if run.id in queued else CONFIRM for run in shown}
        self._table.name_buttons(texts, disabled=queued)

    def _waiting_twin(self, run: Run) -> Run | None:
        state = self._session.state
        for other in state.waiting:
            alike = all(other.conditions.get(name) == run.conditions.get(name) for name in state.definition.settings)
            if alike and other.source == run.source:
                return other
        return None

    def _confirm(self, run_id: int) -> None:
        if not self._waiting_twin(self._session.state.by_id[run_id]):
            (queued,) = self._session.optimizer.repeat(run_id, again=True)["id"]
            self._session.banner.say(f"Queued the recipe of run {run_id} as run {queued}, under Runs to do.")


def _in_brief(state: Snapshot, best: list[Best]) -> list[int]:
    """The two ends of a trade-off, and its knee: the highest sum of the objectives, each scaled to its span."""
    if len(best) <= SHOWN_AT_FIRST:
        return list(range(len(best)))
    total = np.zeros(len(best))
    for objective in state.objectives:
        values = merit(objective, np.array([recipe.likely[objective.name][1] for recipe in best]))
        total += values / (np.ptp(values) or 1)
    return [0, 1 + int(np.argmax(total[1:-1])), len(best) - 1]
