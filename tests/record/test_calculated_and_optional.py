"""Derived values, known objectives, volumes and optional parameters in the record."""

import pandas as pd
import pytest

import hitlbo as h

pytestmark = pytest.mark.filterwarnings("error")

ADDITIVE = h.Categorical("additive", ["none", "LiCl"])
AMOUNT = h.Continuous("amount", 0.5, 2, only_if={"additive": "LiCl"})
TIME = h.Continuous("time", 1, 60)
DOSE = h.Derived("dose", "amount * time")
OBJECTIVES = [h.Objective("y", "max"), h.Objective("cost", "min", known="dose + 1")]


@pytest.fixture
def opt(tmp_path):
    opt = h.Optimizer([ADDITIVE, AMOUNT, TIME, DOSE], OBJECTIVES, path=tmp_path / "c", seed=0)
    opt.tell([{"additive": "LiCl", "amount": 2, "time": 10}, {"additive": "none", "time": 20}])
    return opt


def cells(table, *names):
    return table[list(names)].astype(object).where(table[list(names)].notna(), None).to_numpy().tolist()


def test_calculated_values_follow_the_conditions_as_run(opt):
    assert cells(opt.pending, "amount", "dose", "cost") == [[2, 20, 21], [None, 0, 1]]
    opt.tell(opt.pending[:1].assign(time=12, y=5))
    assert cells(opt.results, "dose", "cost", "status") == [[24, 25, "done"]]
    opt.correct(1, {"amount": 1})
    assert cells(opt.results, "dose", "cost") == [[12, 13]]
    with pytest.raises(h.HitlboError, match="worked out from the conditions"):
        opt.correct(1, {"cost": 3})


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_a_work_sheet_shows_them_and_can_be_told_back(opt, tmp_path, ending):
    opt.export(path := tmp_path / f"sheet.{ending}")
    sheet = (pd.read_csv if ending == "csv" else pd.read_excel)(path)
    assert sheet["dose"].tolist() == [20, 0]
    receipt = opt.tell(sheet.assign(y=[1, 2]))
    assert (receipt.recorded, receipt.ignored, set(opt.results["status"])) == ([1, 2], [], {"done"})


def test_an_inactive_value_has_no_part_in_what_is_the_same_run(opt):
    assert opt.tell({"additive": "none", "amount": 1.5, "time": 20, "y": 3}).recorded == [2]
    assert opt.tell({"additive": "none", "amount": 0, "time": 20, "y": 3}).skipped == [2]
    assert opt.tell({"id": 2, "amount": 1}).skipped == [2]
    assert cells(opt.results, "amount") == [[None]]
    assert cells(opt.repeat(2), "amount", "time") == [[None, 20]]


def test_a_parameter_that_comes_to_apply_needs_its_value(opt):
    with pytest.raises(h.HitlboError, match="amount applies"):
        opt.tell({"id": 2, "additive": "LiCl", "y": 1})
    with pytest.raises(h.HitlboError, match="no value for amount"):
        opt.tell({"additive": "LiCl", "time": 5, "y": 1})
    with pytest.raises(h.HitlboError, match="amount cannot be blank"):
        opt.correct(2, {"additive": "LiCl"})
    with pytest.raises(h.HitlboError, match="amount does not apply"):
        opt.correct(2, {"amount": 1})
    opt.tell([{"id": 1, "additive": "none", "y": 1}, {"id": 2, "additive": "LiCl", "amount": 1, "y": 2}])
    assert cells(opt.results, "amount", "dose") == [[None, 0], [1, 20]]


def test_making_a_parameter_optional_hides_its_idle_values_and_loses_none():
    always = h.Continuous("amount", 0.5, 2)
    opt = h.Optimizer([ADDITIVE, always], OBJECTIVES[:1])
    opt.tell([{"additive": "none", "amount": 1.5, "y": 1}, {"additive": "LiCl", "amount": 1, "y": 2}])
    opt.revise([ADDITIVE, AMOUNT])
    assert cells(opt.results, "amount") == [[None], [1]]
    opt.tell({"additive": "none", "y": 1.1})
    with pytest.raises(h.HitlboError, match="no value for 'amount'"):
        opt.revise([ADDITIVE, always])
    opt.revise([ADDITIVE, always], fill={"amount": 0.5})
    assert cells(opt.results, "amount") == [[1.5], [1], [0.5]]


def test_a_new_optional_parameter_needs_no_value_where_it_does_not_apply():
    opt = h.Optimizer([TIME], OBJECTIVES[:1])
    old = {"time": 5, "y": 1}
    opt.tell(old)
    opt.revise([TIME, ADDITIVE, AMOUNT], fill={"additive": "none"})
    assert opt.tell([old]).skipped == [1]


def test_formulas_follow_a_renaming_and_old_sheets_are_still_read(opt):
    sheet = opt.pending.assign(y=[1, 2])
    opt.revise(rename={"time": "minutes", "dose": "exposure", ("additive", "LiCl"): "salt"})
    assert opt.tell(sheet).ignored == []
    assert cells(h.Optimizer.open(opt.path).results, "additive", "amount", "exposure", "cost")[0] == ["salt", 2, 20, 21]


def test_a_measured_objective_can_become_known_and_measured_again():
    opt = h.Optimizer([TIME], [OBJECTIVES[0], h.Objective("cost", "min")])
    opt.tell([{"time": 5, "y": 1, "cost": 7}, {"time": 6, "y": 2}])
    opt.revise(objectives=[OBJECTIVES[0], h.Objective("cost", "min", known="2 * time")])
    assert cells(opt.results, "cost", "status") == [[10, "done"], [12, "done"]]
    opt.undo()
    assert cells(opt.results, "cost", "status") == [[7, "done"], [None, "partial"]]


def test_volumes_fill_the_well():
    stocks = h.Stocks({"Mg": 500}, volume=20, unit="µL", top_up="water", drop=0.025)
    opt = h.Optimizer([h.Continuous("Mg", 0, 20)], OBJECTIVES[:1], constraints=[stocks], seed=0)
    runs = opt.ask(3, plate=6, blanks=1).dropna(subset="Mg")
    assert (runs["Mg_volume"] * 500 / 20).tolist() == pytest.approx(runs["Mg"].tolist())
    assert (runs["Mg_volume"] + runs["water_volume"]).tolist() == pytest.approx([20] * 3)


def test_a_narrowed_condition_leaves_old_runs_as_they_were_run(tmp_path):
    def parameters(*salts):
        amount = h.Continuous("amount", 1, 20, only_if={"additive": list(salts)})
        return [h.Categorical("additive", ["none", "LiCl", "TBAB"]), amount, TIME, DOSE]

    stocks = h.Stocks({"amount": 100}, volume=20, top_up="water")
    opt = h.Optimizer(parameters("LiCl", "TBAB"), OBJECTIVES[:1], constraints=[stocks], path=tmp_path / "c")
    old = [{"additive": "TBAB", "amount": amount, "time": 2, "y": amount} for amount in (5, 10)]
    opt.tell(old)
    with pytest.warns(h.HitlboWarning, match="amount no longer applies in runs 1, 2"):
        opt.revise(parameters("LiCl"))
    opt.revise(rename={"time": "hours"})
    opt = h.Optimizer.open(opt.path)
    assert cells(opt.results, "amount", "dose", "amount_volume", "water_volume") == [[5, 10, 1, 19], [10, 20, 2, 18]]
    opt.export(sheet := tmp_path / "runs.xlsx")
    assert opt.tell(old[::-1]).skipped == [2, 1]
    assert opt.tell(sheet).skipped == [1, 2]
    opt.correct(1, {"amount": 15})
    opt.correct(2, {"additive": "none"})
    assert cells(opt.results, "amount", "amount_volume") == [[15, 3], [None, 0]]
