"""The Insight part: questions about a campaign, answered in plain words and lab units."""

from __future__ import annotations

from collections.abc import Callable

import ipywidgets as w

from hitlbo.panels.controls import column, section_title, show
from hitlbo.panels.insight import questions
from hitlbo.panels.insight.effects import what_matters
from hitlbo.panels.insight.window import OperatingWindow
from hitlbo.panels.session import Session
from hitlbo.panels.tabs import Part
from hitlbo.report import answers
from hitlbo.report.snapshot import Snapshot
from hitlbo.report.window import specification

# Each with its answer, and whether it arises in a campaign.
_QUESTIONS: dict[str, tuple[Part, Callable[[Snapshot], object]]] = {
    answers.GO_ON: (questions.go_on_or_stop, lambda _: True),
    answers.GENERAL: (questions.how_general, lambda state: state.definition.across and state.objectives),
    answers.MATTERS: (what_matters, lambda _: True),
    answers.WINDOW: (lambda session: OperatingWindow(session.branch()), specification),
    answers.BELIEVE: (questions.believe_the_model, lambda _: True),
    answers.WORTH_IT: (questions.worth_the_cheap_source, lambda _: True),
    answers.BORNE_OUT: (questions.borne_out, lambda state: any(one.expects for one in state.record.earlier)),
    answers.CARRIED_OVER: (questions.carried_over, lambda state: any(not one.expects for one in state.record.earlier)),
}


def insight_part(session: Session) -> w.Widget:
    """The questions, one below the other. Answers arrive as they are worked out."""
    cards = {title: column([section_title(title), part(session)], "hl-card") for title, (part, _) in _QUESTIONS.items()}

    def follow() -> None:
        for title, (_, arises) in _QUESTIONS.items():
            show(cards[title], bool(arises(session.state)))

    session.on_change(follow)
    return column(cards.values(), "hitlbo-part")
