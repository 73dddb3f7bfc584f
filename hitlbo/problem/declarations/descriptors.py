"""What is known of each level of a category: a row of properties, or a structure."""

import difflib
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from hitlbo.errors import HitlboError, Message
from hitlbo.problem import values as check
from hitlbo.problem.molecules import Description, described
from hitlbo.problem.names import find
from hitlbo.problem.values import Level


def as_plain(given: Any, what: str) -> Any:
    """A table as a dict by level, and the names of columns as a list."""
    if isinstance(given, pd.DataFrame | pd.Series):
        check.distinct(list(given.index), f"{what} (their index)")
    if isinstance(given, pd.DataFrame):
        check.distinct(list(given.columns), f"{what} (their columns)")
        return given.to_dict("index")
    if isinstance(given, list | tuple | pd.Index):
        return [check.text(column, f"{what}: the name of a column") for column in given]
    return given.to_dict() if isinstance(given, pd.Series) else given


def checked_descriptors(name: str, levels: Sequence[Level], table: Any) -> dict[Level, dict[str, float]]:
    """The descriptors of exactly these levels, with the same properties in the same order."""
    what = f"The descriptors of {name!r}"
    rows = {check.level(key, f"{what}: an index entry"): row for key, row in check.mapping(table, what).items()}
    if missing := [level for level in levels if level not in rows]:
        statement, advice = f"{what} have no row for {missing[0]!r}.", "Index the table by level, with a row for each."
        raise HitlboError(Message(statement, "level-without-descriptors", advice, name=name, level=missing[0]))
    rows = {level: check.mapping(rows[level], f"{what} for {level!r}") for level in levels}
    columns = list(dict.fromkeys(column for row in rows.values() for column in row))
    check.distinct(columns, what)
    return {
        level: {str(column): check.number(row.get(column), f"{what}: {column!r} of {level!r}") for column in columns}
        for level, row in rows.items()
    }


def checked_smiles(name: str, levels: Sequence[Level], given: Any) -> dict[Level, str]:
    """The SMILES of those levels that have one. The table may be a library that holds other molecules too."""
    what = f"The SMILES of {name!r}"
    if isinstance(given, list):
        statement, advice = f"{what} need the name of each level.", "Write smiles=dict(zip(levels, smiles))."
        raise HitlboError(Message(statement, "bad-smiles", advice, name=name))
    table = {check.level(key, f"{what}: a name"): check.plain(text) for key, text in check.mapping(given, what).items()}
    found = {level: level if level in table else find(level, table) for level in levels}
    keys = {level: key for level, key in found.items() if key is not None and (key == level or key not in found)}
    spare = [str(key) for key in table.keys() - keys.values()]
    for level in levels:
        near = [] if level in keys else difflib.get_close_matches(str(level), spare, n=1, cutoff=0.75)
        if near or (spare and not keys):
            statement = f"{what} have none for {level!r}, but one for {min(near or spare)!r}, which is not a level."
            advice = "Spell the two alike. If that level has no structure, give it a blank one."
            raise HitlboError(Message(f"{statement} {advice}", "bad-smiles", name=name, level=level))
    texts = {level: check.optional_text(table[key], f"The SMILES of {level!r}") for level, key in keys.items()}
    return {level: text for level, text in texts.items() if text}


def computed_from(name: str, smiles: Mapping[Level, str], stored: Any) -> dict[str, Description]:
    """The numbers of each SMILES. One new molecule renews them all, since they differ between versions of RDKit."""
    if stored and all(text in stored for text in smiles.values()):
        return {text: tuple(stored[text]) for text in smiles.values()}
    computed = {}
    for level, text in smiles.items():
        description = described(text)
        if description is None:
            statement = f"The SMILES of {name} {level!r} cannot be read: {text!r:.80}. Correct it, or leave it blank."
            raise HitlboError(Message(statement, "bad-smiles", name=name, level=level))
        computed[text] = description
    return computed
