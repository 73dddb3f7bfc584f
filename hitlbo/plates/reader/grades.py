"""Grades written into a map of the plate, or listed by well."""

from typing import Any

import pandas as pd

from hitlbo.plates.reader.layouts.grids import lettered
from hitlbo.plates.reader.layouts.lists import listed
from hitlbo.plates.reader.readouts import Readout
from hitlbo.problem import Grade
from hitlbo.problem.declarations.grades import spellings_of
from hitlbo.problem.names import listing
from hitlbo.sheets.cells.text import is_blank
from hitlbo.sheets.cells.vocabulary import Vocabulary
from hitlbo.sheets.read.grids.files import read_grids
from hitlbo.sheets.read.grids.grid import Grid
from hitlbo.sheets.refusals import refusal


def read_grades(file: Any, grade: Grade, sheet: str | int | None = None) -> pd.DataFrame:
    """The columns `well` and the grade's name, as typed. `tell` refuses any cell that is no level."""
    levels = Vocabulary(spellings_of(grade))

    def is_graded(readout: Readout) -> bool:
        cells = [entry.raw for entry in readout.entries if not is_blank(entry.raw)]
        return 2 * sum(levels.find(cell) is not None for cell in cells) > len(cells)

    def maps_in(grid: Grid) -> list[Readout]:
        return list(filter(is_graded, [*lettered(grid), *listed(grid)]))

    found = [each for grid in read_grids(file, sheet, lambda grid: len(maps_in(grid))) for each in maps_in(grid)]
    if len(found) > 1:
        raise refusal(f"There are {len(found)} sets of grades here. Give one plate's alone.", "several-maps")
    if not found:
        raise refusal(
            f"No grades of {grade.name} were found. Write {listing(grade.levels)} into a grid with its row letters "
            "and column numbers, or beside a column of wells.",
            "no-grid",
        )
    cells = [(entry.well, entry.raw) for entry in found[0].entries if not is_blank(entry.raw)]
    return pd.DataFrame(cells, columns=["well", grade.name], dtype=object)
