"""The model of the record as it stands, and its answers as tables."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import pandas as pd

from hitlbo.errors import HitlboError, warn
from hitlbo.insight import Best, Range, Summary
from hitlbo.insight.estimates import is_free
from hitlbo.model import Model
from hitlbo.problem import values as check
from hitlbo.problem.names import resolve
from hitlbo.problem.runs import Conditions
from hitlbo.record import tables
from hitlbo.record.record import Record
from hitlbo.record.state import State
from hitlbo.telling.reading import read_conditions

# What only the page needs.
_NOT_COLUMNS = ("average_effect", "is_clear")


class Answering:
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
    def summary(self) -> Summary:
        with self._record.reading() as state:
            return Summary(self.model_of(state))

    def best(self, context: Any) -> pd.DataFrame:
        model = self.summary.model
        if context is not None:
            present = _context(context, model)
            model = model.including([present], present)
        return _recipes(model, Summary(model).best())

    def recommend(self, n: Any) -> pd.DataFrame:
        summary = self.summary
        if not summary.model.definition.goals:
            raise HitlboError("This campaign has only limits, so no recipe is better than another. Ask for its window.")
        ranked = summary.recommend(check.whole(n, "The number of recipes to recommend", least=1))
        frame = _recipes(summary.model, [one.recipe for one in ranked])
        for column in ("desirability", "chance_best", "why"):
            if is_free(summary.model, column):
                frame[column] = pd.Series([getattr(one, column) for one in ranked], dtype=None if ranked else float)
        return frame

    def window(self, chance: Any) -> pd.DataFrame:
        if not 0 < (chance := check.number(chance, "The chance of a window")) < 1:
            raise HitlboError(f"The chance of a window is above 0 and below 1, such as 0.9, not {chance:g}.")
        window = self.summary.window(chance)
        for warning in window.warnings:
            warn(warning)
        frame = table(window.ranges, Range)
        return frame.assign(setting=pd.Series([one.setting for one in window.ranges], dtype=object))

    def predict(self, rows: Any, noise: Any) -> pd.DataFrame:
        with self._record.reading() as state:
            summary, conditions = Summary(self.model_of(state)), read_conditions(rows, state)
        predicted = summary.predict(conditions, noise=check.flag(noise, "noise="))
        if isinstance(rows, pd.DataFrame) and len(rows) == len(predicted):
            predicted.index = rows.index
        return predicted

    def effects(self, parameters: Any) -> pd.DataFrame:
        summary = self.summary
        typed = (parameters,) if isinstance(parameters, str) else check.items(parameters, "The parameters of effects")
        names = [resolve(name, summary.model.definition.parameter, "a parameter") for name in typed]
        if len(names) not in (1, 2) or len(set(names)) < len(names):
            raise HitlboError(f"effects takes one parameter, or a list of two different ones. It was given {names}.")
        return summary.curve(names)


def table(rows: Sequence[NamedTuple], kind: Any) -> pd.DataFrame:
    """With the columns and types of that kind of row, even if there is none."""
    types = {name: own for name, own in kind.__annotations__.items() if own in (int, float, bool)}
    copied = [[list(cell) if isinstance(cell, list) else cell for cell in row] for row in rows]
    return pd.DataFrame(copied, columns=kind._fields).astype(types).drop(columns=list(_NOT_COLUMNS), errors="ignore")


def _context(given: Any, model: Model) -> Conditions:
    """With the names and levels spelt as declared, or as recorded."""
    definition, present = model.definition, {}
    names = [*model.evidence.contexts, *(item.name for item in definition.across)]
    for typed, value in check.mapping(given, "context=").items():
        name = resolve(typed, names, "a Context or an Across")
        seen = [run.conditions[name] for run in model.runs if run.conditions.get(name) is not None]
        levels = getattr(definition.parameter[name], "levels", None) or list(dict.fromkeys(seen))
        is_amount = name in model.evidence.contexts and all(map(check.is_number, [value, *seen]))
        present[name] = check.plain(value) if is_amount else resolve(check.plain(value), levels, f"a value of {name!r}")
    return present


def _recipes(model: Model, recipes: Sequence[Best]) -> pd.DataFrame:
    """Each recipe's first run as `results` has it, with the estimates after the result that they are of."""
    definition = model.definition
    frame = tables.results([recipe.run for recipe in recipes], definition, among=model.runs)
    has_replicates = any(len(recipe.replicates) > 1 for recipe in recipes)
    for name in definition.objective:
        parts: dict[str, list[float]] = {
            "mean": [recipe.likely[name].mean for recipe in recipes],
            "sd": [recipe.sd[name] for recipe in recipes],
            "low": [recipe.likely[name].low for recipe in recipes],
            "high": [recipe.likely[name].high for recipe in recipes],
        }
        if has_replicates and name in definition.measured_by(definition.primary.name):
            parts["average"] = [recipe.measured[name] for recipe in recipes]
            parts["count"] = [recipe.counts[name] for recipe in recipes]
        for part, values in reversed(parts.items()):
            if is_free(model, column := f"{name}_{part}"):
                frame.insert(
                    list(frame.columns).index(name) + 1, column, pd.Series(values, dtype=None if values else float)
                )
    return frame
