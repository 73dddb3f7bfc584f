"""The strip above the tabs: which campaign this is, how far it has come, and its report."""

from html import escape

import ipywidgets as w

from hitlbo.panels import controls, files
from hitlbo.panels.session import Session, in_background
from hitlbo.report import render
from hitlbo.report.text import counted, number


class Header(w.HBox):
    def __init__(self, session: Session) -> None:
        self._session, self._optimizer = session, session.optimizer
        self.summary, self.budget, self.link = controls.styled(w.HTML(), "hl-grow"), w.HTML(), w.HTML()
        self._export = controls.button("Export report", self._start_report, tooltip="One file, for a lab notebook")
        super().__init__([self.summary, self.budget, self.link, self._export])
        controls.styled(self, "hl-row", "hl-header")
        session.on_change(self._follow)

    def _follow(self) -> None:
        state, path = self._session.state, self._optimizer.path
        facts = counted(len(state.finished), "result") + (f" · {len(state.waiting)} waiting" if state.waiting else "")
        if self._session.lab:
            facts += " · simulated lab"
        elif path:
            facts += f'<span class="hl-while-connected"> · saved in {escape(path.name)}</span>'
        if not path:
            facts += ' · <b class="hl-caution">in memory only, not saved to a file</b>'
        name = escape(files.campaign_name(self._optimizer))
        self.summary.value = f'<h2>{name}</h2><span class="hl-hint">{facts}</span>'
        self.budget.value = self._budget()
        self.link.value = ""

    def _budget(self) -> str:
        state = self._session.state
        spent, budget = state.spent, state.definition.budget
        if budget is None:
            return f'<div class="hl-budget">{number(spent, 6)} spent, no budget set</div>'
        left = max(state.remaining, 0)
        text = f"Budget: {number(spent, 6)} of {number(budget, 6)} spent, {number(left, 6)} left to plan"
        shares = (min(spent / budget, 1), max(budget - spent - left, 0) / budget)
        bar = "".join(f'<i style="width: {share:.1%}"></i>' for share in shares)
        return f'<div class="hl-budget">{text}<div class="hl-meter">{bar}</div></div>'

    def _start_report(self) -> None:
        if not self._export.disabled:
            self._export.disabled = True
            self.link.value = '<span class="hl-hint">Writing the report…</span>'
            in_background(self._write_report)

    def _write_report(self) -> None:
        link = ""
        self._session.banner.clear_errors()
        with self._session.banner.catching():
            filename = f"{files.campaign_name(self._optimizer)} report.html"
            link = files.download_link("Download report", filename, render(self._optimizer).encode(errors="replace"))
        self.link.value, self._export.disabled = link, False
