"""The whole workbench, or one part of it."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

import ipywidgets as w

from hitlbo.optimizer import Optimizer
from hitlbo.panels import charts, controls
from hitlbo.panels.banner import Banner
from hitlbo.panels.bench import bench_part
from hitlbo.panels.best import BestRecipes
from hitlbo.panels.header import Header
from hitlbo.panels.insight import insight_part
from hitlbo.panels.outlook import OutlookLine
from hitlbo.panels.page import PageLink
from hitlbo.panels.results import results_part
from hitlbo.panels.session import Session
from hitlbo.panels.setup.creation import CreationForm
from hitlbo.panels.setup.revision import RevisionForm
from hitlbo.panels.tabs import LazyTabs, Part, with_banner
from hitlbo.problem.names import resolve

if TYPE_CHECKING:
    from hitlbo.labs import Lab


class Panel(w.VBox):
    """A styled box. `optimizer` is its campaign, or None while the set-up form has yet to create one."""

    def __init__(self) -> None:
        super().__init__()
        self._session: Session | None = None
        self._link = PageLink(self._pulse)
        self.add_class("hitlbo")

    @property
    def optimizer(self) -> Optimizer | None:
        return self._session.optimizer if self._session else None

    def close(self) -> None:
        """Remove the panel from the page, and stop following the campaign."""
        if self._session:
            self._session.close()
        super().close()

    def _pulse(self) -> None:
        if self._session:
            self._session.look_around()

    def _show(self, session: Session, part: Part) -> None:
        self._session = session
        self.children = [self._link, *with_banner(part, session)]

    def _ask(self, path: Path | None, form: str) -> None:
        def created(optimizer: Optimizer, banner: Banner) -> None:
            session = Session(optimizer)
            self._show(session, _workbench)
            for tone, text in banner.messages:
                session.banner.add(text, tone)

        title = controls.styled(w.HTML("<h2>Set up a campaign</h2>"), "hl-header")
        self.children = [self._link, title, CreationForm(path, created, form)]


def build(optimizer: Optimizer, part: str | None = None, lab: Lab | None = None) -> Panel:
    """The workbench of a campaign, or the named part alone. With a simulated `lab` it can also measure runs."""
    chosen = _workbench if part is None else PARTS[resolve(part, PARTS, "a part of the panel")]
    panel = Panel()
    panel._show(Session(optimizer, lab), chosen)
    return panel


def setup_form(path: str | os.PathLike[str] | None = None, form: str = "") -> Panel:
    """A form that creates a campaign and then turns into its workbench. A file that exists opens at once.

    `form` tells apart the new campaigns that are begun in one folder.
    """
    file = None if path is None else Path(path).expanduser()
    if file and file.is_file():
        return build(Optimizer.open(file))
    panel = Panel()
    panel._ask(file, form)
    return panel


def _workbench(session: Session) -> w.Widget:
    parts: dict[str, Part] = {"Bench": _loop, "Results": results_part, "Insight": insight_part, "Set-up": RevisionForm}
    return controls.column([Header(session), session.banner, LazyTabs(session, parts)], "hl-workbench")


def _charts(session: Session) -> w.Widget:
    parts = (charts.pareto_part, charts.regret_part, charts.window_part)
    return controls.row([part(session) for part in parts], "hl-charts")


def _loop(session: Session) -> w.Widget:
    """What do I do now, what is best so far, and should I go on?"""
    bench, best, figures = bench_part(session.branch()), BestRecipes(session.branch()), _charts(session)
    answers = [controls.styled(part, "hl-divided") for part in (best, OutlookLine(session))]
    return controls.column([bench, *answers, session.banner, figures])


PARTS: dict[str, Part] = {
    "bench": bench_part,
    "best": BestRecipes,
    "charts": _charts,
    "pareto": charts.pareto_part,
    "regret": charts.regret_part,
    "results": results_part,
    "insight": insight_part,
    "setup": RevisionForm,
}
