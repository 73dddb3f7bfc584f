"""What to pipette: into each well, of each stock in all, and transfer by transfer."""

import re
from collections.abc import Sequence
from typing import Any

import pandas as pd

from hitlbo.errors import HitlboError, Message
from hitlbo.problem import Definition, Stocks
from hitlbo.problem.names import listing
from hitlbo.problem.runs import Run, place_columns
from hitlbo.problem.values import is_number, scalar
from hitlbo.sheets import parse_well

USUAL_EXCESS = 0.1
_MOST_EXCESS = 2


def check_excess(excess: Any) -> float:
    if not is_number(scalar(excess)) or not 0 <= excess <= _MOST_EXCESS:
        statement = f"The excess must be a share from 0 to {_MOST_EXCESS}, such as 0.1 for 10%, not {excess!r:.40}."
        raise HitlboError(Message(statement, "bad-excess"))
    return float(excess)


def plate_title(run: Run) -> str:
    """A batch's name stands for its first plate."""
    return f"{run.batch}" if run.plate in (None, 1) else f"{run.batch}, plate {run.plate}"


def well_volumes(runs: Sequence[Run], definition: Definition) -> pd.DataFrame:
    """A row for each run, plate by plate and well by well, with the volume of each stock."""
    made = _volumes(runs, definition)
    well, plate = place_columns(definition)
    columns: dict[str, list[Any]] = {"id": [run.id for run, _ in made]}
    if any(run.well for run, _ in made):
        columns |= {plate: [run.well and plate_title(run) for run, _ in made], well: [run.well for run, _ in made]}
    for stock, column in definition.volume_columns.items():
        columns[column] = [volumes[stock] for _, volumes in made]
    return pd.DataFrame(columns)


def stock_totals(runs: Sequence[Run], definition: Definition, excess: float = USUAL_EXCESS) -> pd.DataFrame:
    """For each stock and the top-up, the `volume` that the runs take, and how much `to_prepare` with the excess."""
    stocks, made, factor = _stocks(definition), _volumes(runs, definition), 1 + check_excess(excess)
    rows = []
    for name in definition.volume_columns:
        total = sum(volumes[name] for _, volumes in made)
        unit = getattr(definition.parameter[name], "unit", None) if name in stocks.concentrations else None
        strength = f"{stocks.concentrations[name]:.12g} {unit or ''}".strip() if name in stocks.concentrations else ""
        rows.append([name, strength, float(f"{total:.12g}"), float(f"{total * factor:.12g}"), stocks.unit])
    return pd.DataFrame(rows, columns=["stock", "concentration", "volume", "to_prepare", "unit"])


def pick_list(runs: Sequence[Run], definition: Definition) -> pd.DataFrame:
    """A row for each transfer, stock by stock. The top-up goes first, so that small drops land in liquid."""
    stocks, made = _stocks(definition), _volumes(runs, definition)
    if loose := [run.id for run, _ in made if not run.well]:
        statement = f"A pick list needs a well for each run, and id {listing(loose)} has none."
        raise HitlboError(Message(statement, "no-wells", "Ask with plate=96, or choose the runs with ids=."))
    if overfull := [run.id for run, volumes in made if stocks.breach(run.conditions) or pd.isna(sum(volumes.values()))]:
        statement = f"Id {listing(overfull)} cannot be made from these stocks. Cancel it, or change the stocks."
        raise HitlboError(Message(statement, "overfilled"))
    unit = re.sub("[µμ]", "u", stocks.unit)  # Instruments' software often reads ASCII alone.
    rows = [
        [name, run.well, volumes[name], unit, plate_title(run)]
        for name in sorted(definition.volume_columns, key=lambda name: name != stocks.top_up)
        for run, volumes in made
        if volumes[name] > 0
    ]
    return pd.DataFrame(rows, columns=["source", "destination_well", "volume", "unit", "destination_plate"])


def _stocks(definition: Definition) -> Stocks:
    if definition.stocks is None:
        advice = "Add hitlbo.Stocks({...}, volume=...) to the constraints."
        raise HitlboError(Message("The campaign has no stocks, so there are no volumes.", "no-stocks", advice))
    return definition.stocks


def _volumes(runs: Sequence[Run], definition: Definition) -> list[tuple[Run, dict[str, float]]]:
    """A blank has no recipe: what goes into it is the lab's choice."""
    made = [run for run in runs if not run.blank and run.status != "cancelled"]
    plates = {name: rank for rank, name in enumerate(dict.fromkeys(run.plate_name for run in made))}
    made.sort(key=lambda run: (plates[run.plate_name], parse_well(run.well) or (0, 0)))
    calculated = [definition.calculated(run.conditions) for run in made]
    return [
        (run, {name: values[column] for name, column in definition.volume_columns.items()})
        for run, values in zip(made, calculated, strict=True)
    ]
