"""The set-up form of a running campaign."""

from collections.abc import Callable
from typing import Any

import ipywidgets as w

from hitlbo.errors import HitlboError
from hitlbo.panels import controls
from hitlbo.panels.session import Session
from hitlbo.panels.setup import kinds
from hitlbo.panels.setup.code import Code
from hitlbo.panels.setup.form import BUDGET, OWN, Bases, Draft, Form
from hitlbo.panels.setup.hunches import Hunches
from hitlbo.panels.setup.rows import FormRow, RowBasis
from hitlbo.panels.setup.uploads.earlier import EarlierCampaigns
from hitlbo.panels.setup.uploads.new_candidates import NewCandidates
from hitlbo.problem import Definition, Method, Parameter, Response, Source
from hitlbo.problem.differences import differences
from hitlbo.problem.values import Level, show
from hitlbo.report.text import counted

FILL = "Value in earlier runs"


class RevisionForm(Form):
    def __init__(self, session: Session) -> None:
        super().__init__(session.draft_store)
        self._session, self._optimizer = session, session.optimizer
        self._record = self._optimizer.snapshot()
        actions = [
            controls.button("Apply changes", self._guard(self._apply), primary=True),
            controls.button("Discard changes", self._guard(self._discard)),
            controls.hint("Every result is kept."),
        ]
        below = [card(session.branch()) for card in (NewCandidates, Hunches, EarlierCampaigns)]
        self.lay_out([], actions, below)
        if draft := self.kept():
            self.banner.say("The form has changes from earlier that are not applied yet.", "info")
        self._resume(draft)
        session.on_change(self._follow)

    def without_field(self) -> dict[str, Any]:
        definition, path = self._record.definition, self._record.path
        return {
            "candidates": None if definition.table is None else Code("your_table"),
            "labels": list(definition.labels),
            "method": None if definition.method == Method() else definition.method,
            "path": path and str(path),
            "seed": definition.seed,
        }

    def levels_used(self, row: FormRow) -> list[Level]:
        name, runs = row.basis.key, self._record.runs
        grades = [run.readings[name].level for run in runs if name in run.readings]
        return [
            *(run.conditions[name] for run in runs if name in run.conditions),
            *(x for x in grades if x is not None),
        ]

    def loss_if_removed(self, row: FormRow) -> str:
        name, runs = row.basis.key, [run for run in self._record.runs if run.has_result]
        back = "They stay in the file, and come back if you add it again."
        if isinstance(row.basis.declared, Source):
            count = sum(run.source == name for run in runs)
            return f"The model will ignore {counted(count, 'result')} from {name}. {back}" if count else ""
        measured = isinstance(row.basis.declared, Response)
        count = sum(name in (run.readings if measured else run.conditions) for run in runs)
        values = f"{counted(count, 'value')} of {name}"
        return f"{values} will be hidden from the tables, the charts and the model. {back}" if count else ""

    def extra_fields(self, row: FormRow) -> list[w.Widget]:
        if row.basis.declared or not issubclass(row.kind.declaration, Parameter) or not self._record.runs:
            return []
        if FILL not in row.inputs:
            row.inputs.add(FILL, controls.styled(controls.text_field(FILL, context=row.title), "hl-medium"))
        return [row.inputs[FILL]]

    def _guard(self, handler: Callable[[], None]) -> Callable[[], None]:
        def guarded() -> None:
            self.banner.clear()
            with self.banner.catching():
                handler()

        return self._session.guard(guarded)

    def _resume(self, draft: Draft) -> None:
        with self.paused():
            self.inputs.restore(draft.get(OWN, {}).get(OWN, {}))
            self._tell(self.load(_bases(self._record.definition), draft) + self._rebase_budget())

    def _discard(self) -> None:
        with self.paused():
            self.inputs.discard()
            for section in self.sections.values():
                section.discard()
            self._record = self._optimizer.snapshot()
            self.rebase(_bases(self._record.definition))
            self._rebase_budget()

    def _follow(self) -> None:
        self._take_in()

    def _take_in(self) -> bool:
        """Take in what was changed elsewhere, under this form's edits. True if an edit stands against that."""
        before, self._record = self._record.definition, self._optimizer.snapshot()
        with self.paused():
            if self._record.definition == before:
                return False
            return self._tell(self.rebase(_bases(self._record.definition)) + self._rebase_budget())

    def _rebase_budget(self) -> list[str]:
        budget = self._record.definition.budget
        clashes = self.inputs.rebase(BUDGET, "" if budget is None else show(budget))
        return [f"the budget is now {'unlimited' if budget is None else show(budget)}"] if clashes else []

    def _tell(self, clashes: list[str]) -> bool:
        if clashes:
            self.banner.say(
                f"The set-up was changed elsewhere while you were editing: {'; '.join(clashes)}. The form still shows "
                "what you typed. Apply changes puts that in its place, and Discard changes takes the other.",
                "warning",
            )
        return bool(clashes)

    def _apply(self) -> None:
        if self._take_in():
            return
        arguments, renaming, before = self.arguments(), self.renaming(), self._record.definition
        if not any(source.primary for source in arguments["sources"]):
            raise HitlboError(f"No source is “{kinds.PRIMARY.label}”. Keep one of that kind, for the real runs.")
        held = _lists(renaming.definition(before)) | {"budget": before.budget}
        changes = {name: value for name, value in arguments.items() if value != held[name]}
        if not changes and not renaming:
            self._discard()
            self.banner.say("The campaign is set up as shown.")
            return
        respelt = {(name, old): new for name, levels in renaming.levels.items() for old, new in levels.items()}
        rows = [row for row in self.sections["parameters"].rows if self.extra_fields(row)]
        fill = {row.name: text for row in rows if (text := row.inputs[FILL].value.strip())}
        rename: dict[Any, Any] = {**renaming.names, **renaming.sources, **respelt}
        self._optimizer.revise(**changes, rename=rename, fill=fill, seen=self._record.version)
        self._discard()
        done = [f"{old} is now {new}" for old, new in (renaming.names | renaming.sources).items()]
        done += [f"{show(old)} is now {show(new)}" for (_, old), new in respelt.items()]
        done += differences(renaming.definition(before), self._record.definition)
        self.banner.say(f"The changes are applied: {'; '.join(done)}. Undo is under Results, in History.")


def _lists(definition: Definition) -> dict[str, list[Any]]:
    return {
        "parameters": list(definition.declared),
        "objectives": list(definition.objectives),
        "sources": list(definition.sources),
        "constraints": list(definition.constraints),
    }


def _bases(definition: Definition) -> Bases:
    return {name: [*map(RowBasis.of, items)] for name, items in _lists(definition).items()}
