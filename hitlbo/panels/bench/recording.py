"""Recording results from a form, and saying what became of them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import ipywidgets as w

from hitlbo.errors import HitlboError
from hitlbo.panels import controls
from hitlbo.panels.session import Action, Session
from hitlbo.report.text import counted, listed, number

if TYPE_CHECKING:
    from hitlbo.telling.receipt import Receipt

MOST_NAMED = 8
_WITHOUT_VALUE = {"pending": ", to be done", "partial": ", with no value"}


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


def record(
    session: Session, offers: Offers, results: Any, confirm: Callable[[Receipt], str] | None = None, **options: Any
) -> Receipt | None:
    """Tell the campaign, and show the outcome, or the words that `confirm` has for it. None if it was refused."""
    receipt = None
    session.banner.clear()
    offers.make({})
    with session.banner.catching():
        receipt = session.optimizer.tell(results, again=True, seen=session.state.version, **options)
        if said := confirm(receipt) if confirm else _outcome(receipt, len(session.state.sources) > 1):
            session.banner.say(said)
    if receipt is None:
        session.banner.add("Nothing was saved. What you entered is still here.", "error")
    else:
        offers.make(_corrections(session, receipt))
    return receipt


def _outcome(receipt: Receipt, with_sources: bool) -> str:
    recorded, kinds = set(receipt.recorded), defaultdict(list)
    for run in {run.id: run for run in receipt.runs if run.id in recorded}.values():
        source = f", measured by {run.source}" if with_sources else ""
        kinds[source if run.readings else _WITHOUT_VALUE.get(run.status, f", as {run.status}")].append(run.id)
    saved = [f"Saved {runs_named(ids)}{kind}." for kind, ids in kinds.items()] or ["Nothing new to save."]
    known = [run_id for run_id in dict.fromkeys(receipt.skipped) if run_id not in receipt.still_to_do]
    others = {"Already recorded": known, "Still to do": receipt.still_to_do}
    return " ".join([*saved, *(f"{what}: {runs_named(ids)}." for what, ids in others.items() if ids)])


def _corrections(session: Session, receipt: Receipt) -> dict[str, Action]:
    def correct(run_id: int, objective: str, typed: float, meant: float) -> None:
        state = session.state
        if state.value(state.by_id[run_id], objective) != typed:
            raise HitlboError(f"The {objective} of run {run_id} has been changed since. See it under Results.")
        session.optimizer.correct(run_id, {objective: meant}, reason="typing error", again=True, seen=state.version)
        session.banner.add(f"Corrected {objective} of run {run_id} to {number(meant)}.", "done")

    return {
        f"Change {doubt.objective} of run {doubt.id} to {number(doubt.likely)}": partial(
            correct, doubt.id, doubt.objective, doubt.value, doubt.likely
        )
        for doubt in receipt.surprises[:MOST_NAMED]
        if doubt.likely is not None
    }
