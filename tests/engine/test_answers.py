"""Answers on data as labs have it: old runs, lots, limits, bounds, replicates, duds, decades and noise."""

import re

import numpy as np
import pandas as pd
import pytest

import hitlbo as h

pytestmark = pytest.mark.filterwarnings("ignore::hitlbo.HitlboWarning")

SQUARE = [h.Continuous("x", 0, 1), h.Continuous("y", 0, 1)]
YIELD = [h.Objective("yield", "max")]


def scattered(count, seed=0, names="xy"):
    return pd.DataFrame(np.random.default_rng(seed).random((count, len(names))), columns=list(names))


def dome(runs):
    return 90 - 90 * (runs["x"] - 0.6) ** 2 - 70 * (runs["y"] - 0.4) ** 2


def noise(count, sd, seed=0):
    return np.random.default_rng([seed, 1]).normal(0, sd, count)


def told(runs, values, parameters=SQUARE, objectives=YIELD, **options):
    opt = h.Optimizer(parameters, objectives, seed=0, **options)
    opt.tell(runs.assign(**{objectives[0].name: values}))
    return opt


def verdict(opt):
    return opt.outlook(4)["verdict"].iloc[0]


def best_everywhere(opt, name="yield"):
    return [opt.best()[f"{name}_mean"].iloc[0], opt.outlook()["best"].iloc[0], opt.progress()["achieved"].iloc[-1]]


def test_why_gives_the_range_that_predict_does():
    opt = told(runs := scattered(8), dome(runs))
    asked = opt.ask(3)
    for why, (_, row) in zip(asked["why"], opt.predict(asked).iterrows(), strict=True):
        shown = map(float, re.search(r"Expect yield (\S+) \((\S+) to (\S+)\)", why).groups())
        assert list(shown) == pytest.approx(row[["yield_mean", "yield_low", "yield_high"]].tolist(), abs=0.51)


@pytest.mark.parametrize("old", [{"x": 0.6, "solvent": "DMF"}, {"x": 1.6, "solvent": "EtOH"}])
def test_an_old_run_that_cannot_be_repeated_is_not_the_best(old):
    parameters = [*SQUARE, h.Categorical("solvent", ["EtOH", "DMF"])]
    runs = scattered(20).assign(solvent="EtOH")
    opt = told(runs, dome(runs) - 30, parameters, constraints=[h.Forbidden({"solvent": "DMF"})])
    opt.tell(old | {"y": 0.4, "yield": 86})
    assert best_everywhere(opt) == pytest.approx([dome(runs).max() - 30] * 3, abs=1)


def test_a_run_between_steps_can_be_the_best():
    opt = told(pd.DataFrame({"x": [0, 0.5, 0.63, 1]}), [10, 70, 80, 30], [h.Continuous("x", 0, 1, step=0.5)])
    assert opt.best()["x"].tolist() == [0.63]


def test_the_best_recipe_of_an_old_lot_is_given_as_it_would_be_now_and_is_to_be_confirmed():
    runs = scattered(30).assign(lot="A")
    poor = runs[dome(runs) < 72].assign(lot="B")
    opt = told(pd.concat([runs, poor]), [*dome(runs), *(dome(poor) - 40)], [*SQUARE, h.Context("lot")])
    assert opt.best()["id"].tolist() == [dome(runs).argmax() + 1]
    assert best_everywhere(opt) == pytest.approx([dome(runs).max() - 40] * 3, abs=3)
    assert verdict(opt).startswith(f"Confirm run {dome(runs).argmax() + 1} with lot B")
    opt.tell(opt.best()[["x", "y"]].assign(lot="B", **{"yield": dome(runs).max() - 40}))
    assert not verdict(opt).startswith("Confirm")


def test_runs_that_break_a_limit_are_not_the_best():
    runs = scattered(20)
    objectives = [*YIELD, h.Limit("impurity", upper=0.5)]
    opt = told(runs.assign(impurity=runs["x"]), 100 * runs["x"], objectives=objectives)
    assert best_everywhere(opt) == pytest.approx([100 * runs["x"][runs["x"] <= 0.5].max()] * 3, abs=0.5)
    assert opt.standings()["within_limits"].tolist() == (runs["x"] <= 0.5).tolist()
    opt.revise(objectives=[*YIELD, h.Limit("impurity", upper=0.001)])
    assert opt.best().empty
    assert opt.outlook()["best"].isna().all()
    assert opt.progress()["achieved"].isna().all()
    assert "no run meets the limit on impurity" in verdict(opt)


def test_a_reading_that_is_only_worse_than_is_not_the_best():
    opt = told(scattered(6), ["12", ">2", "8.5", "15", "11", "19"], objectives=[h.Objective("impurity", "min")])
    assert opt.best()["id"].tolist() == [3]
    assert best_everywhere(opt, "impurity") == pytest.approx([8.5] * 3, abs=1.5)


def test_a_recipe_in_replicates_is_one_row_with_its_average():
    readings = {0.1: [50, 88, 45, 55, 52, 40], 0.5: [76, 78, 85, 74, 83, 84], 0.9: [10, 25, 15, 20, 12, 30]}
    runs = pd.DataFrame({"x": np.repeat(list(readings), 6), "y": 0.5})
    opt = told(runs, np.ravel(list(readings.values())))
    assert opt.best()[["id", "yield", "yield_average", "yield_count"]].to_numpy().tolist() == [[7, 76, 80, 6]]
    assert best_everywhere(opt) == pytest.approx([80] * 3, abs=3)


def test_results_over_decades_are_modelled_on_a_log_scale():
    ranges, holds = [], []
    for seed in range(12):
        runs = scattered(20, seed)
        truth = 10 ** (7 * ((runs["x"] - 0.3) ** 2 + (runs["y"] - 0.3) ** 2))
        opt = told(runs, truth * 10 ** noise(20, 0.1, seed), objectives=[h.Objective("IC50", "min")])
        best = opt.best().iloc[0]
        ranges.append(best[["IC50_low", "IC50_high"]] / truth.min())
        holds.append(best["IC50_low"] < truth[best["id"] - 1] < best["IC50_high"] and opt.suspects().empty)
    assert 0.3 < np.median(ranges, axis=0)[0] < np.median(ranges, axis=0)[1] < 4
    assert sum(holds) >= 9


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("accident", [lambda value: 10 * value, lambda value: 0], ids=["times ten", "dud"])
def test_one_accident_is_set_aside_until_a_repeat_confirms_it(accident, seed):
    runs = scattered(24, seed)
    values = dome(runs) + noise(24, 1, seed)
    row = values.sort_values().index[15]
    values[row] = accident(values[row])
    opt = told(runs, values)
    assert opt.suspects()[["id", "value"]].to_numpy().tolist() == [[row + 1, values[row]]]
    assert opt.suspects()["expected"].iloc[0] == pytest.approx(dome(runs)[row], abs=4)
    assert dome(opt.best()).iloc[0] > dome(runs).max() - 2
    opt.tell(runs.loc[[row]].assign(**{"yield": values[row] + 1}))
    assert not opt.suspects()["id"].isin([row + 1, 25]).any()


@pytest.mark.parametrize("background", [0, 1])
def test_one_hit_among_zeros_is_believed(background):
    believed = []
    for seed in range(20):
        values = np.abs(noise(20, background, seed))
        values[7] = 45
        opt = told(scattered(20, seed), values)
        is_noise = opt.reliability()["verdict"].str.contains("only noise").any()
        believed.append(opt.suspects().empty and opt.best()["id"].tolist() == [8] and not is_noise)
    assert sum(believed) >= 18


def test_numbered_plates_shift_their_results_and_are_no_trend():
    runs = scattered(36).assign(plate=np.repeat([1, 2, 3], 12))
    opt = told(runs, dome(runs) + 10 * runs["plate"], [*SQUARE, h.Context("plate")])
    on_plate = opt.predict(pd.DataFrame({"x": 0.6, "y": 0.4, "plate": [1, 2, 3, 4, 9]}))
    assert on_plate["yield_mean"][:3].tolist() == pytest.approx([100, 110, 120], abs=1)
    assert on_plate["yield_mean"][3] == pytest.approx(on_plate["yield_mean"][4])
    assert 100 < on_plate["yield_mean"][3] < 120
    assert on_plate["yield_sd"][3] > 5


def test_named_batches_may_shift_with_nothing_declared():
    opt = h.Optimizer(SQUARE, YIELD, seed=0)
    for day, shift in enumerate([0, 25, -20, 10]):
        runs = opt.ask(8, batch=f"day {day}")
        opt.tell(runs.assign(**{"yield": dome(runs) + shift}))
    assert dome(opt.predicted_best()).iloc[0] > 89


def test_a_context_that_never_changes_changes_no_suggestion():
    runs = scattered(10)
    plain, with_lot = told(runs, dome(runs)), told(runs.assign(lot="A"), dome(runs), [*SQUARE, h.Context("lot")])
    pd.testing.assert_frame_equal(plain.ask(3)[["x", "y"]], with_lot.ask(3)[["x", "y"]])


@pytest.mark.parametrize("replicates", [1, 3])
def test_pure_noise_is_called_noise(replicates):
    parameters, called, promised = [h.Continuous(name, 0, 1) for name in "abcd"], [], []
    for seed in range(12 // replicates):
        runs = pd.concat([scattered(20, seed, "abcd")] * replicates)
        opt = told(runs, 50 + noise(len(runs), 5, seed), parameters)
        called.append("nothing seems to matter" in verdict(opt) and not opt.importance()["importance"].any())
        promised.append("clear gain" in verdict(opt) or opt.reliability()["believable"].iloc[0])
    assert np.mean(called) >= (0.5 if replicates == 1 else 0.75)
    assert np.mean(promised) <= 0.25


def test_replicates_do_not_give_each_other_away():
    runs = pd.concat([scattered(12)] * 3)
    readings = (50 + np.tile(noise(12, 10, seed), 3) + noise(36, 0.5, seed + 10) for seed in range(8))
    assert np.mean([told(runs, values).reliability()["explained"].iloc[0] for values in readings]) < 0.15


def test_little_is_left_once_the_optimum_has_been_run_twice():
    runs = pd.concat([scattered(14), pd.DataFrame({"x": [0.6, 0.6], "y": 0.4})])
    assert not verdict(told(runs, dome(runs) + noise(16, 1.5))).startswith("Go on")


def test_twenty_zeros_mean_that_nothing_has_worked_yet():
    parameters = [h.Continuous(name, 0, 1) for name in "abcd"]
    opt = told(scattered(20, names="abcd"), 0, parameters, [h.Objective("yield", "max", unit="%")])
    assert verdict(opt).startswith("Go on: nothing has worked yet")
    assert opt.predict(scattered(20, 1, "abcd"))["yield_high"].median() > 10


def test_no_gain_or_range_passes_the_valid_range():
    runs = scattered(5)
    opt = told(runs, [0.2, 0.86, 0.5, 0.1, 0.7], objectives=[h.Objective("selectivity", "max", valid=(0, 1))])
    outlook = opt.outlook(8).iloc[0]
    assert outlook["best"] < outlook["best"] + outlook["gain_high"] <= 1.0001
    ends = opt.predict(scattered(100, 1), noise=True)[["selectivity_low", "selectivity_high"]]
    assert (ends.min(axis=None), ends.max(axis=None)) == (0, 1)


def test_few_results_rule_no_parameter_out():
    runs = scattered(8, names="xyabc")
    importance = told(runs, dome(runs), [h.Continuous(name, 0, 1) for name in "xyabc"]).importance()
    assert (importance["importance_high"] > importance["importance_low"] + 0.05).all()
    assert not importance["verdict"].str.startswith("Matters little").any()


def test_a_grid_that_has_all_been_run_is_finished():
    runs = pd.DataFrame({"base": list("abc")})
    assert verdict(told(runs, [10, 50, 30], [h.Categorical("base", list("abc"))])).startswith("Finished")


@pytest.mark.parametrize("goal", ["max", 40])
def test_no_run_is_a_near_copy_of_another(goal):
    opt = h.Optimizer(SQUARE, [h.Objective("yield", goal)], seed=0)
    for _ in range(3):
        runs = opt.ask(8)
        opt.tell(runs.assign(**{"yield": 50 * runs["x"] + 9 * runs["y"]}))
    points = opt.results[["x", "y"]].to_numpy()
    assert np.abs(points[:, None] - points).max(axis=2)[np.triu_indices(24, 1)].min() >= 0.0049


def test_runs_that_must_lie_close_are_called_replicates():
    line = pd.DataFrame({"x": np.linspace(0, 1, 251)})
    assert told(line, line["x"], SQUARE[:1]).ask(2)["why"].str.contains("replicate").all()


@pytest.mark.parametrize("seed", range(3))
def test_few_runs_pass_an_edge_at_which_the_best_lies(seed):
    opt = h.Optimizer([h.Continuous("T", 20, 160), *SQUARE], YIELD, seed=seed)
    too_hot = []
    for _ in range(30):
        run = opt.ask().iloc[0]
        too_hot.append(run["T"] > 110)
        if too_hot[-1]:
            opt.fail(run["id"], infeasible=True)
        else:
            opt.tell({"id": run["id"], "yield": dome(run) * run["T"] / 110})
    assert sum(too_hot[15:]) <= 5
    assert opt.best()["T"].iloc[0] > 100


def test_a_guess_is_no_proof_that_a_run_can_be_done():
    def hottest(guesses):
        sources = [h.Source("flask", primary=True), h.Source("guess", cost=0.01)]
        runs = scattered(12) * [0.6, 1]
        opt = told(runs, 100 * runs["x"], sources=sources)
        for run in (scattered(4, 1) * [0.3, 1] + [0.7, 0]).to_dict("records"):
            opt.tell(run | {"status": "infeasible"})
        opt.tell(guesses.assign(source="guess", **{"yield": 100 * guesses["x"]}))
        return opt.ask(3, source="flask")["x"].max()

    assert hottest(scattered(20, 2)) < 0.7


def test_a_curve_shows_only_blends_that_can_be_made():
    parameters = [h.Continuous("oil", 0, 30), h.Continuous("wax", 6, 30), h.Continuous("resin", 3, 10)]
    runs = pd.DataFrame([(5, 20, 5), (12, 9, 9), (20, 7, 3), (0, 22, 8)], columns=["oil", "wax", "resin"])
    opt = told(runs, 2 * runs["oil"], parameters, constraints=[h.Mixture(["oil", "wax", "resin"], total=30)])
    assert (opt.effects("oil")["oil"].min(), opt.effects("oil")["oil"].max()) == (0, 21)


@pytest.mark.parametrize("other", [h.Objective("purity", "max"), h.Limit("purity", lower=90)])
def test_nothing_is_judged_while_an_objective_has_no_result(other):
    opt = told(runs := scattered(30), dome(runs), objectives=[*YIELD, other])
    assert verdict(opt).startswith("Go on: purity has not been measured")


def test_a_loose_bound_does_not_spoil_the_check_of_the_model():
    runs = scattered(14)
    values = [">2", *(8.5 + runs["x"][1:])]
    opt = told(runs, values, objectives=[h.Objective("impurity", "min")])
    assert opt.reliability()["explained"].iloc[0] > 0.8


def test_a_setting_that_was_never_varied_is_not_judged():
    importance = told(runs := scattered(12).assign(y=0.5), dome(runs)).importance().set_index("parameter")
    assert importance.loc["y", ["importance_low", "importance_high", "verdict"]].tolist() == [
        0,
        1,
        "Too early to tell.",
    ]
