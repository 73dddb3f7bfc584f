"""The transfers of a batch as a file: a plain one, or one in a liquid handler's own format."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from itertools import count, groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hitlbo.errors import HitlboError, Message
from hitlbo.plates.layout import check_size
from hitlbo.plates.volumes import Transfer, is_in_volumes, plate_title, source_wells, stocks_of, tiny_volumes, transfers
from hitlbo.problem import Definition, Stocks
from hitlbo.problem.declarations.stocks import is_whole, solutions_of, sources_of, wells_of
from hitlbo.problem.drops import MOST_MOVE
from hitlbo.problem.names import listing, resolve
from hitlbo.problem.quantities import convert
from hitlbo.problem.runs import Run
from hitlbo.problem.values import flag
from hitlbo.sheets import SIZES, parse_well, plain_csv

PLAIN = "plain"
_SOURCE_PLATE = "stocks"
# Tecan's limit for the label of a rack.
_LONGEST_NAME = 32
# In nL. The Echo 550 and 650 series eject drops of this size, and the 525 ten times that.
_ECHO_DROP = 2.5
# In µL, for the smallest pipettes of the OT-2 and the Flex.
_OPENTRONS_LEAST = 1
# The source is in slot 1, and the last slot is left for tips.
_OPENTRONS_SLOTS = range(2, 11)
_OPENTRONS_LABWARE = {
    size: f"corning_{size}_wellplate_{holds}_flat"
    for size, holds in {6: "16.8ml", 12: "6.9ml", 24: "3.4ml", 48: "1.6ml", 96: "360ul", 384: "112ul"}.items()
}


class PickList(NamedTuple):
    content: bytes
    warnings: list[str]


class _Step(NamedTuple):
    """A transfer as an instrument needs it."""

    source: str
    source_well: str
    plate: str
    plate_number: int
    """From 0, in the order in which the plates were asked for."""
    plate_size: int
    well: str
    microlitres: float


def handler_called(given: Any) -> str | None:
    """What the argument `pick_list` asks for."""
    if isinstance(given, str):
        return resolve(given.strip().casefold(), HANDLERS, "a liquid handler that hitlbo writes for")
    return PLAIN if flag(given, "Unless it names a liquid handler, pick_list=") else None


def suffix_for(handler: str) -> str:
    return ".gwl" if handler == "tecan" else ".csv"


def check_pick_list_name(path: Path, handler: str) -> None:
    if path.suffix.lower() not in (".csv", suffix_for(handler)):
        statement = f"A pick list is a plain text file. End its name in {suffix_for(handler)}."
        raise HitlboError(Message(statement, "cannot-write"))


def pick_list(runs: Sequence[Run], definition: Definition, handler: str = PLAIN) -> PickList:
    """With no runs, it still refuses a campaign that can have no such list."""
    stocks, listed = stocks_of(definition), transfers(runs, definition)
    content, warnings = (
        _plain(listed, stocks) if handler == PLAIN else HANDLERS[handler](_steps(listed, definition), stocks)
    )
    if not listed:
        warnings.append(Message("No run is waiting, so the pick list is empty.", "nothing-waiting"))
    return PickList(content, [*tiny_volumes(((each.source, each.volume) for each in listed), stocks), *warnings])


def _plain(listed: Sequence[Transfer], stocks: Stocks) -> PickList:
    unit = re.sub("[µμ]", "u", stocks.unit)  # Instruments' software often reads ASCII alone.
    names = _plate_names(listed, lambda title: " ".join(title.replace(",", " ").split()))
    rows = [[each.source, each.run.well, each.volume, unit, names[each.run.plate_name]] for each in listed]
    return PickList(_csv(["source", "destination_well", "volume", "unit", "destination_plate"], rows), [])


def _echo(steps: Sequence[_Step], stocks: Stocks) -> PickList:
    wanted = np.array([1000 * step.microlitres / _ECHO_DROP for step in steps])
    drops, warnings = np.rint(wanted), []
    if not is_whole(wanted).all():
        moves = np.abs(drops / wanted - 1)
        worst = steps[moves.argmax()]
        example = f"{1000 * worst.microlitres:.4g} nL of {worst.source} for {worst.well}"
        advice = f"Declare the drop, as in drop={convert(_ECHO_DROP, 'nL', stocks.unit):g} in Stocks."
        if moves.max() > MOST_MOVE:
            statement = f"An Echo's drops of {_ECHO_DROP} nL cannot give {example}. Dilute the stock."
            raise HitlboError(Message(statement, "echo-drops", advice))
        statement = (
            f"Volumes were rounded to an Echo's drops of {_ECHO_DROP} nL, by up to {100 * moves.max():.2g}% "
            f"({example}). The record keeps them as planned."
        )
        warnings = [Message(statement, "echo-drops", advice)]
    headings = ["Source Plate Name", "Source Well", "Destination Plate Name", "Destination Well", "Transfer Volume"]
    rows = [
        [_SOURCE_PLATE, step.source_well, step.plate, step.well, number * _ECHO_DROP]
        for step, number in zip(steps, drops, strict=True)
    ]
    return PickList(_csv(headings, rows), [*warnings])


def _opentrons(steps: Sequence[_Step], stocks: Stocks) -> PickList:
    """The table that the Cherrypicking protocol of the Opentrons library takes."""
    source_size, plates = _source_size(stocks), {step.plate for step in steps}
    if unknown := {source_size, *(step.plate_size for step in steps)} - _OPENTRONS_LABWARE.keys():
        raise HitlboError(Message(f"An Opentrons robot takes no plate of {unknown.pop()} wells.", "plate-size"))
    if len(plates) > len(_OPENTRONS_SLOTS):
        statement = (
            f"An Opentrons deck has room for {len(_OPENTRONS_SLOTS)} plates beside the stocks, not {len(plates)}."
        )
        raise HitlboError(Message(f"{statement} Write a list for some of them at a time.", "deck-full"))
    headings = ["Source Labware", "Source Slot", "Source Well", "Source Aspiration Height Above Bottom (in mm)"]
    headings += ["Dest Labware", "Dest Slot", "Dest Well", "Volume (in ul)"]
    rows = [
        [
            *(_OPENTRONS_LABWARE[source_size], 1, step.source_well, 1),
            *(_OPENTRONS_LABWARE[step.plate_size], _OPENTRONS_SLOTS[step.plate_number], step.well, step.microlitres),
        ]
        for step in steps
    ]
    warnings: list[str] = []
    if (least := min((step.microlitres for step in steps), default=_OPENTRONS_LEAST)) < _OPENTRONS_LEAST:
        statement = f"Opentrons pipettes take at least {_OPENTRONS_LEAST} µL, and this list goes down to {least:g}."
        warnings.append(Message(f"{statement} Dilute the stocks.", "tiny-volumes", "Or raise smallest= in Stocks."))
    return PickList(_csv(headings, rows), warnings)


def _tecan(steps: Sequence[_Step], stocks: Stocks) -> PickList:
    """A worklist for Freedom EVOware and FluentControl: aspirate, dispense, and wash or change the tip."""
    size, warnings = _source_size(stocks), []
    records = [f"C;Source rack {_SOURCE_PLATE}: {size} wells"]
    for step in steps:
        volume = np.format_float_positional(step.microlitres, precision=6, trim="-")
        # After the volume: liquid class, tip type, tip mask and forced rack type, all left to the script.
        records.append(f"A;{_SOURCE_PLATE};;;{_position(step.source_well, size)};;{volume};;;;")
        records.append(f"D;{step.plate};;;{_position(step.well, step.plate_size)};;{volume};;;;")
        records.append("W;")
    if stocks.source_plate is None and any(_place(step.source_well)[1] for step in steps):
        statement = f"A Tecan worklist numbers its wells, and the stocks were taken to be on a plate of {size}."
        warnings = [Message(statement, "source-plate", f"Confirm or change that with source_plate={size} in Stocks.")]
    return PickList("".join(f"{record}\r\n" for record in records).encode("ascii"), [*warnings])


HANDLERS: dict[str, Callable[[Sequence[_Step], Stocks], PickList]] = {
    "echo": _echo,
    "opentrons": _opentrons,
    "tecan": _tecan,
}


def _steps(listed: Sequence[Transfer], definition: Definition) -> list[_Step]:
    stocks = stocks_of(definition)
    if not is_in_volumes(stocks):
        statement = f"A liquid handler needs volumes, and the stocks are in {stocks.unit}. Give them in µL, nL or mL."
        raise HitlboError(Message(statement, "bad-stocks"))
    _check_wells(listed, definition, stocks)
    names, steps = _plate_names(listed, _in_ascii), []
    for source, group in groupby(listed, lambda each: each.source):
        own = list(group)
        wells = source_wells([each.volume for each in own], source, stocks)
        for (_, run, volume), well in zip(own, wells, strict=True):
            plate = names[run.plate_name], list(names).index(run.plate_name), run.plate_size or 0
            steps.append(_Step(source, well, *plate, run.well or "", convert(volume, stocks.unit, "µL")))
    return steps


def _check_wells(listed: Sequence[Transfer], definition: Definition, stocks: Stocks) -> None:
    """Every source needs one, but for the stock of a dropped level that none of these runs takes."""
    idle = {each.name for each in solutions_of(stocks)} - {dosing.solution.name for dosing in definition.dosings}
    idle -= {each.source for each in listed}
    if missing := [source for source in sources_of(stocks) if source not in idle and not wells_of(stocks, source)]:
        statement = f"A liquid handler needs the well of each source, and there is none for {listing(missing)}."
        raise HitlboError(Message(statement, "no-source-well", f'Add wells={{"{missing[0]}": "A1", ...}} to Stocks.'))
    _source_size(stocks)


def _source_size(stocks: Stocks) -> int:
    """As declared, or else the first of the usual plates that has all the wells."""
    wells = [well for source in stocks.wells or () for well in wells_of(stocks, source)]
    for size in (96, 384, 1536) if stocks.source_plate is None else [check_size(stocks.source_plate)]:
        if not (outside := [well for well in wells if not np.less(parse_well(well) or SIZES[size], SIZES[size]).all()]):
            return size
    raise HitlboError(Message(f"A source plate of {size} has no well {listing(outside)}.", "bad-stocks"))


def _place(well: str) -> tuple[int, int]:
    return parse_well(well) or (0, 0)


def _position(well: str, size: int) -> int:
    """Counted from 1, down the first column and then down the next."""
    row, column = _place(well)
    return column * SIZES[size][0] + row + 1


def _plate_names(listed: Sequence[Transfer], spelt: Callable[[str], str]) -> dict[str | None, str]:
    """Titles that become the same in an instrument's spelling are numbered."""
    names: dict[str | None, str] = {}
    for run in sorted({each.run.plate_name: each.run for each in listed}.values(), key=lambda run: run.id):
        name, taken = spelt(plate_title(run.batch, run.plate)), {_SOURCE_PLATE, *map(str.casefold, names.values())}
        variants = (name if n == 1 else f"{name[: _LONGEST_NAME - 4]}_{n}" for n in count(1))
        names[run.plate_name] = next(variant for variant in variants if variant.casefold() not in taken)
    return names


def _in_ascii(title: str) -> str:
    """Cut in the middle if need be, since plates of one batch differ at the end."""
    letters = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode()
    name = re.sub(r"[^\w.-]+", " ", letters).strip(" .-") or "plate"
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 11]}..{name[-9:]}"


def _csv(headings: list[str], rows: list[list[Any]]) -> bytes:
    return plain_csv(pd.DataFrame(rows, columns=headings))
