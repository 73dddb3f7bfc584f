"""What goes in each well of a plate, for the bench."""

from collections.abc import Sequence
from html import escape

from hitlbo.plates import SIZES, row_name, well_name
from hitlbo.problem.runs import Run
from hitlbo.report.snapshot import Snapshot
from hitlbo.report.tables import VOLUME_DIGITS, volume_text
from hitlbo.report.text import cell, heading, titled


def mappable(state: Snapshot) -> dict[str, str]:
    """By its title, the name of each thing that a map can show."""
    definition = state.definition
    volumes = {
        heading(f"volume of {stock}", definition.calculated_units[column]): column
        for stock, column in definition.volume_columns.items()
    }
    return {label: label for label in state.labels} | {titled(p): p.name for p in state.settings} | volumes


def plate_map_html(state: Snapshot, runs: Sequence[Run], name: str, caption: str) -> str:
    """One plate. Each well has its run's number above the value of `name`."""
    size = runs[0].plate_size or max(SIZES)
    height, width = SIZES[size]
    wells = {run.well: _well_html(state, run, name) for run in runs}
    lines = ["<th></th>" + "".join(f"<th>{column + 1}</th>" for column in range(width))]
    for row in range(height):
        cells = "".join(wells.get(well_name(row, column), "<td></td>") for column in range(width))
        lines.append(f"<th>{row_name(row)}</th>{cells}")
    rows = "".join(f"<tr>{line}</tr>" for line in lines)
    return f'<table class="hl-plate hl-wells-{size}"><caption>{escape(caption)}</caption>{rows}</table>'


def _well_html(state: Snapshot, run: Run, name: str) -> str:
    is_volume = name in state.definition.volume_columns.values()
    text = volume_text(state, run, name) if is_volume else cell(state.value(run, name), VOLUME_DIGITS)
    role = " blank" if run.blank else " control" if run.control else ""
    return f"<td><small>{run.id}{role}</small>{escape(text)}</td>"
