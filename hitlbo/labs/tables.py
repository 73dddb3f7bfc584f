"""A table of past measurements, replayed as if it were the bench."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from hitlbo.errors import HitlboError
from hitlbo.labs.lab import Conditions, Instrument, Lab, setting_key
from hitlbo.labs.scoring import Floats, maximised, volume
from hitlbo.problem import Definition, Limit, Objective, Source, define
from hitlbo.problem.names import resolve
from hitlbo.problem.values import mapping, positive

Readings = Mapping[str, Mapping[str, str]]


def replay(
    table: pd.DataFrame,
    objectives: Sequence[Objective | Limit],
    *,
    sources: Sequence[Source] | None = None,
    readings: Readings | None = None,
    labels: Sequence[str] = (),
    budget: float = 30,
    seed: int = 0,
) -> Lab:
    """A lab in which only the rows of `table` can be run, and each gives what was once measured.

    Each objective is the column of its name. `readings={"screen": {"yield": "yield_screen"}}` names the columns of a
    cheap source. `labels` are carried along, and every other column is a parameter. Rows with equal parameters are
    replicates: a measurement draws one, and the truth is their mean. An objective without a `reference` is measured
    from its worst value. The budget is cut to what running every row would cost.
    """
    if not isinstance(table, pd.DataFrame):
        raise HitlboError(f"replay takes a DataFrame, such as pandas.read_csv gives, not {table!r:.80}.")
    readings = mapping({} if readings is None else readings, "readings=")
    readings = {source: mapping(columns, f"{source!r} in readings=") for source, columns in readings.items()}
    cheap_columns = [_column(table, name) for columns in readings.values() for name in columns.values()]
    declared = define(None, objectives, sources, candidates=table.drop(columns=cheap_columns), labels=labels)
    numbers = _numbers_by_source(table, declared, readings)
    recipes = table[[_column(table, name) for name in (*declared.settings, *declared.labels)]]
    replicates: dict[tuple[str, ...], list[int]] = {}
    for row, recipe in enumerate(recipes.itertuples(index=False)):
        replicates.setdefault(setting_key(recipe[: len(declared.settings)]), []).append(row)
    means = {key: numbers[declared.primary.name][rows].mean(axis=0) for key, rows in replicates.items()}
    references, best = _attainable(declared.objectives, np.array(list(means.values())))

    def key_of(conditions: Conditions) -> tuple[str, ...]:
        return setting_key([conditions[name] for name in declared.settings])

    def instrument(cells: Floats) -> Instrument:
        return lambda conditions, rng: cells[rng.choice(replicates[key_of(conditions)])]

    return Lab(
        name="replay",
        parameters=declared.parameters,
        objectives=_with_references(declared.objectives, references),
        sources=declared.sources,
        candidates=recipes.iloc[[rows[0] for rows in replicates.values()]].reset_index(drop=True),
        labels=declared.labels,
        truth=lambda conditions: means.get(key_of(conditions), np.full(len(declared.objectives), np.nan)),
        instruments={source: instrument(cells) for source, cells in numbers.items()},
        references=tuple(references.values()),
        best=best,
        budget=min(positive(budget, "The budget"), len(means) * declared.primary.cost),
        seed=seed,
    )


def _column(table: pd.DataFrame, name: str) -> str:
    headers = {str(header).strip(): header for header in table.columns}
    return headers[resolve(name, headers, "a column of the table")]


def _numbers_by_source(table: pd.DataFrame, declared: Definition, readings: Readings) -> dict[str, Floats]:
    """For each source, a row per row of the table and a column per objective, blank where it reports none."""
    wanted = {name: set(declared.measured_by(name)) for name in declared.source if name != declared.primary.name}
    if {source: set(columns) for source, columns in readings.items()} != wanted:
        layout = {source: dict.fromkeys(sorted(measured), "COLUMN") for source, measured in wanted.items()}
        raise HitlboError(f"readings= needs a column for each objective of each cheap source in sources=: {layout}.")
    blank = np.full(len(table), np.nan)
    return {
        source: np.column_stack([_numbers(table, columns[n]) if n in columns else blank for n in declared.objective])
        for source, columns in {declared.primary.name: {name: name for name in declared.objective}, **readings}.items()
    }


def _numbers(table: pd.DataFrame, name: str) -> Floats:
    cells = table[_column(table, name)]
    numbers = pd.to_numeric(cells, errors="coerce").to_numpy(float, na_value=np.nan)
    if not np.isfinite(numbers).all():
        row = int(np.isfinite(numbers).argmin())
        raise HitlboError(
            f"Row {row + 1}, column {name!r}: {str(cells.iloc[row])!r} is not a number. Correct it or drop the row."
        )
    return numbers


def _attainable(objectives: Sequence[Objective | Limit], means: Floats) -> tuple[dict[str, float], float]:
    """The reference of each optimised objective, and the volume of the whole table above them."""
    references = {}
    for objective, column in zip(objectives, means.T, strict=True):
        if isinstance(objective, Objective):
            worst = float(column[np.argmin(maximised(objective, column))])
            references[objective.name] = worst if objective.reference is None else objective.reference
    best = volume(objectives, list(references.values()), means)
    if not best:
        raise HitlboError(
            f"No row meets the limits and beats the references {references}, so there is nothing to find. "
            "Loosen them, or replay a table whose results differ."
        )
    return references, best


def _with_references(
    objectives: Sequence[Objective | Limit], references: dict[str, float]
) -> tuple[Objective | Limit, ...]:
    """A Pareto volume means nothing without its references, so the campaign is told them. A lone best needs none."""
    return tuple(
        replace(item, reference=references[item.name]) if isinstance(item, Objective) and len(references) > 1 else item
        for item in objectives
    )
