"""What becomes of a told row."""

import io
import warnings

import numpy as np
import pandas as pd
import pytest
from bench_campaign import PARAMETERS, SOURCES, campaign, planned, result, row

import hitlbo as h
from hitlbo import limits

pytestmark = pytest.mark.filterwarnings("error")


def refused(opt, results, words, **options):
    before = len(opt.history)
    with pytest.raises(h.HitlboError, match=words):
        opt.tell(results, **options)
    assert len(opt.history) == before


@pytest.fixture
def asked():
    opt = campaign(budget=10)
    opt.ask(3, batch="one")
    return opt


@pytest.mark.parametrize("id", [2, 2.0, np.int64(2), np.float64(2), "2"])
def test_an_issued_id_answers_its_run(asked, id):
    conditions = planned(asked, 1)
    assert asked.tell({"id": id, "yield": np.float32(61.5), "impurity": 2}).recorded == [2]
    assert result(asked, 2)[[*conditions, "yield", "batch", "status"]].tolist() == [
        *conditions.values(),
        61.5,
        "one",
        "done",
    ]
    assert (asked.pending["id"].tolist(), asked.spent, asked.remaining) == ([1, 3], 1, 7)


@pytest.mark.parametrize("blank", [None, np.nan, pd.NA, ""])
def test_a_blank_objective_is_still_to_come(asked, blank):
    asked.tell({"id": 1, "yield": 60, "impurity": blank})
    assert result(asked, 1)["status"] == "partial"
    asked.tell({"id": 1, "yield": blank, "impurity": 3})
    assert result(asked, 1)[["yield", "impurity", "status"]].tolist() == [60, 3, "done"]


def test_a_row_far_from_its_plan_needs_as_run(asked):
    plan = planned(asked)
    other = {
        "id": 1,
        **plan,
        "temperature": 21 if plan["temperature"] > 70 else 119,
        "time": 61 - plan["time"],
        "yield": 5,
    }
    refused(asked, other, "probably another run.*as_run=True")
    asked.tell(other, as_run=True)
    assert result(asked, 1)[["time", "time_planned"]].tolist() == [other["time"], plan["time"]]


def test_the_plan_told_again_does_not_overwrite_the_conditions_as_run(asked):
    plan = planned(asked)
    asked.tell({"id": 1, "temperature": 83, "yield": 5})
    asked.tell({"id": 1, **plan, "impurity": 1})
    assert result(asked, 1)[["temperature", "status"]].tolist() == [83, "done"]


@pytest.mark.parametrize("other", [{"yield": 62}, {"yield": "<61"}, {"temperature": 33}])
def test_another_value_for_a_recorded_one_is_refused(asked, other):
    asked.tell({"id": 1, "yield": 61})
    refused(asked, {"id": 1} | other, "correct.*replicate=True")


def test_replicates_are_runs_and_are_recorded_once(asked):
    asked.tell({"id": 1, "yield": 81})
    assert asked.tell({"id": 1, "yield": 85}, replicate=True).recorded == [4]
    receipt = asked.tell([{"id": 1, "yield": 85}, {"id": 1, "yield": 83}], replicate=True)
    assert (receipt.skipped, receipt.recorded) == ([4], [5])
    assert asked.results["time"].nunique() == 1
    assert asked.spent == 3


def test_a_replicate_may_equal_the_original():
    opt = campaign()
    opt.tell(row())
    assert opt.tell(row(), replicate=True).recorded == [2]
    with pytest.warns(h.HitlboWarning, match="skipped as told before"):
        assert opt.tell(row(), replicate=True).skipped == [2]
    assert opt.tell(row(), replicate=True, again=True).recorded == [3]


def test_another_id_becomes_the_label(asked):
    asked.tell(row(id="JS-12", impurity=None))
    asked.tell({"id": "JS-12", "impurity": 4})
    assert result(asked, 4)[["label", "impurity"]].tolist() == ["JS-12", 4]
    refused(asked, row(id="JS-12", value=51), "already has yield")


def test_an_unknown_id_is_a_typo_without_conditions_or_with_pending_ones(asked):
    refused(asked, {"id": 31, "yield": 5}, r"id 31 was never issued.*1, 2, 3")
    refused(asked, {"id": 31, **planned(asked, 2), "yield": 5}, "pending id 3")


def test_a_growing_sheet_with_the_labs_own_numbers_lands_on_the_right_runs():
    opt = campaign()
    rows = [row(30, 10, id=3), row(40, 20, id=1), row(50, 30, id=2, impurity=None)]
    opt.tell(rows)
    receipt = opt.tell([*rows[:2], row(50, 30, id=2), row(60, 40, id=7)])
    assert (receipt.skipped, receipt.recorded) == ([1, 2], [3, 4])
    assert opt.results["label"].tolist() == ["3", "1", "2", "7"]


def test_a_row_without_an_id_is_skipped_fills_answers_or_is_new(asked):
    asked.tell([row(30), row(40, impurity=None)])
    receipt = asked.tell([row(50), planned(asked) | {"yield": 40}, row(40), row(30)])
    outcomes = ["new run", "answered a pending run", "filled in", "already recorded"]
    assert receipt.table["tell: outcome"].tolist() == outcomes
    assert (receipt.recorded, receipt.skipped) == ([6, 1, 5], [4])
    assert all(outcome in repr(receipt) for outcome in outcomes)


def test_equal_rows_in_one_table_are_replicates():
    opt = campaign()
    assert opt.tell([row(), row()]).recorded == [1, 2]
    assert opt.tell([row(), row(), row()]).recorded == [3]
    assert opt.tell(row()).skipped == [1]


def test_each_replicate_gets_its_own_late_value():
    opt = campaign()
    opt.tell([row(value=50, impurity=None), row(value=52, impurity=None)])
    opt.tell([row(value=52, impurity=3), row(value=50, impurity=1)])
    assert opt.results[["yield", "impurity"]].to_numpy().tolist() == [[50, 1], [52, 3]]


def test_a_table_is_recorded_whole_or_not_at_all(asked):
    refused(asked, [{"id": 1, "yield": 5}, {"id": 9, "yield": 6}, {"id": 1, "yield": 7}], "(?s)Row 2.*Row 3")
    assert asked.results.empty


def test_old_results_cost_nothing():
    opt = campaign(budget=2)
    opt.tell(row(30))
    opt.ask()
    opt.tell(row(40), prior=True)
    assert (opt.spent, opt.remaining) == (0, 1)
    opt.tell([row(50), row(60), row(70)])
    assert (opt.spent, opt.remaining) == (3, -2)


def test_cheap_readings_cost_what_their_source_does():
    opt = campaign(sources=SOURCES)
    opt.ask(source="flask")
    opt.tell([row(t, source="plate", impurity=None) for t in (30, 40, 50)])
    assert (opt.spent, set(opt.results["status"]), opt.remaining) == (0.3, {"done"}, np.inf)
    refused(opt, row(source="plate"), "plate does not report impurity")


def test_errors_and_bounds_get_columns_only_where_entered():
    opt = campaign()
    opt.tell(row(30))
    assert " ".join(opt.results) == "id label batch temperature time solvent source yield impurity status note"
    opt.tell([row(30, yield_error=1.5), row(40, impurity="<0.5")])
    assert result(opt, 1)["yield_error"] == 1.5
    assert result(opt, 2)[["impurity", "impurity_bound"]].tolist() == [0.5, "<"]


def test_a_status_in_a_sheet_marks_the_run(asked):
    asked.tell(io.StringIO("id,yield,status,note\n1,,failed,dropped\n2,,Infeasible,\n3,,cancelled,\n"))
    assert asked.results[["status", "note"]].to_numpy().tolist() == [["failed", "dropped"], ["infeasible", ""]]
    assert (asked.spent, asked.remaining) == (2, 8)
    refused(asked, {"id": 1, "yield": 5}, "marked failed")


def test_a_run_that_gave_no_number_is_a_result_but_a_plan_is_pending():
    opt = campaign()
    with pytest.warns(h.HitlboWarning, match="n.d."):
        opt.tell([row(30, "n.d.", impurity=None), row(40, None, impurity=None)])
    assert (opt.results["status"].tolist(), opt.pending["id"].tolist()) == (["partial"], [2])


def test_a_table_whose_results_column_is_not_understood_is_refused():
    opt = campaign()
    table = pd.DataFrame([row()]).drop(columns="impurity").rename(columns={"yield": "HPLC"})
    refused(opt, table, "'HPLC'.*columns=")
    assert opt.tell(table.assign(who="me"), columns={"HPLC": "yield"}).ignored == ["who"]


def test_levels_need_not_be_text():
    opt = campaign(parameters=[h.Categorical("stirred", [True, False]), h.Categorical("oven", [1, 2])])
    runs = opt.ask(2).assign(**{"yield": [5, 6]})
    opt.tell(runs.drop(columns="id"))
    assert opt.results["stirred"].tolist() == runs["stirred"].tolist()
    assert opt.pending.empty


def test_a_context_is_recorded_as_run_and_may_be_blank():
    opt = campaign(parameters=[*PARAMETERS, h.Context("lot")])
    opt.tell([row(lot="A"), row(lot="B"), row(30)])
    assert opt.results["lot"].fillna("-").tolist() == ["A", "B", "-"]
    assert opt.repeat(1)["lot"].tolist() == ["B"]
    assert opt.tell(row(value=51, lot="C")).recorded == [4]


def test_a_candidate_is_known_by_its_label():
    table = pd.DataFrame({"name": ["COF-1", "COF-2", "COF-3"], "pore": [1.0, 2.5, 4.0]})
    opt = campaign(parameters=None, candidates=table, labels=["name"])
    opt.tell({"name": "COF-2", "yield": 4, "impurity": 1})
    assert result(opt, 1)[["name", "pore"]].tolist() == ["COF-2", 2.5]
    assert sorted(opt.ask(2)["name"]) == ["COF-1", "COF-3"]
    assert opt.best()["name"].tolist() == ["COF-2"]
    refused(opt, {"name": "COF-22", "yield": 4}, "Did you mean 'COF-2'")


def test_a_preview_records_nothing(asked):
    assert asked.preview({"id": 1, "yield": "12,5"}).table["yield"].tolist() == ["12.5"]
    assert asked.results.empty


def test_the_limits_on_runs(asked, monkeypatch):
    refused(asked, [row()] * (limits.MAX_RESULTS + 1), "10,000")
    with pytest.raises(h.HitlboError, match="limit of 1,536"):
        asked.ask(10**9)
    monkeypatch.setattr(limits, "MAX_RESULTS", 4)
    refused(asked, [row(30), row(40)], "limit of 4")


@pytest.mark.parametrize("rule", [h.Mixture(list("abc"), total=100), h.Linear(dict.fromkeys("abc", 1), lower=100)])
@pytest.mark.parametrize(("share", "obeys"), [(33.3333, True), (33.3, True), (30, False)])
def test_a_sum_is_warned_of_exactly_if_the_run_is_not_allowed(rule, share, obeys):
    opt = h.Optimizer([h.Continuous(name, 0, 100) for name in "abc"], [h.Objective("y", "max")], constraints=[rule])
    with warnings.catch_warnings(record=True):
        warnings.simplefilter("always")
        receipt = opt.tell(dict.fromkeys("abc", share) | {"y": 1})
    assert (not receipt.warnings, opt.standings()["allowed"].all()) == (obeys, obeys)
