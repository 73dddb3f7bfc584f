"""Recording results from a form, and saying what became of them."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import ipywidgets as w

from hitlbo.panels import controls
from hitlbo.panels.session import Action, Session
from hitlbo.report.text import counted, listed, number

if TYPE_CHECKING:
    from hitlbo import Receipt

MOST_NAMED = 8


def runs_named(ids: Sequence[int]) -> str:
    """'run 3', 'runs 3 and 4' or '96 runs'."""
    if len(ids) > MOST_NAMED:
        return counted(len(ids), "run")
    return f"{'run' if len(ids) == 1 else 'runs'} {listed([str(run_id) for run_id in ids])}"


class Offers(w.HBox):
    """Buttons that answer the banner's latest message. Each works once, however often it is clicked."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        controls.styled(self, "hl-row")
        self.make({})

    def make(self, actions: dict[str, Action]) -> None:
        self.children = [self._button(text, action) for text, action in actions.items()]
        controls.show(self, bool(actions))

    def _button(self, text: str, action: Action) -> w.Button:
        def act() -> None:
            if not button.disabled:
                action()
                button.disabled = True  # left in place, or the second click of two would land on its neighbour

        button = controls.button(text, self._session.guard(act))
        return button


def record(session: Session, offers: Offers, results: Any, names: Sequence[str] = (), **options: Any) -> bool:
    """Tell the campaign, and show the outcome. `names` says what the page calls each row. True if all went in."""
    receipt = None
    session.banner.clear()
    offers.make({})
    with session.banner.catching():
        receipt = session.optimizer.tell(results, again=True, **options)
        session.banner.say(_outcome(receipt))
    if names:
        session.banner.reword(partial(re.compile(r"\b[Rr]ow (\d+)\b").sub, _namer(names)))
    if receipt is None:
        session.banner.add("Nothing was saved. What you entered is still here.", "error")
        return False
    offers.make(_corrections(session, receipt))
    return True


def _namer(names: Sequence[str]) -> Callable[[re.Match[str]], str]:
    by_row = {str(row): name for row, name in enumerate(names, start=1)}
    return lambda found: by_row.get(found[1], found[0])


def _outcome(receipt: Receipt) -> str:
    saved = f"Saved {runs_named(receipt.recorded)}." if receipt.recorded else "Nothing new to save."
    return saved + (f" Already recorded: {runs_named(receipt.skipped)}." if receipt.skipped else "")


def _corrections(session: Session, receipt: Receipt) -> dict[str, Action]:
    def correct(run_id: int, objective: str, value: float) -> None:
        session.optimizer.correct(run_id, {objective: value}, reason="typing error", again=True)
        session.banner.add(f"Corrected {objective} of run {run_id} to {number(value)}.", "done")

    return {
        f"Change {doubt.objective} of run {doubt.id} to {number(doubt.likely)}": partial(
            correct, doubt.id, doubt.objective, doubt.likely
        )
        for doubt in receipt.surprises[:MOST_NAMED]
        if doubt.likely is not None
    }
