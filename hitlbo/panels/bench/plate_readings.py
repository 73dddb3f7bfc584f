"""A plate as a heat map, and the way in for its reader's grid."""

from typing import Any

import ipywidgets as w

from hitlbo.panels import controls, page
from hitlbo.panels.bench.export_reading import ExportReading
from hitlbo.panels.bench.intake import Contents, Intake
from hitlbo.panels.charts.recipe import RecipeCard
from hitlbo.panels.session import Session
from hitlbo.plates.reader.grades import read_grades
from hitlbo.problem.runs import Run
from hitlbo.report.estimates import Suspects, suspects_of
from hitlbo.report.plates import heat_map_html, plates_of
from hitlbo.report.text import counted
from hitlbo.telling.receipt import Receipt

PASTE = "Paste the reader's grid, or a list of wells and values"
NO_PLATE = '<div class="hl-empty">No plate yet. Under Runs to do, choose a Plate in Options and press Suggest.</div>'


class PlateReadings(Intake):
    """The map of a grid that has not been saved yet shows its values too, and says so."""

    answerable = ("decimal",)

    def __init__(self, session: Session) -> None:
        super().__init__(session, "plate readings", paste=PASTE, upload="Upload a reader's file", save="Save readings")
        self._plates: dict[str, list[Run]] = {}
        self._unsaved: dict[int, Run] = {}
        self._suspects: Suspects = {}
        self._plate, self._measure = controls.choice("Plate read", []), controls.choice("Reading of", [])
        self._map, self._empty, card = w.HTML(), w.HTML(NO_PLATE), RecipeCard(session).add_class("hl-answer")
        self._export = ExportReading(session, self._look_again)
        page.on_pick(self._map, lambda run_id: card.pick(int(run_id)))
        entry = [controls.row([self._plate, self._measure]), self._pasted, self._upload, controls.row(self._buttons)]
        picture = [self._export.plot, self._map, controls.hint("Click a well to see its recipe."), card]
        self._body = controls.row(
            [controls.column([*entry, self._export, *self._responses, self._export.gallery]), controls.column(picture)],
            "hl-halves",
        )
        self.children = [self._empty, self._body]
        self._offer_plates()
        # A paste that outlives a reload must still be for the plate and the objective that were chosen for it.
        self._chosen = {"plate": self._plate, "measure": self._measure}
        for name, dropdown in self._chosen.items():
            if (kept := self._drafts.typed.get(name)) in [value for _, value in dropdown.options]:
                dropdown.value = kept
            dropdown.observe(self._look_again, "value")
        session.on_change(self._follow)
        session.on_model(lambda: suspects_of(session.optimizer), self._mark)

    def _follow(self) -> None:
        self._offer_plates()
        self._preview()

    def _offer_plates(self) -> None:
        """A plate that waits comes up when the one in view is complete, but only as it is added."""
        state, known = self._session.state, self._plates
        plates = plates_of(state)
        self._plates = {str(runs[0].plate_name): runs for runs in plates.values()}
        controls.set_options(self._measure, [(name, name) for name in state.definition.measured])
        controls.set_options(self._plate, list(zip(plates, self._plates, strict=True)))
        waiting = [name for name, runs in self._plates.items() if any(run.awaited for run in runs)]
        added = [name for name in self._plates if name not in known]
        if added and not (known and (self._plate.value in waiting or self._is_filled)):
            self._plate.value = next((name for name in added if name in waiting), added[-1])
        controls.show(self._empty, not plates)
        controls.show(self._body, bool(plates))

    def _read(self, contents: Contents, answers: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        self._drafts.update({name: dropdown.value for name, dropdown in self._chosen.items()})
        runs = self._plates[self._plate.value]
        blanks = [run.well for run in runs if run.well and run.blank and run.status in ("pending", "blank")]
        if grade := self._session.state.definition.grades.get(self._measure.value):
            self._export.hide()
            wells = read_grades(contents, grade, answers.get("sheet"))
        else:
            wells = self._export.read(contents, self._measure.value, blanks, **answers)
        return wells, {"fill": {"batch": runs[0].batch, "plate": runs[0].plate}}

    def _clear(self) -> None:
        super()._clear()
        self._export.forget()

    def _show(self, receipt: Receipt | None) -> None:
        self._unsaved = {}
        if not self._is_filled:
            self._export.hide()
        if receipt:
            recorded = set(receipt.recorded)
            self._unsaved = {run.id: run for run in receipt.runs if run.id in recorded}
            read = f"Read {counted(len(self._unsaved), 'new value')} of {self._measure.value} from {self._origin}."
            self._session.banner.say(f"{read} Check that they are for {self._plate.label}, then save.", "info")
        self._draw()

    def _mark(self, suspects: Suspects) -> None:
        self._suspects = suspects
        self._draw()

    def _draw(self) -> None:
        state = self._state_with(self._unsaved.values()) if self._unsaved else self._session.state
        runs = [run for run in state.runs if run.well and run.plate_name == self._plate.value]
        measure = state.definition.objective.get(self._measure.value)
        title = f"{self._plate.label} (not saved yet)" if self._unsaved else self._plate.label
        self._map.value = str(heat_map_html(state, title, runs, measure, self._suspects)) if runs and measure else ""
