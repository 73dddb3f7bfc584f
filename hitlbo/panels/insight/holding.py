"""After a screen: an offer to hold the parameters that matter little."""

from __future__ import annotations

from html import escape

import ipywidgets as w

from hitlbo.panels import controls
from hitlbo.panels.session import Session
from hitlbo.problem.runs import Conditions
from hitlbo.report.estimates import held_run, summary_of
from hitlbo.report.screen import could_be_held, held_in_words, holding, was_screened
from hitlbo.report.snapshot import Snapshot
from hitlbo.report.text import listed

HOLD = "Hold the ticked parameters"
Offer = tuple[Snapshot, int, Conditions]


class Holding(w.VBox):
    """They are held as in the best run, so that this run is still allowed afterwards."""

    def __init__(self, session: Session) -> None:
        self._session, self._seen = session, session.state
        self._values: Conditions = {}
        self._ticks: dict[str, w.Checkbox] = {}
        self._lead, self._row = w.HTML(), controls.row([])
        hold = controls.button(HOLD, session.guard(self._hold), primary=True)
        self._offer = controls.column([self._lead, self._row, hold], "hl-options")
        super().__init__([self._offer, session.banner])
        controls.show(self._offer, False)
        session.on_model(self._work_out, self._present)

    def _work_out(self) -> Offer:
        optimizer = self._session.optimizer
        snapshot = Snapshot.of(optimizer)
        if not was_screened(snapshot) or not (effects := summary_of(optimizer).effects()):
            return snapshot, 0, {}
        run = snapshot.by_id[held_run(optimizer, [])]
        return snapshot, run.id, could_be_held(snapshot, effects, run.conditions)

    def _present(self, offer: Offer) -> None:
        self._seen, run_id, self._values = offer
        unticked = {name for name, tick in self._ticks.items() if not tick.value}
        labels = zip(self._values, held_in_words(self._seen, self._values), strict=True)
        self._ticks = {name: _tick_box(label, name not in unticked) for name, label in labels}
        self._row.children = list(self._ticks.values())
        self._lead.value = escape(
            f"These matter little. Hold them as in run {run_id}, and later runs will vary only the rest. "
            "Every result is kept, and Set-up can change a value afterwards."
        )
        controls.show(self._offer, bool(self._values))

    def _hold(self) -> None:
        session = self._session
        values = {name: value for name, value in self._values.items() if self._ticks[name].value}
        if not values:
            session.banner.add("Tick the parameters to hold.", "info")
        elif (parameters := holding(self._seen, values)) != list(session.optimizer.parameters):  # or a second click
            session.optimizer.revise(parameters=parameters, seen=self._seen.version)
            held = listed(held_in_words(self._seen, values))
            session.banner.say(f"Later runs hold {held}. Undo is under Results, in History.")


def _tick_box(label: str, value: bool) -> w.Checkbox:
    return controls.styled(controls.labelled(controls.tick_box(label, value), label), "hitlbo-held")
