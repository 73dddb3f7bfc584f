"""The Insight part: questions about a campaign, answered in plain words and lab units."""

from __future__ import annotations

import ipywidgets as w

from hitlbo.panels.controls import column, section_title, show
from hitlbo.panels.insight.effects import what_matters
from hitlbo.panels.insight.questions import believe_the_model, carried_over, go_on_or_stop, worth_the_cheap_source
from hitlbo.panels.session import Session
from hitlbo.report import answers

_QUESTIONS = {
    answers.GO_ON: go_on_or_stop,
    answers.MATTERS: what_matters,
    answers.BELIEVE: believe_the_model,
    answers.WORTH_IT: worth_the_cheap_source,
    answers.CARRIED_OVER: carried_over,
}


def insight_part(session: Session) -> w.Widget:
    """The questions, one below the other. Answers arrive in that order as they are worked out."""
    cards = {title: column([section_title(title), answer(session)], "hl-card") for title, answer in _QUESTIONS.items()}
    session.on_change(lambda: show(cards[answers.CARRIED_OVER], bool(session.state.record.earlier)))
    return column(cards.values(), "hitlbo-part")
