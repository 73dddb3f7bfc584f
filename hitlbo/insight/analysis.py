"""The tables of one state of a campaign. The model is fitted once, when the first table needs it."""

from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from threading import RLock
from typing import Any, Concatenate, ParamSpec

import pandas as pd

from hitlbo import gp
from hitlbo.errors import HitlboError
from hitlbo.insight import effects, leaders, outlook, regret, trust, validation
from hitlbo.insight.fitted import Fitted
from hitlbo.insight.prospects import Prospects, prospects
from hitlbo.model import Evidence
from hitlbo.problem import Definition
from hitlbo.problem.runs import Run

P = ParamSpec("P")


def _computed(
    table: Callable[Concatenate["Analysis", P], pd.DataFrame],
) -> Callable[Concatenate["Analysis", P], pd.DataFrame]:
    """One table at a time, so that two threads never fit the same model twice."""

    @wraps(table)
    def compute(self: "Analysis", /, *args: P.args, **kwargs: P.kwargs) -> pd.DataFrame:
        with self._lock, gp.one_thread():
            return table(self, *args, **kwargs)

    return compute


class Analysis:
    def __init__(self, definition: Definition, runs: Sequence[Run]) -> None:
        self._definition, self._runs = definition, runs
        self._fitted = Fitted(Evidence(definition, runs))
        self._drawn: Prospects | None = None
        self._lock = RLock()

    @_computed
    def best(self) -> pd.DataFrame:
        return leaders.best(self._fitted)

    @_computed
    def predicted_best(self) -> pd.DataFrame:
        return leaders.predicted_best(self._fitted)

    @_computed
    def predict(self, rows: Sequence[Mapping[str, Any]], noise: bool = False) -> pd.DataFrame:
        fitted = self._fitted
        if not len(fitted.primary):
            raise HitlboError(
                f"There is no result from {self._definition.primary.name!r} to predict from. Tell one first."
            )
        rows = [fitted.evidence.contexts | {name: v for name, v in row.items() if v is not None} for row in rows]
        if not fitted.space.knows(rows):
            fitted = Fitted(Evidence(self._definition, self._runs, rows))
        return fitted.predictions(fitted.space.points(rows), noise)

    @_computed
    def progress(self) -> pd.DataFrame:
        return regret.progress(self._fitted, self._runs, self._prospects)

    @_computed
    def outlook(self, n: int = 4) -> pd.DataFrame:
        if len(self._fitted.primary) < outlook.FEWEST_RESULTS or not self._fitted.goals.count:
            return pd.DataFrame(columns=outlook.COLUMNS)
        return outlook.outlook(self._fitted, self._prospects(), n)

    @_computed
    def trust(self) -> pd.DataFrame:
        return trust.trust(self._fitted)

    @_computed
    def compare_sources(self) -> pd.DataFrame:
        return trust.compare_sources(self._fitted)

    @_computed
    def importance(self) -> pd.DataFrame:
        return effects.importance(self._fitted)

    @_computed
    def effects(self, parameters: str | Sequence[str]) -> pd.DataFrame:
        return effects.effects(self._fitted, [parameters] if isinstance(parameters, str) else parameters)

    @_computed
    def cross_validate(self) -> pd.DataFrame:
        return validation.cross_validate(self._fitted)

    @_computed
    def reliability(self) -> pd.DataFrame:
        return validation.reliability(self._fitted, self.cross_validate())

    def _prospects(self) -> Prospects:
        if self._drawn is None:
            self._drawn = prospects(self._fitted)
        return self._drawn
