"""Everything declared about a campaign, checked as a whole."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from hitlbo import limits
from hitlbo.errors import HitlboError
from hitlbo.problem import values as check
from hitlbo.problem.candidates import Columns, bind_table, columns_of, derive_parameters, rows_in_range
from hitlbo.problem.constraints import Constraint, bind_constraint
from hitlbo.problem.method import Method
from hitlbo.problem.names import OBJECTIVE_SUFFIXES, PLANNED_SUFFIX, RESERVED, resolve
from hitlbo.problem.objectives import Interval, Limit, Objective
from hitlbo.problem.parameters import Context, Parameter
from hitlbo.problem.sources import Source, bind_sources


@dataclass(frozen=True)
class Definition:
    """A campaign's declarations. `define` makes one from what a person passes."""

    parameters: tuple[Parameter, ...]
    objectives: tuple[Objective | Limit, ...]
    sources: tuple[Source, ...]
    constraints: tuple[Constraint, ...] = ()
    table: Columns | None = field(default=None, repr=False)
    """The candidates as given, which may hold rows outside the present ranges."""
    labels: tuple[str, ...] = ()
    budget: float | None = None
    method: Method = field(default_factory=Method)
    seed: int = 0

    @cached_property
    def candidates(self) -> Columns | None:
        """The rows that can be run: a column for each label and each parameter but the contexts."""
        return None if self.table is None else rows_in_range(self.table, self.parameters)

    @cached_property
    def primary(self) -> Source:
        return next(source for source in self.sources if source.primary)

    @cached_property
    def parameter(self) -> dict[str, Parameter]:
        """The parameters by name, contexts included."""
        return {parameter.name: parameter for parameter in self.parameters}

    @cached_property
    def objective(self) -> dict[str, Objective | Limit]:
        """The objectives by name, limits included."""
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
        return (self.source[source].measures if source in self.source else None) or tuple(self.objective)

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


def define(
    parameters: Any = None,
    objectives: Any = None,
    sources: Any = None,
    *,
    constraints: Any = None,
    candidates: Any = None,
    labels: Any = None,
    budget: Any = None,
    method: Any = None,
    seed: Any = 0,
) -> Definition:
    """Check the arguments of `Optimizer` against each other, and fill in what was left out."""
    measured = _declarations(objectives, "objectives", Objective | Limit, 'Objective("yield", "max")')
    measured_names = [objective.name for objective in measured]
    declared = _declarations(parameters, "parameters", Parameter, 'Continuous("time", 1, 60)')
    table = None if candidates is None else columns_of(candidates)
    carried = _labels(labels, table)
    if table is not None and all(isinstance(parameter, Context) for parameter in declared):
        others = [*measured_names, *carried, *(context.name for context in declared)]
        declared = derive_parameters(table, others) + declared
    _check_counts(declared, measured)
    _check_names([parameter.name for parameter in declared], measured_names, carried)
    by_name = {parameter.name: parameter for parameter in declared}
    rules = _declarations(constraints, "constraints", Constraint, 'Mixture(["a", "b"])', limits.MAX_CONSTRAINTS)
    definition = Definition(
        parameters=declared,
        objectives=measured,
        sources=bind_sources(
            _declarations(sources, "sources", Source, 'Source("flask")', limits.MAX_SOURCES), measured_names
        ),
        constraints=tuple(bind_constraint(rule, by_name) for rule in rules),
        table=None if table is None else bind_table(table, declared, carried),
        labels=carried,
        budget=None if check.is_open(budget, float("inf")) else check.positive(budget, "The budget"),
        method=Method() if method is None else method,
        seed=check.whole(seed, "The seed", least=0),
    )
    _check_method(definition)
    if definition.candidates is not None and not definition.candidates[definition.settings[0]]:
        raise HitlboError("No row of candidates lies within the parameters' ranges and levels. Widen them.")
    return definition


def _declarations(given: Any, what: str, kind: Any, example: str, most: int | None = None) -> tuple[Any, ...]:
    members = () if given is None else (given,) if isinstance(given, kind) else check.items(given, what, most)
    for member in members:
        if not isinstance(member, kind):
            raise HitlboError(f"{member!r:.80} cannot be among the {what}. List declarations such as hitlbo.{example}.")
    return members


def _labels(labels: Any, table: Columns | None) -> tuple[str, ...]:
    names = () if labels is None else (labels,) if isinstance(labels, str) else check.items(labels, "labels")
    if names and table is None:
        raise HitlboError("labels= names columns of candidates, and there are no candidates. Pass both or neither.")
    return tuple(resolve(name, table or {}, "a column of candidates, but labels= names it") for name in names)


def _check_counts(parameters: Sequence[Parameter], measured: Sequence[Objective | Limit]) -> None:
    if all(isinstance(parameter, Context) for parameter in parameters):
        raise HitlboError(
            'There is nothing to vary. Give parameters=[hitlbo.Continuous("time", 1, 60)] or candidates=.'
        )
    goals = [objective for objective in measured if isinstance(objective, Objective)]
    if not goals:
        raise HitlboError('There is nothing to optimise. Give objectives=[hitlbo.Objective("yield", "max")].')
    check.items(parameters, "parameters", limits.MAX_PARAMETERS)
    check.items(goals, "objectives", limits.MAX_OBJECTIVES)
    check.items([limit for limit in measured if isinstance(limit, Limit)], "Limits", limits.MAX_LIMITS)


def _check_names(parameters: list[str], objectives: list[str], labels: Sequence[str]) -> None:
    names = [*parameters, *objectives, *labels]
    check.distinct(names, "The names of the parameters, objectives and labels")
    derived = [name + suffix for name in objectives for suffix in OBJECTIVE_SUFFIXES]
    derived += [name + PLANNED_SUFFIX for name in parameters]
    taken = {name.casefold() for name in (*RESERVED, *derived)}
    for name in names:
        if name.casefold() in taken:
            raise HitlboError(f"The name {name!r} is reserved for a column that hitlbo adds to its tables. Rename it.")


def _check_method(definition: Definition) -> None:
    method = definition.method
    if not isinstance(method, Method):
        raise HitlboError(f'method must be a hitlbo.Method, such as Method(gate="off"), not {method!r}.')
    if method.source_value == "entropy" and sum(isinstance(o, Objective) for o in definition.objectives) > 1:
        raise HitlboError('source_value="entropy" serves one objective only. Use "improvement" for several.')
    if method.source_kernel in ("linear-truncated", "downsampling"):
        for source in definition.sources:
            if source.fidelity is None and not source.primary:
                raise HitlboError(f"source_kernel={method.source_kernel!r} needs fidelity= on source {source.name!r}.")
