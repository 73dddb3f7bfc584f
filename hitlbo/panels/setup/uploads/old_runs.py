"""A sheet of old runs, which proposes the parameters and objectives and is then recorded."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from hitlbo import limits
from hitlbo.errors import HitlboError
from hitlbo.optimizer import Optimizer
from hitlbo.panels.draft_store import DraftStore
from hitlbo.panels.setup import kinds
from hitlbo.panels.setup.rows import FormRow, RowBasis
from hitlbo.panels.setup.uploads.table import DESCRIBES, LEFT_OUT, SETTING, STRUCTURE, FormSheet
from hitlbo.panels.sheet_flow.flow import Trial
from hitlbo.panels.sheet_flow.questions import Question, stored
from hitlbo.problem import Categorical, Definition, Mixture
from hitlbo.problem.names import listing
from hitlbo.problem.values import Level
from hitlbo.report.text import counted
from hitlbo.sheets.cells.text import says_not_yet
from hitlbo.sheets.proposal.guess import Guess
from hitlbo.sheets.proposal.relations import holds_structures
from hitlbo.telling.receipt import Receipt

NOTE, LABEL, OWN = "Keep in the run's note", "The run's name", "Read as headed"
GRADED, MEASURED = "Result, graded by eye", "Measured, with no goal"
CONTEXT = kinds.ALL["Recorded, never set"]
RESULTS = {"Result, to maximise": kinds.ALL["Maximise"], "Result, to minimise": kinds.ALL["Minimise"]}
_RESPONSES = RESULTS | {GRADED: kinds.GRADE, MEASURED: kinds.MEASURED}
_GUESSES = {"setting": SETTING, "context": CONTEXT.label, "measured": NOTE, "note": NOTE, "label": LABEL}
_READ_AS = {NOTE: "note", LABEL: "label"}
_SETTINGS = {kind.declaration.__name__.lower(): kind for kind in kinds.PARAMETERS}


class Target(NamedTuple):
    """The campaign that the form now describes."""

    optimizer: Optimizer
    names: Mapping[str, str]
    """The name in the form of each row that a sheet proposed."""
    respelt: Mapping[str, Mapping[Level, Level]]


class OldRuns(FormSheet[Receipt]):
    """`target` gives None while the form is not complete."""

    def __init__(self, store: DraftStore, changed: Callable[[], None], target: Callable[[], Target | None]) -> None:
        super().__init__("Start from a sheet", "Earlier runs can fill in the form for you", store, changed)
        self._target = target
        self._tried: Target | None = None

    def bases(self) -> dict[str, list[RowBasis]]:
        bases: dict[str, list[RowBasis]] = {"parameters": [], "objectives": []}
        roles = {column.name: self.role(column.column) for column in self.columns}
        for column in self.columns:
            role, named = roles[column.name], {"name": column.name, "unit": column.unit}
            if role == SETTING:
                bases["parameters"].append(_setting(column, self.columns, roles))
            elif role == CONTEXT.label:
                bases["parameters"].append(RowBasis(column.name, CONTEXT, named))
            elif role in _RESPONSES:
                graded = {"levels": _grades(column)} if role == GRADED else {}
                bases["objectives"].append(RowBasis(column.name, _RESPONSES[role], named | graded))
        sums = {tuple(column.mixture): column.total or 1 for column in self.columns if column.mixture}
        whole = [Mixture(names, total=sums[names]) for names in sums if {roles[name] for name in names} == {SETTING}]
        return bases | {"constraints": [*map(RowBasis.of, whole)]}

    def headings(self, names: Mapping[str, str]) -> dict[str, str | None]:
        meaning: dict[str, str | None] = {}
        for column in self.columns:
            if (role := self.role(column.column)) != OWN:
                meaning[column.column] = _READ_AS.get(role) or names.get(column.name)
            elif old := next((key for key in names if key and column.name.startswith(f"{key}_")), None):
                meaning[column.column] = names[old] + column.name.removeprefix(old)  # yield_error follows yield
        return meaning

    def follow(self, rows: Sequence[FormRow]) -> None:
        """Show a kind of result that was changed in the form."""
        kind_of = {row.basis.key: row.kind for row in rows}
        for column in self.columns:
            role = self.role(column.column)
            chosen = next((each for each in _results_for(column) if _RESPONSES[each] is kind_of.get(column.name)), role)
            if role in _RESPONSES and chosen != role:
                self._questions.put({("roles", column.column): chosen})
                self._pass_on_roles()

    def try_again(self) -> None:
        self._look_again()

    def tell(self, target: Target, *, in_earnest: bool = False) -> Receipt:
        assert self.block is not None
        answers, columns = self._questions.answers(), self.headings(target.names)
        levels = {heading: said for heading, said in answers.get("levels", {}).items() if columns.get(heading, OWN)}
        call = target.optimizer.tell if in_earnest else target.optimizer.preview
        return call(self.block, columns=columns, levels={**target.respelt} | levels, decimal=answers.get("decimal"))

    def spellings(self, target: Target) -> dict[str, Any]:
        """The choices that were respelt in the form, as lasting answers."""
        heading_of = {name: heading for heading, name in self.headings(target.names).items()}
        return {
            stored(("levels", heading_of[name], str(old))): new
            for name, respelt in target.respelt.items()
            for old, new in respelt.items()
            if name in heading_of
        }

    @property
    def _definition(self) -> Definition | None:
        return self._tried.optimizer.snapshot().definition if self._tried else None

    def _roles(self) -> Iterator[Question]:
        by_name = {column.name: column for column in self.columns}
        kept = _kept(self.columns)
        for column in self.columns:
            describing = _describing(column, by_name.get(column.describes or ""))
            roles = [SETTING, *_results_for(column), CONTEXT.label, NOTE, LABEL, *describing, LEFT_OUT]
            roles += [OWN] if column.role == "own" else []
            guess = next(iter(describing), None) or _guess(column, is_kept=column in kept)
            yield self._about_role(column.column, column, roles, guess, is_sure=column.sure, reason=column.reason or "")

    def _try_in_form(self, answers: dict[str, Any]) -> Trial:
        self._tried = self._target()
        receipt = self.tell(self._tried) if self._tried else None
        return Trial(receipt, receipt.warnings if receipt else ())

    def _show(self, receipt: Receipt | None) -> None:
        if receipt:
            self.banner.say(f"{counted(len(receipt.recorded), 'run')} can be recorded.")
            described = [c.column for c in self.columns if self.role(c.column).startswith((DESCRIBES, STRUCTURE))]
            left_out = [heading for heading in receipt.ignored if heading.strip() not in described]
            table = receipt.table.drop(columns=["tell: outcome", "id"]).rename(columns={"tell: row": "row"})
            self._list(table, f"Left out: {listing(left_out, 30)}." if left_out else "")


def _results_for(column: Guess) -> list[str]:
    graded = [GRADED] if 2 <= len(_grades(column)) <= limits.MAX_GRADES else []
    return [*RESULTS, *graded, MEASURED]


def _grades(column: Guess) -> tuple[Level, ...]:
    """Words whose order is not known stand as they came, to be put in order in the form."""
    if column.is_numeric and not column.grades:
        scores = sorted(set(column.filled))
        return tuple(map(int, scores)) if all(score.is_integer() for score in scores) else ()
    return tuple(column.grades or (level for level in column.levels or () if not says_not_yet(level)))


def _kept(columns: Sequence[Guess]) -> list[Guess]:
    """The grades and other measurements that a campaign has room for. The rest stay in the notes."""
    room = limits.MAX_OBJECTIVES - sum(column.role == "result" and column.kind != "grade" for column in columns)
    numbers = [column for column in columns if column.role == "measured" and column.is_numeric and not column.grades]
    return [column for column in columns if column.kind == "grade"][:room] + numbers[: limits.MAX_LIMITS]


def _guess(column: Guess, *, is_kept: bool) -> str:
    if is_kept:
        return GRADED if column.kind == "grade" else MEASURED
    if column.role == "result":
        return next(role for role, kind in RESULTS.items() if kind.implied["goal"] == column.goal)
    if column.role == "own":
        return {"note": NOTE, "label": LABEL}.get(column.name.casefold(), OWN)
    return _GUESSES.get(column.role, LEFT_OUT)


def _describing(column: Guess, owner: Guess | None) -> list[str]:
    """Only a choice has structures and properties, and a property needs a number for each."""
    if owner is None or owner.is_numeric:
        return []
    if holds_structures(column):
        return [STRUCTURE + owner.name]
    is_whole = column.is_numeric and _by_level(column, owner).keys() == set(owner.filled)
    return [DESCRIBES + owner.name] if is_whole and column.reason and "identifies" not in column.reason else []


def _by_level(column: Guess, owner: Guess) -> dict[Level, Any]:
    return {
        level: value for level, value in zip(owner.values, column.values, strict=True) if None not in (level, value)
    }


def _setting(column: Guess, columns: Sequence[Guess], roles: Mapping[str, str]) -> RowBasis:
    """A column that was not proposed as a setting may lack a range, which is then left to be typed."""
    kind = _SETTINGS.get(column.kind) or _SETTINGS["continuous" if column.is_numeric else "categorical"]
    arguments: dict[str, Any] = {name: getattr(column, name) for name in ("name", "unit", "low", "high", "levels")}
    # Numbers may stand for catalysts, so they are ready to be choices too.
    arguments["values"] = column.levels if column.is_numeric else None
    if described := _descriptions(column, columns, roles):
        arguments |= described
        with suppress(HitlboError):  # its row then says what is wrong
            return RowBasis.of(Categorical(column.name, tuple(column.levels or ()), **described))
    return RowBasis(column.name, kind, {name: value for name, value in arguments.items() if value is not None})


def _descriptions(owner: Guess, columns: Sequence[Guess], roles: Mapping[str, str]) -> dict[str, Any]:
    described: dict[str, Any] = {}
    for column in columns if owner.levels and not owner.is_numeric else ():
        role = roles[column.name]
        if role == STRUCTURE + owner.name or (column is owner and holds_structures(owner)):
            described["smiles"] = dict.fromkeys(owner.levels or (), "") | _by_level(column, owner)
        for level, value in _by_level(column, owner).items() if role == DESCRIBES + owner.name else ():
            described.setdefault("descriptors", {}).setdefault(level, {})[column.name] = value
    return described
