"""EnVision's export, in which a small table above each block says what the block is."""

import re
from collections.abc import Sequence
from itertools import pairwise

from hitlbo.plates.reader.readouts import Readout, Role, Time, text_of
from hitlbo.sheets.read.grids.grid import Grid

_CAPTION = re.compile(r"(?:results for|calculated results:) (.*)", re.I)
_CLOCK = re.compile(r"(.*?) ?(\d\d?)[:.](\d\d)[:.](\d\d)(?: ?([ap])m)?", re.I)


def describe(readouts: Sequence[Readout], grid: Grid) -> None:
    """Give each block its name and plate. Repeats of one plate become the times of a curve."""
    tables = {
        values.number: {text_of(key).casefold(): text_of(values.at(at)) for at, key in enumerate(keys.cells)}
        for keys, values in pairwise(grid.lines)
        if len(keys.cells) > 3 and any(text_of(cell).casefold() == "repeat" for cell in keys.cells[:4])
    }
    tables = {
        number: facts for number, facts in tables.items() if {"plate", "barcode", "measurement date"} <= set(facts)
    }
    if not tables or not readouts:
        return
    # The table may also be exported at the end of its block.
    above, described = min(tables) < readouts[0].origin[0], []
    for readout in readouts:
        row = readout.origin[0]
        own = (
            max((n for n in tables if n < row), default=0) if above else min((n for n in tables if n > row), default=0)
        )
        if own and not readout.labels:
            _name(readout, tables[own])
            described.append((readout, tables[own]))
    if len({facts["repeat"] for _, facts in described}) > 1:
        _time(described)


def _name(readout: Readout, facts: dict[str, str]) -> None:
    caption = _CAPTION.fullmatch(readout.banner[0]) if readout.banner else None
    detector = " (second detector)" if facts.get("measinfo", "").casefold().startswith("de=2nd") else ""
    readout.name = caption[1] if caption else facts.get("formula") or facts.get("label", "") + detector
    readout.plate, readout.role = f"plate {facts['plate']}", Role.CALCULATED if "formula" in facts else Role.RAW


def _time(described: list[tuple[Readout, dict[str, str]]]) -> None:
    """Only the time of day is read, since dates come in any order. A new date is taken for the next day."""
    clocks = [_CLOCK.fullmatch(facts["measurement date"]) for _, facts in described]
    days = list(dict.fromkeys(clock[1] for clock in clocks if clock))
    starts: dict[tuple[str, str | None], float] = {}
    for (readout, facts), clock in zip(described, clocks, strict=True):
        if clock and all(clocks):
            hour = int(clock[2]) % 12 + 12 * (clock[5].lower() == "p") if clock[5] else int(clock[2])
            minutes = 1440 * days.index(clock[1]) + 60 * hour + int(clock[3]) + int(clock[4]) / 60
            readout.time = Time(minutes - starts.setdefault((readout.plate, readout.name), minutes))
        elif facts["repeat"].isdecimal():
            readout.time = Time(float(facts["repeat"]), is_minutes=False)
