"""The Results part: every run in a table, an editor for the chosen one, and the history."""

from __future__ import annotations

import ipywidgets as w

from hitlbo.panels.controls import column, section_title
from hitlbo.panels.results.history import History
from hitlbo.panels.results.table import ResultsTable
from hitlbo.panels.session import Session


def results_part(session: Session) -> w.Widget:
    """The results, to search, sort, correct or exclude, above the history of the campaign."""
    parts = [section_title("Results"), ResultsTable(session), section_title("History"), History(session.branch())]
    return column(parts, "hitlbo-part")
