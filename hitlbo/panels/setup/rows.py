"""A list of declarations being edited, one row each."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import ipywidgets as w

from hitlbo.errors import HitlboError
from hitlbo.panels import controls
from hitlbo.panels.notation import read_choices
from hitlbo.panels.setup.kinds import Field, Kind
from hitlbo.problem import Categorical, Context, Forbidden
from hitlbo.problem.names import resolve
from hitlbo.problem.values import show


class Row(w.HBox):
    """The fields of one declaration. `original` is what a running campaign holds now."""

    def __init__(self, section: "Section", title: str, kind: Kind, values: Mapping[str, Any], original: Any) -> None:
        super().__init__()
        self.title, self.original, self._section, self._values = title, original, section, values
        self.column: str | None = None  # the column of a sheet that this row was proposed from
        self.inputs: dict[Field, w.Widget] = {}
        self.kind = controls.choice("Kind", [(option.label, option) for option in section.kinds], context=title)
        self.kind.value = kind
        self.kind.observe(lambda _: self._lay_out(), "value")
        self.kind.observe(lambda _: section.changed(), "value")
        self.extras = controls.row([], "hl-extras")
        # A removed row is only struck out. If the next moved up, a double click would remove that too.
        self.removed = controls.styled(w.ToggleButton(description="Remove"), "hl-quiet", "hl-last")
        self.removed.observe(self._strike, "value")
        controls.styled(self, "hl-row", "hl-declaration")
        self._lay_out()

    @property
    def name(self) -> str:
        return next((widget.value.strip() for field, widget in self.inputs.items() if field.argument == "name"), "")

    @property
    def blank(self) -> bool:
        return not any(self.inputs[field].value.strip() for field in self.kind.value.fields if field.notation)

    def declare(self, parameters: Sequence[Any]) -> Any:
        kind = self.kind.value
        shown = {field.argument for option in self._section.kinds for field in option.fields}
        # Descriptors and fidelities have no field, and must survive a revision.
        unseen = self._values if type(self.original) is kind.declaration else {}
        arguments = {name: value for name, value in unseen.items() if name not in shown}
        for field in kind.fields:
            try:
                value = self._read(field, parameters)
            except HitlboError as refusal:
                raise HitlboError(f"{self.name or self.title}, “{field.label}”: {refusal}") from None
            if value is not None:
                arguments[field.argument] = value
        return kind.declaration(**arguments | kind.implied)

    def _read(self, field: Field, parameters: Sequence[Any]) -> Any:
        typed, before = self.inputs[field].value, self._values.get(field.argument)
        if field.notation is None:
            return typed
        if not typed.strip():
            if field.required:
                raise HitlboError("Fill this in, or remove the row.")
            return None
        if typed == self._written(field):
            return before  # exactly, where the text is rounded or a name holds a separator
        value = field.notation.read(typed.strip())
        if field.argument == "levels":
            known = {show(level): level for level in before or ()}
            return [known.get(level, level) for level in value]
        return _forbidden(value, parameters) if self.kind.value.declaration is Forbidden else value

    def _written(self, field: Field) -> str:
        value = self._values.get(field.argument)
        if value is None or field.notation is None or (field.argument == "goal" and isinstance(value, str)):
            return ""
        return field.notation.write(value)

    def _strike(self, change: dict[str, bool]) -> None:
        self.removed.description = "Restore" if change["new"] else "Remove"
        (self.add_class if change["new"] else self.remove_class)("hl-removed")
        self._section.changed()

    def _lay_out(self) -> None:
        for field in self.kind.value.fields:
            if field not in self.inputs:
                self.inputs[field] = self._input(field)
                self.inputs[field].observe(lambda _: self._section.changed(), "value")
        self.children = [
            self.kind,
            *(self.inputs[field] for field in self.kind.value.fields),
            self.extras,
            self.removed,
        ]

    def _input(self, field: Field) -> w.Widget:
        if field.notation is None:
            return controls.tick_box(field.label, bool(self._values.get(field.argument)))
        widget = controls.text_field(field.label, self._written(field), placeholder=field.example, context=self.title)
        return controls.styled(widget, f"hl-{field.width}")


def _forbidden(entries: dict[str, str], parameters: Sequence[Any]) -> dict[str, Any]:
    by_name = {parameter.name: parameter for parameter in parameters}
    named = {name: by_name[resolve(name, by_name, "a parameter")] for name in entries}
    return {name: read_choices(text, isinstance(named[name], Categorical | Context)) for name, text in entries.items()}


class Section(w.VBox):
    """All the parameters, say, with a button that adds one."""

    def __init__(self, noun: str, purpose: str, kinds: Sequence[Kind], changed: Callable[[], None]) -> None:
        self.noun, self.kinds, self.changed = noun, kinds, changed
        self.decorate: Callable[[Row], None] = lambda row: None
        self._list = controls.column([])
        self._count = 0
        add = controls.button(f"Add {noun}", self.add)
        super().__init__([controls.section_title(f"{noun.capitalize()}s"), controls.hint(purpose), self._list, add])
        controls.styled(self, "hl-column", "hl-card")

    @property
    def rows(self) -> list[Row]:
        """The rows in which anything is typed, less those removed."""
        return [row for row in self._list.children if not row.blank and not row.removed.value]

    def add(self, kind: Kind | None = None, values: Mapping[str, Any] | None = None, original: Any = None) -> Row:
        self._count += 1
        row = Row(self, f"{self.noun.capitalize()} {self._count}", kind or self.kinds[0], values or {}, original)
        self.decorate(row)
        self._list.children += (row,)
        return row

    def load(self, declarations: Sequence[Any]) -> None:
        self._list.children, self._count = (), 0
        for declared in declarations:
            self.add(next(kind for kind in self.kinds if kind.describes(declared)), declared.arguments(), declared)

    def declare(self, parameters: Sequence[Any] = ()) -> list[Any]:
        return [row.declare(parameters) for row in self.rows]

    def renamed(self) -> dict[str, str]:
        return {row.original.name: row.name for row in self.rows if row.original and row.name != row.original.name}
