"""Everything that a sheet holds, and what each find is: raw readings, something calculated, a layout or a curve."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from hitlbo.plates.reader.cells import has_readings
from hitlbo.plates.reader.layouts import envision, softmax
from hitlbo.plates.reader.layouts.grids import bare_blocks, bare_sheet, lettered, numbered, with_last_rows_renamed
from hitlbo.plates.reader.layouts.lists import across, listed, sideways
from hitlbo.plates.reader.readouts import Curves, Readout, Role, WellCell, text_of
from hitlbo.plates.reader.times import split_time
from hitlbo.sheets.cells.numbers import looks_numeric
from hitlbo.sheets.cells.wells import SIZES, parse_well, well_name
from hitlbo.sheets.read.grids.grid import Grid

_LAYOUT = re.compile(
    r"(?:\d+\. )?(?:(?:plate ?)?layout:?|platemap:?|conc/dil|well id|replicate info|dilutions?(?: factors?)?"
    r"|(?:standard|std|original) conc.*)",
    re.I,
)
_SAMPLE = re.compile(r"sample ?(?:#|no\.?|number|id|name)?", re.I)
_NOT_RAW = re.compile(
    r"\b(?:blank|correct|calc|ratio|mean|average|reduc|norm|delta|conc|slope|fit|diff|max|lag|integral|std|sd\b|cv\b)"
    r"|^(?:count|group|repeat|scan|flashes|temp|time|cycle|r-squared)\b|^temperature|^\[",
    re.I,
)
_MARS_CAPTION = re.compile(r"(?:\d+\. )?(?:raw data|.* based on)\b", re.I)
_LABEL = re.compile(r"(?:label|name)\b", re.I)
_SAYS_NOTHING = re.compile(r"(?:start |end )?(?:time|date)|temp|cycle|results?$|kinetic", re.I)
_NAMES_A_PLATE = re.compile(r"plate number|(?:plate )?barcode|plate id", re.I)
_BLANK_WELL = re.compile(r"(?:blk|bl|blank)(?: ?[a-z]|\d+)?", re.I)
_WAVELENGTH_AT_MOST = re.compile(r"(?:[\d.,]+ nm)?")
_LINES_WITH_A_TIME = 4


class Finds(NamedTuple):
    first_pass: list[Readout]
    """Those of the plainest layout in the sheet, labelled by what stands around them. Their numbers never change."""
    readouts: dict[Readout, Readout | None]
    """All of them, each with the one of the first pass that is the same, if any."""
    curves: list[Curves]


def find_all(grid: Grid) -> Finds:
    grid = with_last_rows_renamed(grid)
    grids, lists = [*lettered(grid)], [*listed(grid)]
    first_pass = [*grids, *lists] or sideways(grid) or [*numbered(grid)] or bare_sheet(grid)
    first_pass = list(filter(has_readings, first_pass))
    found = [readout for readout in _in_any_layout(grid, grids, lists) if readout.is_filled]
    earlier = _paired(found, first_pass)
    readouts = sorted(earlier, key=lambda readout: readout.entries[0].row)
    envision.describe(readouts, grid)
    _describe(readouts, grid)
    curves, blanks = _curves(readouts), _blanks_in(found)
    readouts = [
        readout for readout in readouts if earlier[readout] or readout.role is Role.MOMENT or has_readings(readout)
    ]
    less_blanks = [Curves(each.moments, Role.ASIDE, blanks) for each in curves if blanks and each.role is Role.RAW]
    return Finds(first_pass, {readout: earlier[readout] for readout in readouts}, curves + less_blanks)


def most_wells(grid: Grid) -> int:
    """How well a text fares when it is split at some separator."""
    return max((len(readout.entries) for readout in find_all(grid).readouts), default=0)


def _in_any_layout(grid: Grid, grids: list[Readout], lists: list[Readout]) -> list[Readout]:
    """Each finder passes over the rows that those before it have read."""
    blocks = softmax.blocks_of(grid)
    found: list[Readout] = []
    taken: set[int] = set()

    def add(readouts: Iterable[Readout]) -> None:
        new = [readout for readout in readouts if readout.origin[0] not in taken]
        found.extend(new)
        taken.update(_rows_of(new))

    for block in blocks:
        if block.kind == "plate" and (readouts := softmax.Plate(grid, block).readouts()):
            add(readouts)
            taken.update(line.number for line in block.lines)
    add(map(replace, grids))
    add(map(replace, lists))
    add(listed(grid, taken, by_any_header=True))
    add(across(grid, taken))
    add(numbered(grid, taken))
    add(bare_blocks(grid, taken))
    for group in (block for block in blocks if block.kind == "group"):
        for readout in filter(group.holds, found):
            softmax.name_in_group(readout, group, has_plates=any(block.kind == "plate" for block in blocks))
    return found


def _paired(found: list[Readout], first_pass: list[Readout]) -> dict[Readout, Readout | None]:
    """One of the first pass that was not found again is added."""
    at_origin, taken = {readout.origin: readout for readout in found}, _rows_of(found)
    earlier: dict[Readout, Readout | None] = dict.fromkeys(found)
    for readout in first_pass:
        if (same := at_origin.get(readout.origin)) is None or earlier[same]:
            same = replace(readout, role=Role.SUPERSEDED if readout.origin[0] in taken else None)
        earlier[same] = readout
    return earlier


def _rows_of(readouts: Iterable[Readout]) -> set[int]:
    return {entry.row for readout in readouts for entry in readout.entries}


def _describe(readouts: Sequence[Readout], grid: Grid) -> None:
    """Fill in what the finders have left open."""
    plates = {
        line.number: text_of(line.at(1))
        for line in grid.lines
        if _NAMES_A_PLATE.fullmatch(text_of(line.at(0)).rstrip(":"))
    }
    caption = ""
    for readout in readouts:
        readout.plate = readout.plate or plates.get(max((n for n in plates if n < readout.origin[0]), default=0), "")
        banner = [split_time(line, is_heading=False) for line in readout.banner[readout.header_lines :]]
        caption = _caption([line for line, _ in banner]) or caption
        if readout.name is None and readout.time is None:
            labels, time = split_time(" ".join(readout.labels), is_heading=False)
            readout.time = time or next((time for _, time in banner[:_LINES_WITH_A_TIME] if time), None)
            readout.name = labels if readout.time else None
        if readout.role is None:
            if readout.name is not None and _WAVELENGTH_AT_MOST.fullmatch(readout.name):
                readout.name = ", ".join(filter(None, [caption, readout.name]))
            readout.role = _role(readout, caption if readout.banner else "")


def _caption(banner: Sequence[str]) -> str:
    """The line that names what lies below it."""
    nearest = [line for line in banner[:1] if line and not _SAYS_NOTHING.match(line)]
    return next(iter([*filter(_MARS_CAPTION.match, banner), *nearest, *filter(_LABEL.match, banner)]), "")


def _role(readout: Readout, caption: str) -> Role:
    name = " ".join(readout.labels) if readout.name is None else readout.name
    is_layout = any(map(_LAYOUT.fullmatch, [name, *readout.banner[:1]]))
    # A column headed Sample may also hold what the sample read.
    if is_layout or (_SAMPLE.fullmatch(name) and all(map(_could_count, readout.entries))):
        return Role.LAYOUT
    return Role.CALCULATED if _NOT_RAW.search(name or caption) else Role.RAW


def _could_count(entry: WellCell) -> bool:
    text = text_of(entry.raw)
    return not looks_numeric(text) or (text.isdecimal() and len(text) < 5 and int(text) <= max(SIZES))


def _curves(readouts: Sequence[Readout]) -> list[Curves]:
    """Readouts of one name are a curve for as long as their time goes up."""
    series: list[list[Readout]] = []
    latest: dict[tuple[str, str | None], list[Readout]] = {}
    for readout in readouts:
        if readout.time and readout.role is not Role.SUPERSEDED:
            moments = latest.get((readout.plate, readout.name))
            if not moments or not moments[-1].time or readout.time.value <= moments[-1].time.value:
                series.append(moments := [])
                latest[readout.plate, readout.name] = moments
            moments.append(readout)
    # A time whose cells cannot be read stays in its curve, to be refused there.
    series = [moments for moments in series if len(moments) > 1 and any(map(has_readings, moments))]
    curves = [Curves(moments, moments[0].role or Role.RAW) for moments in series]
    for moment in (moment for each in curves for moment in each.moments):
        moment.role = Role.MOMENT
    return curves


def _blanks_in(readouts: Sequence[Readout]) -> list[str]:
    """The wells that the sheet's layout calls blanks, unless it has layouts that disagree."""
    marked = {
        tuple(
            well_name(*place)
            for entry in readout.entries
            if _is_blank_well(entry.raw) and (place := parse_well(entry.well))
        )
        for readout in readouts
        if readout.time is None
    } - {()}
    return list(marked.pop()) if len(marked) == 1 else []


def _is_blank_well(raw: object) -> bool:
    return isinstance(raw, str) and _BLANK_WELL.fullmatch(raw) is not None
