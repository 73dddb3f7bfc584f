"""The names in formulas, matched to what is declared."""

from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter
from typing import Any, NoReturn

from hitlbo.errors import HitlboError, Message
from hitlbo.problem.declarations.objectives import Response
from hitlbo.problem.declarations.parameters import Categorical, Context, Discrete, Parameter
from hitlbo.problem.formulas.calculator import reached_from
from hitlbo.problem.formulas.derived import Calculation, LevelValues, names_in
from hitlbo.problem.formulas.syntax import quoted, with_names
from hitlbo.problem.names import find, listing, offer
from hitlbo.problem.values import is_number


def bind_formulas(
    formulas: Mapping[str, Calculation],
    parameters: Mapping[str, Parameter],
    columns: Mapping[str, tuple[Any, ...]],
    responses: Mapping[str, Response],
) -> dict[str, Calculation]:
    """The formulas with their names spelt as declared. `columns` are those of the candidates that are no parameter."""
    measured = {name: item for name, item in responses.items() if name not in formulas}
    binder = _Binder(formulas, parameters, columns, measured)
    bound = {name: binder.bind(name, formula) for name, formula in formulas.items()}
    needs = {name: [other for other in names_in(formula) if other != name] for name, formula in bound.items()}
    try:
        TopologicalSorter(needs).prepare()
    except CycleError as error:
        circle = error.args[1][::-1]
        _refuse(circle[0], f"refers to itself, in a circle: {' needs '.join(map(repr, circle))}.")
    for name in (name for name in bound if name not in responses or responses[name].known):
        if used := [other for other in reached_from(name, bound) if other in measured]:
            advice = "To work it out from results, make it an Objective or a Limit with formula=."
            _refuse(name, f"uses {used[0]!r}, which is measured, and so is not known before the run.", advice)
    return bound


class _Binder:
    def __init__(
        self,
        formulas: Mapping[str, Calculation],
        parameters: Mapping[str, Parameter],
        columns: Mapping[str, tuple[Any, ...]],
        measured: Mapping[str, Response],
    ) -> None:
        self._formulas, self._parameters, self._columns, self._measured = formulas, parameters, columns, measured
        self._names = dict.fromkeys([*parameters, *formulas, *measured, *columns])

    def bind(self, name: str, formula: Calculation) -> Calculation:
        if not isinstance(formula, str):
            return self._level_values(name, formula)
        spelt = {typed: self._declared(name, typed) for typed in names_in(formula)}
        for other in spelt.values():
            if isinstance(self._parameters.get(other), Categorical):
                _refuse(
                    name,
                    f"uses {other!r}, which is a choice and not a number. Give each level a value, and use that.",
                    f"Write Derived('price', {{{other!r}: {{level: value}}}}).",
                )
            if other in self._measured and self._measured[other].levels:
                _refuse(name, f"uses {other!r}, which is a grade and not a number.")
            if other in self._columns and (other == name or other not in self._formulas):
                self._check_numbers(name, other)
        return with_names(formula, spelt)

    def _declared(self, name: str, typed: str) -> str:
        found = find(typed, self._names)
        if found is None:
            longer = [other for other in self._names if typed in other and quoted(other) != other]
            hint = f"Did you mean {quoted(longer[0])}, between back-ticks?" if longer else offer(typed, self._names)
            _refuse(
                name, f"names {typed!r}, which is not a parameter, a result, a calculated value or a column. {hint}"
            )
        if found == name and name not in self._columns:
            _refuse(name, "refers to itself, and no table of candidates has a column of that name.")
        return found

    def _check_numbers(self, name: str, column: str) -> None:
        for row, cell in enumerate(self._columns[column], start=1):
            if not is_number(cell):
                held = "is blank" if cell is None else f"holds {cell!r:.40}"
                _refuse(name, f"needs a number for {column!r}, but row {row} of the candidates {held}.")

    def _level_values(self, name: str, formula: LevelValues) -> LevelValues:
        """Values for other levels are kept, since old runs may have those."""
        ((typed, values),) = formula.items()
        key = self._declared(name, typed)
        parameter = self._parameters.get(key)
        if isinstance(parameter, Context):
            return {key: values}
        if isinstance(parameter, Categorical | Discrete):
            levels = parameter.levels if isinstance(parameter, Categorical) else parameter.values
        elif key in self._columns and key not in self._formulas:
            levels = tuple(dict.fromkeys(self._columns[key]))
        else:
            _refuse(name, f"gives a value for each level of {key!r}, which has no levels. Write it as arithmetic.")
        given = {level: level if level in values else find(level, values) for level in levels}
        if missing := [repr(level) for level, found in given.items() if found is None]:
            _refuse(name, f"has no value for {key} {listing(missing)}. Give one for every level.")
        spelt = {found: level for level, found in given.items() if level not in values}
        return {key: {spelt.get(level, level): value for level, value in values.items()}}


def _refuse(name: str, fault: str, advice: str = "") -> NoReturn:
    raise HitlboError(Message(f"The formula of {name!r} {fault}", "bad-formula", advice, name=name))
