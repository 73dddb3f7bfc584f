"""Choosing the earlier campaigns that this one learns from."""

from pathlib import Path
from typing import Any

import pandas as pd

from hitlbo import home
from hitlbo.learning.copying import Copy
from hitlbo.learning.origins import origin_of
from hitlbo.panels import controls, files
from hitlbo.panels.session import Session
from hitlbo.panels.setup.advice import LEARNING_ADVICE
from hitlbo.panels.setup.held import held_line
from hitlbo.panels.sheet_flow.campaign_flow import CampaignFlow
from hitlbo.panels.sheet_flow.flow import Trial
from hitlbo.report.text import counted, listed
from hitlbo.sheets import Block, find_table

NAME = "Call it"
_PURPOSE = (
    "Optional. Results of the same reaction on another substrate, say. They guide the search as far as they prove "
    "right, which the Insight tab shows."
)


class EarlierCampaigns(CampaignFlow[Copy]):
    answerable = ("columns", "levels", "decimal", "fill")
    endings = f"{home.ENDING},{files.SHEETS}"

    def __init__(self, session: Session) -> None:
        session.banner.advice = LEARNING_ADVICE
        super().__init__(session, "earlier campaign", upload="Learn from a file", save="Learn from these")
        self._optimizer = session.optimizer
        self._picked: Path | None = None
        self._name = self._drafts.bind(NAME, controls.styled(controls.text_field(NAME), "hl-medium"))
        self._name.observe(self._look_again, "value")
        self._nearby = controls.choice("Your campaigns", [("Choose one of your campaigns…", None)], visible=False)
        self._nearby.observe(session.guard(self._pick), "value")
        self._held = controls.column([])
        self._actions = controls.row([self._name, self._save, self._same, self._cancel])
        self.children = [
            controls.section_title("Earlier campaigns"),
            controls.hint(_PURPOSE),
            self._held,
            controls.row([controls.styled(self._nearby, "hl-nearby"), self._chooser]),
            *(self.banner, self._questions, self._table, self._actions),
        ]
        self.add_class("hl-card")
        session.on_change(self._follow)

    def _follow(self) -> None:
        record = self._optimizer.snapshot()
        self._held.children = [held_line(self._session, one) for one in record.earlier if not one.expects]
        beside = sorted(record.path.parent.glob(f"*{home.ENDING}")) if record.path else []
        others = [path for path in dict.fromkeys([*beside, *home.recent_campaigns()]) if path != record.path]
        options = [(path.stem if path in beside else f"{path.stem}, in {path.parent}", path) for path in others]
        controls.set_options(self._nearby, [self._nearby.options[0], *options])
        controls.show(self._nearby, bool(others))
        self._preview()

    def _pick(self, change: dict[str, Any]) -> None:
        if change["new"]:
            self._picked, self._uploaded, self._nearby.index = change["new"], None, 0
            self._start_over()

    @property
    def _is_filled(self) -> bool:
        return bool(self._uploaded or self._picked)

    @property
    def _origin(self) -> str:
        return self._picked.name if self._picked and not self._uploaded else super()._origin

    def _source(self) -> Any:
        return self._contents() if self._uploaded else self._picked

    def _block(self, tab: str | None) -> Block:
        table = origin_of(self._source()).with_units()
        return table if isinstance(table, Block) else find_table(table, tab)

    def _try(self, answers: dict[str, Any]) -> Trial:
        copy = self._optimizer.preview_learning(self._source(), name=self._name.value, **self._arguments(answers))
        return Trial(copy, copy.warnings, copy.ignored, copy.doubts)

    def _preview(self) -> Copy | None:
        copy = super()._preview()
        self._save.disabled = not (copy and copy.runs)
        return copy

    def _show(self, copy: Copy | None) -> None:
        controls.show(self._actions, self._is_filled)
        self._name.placeholder = copy.name if copy else ""
        if copy and not copy.runs:
            self.banner.say(f"The results of {self._origin} are in the campaign already.", "info")
        elif copy:
            rows = [run.conditions | {name: str(value) for name, value in run.readings.items()} for run in copy.runs]
            read = f"Read {counted(len(rows), 'result')} from {self._origin}."
            self.banner.say(f"{read} Check them below, then press Learn from these.", "info")
            self._list(pd.DataFrame(rows), f"Columns not read: {listed(copy.ignored)}." if copy.ignored else "")

    def _commit(self, answers: dict[str, Any]) -> bool:
        name = self._name.value.strip() or None
        self.banner.say(self._optimizer.learn_from(self._source(), name=name, again=True, **self._arguments(answers)))
        return True

    def _clear(self) -> None:
        self._picked = None
        super()._clear()
