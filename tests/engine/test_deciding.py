"""From a front to a decision: priorities, formulas, general conditions, tolerances, the window, screens and maps."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

import hitlbo as h

pytestmark = pytest.mark.filterwarnings("ignore::hitlbo.HitlboWarning")

LINE = [h.Continuous("x", 0, 1)]
SQUARE = [*LINE, h.Continuous("y", 0, 1)]


def scattered(count, seed=0, names="xy"):
    return pd.DataFrame(np.random.default_rng(seed).random((count, len(names))), columns=list(names))


def told(runs, parameters, objectives, seed=0, **options):
    opt = h.Optimizer(parameters, objectives, seed=seed, **options)
    opt.tell(runs)
    return opt


def trading(weight):
    """Every run is on the front. The desirability x^w (1 - x) is highest at x = w / (w + 1)."""
    runs = pd.DataFrame({"x": np.linspace(0, 1, 21)}).eval("a = 100 * x\nb = 10 * x")
    a = h.Objective("a", "max", reference=0, good=100, weight=weight)
    return told(runs, LINE, [a, h.Objective("b", "min", reference=10, good=0)])


@pytest.mark.parametrize("weight", [1 / 3, 1, 3])
def test_the_recommendation_has_the_highest_weighted_geometric_mean(weight):
    ranked, x = trading(weight).recommend(3), weight / (weight + 1)
    assert ranked["x"].iloc[0] == pytest.approx(x, abs=0.051)
    assert ranked["desirability"].iloc[0] == pytest.approx((x**weight * (1 - x)) ** (1 / (weight + 1)), abs=0.01)
    assert ranked["desirability"].round(3).is_monotonic_decreasing
    assert "gains" in ranked["why"].iloc[0] and "gives up" in ranked["why"].iloc[0]


def test_priorities_steer_the_runs_and_leave_the_front_whole():
    opt = trading(3)
    assert opt.ask()["x"].item() == pytest.approx(0.75, abs=0.1)
    assert len(opt.best()) == 21


def test_with_no_priorities_the_recommendation_says_what_it_assumed():
    runs = scattered(12).eval("a = x\nb = 1 - x * x")
    ranked = told(runs, SQUARE, [h.Objective("a", "max"), h.Objective("b", "max")]).recommend()
    assert "No priorities were given" in ranked["why"].iloc[0]
    assert 0.2 < ranked["x"].iloc[0] < 0.8


def test_a_formula_is_optimised_through_what_is_measured():
    """Conversion rises for ever, and conversion over (1 + time) peaks at 1.15."""
    results = [h.Measured("conversion"), h.Objective("rate", "max", formula="conversion / (1 + time)")]
    opt = h.Optimizer([h.Continuous("time", 0.1, 6)], results, seed=0)
    for _ in range(4):
        runs = opt.ask(3)
        opt.tell(runs[["id"]].assign(conversion=100 * (1 - np.exp(-runs["time"]))))
    assert opt.best()["time"].item() == pytest.approx(1.15, abs=0.3)
    said = opt.predict({"time": 3}).iloc[0]
    for end in ("low", "high"):
        assert said[f"rate_{end}"] == pytest.approx(said[f"conversion_{end}"] / 4, rel=0.03)


YIELDS = {"steady": [60, 62, 58, 60], "star": [95, 90, 85, 10], "poor": [30, 35, 20, 5]}
SUBSTRATES = list("ABCD")


def on_substrates(by):
    parameters = [h.Categorical("ligand", list(YIELDS)), h.Across("substrate", SUBSTRATES, by=by)]
    rows = [(ligand, *pair) for ligand, own in YIELDS.items() for pair in zip(SUBSTRATES, own, strict=True)]
    runs = pd.DataFrame(2 * rows, columns=["ligand", "substrate", "y"])
    return told(runs.assign(y=runs["y"] + np.repeat([-0.5, 0.5], len(rows))), parameters, [h.Objective("y", "max")])


@pytest.mark.parametrize(("by", "ligand", "value"), [("mean", "star", 70), ("worst", "steady", 58)])
def test_a_recipe_is_judged_over_all_substrates(by, ligand, value):
    opt = on_substrates(by)
    assert opt.best()[["ligand", "y_mean"]].iloc[0].tolist() == [ligand, pytest.approx(value, abs=1.5)]
    assert opt.best(context={"substrate": "D"})["ligand"].tolist() == ["steady"]
    assert sorted(opt.recommend(9)["ligand"]) == sorted(YIELDS)


def test_runs_are_not_drawn_to_the_easiest_substrate():
    ease, shares = dict(zip(SUBSTRATES, [50, 10, 0, 5], strict=True)), []
    for seed in range(3):
        opt = h.Optimizer([*SQUARE, h.Across("substrate", SUBSTRATES)], [h.Objective("v", "max")], seed=seed)
        for _ in range(4):
            runs = opt.ask(6)
            opt.tell(runs.assign(v=runs["substrate"].map(ease) + 40 - 60 * (runs["x"] - 0.7) ** 2))
        shares.append((opt.results["substrate"] == "A").mean())
        assert opt.best()["x"].item() == pytest.approx(0.7, abs=0.12)
    assert np.mean(shares) < 0.45


def test_a_tolerance_prefers_a_plateau_to_a_spike_and_keeps_its_band_within_the_limit():
    x = np.linspace(0, 1, 61)
    runs = pd.DataFrame({"x": x, "v": 10 * np.exp(-(((x - 0.2) / 0.05) ** 2)) + 8 * np.exp(-(((x - 0.7) / 0.25) ** 2))})
    held, goal = [h.Continuous("x", 0, 1, tolerance=0.1)], h.Objective("v", "max")
    assert told(runs, LINE, [goal]).best()["x"].item() == pytest.approx(0.2, abs=0.02)
    assert told(runs, held, [goal]).best()["x"].item() == pytest.approx(0.7, abs=0.04)
    limited = told(runs.assign(heat=x), held, [goal, h.Limit("heat", upper=0.72)])
    assert 0.57 < limited.best()["x"].item() <= 0.62


def process(runs, seed=0):
    """The specification is met where x > 0.3 and x + y < 1.2. The largest box there has an area of 0.2025."""
    noise = np.random.default_rng([seed, len(runs)]).normal(0, 0.01, (2, len(runs)))
    return runs.assign(purity=runs["x"] + noise[0], heat=runs["x"] + runs["y"] + noise[1])


LIMITS = [h.Limit("purity", lower=0.3), h.Limit("heat", upper=1.2)]


def test_a_campaign_of_only_limits_finds_a_wide_window_that_meets_them():
    inside, areas = 0, []
    for seed in range(4):
        opt = h.Optimizer(SQUARE, LIMITS, seed=seed)
        for batch in range(3):
            opt.tell(process(opt.ask(6), 10 * seed + batch))
        window = opt.window(0.9).set_index("parameter")
        assert window["setting"].between(window["low"], window["high"]).all()
        inside += window.loc["x", "low"] >= 0.3 and window["high"].sum() <= 1.2
        areas.append((window["high"] - window["low"]).prod())
    assert inside >= 3 and np.median(areas) > 0.7 * 0.2025


def test_of_two_regions_that_meet_the_specification_the_window_takes_the_larger():
    """The corner is further from failing than any point of the band, whose area is greater."""
    runs = pd.DataFrame(product(np.linspace(0, 1, 11), repeat=2), columns=["x", "y"])
    runs["v"] = np.maximum(0.36 - runs[["x", "y"]].max(axis=1), runs["x"] - 0.75)
    windows = [told(runs, SQUARE, [h.Limit("v", lower=0)], seed).window() for seed in range(3)]
    assert all(window["low"].iloc[0] > 0.7 for window in windows)


def test_a_window_leaves_out_the_levels_that_fail():
    runs = scattered(36).assign(solvent=["A", "B", "C"] * 12)
    runs = process(runs).assign(purity=lambda own: own["purity"] - (own["solvent"] == "B"))
    window = told(runs, [*SQUARE, h.Categorical("solvent", ["A", "B", "C"])], LIMITS).window()
    assert window.set_index("parameter").loc["solvent", "levels"] == ["A", "C"]


def test_a_specification_that_nothing_meets_gives_an_empty_window_and_says_what_to_run():
    opt = told(process(scattered(15)), SQUARE, [h.Limit("purity", lower=0.9), h.Limit("heat", upper=0.5)])
    with pytest.warns(h.HitlboWarning, match='aim="window"'):
        assert opt.window().empty


def test_a_window_needs_a_specification():
    with pytest.raises(h.HitlboError, match="needs a specification"):
        told(scattered(9).eval("v = x"), SQUARE, [h.Objective("v", "max")]).window()


def factors(count):
    return [h.Continuous(f"x{number}", -1, 1) for number in range(count)]


@pytest.mark.parametrize("seed", range(3))
def test_a_screen_is_nearly_orthogonal_and_has_centre_points(seed):
    runs = h.Optimizer(factors(7), [h.Objective("v", "max")], seed=seed).ask(15, aim="screen")
    design = runs.filter(regex=r"^x\d").to_numpy()
    is_centre = (design == 0).all(axis=1)
    assert 1 <= is_centre.sum() <= 3 and (np.abs(design[~is_centre]) == 1).all()
    terms = np.column_stack([np.ones(len(design)), design])
    assert np.linalg.inv(terms.T @ terms).diagonal()[1:].max() < 1.25 / (~is_centre).sum()


def test_a_screen_keeps_to_the_rules_and_completes_the_runs_already_done():
    done = pd.DataFrame(
        [signs for signs in product([-1, 1], repeat=3) if np.prod(signs) > 0], columns=["x0", "x1", "x2"]
    )
    opt = told(done.assign(v=[1, 2, 3, 5]), factors(3), [h.Objective("v", "max")])
    both = pd.concat([done, opt.ask(4, aim="screen")[done.columns]]).to_numpy(float)
    assert np.abs(both.T @ both - np.diag((both**2).sum(axis=0))).max() <= 1
    rule = h.Forbidden({"x0": (0.5, 1), "x1": (0.5, 1)})
    runs = h.Optimizer(factors(4), [h.Objective("v", "max")], constraints=[rule], seed=0).ask(10, aim="screen")
    assert len(runs) == 10 and not ((runs["x0"] >= 0.5) & (runs["x1"] >= 0.5)).any()


def test_a_small_screen_says_what_an_interaction_could_pass_for():
    why = h.Optimizer(factors(3), [h.Objective("v", "max")], seed=0).ask(4, aim="screen")["why"].iloc[0]
    assert "x1 with x2" in why


def test_a_map_runs_where_little_is_known_and_not_where_results_are_good():
    runs = scattered(16) * [0.5, 1]
    opt = told(runs.assign(v=np.cos(5 * runs["x"]) + np.sin(4 * runs["y"])), SQUARE, [h.Objective("v", "max")])
    assert (opt.ask(4, aim="map")["x"] > 0.55).all()


@pytest.mark.parametrize("seed", range(3))
def test_a_windows_set_point_can_be_run_and_an_idle_setting_keeps_its_whole_range(seed):
    parameters = [*(h.Continuous(name, 0, 10, step=0.5) for name in "abc"), h.Continuous("idle", 0, 1)]
    opt = h.Optimizer(parameters, [h.Limit("v", lower=40)], constraints=[h.Mixture([*"abc"], total=10)], seed=seed)
    runs = opt.ask(18)
    opt.tell(runs.assign(v=20 + 6 * runs["a"] + np.random.default_rng(seed).normal(0, 0.3, len(runs))))
    window = opt.window().set_index("parameter")
    blend = window.loc[[*"abc"], "setting"].astype(float)
    assert blend.sum() == 10 and (blend % 0.5 == 0).all()
    assert window.loc["idle", ["low", "high"]].tolist() == [0, 1]
