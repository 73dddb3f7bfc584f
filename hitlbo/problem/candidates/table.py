"""The candidates as columns: checked, bound to the parameters, and searched for a run."""

from bisect import bisect
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from hitlbo import limits
from hitlbo.errors import HitlboError, Message
from hitlbo.problem import values as check
from hitlbo.problem.declarations.combinations import is_among
from hitlbo.problem.declarations.parameters import Categorical, Context, Numeric, Parameter, covers
from hitlbo.problem.names import find, resolve
from hitlbo.problem.optional import requirements_of

# A run that misses a value, a range or a sum by this share of it, such as 121 °C for 120, is the run that was meant.
SLIP = 0.02

Columns = dict[str, tuple[Any, ...]]


def columns_of(candidates: Any) -> Columns:
    """The table as columns of plain values, with None for blanks."""
    if isinstance(candidates, Mapping):
        return {
            name: tuple(map(check.plain, check.items(cells, f"Column {name!r} of candidates", limits.MAX_CANDIDATES)))
            for name, cells in candidates.items()
        }
    if not isinstance(candidates, pd.DataFrame):
        raise HitlboError(f"candidates must be a DataFrame, such as pandas.read_csv gives, not {candidates!r:.80}.")
    if len(candidates) > limits.MAX_CANDIDATES:
        raise HitlboError(
            f"candidates has {len(candidates):,} rows, over the limit of {limits.MAX_CANDIDATES:,}. "
            "For a full grid, declare the parameters instead."
        )
    names = [str(name).strip() for name in candidates.columns]
    check.distinct(names, "The columns of candidates")
    filled = candidates.astype(object).where(candidates.notna(), None)
    return {name: tuple(filled.iloc[:, position].tolist()) for position, name in enumerate(names)}


def bind_table(table: Columns, parameters: Mapping[str, Parameter], carried: Columns) -> Columns:
    """The columns of the parameters, under their declared names, and the `carried` ones, with each row once."""
    if len({len(cells) for cells in table.values()}) > 1:
        raise HitlboError("The columns of candidates differ in length. Give each a value for every row.")
    requirements = requirements_of(parameters)
    bound: Columns = {}
    settings = [name for name, parameter in parameters.items() if not isinstance(parameter, Context)]
    # A parameter has more requirements than any that it depends on, so those come first.
    for name in sorted(settings, key=lambda name: len(requirements.get(name, ()))):
        column = resolve(name, table, "a column of candidates, but it is a parameter")
        cells, off = table[column], [False] * len(table[column])
        for parent, choices in (parameters[name].only_if or {}).items():
            if parent in bound:
                among = {value: is_among(value, choices) for value in set(bound[parent])}
                off = [was or not among[value] for was, value in zip(off, bound[parent], strict=True)]
        cells = tuple(None if blank else cell for cell, blank in zip(cells, off, strict=True))
        bound[name] = bound_cells(parameters[name], setting_cells(column, cells, off))
    bound = {name: bound[name] for name in settings} | {n: tuple(map(_label, cells)) for n, cells in carried.items()}
    rows = dict.fromkeys(zip(*bound.values(), strict=True))
    return dict(zip(bound, zip(*rows, strict=True), strict=True))


def rows_in_range(table: Columns, parameters: Sequence[Parameter]) -> Columns:
    """The rows that lie within the parameters' ranges and levels. The others wait for a revision to admit them."""
    outside: set[int] = set()
    for parameter in parameters:
        cells = table.get(parameter.name, ())
        if barred := {value for value in set(cells) if not covers(parameter, value)}:
            outside.update(row for row, value in enumerate(cells) if value in barred)
    if not outside:
        return table
    return {name: tuple(v for row, v in enumerate(cells) if row not in outside) for name, cells in table.items()}


class RowFinder:
    """Takes a run as it was done to the row that was meant."""

    def __init__(self, settings: Columns) -> None:
        self._numbers = {name: sorted(filter(check.is_number, set(cells))) for name, cells in settings.items()}

    def recipe_meant(self, conditions: Mapping[str, Any]) -> tuple[Any, ...]:
        return tuple(self._meant(conditions.get(name), numbers) for name, numbers in self._numbers.items())

    @staticmethod
    def _meant(value: Any, numbers: list[float]) -> Any:
        if not numbers or not check.is_number(value):
            return value
        after = bisect(numbers, value)
        nearest = min(numbers[max(after - 1, 0) : after + 1], key=lambda number: abs(number - value))
        return nearest if abs(nearest - value) <= SLIP * abs(nearest) else value


def setting_cells(name: str, cells: tuple[Any, ...], may_be_blank: Sequence[bool] = ()) -> tuple[Any, ...]:
    if not cells:
        raise HitlboError("candidates has no rows. Give at least one.")
    for row, cell in enumerate(cells):
        if cell is None and not (may_be_blank and may_be_blank[row]):
            statement = f"Row {row + 1} of candidates has a blank {name!r}. Fill it in or drop the row."
            advice = 'If a level is called "None" or "NA", read the file with keep_default_na=False.'
            raise HitlboError(Message(statement, "blank-candidate", advice, name=name, row=row + 1))
    return tuple(
        cell
        if cell is None or type(cell) in (int, float)
        else check.level(cell, f"{name!r} in row {row} of candidates")
        for row, cell in enumerate(cells, start=1)
    )


def bound_cells(parameter: Parameter, cells: tuple[Any, ...]) -> tuple[Any, ...]:
    for value in dict.fromkeys(cells):
        if isinstance(parameter, Numeric) and value is not None and not check.is_number(value):
            check.number(value, f"{parameter.name!r} in row {cells.index(value) + 1} of candidates")
    if not isinstance(parameter, Categorical):
        return cells
    levels = {value: find(value, parameter.levels) for value in set(cells) - {None}}
    return tuple(value if levels.get(value) is None else levels[value] for value in cells)


def _label(cell: Any) -> Any:
    cell = check.plain(cell)
    return cell if cell is None or check.is_number(cell) else str(cell)
