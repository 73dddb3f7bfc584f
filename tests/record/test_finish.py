"""Runs that will get no more values."""

import pytest
from bench_campaign import IMPURITY, YIELD, campaign, result, row

import hitlbo as h

pytestmark = pytest.mark.filterwarnings("error")
PURITY = h.Objective("purity", "max")


def notebook(path):
    opt = campaign(path=path)
    opt.tell([row(40 + 10 * n, 50 + n) for n in range(3)])
    opt.revise(objectives=[YIELD, IMPURITY, PURITY])
    opt.finish([1, 2], "purity was not measured then")
    return opt


@pytest.fixture
def opt(tmp_path):
    return notebook(tmp_path / "c.hitlbo")


def statuses(opt):
    return h.Optimizer.open(opt.path).results["status"].tolist()


def test_finished_runs_are_done_in_one_event_that_can_be_undone(opt):
    assert statuses(opt) == ["done", "done", "partial"]
    last = opt.history.iloc[-1]
    assert (last["kind"], last["runs"], last["reason"]) == ("finished", "1, 2", "purity was not measured then")
    opt.undo()
    assert statuses(opt) == ["partial"] * 3


def test_a_value_can_still_be_added_and_a_further_objective_does_not_bring_them_back(opt):
    opt.correct(1, {"purity": 90})
    opt.tell({"id": 2, "purity": 80})
    assert opt.results["purity"][:2].tolist() == [90, 80]
    opt.revise(objectives=[*opt.objectives, h.Objective("colour", "min")])
    assert statuses(opt) == ["done", "done", "partial"]


def test_a_finished_run_takes_no_row_that_merely_has_its_conditions(opt):
    assert opt.tell({"temperature": 40, "time": 10, "solvent": "DMF", "purity": 70}).recorded == [4]


def test_a_correction_takes_it_back(opt):
    opt.correct(1, {"status": "pending"})
    assert result(opt, 1)["status"] == "partial"


def test_a_run_that_loses_all_its_values_waits_for_all_again(opt):
    opt.correct(1, {"yield": None, "impurity": None})
    opt.tell({"id": 1, "yield": 50.5})
    assert result(opt, 1)["status"] == "partial"


def test_a_pending_run_is_refused_and_a_complete_one_passed_over(opt):
    opt.repeat(1)
    events = len(opt.history)
    with pytest.raises(h.HitlboError, match="Nothing has been measured for run 4"):
        opt.finish([3, 4])
    opt.finish(opt.results["id"][:2])
    opt.finish([])
    assert len(opt.history) == events


def test_neither_run_all_nor_its_own_sheet_changes_anything(opt, tmp_path):
    opt.export(tmp_path / "runs.xlsx")
    assert not opt.tell(tmp_path / "runs.xlsx").recorded
    with pytest.warns(h.HitlboWarning, match="revised since"):
        assert len(notebook(opt.path).history) == 4


def test_the_report_takes_a_done_run_that_lacks_a_value(opt, tmp_path):
    opt.tell([row(90 + 5 * n, 60 + n, purity=90 - n) for n in range(3)])
    opt.export(tmp_path / "report.html")
    assert "purity was not measured then" in (tmp_path / "report.html").read_text(encoding="utf-8")
