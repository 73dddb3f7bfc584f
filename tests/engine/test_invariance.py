"""The same results give the same answers in another unit, in another order, and with the parameters reordered."""

import numpy as np
import pandas as pd
import pytest

import hitlbo as h
from benchmarks.audit.labs import RandomLab

pytestmark = pytest.mark.filterwarnings("ignore::hitlbo.HitlboWarning")


def answers(lab, runs, factor=1.0, order=1):
    """The numbers, in the first unit, and the words."""
    declared = lab.optimizer()
    parameters = [item for item in declared.parameters if item.name in lab.names][::order]
    opt = h.Optimizer(parameters, [h.Objective("y1", declared.objectives[0].goal)], seed=0)
    opt.tell(runs.assign(y1=factor * runs["y1"]))
    importance, outlook = opt.importance().sort_values("parameter"), opt.outlook(8)
    tables = [
        opt.predict(lab.runs(lab.sample[:20]), noise=True),
        opt.best()[["y1", "y1_mean", "y1_low", "y1_high"]],
        opt.progress()[["regret", "regret_low", "regret_high"]].tail(1),
        outlook[["best", "gain", "gain_high"]],
        importance[["effect", "effect_low", "effect_high"]],
        opt.suspects()[["value"]].sort_values("value"),
    ]
    words = [*importance["verdict"], *importance["trend"], outlook["verdict"].iloc[0].split(":")[0].split(" run")[0]]
    return np.concatenate([table.to_numpy().ravel() for table in tables]) / factor, words


@pytest.mark.parametrize("seed", range(9))
def test_no_answer_hangs_on_the_unit_or_on_an_order(seed):
    lab = RandomLab(seed)
    points = lab.random_points(10 + 2 * seed)
    runs = lab.runs(points).assign(y1=lab.accidents(lab.readings(lab.objectives[0], points))[0])
    numbers, words = answers(lab, runs)
    others = answers(lab, pd.DataFrame(runs).sort_values("y1"), factor=10.0 ** (3 * (seed % 3) - 4), order=-1)
    np.testing.assert_allclose(others[0], numbers, rtol=0.01, atol=0.005 * np.ptp(runs["y1"]))
    assert others[1] == words
