"""What a scientist judges and believes: grades by eye, and hunches."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtr

import hitlbo as h

pytestmark = pytest.mark.filterwarnings("ignore::hitlbo.HitlboWarning")

SQUARE = [h.Continuous("x", 0, 1), h.Continuous("y", 0, 1)]
CRYSTALS = h.Grade("crystals", ["no", "yes"])


def scattered(count, seed):
    return pd.DataFrame(np.random.default_rng(seed).random((count, 2)), columns=["x", "y"])


def told(runs, objectives, seed=0):
    opt = h.Optimizer(SQUARE, objectives, seed=seed)
    opt.tell(runs)
    return opt


def chance_of_crystals(runs):
    return ndtr(5 * (runs["x"] - 0.5))


def crystallised(count, seed):
    runs = scattered(count, seed)
    return runs, np.random.default_rng([seed, 1]).random(count) < chance_of_crystals(runs)


def dome(runs):
    return 90 - 90 * (runs["x"] - 0.8) ** 2 - 70 * (runs["y"] - 0.2) ** 2


def test_a_grades_mean_is_the_chance_of_the_top_level_and_no_miss_is_a_suspect():
    errors, elsewhere = [], scattered(50, 99)
    for seed in range(5):
        runs, passed = crystallised(50, seed)
        opt = told(runs.assign(crystals=np.where(passed, "yes", "no")), [CRYSTALS], seed)
        said = opt.predict(elsewhere)
        errors.append(np.abs(said["crystals_mean"] - chance_of_crystals(elsewhere)).mean())
        assert (said["crystals_low"] >= 0).all() and (said["crystals_high"] <= 1).all()
        assert opt.suspects().empty
        assert opt.best()["crystals"].tolist() == ["yes"]
    assert np.mean(errors) < 0.12


@pytest.mark.parametrize("goal", ["max", "min"])
def test_zeros_and_ones_are_modelled_as_a_grade_whichever_is_wanted(goal):
    runs, passed = crystallised(30, 0)
    named = told(runs.assign(crystals=np.where(passed, "yes", "no")), [CRYSTALS]).predict(runs)["crystals_mean"]
    numbered = told(runs.assign(n=1 * (passed == (goal == "max"))), [h.Objective("n", goal, valid=(0, 1))])
    ones = numbered.predict(runs)["n_mean"]
    assert np.abs((ones if goal == "max" else 1 - ones) - named).max() < 0.1


def test_the_middle_grade_shows_the_way_to_a_top_grade_that_was_never_seen():
    wins = 0
    for seed in range(5):
        runs = scattered(14, seed) * [0.7, 1]
        looks = np.where(runs["x"] > 0.4, "hazy", "precipitate")
        opt = told(runs.assign(look=looks), [h.Grade("look", ["precipitate", "hazy", "clear"])], seed)
        wins += opt.ask(2)["x"].min() > 0.6
    assert wins >= 4


def test_a_pass_or_fail_limit_is_approached_from_the_side_that_passes():
    results, reached = [h.Objective("oil", "max"), h.Grade("clear", ["no", "yes"], at_least="yes")], []
    for seed in range(3):
        opt = h.Optimizer(SQUARE, results, seed=seed)
        for _ in range(5):
            runs = opt.ask(4)
            opt.tell(runs.assign(oil=runs["x"], clear=np.where(runs["x"] < 0.3 + 0.4 * runs["y"], "yes", "no")))
        assert opt.best()["clear"].tolist() == ["yes"]
        reached.append(opt.best()["oil"].item() / 0.7)
    assert np.mean(reached) > 0.85


def test_a_belief_leads_the_first_run_and_forgetting_it_leaves_no_trace():
    parameters = [*SQUARE, h.Categorical("ligand", ["A", "B", "C", "D"])]
    opt, plain = (h.Optimizer(parameters, [h.Objective("impurity", "min")], seed=0) for _ in range(2))
    opt.believe({"x": (0.1, 0.3), "y": "more", "ligand": ["C"]}, name="hunch")
    first = opt.ask().iloc[0]
    assert (0.05 < first["x"] < 0.35, first["y"] > 0.7, first["ligand"]) == (True, True, "C")
    plain.believe({"x": "more"}, name="hunch")
    plain.forget("hunch")
    never = h.Optimizer(parameters, [h.Objective("impurity", "min")], seed=0)
    pd.testing.assert_frame_equal(plain.ask(3), never.ask(3))


@pytest.mark.parametrize(
    ("expected", "verdict"), [({"x": (0.6, 1), "y": "less"}, "Borne out"), ({"x": "less", "y": "more"}, "Misleading")]
)
def test_results_judge_a_belief_and_a_wrong_one_does_not_hide_the_best(expected, verdict):
    for seed in range(3):
        opt = h.Optimizer(SQUARE, [h.Objective("yield", "max")], seed=seed)
        opt.believe(expected)
        for _ in range(4):
            runs = opt.ask(3)
            opt.tell(runs.assign(**{"yield": dome(runs)}))
        assert opt.best()["yield"].item() > 87
        assert opt.trust()["verdict"].item().startswith(verdict)


@pytest.mark.parametrize(
    ("limit", "reading"),
    [(h.Limit("haze", upper=1), lambda x: 3 * (1 - x)), (h.Limit("haze", lower=2), lambda x: 3 * x)],
)
def test_where_no_goal_is_measured_a_belief_is_about_the_limits(limit, reading):
    opt = h.Optimizer(SQUARE, [h.Objective("oil", "max", known="y"), limit], seed=0)
    opt.believe({"x": "more"})
    runs = opt.ask(8)
    assert runs["x"].min() > 0.4
    runs = scattered(10, 0)
    opt.tell(runs.assign(haze=reading(runs["x"])))
    assert opt.trust()["verdict"].item().startswith("Borne out")
