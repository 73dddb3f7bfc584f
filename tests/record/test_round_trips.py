"""Results that have been through other hands on their way back: pandas, Excel, a rounding, a second numbering."""

import io

import numpy as np
import pandas as pd
import pytest
from bench_campaign import IMPURITY, TEMPERATURE, YIELD, campaign, result, row

import hitlbo as h

pytestmark = pytest.mark.filterwarnings("error::hitlbo.HitlboWarning")


def test_a_sheet_told_again_gives_the_column_that_has_become_an_objective(tmp_path):
    sheet = pd.DataFrame([row(80), row(60, impurity=3.0)])

    def notebook():
        opt = campaign(objectives=[YIELD], path=tmp_path / "c.hitlbo")
        opt.tell(sheet)
        opt.revise(objectives=[YIELD, IMPURITY])
        return opt

    notebook()
    with pytest.warns(h.HitlboWarning, match="revised since"):
        opt = notebook()
    assert len(opt.history) == 3
    assert opt.tell(sheet).recorded == [1, 2]
    assert opt.tell(sheet).recorded == []
    assert opt.results["impurity"].tolist() == [2, 3]


@pytest.mark.parametrize("digits", [7, 10, 15])
def test_a_candidate_saved_with_fewer_digits_is_still_that_candidate(digits):
    table = pd.DataFrame(np.random.default_rng(0).random((6, 2)), columns=["u", "v"]).assign(name=list("abcdef"))
    opt = h.Optimizer(objectives=[YIELD], candidates=table, labels=["name"], seed=0)
    measured = table.head(4).drop(columns="name").assign(**{"yield": [10, 20, 30, 40]})
    opt.tell(io.StringIO(measured.to_csv(index=False, float_format=f"%.{digits}g")))
    assert opt.results["name"].tolist() == list("abcd")
    assert sorted(opt.ask(2)["name"]) == ["e", "f"]


def test_a_candidate_under_the_name_of_another_draws_a_warning():
    table = pd.DataFrame({"name": ["a", "b", "twin of b"], "x": [1, 2, 2]})
    opt = h.Optimizer(objectives=[YIELD], candidates=table, labels=["name"])
    opt.tell({"name": "twin of b", "x": 2, "yield": 5})
    with pytest.warns(h.HitlboWarning, match="name 'a', but the conditions of 'b'"):
        opt.tell({"name": "a", "x": 2, "yield": 6})


@pytest.mark.parametrize(("name", "read"), [("runs.csv", pd.read_csv), ("runs.xlsx", pd.read_excel)])
def test_an_export_read_by_pandas_changes_nothing(tmp_path, name, read):
    opt = campaign(parameters=[h.Categorical("ligand", ["-OMe", "=1+1"]), h.Continuous("+x", -1, 1), h.Context("lot")])
    opt.tell(opt.ask(2, fixed={"lot": "007"}).assign(impurity=[1, 2], note="-ve control"))
    opt.export(tmp_path / name)
    assert opt.tell(read(tmp_path / name)).skipped == [1, 2]


def test_a_rounded_plan_is_still_the_plan():
    opt = campaign(parameters=[h.Continuous("x", 0, 1), h.Continuous("z", 0, 1)])
    opt.ask(1, fixed={"x": 0.017, "z": 0.224})
    with pytest.raises(h.HitlboError, match="as_run"):
        opt.tell({"id": 1, "x": 0.03, "z": 0.2, "yield": 5})
    assert opt.tell({"id": 1, "x": 0.02, "z": 0.22, "yield": 5}).recorded == [1]


def test_the_only_parameter_may_be_a_little_off_plan():
    opt = campaign(parameters=[TEMPERATURE])
    opt.ask(1, fixed={"temperature": 80})
    with pytest.raises(h.HitlboError, match="as_run"):
        opt.tell({"id": 1, "temperature": 85, "yield": 5})
    opt.tell({"id": 1, "temperature": 83, "yield": 5})
    assert result(opt, 1)[["temperature", "temperature_planned"]].tolist() == [83, 80]


def test_a_number_that_is_both_an_id_and_a_label_draws_a_warning():
    opt = campaign()
    opt.tell([row(80, id=2, impurity=None), row(60, id=1, impurity=None)])
    with pytest.warns(h.HitlboWarning, match="also your own number for id 1"):
        opt.tell({"id": 2, "impurity": 4})
    opt.undo()
    opt.tell({"label": 2, "impurity": 4})
    assert result(opt, 1)["impurity"] == 4


def test_numbers_may_come_in_tuples_and_in_arrays_of_no_dimensions():
    opt = campaign()
    opt.ask(np.array(3))
    opt.tell({"id": (1, 2), "yield": (40, 50)})
    opt.tell({"id": np.array(3), "yield": np.array(45.5)})
    opt.exclude(np.array(1))
    assert opt.results.query("status != 'excluded'")["yield"].tolist() == [50, 45.5]


@pytest.mark.parametrize(
    "call",
    [
        lambda opt: opt.tell(row(value=10**5000)),
        lambda opt: opt.tell(row(lot=1e308)),
        lambda opt: opt.tell(row(impurity="-1e300")),
        lambda opt: opt.fail(10**5000),
        lambda opt: opt.ask(10**5000),
        lambda opt: opt.revise(budget=10**5000),
        lambda opt: opt.revise(path="elsewhere.hitlbo"),
        lambda opt: h.Optimizer(objectives=[YIELD], candidates=pd.DataFrame({"x": [np.ones(2), np.ones(3)]})),
    ],
)
def test_what_makes_no_sense_is_refused(call):
    opt = campaign(parameters=[*campaign().parameters, h.Context("lot")])
    with pytest.raises(h.HitlboError):
        call(opt)
    assert len(opt.history) == 1


def test_revise_takes_all_the_arguments_of_the_constructor(tmp_path):
    arguments = {"parameters": [TEMPERATURE], "objectives": [YIELD], "path": tmp_path / "c.hitlbo", "seed": None}
    opt = h.Optimizer(**arguments)
    seed = opt.seed
    opt.revise(**arguments, budget=5)
    assert (opt.budget, opt.seed) == (5, seed)


@pytest.mark.parametrize("heading", ["Yield (HPLC)", "yield [by 1H NMR]", "Yield (isolated)"])
def test_a_heading_may_name_the_method(heading):
    opt = campaign(parameters=[TEMPERATURE])
    with pytest.warns(h.HitlboWarning, match="was read as yield"):
        opt.tell(io.StringIO(f"temperature,{heading}\n80,61.5"))
    opt.tell(io.StringIO(f"temperature,{heading} /%\n60,40"))
    assert opt.results["yield"].tolist() == [61.5, 40]


@pytest.mark.parametrize("heading", ["Yield (fraction)", "Yield (HPLC area)", "Yield (HPLC) /g", "Yield (ms)"])
def test_any_other_word_in_a_heading_may_be_a_unit(heading):
    with pytest.raises(h.HitlboError, match="has yield in %"):
        campaign(parameters=[TEMPERATURE]).tell(io.StringIO(f"temperature,{heading}\n80,0.6"))


def test_a_parameter_under_another_heading_is_refused_once_with_the_way_out():
    with pytest.raises(h.HitlboError, match=r"^No row has an id.*'T /°C'.*columns=.*'temperature'"):
        campaign(parameters=[TEMPERATURE]).tell(io.StringIO("T /°C,yield\n80,61.5\n60,40"))


def test_a_context_that_was_filled_in_tells_the_next_run_apart():
    opt = campaign(parameters=[*campaign().parameters, h.Context("lot")])
    assert [opt.tell(row(lot=lot)).recorded for lot in (None, "A", "B")] == [[1], [1], [2]]
