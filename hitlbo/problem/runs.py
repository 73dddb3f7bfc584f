"""One run at the bench, as the record knows it now."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from hitlbo.problem.declarations.grades import Grade, level_meant
from hitlbo.problem.declarations.objectives import Response
from hitlbo.problem.declarations.parameters import Categorical, Context, covers
from hitlbo.problem.definition import Definition
from hitlbo.problem.values import Level, is_number, show

Conditions = dict[str, Any]
Status = Literal["pending", "partial", "done", "failed", "infeasible", "excluded", "cancelled", "blank"]


@dataclass(frozen=True)
class Reading:
    """A measured value, with its standard deviation if known. With a `bound`, the truth lies beyond `value`."""

    value: float
    error: float | None = None
    bound: str | None = None
    level: Level | None = None
    """The name of a grade. Its `value` is then its position among the present levels, from 0."""

    def __str__(self) -> str:
        if self.level is not None:
            return show(self.level)
        return f"{self.bound or ''}{self.value:.12g}" + ("" if self.error is None else f" ± {self.error:.12g}")


@dataclass(frozen=True)
class Run:
    """A run, planned or done. After a revision it may hold names and levels that the definition has dropped."""

    id: int
    source: str
    conditions: Conditions
    """As run. For a pending run, the plan."""
    planned: Conditions | None = None
    readings: dict[str, Reading] = field(default_factory=dict)
    status: Status = "pending"
    label: str | None = None
    batch: str | None = None
    note: str = ""
    why: str = ""
    cost: float = 0.0
    """What the run takes from the budget: nothing if it is older than the campaign or was cancelled."""
    predicted: dict[str, tuple[float, float]] = field(default_factory=dict)
    """The mean and standard deviation expected when it was suggested, in its source's units, noise included."""
    pseudo_site: Conditions | None = None
    """The primary run that this cheap one stood in for, which the policy must remember."""
    well: str | None = None
    plate: int | None = None
    """Which plate of its batch holds the well, from 1."""
    plate_size: int | None = None
    control: int | None = None
    """For a control, the id of the run that it repeats."""
    beside: int | None = None
    """For a cheap result, the id of the run beside which it was typed."""
    blank: bool = False
    """A well with no recipe. Its reading is recorded, and never modelled."""
    awaited: tuple[str, ...] = ()
    """The results still to come. A run that was done before an objective was added does not wait for that one."""

    @property
    def has_result(self) -> bool:
        return self.status not in ("pending", "cancelled")

    @property
    def counts(self) -> bool:
        """Whether its readings are learned from."""
        return self.status in ("done", "partial")

    @property
    def plate_name(self) -> str | None:
        """The same for all runs on one physical plate, and None for a run on none."""
        return None if self.well is None else f"{self.batch}/{self.plate}"


def calculated_for(run: Run, definition: Definition) -> dict[str, float]:
    """What follows from a run's conditions. A blank well has only its volumes, if any."""
    return definition.blank_volumes if run.blank else definition.calculated(run.conditions)


def worked_out_for(run: Run, definition: Definition) -> dict[str, float]:
    """What follows from a run's results. Not from a bound, nor on a cheap source, whose scale is its own."""
    if not definition.worked_out or run.blank or run.source != definition.primary.name:
        return dict.fromkeys(definition.worked_out, math.nan)
    exact = {
        name: run.readings[name].value
        for name in definition.measured
        if name in run.readings and not run.readings[name].bound
    }
    return definition.work_out(run.conditions, exact)


def breaches_of(run: Run, definition: Definition) -> Iterator[tuple[str, str]]:
    """Each range, list of levels or rule that a run lies outside, and by what."""
    if run.blank:
        return
    for parameter in definition.parameters:
        value = run.conditions.get(parameter.name)
        if isinstance(parameter, Context) or covers(parameter, value):
            continue
        if isinstance(parameter, Categorical):
            yield f"the levels of {parameter.name}", show(value)
        else:
            yield f"the range of {parameter.name}, {show(parameter.low)} to {show(parameter.high)}", show(value)
    for rule, how in definition.breaches(run.conditions, but_slips=True):
        yield f'the rule "{rule.in_words()}"', how


def ruled_out(run: Run, definition: Definition) -> list[str]:
    """Why the definition would not allow a run, as when it was planned before a revision."""
    reasons = [f"outside {rule} ({how})" for rule, how in breaches_of(run, definition)]
    if run.source not in definition.source:
        reasons.append(f"the source {run.source} has been dropped")
    idle = [name for name in sorted(definition.inactive(run.conditions)) if run.conditions.get(name) is not None]
    reasons += [f"{name} does not apply here" for name in idle]
    recipe = definition.recipe_of(run.conditions)
    if not reasons and recipe in definition.withdrawn_rows and recipe not in definition.row_at:
        reasons.append("no longer among the candidates")
    return reasons


def as_reading_of(response: Response | None, reading: Reading) -> Reading | None:
    """A reading as a revision has left it: on other levels, or 0 and 1 as no and yes. None if it means nothing now."""
    if isinstance(response, Grade):
        level = (
            None if reading.bound else level_meant(response, reading.value if reading.level is None else reading.level)
        )
        return None if level is None else Reading(float(response.levels.index(level)), level=level)
    if response is None or reading.level is None:
        return reading
    return Reading(float(reading.level)) if is_number(reading.level) else None


def readings_under(definition: Definition, readings: Mapping[str, Reading]) -> dict[str, Reading]:
    """Those that the definition can hold, in its terms."""
    present = {name: as_reading_of(definition.objective.get(name), reading) for name, reading in readings.items()}
    return {name: reading for name, reading in present.items() if reading}


def missing_settings(conditions: Conditions, definition: Definition) -> list[str]:
    """The settings that apply to a run and have no value."""
    inactive = definition.inactive(conditions)
    return [name for name in definition.settings if conditions.get(name) is None and name not in inactive]


def latest_contexts(definition: Definition, runs: Sequence[Run]) -> Conditions:
    """Each context's value in the newest run that has one. A result outranks a plan made before it."""
    contexts = dict.fromkeys(name for name in definition.parameter if name not in definition.settings)
    for run in sorted(runs, key=lambda run: run.has_result) if contexts else ():
        contexts |= {name: run.conditions[name] for name in contexts if run.conditions.get(name) is not None}
    return contexts


def place_columns(definition: Definition) -> tuple[str, str]:
    """The headings for a run's well and for its plate's number. They give way to the campaign's own names."""
    own = {name.casefold() for name in (*definition.parameter, *definition.objective, *definition.labels)}
    return "plate_well" if "well" in own else "well", "plate_number" if "plate" in own else "plate"
