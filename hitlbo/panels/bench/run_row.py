"""One run that waits for results: its recipe, a field per objective, and a drawer for everything less usual."""

from collections.abc import Callable, Mapping
from html import escape
from typing import Any

import ipywidgets as w

from hitlbo.panels import controls
from hitlbo.panels.bench.drafts import Drafts
from hitlbo.report.snapshot import Snapshot, reading
from hitlbo.report.text import cell, heading, titled

Run = Mapping[str, Any]


def reported(snapshot: Snapshot, source: str) -> list[str]:
    """The names of what a source measures."""
    only = next((known.measures for known in snapshot.sources if known.name == source), None)
    return [measure.name for measure in snapshot.measures if only is None or measure.name in only]


def rows_to_tell(snapshot: Snapshot, run: Run, typed: Mapping[str, str]) -> dict[str, dict[str, Any]]:
    """What was typed for a run as rows for `tell`, by source. A cheap source's value is a run of its own."""
    as_run = {p.name: typed[p.name] for p in snapshot.parameters if p.name in typed}
    note = {"note": typed["note"]} if "note" in typed else {}
    rows = {}
    if values := {m.name: typed[m.name] for m in snapshot.measures if m.name in typed}:
        rows[run["source"]] = {"id": run["id"], **as_run, **values, **note}
    conditions = {p.name: run[p.name] for p in snapshot.parameters if cell(run[p.name])} | as_run
    for source, measure in snapshot.cheap_readings:
        if text := typed.get(_cheap_key(source, measure.name)):
            rows.setdefault(source, {**conditions, "source": source})[measure.name] = text
    return rows


def field_names(snapshot: Snapshot) -> set[str]:
    """Everything that can be typed for a run."""
    cheap = (_cheap_key(source, measure.name) for source, measure in snapshot.cheap_readings)
    return {"note", *(declared.name for declared in (*snapshot.parameters, *snapshot.measures)), *cheap}


def _cheap_key(source: str, objective: str) -> str:
    return f"{objective} by {source}"


class RunRow(w.VBox):
    """`endings` holds the buttons that end a run without a result, and `advance` moves on from a field."""

    def __init__(
        self,
        snapshot: Snapshot,
        run: Run,
        drafts: Drafts,
        endings: Mapping[str, Callable[[], None]],
        advance: Callable[[w.Text], None],
    ) -> None:
        self.run, self._snapshot, self._drafts, self._endings, self._advance = run, snapshot, drafts, endings, advance
        self._context = f"Run {run['id']}"
        self.fields: dict[str, w.Text] = {}
        self.recipe = controls.styled(w.HTML(), "hl-recipe")
        self.readings = {measure.name: self._reading_field(measure.name) for measure in snapshot.measures}
        self._drawer = controls.column([], "hl-drawer")
        self.more = controls.disclosure("More", self._drawer)
        self.more.tooltip = f"Run {run['id']}: failed, as run, note, other sources"
        self.more.observe(self._fill_drawer, "value")
        line = controls.row([self.recipe, *self.readings.values(), self.more], "hl-line")
        super().__init__([line, self._drawer])
        self.add_class("hl-run")
        self.more.value = bool(drafts.of(run["id"]).keys() - self.readings.keys())

    def update(self, run: Run, waiting: bool = True) -> None:
        """A value that is recorded shows in its field, which then takes no typing."""
        self.run = run
        self.recipe.value = _recipe_html(self._snapshot, run)
        expected = reported(self._snapshot, run["source"])
        for measure in self._snapshot.measures:
            name, field, recorded = measure.name, self.readings[measure.name], reading(run, measure.name)
            field.disabled = not waiting or name not in expected or bool(recorded and not field.value)
            unit = self._snapshot.unit(measure, run["source"]) if name in expected else "–"
            field.placeholder = recorded or unit or ""
        controls.show(self, waiting)

    def restore(self) -> None:
        """Show the draft as it now stands."""
        typed = self._drafts.of(self.run["id"])
        for name, field in self.fields.items():
            field.value = typed.get(name, "")

    def _field(self, key: str, label: str, placeholder: str, *, visible: bool = True) -> w.Text:
        field = controls.text_field(label, placeholder=placeholder, visible=visible, context=self._context)
        self.fields[key] = self._drafts.bind(self.run["id"], key, field)
        return field

    def _reading_field(self, name: str) -> w.Text:
        field = self._field(name, name, "", visible=False)
        controls.on_enter(field, lambda: self._advance(field))
        return controls.styled(field, "hl-reading")

    def _fill_drawer(self, _: object) -> None:
        if self._drawer.children:
            return
        snapshot, run = self._snapshot, self.run
        as_run = [self._field(p.name, f"{titled(p)} as run", cell(run[p.name])) for p in snapshot.parameters]
        cheap = [
            self._field(key := _cheap_key(source, m.name), heading(key, snapshot.unit(m, source)), "")
            for source, m in snapshot.cheap_readings
            if source != run["source"]
        ]
        note = controls.styled(self._field("note", "Note", "saved with the result, or as the reason"), "hl-wide")
        endings = [controls.button(text, ending) for text, ending in self._endings.items()]
        groups = [[controls.styled(field, "hl-medium") for field in fields] for fields in (as_run, cheap) if fields]
        self._drawer.children = [*map(controls.row, groups), controls.row([note, *endings])]


def heading_html(snapshot: Snapshot) -> str:
    """The names above the fields. Each recipe names its own settings, so that it can wrap."""
    names = "".join(f'<b class="hl-reading">{escape(measure.name)}</b>' for measure in snapshot.measures)
    return f'<div class="hl-columns"><b class="hl-grow">Run and conditions</b>{names}</div>'


def _recipe_html(snapshot: Snapshot, run: Run) -> str:
    pairs = (f"<span>{escape(k)} <b>{escape(v)}</b></span> " for k, v in snapshot.recipe(run).items() if v)
    source = f'<span class="hl-tag">{escape(run["source"])}</span>' if len(snapshot.sources) > 1 else ""
    why = cell(run.get("why")) or "Some values are still to come."
    about = " · ".join(filter(None, [cell(run.get("label")), cell(run.get("batch")), why]))
    return (
        f'<b class="hl-id">{run["id"]}</b><div><div class="hl-settings">{"".join(pairs)}</div>'
        f'<div class="hl-hint">{source}{escape(about)}</div></div>'
    )
