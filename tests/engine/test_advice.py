"""Answers that a chemist can act on. What is true only on average is checked on many seeds."""

import re

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import hitlbo as h
from hitlbo.report import render

pytestmark = pytest.mark.filterwarnings("ignore::hitlbo.HitlboWarning")

SQUARE = [h.Continuous("x", 0, 1), h.Continuous("y", 0, 1)]
YIELD = h.Objective("yield", "max", unit="%")


def scattered(count, seed=0, names="xy"):
    return pd.DataFrame(np.random.default_rng(seed).random((count, len(names))), columns=list(names))


def dome(runs):
    return 90 - 90 * (runs["x"] - 0.6) ** 2 - 70 * (runs["y"] - 0.4) ** 2


def told(runs, values, parameters=SQUARE, objectives=(YIELD,), seed=0):
    opt = h.Optimizer(parameters, objectives, seed=seed)
    opt.tell(runs.assign(**{"yield": values}))
    return opt


def verdict(opt, n=4):
    return opt.outlook(n)["verdict"].iloc[0]


def report(opt):
    return BeautifulSoup(render(opt), "html.parser").get_text(" ").replace("\N{NO-BREAK SPACE}", " ")


@pytest.mark.parametrize("error", ["", " ± 2"])
def test_eight_yields_far_apart_are_not_called_noise(error):
    parameters, verdicts = [h.Continuous(name, 0, 1) for name in "abcd"], []
    for seed in range(10):
        yields = np.random.default_rng(seed).permutation([1, 6, 14, 25, 33, 52, 60, 78])
        verdicts.append(verdict(told(scattered(8, seed, "abcd"), [f"{y}{error}" for y in yields], parameters)))
    assert not any("only noise" in one for one in verdicts)
    assert sum(one.startswith("Go on") for one in verdicts) >= 9


def test_noise_is_settled_by_the_repeats_that_are_advised():
    settled = []
    for seed in range(8):
        rng = np.random.default_rng([seed, 1])
        opt = told(scattered(24, seed), rng.normal(50, 3, 24))
        for _ in range(3):
            for run in re.findall(r"run (\d+)", verdict(opt)):
                opt.tell(opt.repeat(int(run), again=True).assign(**{"yield": rng.normal(50, 3)}))
        settled.append("only noise. Improve the assay, or widen the ranges" in verdict(opt))
    assert sum(settled) >= 6


def test_an_effect_is_given_in_the_results_own_unit_with_the_best_level():
    runs = scattered(30).assign(solvent=["DMF", "THF", "water"] * 10)
    costs = runs["solvent"].map({"DMF": 0, "THF": 24, "water": 10})
    opt = told(runs, dome(runs) - costs + 0 * runs["x"], [*SQUARE, h.Categorical("solvent", ["THF", "DMF", "water"])])
    effects = opt.importance().set_index("parameter")
    assert effects["effect"].tolist() == pytest.approx([32.4, 25.2, 24], abs=1.5)
    assert effects["trend"].tolist() == ["peaks", "peaks", "DMF"]
    assert re.search(r"About 24 points.{0,14}; DMF is best", report(opt))


def test_a_screen_names_the_factors_that_matter_with_their_direction():
    squares, names = {i * i % 19 for i in range(19)}, [f"x{i}" for i in range(15)]
    row = [1 if i in squares else -1 for i in range(19)]
    signs, right = np.array([np.roll(row, i) for i in range(19)] + [[-1] * 19])[:, :15], []
    for seed in range(5):
        yields = 50 + signs[:, [2, 6, 10]] @ [10, 7, -5] + np.random.default_rng(seed).normal(0, 1, 20)
        opt = told(pd.DataFrame(signs, columns=names), yields, [h.Continuous(name, -1, 1) for name in names], seed=seed)
        found = opt.importance().query("verdict == 'Matters.'")
        right.append(list(found["parameter"]) == ["x2", "x6", "x10"] and found["effect"].iloc[0] > 18)
    assert sum(right) >= 4


def test_the_effect_of_an_optional_parameter_is_that_where_it_is_used():
    parameters = [h.Categorical("salt", ["none", "LiCl"]), h.Continuous("x", 0, 1, only_if={"salt": "LiCl"}), SQUARE[1]]
    runs = scattered(18).assign(salt=["none", "LiCl", "LiCl"] * 6)
    runs["x"] = runs["x"].where(runs["salt"] == "LiCl")
    opt = told(runs, 80 - 5 * runs["y"] - (5 + 50 * runs["x"]).fillna(0), parameters)
    assert opt.best()["salt"].tolist() == ["none"]
    assert np.ptp(opt.effects("x")["yield_mean"]) == pytest.approx(50, abs=3)
    assert opt.importance().set_index("parameter").loc["x", "trend"] == "falls"


def test_a_best_that_still_climbs_at_the_end_of_a_range_is_named():
    runs = pd.concat([scattered(20), pd.DataFrame({"x": [1.0], "y": [0.4]})])
    outlook = told(runs, 30 + 50 * runs["x"] - 70 * (runs["y"] - 0.4) ** 2).outlook()
    assert outlook["at_edge"].tolist() == [["x"]]
    assert "end of the range of x" in outlook["verdict"].iloc[0]
    assert told(runs, dome(runs)).outlook()["at_edge"].tolist() == [[]]


def test_shifts_between_batches_are_given_and_said():
    runs = scattered(30).assign(batch=np.repeat(list("abc"), 10))
    opt = told(runs, dome(runs) - 20 + runs["batch"].map({"a": 0, "b": 3, "c": 18}))
    shifts = opt.shifts()
    assert shifts[["context", "value", "objective"]].to_numpy().tolist() == [["batch", b, "yield"] for b in "abc"]
    assert shifts["shift"].tolist() == pytest.approx([-7, -4, 11], abs=0.7)
    assert "in batch c, yield read about 11 percentage points above the average" in report(opt)
    assert told(scattered(30), dome(runs)).shifts().empty
    assert "Results shift" not in report(told(runs, dome(runs)))


def with_impurity(best_readings):
    runs = pd.concat([scattered(24), pd.DataFrame({"x": 0.6, "y": [0.4] * len(best_readings)})], ignore_index=True)
    impurity = [*(3.4 + 1.5 * runs["x"][:24] + np.random.default_rng(1).normal(0, 0.5, 24)), *best_readings]
    return told(runs.assign(impurity=impurity), dome(runs), objectives=[YIELD, h.Limit("impurity", upper=5)])


def test_a_best_run_whose_limit_was_not_measured_says_so():
    opt = with_impurity([None])
    assert opt.best()["id"].tolist() == [25]
    assert verdict(opt).startswith("Confirm run 25")
    assert "The impurity of run 25 has not been measured" in (text := report(opt))
    assert "best recipe tried within the limits" not in text
    assert "What moves impurity" in text


def test_a_replicate_that_broke_the_limit_is_named():
    assert "4.4 (average of 2; run 26 broke the limit)" in report(with_impurity([3.6, 5.2]))


def test_a_tie_in_one_objective_does_not_save_a_recipe_that_is_clearly_beaten_in_the_others():
    rows = {"a": (90.0, 8, 8, 8), "b": (90.02, 2, 3, 2), "c": (40, 9, 1, 1), "d": (20, 1, 1, 9.5)}
    objectives = [h.Objective(name, "max") for name in ("yield", "p", "q", "r")]
    opt = h.Optimizer([h.Categorical("base", list(rows))], objectives, seed=0)
    table = pd.DataFrame(rows, index=[item.name for item in objectives]).T.rename_axis("base").reset_index()
    opt.tell(pd.concat([table] * 2), replicate=True)
    assert opt.best()["base"].tolist() == ["a", "c", "d"]


def test_among_several_objectives_a_gain_is_one_on_that_objectives_best():
    lab = h.labs.reaction()
    opt = lab.optimizer(sources=None)
    for _ in range(4):
        opt.tell(lab.measure(opt.ask(4).drop(columns="source")))
    impurity = opt.outlook().set_index("objective").loc["impurity"]
    assert 0 <= impurity["gain"] <= impurity["gain_high"] <= impurity["best"]


def test_a_plate_spreads_out_while_much_is_left_to_learn():
    lab = h.labs.hartmann()
    opt = lab.optimizer(budget=None)
    opt.tell(lab.measure(opt.ask(32)))
    points = opt.ask(32)[[item.name for item in lab.parameters]].to_numpy()
    nearest = (np.abs(points[:, None] - points).max(axis=2) + np.eye(32)).min(axis=1)
    assert (nearest > 0.05).sum() >= 26


def test_fewer_recipes_are_advised_when_little_is_left_and_all_are_still_given():
    runs = pd.concat([scattered(40), pd.DataFrame({"x": [0.6], "y": [0.4]})])
    opt = told(runs, dome(runs))
    assert "4 recipes would bring about as much" in verdict(opt, 24)
    with pytest.warns(h.HitlboWarning, match="Little is left to learn.* 4 recipes"):
        assert len(opt.ask(24)) == 24


def test_a_plate_for_two_objectives_under_a_limit_covers_the_front():
    runs, objectives = scattered(30), [YIELD, h.Objective("waste", "min"), h.Limit("heat", upper=0.5)]
    opt = told(runs.assign(waste=runs["x"] ** 2, heat=runs["y"]), 50 * runs["x"] + 20 * runs["y"], SQUARE, objectives)
    plate = opt.ask(32)
    assert (plate["y"] < 0.53).all()
    assert plate["y"].median() > 0.4
    assert np.diff(np.sort([0, *plate["x"], 1])).max() < 0.2


def test_failures_in_one_solvent_do_not_ban_heat_in_another():
    parameters, bests = [h.Continuous("T", 20, 110), h.Categorical("solvent", ["DCM", "toluene"])], []
    for seed in range(2):
        opt = h.Optimizer(parameters, [YIELD], seed=seed)
        runs = pd.DataFrame({"T": [25, 35, 30, 50], "solvent": ["DCM", "DCM", "toluene", "toluene"]})
        opt.tell(runs.assign(**{"yield": 0.6 * runs["T"]}))
        opt.tell([{"T": heat, "solvent": "DCM", "status": "infeasible"} for heat in (60, 75)])
        for _ in range(14):
            run = opt.ask().iloc[0]
            if run["solvent"] == "DCM" and run["T"] > 40:
                opt.fail(run["id"], infeasible=True)
            else:
                opt.tell({"id": run["id"], "yield": 0.6 * run["T"]})
        bests.append(opt.best()["T"].iloc[0])
    assert min(bests) > 100


def test_a_run_that_was_fixed_throughout_is_not_credited_to_the_search():
    opt = h.Optimizer([h.Continuous("x", 0, 1)], [h.Objective("v", "max")], seed=0)
    opt.tell([{"x": x, "v": x} for x in (0, 0.3, 0.6, 0.9)])
    assert opt.ask(fixed={"x": 0.5})["why"].item() == "Every setting was fixed in the request."
