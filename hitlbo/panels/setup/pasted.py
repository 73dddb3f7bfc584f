"""What is known of each level, as columns pasted from a spreadsheet: its structure, its properties or a value."""

import re
from typing import Any

from hitlbo.errors import HitlboError
from hitlbo.panels.setup.notation import Notation, Scope, read_number, read_pairs, write_list
from hitlbo.problem.formulas.derived import Calculation, LevelValues
from hitlbo.problem.names import find, listing, resolve
from hitlbo.problem.values import Level, show
from hitlbo.sheets.cells.numbers import looks_numeric

_STRUCTURE_HEADING = re.compile("smiles|structure", re.IGNORECASE)


def read_structures(text: str, scope: Scope) -> dict[Level, str]:
    """A name with no SMILES beside it, such as "none", gets a blank one."""
    rows = _rows(text) if "\t" in text else [_typed_structure(line, scope) for line in _lines(text)]
    if rows and any(map(_STRUCTURE_HEADING.search, rows[0])):
        heading, *rows = rows
        column = next(position for position, title in enumerate(heading) if _STRUCTURE_HEADING.search(title))
        rows = [[cells[0 if column else 1], cells[column]] for cells in (_padded(row, column + 2) for row in rows)]
    if wide := [row for row in rows if any(row[2:]) or any(map(looks_numeric, row[1:]))]:
        raise HitlboError(f"Paste two columns, names and SMILES. Numbers, as for {wide[0][0]}, go under “Properties”.")
    return {level: "".join(cells) for level, cells in _by_level(rows, scope).items()}


def read_properties(text: str, scope: Scope) -> dict[Level, dict[str, float]]:
    rows = _rows(text if "\t" in text else re.sub("[;=]", "\t", text))
    width = max(map(len, rows), default=1)
    if width == 1:
        raise HitlboError("Paste the names together with one or more columns of numbers.")
    has_heading = not any(map(looks_numeric, rows[0][1:]))
    titles = [
        title or f"property {number}"
        for number, title in enumerate(_padded(rows.pop(0)[1:] if has_heading else [], width - 1), start=1)
    ]
    if len(set(titles)) < len(titles):
        raise HitlboError("Two columns have the same heading. Give each its own.")
    return {
        level: {
            title: _number(cell, f"{title} of {level}")
            for title, cell in zip(titles, _padded(cells, width - 1), strict=True)
        }
        for level, cells in _by_level(rows, scope).items()
    }


def _read_level_values(text: str, scope: Scope) -> LevelValues:
    """The parameter is named before a colon or in a heading, or else is the one that has these levels."""
    name, colon, rest = text.partition(":")
    parameter = find(name, scope.parameters) if colon else None
    pairs = read_pairs(rest.strip() if parameter else text)
    first = next(iter(pairs))
    if "\t" in text and not looks_numeric(pairs[first]):
        parameter = parameter or find(first, scope.parameters)
        del pairs[first]
    parameter = parameter or _parameter_with(list(pairs), scope)
    levels = scope.parameters[parameter].levels
    named = {typed: find(typed, levels) for typed in pairs}
    for typed in pairs if levels and set(levels) - set(named.values()) else ():
        resolve(typed, levels, f"a choice of {parameter}")
    return {
        parameter: {
            typed if level is None else level: _number(pairs[typed], typed, scope.unit)
            for typed, level in named.items()
            if level is not None or not levels
        }
    }


def _parameter_with(typed: list[str], scope: Scope) -> str:
    counts = {name: sum(find(t, item.levels) is not None for t in typed) for name, item in scope.parameters.items()}
    most = [name for name, count in counts.items() if count == max(1, *counts.values())]
    if not most:
        raise HitlboError(
            f"No parameter has the choices {listing(typed, 3)}. A formula needs nothing before its = sign."
        )
    if len(most) > 1:
        raise HitlboError(f"These could be choices of {' or '.join(most)}. Start with its name, as in {most[0]}: …")
    return most[0]


def _read_calculation(text: str, scope: Scope) -> Calculation:
    """People who know Excel start a formula with "=". Anywhere else, that sign marks a value for each level."""
    formula = text.strip().removeprefix("=").strip()
    return _read_level_values(text, scope) if re.search("[=\t]", re.sub("`.*?`", "", formula)) else formula


def _write_calculation(calculation: Calculation) -> str:
    if isinstance(calculation, str):
        return calculation
    ((name, values),) = calculation.items()
    return f"{name}: " + write_list([f"{show(level)} = {_exactly(value)}" for level, value in values.items()])


def _write_structures(smiles: dict[Level, str]) -> str:
    return "\n".join(f"{show(level)}\t{text}" for level, text in smiles.items())


def _write_properties(table: dict[Level, dict[str, float]]) -> str:
    rows = [[show(level), *map(_exactly, row.values())] for level, row in table.items()]
    return "\n".join(map("\t".join, [["name", *next(iter(table.values()))], *rows]))


def _lines(text: str) -> list[str]:
    return [line for line in text.splitlines() if line.strip()]


def _rows(text: str) -> list[list[str]]:
    return [[cell.strip() for cell in line.rstrip().split("\t")] for line in _lines(text)]


def _typed_structure(line: str, scope: Scope) -> list[str]:
    """A name may hold spaces, and a SMILES cannot."""
    match = re.fullmatch(r"(.+?)(?:\s*;\s*|\s*[=:,]?\s+)([^\s;]+)", line.strip())
    return [*match.groups()] if match and find(line, scope.levels) is None else [line.strip()]


def _by_level(rows: list[list[str]], scope: Scope) -> dict[Level, list[str]]:
    table: dict[Level, list[str]] = {}
    for name, *cells in filter(None, rows):
        known = find(name, scope.levels)
        if not name or table.setdefault(name if known is None else known, cells) != cells:
            raise HitlboError(f"{name!r} is listed twice." if name else f"The row of {cells[0]!r:.40} has no name.")
    return table


def _padded(cells: list[str], width: int) -> list[str]:
    return cells + [""] * (width - len(cells))


def _number(text: str, what: str, unit: str | None = None) -> float:
    try:
        return read_number(text, unit)
    except HitlboError as refusal:
        raise HitlboError(refusal.message.after(f"{what}: ") if text else f"The {what} is blank.") from None


def _exactly(value: Any) -> str:
    return repr(value).removesuffix(".0")


STRUCTURES = Notation(read_structures, _write_structures)
PROPERTIES = Notation(read_properties, _write_properties)
CALCULATION = Notation(_read_calculation, _write_calculation)
