"""The four lists and the budget that make up a campaign, with the Python that says the same."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from html import escape
from typing import Any

import ipywidgets as w

from hitlbo.errors import HitlboError
from hitlbo.panels import controls
from hitlbo.panels.banner import Banner, collecting_warnings
from hitlbo.panels.draft_store import DraftStore
from hitlbo.panels.drafts import Drafts
from hitlbo.panels.session import Session
from hitlbo.panels.setup import kinds
from hitlbo.panels.setup.advice import ADVICE
from hitlbo.panels.setup.choices import Choices
from hitlbo.panels.setup.code import python
from hitlbo.panels.setup.inputs import Edits, Inputs
from hitlbo.panels.setup.notation import Outline, read_number
from hitlbo.panels.setup.rows import UNFILLED, FormRow, RowBasis
from hitlbo.panels.setup.section import Section
from hitlbo.problem import Across, Context, Definition
from hitlbo.problem.lengths import length_in_words
from hitlbo.problem.renaming import Renaming
from hitlbo.problem.steps import Stepped, is_on_step, steps_in_words
from hitlbo.problem.values import Level
from hitlbo.rewording import reworded

LISTS = {
    "parameters": (
        "What you can set in a run. More has a choice's structures and properties, and when a setting applies.",
        kinds.PARAMETERS,
    ),
    "objectives": (
        "What you measure, and which way is better. More has priorities, and formulas for such things as cost.",
        kinds.OBJECTIVES,
    ),
    "sources": (
        "Optional. Ways of measuring: the one that counts, and cheap stand-ins such as a plate screen or your own "
        "estimate. A stand-in may read in any unit.",
        kinds.SOURCES,
    ),
    "constraints": ("Optional. Rules that every suggestion obeys, and the stocks to pipette from.", kinds.CONSTRAINTS),
}
BUDGET = "Budget, in runs or their cost"
OWN = ""

Bases = Mapping[str, Sequence[RowBasis]]
# By the name of a list, or OWN for the fields outside them, and then by the key of a row.
Draft = dict[str, dict[str, Edits]]


class Form(w.VBox):
    """What creating and revising share."""

    def __init__(self, draft_store: DraftStore) -> None:
        super().__init__()
        self._pauses = 0
        self._choices: dict[FormRow, Choices] = {}
        self._conversions: dict[FormRow, list[str]] = {}
        self.banner, self.python = Banner(ADVICE), w.HTML()
        self.draft_store = draft_store
        self._drafts = Drafts(self, "set-up")
        self._kept = self._drafts.typed
        self.inputs = Inputs(self.changed, self.typed)
        self.budget = self.inputs.add(BUDGET, controls.text_field(BUDGET, placeholder="no limit"))
        self._length = controls.hint("")
        self.sections = {
            name: Section(name.removesuffix("s"), purpose, options, self.changed, self.typed)
            for name, (purpose, options) in LISTS.items()
        }
        controls.styled(self, "hl-column", "hl-setup")

    def lay_out(self, above: list[w.Widget], actions: list[w.Widget], below: list[w.Widget]) -> None:
        budget = controls.row([controls.styled(self.budget, "hl-medium"), self._length])
        finish = controls.column([budget, controls.row(actions)])
        title = controls.section_title("The same in Python")
        self.children = [*above, *self.sections.values(), finish, self.banner, *below, title, self.python]

    def keep(self, draft: Draft) -> None:
        """Field by field, and only what has changed here, so that another window's typing stays."""
        kept, edits = (
            self._kept,
            {
                json.dumps([name, key, label]): edit
                for name, rows in draft.items()
                for key, row in rows.items()
                for label, edit in row.items()
            },
        )
        self._drafts.update({key: edits.get(key) for key in edits | kept if edits.get(key) != kept.get(key)})
        self._kept = edits

    def kept(self) -> Draft:
        draft: Draft = {}
        for place, edit in self._kept.items():
            name, key, label = json.loads(place)
            draft.setdefault(name, {}).setdefault(key, {})[label] = edit
        return draft

    def without_field(self) -> dict[str, Any]:
        """The arguments of Optimizer that have no field, as the Python should show them."""
        raise NotImplementedError

    def follow_edits(self) -> None:
        """Called after each change, before the rows are read."""

    def follow_rows(self) -> None:
        """Called after each change, once the rows are read."""

    def levels_used(self, row: FormRow) -> Sequence[Level]:
        """The choices of the row's basis that have been run."""
        return ()

    def loss_if_removed(self, row: FormRow) -> str:
        return ""

    def extra_fields(self, row: FormRow) -> list[w.Widget]:
        return []

    def statements(self) -> list[str]:
        """The lines of Python that follow the Optimizer."""
        return []

    def named_rows(self) -> list[FormRow]:
        """Those that stand for a column of the results."""
        return [*self.sections["parameters"].rows, *self.sections["objectives"].rows]

    def outlines(self) -> dict[str, Outline]:
        return {row.name: row.outline() for row in self.sections["parameters"].rows if row.name}

    def draft(self) -> Draft:
        edits = {name: section.edits() for name, section in self.sections.items()}
        return edits | {OWN: {OWN: self.inputs.edits()}}

    def load(self, bases: Bases, draft: Draft) -> list[str]:
        """Show the bases afresh, with the draft laid over them. Gives the clashes between the two."""
        with self.paused():
            return [
                clash
                for name, section in self.sections.items()
                for clash in section.load(bases.get(name, ()), draft.get(name, {}))
            ]

    def rebase(self, bases: Bases, moved: Sequence[str] = ()) -> list[str]:
        """Change the bases under the edits. Gives the clashes between the two."""
        with self.paused():
            self._choices.clear()
            return [
                clash
                for name, section in self.sections.items()
                for clash in section.rebase(bases.get(name, ()), moved=moved)
            ]

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Make many changes, and follow them once."""
        self._pauses += 1
        try:
            yield
        finally:
            self._pauses -= 1
        self.changed()

    def changed(self) -> None:
        with Session.lock:
            if not self._pauses:
                self._pauses += 1
                self.banner.clear_errors()  # what is still wrong is marked in its row
                with self.banner.catching():
                    self.follow_edits()
                    self._explain()
                    self.follow_rows()
                self._pauses -= 1
                self.typed()

    def arguments(self) -> dict[str, Any]:
        for row in self.named_rows():
            self._choices[row].check_answered()
        declared = self._declared()
        for outcome in declared.values():
            if isinstance(outcome, HitlboError):
                raise outcome
        lists = {name: [declared[row] for row in section.rows] for name, section in self.sections.items()}
        try:
            return lists | {"budget": self._budget()}
        except HitlboError as refusal:
            raise HitlboError(refusal.message.after("Budget: ")) from None

    def _budget(self) -> float | None:
        with collecting_warnings():  # a budget of 40 h is in the unit of the costs
            return read_number(self.budget.value) if self.budget.value.strip() else None

    def renaming(self) -> Renaming:
        def new_names(*lists: str) -> dict[str, str]:
            named = [(row.basis.arguments.get("name"), row.name) for name in lists for row in self.sections[name].rows]
            return {old: new for old, new in named if old and new and old != new}

        respelt = {row.name: self._choices[row].respelt() for row in self.named_rows()}
        levels = {name: levels for name, levels in respelt.items() if levels}
        return Renaming(new_names("parameters", "objectives"), new_names("sources"), levels)

    def typed(self) -> None:
        with Session.lock, self.banner.catching():
            if not self._pauses:
                self.keep(self.draft())

    def _declared(self) -> dict[FormRow, Any]:
        """Each row's declaration, or its refusal."""
        parameters = self.outlines()
        renamed, declared, self._conversions = self._renamed(), {}, {}
        for row in (row for section in self.sections.values() for row in section.rows):
            with collecting_warnings() as self._conversions[row]:
                try:
                    declared[row] = row.declare(parameters, renamed.get(row))
                except HitlboError as refusal:
                    declared[row] = refusal
        return declared

    def _renamed(self) -> dict[FormRow, Any]:
        """The rows' bases with the new names carried into them, so that a rule follows its parameter."""
        rows = [[row for row in section.rows if row.basis.declared] for section in self.sections.values()]
        parameters, objectives, sources, rules = (tuple(row.basis.declared for row in some) for some in rows)
        with suppress(HitlboError):  # the row with the bad name refuses it again
            new = self.renaming().definition(Definition(parameters, objectives, sources, rules))
            items = (*new.declared, *new.objectives, *new.sources, *new.constraints)
            return dict(zip((row for some in rows for row in some), items, strict=True))
        return {}

    def _explain(self) -> None:
        """Under each row, show how it is understood and ask what is unclear."""
        named = (*self.sections["parameters"].every_row, *self.sections["objectives"].every_row)
        self._choices = {row: self._choices.get(row) or Choices(row) for row in named}
        for row, choices in self._choices.items():
            choices.take_pasted_names()
            asked = [] if row.is_removed else [*choices.questions(self.levels_used(row)), *self.extra_fields(row)]
            row.extras.children = asked
        declared = self._declared()
        for row in (row for section in self.sections.values() for row in section.every_row):
            row.remarks.value = self._remarks(row, declared.get(row))
        settings = sum(row.kind.declaration not in (Across, Context) for row in self.sections["parameters"].rows)
        self._length.value = escape(length_in_words(settings))
        try:
            code = "\n".join([python(self.arguments() | self.without_field()), *self.statements()])
            self.python.value = f'<pre class="hl-code">{escape(code)}</pre>'
        except HitlboError as refusal:
            self.python.value = f'<div class="hl-hint">Not complete yet. {escape(reworded(refusal, ADVICE))}</div>'

    def _remarks(self, row: FormRow, outcome: Any) -> str:
        if row.is_removed:
            return _note(self.loss_if_removed(row), "hl-caution")
        items = self._choices[row].html() if row in self._choices else ""
        unit = row.unit() if kinds.UNIT in row.kind.fields and not row.text(kinds.UNIT) else None
        said = [*([f"The unit is {unit}"] if unit else []), *dict.fromkeys(self._conversions.get(row, ()))]
        items += _note("".join(f"{each}. " for each in said).strip(), "hl-hint")
        if isinstance(outcome, HitlboError) and outcome.message.cause != UNFILLED:
            items += _note(reworded(outcome, ADVICE), "hl-caution")
        elif isinstance(outcome, Stepped) and not is_on_step(outcome, outcome.high):
            items += _note(f"Steps start at “From”, so it will be {steps_in_words(outcome)}.", "hl-caution")
        elif hasattr(outcome, "in_words"):
            items += _note(f"Read as: {outcome.in_words()}.", "hl-hint")
        is_explained = row.kind in kinds.CONSTRAINTS or kinds.LISTED.intersection(row.kind.fields)
        return f'<div class="hl-understood">{items}</div>' if is_explained else items


def _note(text: str, style: str) -> str:
    return f'<div><span class="{style}">{escape(text)}</span></div>' if text else ""
