"""Everything declared about a campaign, and what follows from it for one run."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from hitlbo.problem import values as check
from hitlbo.problem.candidates.table import Columns, RowFinder, rows_in_range
from hitlbo.problem.declarations.combinations import Combination
from hitlbo.problem.declarations.constraints import Constraint, Rule, is_slip, named_by
from hitlbo.problem.declarations.grades import Grade
from hitlbo.problem.declarations.method import Method
from hitlbo.problem.declarations.objectives import Interval, Limit, Measured, Objective, Response
from hitlbo.problem.declarations.parameters import Across, Context, Parameter
from hitlbo.problem.declarations.sources import Source
from hitlbo.problem.declarations.stocks import Stocks, sources_of
from hitlbo.problem.drops import Dosing, dosings_of
from hitlbo.problem.formulas.calculator import Calculator, reached_from
from hitlbo.problem.formulas.derived import Calculation, Derived
from hitlbo.problem.optional import inactive_in, requirements_of


@dataclass(frozen=True)
class Definition:
    """A campaign's declarations. `define` makes one from what a person passes."""

    declared: tuple[Parameter | Derived, ...]
    objectives: tuple[Response, ...]
    sources: tuple[Source, ...]
    constraints: tuple[Constraint, ...] = ()
    table: Columns | None = field(default=None, repr=False)
    """The candidates as given, which may hold rows outside the present ranges."""
    labels: tuple[str, ...] = ()
    budget: float | None = None
    method: Method = field(default_factory=Method)
    seed: int = 0
    withdrawn_rows: dict[tuple[Any, ...], dict[str, Any]] = field(default_factory=dict, compare=False, repr=False)
    """By a run's settings, its row of the candidates, if a revision has since taken that away."""
    withdrawn_values: dict[str, dict[Any, float]] = field(default_factory=dict, compare=False, repr=False)
    """By formula, the values that it had for each level before the last revision."""

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        return tuple(item for item in self.declared if not isinstance(item, Derived))

    @cached_property
    def derived(self) -> tuple[Derived, ...]:
        return tuple(item for item in self.declared if isinstance(item, Derived))

    @cached_property
    def goals(self) -> tuple[Objective | Grade, ...]:
        """What is to be made as good as possible."""
        aimed = (item for item in self.objectives if isinstance(item, Objective | Grade))
        return tuple(item for item in aimed if isinstance(item, Objective) or item.at_least is None)

    @cached_property
    def limits(self) -> tuple[Limit | Grade, ...]:
        """What must be met."""
        return tuple(item for item in self.objectives if isinstance(item, Limit | Grade) and item not in self.goals)

    @cached_property
    def recorded(self) -> tuple[Measured, ...]:
        """What has no goal."""
        return tuple(item for item in self.objectives if isinstance(item, Measured))

    @cached_property
    def grades(self) -> dict[str, Grade]:
        return {item.name: item for item in self.objectives if isinstance(item, Grade)}

    @cached_property
    def across(self) -> tuple[Across, ...]:
        """The parameters over whose levels a recipe is judged. All have the same `by`."""
        return tuple(item for item in self.declared if isinstance(item, Across))

    @cached_property
    def known(self) -> tuple[str, ...]:
        """The names of the objectives and limits that are worked out, and never measured."""
        return tuple(objective.name for objective in self.objectives if objective.known)

    @cached_property
    def formulas(self) -> dict[str, Calculation]:
        """How each derived value and each known objective is worked out."""
        known = {objective.name: objective.known for objective in self.objectives if objective.known}
        formulas = {item.name: item.formula for item in self.derived} | known
        for name, former in self.withdrawn_values.items():
            if isinstance(by_level := formulas.get(name), dict):
                formulas[name] = {parameter: former | values for parameter, values in by_level.items()}
        return formulas

    @cached_property
    def worked_out(self) -> dict[str, Calculation]:
        """The formula of each objective and limit that rests on measured results."""
        return {item.name: item.formula for item in self.objectives if item.formula}

    @cached_property
    def all_formulas(self) -> dict[str, Calculation]:
        """What a `Calculator` needs to give those of `worked_out`, which may name the others."""
        return self.formulas | self.worked_out

    @cached_property
    def measured(self) -> tuple[str, ...]:
        """The names of the results that are told, and not calculated."""
        return tuple(name for name in self.objective if name not in self.known and name not in self.worked_out)

    @cached_property
    def numbers(self) -> tuple[str, ...]:
        """Those of them that are not grades, and so may have an error bar or a bound."""
        return tuple(name for name in self.measured if name not in self.grades)

    def needed_by(self, name: str) -> tuple[str, ...]:
        """The measured results that an objective rests on. One that is measured rests on itself."""
        reached = reached_from(name, self.all_formulas)
        return tuple(other for other in self.measured if other in reached)

    @cached_property
    def optional_results(self) -> frozenset[str]:
        """Those that have no goal, and that no formula needs."""
        needed = {other for name in self.worked_out for other in self.needed_by(name)}
        return frozenset(item.name for item in self.recorded) - needed

    @cached_property
    def rules(self) -> tuple[Rule, ...]:
        """All that a suggestion obeys for certain: the constraints and the known limits."""
        return (*self.constraints, *(item for item in self.objectives if isinstance(item, Limit) and item.known))

    @cached_property
    def searched(self) -> list[str]:
        """The formulas that are needed for every run that the search considers. The others are only shown."""
        named = {name for rule in self.rules for name in named_by(rule)}
        named |= {other for name in self.worked_out for other in reached_from(name, self.all_formulas)}
        return [name for name in self.formulas if name in named or name in self.known]

    @cached_property
    def stocks(self) -> Stocks | None:
        return next((rule for rule in self.constraints if isinstance(rule, Stocks)), None)

    @cached_property
    def dosings(self) -> list[Dosing]:
        return dosings_of(self.stocks, self.parameter) if self.stocks else []

    @cached_property
    def requirements(self) -> dict[str, list[Combination]]:
        """For each optional parameter, all that must hold for it to apply."""
        return requirements_of(self.parameter)

    @cached_property
    def candidates(self) -> Columns | None:
        """The rows that can be run: a column for each setting and label, and those that formulas use."""
        return None if self.table is None else rows_in_range(self.table, self.parameters)

    @cached_property
    def primary(self) -> Source:
        return next(source for source in self.sources if source.primary)

    @cached_property
    def parameter(self) -> dict[str, Parameter]:
        """The parameters by name, contexts included."""
        return {parameter.name: parameter for parameter in self.parameters}

    @cached_property
    def objective(self) -> dict[str, Response]:
        """The objectives by name, with the limits, grades and other measurements."""
        return {objective.name: objective for objective in self.objectives}

    @cached_property
    def source(self) -> dict[str, Source]:
        """The sources by name."""
        return {source.name: source for source in self.sources}

    @cached_property
    def settings(self) -> tuple[str, ...]:
        """The names of the parameters that can be set: all but the contexts."""
        return tuple(parameter.name for parameter in self.parameters if not isinstance(parameter, Context))

    @cached_property
    def optimised(self) -> tuple[str, ...]:
        """The names of the settings whose best value is sought."""
        return tuple(name for name in self.settings if not isinstance(self.parameter[name], Across))

    @cached_property
    def recipes(self) -> list[tuple[Any, ...]]:
        """The settings in each row of `table`."""
        return list(zip(*((self.table or {}).get(name, ()) for name in self.settings), strict=True))

    @cached_property
    def row_at(self) -> dict[tuple[Any, ...], int]:
        """The position in `table` of the first row with each combination of settings."""
        return {self.recipes[position]: position for position in reversed(range(len(self.recipes)))}

    @cached_property
    def rows_labelled(self) -> dict[str, dict[str, list[int]]]:
        """For each label column, the positions in `table` of each label, as text."""
        positions: dict[str, dict[str, list[int]]] = {label: {} for label in self.labels}
        for label in self.labels:
            for position, value in enumerate((self.table or {})[label]):
                positions[label].setdefault(check.show(value).strip(), []).append(position)
        return positions

    def measured_by(self, source: str) -> tuple[str, ...]:
        """The names of the objectives that a source reports."""
        listed = self.source[source].measures if source in self.source else None
        return listed or self.measured

    def awaited_from(self, source: str) -> tuple[str, ...]:
        """Those of them without which a run is not done."""
        return tuple(name for name in self.measured_by(source) if name not in self.optional_results)

    def unit_of(self, objective: str, source: str) -> str | None:
        """The unit in which a source reads an objective, if declared."""
        if source == self.primary.name:
            return self.objective[objective].unit
        return (self.source[source].units or {}).get(objective) if source in self.source else None

    def valid_of(self, objective: str, source: str) -> Interval | None:
        """The range in which a source's readings of an objective must lie, if declared."""
        if source == self.primary.name:
            return self.objective[objective].valid
        return (self.source[source].valid or {}).get(objective) if source in self.source else None

    def inactive(self, conditions: Mapping[str, Any]) -> set[str]:
        """The optional parameters that do not apply in this run."""
        return inactive_in(conditions, self.requirements)

    def blanked(self, conditions: Mapping[str, Any]) -> dict[str, Any]:
        """The conditions with None for each inactive parameter."""
        return {**conditions, **dict.fromkeys(sorted(self.inactive(conditions)))}

    def breaches(self, conditions: Mapping[str, Any], *, but_slips: bool = False) -> list[tuple[Constraint, str]]:
        """Each rule that a run breaks, and how. `but_slips` leaves out a sum that it only just misses."""
        applying = self.blanked(conditions)
        values = applying | self.calculated(applying) if self.constraints else {}
        broken = [(rule, how) for rule in self.constraints if (how := rule.breach(values))]
        return [(rule, how) for rule, how in broken if not (but_slips and is_slip(rule, values))]

    @cached_property
    def volume_columns(self) -> dict[str, str]:
        """The column that holds the volume of each source of liquid. It gives way to the campaign's names."""
        stocks, columns = self.stocks, {}
        taken = {name.casefold() for name in (*self.parameter, *self.formulas, *self.objective, *self.labels)}
        for name in sources_of(stocks) if stocks else ():
            stem = name
            while f"{stem}_volume".casefold() in taken:
                stem += "_stock"
            columns[name] = f"{stem}_volume"
            taken.add(columns[name].casefold())
        return columns

    @cached_property
    def calculated_units(self) -> dict[str, str | None]:
        """The keys of `calculated`, in order, each with its unit."""
        units = {item.name: item.unit for item in self.derived} | {n: self.objective[n].unit for n in self.known}
        return units | dict.fromkeys(self.volume_columns.values(), self.stocks.unit if self.stocks else None)

    def calculated(self, conditions: Mapping[str, Any]) -> dict[str, float]:
        """Every derived value, known objective and volume of one run. NaN where it cannot be worked out.

        A parameter that does not apply counts as zero, unless the run has a value for it, as an old run may.
        """
        if not self.calculated_units:
            return {}
        calculator = self._calculator(conditions, {})
        results = {name: float(calculator.value(name)) for name in self.formulas}
        if self.stocks:
            complete = not any(math.isnan(calculator.value(name)) for name in self.stocks.concentrations)
            volumes = self.stocks.volumes(conditions) if complete else {}
            results |= {column: volumes.get(name, math.nan) for name, column in self.volume_columns.items()}
        return {name: _tidy(value) for name, value in results.items()}

    def work_out(self, conditions: Mapping[str, Any], results: Mapping[str, float]) -> dict[str, float]:
        """Each of `worked_out` for one run. NaN where a result is lacking, or the arithmetic fails."""
        calculator = self._calculator(conditions, dict.fromkeys(self.measured, math.nan) | dict(results))
        return {name: _tidy(float(calculator.value(name))) for name in self.worked_out}

    def _calculator(self, conditions: Mapping[str, Any], results: Mapping[str, float]) -> Calculator:
        inactive = {name for name in self.inactive(conditions) if conditions.get(name) is None}

        def inputs(name: str, values: Mapping[Any, float] | None) -> float:
            if name in inactive or name in results:
                return results.get(name, 0.0)
            value = conditions.get(name) if name in self.parameter else self.cell_near(conditions, name)
            value = value if values is None else values.get(value)
            return check.amount(value) if check.is_number(value) else math.nan

        return Calculator(self.all_formulas, inputs)

    @cached_property
    def blank_volumes(self) -> dict[str, float]:
        """By column, what goes into a blank well. Unless the stocks say what every well gets, that is left open."""
        if not (self.stocks and self.stocks.always):
            return {}
        return {self.volume_columns[name]: volume for name, volume in self.stocks.volumes({}).items()}

    def cell_near(self, conditions: Mapping[str, Any], column: str) -> Any:
        """The candidates' cell for a run that is one of them, give or take a small slip. Otherwise None."""
        return self.row_near(conditions).get(column)

    def row_near(self, conditions: Mapping[str, Any]) -> dict[str, Any]:
        return self.row_of(self.recipe_of(conditions)) or self.row_of(self._row_finder.recipe_meant(conditions))

    def row_of(self, recipe: tuple[Any, ...]) -> dict[str, Any]:
        """The first row of the candidates with these settings, or else the one withdrawn. Empty if there is none."""
        if (position := self.row_at.get(recipe)) is None:
            return self.withdrawn_rows.get(recipe, {})
        return {column: cells[position] for column, cells in (self.table or {}).items()}

    def recipe_of(self, conditions: Mapping[str, Any]) -> tuple[Any, ...]:
        return tuple(conditions.get(name) for name in self.settings)

    @cached_property
    def _row_finder(self) -> RowFinder:
        return RowFinder({name: (self.table or {})[name] for name in self.settings})


def _tidy(value: float) -> float:
    """Twelve digits hide the noise of binary arithmetic, as in 0.30000000000000004."""
    return float(f"{value:.12g}") + 0.0 if math.isfinite(value) else math.nan
