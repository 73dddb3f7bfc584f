"""A belief or an earlier campaign that is in use."""

from html import escape

import ipywidgets as w

from hitlbo.panels import controls
from hitlbo.panels.session import Session
from hitlbo.problem.beliefs import belief_in_words
from hitlbo.problem.earlier import Earlier
from hitlbo.report.text import counted


def held_line(session: Session, earlier: Earlier) -> w.HBox:
    def forget() -> None:
        if any(held.name == earlier.name for held in session.optimizer.snapshot().earlier):  # or it is a second click
            session.optimizer.forget(earlier.name, again=True)
            session.banner.say(f"{earlier.name} is no longer used. The History, under Results, can bring it back.")

    if earlier.expects:
        words = belief_in_words(earlier.expects, earlier.objective, session.state.definition)
    else:
        words = counted(len(earlier.runs), "result")
    button = controls.styled(controls.button("Stop using it", session.guard(forget)), "hl-quiet")
    return controls.row([w.HTML(f"<b>{escape(earlier.name)}</b>: {escape(words)}"), button], "hl-centred")
