"""All that the results say, typed. The tables, the panels, the report and the command line read it here."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Concatenate, ParamSpec, TypeVar

from hitlbo.errors import HitlboError
from hitlbo.insight import (
    curves,
    effects,
    estimates,
    generality,
    leaders,
    recommending,
    regret,
    shifts,
    sources,
    stopping,
    validation,
    windows,
)
from hitlbo.model import FIT_FAILURES, Model, one_thread
from hitlbo.problem import Response

P = ParamSpec("P")
T = TypeVar("T")


def _answer(question: Callable[Concatenate[Model, P], T]) -> Callable[Concatenate["Summary", P], T]:
    """One question at a time, so that two threads never do the same work twice."""

    def ask(summary: "Summary", /, *args: P.args, **kwargs: P.kwargs) -> T:
        with summary.model.lock, one_thread():
            try:
                return question(summary.model, *args, **kwargs)
            except FIT_FAILURES as failure:
                raise HitlboError(f"The model could not be fitted ({failure}). Look for a mistyped value.") from failure

    return ask


def _kept(question: Callable[Concatenate[Model, P], T]) -> Callable[Concatenate["Summary", P], T]:
    """For an answer that several parts of a page need, and none changes."""

    def recall(model: Model, /, *args: P.args, **kwargs: P.kwargs) -> T:
        key: Any = (question, args, *kwargs.items())
        if key not in model.remembered:
            model.remembered[key] = question(model, *args, **kwargs)
        return model.remembered[key]

    return _answer(recall)


class Summary:
    """Of one state of the record. Nothing is worked out until it is asked for."""

    def __init__(self, model: Model) -> None:
        self.model = model

    def with_priorities(self, objectives: Sequence[Response]) -> "Summary":
        """As it would be with these weights, references and good values. Nothing is fitted again, or recorded."""
        model = self.model
        return Summary(Model(replace(model.definition, objectives=tuple(objectives)), model.runs, model.earlier, model))

    best = _kept(leaders.best)
    standings = _kept(leaders.standings)
    suspects = _kept(leaders.suspects)
    outlook = _kept(stopping.outlook)
    effects = _kept(effects.effects)
    recommend = _kept(recommending.recommend)
    window = _kept(windows.window)
    generality = _kept(generality.generality)
    shifts = _kept(shifts.shifts)
    trust = _kept(sources.trust)
    reliability = _kept(validation.reliability)

    # These give DataFrames: a row for each point of a chart.
    predict = _answer(estimates.predict)
    predicted_best = _answer(leaders.predicted_best)
    progress = _answer(regret.progress)
    curve = _answer(curves.curve)
    chance_map = _answer(windows.chance_map)
    compare_sources = _answer(sources.compare_sources)
    cross_validate = _answer(validation.cross_validate)
