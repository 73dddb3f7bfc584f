"""Parameters read off a table of candidates."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from hitlbo import limits
from hitlbo.errors import HitlboError, Message
from hitlbo.problem import values as check
from hitlbo.problem.candidates.table import Columns, bound_cells, columns_of, setting_cells
from hitlbo.problem.declarations.parameters import (
    Across,
    Categorical,
    Context,
    Discrete,
    Parameter,
    awaits_table,
    columns_named,
)
from hitlbo.problem.formulas.derived import Derived
from hitlbo.problem.names import find, resolve

Declared = tuple[Parameter | Derived, ...]


def declared_with(table: Columns | None, declared: Declared, others: Collection[str]) -> Declared:
    """The declarations, completed from the table. If nothing to optimise is declared, its columns are the settings.

    Those are all but `others`, and the columns that describe a label. Numbers are Discrete, and text is Categorical.
    """
    groups = {item.name: item for item in declared if isinstance(item, Categorical) and awaits_table(item)}
    if table is None:
        return tuple(_with_described_levels(groups[item.name]) if item.name in groups else item for item in declared)
    groups |= {item.name: item for item in declared if isinstance(item, Across)}
    read = {name: _described_label(item, table) for name, item in groups.items()}
    rest = tuple(item for item in declared if item.name not in groups)
    if not all(isinstance(item, Context | Derived) for item in rest):
        return tuple(read.get(item.name, item) for item in declared)
    describing = [column for item in groups.values() for column in columns_named(item)]
    skipped = {find(name, table) for name in (*others, *describing, *(item.name for item in rest))}
    labels = {find(name, table): item for name, item in read.items()}
    return (
        tuple(labels.get(n) or _derive(n, cells) for n, cells in table.items() if n in labels or n not in skipped)
        + rest
    )


def as_first_declared(declared: Declared, table: Columns, candidates: Any) -> Declared:
    """What to declare beside other `candidates`, so that what was read from the old table is read from the new."""
    columns = columns_of(candidates)

    def unread(item: Parameter | Derived) -> Parameter | Derived | None:
        if isinstance(item, Context | Derived):
            return item
        if isinstance(item, Categorical) and (item.descriptors or item.smiles):
            properties = list(next(iter((item.descriptors or {None: {}}).values())))
            if all(find(name, columns) for name in properties):
                smiles = _column_of_smiles(item, columns) or item.smiles
                return replace(item, levels=(), descriptors=properties or None, smiles=smiles)
        if isinstance(item, Across):
            return replace(item, levels=() if set(item.levels) == set(table[item.name]) else item.levels)
        return None if item.only_if is None and item == _derive(item.name, table[item.name]) else item

    items = [unread(item) for item in declared]
    if all(new is not old or isinstance(old, Context | Derived) for new, old in zip(items, declared, strict=True)):
        return tuple(item for item in items if item)
    return declared


def _column_of_smiles(parameter: Categorical, table: Columns) -> str | None:
    known = set((parameter.smiles or {}).items())
    levels = table.get(find(parameter.name, table) or "", ())
    holding = (
        name for name, cells in table.items() if cells is not levels and known & set(zip(levels, cells, strict=False))
    )
    return next(holding, None)


def _with_described_levels(parameter: Categorical) -> Categorical:
    if columns_named(parameter):
        statement = f"{parameter.name!r} names columns of the candidates, and there are no candidates."
        raise HitlboError(Message(statement, "no-candidates", "Give descriptors= or smiles= as a dict by level."))
    described = check.mapping(parameter.descriptors or parameter.smiles or {}, f"The description of {parameter.name!r}")
    check.distinct(described.keys(), f"The levels of {parameter.name!r}")
    return replace(parameter, levels=tuple(described))


def _derive(name: str, cells: tuple[Any, ...]) -> Parameter:
    values = tuple(dict.fromkeys(setting_cells(name, cells)))
    if all(map(check.is_number, values)):
        return Discrete(name, values)
    if len(values) > limits.MAX_LEVELS:
        statement = (
            f"Column {name!r} of candidates holds {len(values):,} different texts, over the limit of "
            f"{limits.MAX_LEVELS:,} levels."
        )
        advice = f"If it only names the rows, pass labels=[{name!r}]."
        raise HitlboError(Message(statement, "too-many-levels", advice, name=name))
    return Categorical(name, values)


def _described_label(parameter: Categorical, table: Columns) -> Categorical:
    """A label and the columns that describe it, as one parameter."""
    name = parameter.name
    cells = table[resolve(name, table, "a column of candidates, but it is a parameter")]
    cells = bound_cells(parameter, setting_cells(name, cells, [parameter.only_if is not None] * len(cells)))

    def by_level(typed: str) -> dict[Any, Any]:
        column = resolve(typed, table, f"a column of candidates, but it is to describe {name!r}")
        values: dict[Any, Any] = {}
        for row, (level, value) in enumerate(zip(cells, table[column], strict=False), start=1):
            if level is not None and values.setdefault(level, value) != value:
                raise HitlboError(
                    f"{column!r} cannot describe {name!r}: for {level!r} it is {values[level]!r}, "
                    f"but {value!r} in row {row} of candidates."
                )
        return values

    levels = parameter.levels or tuple(level for level in dict.fromkeys(cells) if level is not None)
    descriptors, smiles = parameter.descriptors, parameter.smiles
    if isinstance(descriptors, list):
        columns = {column: by_level(column) for column in descriptors}
        descriptors = {level: {column: values.get(level) for column, values in columns.items()} for level in levels}
    return replace(
        parameter,
        levels=levels,
        descriptors=descriptors,
        smiles=by_level(smiles) if isinstance(smiles, str) else smiles,
    )
