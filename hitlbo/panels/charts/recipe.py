"""The card that shows a run's recipe when its point is clicked."""

from __future__ import annotations

import ipywidgets as w

from hitlbo.panels.controls import button, show, styled
from hitlbo.panels.session import Session
from hitlbo.report.snapshot import Snapshot
from hitlbo.report.tables import recipe_html


class RecipeCard(w.HBox):
    """Hidden until a run is picked. It then follows that run through corrections."""

    def __init__(self, session: Session) -> None:
        self.text = w.HTML()
        self.pick = session.guard(self._pick)
        self._optimizer = session.optimizer
        self._run_id: int | None = None
        super().__init__([self.text, button("Close", lambda: self.pick(None))])
        styled(self, "hitlbo-card", "hl-card")
        session.on_change(lambda: self._pick(self._run_id))

    def _pick(self, run_id: int | None) -> None:
        self._run_id, self.text.value = run_id, ""
        if run_id is not None:
            snapshot = Snapshot.of(self._optimizer)
            if row := snapshot.run(run_id):
                self.text.value = recipe_html(snapshot, row)
        show(self, bool(self.text.value))
