"""What the results say, as tables in lab units. Each is a plain function of a `Model`."""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec

import pandas as pd

from hitlbo import gp
from hitlbo.errors import HitlboError
from hitlbo.insight import curves, estimates, leaders, regret, shares, sources, stopping, validation
from hitlbo.model import Model

P = ParamSpec("P")


def _guarded(table: Callable[Concatenate[Model, P], pd.DataFrame]) -> Callable[Concatenate[Model, P], pd.DataFrame]:
    """One table at a time, so that two threads never do the same work twice."""

    @wraps(table)
    def compute(model: Model, /, *args: P.args, **kwargs: P.kwargs) -> pd.DataFrame:
        with model.lock, gp.one_thread():
            try:
                return table(model, *args, **kwargs)
            except gp.FIT_FAILURES as failure:
                raise HitlboError(f"The model could not be fitted ({failure}). Look for a mistyped value.") from failure

    return compute


best, predicted_best = _guarded(leaders.best), _guarded(leaders.predicted_best)
standings, suspects = _guarded(leaders.standings), _guarded(leaders.suspects)
predict, progress, outlook = _guarded(estimates.predict), _guarded(regret.progress), _guarded(stopping.outlook)
trust, compare_sources = _guarded(sources.trust), _guarded(sources.compare_sources)
importance, effects = _guarded(shares.importance), _guarded(curves.effects)
cross_validate, reliability = _guarded(validation.cross_validate), _guarded(validation.reliability)
