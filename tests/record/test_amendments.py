"""Correct, exclude, fail, cancel, repeat and undo."""

import pandas as pd
import pytest
from bench_campaign import SOURCES, campaign, result, row

import hitlbo as h

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def opt(tmp_path):
    """Run 1 is done, and 2 and 3 are pending."""
    opt = campaign(budget=10, sources=SOURCES, path=tmp_path / "c.hitlbo")
    opt.ask(3, source="flask")
    opt.tell({"id": 1, "yield": "60 ± 2", "impurity": "<5"})
    return opt


def test_a_correction_shows_in_the_history(opt):
    opt.correct(1, {"Yield": 61, "temperature": 83, "note": "checked"}, "misread")
    assert result(opt, 1)[["yield", "yield_error", "temperature", "note"]].tolist() == [61, 2, 83, "checked"]
    last = opt.history.iloc[-1]
    assert (last["kind"], last["runs"], last["reason"]) == ("corrected", "1", "misread")
    assert "yield 60 ± 2 → 61 ± 2" in last["details"]


def test_error_bars_bounds_and_values_can_be_changed_or_cleared(opt):
    opt.correct(1, {"yield_error": 3, "impurity_error": 1})
    assert result(opt, 1)[["yield", "yield_error", "impurity_bound"]].tolist() == [60, 3, "<"]
    opt.correct(1, {"yield_error": None, "impurity": 4})
    assert not {"yield_error", "impurity_bound"} & set(opt.results)
    opt.correct(1, {"impurity": None})
    assert result(opt, 1)["status"] == "partial"


def test_correcting_the_source_corrects_the_cost(opt):
    opt.correct(1, {"source": "plate", "impurity": None})
    assert opt.spent == 0.1


def test_a_correction_out_of_range_warns(opt):
    with pytest.warns(h.HitlboWarning, match="range of temperature"):
        opt.correct(1, {"temperature": 830})


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda opt: opt.correct(9, {"yield": 1}), "no run with id 9"),
        (lambda opt: opt.correct(1, {"yeild": 1}), "Did you mean 'yield'"),
        (lambda opt: opt.correct(1, {"yield": -1}), "Run 1, yield.*valid"),
        (lambda opt: opt.correct(1, {"time": None}), "cannot be blank"),
        (lambda opt: opt.correct(1, 85), "must be a dict"),
        (lambda opt: opt.correct(2, {"yield": 1}), "tell"),
        (lambda opt: opt.exclude(2), "cancel"),
        (lambda opt: opt.exclude([1, 2]), "one id"),
        (lambda opt: opt.cancel(1), "exclude"),
        (lambda opt: opt.repeat(1, 0), "at least 1"),
        (lambda opt: opt.undo(1), "revise"),
        (lambda opt: opt.undo(2), "rest on it: 3"),
        (lambda opt: opt.undo(99), "no event 99"),
    ],
)
def test_a_bad_amendment_changes_nothing(opt, call, words):
    with pytest.raises(h.HitlboError, match=words):
        call(opt)
    assert len(opt.history) == 3


def test_an_excluded_run_keeps_its_values_and_its_cost(opt):
    opt.exclude(1, "wet solvent")
    assert (*result(opt, 1)[["status", "yield"]], opt.spent) == ("excluded", 60, 1)
    opt.include(1)
    assert result(opt, 1)["status"] == "done"


def test_a_failed_run_costs_and_a_cancelled_one_does_not(opt):
    opt.fail(2, "dropped")
    opt.cancel(3)
    assert opt.results[["status", "note"]].to_numpy().tolist() == [["done", ""], ["failed", "dropped"]]
    assert (opt.spent, opt.remaining, opt.ask()["id"].tolist()) == (2, 8, [4])
    opt.correct(2, {"status": "pending"})
    assert opt.tell({"id": 2, "yield": 55}).recorded == [2]


def test_repeat_queues_the_conditions_as_run(opt):
    opt.correct(1, {"temperature": 83})
    runs = opt.repeat(1, 2)
    assert (runs["id"].tolist(), runs["temperature"].tolist(), opt.remaining) == ([4, 5], [83, 83], 5)
    assert opt.repeat(1, batch="control")["id"].tolist() == [6]


def test_undo_goes_back_one_write_at_a_time_and_erases_nothing(opt):
    opt.correct(1, {"yield": 61})
    opt.undo()
    assert result(opt, 1)["yield"] == 60
    opt.undo()
    assert opt.pending["id"].tolist() == [1, 2, 3]
    opt.undo()
    assert (len(opt.pending), opt.remaining) == (0, 10)
    assert opt.history["undone"].tolist() == [False, True, True, True, False, False, False]
    with pytest.raises(h.HitlboError, match="nothing to undo"):
        opt.undo()
    assert opt.ask()["id"].tolist() == [4]


def test_undo_never_takes_another_kernels_write(opt):
    other = h.Optimizer.open(opt.path)
    with pytest.raises(h.HitlboError, match="nothing to undo"):
        other.undo()
    other.tell({"id": 2, "yield": 55})
    opt.undo()
    assert other.results["id"].tolist() == [2]


def test_an_undo_can_be_undone(opt):
    before = opt.results
    opt.undo(3)
    opt.undo(4)
    pd.testing.assert_frame_equal(opt.results, before)


def test_an_undone_result_cannot_come_back_over_a_newer_one(opt):
    opt.undo()
    opt.tell({"id": 1, "yield": 70})
    with pytest.raises(h.HitlboError, match="rest on it"):
        opt.undo(4)


def test_the_ids_of_an_undone_import_are_not_used_again(opt):
    opt.tell(row())
    opt.undo()
    assert opt.tell(row()).recorded == [5]
