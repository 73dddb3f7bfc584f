"""The tables of insight, on functions whose answers are known."""

import numpy as np
import pandas as pd
import pytest

import hitlbo as h

pytestmark = pytest.mark.filterwarnings("ignore::hitlbo.HitlboWarning")

CUBE = [h.Continuous(name, 0, 1) for name in "xyz"]
TABLES = ["best", "progress", "trust", "compare_sources", "outlook", "importance", "predicted_best", "cross_validate"]


def random_runs(count, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).random((count, 3)), columns=list("xyz"))


def bowl(runs):
    return 90 - 100 * (runs["x"] - 0.6) ** 2 - 30 * (runs["y"] - 0.3) ** 2


def campaign(count, noise=0.0, sources=None):
    opt = h.Optimizer(CUBE, [h.Objective("yield", "max")], sources, seed=0)
    runs = random_runs(count)
    opt.tell(runs.assign(**{"yield": bowl(runs) + noise * np.random.default_rng(1).normal(size=count)}))
    return opt


def test_predictions_are_in_lab_units_and_noise_widens_them():
    opt, new = campaign(80, noise=2), random_runs(200, seed=2)
    latent, noisy = opt.predict(new), opt.predict(new, noise=True)
    assert np.mean(np.abs(latent["yield_mean"] - bowl(new)) < 1.645 * latent["yield_sd"]) > 0.8
    assert latent["yield_sd"].median() < 1.5
    assert np.sqrt(noisy["yield_sd"] ** 2 - latent["yield_sd"] ** 2).mean() == pytest.approx(2, rel=0.3)


def test_best_is_not_fooled_by_one_lucky_replicate():
    opt = h.Optimizer([h.Categorical("base", ["a", "b", "c"])], [h.Objective("yield", "max")], seed=0)
    readings = {"a": [50, 95, 45, 55, 52], "b": [80, 78, 85, 74, 83], "c": [10, 25, 15]}
    opt.tell([{"base": base, "yield": value} for base, values in readings.items() for value in values])
    assert opt.best()["base"].tolist() == ["b"]


def test_progress_accumulates_cost_and_the_pareto_volume():
    objectives = [h.Objective("yield", "max", reference=0), h.Objective("impurity", "min", reference=10)]
    opt = h.Optimizer(CUBE, objectives, seed=0)
    opt.ask(4)
    opt.tell({"id": 1, "yield": 50, "impurity": 4})
    opt.fail(2)
    opt.tell([{"id": 3, "yield": 80, "impurity": 8}, {"id": 4, "yield": 40, "impurity": 5}])
    progress = opt.progress()
    assert progress["cost"].tolist() == [1, 2, 3, 4]
    assert progress["achieved"].tolist() == pytest.approx([300, 300, 360, 360])
    assert (progress["regret_low"] <= progress["regret"]).all()
    assert (progress["regret"] <= progress["regret_high"]).all()


def test_progress_of_a_minimum_ignores_a_reading_that_is_only_worse_than():
    opt = h.Optimizer(CUBE, [h.Objective("impurity", "min")], seed=0)
    opt.tell(random_runs(4).assign(impurity=["7", ">2", "<5", "6"]))
    assert opt.progress()["achieved"].tolist() == [7, 7, 5, 5]


def test_estimated_regret_follows_the_true_regret():
    opt = campaign(30)
    true = 90 - bowl(opt.results).cummax()
    np.testing.assert_allclose(opt.progress()["regret"], true, atol=0.7)


def test_importance_effects_and_the_predicted_best_find_the_bowl():
    opt = campaign(40)
    importance = opt.importance().set_index("parameter")["importance"]
    assert importance.sum() == pytest.approx(1)
    assert importance["x"] > importance["y"] > 10 * importance["z"]
    curve = opt.effects("x")
    assert curve.loc[curve["yield_mean"].idxmax(), "x"] == pytest.approx(0.6, abs=0.03)
    assert opt.predicted_best()[["x", "y", "yield_mean"]].iloc[0].tolist() == pytest.approx([0.6, 0.3, 90], abs=0.1)


def test_a_map_of_two_parameters_leaves_out_what_the_constraints_forbid():
    opt = campaign(20)
    whole = opt.effects(["x", "y"])[["x", "y"]]
    opt.revise(constraints=[h.Linear({"x": 1, "y": 1}, upper=1.31)])
    allowed = whole[whole["x"] + whole["y"] <= 1.31].reset_index(drop=True)
    assert len(allowed) < len(whole)
    pd.testing.assert_frame_equal(opt.effects(["x", "y"])[["x", "y"]], allowed)


def test_outlook_says_go_on_and_then_stop():
    opt = campaign(4)
    early = opt.outlook(4).iloc[0]
    for _ in range(5):
        runs = opt.ask(4)
        opt.tell(runs.assign(**{"yield": bowl(runs)}))
    late = opt.outlook(4).iloc[0]
    assert early["verdict"].startswith("Go on")
    assert "stop" in late["verdict"]
    assert late["gain"] < 0.2 < early["gain"]


def test_reliability_tells_signal_from_noise():
    assert campaign(30).reliability()["verdict"].iloc[0].startswith("Good")
    assert campaign(30, noise=500).reliability()["verdict"].iloc[0].startswith("Too little")
    assert campaign(4).reliability()["verdict"].iloc[0].startswith("Too little")


def test_trust_tells_a_backwards_source_from_a_useless_one():
    names = ["mirror", "dice", "silent"]
    opt = campaign(25, sources=[h.Source("flask", primary=True), *(h.Source(name, cost=0.1) for name in names)])
    runs = random_runs(25)
    opt.tell(runs.assign(source="mirror", **{"yield": 3 - bowl(runs) / 50}))
    dice = np.random.default_rng(3).random(25)
    dice -= np.polyfit(bowl(runs), dice, 1)[0] * bowl(runs)  # so that no link is left by chance
    opt.tell(runs.assign(source="dice", **{"yield": dice}))
    trust = opt.trust().set_index("source")
    assert trust.loc["mirror", "correlation_high"] < -0.9
    assert trust.loc["dice", "correlation"] == pytest.approx(0, abs=0.1)
    assert [verdict.split(":")[0] for verdict in trust["verdict"]] == ["Useful", "Not useful", "Too early to tell"]
    compared = opt.compare_sources().query("source == 'mirror'")
    np.testing.assert_allclose(compared["primary"], bowl(runs))


@pytest.mark.parametrize("seed", range(10))
def test_every_table_and_ask_cope_with_sparse_ragged_campaigns(seed):
    rng = np.random.default_rng(seed)
    parameters = [*CUBE, h.Categorical("solvent", ["a", "b"]), h.Context("lot")]
    objectives = [h.Objective("p", "max"), h.Objective("q", ["min", 0.5][seed % 2]), h.Limit("r", upper=rng.random())]
    opt = h.Optimizer(parameters, objectives, [h.Source("flask", primary=True), h.Source("plate", cost=0.1)], seed=0)
    for row in random_runs(seed, seed).to_dict("records"):
        cells = {
            name: rng.choice([f"{rng.random():.3f}", "0.5", "<0.2", "0.4 ± 0"]) for name in rng.choice(list("pqr"), 2)
        }
        row |= {"solvent": rng.choice(["a", "b"]), "lot": rng.choice(["A", "B", None])}
        opt.tell(row | cells | {"source": rng.choice(["flask", "flask", "plate"])})
    for table in [*(getattr(opt, name)() for name in TABLES), opt.reliability(), opt.effects(["x", "lot"])]:
        assert not np.isinf(table.select_dtypes("number")).any(axis=None)
    assert len(opt.progress()) == seed
    assert len(opt.ask(7, source="any")) == 7
