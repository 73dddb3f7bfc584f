"""Readings as a real lab gives them, simulated. Regret is still judged on the true values."""

import numpy as np
import pandas as pd

from hitlbo.labs import Lab

WAYS = ("duds", "days", "skew")
RUNS_A_DAY = 5
_DUD_SHARE = 1 / 7
# As a share of the attainable value.
_DAY_SD = 0.2
_DECADES = 4


def day_of(id: int) -> int:
    """The day, from 1, on which a run is done."""
    return (id - 1) // RUNS_A_DAY + 1


def spoilt(way: str, lab: Lab, runs: pd.DataFrame) -> pd.DataFrame:
    """The measured runs of a lab with one objective to maximise, as they would be typed in."""
    name, worst = lab.objectives[0].name, lab.references[0]
    if way == "duds":
        is_dud = [np.random.default_rng([lab.seed, 1, id]).random() < _DUD_SHARE for id in runs["id"]]
        return runs.assign(**{name: runs[name].mask(is_dud, worst)})
    if way == "days":
        shifts = [np.random.default_rng([lab.seed, 2, day]).normal(0, _DAY_SD) for day in runs["day"]]
        return runs.assign(**{name: runs[name] + lab.best * np.array(shifts)})
    return runs.assign(**{name: 10 ** (_DECADES * (runs[name] - worst) / lab.best)})
