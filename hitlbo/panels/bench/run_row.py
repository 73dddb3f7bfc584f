"""One run that waits for results: its recipe, a field per objective, and a drawer for everything less usual."""

from collections.abc import Callable, Collection, Mapping
from html import escape

import ipywidgets as w

from hitlbo.panels import controls, recipes
from hitlbo.panels.bench.typed_runs import cheap_key, cheap_runs_beside
from hitlbo.panels.drafts import Drafts
from hitlbo.panels.grade_buttons import width_of, with_buttons
from hitlbo.problem import Grade, Response
from hitlbo.problem.runs import Run, ruled_out
from hitlbo.report.markup import pairs_html
from hitlbo.report.snapshot import Snapshot
from hitlbo.report.text import cell, heading, titled, typed, with_unit

FINISH = "No more values"


class RunRow(w.VBox):
    """`endings` holds the buttons that end a run without all its results."""

    def __init__(self, state: Snapshot, run: Run, drafts: Drafts, endings: Mapping[str, Callable[[], None]]) -> None:
        self.run, self._state, self._drafts, self._endings = run, state, drafts, endings
        self._fields: dict[str, w.Text] = {}
        self._buttons: dict[str, w.Button] = {}
        self._recipe = controls.styled(w.HTML(), "hl-recipe")
        self._readings = {
            name: controls.styled(self._field(name, name, visible=False), "hl-reading", "hl-entry")
            for name in state.definition.measured
        }
        shown = []
        for name, field in self._readings.items():
            shown.append(with_buttons(field, state.definition.objective[name], f"Run {run.id}"))
            shown[-1].layout.width = _width(state.definition.objective[name])
        self._drawer = controls.column([], "hl-drawer")
        self._more = controls.disclosure("More", self._drawer)
        self._more.tooltip = f"Run {run.id}: failed, as run, note, other sources"
        self._more.observe(self._fill_drawer, "value")
        line = controls.row([self._recipe, controls.row([*shown, self._more], "hl-readings")], "hl-line")
        super().__init__([line, self._drawer])
        self.add_class("hl-run")

    @property
    def entered(self) -> dict[str, str]:
        return {name: field.value for name, field in self._fields.items() if field.value.strip()}

    def update(self, state: Snapshot, run: Run, waiting: bool) -> None:
        """A value that is recorded shows in its field, which then takes no typing."""
        self._state, self.run = state, run
        controls.show(self, waiting)
        self._recipe.value = _recipe_html(state, run)
        expected = state.definition.measured_by(run.source)
        for name, field in self._readings.items():
            recorded = typed(run.readings.get(name))
            field.disabled = not waiting or name not in expected or bool(recorded and name not in self._drafts.typed)
            unit = state.definition.unit_of(name, run.source) if name in expected else "–"
            field.placeholder = recorded or unit or ""
        if self._drafts.typed.keys() - self._readings.keys():
            self._more.value = True  # what will be saved must be seen
        if self._drawer.children:
            self._show_recorded()

    def mark(self, faulty: Collection[str]) -> None:
        """Outline these fields, and no others."""
        for name, field in self._fields.items():
            (field.add_class if name in faulty else field.remove_class)("hl-faulty")

    def _field(self, key: str, label: str, *, visible: bool = True) -> w.Text:
        field = controls.text_field(label, visible=visible, context=f"Run {self.run.id}")
        self._fields[key] = self._drafts.bind(key, field)
        return field

    def _detail(self, key: str, label: str) -> w.Text:
        return controls.styled(self._field(key, label), "hl-medium")

    def _fill_drawer(self, _: object) -> None:
        if self._drawer.children:
            return
        state = self._state
        parameters = () if self.run.blank else state.parameters
        as_run = [self._detail(p.name, f"{titled(p)} as run") for p in parameters]
        cheap = [
            with_buttons(self._detail(key := cheap_key(source, m.name), heading(key, state.unit(m, source))), m, source)
            for source, m in state.cheap_readings
            if source != self.run.source and not self.run.blank
        ]
        note = controls.styled(self._field("note", "Note"), "hl-wide")
        note.placeholder = "saved with the run, or as the reason"
        self._buttons = {text: controls.button(text, ending) for text, ending in self._endings.items()}
        groups = [fields for fields in (as_run, cheap) if fields]
        self._show_recorded()
        self._drawer.children = [*map(controls.row, groups), controls.row([note, *self._buttons.values()])]

    def _show_recorded(self) -> None:
        definition, conditions = self._state.definition, self.run.conditions
        unused = {name for name in definition.inactive(conditions) if conditions.get(name) is None}
        controls.show(self._buttons[FINISH], self.run.status == "partial")
        for name in definition.parameter.keys() & self._fields.keys():
            self._fields[name].placeholder = recipes.NOT_USED if name in unused else cell(conditions.get(name))
        beside = cheap_runs_beside(self._state, self.run)
        for source, measure in self._state.cheap_readings:
            if field := self._fields.get(cheap_key(source, measure.name)):
                field.placeholder = typed(beside[source].readings.get(measure.name)) if source in beside else ""


def heading_html(state: Snapshot) -> str:
    """The names above the fields. Each recipe names its own settings, so that it can wrap."""
    definition, names = state.definition, ""
    for name in definition.measured:
        optional = " <small>optional</small>" if name in definition.optional_results else ""
        names += (
            f'<b class="hl-reading" style="width: {_width(definition.objective[name])}">{escape(name)}{optional}</b>'
        )
    return f'<div class="hl-columns"><b class="hl-grow">Run and conditions</b><div>{names}<i></i></div></div>'


def _width(response: Response) -> str:
    """Room for its buttons, and for the longest word of its heading, within reason."""
    least = width_of(response) if isinstance(response, Grade) else 96
    return f"{max(least, min(8.5 * max(map(len, response.name.split())), 200)):.0f}px"


def _blank_html(state: Snapshot) -> str:
    volumes, units = state.definition.blank_volumes, state.definition.calculated_units
    held = {source: column for source, column in state.definition.volume_columns.items() if volumes.get(column)}
    return pairs_html({f"volume of {name}": with_unit(cell(volumes[at]), units[at]) for name, at in held.items()})


def _unlike(state: Snapshot, cheap: Run, run: Run) -> str:
    """A run may be moved after its cheap reading was taken, and only the person knows whether that moved too."""
    own, theirs = state.recipe(run), state.recipe(cheap)
    differing = [name for name in state.definition.settings if own[name] != theirs[name]]
    return "".join(f", at {name} {theirs[name] or recipes.NOT_USED}" for name in differing)


def _recipe_html(state: Snapshot, run: Run) -> str:
    tags = [run.source] if len(state.sources) > 1 else []
    for source, other in cheap_runs_beside(state, run).items():
        for name, reading in other.readings.items():
            if name in state.definition.objective:
                value = with_unit(typed(reading), state.definition.unit_of(name, source))
                tags.append(f"{cheap_key(source, name)}: {value}{_unlike(state, other, run)}")
    why = run.why if run.status == "pending" else "Some values are still to come."
    about = " · ".join(filter(None, [run.label, run.batch, why, run.note and f"Note: {run.note}"]))
    marks = "".join(f'<span class="hl-tag">{escape(tag)}</span>' for tag in tags)
    if run.status == "pending" and (reasons := ruled_out(run, state.definition)):
        marks = f'<span class="hl-tag hl-caution">Ruled out: {escape("; ".join(reasons))}</span>{marks}'
    well = f"<small>{escape(recipes.well_of(run))}</small>" if run.well else ""
    calculated = _blank_html(state) if run.blank else recipes.calculated_html(state, run.conditions)
    return (
        f'<b class="hl-id">{run.id}{well}</b><div>{recipes.settings_html(state, run)}'
        f'{calculated}<div class="hl-hint">{marks}{escape(about)}</div></div>'
    )
