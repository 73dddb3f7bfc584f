"""Another table of candidates for a running campaign."""

import io

import ipywidgets as w
import pandas as pd

from hitlbo.errors import HitlboError
from hitlbo.panels import controls, files
from hitlbo.panels.session import Session
from hitlbo.panels.setup.advice import ADVICE
from hitlbo.panels.setup.uploads.candidates import table_of
from hitlbo.panels.setup.uploads.table import proposals_for
from hitlbo.problem import Categorical
from hitlbo.problem.candidates.table import Columns
from hitlbo.problem.names import find, listing
from hitlbo.report.text import counted
from hitlbo.sheets import find_table


class NewCandidates(w.VBox):
    def __init__(self, session: Session) -> None:
        self._session, self._about = session, controls.hint("")
        session.banner.advice = {**ADVICE, "several-sheets": "Save the one to use as a file of its own."}
        upload = files.upload_button("Replace the table", session.guard(self._receive), session.banner)
        super().__init__([controls.section_title("Candidates"), self._about, upload, session.banner])
        controls.styled(self, "hl-column", "hl-card")
        session.on_change(self._follow)

    def _follow(self) -> None:
        definition = self._session.state.definition
        controls.show(self, definition.table is not None)
        usable, held = _length(definition.candidates), _length(definition.table)
        outside = f" Another {held - usable} lie outside the choices and ranges above, until you widen those."
        self._about.value = f"Every run is one of a table's {counted(usable, 'row')}.{outside if held > usable else ''}"

    def _receive(self, name: str, content: bytes) -> None:
        """Columns that the campaign does not use are left out, as they were at first."""
        record, block = self._session.optimizer.snapshot(), find_table(io.BytesIO(content))
        table, needed = table_of(block, proposals_for(block)), list(record.definition.table or ())
        if missing := [column for column in needed if find(column, table) is None]:
            raise HitlboError(f"{name} has no column {listing(missing)}. Head the columns as they are named above.")
        for parameter in record.definition.parameters:
            if isinstance(parameter, Categorical) and parameter.descriptors:
                needed += next(iter(parameter.descriptors.values()))
        used = {column: table[found] for column in needed if (found := find(column, table))}
        self._session.optimizer.revise(candidates=pd.DataFrame(used, dtype=object), seen=record.version)
        self._session.banner.say(f"The candidates are now those of {name}.")


def _length(table: Columns | None) -> int:
    return len(next(iter(table.values()))) if table else 0
