"""The options under Suggest: the batch's aim and name, its plate, and which values it may use."""

from html import escape
from typing import Any

import ipywidgets as w

from hitlbo.asking.order import default_aim
from hitlbo.errors import HitlboError
from hitlbo.panels import controls, recipes
from hitlbo.panels.drafts import Drafts
from hitlbo.panels.session import Session
from hitlbo.panels.typed import counting_number, split
from hitlbo.plates import SIZES
from hitlbo.problem import Categorical, Context, Definition, Parameter
from hitlbo.report.text import counted, titled

_AIMS = {
    "best": "Find the best recipe",
    "screen": "Screen for what matters",
    "map": "Map the whole space",
    "window": "Find the operating window",
}


class BatchOptions(w.VBox):
    """Its fields are made when it is first opened. `count` is the toolbar's field for the number of new recipes."""

    def __init__(self, session: Session, count: w.Text) -> None:
        super().__init__()
        self._session, self._count = session, count
        self.drafts = Drafts(session, "suggest options")
        self._is_made = False
        self._parameters: tuple[Parameter, ...] = ()
        self._allowed: dict[str, w.Text] = {}
        self._caps: dict[str, w.Text] = {}
        self._recipe: dict[str, w.Text] = {}
        controls.styled(self, "hl-column", "hl-options")

    def make_fields(self) -> None:
        if self._is_made:
            return
        self._is_made = True
        self._aim = self.drafts.bind("aim", controls.choice("Aim", _aims(self._session.state.definition)))
        self._batch = self._text("Batch name", "optional", "hl-medium")
        self._replicates = self._text("Replicates", "1", "hl-narrow")
        self._controls = self._text("Controls", "run numbers, as in 7; 12", "hl-medium")
        sizes = [("No plate", 0), *((f"{size} wells", size) for size in SIZES)]
        self._plate = self.drafts.bind("plate", controls.styled(controls.choice("Plate", sizes), "hl-short"))
        self._blanks = self._text("Blank wells", "0", "hl-narrow")
        self._in_order = self.drafts.bind("in order", controls.tick_box("In order, not scattered"))
        self._empty_edge = self.drafts.bind("empty edge", controls.tick_box("Leave the outer wells empty"))
        fill = controls.button("Fill the plate", self._session.guard(self._fill), tooltip="Set the number of runs")
        self._plated = [self._blanks, self._in_order, self._empty_edge, fill]
        self._sum, self._values = controls.hint(""), controls.styled(w.Box(), "hl-values")
        reset = controls.button("Reset options", self._session.guard(self.drafts.clear))
        first = controls.row([self._aim, self._batch, self._replicates, self._controls, self._plate, *self._plated])
        self.children = [first, self._sum, self._values, reset]
        for field in (self._count, self._replicates, self._controls, self._plate, self._blanks, self._empty_edge):
            field.observe(lambda _: self._add_up(), "value")
        self._session.on_change(self._follow)

    def request(self) -> dict[str, Any]:
        """The arguments of `ask` that are set here."""
        if not self._is_made:
            return {}
        replicates, repeated, blanks = self._repeats()
        allowed = {name: self._items(name, field.value) for name, field in self._allowed.items() if field.value.strip()}
        caps = {name: field.value for name, field in self._caps.items() if field.value.strip()}
        request = {
            "batch": self._batch.value.strip() or None,
            "aim": self._aim.value or None,
            "replicates": replicates,
            "controls": repeated,
            "fixed": {name: values[0] if len(values) == 1 else values for name, values in allowed.items()},
            "shared": {name: counting_number(text, f"The most values of {name}") for name, text in caps.items()},
        }
        layout = {"blanks": blanks, "in_order": self._in_order.value, "empty_edge": self._empty_edge.value}
        return request | ({"plate": self._plate.value, **layout} if self._plate.value else {})

    def _text(self, label: str, placeholder: str, width: str, **labelling: Any) -> w.Text:
        field = controls.styled(controls.text_field(label, placeholder=placeholder, **labelling), width)
        return self.drafts.bind(f"{labelling.get('context', '')} {label}", field)

    def _follow(self) -> None:
        controls.set_options(self._aim, _aims(self._session.state.definition))
        parameters = self._session.state.definition.parameters
        if parameters == self._parameters:
            return
        self._parameters, self._allowed, self._caps, self._recipe = parameters, {}, {}, {}
        headings = ("", "Only these values, with ; between", "At most this many values", "Recipe of a control")
        cells = [controls.hint(text) for text in headings]
        for parameter in parameters:
            name, hidden = parameter.name, {"visible": False, "context": parameter.name}
            self._allowed[name] = self._text("Only these values", _unrestricted(parameter), "hl-paste", **hidden)
            if not isinstance(parameter, Context):
                self._caps[name] = self._text("At most this many values", "any", "hl-narrow", **hidden)
                self._recipe[name] = self._text("Recipe of a control", "", "hl-medium", **hidden)
                self._recipe[name].observe(lambda _: self._add_up(), "value")
            cells += [w.HTML(escape(titled(parameter))), self._allowed[name]]
            cells += [fields.get(name) or w.HTML() for fields in (self._caps, self._recipe)]
        self._values.children = cells
        self._add_up()

    def _items(self, name: str, text: str) -> list[str]:
        """A bare comma parts levels, unless it is within one. Between digits it is a decimal mark."""
        parameter, text = self._session.state.definition.parameter[name], text.strip()
        if isinstance(parameter, Categorical):
            return split(text, map(str, parameter.levels))
        return [text] if isinstance(parameter, Context) else split(text.replace(", ", ";") + ";")

    def _repeats(self) -> tuple[int, list[Any], int]:
        replicates = counting_number(self._replicates.value.strip() or "1", "Replicates")
        ids = [counting_number(text, "Each run under Controls") for text in split(self._controls.value)]
        blanks = counting_number(self._blanks.value.strip() or "0", "Blank wells", least=0)
        return replicates, [*ids, *self._recipes()], blanks

    def _recipes(self) -> list[dict[str, str]]:
        """Several values make several controls, and a single one holds for them all."""
        typed = {name: self._items(name, field.value) for name, field in self._recipe.items() if field.value.strip()}
        count = max(map(len, typed.values()), default=0)
        if uneven := [name for name, values in typed.items() if len(values) not in (1, count)]:
            raise HitlboError(f"For {count} controls, give {uneven[0]} one value or {count}, with ; between.")
        return [{name: values[at % len(values)] for name, values in typed.items()} for at in range(count)]

    def _room(self) -> int:
        rows, columns = SIZES[self._plate.value]
        return (rows - 2) * (columns - 2) if self._empty_edge.value else rows * columns

    def _fill(self) -> None:
        replicates, repeated, blanks = self._repeats()
        count = (self._room() - blanks) // replicates - len(repeated)
        if count < 1:
            raise HitlboError("No new recipe fits on this plate. Choose a larger one, or fewer replicates or controls.")
        self._count.value = str(count)

    def _add_up(self) -> None:
        for control in self._plated:
            controls.show(control, bool(self._plate.value))
        try:
            count, (replicates, repeated, blanks) = counting_number(self._count.value, "Runs"), self._repeats()
        except HitlboError:
            self._sum.value = ""  # Suggest says what is wrong
            return
        recipes_run = counted(count, "new recipe") + (f" and {counted(len(repeated), 'control')}" if repeated else "")
        text = recipes_run + (f", each {replicates} times" if replicates > 1 else "")
        total = (count + len(repeated)) * replicates
        if self._plate.value:
            text += f", and {counted(blanks, 'blank')}" if blanks else ""
            self._sum.value = f"{text}: {counted(total + blanks, 'well')}. A plate has room for {self._room()}."
        else:
            self._sum.value = f"{text}: {counted(total, 'run')}."


def _aims(definition: Definition) -> list[tuple[str, str]]:
    """The campaign's own aim comes first, and needs no saying."""
    usual = default_aim(definition)
    return [(_AIMS[usual], ""), *((text, aim) for aim, text in _AIMS.items() if aim not in (usual, "best"))]


def _unrestricted(parameter: Parameter) -> str:
    """What a blank field means."""
    if isinstance(parameter, Context):
        return "as in the latest result"
    return f"any {'of' if isinstance(parameter, Categorical) else 'from'} {recipes.example(parameter)}"
