"""The runs as DataFrames, in lab units."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from hitlbo.problem import Definition, Numeric, Parameter
from hitlbo.problem.names import PLANNED_SUFFIX
from hitlbo.problem.runs import Conditions, Reading, Run, calculated_for, place_columns, worked_out_for
from hitlbo.problem.values import same

Columns = dict[str, Any]


def to_do(
    runs: Sequence[Run], definition: Definition, *, with_batch: bool = False, among: Sequence[Run] = ()
) -> pd.DataFrame:
    """Runs to be done, with a blank column for each objective that is to be measured."""
    columns = _recipes_and_readings(runs, definition)
    return pd.DataFrame(
        _identity(runs, ["batch"] if with_batch else [])
        | _places(runs, among, definition)
        | {name: cells for name, cells in columns.items() if name not in definition.worked_out}
        | {"why": [run.why for run in runs]}
    ).pipe(_typed_if_empty, definition)


def results(runs: Sequence[Run], definition: Definition, *, among: Sequence[Run] = ()) -> pd.DataFrame:
    """Runs with all that is known of them."""
    return pd.DataFrame(
        _identity(runs, ["label", "batch"])
        | _places(runs, among, definition)
        | _recipes_and_readings(runs, definition)
        | {"status": [run.status for run in runs], "note": [run.note for run in runs]}
        | _plans(runs, definition)
    ).pipe(_typed_if_empty, definition)


def outcomes(runs: Sequence[Run], definition: Definition) -> pd.DataFrame:
    """Only what was set and what came of it, with each cell as it is."""
    idle = ["source", *definition.volume_columns.values()]
    return pd.DataFrame(_recipes_and_readings(runs, definition), dtype=object).drop(columns=idle)


def labels_of(conditions: Conditions, definition: Definition) -> dict[str, Any]:
    """The labels of the first candidate with these conditions. They are blank for a run that is no candidate."""
    if definition.table is None or not definition.labels:
        return {}
    row = definition.row_of(definition.recipe_of(conditions))
    return {label: row.get(label) for label in definition.labels}


def _identity(runs: Sequence[Run], fields: list[str]) -> Columns:
    ids = {"id": np.array([run.id for run in runs], dtype=np.int64)}
    return ids | {field: [getattr(run, field) for run in runs] for field in fields}


def _places(runs: Sequence[Run], among: Sequence[Run], definition: Definition) -> Columns:
    """The columns are those that any of `among` needs, so that they do not come and go as runs are answered."""
    plates = {run.plate for run in among or runs if run.well}
    well, plate = place_columns(definition)
    numbers = {plate: pd.array([run.plate for run in runs], dtype="Int64")} if plates - {1} else {}
    return numbers | ({well: [run.well for run in runs]} if plates else {})


def _recipes_and_readings(runs: Sequence[Run], definition: Definition) -> Columns:
    """Calculated values follow the conditions as run. Those of known objectives stand among the objectives."""
    rows = [calculated_for(run, definition) for run in runs]
    calculated = {name: np.array([row.get(name) for row in rows], dtype=float) for name in definition.calculated_units}
    known = {name: calculated.pop(name) for name in definition.known}
    sources = {"source": [run.source for run in runs]}
    return _conditions(runs, definition) | calculated | sources | _readings(runs, definition) | known


def _conditions(runs: Sequence[Run], definition: Definition) -> Columns:
    labels = [labels_of(run.conditions, definition) for run in runs]
    carried = {label: [row[label] for row in labels] for label in definition.labels}
    return carried | {name: _column(runs, parameter) for name, parameter in definition.parameter.items()}


def _column(runs: Sequence[Run], parameter: Parameter) -> Any:
    """A numeric setting stays numeric though it is blank in every run."""
    values = [run.conditions.get(parameter.name) for run in runs]
    is_all_blank = isinstance(parameter, Numeric) and all(value is None for value in values)
    return np.full(len(runs), np.nan) if is_all_blank else values


def _readings(runs: Sequence[Run], definition: Definition) -> Columns:
    worked_out = [worked_out_for(run, definition) for run in runs]
    columns: Columns = {}
    for name in definition.objective:
        readings = [run.readings.get(name) for run in runs]
        if name in definition.worked_out:
            columns[name] = np.array([row[name] for row in worked_out], dtype=float)
        elif name in definition.grades:
            columns[name] = pd.Series([reading and reading.level for reading in readings], dtype=object)
        else:
            columns |= _numbers(name, readings)
    return columns


def _numbers(name: str, readings: Sequence[Reading | None]) -> Columns:
    columns: Columns = {name: np.array([reading and reading.value for reading in readings], dtype=float)}
    if any(reading and reading.error is not None for reading in readings):
        columns[f"{name}_error"] = np.array([reading and reading.error for reading in readings], dtype=float)
    if any(reading and reading.bound for reading in readings):
        columns[f"{name}_bound"] = [reading and reading.bound for reading in readings]
    return columns


def _plans(runs: Sequence[Run], definition: Definition) -> Columns:
    """The planned values of each parameter at which some run was done off plan."""
    moved = [(run.conditions, run.planned) for run in runs if run.planned and run.planned != run.conditions]
    return {
        name + PLANNED_SUFFIX: [run.planned and run.planned.get(name) for run in runs]
        for name in definition.settings
        if any(not same(conditions.get(name), planned.get(name)) for conditions, planned in moved)
    }


def _typed_if_empty(frame: pd.DataFrame, definition: Definition) -> pd.DataFrame:
    """pandas takes an empty list for numbers, and text methods then fail on the column."""
    if len(frame):
        return frame
    numeric = {"id", *definition.objective, *definition.calculated_units} - definition.grades.keys()
    numeric |= {parameter.name for parameter in definition.parameters if isinstance(parameter, Numeric)}
    return frame.astype({name: object for name in frame.columns if name not in numeric})
