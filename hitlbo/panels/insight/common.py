"""What the answers of the Insight part share."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

import ipywidgets as w

from hitlbo.panels.controls import choice, column, set_options, show, styled
from hitlbo.panels.session import Session
from hitlbo.report.markup import caption
from hitlbo.report.snapshot import Snapshot

Options = list[tuple[str, Any]]


def awaited() -> w.HTML:
    """The place of an answer that is still being worked out."""
    return w.HTML(caption("Working it out…"))


def halves(left: Iterable[w.Widget], right: Iterable[w.Widget]) -> w.HBox:
    """Two columns, which stack on a narrow page."""
    return styled(w.HBox([column(left), column(right)]), "hitlbo-halves")


def following_choice(session: Session, label: str, options: Callable[[Snapshot], Options]) -> w.Dropdown:
    """A dropdown whose options follow the definition. It is hidden while there is nothing to choose between."""
    dropdown = styled(choice(label, []), "hitlbo-names")

    def follow() -> None:
        set_options(dropdown, options(session.state))
        show(dropdown, len(dropdown.options) > 1)

    session.on_change(follow)
    return dropdown


def measure_choice(session: Session, label: str) -> w.Dropdown:
    """A choice among the results, with the goals first."""
    return following_choice(session, label, lambda snapshot: [(m.name, m) for m in snapshot.by_rank])


def rerun_on_choice(rerun: Callable[[], None], *dropdowns: w.Dropdown) -> None:
    """Work an answer out again whenever one of these choices changes."""
    for dropdown in dropdowns:
        dropdown.observe(lambda _: rerun(), "value")
