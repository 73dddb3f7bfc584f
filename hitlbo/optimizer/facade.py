"""`Optimizer`: a campaign, from its definition to its report."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from types import EllipsisType
from typing import Any

import pandas as pd

from hitlbo.campaign import intake, issuing, opening, revising, saving
from hitlbo.campaign.journal import FileJournal, Journal
from hitlbo.campaign.receipt import Receipt
from hitlbo.campaign.record import Record
from hitlbo.campaign.telling import Options
from hitlbo.errors import HitlboError
from hitlbo.optimizer import planning
from hitlbo.optimizer.amending import Amending
from hitlbo.optimizer.answers import Answers
from hitlbo.problem import Constraint, Limit, Method, Objective, Parameter, Source, define
from hitlbo.problem import values as check
from hitlbo.sheets import replace_file
from hitlbo.space import check_feasible

FilePath = str | os.PathLike[str]


class Optimizer(Answers, Amending):
    """A campaign: `ask` what to run, `tell` what was measured, and see what is `best`.

    Only `parameters` (or a table of `candidates`, with the columns in `labels` carried along) and `objectives` are
    required. With no `sources` there is one, "primary", of cost 1. `budget` is in the units of the sources' costs.
    With a `path`, every change is saved to that file at once, and the same call resumes the campaign later; without
    one it lives in memory. With no `seed`, one is drawn and stored.

    Every refusal is a `HitlboError`, and changes nothing. An Optimizer may be used from several threads.
    """

    def __init__(
        self,
        parameters: Sequence[Parameter] | None = None,
        objectives: Sequence[Objective | Limit] | None = None,
        sources: Sequence[Source] | None = None,
        *,
        constraints: Sequence[Constraint] | None = None,
        candidates: pd.DataFrame | None = None,
        labels: Sequence[str] | None = None,
        budget: float | None = None,
        method: Method | None = None,
        path: FilePath | None = None,
        seed: int | None = None,
    ) -> None:
        definition = define(
            parameters,
            objectives,
            sources,
            constraints=constraints,
            candidates=candidates,
            labels=labels,
            budget=budget,
            method=method,
            seed=0 if seed is None else seed,
        )
        journal = Journal() if path is None else FileJournal(path)
        self._attach(opening.start(journal, definition, seed is not None, check_feasible))

    @classmethod
    def open(cls, path: FilePath) -> "Optimizer":
        """Resume a campaign from its file alone."""
        record = Record(FileJournal(path))
        with record.reading():
            optimizer = cls.__new__(cls)
            optimizer._attach(record)
        return optimizer

    def ask(
        self,
        n: int = 1,
        *,
        batch: str | None = None,
        source: str | None = None,
        fixed: Mapping[str, Any] | None = None,
        shared: Sequence[str] = (),
        progress: Callable[[float], object] | None = None,
    ) -> pd.DataFrame:
        """`n` new runs: their id, conditions and source, a blank column per objective, and why each was chosen.

        Name each `batch`: asking for that name again returns the same runs, so the cell is safe to run twice. A batch
        is on one source, chosen for you unless `source` names it or is "any". `fixed={"temperature": 62}` pins a
        setting, and `shared=["temperature"]` picks one value for the whole batch. `progress` is called with the
        fraction done; if it raises, nothing is recorded.
        """
        size = issuing.batch_size(n)
        prepare = partial(
            planning.prepare,
            model_of=self._model_of,
            n=size,
            source=source,
            fixed=fixed,
            shared=shared,
            progress=progress,
        )
        return issuing.ask(self._record, size, issuing.batch_name(batch), prepare)

    def tell(
        self,
        results: Any,
        *,
        replicate: bool = False,
        prior: bool = False,
        as_run: bool = False,
        sheet: str | int | None = None,
        columns: Mapping[str, str | None] | None = None,
        again: bool = False,
    ) -> Receipt:
        """Record a dict, a Series, a list of dicts, a DataFrame, or a CSV, TSV or xlsx file: all of it, or none.

        A row with an issued `id` answers that run; any other gives its own conditions. Telling the same thing twice
        changes nothing. `replicate=True` keeps another measurement of a recorded run. `prior=True` takes nothing from
        the budget. `as_run=True` accepts conditions far from the plan. `sheet` picks a workbook's sheet, and
        `columns={"Yield /%": "yield"}` renames. `again=True` records what was told and undone before.
        """
        return intake.tell(self._record, results, Options(replicate, prior, as_run, sheet, columns, again))

    def preview(
        self,
        results: Any,
        *,
        replicate: bool = False,
        prior: bool = False,
        as_run: bool = False,
        sheet: str | int | None = None,
        columns: Mapping[str, str | None] | None = None,
        again: bool = False,
    ) -> Receipt:
        """The receipt that `tell` would give, or its refusal. Nothing is recorded."""
        return intake.preview(self._record, results, Options(replicate, prior, as_run, sheet, columns, again))

    def revise(
        self,
        parameters: Sequence[Parameter] | EllipsisType | None = ...,
        objectives: Sequence[Objective | Limit] | EllipsisType = ...,
        sources: Sequence[Source] | EllipsisType | None = ...,
        *,
        constraints: Sequence[Constraint] | EllipsisType | None = ...,
        candidates: pd.DataFrame | EllipsisType | None = ...,
        labels: Sequence[str] | EllipsisType | None = ...,
        budget: float | EllipsisType | None = ...,
        method: Method | EllipsisType | None = ...,
        path: FilePath | None = None,
        seed: int | None = None,
        fill: Mapping[str, Any] | None = None,
        rename: Mapping[str, str] | None = None,
        again: bool = False,
    ) -> None:
        """Change the plan and keep every result. A list replaces the old one, and what is left out stays.

        `fill={name: value}` says what a new parameter was in the runs so far. `rename={old: new}` renames parameters,
        objectives and sources. `budget=None` removes the budget. `again=True` goes back to an earlier revision.
        `path` can only be the campaign's own.
        """
        if path is not None and FileJournal(path).path != self.path:
            raise HitlboError(f"revise cannot move the campaign to {path}. Call backup(path), and open that copy.")
        arguments = {
            "parameters": parameters,
            "objectives": objectives,
            "sources": sources,
            "constraints": constraints,
            "candidates": candidates,
            "labels": labels,
            "budget": budget,
            "method": method,
            "seed": ... if seed is None else seed,
        }
        given = {name: value for name, value in arguments.items() if value is not ...}
        revising.revise(self._record, given, fill, rename, again, check_feasible)

    def export(self, path: FilePath, *, ids: Iterable[int] | None = None, shuffle: bool = False) -> None:
        """Write the results and pending runs as a .csv or .xlsx work sheet, or a self-contained report as .html.

        A work sheet can be filled in and told back. `ids` limits it to those runs, and `shuffle=True` lists its pending
        runs in random order. If it replaces a sheet with entries that have not been told, that one is kept under
        another name, with a warning.
        """
        target = Path(path).expanduser() if isinstance(path, str | os.PathLike) else None
        if target is None or target.suffix.lower() not in (".csv", ".xlsx", ".html"):
            raise HitlboError(f"Cannot export to {path!r:.200}. Give a file name that ends in .xlsx, .csv or .html.")
        if target.resolve() == self.path:
            raise HitlboError(f"{target} is the campaign's own file. Export to another name.")
        if target.suffix.lower() == ".html":
            from hitlbo.report import render

            replace_file(target, render(self).encode("utf-8", errors="replace"))
        else:
            saving.export_sheet(self._record, target, ids, shuffle)

    def backup(self, path: FilePath) -> None:
        """Write a consistent copy of the campaign, which `Optimizer.open` resumes. It also saves one from memory.

        An earlier backup at `path` is brought up to date. Any other file there is refused.
        """
        saving.backup(self._record, path)

    def panel(self, part: str | None = None, *, lab: Any = None) -> Any:
        """The whole loop as widgets, or one `part` of it. With a simulated `lab`, runs can be measured by a click."""
        from hitlbo.panels import build

        return build(self, part, lab)

    def observe(self, callback: Callable[[], object]) -> None:
        """Call `callback()` after each change made through this object. If it fails, the change still stands."""
        if callback not in self._record.observers:
            self._record.observers.append(callback)

    def unobserve(self, callback: Callable[[], object]) -> None:
        """Stop calling a callback given to `observe`."""
        if callback in self._record.observers:
            self._record.observers.remove(callback)

    @property
    def drafts(self) -> dict[str, str]:
        """Typing that has not been saved as a result yet, by key. It is kept in the file, outside the history."""
        return self._record.journal.drafts()

    def save_draft(self, key: str, text: str | None) -> None:
        """Keep unsaved typing under a key, so that it survives a reload. Blank text removes it."""
        typed = check.optional_text(text, "A draft") and text
        self._record.journal.save_draft(check.text(key, "A draft's key"), typed or "")
