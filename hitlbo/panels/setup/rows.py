"""The fields of one declaration."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from typing import Any

import ipywidgets as w

from hitlbo.errors import HitlboError, Message
from hitlbo.panels import controls
from hitlbo.panels.banner import collecting_warnings
from hitlbo.panels.setup import kinds
from hitlbo.panels.setup.inputs import Inputs
from hitlbo.panels.setup.kinds import Field, Kind
from hitlbo.panels.setup.notation import Outline, Scope, write_list
from hitlbo.panels.typed import split
from hitlbo.problem import Grade, Mixture, Objective
from hitlbo.problem.values import Level
from hitlbo.sheets import unit_typed

KIND, REMOVED = "Kind", "Remove"
UNFILLED = "unfilled"
# The arguments that are in their row's unit.
_QUANTITIES = ("low", "high", "step", "values", "goal", "lower", "upper", "valid", "reference", "good")


@dataclass(frozen=True)
class RowBasis:
    """What a row starts from: a `declared` item of a campaign, or the `arguments` guessed from a column of a sheet."""

    key: str
    kind: Kind
    arguments: Mapping[str, Any] = field(default_factory=dict)
    declared: Any = None

    @classmethod
    def of(cls, declared: Any) -> "RowBasis":
        kind = next(kind for kind in kinds.ALL.values() if kind.describes(declared))
        # A blank total is worked out from the units, so it has to be written even where it is the default.
        stated = {"total": declared.total} if isinstance(declared, Mixture) else {}
        stated |= {"unit": declared.unit} if hasattr(declared, "unit") else {}
        key = getattr(declared, "name", None) or f"the rule “{declared.in_words()}”"
        return cls(key, kind, declared.arguments() | stated, declared)


class FormRow(w.VBox):
    def __init__(
        self,
        title: str,
        basis: RowBasis,
        options: Sequence[Kind],
        changed: Callable[[], None],
        typed: Callable[[], None],
    ) -> None:
        super().__init__()
        self.title, self.basis = title, basis
        self.inputs = Inputs(changed, typed)
        self.remarks, self.extras = w.HTML(), controls.row([], "hl-extras")
        self._drawer = controls.row([], "hl-more")
        self._more = controls.disclosure("More", self._drawer)
        self._line, self._buttons = controls.row([], "hl-fields"), w.HBox()
        self._fields: dict[str, Field] = {}
        kind = controls.choice(KIND, [(option.label, option.label) for option in options], context=title)
        kind.value = basis.kind.label
        kind.observe(lambda _: self._lay_out(), "value")
        self.inputs.add(KIND, kind)
        # A removed row is only struck out. If the next moved up, a double click would remove that too.
        removed = controls.styled(w.ToggleButton(description=REMOVED), "hl-quiet")
        removed.observe(self._strike, "value")
        self.inputs.add(REMOVED, removed)
        line = controls.styled(w.HBox([self._line, self._buttons]), "hl-declaration-line")
        self.children = [line, self._drawer, self.remarks, self.extras]
        controls.styled(self, "hl-declaration")
        self._lay_out()

    @property
    def kind(self) -> Kind:
        return kinds.ALL[self.inputs[KIND].value]

    @property
    def name(self) -> str:
        return self.text(kinds.NAME)

    @property
    def is_removed(self) -> bool:
        return bool(self.inputs[REMOVED].value)

    @property
    def is_blank(self) -> bool:
        return not self.basis.arguments and not any(self.text(field) for field in self._shown() if field.notation)

    @property
    def is_goal(self) -> bool:
        return self.kind.declaration in (Objective, Grade) and not self.text(kinds.AT_LEAST)

    def text(self, field: Field) -> str:
        return str(self.inputs[field.label].value).strip() if field in self._shown() else ""

    def unit(self) -> str | None:
        """As it is given, or else its default, or else the first that is typed after one of the row's numbers."""
        field = next((field for field in self._shown() if field.argument == "unit"), None)
        if field is None or self.text(field):
            return self.text(field) if field else None
        if field.if_blank:
            return str(field.if_blank({}, Scope()))
        texts = (self.text(field) for field in self._shown() if field.argument in _QUANTITIES)
        numbers = (number for text in texts for item in split(text) for number in re.split(r"\bto\b", item))
        return next(filter(None, map(unit_typed, numbers)), None)

    def levels(self) -> tuple[Level, ...]:
        """The choices or the listed values, as far as they can be read."""
        scope = Scope(levels=tuple(self.basis.arguments.get("levels", ())), unit=self.unit())
        for listed in kinds.LISTED.intersection(self._shown()):
            with suppress(HitlboError), collecting_warnings():
                return tuple(self._value(listed, self.basis.arguments, scope) or ())
        return ()

    def outline(self) -> Outline:
        return Outline(self.kind.declaration, self.levels(), self.unit())

    def declare(self, parameters: Mapping[str, Outline], renamed: Any = None) -> Any:
        """An untouched field gives its value exactly, from the basis as it is once the form's renames are made."""
        kind, basis = self.kind, self.basis if renamed is None else RowBasis.of(renamed)
        same_kind = kind is basis.kind and basis.declared is not None
        if same_kind and not any(self.inputs.touched(field.label) for field in self._shown()):
            return basis.declared
        scope = Scope(parameters, self.levels(), self.unit())
        arguments: dict[str, Any] = {}
        for shown in self._shown():
            try:
                value = scope.unit if shown.argument == "unit" else self._value(shown, basis.arguments, scope)
                if value is None and shown.required:
                    raise HitlboError(Message("Fill this in, or remove the row.", UNFILLED))
                value = shown.if_blank(arguments, scope) if value is None and shown.if_blank else value
            except HitlboError as refusal:
                message = _for_field(refusal.message, shown)
                raise HitlboError(message.after(f"{self.name or self.title}, “{shown.label}”: ")) from None
            arguments[shown.argument] = value
        defaults = {each.name: each.default for each in fields(kind.declaration)}
        arguments = {name: defaults[name] if value is None else value for name, value in arguments.items()}
        return replace(basis.declared, **arguments) if same_kind else kind.declaration(**arguments | kind.implied)

    def rebase(self, basis: RowBasis) -> list[str]:
        """Start from another basis, and keep the edits. Gives a phrase for each edit that stands against a change."""
        known = (*self.basis.arguments.get("levels", ()), *basis.arguments.get("levels", ()))
        self.basis = basis

        def merged(was: str, mine: str, theirs: str) -> str:
            old, own, new = (split(text, map(str, known)) for text in (was, mine, theirs))
            kept = [item for item in own if item in new or item not in old]
            return write_list(kept + [item for item in new if item not in old and item not in own])

        clashes = [f"is now “{basis.kind.label}”"] if self.inputs.rebase(KIND, basis.kind.label) else []
        for label, shown in list(self._fields.items()):
            written = self._written(shown)
            if self.inputs.rebase(label, written, merged if shown in (kinds.LEVELS, kinds.VALUES) else None):
                clashes.append(f"now has {written if written != '' else 'nothing'!s:.80} under “{label}”")
        self.open_if_used()
        return [f"{basis.key} {clash}" for clash in clashes]

    def open_if_used(self) -> None:
        if any(self.inputs[field.label].value != field.written(None) for field in self.kind.more):
            self._more.value = True

    def _shown(self) -> tuple[Field, ...]:
        return (*self.kind.fields, *self.kind.more)

    def _value(self, field: Field, untouched: Mapping[str, Any], scope: Scope) -> Any:
        typed = self.inputs[field.label].value
        if field.notation is None:
            return field.options[typed] if field.options else typed
        if not typed.strip():
            return None
        if not self.inputs.touched(field.label) and field.argument in untouched:
            return untouched[field.argument]
        return field.notation.read(typed, replace(scope, is_difference=field.argument == "step"))

    def _written(self, field: Field) -> str | bool:
        return field.written(self.basis.arguments.get(field.argument))

    def _strike(self, change: dict[str, Any]) -> None:
        change["owner"].description = "Restore" if change["new"] else REMOVED
        (self.add_class if change["new"] else self.remove_class)("hl-removed")

    def _lay_out(self) -> None:
        for shown in self._shown():
            if shown.label not in self._fields:
                self._fields[shown.label] = shown
                self.inputs.add(shown.label, self._input(shown))
        self._line.children = [self.inputs[label] for label in (KIND, *(field.label for field in self.kind.fields))]
        self._buttons.children = [*([self._more] if self.kind.more else []), self.inputs[REMOVED]]
        self._drawer.children = [self.inputs[field.label] for field in self.kind.more]
        self.open_if_used()

    def _input(self, field: Field) -> w.ValueWidget:
        written = self._written(field)
        if field.options:
            chosen = controls.choice(field.label, [(label, label) for label in field.options], context=self.title)
            chosen.value = written
            return chosen
        if isinstance(written, bool):
            return controls.tick_box(field.label, written)
        if field.width in ("narrow", "short", "medium"):
            line = controls.text_field(field.label, written, placeholder=field.example, context=self.title)
            return controls.styled(line, f"hl-{field.width}")
        # A field of one line would run the cells of a pasted column together.
        area = w.Textarea(written, placeholder=field.example, rows=1, continuous_update=False)
        return controls.styled(controls.labelled(area, field.label, context=self.title), f"hl-{field.width}-area")


def _for_field(message: Message, field: Field) -> Message:
    """A range that is typed for one number has a place of its own on the form."""
    causes = {"goal": "range-as-target", "low": "range-as-end", "high": "range-as-end"}
    causes |= {"lower": "range-as-limit", "upper": "range-as-limit"}
    is_range = message.facts.get("is_range") and field.argument in causes
    return Message(message.statement, causes[field.argument]) if is_range else message
