"""A table of past measurements, replayed as if it were the bench."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from hitlbo.errors import HitlboError
from hitlbo.labs.lab import Conditions, Instrument, Lab, setting_key
from hitlbo.labs.scoring import Floats, maximised, volume
from hitlbo.problem import Definition, Grade, Objective, Response, Source, define
from hitlbo.problem.declarations.grades import level_meant
from hitlbo.problem.names import resolve
from hitlbo.problem.values import mapping, positive

Readings = Mapping[str, Mapping[str, str]]


def replay(
    table: pd.DataFrame,
    objectives: Sequence[Response],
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
    primary, settings = numbers[declared.primary.name], recipes.to_numpy(object)[:, : len(declared.settings)]
    means = {key: _truth(primary[rows], settings[rows[0]], declared) for key, rows in replicates.items()}
    references, best = _attainable(declared, np.array(list(means.values())))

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
    own = {name: name for name in declared.objective if name not in declared.worked_out}
    return {
        source: np.column_stack(
            [_numbers(table, columns[n], declared.grades.get(n)) if n in columns else blank for n in declared.objective]
        )
        for source, columns in {declared.primary.name: own, **readings}.items()
    }


def _truth(replicates: Floats, settings: Sequence[object], declared: Definition) -> Floats:
    """The mean of each number, the share of runs that reach each grade, and what follows from those."""
    means = {
        item.name: float(np.mean(column >= item.wanted if isinstance(item, Grade) else column))
        for item, column in zip(declared.objectives, replicates.T, strict=True)
    }
    if declared.worked_out:
        conditions = dict(zip(declared.settings, settings, strict=True))
        means |= declared.work_out(conditions, {name: means[name] for name in declared.measured})
    return np.array(list(means.values()))


def _numbers(table: pd.DataFrame, name: str, grade: Grade | None) -> Floats:
    cells = table[_column(table, name)]
    if grade:
        levels = (level_meant(grade, cell) for cell in cells)
        numbers = np.array([np.nan if level is None else grade.levels.index(level) for level in levels])
    else:
        numbers = pd.to_numeric(cells, errors="coerce").to_numpy(float, na_value=np.nan)
    if not np.isfinite(numbers).all():
        row, kind = int(np.isfinite(numbers).argmin()), "one of its levels" if grade else "a number"
        raise HitlboError(
            f"Row {row + 1}, column {name!r}: {str(cells.iloc[row])!r} is not {kind}. Correct it or drop the row."
        )
    return numbers


def _attainable(declared: Definition, means: Floats) -> tuple[dict[str, float], float]:
    """The reference of each optimised objective, and the volume of the whole table above them."""
    references, columns = {}, dict(zip(declared.objective, means.T, strict=True))
    for goal in declared.goals:
        worst = float(columns[goal.name][np.nanargmin(maximised(goal, columns[goal.name]))])
        references[goal.name] = worst if goal.reference is None else goal.reference
    best = volume(declared.objectives, list(references.values()), means)
    if not best:
        raise HitlboError(
            f"No row meets the limits and beats the references {references}, so there is nothing to find. "
            "Loosen them, or replay a table whose results differ."
        )
    return references, best


def _with_references(objectives: Sequence[Response], references: dict[str, float]) -> tuple[Response, ...]:
    """A Pareto volume means nothing without its references, so the campaign is told them. A lone best needs none."""
    return tuple(
        replace(item, reference=references[item.name]) if isinstance(item, Objective) and len(references) > 1 else item
        for item in objectives
    )
