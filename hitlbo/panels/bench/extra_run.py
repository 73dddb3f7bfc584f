"""A form for a run that was not suggested, or for a cheap source's value or an estimate of any run."""

from contextlib import suppress
from typing import Any

import ipywidgets as w

from hitlbo.errors import HitlboError
from hitlbo.panels import controls, recipes
from hitlbo.panels.bench.recording import Offers, record
from hitlbo.panels.drafts import Drafts
from hitlbo.panels.grade_buttons import with_buttons
from hitlbo.panels.session import Session
from hitlbo.panels.typed import counting_number
from hitlbo.problem import Categorical, Numeric, Source
from hitlbo.problem.names import find
from hitlbo.problem.runs import Conditions
from hitlbo.report.text import cell, heading, listed, titled
from hitlbo.sheets import NamedRows, parse_number

ESTIMATE = "my estimate"
# A guess is nearly free, but every source has a cost. This is its share of a real run's.
ESTIMATE_COST = 0.01
TICKS = {"replicate": "A repeat, even if it equals a recorded run", "prior": "Done earlier, so it costs no budget"}
PURPOSE = "Record a run of your own, a cheap source's reading, or your estimate of how a run would turn out."


class ExtraRun(w.VBox):
    def __init__(self, session: Session) -> None:
        self._session, self._optimizer = session, session.optimizer
        parts = ("conditions", "values", "ticks", "source")
        self._drafts = {part: Drafts(session, f"another run {part}") for part in parts}
        self._declared: object = None
        self._conditions: dict[str, w.Text] = {}
        self._values: dict[str, w.Text] = {}
        self._source = controls.choice("Measured by", [])
        self._like = controls.text_field("Same conditions as run", placeholder="its number")
        self._note = self._drafts["conditions"].bind("note", controls.styled(controls.text_field("Note"), "hl-wide"))
        self._ticks = {name: self._drafts["ticks"].bind(name, controls.tick_box(text)) for name, text in TICKS.items()}
        self._add_estimate = controls.button("Add my estimate as a source", session.guard(self._declare_estimate))
        save = controls.button("Save run", session.guard(self._save), primary=True)
        self._settings, self._readings, self._offers = controls.row([]), controls.row([]), Offers(session)
        self._implied = controls.hint("")
        first = controls.row([self._source, controls.styled(self._like, "hl-medium"), self._add_estimate])
        last = controls.row([save, *self._ticks.values()], "hl-centred")
        fields = [first, self._settings, self._implied, self._readings]
        super().__init__([controls.hint(PURPOSE), *fields, last, session.banner, self._offers])
        controls.form(self, save)
        self._source.observe(session.guard(lambda _: self._lay_out_values()), "value")
        self._like.observe(session.guard(lambda _: self._copy_conditions()), "value")
        session.on_change(self._follow)
        self._drafts["source"].bind("source", self._source)

    def _follow(self) -> None:
        definition = self._session.state.definition
        if definition == self._declared:
            return
        self._declared = definition
        names = [source.name for source in sorted(definition.sources, key=lambda source: not source.primary)]
        self._warn_of_outdated_typing()
        controls.set_options(self._source, [(name, name) for name in names])
        controls.show(self._add_estimate, ESTIMATE not in names)
        self._conditions = {
            p.name: self._field("conditions", p.name, titled(p), recipes.example(p)) for p in definition.parameters
        }
        for field in self._conditions.values():
            field.observe(lambda _: self._show_implied(), "value")
        self._settings.children = list(self._conditions.values())
        self._lay_out_values()
        self._show_implied()

    def _warn_of_outdated_typing(self) -> None:
        """After a change of the set-up, an estimate must not pass for a real result, nor a value go without a word."""
        definition, banner = self._session.state.definition, self._session.banner
        if (source := self._drafts["source"].typed.get("source")) not in (None, *definition.source):
            self._drafts["source"].clear()
            banner.add(f"There is no source {source} any more. Check Measured by before you save.", "warning")
        fields = {"conditions": ["note", *definition.parameter], "values": [*definition.measured]}
        for part, names in fields.items():
            if gone := {name: text for name, text in self._drafts[part].typed.items() if name not in names}:
                self._drafts[part].update(dict.fromkeys(gone))
                texts = ", ".join(f"{name} {text}" for name, text in gone.items())
                banner.add(f"The set-up has changed, and has no field for what was typed here: {texts}.", "warning")

    def _lay_out_values(self) -> None:
        definition, source = self._session.state.definition, self._source.value
        if source is not None:
            self._values = {
                name: self._field("values", name, heading(name, definition.unit_of(name, source)), "")
                for name in definition.measured_by(source)
            }
            shown = [with_buttons(field, definition.objective[name]) for name, field in self._values.items()]
            self._readings.children = [*shown, self._note]

    def _field(self, part: str, name: str, label: str, placeholder: str) -> w.Text:
        field = controls.styled(controls.entry_field(label, placeholder=placeholder), "hl-medium")
        return self._drafts[part].bind(name, field)

    def _understood(self) -> Conditions:
        """The conditions that can be read so far."""
        conditions: dict[str, Any] = dict.fromkeys(self._conditions)
        for parameter in self._session.state.definition.parameters:
            text = self._conditions[parameter.name].value.strip()
            if isinstance(parameter, Categorical):
                levels = {cell(level): level for level in parameter.levels}
                conditions[parameter.name] = levels.get(find(text, levels) or "")
            elif isinstance(parameter, Numeric):
                with suppress(HitlboError):
                    conditions[parameter.name] = parse_number(text)
        return conditions

    def _show_implied(self) -> None:
        """In a line of its own, since any change to a field would wipe what is being typed in it."""
        state, conditions = self._session.state, self._understood()
        started = any(value is not None for value in conditions.values())
        unused = sorted(state.definition.inactive(conditions)) if started else []
        self._implied.value = recipes.calculated_html(
            state, state.definition.blanked(conditions)
        ) + recipes.unused_html(unused)

    def _copy_conditions(self) -> None:
        if text := self._like.value.strip():
            run = self._session.state.by_id.get(counting_number(text, "The run to copy"))
            if run is None:
                raise HitlboError(f"There is no run {text}. Give the number of a run that is waiting or recorded.")
            for name, field in self._conditions.items():
                field.value = cell(run.conditions.get(name))

    def _declare_estimate(self) -> None:
        state = self._session.state
        if ESTIMATE not in state.definition.source:
            estimate = Source(ESTIMATE, cost=ESTIMATE_COST * state.primary.cost)
            self._optimizer.revise(sources=[*state.sources, estimate], again=True, seen=state.version)
            controls.set_options(self._source, [*self._source.options, (ESTIMATE, ESTIMATE)])
        self._source.value = ESTIMATE
        self._session.banner.say("Your estimates may be on any scale. They count as far as results bear them out.")

    def _save(self) -> None:
        fields = {**self._conditions, **self._values, "note": self._note}
        row = {name: field.value for name, field in fields.items() if field.value.strip()}
        if not row.keys() & self._values.keys():
            if row or not self._session.banner.messages:
                self._session.banner.say("Nothing was saved. Type the conditions and at least one value.", "info")
            return
        definition = self._session.state.definition
        idle = definition.inactive(self._understood())
        if blank := [name for name in definition.settings if name not in row and name not in idle]:
            raise HitlboError(f"Nothing was saved. Fill in {listed(blank)}, or give “Same conditions as run”.")
        rows = NamedRows({"this run": row | {"source": self._source.value}})
        if record(self._session, self._offers, rows, **{name: tick.value for name, tick in self._ticks.items()}):
            # The source goes back too, or the next real run would be filed as an estimate.
            for drafts in self._drafts.values():
                drafts.clear()
            self._like.value = ""
