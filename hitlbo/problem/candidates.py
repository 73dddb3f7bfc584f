"""A table of the only runs that can be done."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import pandas as pd

from hitlbo import limits
from hitlbo.errors import HitlboError
from hitlbo.problem import values as check
from hitlbo.problem.names import find, resolve
from hitlbo.problem.parameters import Categorical, Context, Discrete, Numeric, Parameter, covers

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


def derive_parameters(table: Columns, others: Collection[str]) -> tuple[Parameter, ...]:
    """A parameter for each column that is not among `others`: numbers are Discrete and anything else Categorical."""
    skipped = {find(name, table) for name in others}
    return tuple(_derive(name, _settings(name, cells)) for name, cells in table.items() if name not in skipped)


def _derive(name: str, cells: tuple[Any, ...]) -> Parameter:
    values = tuple(dict.fromkeys(cells))
    if all(map(check.is_number, values)):
        return Discrete(name, values)
    if len(values) > limits.MAX_LEVELS:
        raise HitlboError(
            f"Column {name!r} of candidates holds {len(values):,} different texts, over the limit of "
            f"{limits.MAX_LEVELS:,} levels. If it only names the rows, pass labels=[{name!r}]."
        )
    return Categorical(name, values)


def bind_table(table: Columns, parameters: Sequence[Parameter], labels: Sequence[str]) -> Columns:
    """The columns of the parameters and the labels, under their declared names, with each row once."""
    bound: Columns = {}
    for parameter in parameters:
        if not isinstance(parameter, Context):
            column = resolve(parameter.name, table, "a column of candidates, but it is a parameter")
            bound[parameter.name] = _bind_cells(parameter, _settings(column, table[column]))
    for label in labels:
        bound[label] = tuple(map(_label, table[label]))
    if len({len(cells) for cells in bound.values()}) > 1:
        raise HitlboError("The columns of candidates differ in length. Give each a value for every row.")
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


def _settings(name: str, cells: tuple[Any, ...]) -> tuple[Any, ...]:
    if not cells:
        raise HitlboError("candidates has no rows. Give at least one.")
    if blank := next((row for row, cell in enumerate(cells, start=1) if cell is None), None):
        raise HitlboError(
            f"Row {blank} of candidates has a blank {name!r}. Fill it in or drop the row. "
            'If a level is called "None" or "NA", read the file with keep_default_na=False.'
        )
    return tuple(
        cell if type(cell) in (int, float) else check.level(cell, f"{name!r} in row {row} of candidates")
        for row, cell in enumerate(cells, start=1)
    )


def _bind_cells(parameter: Parameter, cells: tuple[Any, ...]) -> tuple[Any, ...]:
    for value in dict.fromkeys(cells):
        if isinstance(parameter, Numeric) and not check.is_number(value):
            check.number(value, f"{parameter.name!r} in row {cells.index(value) + 1} of candidates")
    if not isinstance(parameter, Categorical):
        return cells
    levels = {value: find(value, parameter.levels) for value in set(cells)}
    return tuple(value if levels[value] is None else levels[value] for value in cells)


def _label(cell: Any) -> Any:
    cell = check.plain(cell)
    return cell if cell is None or check.is_number(cell) else str(cell)
