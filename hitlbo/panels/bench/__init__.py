"""The Bench part: get runs to do, and enter what was measured."""

import ipywidgets as w

from hitlbo.panels import controls
from hitlbo.panels.bench.extra_run import ExtraRun
from hitlbo.panels.bench.leftovers import Leftovers
from hitlbo.panels.bench.plate_readings import PlateReadings
from hitlbo.panels.bench.printing import Printing
from hitlbo.panels.bench.sheet_entry import SheetEntry
from hitlbo.panels.bench.waiting import Waiting
from hitlbo.panels.session import Session
from hitlbo.panels.tabs import LazyTabs, Part


def bench_part(session: Session) -> w.Widget:
    parts: dict[str, Part] = {
        "Runs to do": Waiting,
        "Another run or an estimate": ExtraRun,
        "Spreadsheets": SheetEntry,
        "Print and plate map": Printing,
        "Plate readings": PlateReadings,
    }
    tabs = controls.styled(LazyTabs(session, parts), "hl-pills")
    return controls.column([Leftovers(session), session.banner, tabs])
