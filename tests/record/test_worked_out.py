import numpy as np
import pandas as pd
import pytest

import hitlbo as h
from hitlbo.problem.formulas.calculator import Calculator

TIME = h.Continuous("time", 1, 10)
RESULTS = [
    h.Objective("throughput", "max", formula="Conversion * purity / hours"),
    h.Limit("purity", lower=0.5),
    h.Limit("double", upper=500, formula="2 * throughput"),
    h.Measured("conversion", unit="%"),
    h.Measured("pH"),
]


def campaign(**more):
    return h.Optimizer([TIME, h.Derived("hours", "time / 2")], RESULTS, **more)


def test_a_formula_is_a_column_of_the_results_and_is_never_asked_for(tmp_path):
    opt = campaign(path=tmp_path / "c")
    opt.tell({"time": [4, 2, 6, 8], "conversion": [80, "<5", 50, None], "purity": [0.9, 0.9, None, None]})
    results = h.Optimizer.open(opt.path).results
    np.testing.assert_equal(results["throughput"].to_numpy(), [36, np.nan, np.nan])
    assert results["double"][0] == 72
    assert set(opt.pending) & set(opt.snapshot().definition.objective) == {"purity", "conversion", "pH"}
    opt.correct(1, {"conversion": 40})
    assert opt.results["throughput"][0] == 18
    with pytest.raises(h.HitlboError, match="worked out from purity, conversion"):
        opt.correct(1, {"throughput": 5})


def test_a_run_waits_only_for_the_measurements_that_a_formula_needs():
    opt = campaign()
    opt.tell([{"time": 4, "conversion": 80, "purity": 0.9}, {"time": 5, "purity": 0.9, "pH": 7}])
    assert [(run.status, run.awaited) for run in opt.snapshot().runs] == [("done", ()), ("partial", ("conversion",))]
    assert opt.tell({"time": 4, "pH": 6}).recorded == [1]


def test_a_measurement_becomes_an_objective_with_its_values():
    opt = campaign()
    opt.tell({"time": [4, 5], "conversion": [80, 70], "purity": [0.9, 0.8], "pH": [7, None]})
    opt.revise(objectives=[*RESULTS[:-1], h.Objective("pH", 7)])
    assert (opt.results["pH"][0], opt.results["status"].tolist()) == (7, ["done", "partial"])


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_an_export_is_told_back_but_a_formula_stands_in_for_no_result(suffix, tmp_path):
    opt, twin = campaign(), campaign()
    opt.tell({"time": 4, "conversion": 80, "purity": 0.9})
    opt.export(tmp_path / f"runs{suffix}")
    receipt = twin.tell(tmp_path / f"runs{suffix}")
    assert (receipt.warnings, receipt.ignored, twin.results["throughput"].tolist()) == ([], [], [36])
    with pytest.warns(h.HitlboWarning, match="throughput is worked out.*Give conversion"):
        twin.tell(pd.DataFrame({"time": [3], "purity": [0.7], "throughput": [12]}))


def test_a_formula_follows_a_rename_and_keeps_what_it_needs():
    opt = campaign()
    opt.revise(rename={"conversion": "converted share"})
    assert opt.objectives[0].formula == "`converted share` * purity / hours"
    with pytest.raises(h.HitlboError, match="names 'converted share'"):
        opt.revise(objectives=opt.objectives[:3])


def test_the_definition_sorts_the_results_and_evaluates_formulas_on_draws():
    definition = campaign().snapshot().definition
    assert (definition.known, list(definition.formulas)) == ((), ["hours"])
    assert definition.needed_by("double") == ("purity", "conversion")
    assert [len(kind) for kind in (definition.goals, definition.limits, definition.recorded)] == [1, 2, 2]
    rng = np.random.default_rng(0)
    given = {"time": rng.uniform(1, 10, 5), "conversion": rng.random((3, 5)), "purity": rng.random((3, 5))}
    doubled = Calculator(definition.all_formulas, lambda name, _: given[name]).value("double")
    np.testing.assert_allclose(doubled, 4 * given["conversion"] * given["purity"] / given["time"])


def test_a_formula_may_use_a_column_of_the_candidates():
    table = pd.DataFrame({"ligand": ["A", "B"], "price": [2, 8], "yield": [0, 0]})
    objectives = [h.Objective("value", "max", formula="yield / price"), h.Measured("yield")]
    opt = h.Optimizer([h.Categorical("ligand", ["A", "B"])], objectives, candidates=table)
    opt.tell({"ligand": "B", "yield": 40})
    assert opt.results["value"].tolist() == [5]


def test_a_formula_of_the_settings_alone_is_known():
    opt = h.Optimizer([TIME], [h.Objective("yield", "max"), h.Objective("cost", "min", formula="3 * time")])
    assert opt.objectives[1] == h.Objective("cost", "min", known="3 * time")


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ([h.Objective("x", "max", formula="pH * look"), h.Grade("look", ["no", "yes"])], "a grade"),
        ([h.Objective("x", "max", formula="pH * lot")], "recorded and not set"),
        ([h.Objective("x", "max", formula="pH * y"), h.Limit("y", upper=1, formula="x")], "circle"),
        ([h.Objective("x", "max", known="y"), h.Limit("y", upper=1, formula="pH")], "not known before the run"),
        ([], "nothing to optimise"),
        ([h.Objective("cost", "min", known="time")], "nothing to measure"),
        ([h.Objective("x", "max"), *(h.Limit(f"l{n}", upper=1) for n in range(10))], "over the limit of 10"),
    ],
)
def test_what_cannot_be_worked_out_is_refused(more, words):
    with pytest.raises(h.HitlboError, match=words):
        h.Optimizer([TIME, h.Context("lot")], [h.Measured("pH"), *more])
