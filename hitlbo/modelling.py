"""The model of the record as it stands, and the questions that need both."""

from typing import Any

import pandas as pd

from hitlbo import insight
from hitlbo.errors import HitlboError
from hitlbo.model import Model
from hitlbo.problem import values as check
from hitlbo.problem.names import resolve
from hitlbo.record import tables
from hitlbo.record.record import Record
from hitlbo.record.state import State
from hitlbo.telling.reading import read_conditions


class Modelling:
    """Keeps one model for each state of the record. A model is fitted later, outside the record's lock."""

    def __init__(self, record: Record) -> None:
        self._record = record
        self._model: Model | None = None
        self._version: int | None = None

    def model_of(self, state: State) -> Model:
        if self._model is None or self._version != state.version:
            runs = [run for run in state.in_order() if not run.blank]
            self._model, self._version = Model(state.definition, runs, state.earlier, self._model), state.version
        return self._model

    @property
    def model(self) -> Model:
        with self._record.reading() as state:
            return self.model_of(state)

    def best(self) -> pd.DataFrame:
        """Each recipe's first run as `results` has it, with the estimates after the objective that they are of."""
        model = self.model
        estimates, by_id = insight.best(model), {run.id: run for run in model.runs}
        best = tables.results([by_id[id] for id in estimates["id"]], model.definition, among=model.runs)
        for name in estimates.columns.drop("id")[::-1]:
            position = list(best.columns).index(name.rpartition("_")[0]) + 1
            best.insert(position, name, estimates[name].to_numpy())
        return best

    def predict(self, rows: Any, noise: Any) -> pd.DataFrame:
        with self._record.reading() as state:
            model, conditions = self.model_of(state), read_conditions(rows, state)
        predicted = insight.predict(model, conditions, noise=check.flag(noise, "noise="))
        if isinstance(rows, pd.DataFrame) and len(rows) == len(predicted):
            predicted.index = rows.index
        return predicted

    def effects(self, parameters: Any) -> pd.DataFrame:
        model = self.model
        typed = (parameters,) if isinstance(parameters, str) else check.items(parameters, "The parameters of effects")
        names = [resolve(name, model.definition.parameter, "a parameter") for name in typed]
        if len(names) not in (1, 2) or len(set(names)) < len(names):
            raise HitlboError(f"effects takes one parameter, or a list of two different ones. It was given {names}.")
        return insight.effects(model, names)
