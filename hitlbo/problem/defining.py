"""The arguments of `Optimizer`, checked against each other."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from hitlbo import limits
from hitlbo.errors import HitlboError, Message
from hitlbo.problem import values as check
from hitlbo.problem.candidates.parameters import declared_with
from hitlbo.problem.candidates.table import Columns, bind_table, columns_of
from hitlbo.problem.declarations.constraints import Constraint, bind_constraint
from hitlbo.problem.declarations.method import Method
from hitlbo.problem.declarations.objectives import Limit, Objective, Response
from hitlbo.problem.declarations.parameters import Across, Context, Parameter
from hitlbo.problem.declarations.sources import Source, bind_sources
from hitlbo.problem.declarations.stocks import Stocks
from hitlbo.problem.definition import Definition
from hitlbo.problem.formulas.binding import bind_formulas
from hitlbo.problem.formulas.calculator import reached_from
from hitlbo.problem.formulas.derived import Calculation, Derived, names_in
from hitlbo.problem.names import OBJECTIVE_SUFFIXES, PLANNED_SUFFIX, RESERVED, find, listing, resolve
from hitlbo.problem.optional import bind_only_if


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
    outputs = _declarations(objectives, "objectives", Response, 'Objective("yield", "max")')
    check.items(outputs, "objectives, limits and other measurements", limits.MAX_OBJECTIVES + limits.MAX_LIMITS)
    declared = _declarations(parameters, "parameters", Parameter | Derived, 'Continuous("time", 1, 60)')
    rules = _declarations(constraints, "constraints", Constraint, 'Mixture(["a", "b"])', limits.MAX_CONSTRAINTS)
    table = None if candidates is None else columns_of(candidates)
    carried = _labels(labels, table)
    declared = declared_with(table, declared, [*(output.name for output in outputs), *carried])
    _check_counts(declared)
    _check_names([item.name for item in declared], [output.name for output in outputs], carried)
    definition = _with_names_bound(
        Definition(
            declared=declared,
            objectives=outputs,
            sources=bind_sources(_declarations(sources, "sources", Source, 'Source("a")', limits.MAX_SOURCES), outputs),
            constraints=rules,
            table=table,
            labels=carried,
            budget=None if check.is_open(budget, float("inf")) else check.positive(budget, "The budget"),
            method=Method() if method is None else method,
            seed=check.whole(seed, "The seed", least=0),
        )
    )
    _check_aims(definition)
    _check_method(definition)
    _check_free_of_contexts(definition)
    for dosing in definition.dosings:
        dosing.check(definition.candidates)
    if definition.candidates is not None and not definition.candidates[definition.settings[0]]:
        raise HitlboError("No row of candidates lies within the parameters' ranges and levels. Widen them.")
    return definition


def _with_names_bound(typed: Definition) -> Definition:
    """Every name and level that one declaration takes from another is spelt as it is there."""
    parameters, table = bind_only_if(typed.parameters), typed.table or {}
    taken = {find(name, table) for name in (*parameters, *typed.measured)}
    # A column named like a calculated value is that value's own, whatever its case.
    own = {find(name, table): name for name in typed.all_formulas}
    columns = {own.get(name, name): cells for name, cells in table.items() if name not in taken}
    formulas = bind_formulas(typed.all_formulas, parameters, columns, typed.objective)
    used = [n for name, f in formulas.items() for n in names_in(f) if n in columns and (n == name or n not in formulas)]
    declared = {
        item.name: replace(item, formula=formulas[item.name]) if isinstance(item, Derived) else parameters[item.name]
        for item in typed.declared
    }
    if sum(isinstance(rule, Stocks) for rule in typed.constraints) > 1:
        raise HitlboError(Message("A run has one total volume. List all the stocks in one rule.", "bad-stocks"))
    carried = {name: (table | columns)[name] for name in (*typed.labels, *used)}
    return replace(
        typed,
        declared=tuple(declared.values()),
        objectives=tuple(_with_formula(item, formulas, typed.measured) for item in typed.objectives),
        constraints=tuple(bind_constraint(rule, declared) for rule in typed.constraints),
        table=None if typed.table is None else bind_table(table, parameters, carried),
    )


def _with_formula(item: Response, formulas: Mapping[str, Calculation], measured: Sequence[str]) -> Response:
    """A formula that rests on no result is known beforehand, whichever argument gave it."""
    if item.name not in formulas or not isinstance(item, Objective | Limit):
        return item
    if set(reached_from(item.name, formulas)).isdisjoint(measured):
        return replace(item, known=formulas[item.name], formula=None)
    return replace(item, formula=formulas[item.name])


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
    return tuple(resolve(name, table or {}, "a column of candidates, but it is among the labels") for name in names)


def _check_counts(declared: Sequence[Parameter | Derived]) -> None:
    if all(isinstance(item, Context | Derived | Across) for item in declared):
        advice = 'Give parameters=[hitlbo.Continuous("time", 1, 60)] or candidates=.'
        raise HitlboError(Message("There is nothing to vary.", "nothing-to-vary", advice))
    check.items([item for item in declared if not isinstance(item, Derived)], "parameters", limits.MAX_PARAMETERS)
    check.items([item for item in declared if isinstance(item, Derived)], "calculated values", limits.MAX_DERIVED)


def _check_aims(definition: Definition) -> None:
    aims = (*definition.goals, *definition.limits)
    if not aims:
        advice = 'Give objectives=[hitlbo.Objective("yield", "max")].'
        raise HitlboError(Message("There is nothing to optimise.", "nothing-to-optimise", advice))
    if all(aim.known for aim in aims):
        statement = "There is nothing to measure: every objective is known beforehand. Add one that is measured."
        raise HitlboError(Message(statement, "nothing-to-measure"))
    check.items(definition.goals, "objectives", limits.MAX_OBJECTIVES)
    check.items([*definition.limits, *definition.recorded], "Limits and other measurements", limits.MAX_LIMITS)
    if len({parameter.by for parameter in definition.across}) > 1:
        names = listing(parameter.name for parameter in definition.across)
        raise HitlboError(f"A recipe is judged across {names} together. Choose the mean for all, or the worst.")


def _check_names(parameters: list[str], objectives: list[str], labels: Sequence[str]) -> None:
    names = [*parameters, *objectives, *labels]
    check.distinct(names, "The names of the parameters, objectives and labels")
    added = [name + suffix for name in objectives for suffix in OBJECTIVE_SUFFIXES]
    added += [name + PLANNED_SUFFIX for name in parameters]
    taken = {name.casefold() for name in (*RESERVED, *added)}
    for name in names:
        if name.casefold() in taken:
            statement = f"The name {name!r} is reserved for a column that hitlbo adds to its tables. Rename it."
            raise HitlboError(Message(statement, "reserved-name", name=name))


def _check_free_of_contexts(definition: Definition) -> None:
    """The search needs these values for every run that it considers, and a context may be blank or text."""
    for name in (*definition.searched, *definition.worked_out):
        for other in reached_from(name, definition.all_formulas)[1:]:
            if isinstance(definition.parameter.get(other), Context):
                statement = (
                    f"{name!r} depends on {other!r}, which is recorded and not set, "
                    "so it cannot be part of an objective or stand in a rule."
                )
                raise HitlboError(Message(statement, "bad-formula", name=name))


def _check_method(definition: Definition) -> None:
    method = definition.method
    if not isinstance(method, Method):
        raise HitlboError(f'method must be a hitlbo.Method, such as Method(gate="off"), not {method!r}.')
    if method.source_value == "entropy" and len(definition.goals) > 1:
        statement = "This campaign's method values a cheap source by entropy, which serves one objective only."
        raise HitlboError(Message(statement, "method-one-objective", 'Use source_value="improvement" for several.'))
    if method.source_kernel in ("linear-truncated", "downsampling"):
        for source in definition.sources:
            if source.fidelity is None and not source.primary:
                statement = f"This campaign's method, {method.source_kernel}, needs the fidelity of {source.name!r}."
                raise HitlboError(Message(statement, "needs-fidelity", "Give that source fidelity=.", name=source.name))
