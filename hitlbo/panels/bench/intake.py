"""Taking in results as a table: it is pasted or uploaded, previewed, asked about, and only then saved."""

import io
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import ipywidgets as w

from hitlbo.panels import controls, files
from hitlbo.panels.banner import collecting_warnings
from hitlbo.panels.bench.recording import Offers, record
from hitlbo.panels.session import Session
from hitlbo.panels.sheet_flow.campaign_flow import CampaignFlow
from hitlbo.panels.sheet_flow.flow import Contents, Trial
from hitlbo.problem.runs import Run
from hitlbo.report.snapshot import Snapshot
from hitlbo.telling.receipt import Receipt

__all__ = ["Contents", "Intake"]


class Intake(CampaignFlow[Receipt]):
    """A subclass says how the table is read and shown, and lays the widgets out."""

    def __init__(self, session: Session, form: str, *, paste: str, upload: str, save: str) -> None:
        super().__init__(session, form, upload=upload, save=save)
        self._pasted = controls.styled(
            controls.labelled(w.Textarea(rows=3, continuous_update=False), paste), "hl-paste"
        )
        self._drafts.bind("pasted", self._pasted).observe(session.guard(self._take_paste), "value")
        self._upload = controls.row([self._chooser, self._cancel, controls.hint(f"{files.UPLOAD_LIMIT}.")])
        self._buttons = [controls.button("Preview", session.guard(self._ask_for_preview)), self._save]
        self._offers = Offers(session)
        self._responses = [session.banner, self._offers, self._questions, self._table]

    def _read(self, contents: Contents, answers: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        """What to tell, and with which options."""
        raise NotImplementedError

    @property
    def _is_filled(self) -> bool:
        return bool(self._uploaded or self._pasted.value.strip())

    def _state_with(self, unsaved: Iterable[Run]) -> Snapshot:
        """The campaign as it would be with these runs saved."""
        record = self._session.state.record
        return Snapshot(replace(record, runs=tuple({**record.by_id, **{run.id: run for run in unsaved}}.values())))

    def _contents(self) -> Contents:
        return super()._contents() if self._uploaded else io.StringIO(self._pasted.value)

    def _take_paste(self, change: dict[str, str]) -> None:
        if change["new"].strip():
            self._uploaded = None
        if not self._uploaded and not self._is_clearing:
            self._start_over()

    def _take_upload(self, name: str, content: bytes) -> None:
        self._uploaded, self._pasted.value = (name, content), ""
        self._start_over()

    def _ask_for_preview(self) -> None:
        self.banner.say("Paste some cells or upload a file first.", "info")
        self._preview()

    def _try(self, answers: dict[str, Any]) -> Trial:
        self._offers.make({})
        with collecting_warnings() as warnings:
            results, options = self._read(self._contents(), self._arguments(answers))
        receipt = self._session.optimizer.preview(results, again=True, seen=self._session.state.version, **options)
        return Trial(receipt, [*warnings, *receipt.warnings], receipt.ignored)

    def _commit(self, answers: dict[str, Any]) -> bool:
        results, options = self._read(self._contents(), self._arguments(answers))
        return record(self._session, self._offers, results, **options) is not None
