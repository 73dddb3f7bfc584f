"""The chosen readings as one value for each well, with a warning for whatever was left out or stood in for."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from hitlbo.errors import Message
from hitlbo.plates.reader.cells import Meaning, meanings
from hitlbo.plates.reader.readouts import Curves, Readout
from hitlbo.plates.reader.reducing import REDUCTIONS, Floats, Mask, Reduced, reduced
from hitlbo.problem.names import listing
from hitlbo.problem.runs import Reading
from hitlbo.problem.values import within
from hitlbo.sheets.cells.numbers import NumberNotation
from hitlbo.sheets.refusals import refusal

Between = tuple[float | None, float | None]

_BOUNDS: dict[float, str] = {1: ">", -1: "<"}


@dataclass
class Traces:
    """The curves that were reduced, to be drawn. `inside` marks the times that were considered."""

    wells: list[str]
    times: Floats
    curves: Floats
    inside: Mask
    taken: Reduced
    """Its indices count among all the times."""


@dataclass
class Values:
    wells: dict[str, Reading]
    warnings: list[str] = field(default_factory=list)
    traces: Traces | None = None


def of_readout(readout: Readout, name: str, notation: NumberNotation, blanks: Sequence[str]) -> Values:
    (cells,), warnings = meanings([readout], name, notation)
    table = _Table([cells])
    offset = table.mean_of(blanks)[0]
    wells = {}
    for (well, cell), number, side in zip(cells.items(), table.numbers[:, 0], table.sides[:, 0], strict=True):
        if cell is not None:
            value = float(f"{number - offset:.12g}") if offset else float(number)
            wells[well] = Reading(value, getattr(cell, "error", None), _BOUNDS.get(side))
    warnings += _left_out([well for well in cells if well not in wells])
    for bound, side in ((">", "above"), ("<", "below")):
        if beyond := [well for well, cell in cells.items() if cell == bound]:
            statement = (
                f"The reader was off its scale in {listing(beyond)}. That is kept as {wells[beyond[0]]}: "
                f"{side} every reading on the plate."
            )
            warnings.append(Message(statement, "overflow", wells=beyond))
    return Values(wells, warnings)


def of_curves(
    curves: Curves, name: str, notation: NumberNotation, blanks: Sequence[str], how: str, between: Between
) -> Values:
    cells, warnings = meanings(curves.moments, name, notation)
    table, times = _Table(cells), np.array(curves.times)
    inside = _inside(curves, how, between)
    numbers = table.numbers - table.mean_of(blanks or curves.blanks)
    # A slope to the edge of the scale is no slope, whereas the other numbers are then known to lie beyond it.
    usable = np.where(table.sides == 0, numbers, np.nan) if how == "slope" else numbers
    window = np.flatnonzero(inside)
    taken = reduced(how, times[window], usable[:, window])
    taken = Reduced(taken.values, window[taken.first], window[taken.last])
    # The sums behind a slope lose some digits.
    digits = 7 if how == "slope" else 12
    wells = {
        well: Reading(float(f"{value:.{digits}g}") + 0.0, bound=_bound(how, sides[inside], sides[last]))
        for well, value, last, sides in zip(table.wells, taken.values, taken.last, table.sides, strict=True)
        if np.isfinite(value)
    }
    warnings += _left_out([well for well in table.wells if well not in wells])
    warnings += _gaps(table, inside, wells, how)
    return Values(wells, warnings, Traces(table.wells, times, numbers, inside, taken))


class _Table:
    """well x time. An overflow stands at the highest reading on the plate, and is marked in `sides`."""

    def __init__(self, cells: Sequence[dict[str, Meaning]]) -> None:
        self.wells = list(dict.fromkeys(well for moment in cells for well in moment))
        self.numbers, self.sides = (
            np.full((len(self.wells), len(cells)), np.nan),
            np.zeros((len(self.wells), len(cells))),
        )
        for time, moment in enumerate(cells):
            column = [moment.get(well) for well in self.wells]
            self.numbers[:, time] = [cell if type(cell) is float else getattr(cell, "value", np.nan) for cell in column]
            self.sides[:, time] = [0 if type(cell) is float else _side(cell) for cell in column]
        is_word = np.isnan(self.numbers) & (self.sides != 0)
        if is_word.any():
            if np.isnan(self.numbers).all():
                raise refusal("Every well is off the reader's scale. Read the plate again at another gain.", "overflow")
            ends = np.where(self.sides > 0, np.nanmax(self.numbers), np.nanmin(self.numbers))
            self.numbers[is_word] = ends[is_word]

    def mean_of(self, blanks: Sequence[str]) -> Floats:
        """At each time. Zero if there are no blanks."""
        if not blanks:
            return np.zeros(self.numbers.shape[1])
        on_scale = dict(zip(self.wells, np.where(self.sides == 0, self.numbers, np.nan), strict=True))
        if lacking := [well for well in blanks if np.isnan(on_scale.get(well, np.nan)).all()]:
            raise refusal(f"The file has no reading for the blank in {listing(lacking)}.", "no-blanks")
        return np.ma.masked_invalid([on_scale[well] for well in blanks]).mean(axis=0).filled(np.nan)


def _side(cell: Meaning) -> int:
    bound = cell.bound if isinstance(cell, Reading) else cell
    return (bound == ">") - (bound == "<")


def _bound(how: str, sides: Floats, at_end: float) -> str | None:
    """`sides` are those of all the times considered, and `at_end` that of the last on which the number rests."""
    if how == "slope":
        return None
    if how != "last" and sides.max() > 0:
        return ">"
    return _BOUNDS.get(sides.min() if how == "area" else at_end)


def _inside(curves: Curves, how: str, between: Between) -> Mask:
    if not curves.is_in_minutes and (how in ("slope", "area") or between != (None, None)):
        statement = (
            "The file does not say in what unit its times are, so only the last or the highest reading of a whole "
            "curve can be taken. Add the unit to their heading, as in Time [min]."
        )
        raise refusal(statement, "no-time-unit")
    times = curves.times
    inside = np.array([within(time, *between) for time in times])
    if inside.sum() < (needed := 2 if how in ("slope", "area") else 1):
        statement = (
            f"The curves run from {times[0]:.4g} to {times[-1]:.4g} minutes, and {REDUCTIONS[how]} needs "
            f"{'two readings' if needed > 1 else 'one'} between the times given. Widen them."
        )
        raise refusal(statement, "no-times")
    return inside


def _left_out(wells: list[str]) -> list[str]:
    return [Message(f"The reader gave no number for {listing(wells)}, left out.", "read-as-blank")] if wells else []


def _gaps(table: _Table, inside: Mask, wells: dict[str, Reading], how: str) -> list[str]:
    warnings: list[str] = []
    off_scale = (table.sides[:, inside] != 0).any(axis=1)
    beyond = [well for well, is_off in zip(table.wells, off_scale, strict=True) if is_off and well in wells]
    if beyond := beyond if how == "slope" else [well for well in beyond if wells[well].bound]:
        outcome = (
            "The slope is of the other readings"
            if how == "slope"
            else f"That is kept as a bound, such as {wells[beyond[0]]}"
        )
        statement = f"The reader was off its scale at some times in {listing(beyond)}. {outcome}."
        warnings.append(Message(statement, "overflow", wells=beyond))
    unread = np.isnan(table.numbers[:, inside])
    lacking = (unread[:, -1:] if how == "last" else unread).sum(axis=1)
    if broken := [well for well, lacks in zip(table.wells, lacking, strict=True) if lacks and well in wells]:
        statement = f"Some times have no reading in {listing(broken)}, so {REDUCTIONS[how]} is from the others."
        warnings.append(Message(statement, "read-as-blank"))
    return warnings
