"""The set-up form of a campaign that does not exist yet."""

import itertools
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import ipywidgets as w

from hitlbo import home
from hitlbo.errors import HitlboError
from hitlbo.optimizer import Optimizer
from hitlbo.panels import controls
from hitlbo.panels.banner import Banner
from hitlbo.panels.draft_store import DraftStore
from hitlbo.panels.setup import kinds
from hitlbo.panels.setup.code import Code
from hitlbo.panels.setup.form import OWN, Bases, Draft, Form
from hitlbo.panels.setup.hunches import HunchFields
from hitlbo.panels.setup.rows import FormRow, RowBasis
from hitlbo.panels.setup.uploads.candidates import Candidates
from hitlbo.panels.setup.uploads.old_runs import OldRuns, Target
from hitlbo.panels.setup.uploads.table import FormSheet
from hitlbo.panels.sheet_flow.campaign_flow import PAST
from hitlbo.problem import Source
from hitlbo.problem.names import listing
from hitlbo.problem.values import Level
from hitlbo.rewording import reworded

FILE, RECORD = "Save as", "Record the sheet's rows as earlier results"
_NOT_IN_A_NAME = re.compile(r'[/\\<>:"|?*]')
_DEVICES = re.compile(r"con|prn|aux|nul|com[1-9]|lpt[1-9]", re.IGNORECASE)
_FIRST = {"parameters": kinds.PARAMETERS[0], "objectives": kinds.OBJECTIVES[0], "sources": kinds.PRIMARY}


class CreationForm(Form):
    """`path` is the campaign's file, or the folder for one. `created` gets the campaign, and a banner of warnings.

    Forms for one folder share their typing only if they have the same `form`.
    """

    def __init__(self, path: Path | None, created: Callable[[Optimizer, Banner], None], form: str = "") -> None:
        self._keeper = home.FormDrafts(path, form)
        super().__init__(DraftStore(self._keeper))
        self._names: str | None = None
        self._created, self._done = created, False
        self._place, self._is_named = path, path is not None and not path.is_dir()
        self._tried_for: object = None
        name = str(path) if self._is_named else _free_name(path or Path())
        if_blank = "" if path else "keep in memory only"
        self._file = self.inputs.add(FILE, controls.text_field(FILE, name, placeholder=if_blank))
        controls.show(controls.styled(self._file, "hl-medium"), not self._is_named)
        self._record = self.inputs.add(RECORD, controls.tick_box(RECORD, True))
        self._sheet = OldRuns(self.draft_store, self._take_tables, self._target)
        self._candidates = Candidates(self.draft_store, self._take_tables)
        self._tables: tuple[FormSheet[Any], ...] = (self._sheet, self._candidates)
        create = controls.button("Create campaign", self._create, primary=True)
        resumed = w.HTML('<div class="hl-message hl-info">This is the form as you left it.</div>')
        self._notice = controls.row([resumed, controls.button("Clear the form", self._clear)], "hl-centred")
        self._hunch = HunchFields(self.inputs.add)
        self.lay_out([self._notice, *self._tables], [self._file, create, self._record], [])
        self.sections["parameters"].children += (self._hunch.opener, self._hunch)
        self._resume(self.kept())

    def keep(self, draft: Draft) -> None:
        names = "" if self._done else listing((row.name for row in self.named_rows() if row.name), 6)
        super().keep({} if self._done else draft)
        if names != self._names:
            self._names = names
            self._keeper.save_drafts({home.FORM_TITLE: names})

    def without_field(self) -> dict[str, Any]:
        table = self._candidates.arguments(self.renaming())
        path = self._path()
        return table | ({"candidates": Code("your_table")} if table else {}) | {"path": path and str(path)}

    def follow_edits(self) -> None:
        self._sheet.follow(self.named_rows())
        goals = (row for row in self.sections["objectives"].rows if row.name and row.is_goal)
        self._hunch.offer(list(dict.fromkeys(row.name for row in goals if not row.text(kinds.KNOWN))))
        controls.show(self._record, self._sheet.block is not None)
        sources = self.sections["sources"]
        alone = sources.rows and all(row.kind is kinds.STAND_IN for row in sources.rows)
        sources.remark.value = "Real runs, called primary and costing 1, will be the ones that count." if alone else ""

    def follow_rows(self) -> None:
        """Show what is wrong with the sheet now, and not only once the whole form is done."""
        if (described := (self.python.value, self.renaming().levels)) != self._tried_for:
            self._tried_for = described
            self._sheet.try_again()
        target = self._target() if self._hunch.is_filled else None
        self._hunch.explain(target.optimizer.snapshot().definition if target else None)

    def statements(self) -> list[str]:
        if not self._hunch.is_filled:
            return []
        expected, objective = self._hunch.arguments(self.outlines()).values()
        return [f"opt.believe({expected!r}{f', objective={objective!r}' if objective else ''})"]

    def levels_used(self, row: FormRow) -> list[Level]:
        return list(row.basis.arguments.get("levels", ()))

    def arguments(self) -> dict[str, Any]:
        arguments = super().arguments()
        for name in ("parameters", "objectives"):
            if not arguments[name]:
                raise HitlboError(f"Fill in at least one {name.removesuffix('s')} above.")
        # Left alone, a campaign's only source would become the one that counts.
        if arguments["sources"] and not any(source.primary for source in arguments["sources"]):
            arguments["sources"].insert(0, Source("primary", primary=True))
        return arguments

    def _resume(self, draft: Draft) -> None:
        own = draft.get(OWN, {})
        with self.paused():
            self.inputs.restore(own.get(OWN, {}))
            for table in self._tables:
                table.resume()
            self.load(self._bases(draft), draft)
        controls.show(self._notice, bool(draft) or any(table.block for table in self._tables))

    def _clear(self) -> None:
        with self.paused():
            for table in self._tables:
                table.forget()
            self.inputs.discard()
            self.load(self._bases({}), {})
        controls.show(self._notice, False)
        self.banner.clear()

    def _bases(self, draft: Draft) -> Bases:
        """What the tables propose. A list starts with a blank row if it has no other, and keeps one that is in use."""
        bases: dict[str, dict[str, RowBasis]] = {name: {} for name in self.sections}
        for table in (self._candidates, self._sheet):
            with table.banner.catching():
                for name, proposed in table.bases().items():
                    for basis in proposed:
                        bases[name].setdefault(basis.key, basis)
        for name, kind in _FIRST.items():
            is_aside = [basis.kind is kinds.MEASURED or basis.arguments.get("known") for basis in bases[name].values()]
            if all(is_aside) or OWN in draft.get(name, {}):
                bases[name] = {OWN: RowBasis(OWN, kind)} | bases[name]
        return {name: list(by_key.values()) for name, by_key in bases.items()}

    def _take_tables(self) -> None:
        self._tried_for = None
        self.rebase(self._bases(self.draft()), moved=[column.name for t in self._tables for column in t.columns])

    def _target(self, optimizer: Optimizer | None = None) -> Target | None:
        """None while the form is not complete, or is being filled in."""
        with suppress(HitlboError):
            if all(row in self._choices for row in self.named_rows()):
                names = {row.basis.key: row.name for row in self.named_rows()}
                return Target(optimizer or Optimizer(**self._all_arguments()), names, self.renaming().levels)
        return None

    def _all_arguments(self) -> dict[str, Any]:
        return self.arguments() | self._candidates.arguments(self.renaming())

    def _path(self) -> Path | None:
        if self._is_named:
            return self._place
        typed = self._file.value.strip()
        if not typed.strip("./\\"):
            if self._place:
                raise HitlboError(f"Give the campaign a name, under “{FILE}”.")
            return None
        path = home.with_ending((self._place or Path()) / Path(typed).expanduser())
        # Pd/C is no folder, and Windows allows none of the others.
        if mark := _NOT_IN_A_NAME.search(path.name if path.parent.is_dir() else typed):
            hint = f"Under “{FILE}”, write {_NOT_IN_A_NAME.sub('-', typed)}, or else start with a folder that exists."
            raise HitlboError(f"A file's name cannot have “{mark[0]}” in it. {hint}")
        if _DEVICES.fullmatch(path.stem):
            raise HitlboError(f"Windows keeps the name {path.stem} for itself. Give a longer one under “{FILE}”.")
        return path

    def _create(self) -> None:
        if self._done:
            return
        optimizer = None
        self.banner.clear()
        with self.banner.catching():
            optimizer = self._started()
        if optimizer is not None:
            self._done = True
            self.keep({})
            for table in self._tables:
                table.discard_draft()
            self._created(optimizer, self.banner)

    def _started(self) -> Optimizer:
        for table in self._tables:
            table.check()
        arguments, path = self._all_arguments(), self._path()
        if path and path.exists():
            way_out = "Reload this page to open it." if self._is_named else f"Give another name under “{FILE}”."
            raise HitlboError(f"There is a campaign {path.name} already. {way_out}")
        trial = self._target(Optimizer(**arguments))
        assert trial is not None
        # On trial first, so that a refusal leaves no file behind.
        self._tell_sheet(trial, in_earnest=False)
        self._believe(trial.optimizer)
        started = Optimizer(**arguments, path=path)
        self._tell_sheet(trial._replace(optimizer=started), in_earnest=True)
        self._believe(started)
        answers = self._candidates.lasting(trial.names) | self._sheet.lasting(trial.names)
        DraftStore(started).put(PAST, answers | self._sheet.spellings(trial))
        return started

    def _believe(self, optimizer: Optimizer) -> None:
        if self._hunch.is_filled:
            optimizer.believe(**self._hunch.arguments(self.outlines()))

    def _tell_sheet(self, target: Target, *, in_earnest: bool) -> None:
        if self._sheet.block is not None and self._record.value:
            try:
                self._sheet.tell(target, in_earnest=in_earnest)
            except HitlboError as refusal:
                lead = "The sheet cannot be recorded yet. Mend it at the top of this page."
                raise HitlboError(f"{lead}\n{reworded(refusal, self.banner.advice, most=3)}") from None


def _free_name(folder: Path) -> str:
    names = (f"campaign{f' {number}' if number > 1 else ''}{home.ENDING}" for number in itertools.count(1))
    return next(name for name in names if not (folder / name).exists())
