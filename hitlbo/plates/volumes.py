"""What to pipette: into each well, of each stock in all, and transfer by transfer."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import cycle
from typing import Any, NamedTuple

import pandas as pd

from hitlbo.errors import HitlboError, Message
from hitlbo.problem import Definition, Stocks
from hitlbo.problem.declarations.stocks import solutions_of, wells_of
from hitlbo.problem.names import listing
from hitlbo.problem.quantities import convert, is_convertible
from hitlbo.problem.runs import Run, calculated_for, place_columns
from hitlbo.problem.units import same_unit
from hitlbo.problem.values import is_number, scalar, within
from hitlbo.sheets import parse_well

USUAL_EXCESS = 0.1
_MOST_EXCESS = 2
# In µL: the lower end of the smallest common hand pipette, which takes up to 2 µL.
_LEAST_BY_HAND = 0.2


class Transfer(NamedTuple):
    source: str
    run: Run
    volume: float


def check_excess(excess: Any) -> float:
    if not is_number(scalar(excess)) or not 0 <= excess <= _MOST_EXCESS:
        statement = f"The excess must be a share from 0 to {_MOST_EXCESS}, such as 0.1 for 10%, not {excess!r:.40}."
        raise HitlboError(Message(statement, "bad-excess"))
    return float(excess)


def plate_title(batch: str | None, number: int | None) -> str:
    """A batch's name stands for its first plate. Instruments read a comma as the end of a name, so none is added."""
    return f"{batch}" if number in (None, 1) else f"{batch} part {number}"


def stocks_of(definition: Definition) -> Stocks:
    if definition.stocks is None:
        advice = "Add hitlbo.Stocks({...}, volume=...) to the constraints."
        raise HitlboError(Message("The campaign has no stocks, so there are no volumes.", "no-stocks", advice))
    return definition.stocks


def is_in_volumes(stocks: Stocks) -> bool:
    """False for a unit such as "parts"."""
    return same_unit(stocks.unit, "µL") or is_convertible(stocks.unit, "µL")


def tiny_volumes(volumes: Iterable[tuple[str, float]], stocks: Stocks) -> list[str]:
    """A warning about volumes that no hand can pipette, unless the stocks say how little can be dispensed."""
    if stocks.smallest or stocks.drop or not is_in_volumes(stocks):
        return []
    least = convert(_LEAST_BY_HAND, "µL", stocks.unit)
    tiny = sorted((volume, source) for source, volume in volumes if 0 < volume < least)
    if not tiny:
        return []
    statement = (
        f"Some volumes of {listing(dict.fromkeys(source for _, source in tiny))} are as small as {tiny[0][0]:.3g} "
        f"{stocks.unit}, which few pipettes can deliver. Dilute the stock, or declare the least that yours can."
    )
    return [Message(statement, "tiny-volumes", "That is smallest= in Stocks.")]


def well_volumes(runs: Sequence[Run], definition: Definition) -> pd.DataFrame:
    """A row for each run, plate by plate and well by well, with the volume of each source."""
    made = _volumes(runs, definition)
    well, plate = place_columns(definition)
    columns: dict[str, list[Any]] = {"id": [run.id for run, _ in made]}
    if any(run.well for run, _ in made):
        columns[plate] = [run.well and plate_title(run.batch, run.plate) for run, _ in made]
        columns[well] = [run.well for run, _ in made]
    for source, column in definition.volume_columns.items():
        columns[column] = [volumes[source] for _, volumes in made]
    return pd.DataFrame(columns)


def stock_totals(runs: Sequence[Run], definition: Definition, excess: float = USUAL_EXCESS) -> pd.DataFrame:
    """For each source, the volume that the runs take and how much to prepare, under headings for a person."""
    stocks, made, factor = stocks_of(definition), _volumes(runs, definition), 1 + check_excess(excess)
    strengths = strengths_of(definition)
    rows = []
    for source in definition.volume_columns:
        drawn = [volumes[source] for _, volumes in made if volumes[source] > 0]
        total, wells = sum(drawn), _draws_in_words(drawn, source, stocks)
        rows.append([source, strengths.get(source, ""), float(f"{total:.12g}"), float(f"{total * factor:.12g}"), wells])
    totals = [f"total ({stocks.unit})", f"with {excess * 100:g}% excess ({stocks.unit})"]
    frame = pd.DataFrame(rows, columns=["stock", "concentration", *totals, f"source wells ({stocks.unit} drawn)"])
    return frame if stocks.wells else frame.iloc[:, :-1]


def strengths_of(definition: Definition) -> dict[str, str]:
    """Each stock's concentration, with its unit."""
    units = {parameter.name: getattr(parameter, "unit", None) or "" for parameter in definition.parameters}
    solutions = solutions_of(stocks_of(definition))
    return {each.name: f"{each.concentration:.12g} {units[each.parameter]}".strip() for each in solutions}


def transfers(runs: Sequence[Run], definition: Definition) -> list[Transfer]:
    """Source by source. The top-up goes first, so that small drops land in liquid."""
    stocks, made = stocks_of(definition), _volumes(runs, definition)
    if loose := [run.id for run, _ in made if not run.well]:
        statement = f"A pick list needs a well for each run, and id {listing(loose)} has none."
        raise HitlboError(Message(statement, "no-wells", "Ask with plate=96, or choose the runs with ids=."))
    if overfull := [run.id for run, volumes in made if stocks.breach(run.conditions) or pd.isna(sum(volumes.values()))]:
        statement = f"Id {listing(overfull)} cannot be made from these stocks. Cancel it, or change the stocks."
        raise HitlboError(Message(statement, "overfilled"))
    order = sorted(definition.volume_columns, key=lambda source: source != stocks.top_up)
    listed = [
        Transfer(source, run, volumes[source]) for source in order for run, volumes in made if volumes[source] > 0
    ]
    if small := [each for each in listed if not within(each.volume, stocks.smallest, None)]:
        statement = (
            f"Id {listing(dict.fromkeys(each.run.id for each in small))} would take less than the least volume, "
            f"{stocks.smallest:g} {stocks.unit}, as in {small[0].volume:g} of {small[0].source}. "
            "Cancel it, or dilute the stock."
        )
        raise HitlboError(Message(statement, "under-smallest"))
    return listed


def source_wells(volumes: Sequence[float], source: str, stocks: Stocks) -> list[str]:
    """The well for each of a source's transfers: one after another until each is used up, or else in rotation."""
    wells, holds = wells_of(stocks, source), stocks.well_holds
    if holds is None:
        return [well for well, _ in zip(cycle(wells), volumes)]
    places, place, drawn = [], 0, 0.0
    for volume in volumes:
        if not within(volume, None, holds):
            statement = f"One transfer of {source} takes {volume:g} {stocks.unit}, and a source well holds {holds:g}."
            raise HitlboError(Message(f"{statement} Use larger wells.", "source-runs-dry"))
        place, drawn = (place, drawn + volume) if within(drawn + volume, None, holds) else (place + 1, volume)
        places.append(place)
    if place >= len(wells) and volumes:
        statement = (
            f"{source} needs {sum(volumes):.6g} {stocks.unit}, which takes {place + 1} source wells of {holds:g}, "
            f"and it has {len(wells)}. Give it more wells."
        )
        raise HitlboError(Message(statement, "source-runs-dry"))
    return [wells[place] for place in places]


def _draws_in_words(volumes: Sequence[float], source: str, stocks: Stocks) -> str:
    try:
        wells = source_wells(volumes, source, stocks)
    except HitlboError:
        return "too few wells"
    drawn: dict[str, float] = defaultdict(float)
    for well, volume in zip(wells, volumes, strict=False):
        drawn[well] += volume
    return ", ".join(f"{well} ({volume:.6g})" for well, volume in drawn.items())


def _volumes(runs: Sequence[Run], definition: Definition) -> list[tuple[Run, dict[str, float]]]:
    made = [run for run in runs if run.status != "cancelled" and (definition.blank_volumes or not run.blank)]
    plates = {name: rank for rank, name in enumerate(dict.fromkeys(run.plate_name for run in made))}
    made.sort(key=lambda run: (plates[run.plate_name], parse_well(run.well) or (0, 0)))
    calculated = [calculated_for(run, definition) for run in made]
    return [
        (run, {source: values[column] for source, column in definition.volume_columns.items()})
        for run, values in zip(made, calculated, strict=True)
    ]
