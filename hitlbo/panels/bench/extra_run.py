"""A form for a run that was not suggested, or for a cheap source's value or an estimate of any run."""

from typing import Any

import ipywidgets as w

from hitlbo.errors import HitlboError
from hitlbo.panels import controls
from hitlbo.panels.bench.drafts import Drafts
from hitlbo.panels.bench.recording import Offers, record
from hitlbo.panels.bench.run_row import reported
from hitlbo.panels.notation import counting_number
from hitlbo.panels.session import Session
from hitlbo.problem import Categorical, Context, Parameter, Source
from hitlbo.problem.names import listing
from hitlbo.report.snapshot import Snapshot
from hitlbo.report.text import cell, heading, titled

ESTIMATE = "my estimate"
# A guess is nearly free, but every source has a cost. This is its share of a real run's.
ESTIMATE_COST = 0.01
PURPOSE = "Record a run of your own, a cheap source's reading, or your estimate of how a run would turn out."


class ExtraRun(w.VBox):
    def __init__(self, session: Session) -> None:
        self._session, self._optimizer = session, session.optimizer
        self._drafts = Drafts(session, "another run ")
        self._declared: tuple[Any, ...] = ()
        self.conditions: dict[str, w.Text] = {}
        self.values: dict[str, w.Text] = {}
        self.source = controls.choice("Measured by", [])
        self.like = controls.styled(
            controls.text_field("Same conditions as run", placeholder="its number"), "hl-medium"
        )
        self.note = self._drafts.bind("conditions", "note", controls.styled(controls.text_field("Note"), "hl-wide"))
        self.replicate = controls.tick_box("A repeat, even if it equals a recorded run")
        self.prior = controls.tick_box("Done earlier, so it costs no budget")
        self._add_estimate = controls.button("Add my estimate as a source", session.guard(self._declare_estimate))
        self.save = controls.button("Save run", session.guard(self._save), primary=True)
        self._settings, self._readings, self._offers = controls.row([]), controls.row([]), Offers(session)
        first = controls.row([self.source, self.like, self._add_estimate])
        last = controls.row([self.save, self.replicate, self.prior], "hl-centred")
        super().__init__(
            [controls.hint(PURPOSE), first, self._settings, self._readings, last, session.banner, self._offers]
        )
        self.add_class("hl-column")
        session.on_change(self._follow)
        self.source.observe(session.guard(lambda _: self._lay_out_values()), "value")
        self.like.observe(session.guard(lambda _: self._copy_conditions()), "value")

    def _follow(self) -> None:
        snapshot = self._snapshot = Snapshot.of(self._optimizer)
        declared = (snapshot.parameters, snapshot.measures, snapshot.sources)
        if declared == self._declared:
            return
        self._declared = declared
        names = [source.name for source in sorted(snapshot.sources, key=lambda source: not source.primary)]
        controls.set_options(self.source, [(name, name) for name in names])
        if (drafted := self._drafts.of("source").get("source")) in names:
            self.source.value = drafted
        controls.show(self._add_estimate, ESTIMATE not in names)
        self.conditions = {
            p.name: self._field("conditions", p.name, titled(p), _example(p)) for p in snapshot.parameters
        }
        self._settings.children = list(self.conditions.values())
        self._lay_out_values()

    def _lay_out_values(self) -> None:
        source = self.source.value
        if source is None:
            return
        measures = [m for m in self._snapshot.measures if m.name in reported(self._snapshot, source)]
        self.values = {
            m.name: self._field("values", m.name, heading(m.name, self._snapshot.unit(m, source)), "") for m in measures
        }
        self._readings.children = [*self.values.values(), self.note]
        self._keep_source()

    def _field(self, form: str, name: str, label: str, placeholder: str) -> w.Text:
        field = self._drafts.bind(form, name, controls.text_field(label, placeholder=placeholder))
        field.observe(lambda _: self._keep_source(), "value")
        controls.on_enter(field, lambda: self._advance(field))
        return controls.styled(field, "hl-medium")

    def _keep_source(self) -> None:
        """An estimate that came back after a reload without its source would pass for a measurement."""
        self._drafts.update("source", {"source": self.source.value if self._drafts.of("values") else ""})

    def _advance(self, left: w.Text) -> None:
        order = [*self.conditions.values(), *self.values.values(), self.save]
        order[order.index(left) + 1].focus()

    def _copy_conditions(self) -> None:
        if typed := self.like.value.strip():
            run = self._snapshot.run(counting_number(typed, "The run to copy"))
            if run is None:
                raise HitlboError(f"There is no run {typed}. Give the number of a run that is waiting or recorded.")
            for name, field in self.conditions.items():
                field.value = cell(run[name])

    def _declare_estimate(self) -> None:
        if ESTIMATE not in [source.name for source in self._optimizer.sources]:
            estimate = Source(ESTIMATE, cost=ESTIMATE_COST * self._snapshot.primary.cost)
            self._optimizer.revise(sources=[*self._optimizer.sources, estimate], again=True)
        self._follow()
        self.source.value = ESTIMATE
        self._session.banner.say("Your estimates may be on any scale. They count as far as results bear them out.")

    def _save(self) -> None:
        fields = {**self.conditions, **self.values, "note": self.note}
        row = {name: field.value for name, field in fields.items() if field.value.strip()}
        if not row.keys() & self.values.keys():
            if row or not self._session.banner.messages:
                self._session.banner.say("Nothing to save yet. Type the conditions and at least one value.", "info")
            return
        options = {"replicate": self.replicate.value, "prior": self.prior.value}
        if record(self._session, self._offers, row | {"source": self.source.value}, ["This run"], **options):
            for field in (*fields.values(), self.like):
                field.value = ""
            self._drafts.clear("values")
            self.replicate.value = False


def _example(parameter: Parameter) -> str:
    if isinstance(parameter, Categorical):
        return listing(parameter.levels, most=4)
    return "optional" if isinstance(parameter, Context) else f"{cell(parameter.low)} to {cell(parameter.high)}"
