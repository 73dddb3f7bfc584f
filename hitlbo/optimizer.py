"""`Optimizer`: a campaign, from its definition to its report."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from types import EllipsisType
from typing import Any

import pandas as pd

from hitlbo import insight, plates
from hitlbo.amending import amendments, revising, undoing
from hitlbo.answering import Answering, table
from hitlbo.asking import exporting, issuing
from hitlbo.asking.order import Order, batch_name, batch_size
from hitlbo.errors import HitlboError
from hitlbo.learning import believing, copying
from hitlbo.problem import Constraint, Definition, Derived, Method, Parameter, Response, Source, define
from hitlbo.problem import values as check
from hitlbo.record import opening
from hitlbo.record.journal import FileJournal, Journal
from hitlbo.record.record import Record
from hitlbo.record.snapshot import RecordSnapshot
from hitlbo.space import check_feasible
from hitlbo.telling import calls
from hitlbo.telling.options import Options
from hitlbo.telling.receipt import Receipt
from hitlbo.telling.reread import refusing_once

FilePath = str | os.PathLike[str]


class Optimizer:
    """A campaign: `ask` what to run, `tell` what was measured, and see what is `best`.

    Only `parameters` (or a table of `candidates`, with the columns in `labels` carried along) and `objectives` are
    required. With no `sources` there is one, "primary", of cost 1. `budget` is in the units of the sources' costs.
    With a `path`, every change is saved to that file at once, and the same call resumes the campaign later; without
    one it lives in memory. With no `seed`, one is drawn and stored.

    Nothing is ever erased: each change is a new event of `history`. A call that is in the history already is taken for
    a notebook cell that ran again, and changes nothing; `again=True` says that it is meant. So does `seen`, the version
    of the `snapshot` on which a person decided, and the call is then refused if what it changes has changed since.

    Every refusal is a `HitlboError`, and changes nothing. An Optimizer may be used from several threads.
    """

    def __init__(
        self,
        parameters: Sequence[Parameter | Derived] | None = None,
        objectives: Sequence[Response] | None = None,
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

    def _attach(self, record: Record) -> None:
        self._record, self._answering = record, Answering(record)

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
        n: int | None = None,
        *,
        batch: str | None = None,
        source: str | None = None,
        fixed: Mapping[str, Any] | None = None,
        shared: Sequence[str] | Mapping[str, int] = (),
        progress: Callable[[float], object] | None = None,
        plate: int | None = None,
        replicates: int = 1,
        controls: Sequence[int | str | Mapping[str, Any]] = (),
        blanks: int = 0,
        in_order: bool = False,
        empty_edge: bool = False,
        aim: str | None = None,
    ) -> pd.DataFrame:
        """`n` new runs, or one: their id, conditions and source, a blank column per objective, and why each was chosen.

        Name each `batch`: asking for that name again returns the same runs, so the cell is safe to run twice. A batch
        is on one source, chosen for you unless `source` names it or is "any". `fixed={"temperature": 62}` pins a
        setting, and a list there allows only its values. `shared=["temperature"]` picks one value for the whole batch,
        and `shared={"temperature": 2}` at most two. `progress` is called with the fraction done; if it raises, nothing
        is recorded.

        Each recipe is run `replicates` times, and so is each of the `controls`: an earlier run's id, or a recipe as a
        dict. `plate=96` gives every run a well, scattered unless `in_order`, and off the outer wells with `empty_edge`.
        Every plate has the controls, and `blanks` wells with no recipe.

        `aim` is what the runs are for: the "best" recipe, a "screen" for what matters, a "map" of the whole space, or
        the "window" in which the limits are met. It is "best", unless the campaign has only limits.
        """
        order = Order(n, source, fixed, shared, plate, replicates, controls, blanks, in_order, empty_edge, aim)
        return issuing.ask(self._record, order, batch_name(batch), self._answering.model_of, progress)

    def tell(
        self,
        results: Any,
        *,
        replicate: bool = False,
        prior: bool = False,
        as_run: bool = False,
        sheet: str | int | None = None,
        columns: Mapping[str, str | None] | None = None,
        levels: Mapping[str, Mapping[Any, Any]] | None = None,
        fill: Mapping[str, Any] | None = None,
        decimal: str | None = None,
        again: bool = False,
        seen: int | None = None,
    ) -> Receipt:
        """Record a dict, a Series, a list of dicts, a DataFrame, or a CSV, TSV or xlsx file: all of it, or none.

        A row with an issued `id` or a `well` answers that run; any other gives its own conditions. Telling the same
        thing twice changes nothing, unless `again=True`. `replicate=True` keeps another measurement of a recorded run.
        `prior=True` takes nothing from the budget. `as_run=True` accepts conditions far from the plan.

        `sheet` picks a workbook's sheet, and `columns={"Yield /%": "yield"}` renames.
        `levels={"solvent": {"DMSO (4)": "DMSO"}}` maps spellings, `fill={"lot": "B"}` supplies a column that the table
        lacks, and `decimal=","` says which mark is the decimal one.
        """
        options = Options(replicate, prior, as_run, sheet, columns, levels, fill, decimal, again, seen)
        with refusing_once(self._record):
            return calls.tell(self._record, results, options)

    def preview(
        self,
        results: Any,
        *,
        replicate: bool = False,
        prior: bool = False,
        as_run: bool = False,
        sheet: str | int | None = None,
        columns: Mapping[str, str | None] | None = None,
        levels: Mapping[str, Mapping[Any, Any]] | None = None,
        fill: Mapping[str, Any] | None = None,
        decimal: str | None = None,
        again: bool = False,
        seen: int | None = None,
    ) -> Receipt:
        """The receipt that `tell` would give, or its refusal. Nothing is recorded."""
        options = Options(replicate, prior, as_run, sheet, columns, levels, fill, decimal, again, seen)
        with refusing_once(self._record):
            return calls.preview(self._record, results, options)

    def learn_from(
        self,
        earlier: Any,
        *,
        name: str | None = None,
        sheet: str | int | None = None,
        columns: Mapping[str, str | None] | None = None,
        levels: Mapping[str, Mapping[Any, Any]] | None = None,
        fill: Mapping[str, Any] | None = None,
        decimal: str | None = None,
        again: bool = False,
    ) -> str:
        """Copy in the results of an earlier campaign: its file, an Optimizer, or anything that `tell` reads.

        They guide the search as far as they prove right, which `trust` shows. They cost nothing, and are never among
        the `results`. Columns match by name, and a parameter that is lacking comes from `fill` or is unknown. The same
        `name` again replaces what was copied. It returns a sentence that says what was learned.
        """
        options = Options(sheet=sheet, columns=columns, levels=levels, fill=fill, decimal=decimal, again=again)
        return copying.learn(self._record, _record_or_table(earlier), name, options)

    def preview_learning(
        self,
        earlier: Any,
        *,
        name: str | None = None,
        sheet: str | int | None = None,
        columns: Mapping[str, str | None] | None = None,
        levels: Mapping[str, Mapping[Any, Any]] | None = None,
        fill: Mapping[str, Any] | None = None,
        decimal: str | None = None,
    ) -> copying.Copy:
        """The `summary`, `runs` and `warnings` of what `learn_from` would copy, or its refusal. Nothing is recorded."""
        options = Options(sheet=sheet, columns=columns, levels=levels, fill=fill, decimal=decimal)
        return copying.preview(self._record, _record_or_table(earlier), name, options)

    def believe(
        self, expected: Mapping[str, Any], *, name: str | None = None, objective: str | None = None, again: bool = False
    ) -> str:
        """Say where you expect the best: `{"temperature": (50, 70), "ligand": ["XPhos", "SPhos"], "time": "more"}`.

        It guides the first runs as far as it proves right, which `trust` shows. It costs nothing and forbids nothing.
        `objective` names one of several. The same `name` again replaces the belief; without one, it is named after its
        parameters. It returns a sentence that says what is believed.
        """
        return believing.believe(self._record, expected, name, objective, again)

    def forget(self, name: str, *, again: bool = False) -> None:
        """Stop using a belief or an earlier campaign."""
        believing.forget(self._record, name, again)

    def correct(
        self,
        id: int | str,
        values: Mapping[str, Any],
        reason: str = "",
        *,
        again: bool = False,
        seen: int | None = None,
    ) -> None:
        """Replace what was recorded for a run, as in `correct(3, {"yield": 85})`. None clears a value.

        The keys are objectives, `<name>_error`, `<name>_bound`, parameters, label, batch, source, status and note.
        """
        amendments.amend(self._record, amendments.correct, again, seen, reason, id=id, values=values)

    def exclude(self, id: int | str, reason: str = "", *, again: bool = False, seen: int | None = None) -> None:
        """Keep a result in the record but out of the model. Its cost stays spent."""
        amendments.amend(self._record, amendments.exclude, again, seen, reason, id=id)

    def include(self, id: int | str, reason: str = "", *, again: bool = False, seen: int | None = None) -> None:
        """Take an excluded result back into the model."""
        amendments.amend(self._record, amendments.include, again, seen, reason, id=id)

    def fail(
        self, id: int | str, reason: str = "", *, infeasible: bool = False, again: bool = False, seen: int | None = None
    ) -> None:
        """Mark a run as failed. It costs budget.

        A dropped flask teaches nothing. With `infeasible=True` the conditions were to blame, and later runs avoid them.
        """
        amendments.amend(
            self._record, amendments.fail, again, seen, reason, id=id, infeasible=check.flag(infeasible, "infeasible=")
        )

    def cancel(self, id: int | str, reason: str = "", *, again: bool = False, seen: int | None = None) -> None:
        """Drop a pending run. It costs nothing, and its id is not used again."""
        amendments.amend(self._record, amendments.cancel, again, seen, reason, id=id)

    def finish(
        self, ids: int | str | Iterable[int | str], reason: str = "", *, again: bool = False, seen: int | None = None
    ) -> None:
        """Count partly measured runs as done: they wait for nothing more. `correct` can still add a value."""
        amendments.finish(self._record, ids, reason, again, seen)

    def repeat(self, id: int | str, n: int = 1, *, batch: str | None = None, again: bool = False) -> pd.DataFrame:
        """Queue a run `n` more times, as a control or a confirmation, and return the new runs as `ask` does.

        To repeat the same run in several rounds, give each repeat a `batch` name of its own.
        """
        return issuing.repeat(self._record, id, batch_size(n), batch_name(batch), again)

    def undo(self, event: int | None = None, *, again: bool = False, seen: int | None = None) -> str:
        """Reverse an event of `history`. By default it is this object's last write, and never another kernel's.

        Each further `undo()` goes one more write back. Undoing an undo brings its event back. It returns a sentence
        that says what was undone.
        """
        return undoing.undo(self._record, event, again, seen)

    def revise(
        self,
        parameters: Sequence[Parameter | Derived] | EllipsisType | None = ...,
        objectives: Sequence[Response] | EllipsisType = ...,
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
        rename: Mapping[Any, Any] | None = None,
        again: bool = False,
        seen: int | None = None,
    ) -> None:
        """Change the plan and keep every result. A list replaces the old one, and what is left out stays.

        `fill={name: value}` says what a new parameter was in the runs so far. `rename={old: new}` renames parameters,
        objectives and sources, and `rename={("solvent", "tolune"): "toluene"}` a level of a choice or a grade, which
        merges with any of that name. `budget=None` removes the budget. `again=True` goes back to an earlier revision.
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
        revising.revise(self._record, given, fill, rename, again, seen, check_feasible)

    @property
    def _definition(self) -> Definition:
        with self._record.reading() as state:
            return state.definition

    @property
    def parameters(self) -> tuple[Parameter | Derived, ...]:
        """The parameters, contexts and derived values. With `candidates` alone, those made from its columns."""
        return self._definition.declared

    @property
    def objectives(self) -> tuple[Response, ...]:
        """The objectives, limits, grades and other measurements."""
        return self._definition.objectives

    @property
    def sources(self) -> tuple[Source, ...]:
        """The sources. Exactly one is primary."""
        return self._definition.sources

    @property
    def constraints(self) -> tuple[Constraint, ...]:
        """The constraints."""
        return self._definition.constraints

    @property
    def candidates(self) -> pd.DataFrame | None:
        """The table of the only runs that can be done, or None."""
        columns = self._definition.table
        return None if columns is None else pd.DataFrame(columns)

    @property
    def labels(self) -> tuple[str, ...]:
        """The columns of `candidates` that are carried along and not modelled."""
        return self._definition.labels

    @property
    def budget(self) -> float | None:
        """The budget in the units of the sources' costs, or None."""
        return self._definition.budget

    @property
    def method(self) -> Method:
        """The variant of the method in use."""
        return self._definition.method

    @property
    def seed(self) -> int:
        """The seed, as given or drawn."""
        return self._definition.seed

    @property
    def path(self) -> Path | None:
        """The campaign's file, or None if it lives in memory."""
        return self._record.journal.path

    @property
    def results(self) -> pd.DataFrame:
        """One row per run that has an outcome: id, label, batch, conditions as run, source, objectives, status, note.

        Where there are any, `<name>_error`, `<name>_bound` and `<name>_planned` hold error bars, the signs of bounds
        and the plan of runs done off plan.
        """
        return self.snapshot().results.copy()

    @property
    def pending(self) -> pd.DataFrame:
        """The runs with no result yet, with the columns of `ask` and their batch."""
        return self.snapshot().pending.copy()

    @property
    def history(self) -> pd.DataFrame:
        """Every event: its number, time (UTC), kind, runs, details and reason, and whether it has been undone."""
        return self.snapshot().history.copy()

    @property
    def spent(self) -> float:
        """The cost of the runs done, failed ones included. Results from before the campaign cost nothing."""
        return self.snapshot().spent

    @property
    def remaining(self) -> float:
        """The budget less what is spent and what the pending runs will cost. Infinite with no budget."""
        return self.snapshot().remaining

    def __repr__(self) -> str:
        return f"<Optimizer {self.snapshot()!r}>"

    @property
    def _summary(self) -> insight.Summary:
        """The answers below, typed, for the panels and the report."""
        return self._answering.summary

    def best(self, *, context: Mapping[str, Any] | None = None) -> pd.DataFrame:
        """The best recipe tried, or the Pareto front, by the model's mean, among those allowed and within the limits.

        A recipe appears once, as `results` has its first run. Beside each measured value are `<name>_mean`, `_sd`, the
        90% range from `_low` to `_high` and, where a recipe has replicates, `_average` and `_count`. With an
        `Across` they are over all its levels. `context={"substrate": "B"}` judges on one level, or in another lot.
        """
        return self._answering.best(context)

    def recommend(self, n: int = 3) -> pd.DataFrame:
        """The `n` most desirable recipes tried, best first, by each objective's `reference`, `good` and `weight`.

        It has the columns of `best`, then `desirability`, `chance_best` and `why`: what it gives up against the next.
        """
        return self._answering.recommend(n)

    def window(self, chance: float = 0.9) -> pd.DataFrame:
        """Ranges in which, with this chance, every recipe meets every limit and reference, and passes each grade.

        Each parameter has a `setting`, and `low` and `high` or `levels`. If it is empty, a warning says what to run.
        """
        return self._answering.window(chance)

    def standings(self) -> pd.DataFrame:
        """Per primary result: the id of its `recipe`'s first run, and whether it is `allowed` and `within_limits`."""
        return table(self._summary.standings(), insight.Standing)

    def suspects(self) -> pd.DataFrame:
        """Results that the model doubts and down-weights, with what it `expected`. A repeat that agrees clears one."""
        return table(self._summary.suspects(), insight.Suspect)

    def present_context(self) -> dict[str, Any]:
        """The value of each `Context` under which estimates are made: the latest that was recorded."""
        return dict(self._summary.model.evidence.contexts)

    def predict(self, rows: Any, *, noise: bool = False) -> pd.DataFrame:
        """`<name>_mean`, `_sd`, `_low` and `_high` on the primary source, for conditions in any form that `tell` takes.

        The spread is that of the true value, or with `noise=True` that of one new measurement.
        """
        return self._answering.predict(rows, noise)

    def predicted_best(self) -> pd.DataFrame:
        """The recipe that the model expects to be best, or its Pareto front, whether it has been run or not."""
        return self._summary.predicted_best()

    def progress(self) -> pd.DataFrame:
        """Per result: the cumulative `cost`, the best value or Pareto volume `achieved`, and what is still to gain.

        That is `regret`, in the units of `achieved`, with a 90% interval from `regret_low` to `regret_high`.
        """
        return self._summary.progress()

    def outlook(self, n: int = 4) -> pd.DataFrame:
        """Go on or stop? The gain to expect in each objective from another `n` runs, and a verdict."""
        return table(self._summary.outlook(batch_size(n)), insight.Outlook)

    def shifts(self) -> pd.DataFrame:
        """What each lot, day, plate or batch added to the results: `shift`, from `shift_low` to `shift_high`."""
        return table(self._summary.shifts(), insight.Shift)

    def trust(self) -> pd.DataFrame:
        """Per cheap source or earlier campaign, and objective: its correlation with the primary, cost and verdict."""
        return table(self._summary.trust(), insight.Trust)

    def compare_sources(self) -> pd.DataFrame:
        """Each cheap reading beside the primary value at the same conditions, measured or else predicted."""
        return self._summary.compare_sources()

    def importance(self) -> pd.DataFrame:
        """What matters? How far each parameter moves each result at the best recipe, and its share overall."""
        return table(self._summary.effects(), insight.Effect)

    def effects(self, parameters: str | Sequence[str]) -> pd.DataFrame:
        """The predicted objectives along one parameter, or over a grid of two, with the rest as in the best run."""
        return self._answering.effects(parameters)

    def cross_validate(self) -> pd.DataFrame:
        """Each primary result beside what the model predicts for it from the others."""
        return self._summary.cross_validate()

    def reliability(self) -> pd.DataFrame:
        """Can the model be believed? Per objective: the share explained, how often its intervals hold, a verdict."""
        return table(self._summary.reliability(), insight.Reliability)

    def export(
        self,
        path: FilePath,
        *,
        ids: Iterable[int] | None = None,
        shuffle: bool = False,
        excess: float = 0.1,
        pick_list: bool | str = False,
    ) -> None:
        """Write the results and pending runs as a .csv or .xlsx work sheet, or a self-contained report as .html.

        A work sheet can be filled in and told back. `ids` limits it to those runs, and `shuffle=True` lists its pending
        runs in random order. A workbook also has the plate maps, the volumes, and each stock's total with an `excess`.
        `pick_list=True` writes the transfers instead, as .csv, and "echo", "opentrons" or "tecan" writes them for that
        liquid handler. A file of the same name that is not exactly as hitlbo wrote it is kept under another name, with
        a warning.
        """
        target = Path(path).expanduser() if isinstance(path, str | os.PathLike) else None
        handler = plates.handler_called(pick_list)
        if target is None or not (handler or target.suffix.lower() in (".csv", ".xlsx", ".html")):
            raise HitlboError(f"Cannot export to {path!r:.200}. Give a file name that ends in .xlsx, .csv or .html.")
        if target.resolve() == self.path:
            raise HitlboError(f"{target} is the campaign's own file. Export to another name.")
        if target.suffix.lower() == ".html" and not handler:
            from hitlbo.report import render

            exporting.write_export(target, render(self).encode("utf-8", errors="replace"))
        else:
            exporting.export_runs(self._record, target, ids, shuffle, excess, handler)

    def backup(self, path: FilePath) -> None:
        """Write a consistent copy of the campaign, which `Optimizer.open` resumes. It also saves one from memory.

        An earlier backup at `path` is brought up to date. Any other file there is refused.
        """
        self._record.back_up(FileJournal(path))

    def panel(self, part: str | None = None, *, lab: Any = None) -> Any:
        """The whole loop as widgets, or one `part` of it. With a simulated `lab`, runs can be measured by a click."""
        from hitlbo.panels import build

        return build(self, part, lab)

    def snapshot(self) -> RecordSnapshot:
        """The definition, runs, tables and budget, all of one moment, with a `version` to pass as `seen=`."""
        return self._record.snapshot()

    def refresh(self) -> bool:
        """Whether another window has changed the campaign since the observers last heard. If so, they are called."""
        return self._record.refresh()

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
        self.save_drafts({key: text})

    def save_drafts(self, texts: Mapping[str, str | None]) -> None:
        """As `save_draft`, for several keys at once."""
        self._record.journal.save_drafts(
            {
                check.text(key, "A draft's key"): text if check.optional_text(text, "A draft") else ""
                for key, text in check.mapping(texts, "The drafts").items()
            }
        )


def _record_or_table(earlier: Any) -> Any:
    return earlier._record if isinstance(earlier, Optimizer) else earlier
