"""Another table of candidates for a running campaign."""

from typing import Any

import pandas as pd

from hitlbo.optimizer import Optimizer
from hitlbo.panels import controls
from hitlbo.panels.session import Session
from hitlbo.panels.setup.advice import CANDIDATES_ADVICE
from hitlbo.panels.sheet_flow.campaign_flow import CampaignFlow
from hitlbo.panels.sheet_flow.flow import Trial
from hitlbo.problem import Definition
from hitlbo.problem.candidates.table import Columns
from hitlbo.report.text import counted
from hitlbo.sheets.candidates import columns_used, read_candidates


class NewCandidates(CampaignFlow[Definition]):
    def __init__(self, session: Session) -> None:
        session.banner.advice = CANDIDATES_ADVICE
        super().__init__(session, "candidates", upload="Replace the table", save="Use this table")
        self._about, self._actions = controls.hint(""), controls.row([self._save, self._cancel])
        title = controls.section_title("Candidates")
        self.children = [title, self._about, self._chooser, self.banner, self._questions, self._table, self._actions]
        self.add_class("hl-card")
        self._candidates = pd.DataFrame()
        session.on_change(self._follow)

    def _follow(self) -> None:
        controls.show(self, self._definition.table is not None)
        self._about.value = f"Every run is one of a table's {_size(self._definition)}"
        self._preview()

    def _meanings(self) -> list[tuple[str, str]]:
        return [(name, name) for name in columns_used(self._definition)]

    def _try(self, answers: dict[str, Any]) -> Trial:
        """The revision is made on a campaign like this one, in memory."""
        arguments, old = self._arguments(answers), self._definition
        read = read_candidates(self._block(arguments.pop("sheet", None)), old, **arguments)
        self._candidates = pd.DataFrame(read.table, dtype=object)
        held = {"candidates": pd.DataFrame(old.table, dtype=object), "labels": old.labels, "method": old.method}
        twin = Optimizer(old.declared, old.objectives, old.sources, constraints=old.constraints, **held)
        twin.revise(candidates=self._candidates)
        return Trial(twin.snapshot().definition, read.warnings, read.ignored)

    def _show(self, revised: Definition | None) -> None:
        controls.show(self._actions, self._is_filled)
        if revised:
            old, new = set(self._definition.recipes), set(revised.recipes)
            change = f"{len(new - old):,} new, and {len(old - new):,} of the present ones gone"
            self.banner.say(f"{self._origin} has {_size(revised)} That is {change}.", "info")
            self._list(self._candidates)

    def _commit(self, answers: dict[str, Any]) -> bool:
        self._session.optimizer.revise(candidates=self._candidates, seen=self._session.state.version)
        self.banner.say(f"The candidates are now those of {self._origin}.")
        return True


def _size(definition: Definition) -> str:
    usable, held = _length(definition.candidates), _length(definition.table)
    outside = f" Another {held - usable} lie outside the choices and ranges above, until you widen those."
    return f"{counted(usable, 'row')}.{outside if held > usable else ''}"


def _length(table: Columns | None) -> int:
    return len(next(iter(table.values()))) if table else 0
