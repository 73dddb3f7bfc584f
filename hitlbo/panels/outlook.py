"""Should I go on? The verdict alone, for the first page. Insight has the figures behind it."""

from html import escape

import ipywidgets as w

from hitlbo.errors import HitlboError
from hitlbo.panels import controls
from hitlbo.panels.session import Session
from hitlbo.panels.wording import worded
from hitlbo.report.answers import USUAL_BATCH
from hitlbo.report.estimates import summary_of

TOO_EARLY = "Go on: there are too few results yet to say what more runs would bring."


class OutlookLine(w.HBox):
    """Make it after the charts. A session's jobs run in the order in which they were given, and this one is slow."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._verdict = controls.styled(w.HTML("Working it out…"), "hl-grow")
        super().__init__([controls.section_title("Should I go on?"), self._verdict])
        controls.styled(self, "hl-row", "hl-outlook")
        session.on_change(self._follow)
        session.on_model(self._work_out, self._show)

    def _follow(self) -> None:
        controls.show(self, bool(self._session.state.measured and self._session.state.definition.goals))
        self._verdict.add_class("hl-outdated")

    def _work_out(self) -> str:
        try:
            outlook = summary_of(self._session.optimizer).outlook(USUAL_BATCH)
        except HitlboError as refusal:
            return escape(worded(refusal))
        answer, colon, reason = (outlook[0].verdict if outlook else TOO_EARLY).partition(":")
        return f"<b>{escape(answer + colon)}</b>{escape(reason)}"

    def _show(self, html: str) -> None:
        self._verdict.value = html
        self._verdict.remove_class("hl-outdated")
