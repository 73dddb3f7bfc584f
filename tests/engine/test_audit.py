"""A small part of the audit. Its bounds are the targets, less about three standard errors of so few labs."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.audit.campaign import audit
from benchmarks.audit.labs import RandomLab
from benchmarks.audit.marks import interval
from benchmarks.audit.summary import figure, summarise

pytestmark = pytest.mark.filterwarnings("ignore::hitlbo.HitlboWarning")

BOUNDS = [
    ("The best recipe's range", "true", 0.72, 1),
    ("The best recipe's range", "score", 0, 0.8),
    ("The regret's band", "true", 0.7, 1),
    ("The band is narrower than the spread", "made", 0.75, 1),
    ("Why: the range", "true", 0.78, 0.98),
    ("Matters", "true", 0.85, 1),
    ("A parameter has a verdict", "made", 0.4, 1),
    ("Strong effects are called noise", "made", 0, 0.1),
    ("An honest reading is a suspect", "made", 0, 0.1),
    ("An honest value is questioned", "made", 0, 0.02),
]


def test_what_hitlbo_says_holds_on_random_labs():
    marks = pd.DataFrame([row for seed in range(500, 518) for row in audit(seed, checked_at=(8, 32))])
    figures = [(bound, figure(marks[marks["statement"] == bound[0]], bound[1])[0]) for bound in BOUNDS]
    assert [(bound, value) for bound, value in figures if not bound[2] <= value <= bound[3]] == []
    assert "By kind of lab" in summarise(marks)


def test_a_range_gains_nothing_by_being_wide_or_narrow():
    truths = np.random.default_rng(0).normal(size=2000)
    scores = [np.mean([interval("", -half, half, truth, 1).score for truth in truths]) for half in (1, 1.645, 2.5)]
    assert np.argmin(scores) == 1


@pytest.mark.parametrize("seed", range(9))
def test_no_point_of_a_lab_beats_what_it_calls_attainable(seed):
    lab = RandomLab(seed)
    points = lab.random_points(3000)
    points = points[lab.can_be_run(points) & (lab.limit(points) <= lab.upper if lab.limit else True)]
    assert lab.achieved(points) <= lab.attainable * 1.001
