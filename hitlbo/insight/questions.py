"""The tables of one state of a campaign. The model is fitted once, when the first table needs it."""

from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import Any, Concatenate, ParamSpec

import pandas as pd

from hitlbo import gp
from hitlbo.errors import HitlboError
from hitlbo.insight import influence, leaders, regret, sources, stopping, validation
from hitlbo.insight.prospects import Prospects, prospects
from hitlbo.model import Model

P = ParamSpec("P")


def _computed(table: Callable[Concatenate[Model, P], pd.DataFrame]) -> Callable[Concatenate[Model, P], pd.DataFrame]:
    """One table at a time, so that two threads never fit the same model twice."""

    @wraps(table)
    def compute(model: Model, /, *args: P.args, **kwargs: P.kwargs) -> pd.DataFrame:
        with model.lock, gp.one_thread():
            return table(model, *args, **kwargs)

    return compute


best, predicted_best = _computed(leaders.best), _computed(leaders.predicted_best)
trust, compare_sources = _computed(sources.trust), _computed(sources.compare_sources)
importance, effects = _computed(influence.importance), _computed(influence.effects)
cross_validate = _computed(validation.cross_validate)


@_computed
def predict(model: Model, rows: Sequence[Mapping[str, Any]], noise: bool = False) -> pd.DataFrame:
    if not len(model.primary):
        raise HitlboError(f"There is no result from {model.definition.primary.name!r} to predict from. Tell one first.")
    rows = [model.evidence.contexts | {name: v for name, v in row.items() if v is not None} for row in rows]
    if not model.space.knows(rows):
        model = Model(model.definition, model.runs, extra=rows)
    return model.predictions(model.space.points(rows), noise)


@_computed
def progress(model: Model) -> pd.DataFrame:
    return regret.progress(model, model.runs, lambda: _prospects(model))


@_computed
def outlook(model: Model, n: int = 4) -> pd.DataFrame:
    if len(model.primary) < stopping.FEWEST_RESULTS or not model.goals.count:
        return pd.DataFrame(columns=stopping.COLUMNS)
    return stopping.outlook(model, _prospects(model), n)


@_computed
def reliability(model: Model) -> pd.DataFrame:
    return validation.reliability(model, cross_validate(model))


def _prospects(model: Model) -> Prospects:
    if "prospects" not in model.remembered:
        model.remembered["prospects"] = prospects(model)
    return model.remembered["prospects"]
