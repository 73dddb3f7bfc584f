"""The tabs that a work sheet gains with plates and stocks."""

from collections.abc import Sequence

from hitlbo.plates.volumes import plate_title, stock_totals, well_volumes
from hitlbo.problem import Definition
from hitlbo.problem.runs import Run
from hitlbo.sheets import SIZES, Tab, parse_well, row_name

_CONTROL_SHADE, _BLANK_SHADE, _RECIPE_SHADE = "FCE4C8", "E4E4E4", "E6F0FA"


def bench_tabs(to_make: Sequence[Run], every: Sequence[Run], definition: Definition, excess: float) -> list[Tab]:
    """The maps of the plates that hold the runs `to_make`, their volumes, and the stocks that they take."""
    plates: dict[str | None, list[Run]] = {run.plate_name: [] for run in to_make if run.well}
    for run in every:
        if run.plate_name in plates and run.status != "cancelled":
            plates[run.plate_name].append(run)
    tabs = [_maps(list(plates.values()))] if any(plates.values()) else []
    if definition.stocks and to_make:
        tabs += [_volumes(to_make, definition), _totals(to_make, definition, excess)]
    return tabs


def _maps(plates: Sequence[Sequence[Run]]) -> Tab:
    tab = Tab("Plate map")
    for runs in filter(None, plates):
        height, width = SIZES[runs[0].plate_size or max(SIZES)]
        at = {parse_well(run.well): run for run in runs}
        tab.add_title(plate_title(runs[0].batch, runs[0].plate))
        tab.add_header([None, *range(1, width + 1)])
        for row in range(height):
            wells = [_well(at.get((row, column))) for column in range(width)]
            tab.add_row([row_name(row), *(text for text, _ in wells)], [None, *(shade for _, shade in wells)])
    return tab


def _well(run: Run | None) -> tuple[str | None, str | None]:
    """The id is written as text, so that the map is never taken for a grid of readings."""
    if run is None:
        return None, None
    if run.blank:
        return "blank", _BLANK_SHADE
    if run.control:
        return f"id {run.id}\n{'control' if run.control == run.id else f'as {run.control}'}", _CONTROL_SHADE
    return f"id {run.id}", _RECIPE_SHADE


def _volumes(runs: Sequence[Run], definition: Definition) -> Tab:
    frame, units = well_volumes(runs, definition), definition.calculated_units
    titles = {column: f"{stock} ({units[column]})" for stock, column in definition.volume_columns.items()}
    tab = Tab("Volumes", is_list=True)
    tab.add_header([titles.get(column, column) for column in frame.columns])
    for row in frame.to_numpy(dtype=object):
        tab.add_row(row)
    return tab


def _totals(runs: Sequence[Run], definition: Definition, excess: float) -> Tab:
    frame = stock_totals(runs, definition, excess)
    tab = Tab("Stocks", is_list=True)
    tab.add_header(list(frame.columns))
    for row in frame.to_numpy(dtype=object):
        tab.add_row(row)
    return tab
