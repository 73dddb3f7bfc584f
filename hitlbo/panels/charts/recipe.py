"""The card that shows a run's recipe when its point is clicked."""

from __future__ import annotations

import ipywidgets as w

from hitlbo.panels.controls import button, show, styled
from hitlbo.panels.session import Session
from hitlbo.report.estimates import Suspects, recipes_of, suspects_of
from hitlbo.report.tables import recipe_html


class RecipeCard(w.HBox):
    """Hidden until a run is picked. It then follows that run through corrections."""

    def __init__(self, session: Session) -> None:
        self.text = w.HTML()
        self.pick = session.guard(self._pick)
        self._session = session
        self._run_id: int | None = None
        self._suspects: Suspects = {}
        self._recipes: dict[int, int] = {}
        super().__init__([self.text, button("Close", lambda: self.pick(None))])
        styled(self, "hitlbo-card", "hl-card")
        session.on_change(self._draw)
        session.on_model(lambda: (suspects_of(session.optimizer), recipes_of(session.optimizer)), self._mark)

    def _pick(self, run_id: int | None) -> None:
        self._run_id = run_id
        self._draw()

    def _mark(self, judged: tuple[Suspects, dict[int, int]]) -> None:
        self._suspects, self._recipes = judged
        self._draw()

    def _draw(self) -> None:
        snapshot = self._session.state
        run = None if self._run_id is None else snapshot.by_id.get(self._run_id)
        show(self, run is not None)
        if run:
            own = self._recipes.get(run.id)
            replicates = [other for other, recipe in self._recipes.items() if recipe == own and other != run.id]
            self.text.value = recipe_html(snapshot, run, self._suspects, replicates)
