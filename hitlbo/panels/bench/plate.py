"""Runs laid out in the wells of a plate, row by row."""

from collections.abc import Mapping, Sequence
from html import escape
from string import ascii_uppercase
from typing import Any

from hitlbo.report.text import cell

PLATES = {24: (4, 6), 96: (8, 12), 384: (16, 24)}


def well(place: int, wells: int) -> str:
    """The name of the well that is this many after A1, with its plate if that is not the first."""
    plate, place = divmod(place, wells)
    row, column = divmod(place, PLATES[wells][1])
    return f"{ascii_uppercase[row]}{column + 1}" + (f", plate {plate + 1}" if plate else "")


def plates_html(runs: Sequence[Mapping[str, Any]], first: int, wells: int, setting: str, title: str) -> str:
    """Run `first` is in A1. A run's well follows from its number, so it stays put as others are finished."""
    by_place = {run["id"] - first: run for run in runs if run["id"] >= first}
    used = sorted({place // wells for place in by_place})
    return "".join(_plate_html(by_place, plate, wells, setting, title) for plate in used)


def _plate_html(by_place: Mapping[int, Mapping[str, Any]], plate: int, wells: int, setting: str, title: str) -> str:
    rows, columns = PLATES[wells]
    lines = ["<th></th>" + "".join(f"<th>{column + 1}</th>" for column in range(columns))]
    for row in range(rows):
        runs = (by_place.get(plate * wells + row * columns + column) for column in range(columns))
        cells = (
            f"<td><small>{run['id']}</small>{escape(cell(run[setting]))}</td>" if run else "<td></td>" for run in runs
        )
        lines.append(f"<th>{ascii_uppercase[row]}</th>{''.join(cells)}")
    caption = f"<caption>Plate {plate + 1}: run number and {escape(title)}</caption>"
    return f'<table class="hl-plate hl-wells-{wells}">{caption}{"".join(f"<tr>{line}</tr>" for line in lines)}</table>'
