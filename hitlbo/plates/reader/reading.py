"""`read_plate`, and an export that is opened once and then read in any way."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from hitlbo import limits
from hitlbo.errors import HitlboError, Message, warn
from hitlbo.plates.reader.choosing import GridChoice, choices_in, choose
from hitlbo.plates.reader.finding import find_all, most_wells
from hitlbo.plates.reader.readouts import Curves
from hitlbo.plates.reader.reducing import HOW_TO_REDUCE, REDUCTIONS
from hitlbo.plates.reader.values import Between, Values, of_curves, of_readout
from hitlbo.problem import values as check
from hitlbo.problem.names import resolve
from hitlbo.problem.runs import Reading
from hitlbo.sheets.cells.numbers import NumberNotation
from hitlbo.sheets.cells.wells import read_well
from hitlbo.sheets.read.grids.files import is_file, read_grids
from hitlbo.sheets.read.grids.grid import NoTableError
from hitlbo.sheets.read.tables.blocks import frame_grid
from hitlbo.sheets.refusals import refusal


def read_plate(
    file: Any,
    name: str,
    *,
    sheet: str | int | None = None,
    grid: str | int | None = None,
    decimal: str | None = None,
    reduce: str | None = None,
    between: tuple[float | None, float | None] | None = None,
    blanks: Sequence[str] = (),
) -> pd.DataFrame:
    """Read a plate reader's xlsx or text export, for `tell`. Gives the columns `well` and `name`.

    It finds the readings among the banners, layouts and tables. If there are several sets, the refusal lists them, and
    `grid` picks one by its number or by words of its title. Unread wells are left out. An overflow becomes a bound such
    as ">3.91", at the plate's highest reading. `sheet` and `decimal` are as in `tell`.

    `reduce` makes one number of each curve: its steepest "slope" per minute, its "last" or "max" reading, or its
    "area". Only the times `between` two numbers of minutes count. The mean of the wells in `blanks` is first taken off.
    """
    name = check.text(name, "The name of what was read")
    if name.casefold() == "well":
        raise HitlboError("The second argument names what was measured, such as 'yield'. It cannot be 'well'.")
    how = None if reduce is None else resolve(reduce, REDUCTIONS, "a way to reduce a curve")
    if how is None and between is not None:
        raise refusal("Times to read between make sense only for curves.", "needs-reduce", HOW_TO_REDUCE)
    window = (None, None) if between is None else check.interval(between, "The minutes to read between")
    wells = [
        read_well(well) for well in check.one_or_more(() if blanks is None else blanks, "The blanks", limits.MAX_BATCH)
    ]
    choice = choose(open_export(file, sheet), name, grid, curves_only=how is not None)
    values = read_choice(choice, name, decimal, how, window, wells)
    for warning in values.warnings:
        warn(warning)
    return as_table(values, name)


def open_export(file: Any, sheet: str | int | None) -> list[GridChoice]:
    """All that it holds."""
    if isinstance(file, pd.DataFrame):
        grids = [frame_grid(file)]
    elif is_file(file):
        grids = read_grids(file, sheet, most_wells)
    else:
        raise HitlboError(f"read_plate takes the path of a reader's xlsx or CSV export, not {file!r:.60}.")
    if choices := choices_in([find_all(grid) for grid in grids]):
        return choices
    statement = (
        "No readings of a plate were found. Give a grid with its row letters and column numbers, "
        "or a column of wells such as B7 beside a column of readings."
    )
    raise NoTableError(Message(statement, "no-grid"))


def read_choice(
    choice: GridChoice,
    name: str,
    decimal: str | None = None,
    how: str | None = None,
    between: Between = (None, None),
    blanks: Sequence[str] = (),
) -> Values:
    found, notation = choice.found, NumberNotation.declared(decimal)
    if not isinstance(found, Curves):
        return of_readout(found, name, notation, blanks)
    if how is None:
        statement = f"In {choice.title!r} each well has {len(found.moments)} readings, and a result is one number."
        raise refusal(statement, "needs-reduce", HOW_TO_REDUCE)
    return of_curves(found, name, notation, blanks, how, between)


def as_table(values: Values, name: str) -> pd.DataFrame:
    cells = [cell.value if cell == Reading(cell.value) else str(cell) for cell in values.wells.values()]
    return pd.DataFrame({"well": list(values.wells), name: cells})
