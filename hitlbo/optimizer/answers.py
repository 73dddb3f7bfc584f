"""The part of `Optimizer` that answers questions from the model."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from hitlbo import insight
from hitlbo.campaign import tables
from hitlbo.campaign.events import Event
from hitlbo.campaign.issuing import batch_size
from hitlbo.campaign.reading import read_conditions
from hitlbo.campaign.record import Record
from hitlbo.campaign.state import State
from hitlbo.errors import HitlboError
from hitlbo.model import Model
from hitlbo.optimizer.views import Views
from hitlbo.problem import values as check
from hitlbo.problem.names import resolve


class Answers(Views):
    """Every answer is a DataFrame in lab units. The model is fitted once for each state of the record."""

    def _attach(self, record: Record) -> None:
        self._record = record
        self._modelled: tuple[Event, Model] | None = None

    def _model_of(self, state: State) -> Model:
        """One model for each state of the record. It is fitted later, outside the record's lock."""
        if self._modelled is None or self._modelled[0] != state.events[-1]:
            previous = self._modelled[1] if self._modelled else None
            self._modelled = state.events[-1], Model(state.definition, state.in_order(), previous=previous)
        return self._modelled[1]

    @property
    def _model(self) -> Model:
        with self._record.reading() as state:
            return self._model_of(state)

    def best(self) -> pd.DataFrame:
        """The best measured primary run, or the Pareto front, by the model's mean and within the limits.

        It has the columns of `results`, with `<name>_mean` and `<name>_sd` beside the measured values.
        """
        means = insight.best(self._model)
        with self._record.reading() as state:
            means = means[means["id"].isin(list(state.runs))].reset_index(drop=True)
            best = tables.results([state.runs[id] for id in means["id"]], state.definition)
        for name in means.columns.drop("id")[::-1]:
            beside = name.rpartition("_")[0]
            best.insert(best.columns.get_loc(beside) + 1 if beside in best else best.shape[1], name, means[name])
        return best

    def predict(self, rows: Any, *, noise: bool = False) -> pd.DataFrame:
        """`<name>_mean` and `<name>_sd` on the primary source, for conditions in any form that `tell` takes.

        The standard deviation is that of the true value, or with `noise=True` that of one new measurement.
        """
        with self._record.reading() as state:
            conditions = read_conditions(rows, state)
        with_noise = check.flag(noise, "noise=")
        predicted = insight.predict(self._model, conditions, noise=with_noise)
        if isinstance(rows, pd.DataFrame) and len(rows) == len(predicted):
            predicted.index = rows.index
        return predicted

    def predicted_best(self) -> pd.DataFrame:
        """The recipe that the model expects to be best, or its Pareto front, whether it has been run or not."""
        return insight.predicted_best(self._model)

    def progress(self) -> pd.DataFrame:
        """Per result: the cumulative `cost`, the best value or Pareto volume `achieved`, and what is still to gain.

        That is `regret`, in the units of `achieved`, with a 90% interval from `regret_low` to `regret_high`.
        """
        return insight.progress(self._model)

    def outlook(self, n: int = 4) -> pd.DataFrame:
        """Go on or stop? The gain to expect in each objective from another `n` runs, and a verdict."""
        size = batch_size(n)
        return insight.outlook(self._model, size)

    def trust(self) -> pd.DataFrame:
        """Per cheap source and objective: its correlation with the primary, an interval, its cost and a verdict."""
        return insight.trust(self._model)

    def compare_sources(self) -> pd.DataFrame:
        """Each cheap reading beside the primary value at the same conditions, measured or else predicted."""
        return insight.compare_sources(self._model)

    def importance(self) -> pd.DataFrame:
        """What matters? Each parameter's share of the variation in each objective."""
        return insight.importance(self._model)

    def effects(self, parameters: str | Sequence[str]) -> pd.DataFrame:
        """The predicted objectives along one parameter, or over a grid of two, with the rest as in the best run."""
        typed = (parameters,) if isinstance(parameters, str) else check.items(parameters, "The parameters of effects")
        names = [resolve(name, self._definition.parameter, "a parameter") for name in typed]
        if len(names) not in (1, 2) or len(set(names)) < len(names):
            raise HitlboError(f"effects takes one parameter, or a list of two different ones. It was given {names}.")
        return insight.effects(self._model, names)

    def cross_validate(self) -> pd.DataFrame:
        """Each primary result beside what the model predicts for it from the others."""
        return insight.cross_validate(self._model)

    def reliability(self) -> pd.DataFrame:
        """Can the model be believed? Per objective: the share explained, how often its intervals hold, a verdict."""
        return insight.reliability(self._model)
