"""Situations at the bench that trip other optimisers, from the public interface alone."""

import numpy as np
import pandas as pd
import pytest

import hitlbo as h

TEMPERATURE = h.Continuous("temperature", 20, 120, step=5, unit="°C")
TIME = h.Continuous("time", 1, 60, unit="min")
SOLVENT = h.Categorical("solvent", ["DMF", "THF", "water"])
YIELD, IMPURITY = h.Objective("yield", "max", unit="%"), h.Objective("impurity", "min", unit="%")


def campaign(parameters=(TEMPERATURE, TIME), objectives=(YIELD,), **options):
    return h.Optimizer(parameters, objectives, **{"seed": 0} | options)


def peaked(runs, at=85):
    return runs.assign(**{"yield": 90 - ((runs["temperature"] - at) / 8) ** 2 - ((runs["time"] - 30) / 6) ** 2})


def old_runs(n=12):
    rng = np.random.default_rng(1)
    return peaked(
        pd.DataFrame({"temperature": rng.permutation(np.linspace(20, 120, n)), "time": np.linspace(1, 60, n)})
    )


def informed(**options):
    opt = campaign(**options)
    opt.tell(old_runs())
    return opt


def mean_at(opt, **conditions):
    return opt.predict(conditions)["yield_mean"].item()


def fractions(n, **options):
    names = [f"x{i}" for i in range(n)]
    return names, campaign([h.Continuous(name, 0, 1, **options) for name in names], constraints=[h.Mixture(names)])


def test_a_run_off_plan_keeps_both_and_models_what_was_run():
    off_plan, direct = informed(), informed()
    run = off_plan.ask(fixed={"temperature": 80}).iloc[0]
    off_plan.tell({"id": run["id"], "temperature": 83, "yield": 88})
    direct.tell({"temperature": 83, "time": run["time"], "yield": 88})
    assert off_plan.results.iloc[-1][["temperature", "temperature_planned"]].tolist() == [83, 80]
    assert mean_at(off_plan, temperature=70, time=20) == pytest.approx(mean_at(direct, temperature=70, time=20))


def test_a_run_outside_the_range_is_learned_from_and_never_suggested():
    opt = informed()
    before = mean_at(opt, temperature=120, time=30)
    with pytest.warns(h.HitlboWarning, match="range of temperature"):
        opt.tell({"temperature": 130, "time": 30, "yield": 99})
    assert mean_at(opt, temperature=120, time=30) > before + 2
    assert opt.ask(6)["temperature"].max() <= 120


def test_after_twelve_old_runs_the_model_chooses():
    def first(peak):
        opt = campaign()
        opt.tell(peaked(old_runs(), peak))
        return opt.ask()["temperature"].item()

    assert (first(40), first(100)) == pytest.approx((40, 100), abs=15)


def test_a_whole_number_is_accepted_for_a_float():
    opt = campaign()
    opt.tell(pd.DataFrame({"temperature": [20], "time": [5], "yield": [20]}))
    assert opt.results["temperature"].tolist() == [20.0]


def test_the_yield_is_used_before_the_impurity_arrives():
    opt = informed(objectives=[YIELD, IMPURITY])
    assert set(opt.results["status"]) == {"partial"}
    assert mean_at(opt, temperature=85, time=30) > mean_at(opt, temperature=20, time=30) + 30
    opt.tell(old_runs().assign(impurity=np.linspace(1, 5, 12)))
    assert opt.results["status"].tolist() == ["done"] * 12


def test_a_typo_is_flagged_and_can_be_corrected_later(tmp_path):
    opt = informed(path=tmp_path / "c")
    id = opt.ask()["id"].item()
    with pytest.warns(h.HitlboWarning, match=r"850: did you mean 85\.0\?"):
        opt.tell({"id": id, "yield": 850})
    later = h.Optimizer.open(opt.path)
    later.correct(id, {"yield": 85.0}, "typo")
    assert later.best()["yield"].item() < 91
    assert "850 → 85" in later.history["details"].iloc[-1]


def test_a_misspelt_key_is_refused_with_the_right_one():
    with pytest.raises(h.HitlboError, match=r"yeild.*'yield'"):
        campaign().tell({"temperature": 20, "time": 5, "yeild": 20})


def test_replicates_are_all_kept_and_set_the_noise():
    def noise(values):
        opt, place = informed(), {"temperature": 70, "time": 20}
        for value in values:
            opt.tell(place | {"yield": value})
        assert len(opt.results) == 15
        return np.sqrt(
            opt.predict(place, noise=True)["yield_sd"].item() ** 2 - opt.predict(place)["yield_sd"].item() ** 2
        )

    assert noise([82.9, 83.1, 83]) < noise([81, 85, 83]) == pytest.approx(2, rel=0.7)


def test_results_with_and_without_an_error_bar_mix():
    opt = informed()
    opt.tell(
        [{"temperature": 80, "time": 30, "yield": 88, "yield_error": 2}, {"temperature": 90, "time": 30, "yield": 89}]
    )
    assert opt.results["yield_error"].count() == 1
    assert mean_at(opt, temperature=85, time=30) == pytest.approx(89, abs=4)


def test_suggestions_leave_an_infeasible_region_but_a_dropped_flask_teaches_nothing():
    def after_failures(infeasible):
        opt = campaign()
        opt.tell(peaked(old_runs(), 125).query("temperature < 110"))
        before = mean_at(opt, temperature=115, time=30)
        for temperature, time in [(115, 10), (115, 25), (115, 35), (120, 20), (120, 30), (120, 45)]:
            opt.fail(opt.ask(fixed={"temperature": temperature, "time": time})["id"].item(), infeasible=infeasible)
        assert mean_at(opt, temperature=115, time=30) == pytest.approx(before)
        return (opt.ask(4)["temperature"] > 110).sum()

    assert after_failures(infeasible=True) <= 1 < after_failures(infeasible=False)


def test_a_wider_range_and_a_new_level_get_tried():
    opt = campaign([TEMPERATURE, TIME, SOLVENT])
    opt.tell(peaked(old_runs(), 140).assign(solvent=SOLVENT.levels * 4))
    opt.revise(
        [h.Continuous("temperature", 20, 150, unit="°C"), TIME, h.Categorical("solvent", [*SOLVENT.levels, "DMSO"])]
    )
    runs = opt.ask(4)
    assert len(opt.results) == 12
    assert "DMSO" in set(runs["solvent"])
    assert runs["temperature"].max() > 120


def test_a_small_grid_is_never_repeated_and_says_when_it_is_used_up():
    opt = campaign([h.Discrete("temperature", [40, 60, 80, 100]), h.Discrete("time", [10, 20, 30, 40, 50])])
    for _ in range(10):
        opt.tell(peaked(opt.ask(2)))
    assert len(opt.results.drop_duplicates(["temperature", "time"])) == 20
    with pytest.raises(h.HitlboError, match="repeat"):
        opt.ask()


def test_eight_fractions_always_sum_to_one():
    names, opt = fractions(8)
    for _ in range(3):
        runs = opt.ask(8)
        assert runs[names].sum(axis=1).tolist() == pytest.approx([1] * 8)
        assert runs[names].min().min() >= 0
        opt.tell(runs.assign(**{"yield": 50 + 40 * runs["x0"] - 30 * runs["x1"]}))
    assert opt.predicted_best()[names].sum(axis=1).tolist() == pytest.approx([1])


def test_thirds_are_rounded_to_clean_steps():
    names = ["a", "b", "c"]
    thirds = campaign([h.Continuous(name, 0.33, 0.34, step=0.01) for name in names], constraints=[h.Mixture(names)])
    assert sorted(thirds.ask()[names].iloc[0]) == [0.33, 0.33, 0.34]
    names, opt = fractions(3, step=0.01)
    amounts = opt.ask(12)[names].to_numpy().ravel().tolist()
    assert amounts == [round(amount, 2) for amount in amounts]


def test_an_imported_mixture_that_is_off_is_recorded_with_a_warning():
    _, opt = fractions(2)
    with pytest.warns(h.HitlboWarning, match=r"x0 \+ x1 is 1.*row 2 .*1\.02"):
        opt.tell([{"x0": 0.5, "x1": 0.5, "yield": 10}, {"x0": 0.5, "x1": 0.52, "yield": 12}])
    assert len(opt.results) == 2


def test_a_plate_has_one_temperature_and_distinct_wells():
    plate = informed().ask(96, shared=["temperature"])
    assert (plate["temperature"].nunique(), plate["time"].nunique()) == (1, 96)


def test_a_grid_of_ten_trillion_points_is_searched():
    names = [f"x{i}" for i in range(10)]
    opt = campaign([h.Discrete(name, range(20)) for name in names])
    runs = opt.ask(24)
    opt.tell(runs.assign(**{"yield": runs[names].sum(axis=1) / 2}))
    assert opt.ask(2)[names].sum(axis=1).min() > runs[names].sum(axis=1).median()


def test_descriptors_inform_the_model_and_answers_use_names():
    polarity = {"hexane": 0.1, "heptane": 0.2, "toluene": 2.4, "THF": 4.0, "MeCN": 5.8, "DMSO": 7.2, "DMF": 6.9}
    opt = campaign([TIME, h.Categorical("solvent", list(polarity), descriptors=pd.DataFrame({"polarity": polarity}))])
    tried = ["hexane", "toluene", "THF", "MeCN", "DMSO"]
    opt.tell([{"solvent": s, "time": t, "yield": 10 * polarity[s] + t / 10} for s in tried for t in (10, 50)])
    assert mean_at(opt, solvent="DMF", time=30) > mean_at(opt, solvent="heptane", time=30) + 25
    assert opt.ask()["solvent"].item() in polarity


def test_the_gain_from_another_batch_is_in_lab_units():
    def gains(scale):
        opt, runs = campaign(objectives=[YIELD, IMPURITY]), old_runs(30)
        opt.tell(runs.assign(impurity=scale * (runs["temperature"] / 40 + runs["time"] / 60)))
        return opt.outlook(4).set_index("objective")["gain"]

    assert 0 <= gains(1)["yield"] < 5
    assert gains(1000)["impurity"] == pytest.approx(1000 * gains(1)["impurity"], rel=0.2)
    assert gains(1).max() > 0
