"""What the engine makes of earlier campaigns, known objectives, a source's price and a batch's caps."""

import numpy as np
import pandas as pd
import pytest

import hitlbo as h
from hitlbo import gp
from hitlbo.model.agreement import break_even

pytestmark = pytest.mark.filterwarnings("ignore::hitlbo.HitlboWarning")

SQUARE = [h.Continuous("x", 0, 1), h.Continuous("y", 0, 1)]
YIELD = [h.Objective("yield", "max")]


def scattered(count, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).random((count, 2)), columns=["x", "y"])


def ridge(runs):
    return 90 - 120 * (runs["x"] - 0.8) ** 2 - 80 * (runs["y"] - 0.15) ** 2


def measured(runs, values=ridge):
    return runs.assign(**{"yield": values})


def play(opt, rounds):
    for _ in range(rounds):
        opt.tell(measured(opt.ask()))
    return opt


def test_the_first_suggestion_follows_earlier_campaigns_whatever_their_units_and_ranges():
    opt = h.Optimizer(SQUARE, YIELD, seed=0)
    opt.learn_from(measured(scattered(20) * 1.3, lambda runs: ridge(runs) / 100), name="bromide")
    opt.learn_from(measured(scattered(20, 1)).drop(columns="y"), name="chloride")
    first = opt.ask()
    assert ridge(first).iloc[0] > 80
    assert first["why"].iloc[0].startswith("Expected to do well, going by bromide")


def test_a_misleading_campaign_is_found_out_and_no_longer_named():
    opt = h.Optimizer(SQUARE, YIELD, seed=0)
    opt.learn_from(measured(scattered(20), lambda runs: -ridge(runs)), name="backwards")
    assert play(opt, 10).best()["yield"].iloc[0] > 88
    assert opt.trust()["verdict"].iloc[0].startswith("Misleading")
    assert not opt.ask(3)["why"].str.contains("backwards").any()


def test_earlier_campaigns_may_have_other_levels_and_some_of_the_objectives():
    quality = {"a": 10, "b": 80, "c": 30, "gone": 99}
    opt = h.Optimizer([h.Categorical("ligand", list("abcd")), SQUARE[0]], [*YIELD, h.Objective("waste", "min")], seed=0)
    old = pd.DataFrame({"ligand": list(quality) * 3, "x": np.linspace(0, 1, 12)})
    opt.learn_from(measured(old, old["ligand"].map(quality)), name="old")
    first = opt.ask(3)
    assert first["ligand"].iloc[0] == "b"
    opt.tell(measured(first, [70, 20, 30]).assign(waste=[1, 2, 3]))
    assert len(opt.ask(2)) == 2


def test_nothing_is_fitted_again_until_the_results_change(monkeypatch):
    opt, fits, fit = h.Optimizer(SQUARE, YIELD, seed=0), [], gp.sample_members
    opt.learn_from(measured(scattered(20)), name="old")
    opt.tell(measured(scattered(6, 1)))
    monkeypatch.setattr(gp, "sample_members", lambda *arguments: fits.append(1) or fit(*arguments))
    runs = opt.ask(2)
    opt.best(), opt.predict(runs), opt.ask()
    assert len(fits) == 2
    opt.tell(measured(runs))
    opt.ask()
    assert len(fits) == 3


def test_a_known_objective_is_exact_and_steers_the_runs():
    opt = h.Optimizer(SQUARE, [*YIELD, h.Objective("cost", "min", known="3 * x")], seed=0)
    front, new = play(opt, 12).best(), scattered(5, 1)
    predicted = opt.predict(new)
    np.testing.assert_allclose(predicted[["cost_mean", "cost_low", "cost_high"]], 3 * new[["x"] * 3])
    assert not predicted["cost_sd"].any()
    assert len(front) >= 7
    assert front["x"].max() < 0.85


@pytest.mark.parametrize("cost", [0.02, 0.2, 0.6])
def test_at_the_break_even_correlation_no_split_of_a_budget_beats_the_primary_alone(cost):
    def least_variance(correlation):
        primary = np.linspace(0.001, 1 / (1 + cost), 5000)
        return ((1 - correlation**2) / primary + correlation**2 * cost / (1 - primary)).min()

    assert least_variance(break_even(cost)) == pytest.approx(1, abs=1e-3)
    assert least_variance(break_even(cost) + 0.01) < 1 < least_variance(break_even(cost) - 0.01)


@pytest.mark.parametrize(("cost", "verdict"), [(0.02, "Useful"), (0.7, "Not useful"), (2, "Not useful")])
def test_trust_and_the_policy_weigh_a_source_against_its_cost(cost, verdict):
    opt = h.Optimizer(SQUARE, YIELD, [h.Source("flask", primary=True), h.Source("plate", cost=cost)], seed=0)
    runs = measured(scattered(20))
    opt.tell(runs)
    opt.tell(measured(runs, ridge(runs) + np.random.default_rng(1).normal(0, 14, 20)).assign(source="plate"))
    assert opt.trust()["verdict"].iloc[0].startswith(verdict)
    assert verdict == "Useful" or set(opt.ask(4, source="any")["source"]) == {"flask"}


@pytest.mark.parametrize("results", [0, 12])
def test_a_batch_keeps_to_its_caps_with_values_worth_telling_apart(results):
    opt = h.Optimizer([*SQUARE, h.Categorical("ligand", list("abcdefgh"))], YIELD, seed=0)
    if results:
        opt.tell(measured(scattered(results)).assign(ligand=list("abcd") * 3))
    runs = opt.ask(24, shared={"x": 2, "ligand": 3}, fixed={"ligand": list("abcde")})
    assert len(runs.drop_duplicates(["x", "y", "ligand"])) == 24
    assert (runs["x"].nunique(), runs["ligand"].nunique()) == (2, 3)
    assert np.ptp(runs["x"]) > 0.1
    assert set(runs["ligand"]) <= set("abcde")
