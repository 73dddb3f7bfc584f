"""The model's predictions as columns."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from hitlbo.arrays import Floats
from hitlbo.errors import HitlboError, Message
from hitlbo.model import Estimate, Model


def predict(model: Model, rows: Sequence[Mapping[str, Any]], noise: bool = False) -> pd.DataFrame:
    if not len(model.evidence.primary):
        statement = f"There is no result from {model.definition.primary.name!r} to predict from."
        raise HitlboError(Message(statement, "no-results", "Tell one first."))
    contexts = model.evidence.contexts
    rows = [{**row, **{name: now for name, now in contexts.items() if row.get(name) is None}} for row in rows]
    model = model.including(rows)
    return estimates(model, model.predict(model.space.points(rows), noise=noise))


def estimates(model: Model, estimate: Estimate) -> pd.DataFrame:
    """`<name>_mean`, `_sd`, `_low` and `_high` for each objective; blank for one with no primary result."""
    output = {item.name: index for index, item in enumerate(model.evidence.outputs)}
    columns = {
        f"{name}_{part}": table[:, output[name]]
        for name in model.definition.objective
        for part, table in zip(Estimate._fields, estimate, strict=True)
    }
    return pd.DataFrame({name: values for name, values in columns.items() if is_free(model, name)})


def is_free(model: Model, column: str) -> bool:
    """The campaign's own names always win."""
    definition = model.definition
    return column not in (*definition.parameter, *definition.objective, *definition.labels, *definition.formulas)


def recipes(model: Model, points: Floats) -> pd.DataFrame:
    """The conditions of each point, what follows from them, and its predictions."""
    definition = model.definition
    general = dict.fromkeys(item.name for item in definition.across) | model.evidence.pinned
    rows = [definition.blanked(model.space.conditions(point) | model.evidence.contexts) for point in points]
    calculated = [name for name in definition.calculated_units if name not in definition.known]
    table = pd.DataFrame(
        [row | definition.calculated(row) for row in rows], columns=[*definition.parameter, *calculated]
    )
    table = table.assign(**general)
    return pd.concat(
        [pd.DataFrame(model.space.labels(points)), table, estimates(model, model.predict_recipes(points))], axis=1
    )
