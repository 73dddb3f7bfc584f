"""Stating where the best is expected, for a new campaign or a running one."""

from collections.abc import Callable, Mapping, Sequence
from html import escape
from typing import Any

import ipywidgets as w

from hitlbo.errors import HitlboError
from hitlbo.panels import controls
from hitlbo.panels.banner import collecting_warnings
from hitlbo.panels.drafts import Drafts
from hitlbo.panels.session import Session
from hitlbo.panels.setup.conditions import outlines_of, read_belief
from hitlbo.panels.setup.held import held_line
from hitlbo.panels.setup.notation import Outline
from hitlbo.problem import Definition
from hitlbo.problem.beliefs import belief_in_words, believable_objectives, bind_belief, checked_belief

OPEN, HUNCH, ABOUT = "State a hunch", "I expect the best with", "For"
_EXAMPLE = "e.g. temperature 50 to 70; ligand XPhos or SPhos; more time"
_PURPOSE = "Optional. A hunch guides the first runs, rules nothing out, and fades if the results disagree."


class HunchFields(w.VBox):
    """Folded behind `opener`. `bind(label, field)` keeps what is typed over a reload."""

    def __init__(self, bind: Callable[[str, Any], Any], *buttons: w.Button) -> None:
        self.text = controls.styled(controls.text_field(HUNCH, placeholder=_EXAMPLE), "hl-wide")
        self.about = controls.choice(ABOUT, [("every objective", "")])
        self._bind, self._remark = bind, controls.styled(w.HTML(), "hl-understood")
        super().__init__([controls.hint(_PURPOSE), controls.row([self.text, self.about, *buttons]), self._remark])
        self.add_class("hl-column")
        self.opener = controls.disclosure(OPEN, self)
        self._is_bound = False
        bind(HUNCH, self.text)

    def offer(self, objectives: Sequence[str]) -> None:
        controls.set_options(self.about, [self.about.options[0], *((name, name) for name in objectives)])
        controls.show(self.about, len(objectives) > 1)
        # Only now is there an option for a choice that outlived a reload.
        if len(objectives) > 1 and not self._is_bound:
            self._is_bound = True
            self._bind(ABOUT, self.about)
        self.opener.value |= self.is_filled

    @property
    def is_filled(self) -> bool:
        return bool(self.text.value.strip())

    def arguments(self, parameters: Mapping[str, Outline]) -> dict[str, Any]:
        """Those of `believe`. `explain` shows any unit that is converted."""
        try:
            with collecting_warnings():
                expected = read_belief(self.text.value, parameters)
        except HitlboError as refusal:
            raise HitlboError(refusal.message.after("Your hunch: ")) from None
        return {"expected": expected, "objective": self.about.value or None}

    def explain(self, definition: Definition | None) -> None:
        """Say how it is understood, once there is a campaign to judge it by."""
        said, look = "", "hl-hint"
        if self.is_filled and definition:
            try:
                expected, objective = self.arguments(outlines_of(definition)).values()
                expects = bind_belief(checked_belief(expected), definition)
                said = f"Read as: {belief_in_words(expects, objective, definition)}."
            except HitlboError as refusal:
                said, look = refusal.message.statement, "hl-caution"
        self._remark.value = f'<span class="{look}">{escape(said)}</span>'


class Hunches(w.VBox):
    """What a running campaign has been told to expect."""

    def __init__(self, session: Session) -> None:
        self._session, self._drafts = session, Drafts(session, "hunch")
        self._fields = HunchFields(self._drafts.bind, controls.button("Use this hunch", session.guard(self._believe)))
        self._held = controls.column([])
        super().__init__([self._held, self._fields.opener, self._fields, session.banner])
        self.add_class("hl-column")
        for field in (self._fields.text, self._fields.about):
            field.observe(lambda _: self._fields.explain(session.state.definition), "value")
        session.on_change(self._follow)

    def _follow(self) -> None:
        session = self._session
        self._held.children = [held_line(session, one) for one in session.state.record.earlier if one.expects]
        self._fields.offer(believable_objectives(session.state.definition))
        self._fields.explain(session.state.definition)

    def _believe(self) -> None:
        session = self._session
        if self._fields.is_filled:
            arguments = self._fields.arguments(outlines_of(session.state.definition))
            session.banner.say(session.optimizer.believe(**arguments, again=True))
            self._drafts.clear()
