"""Sheets that hold more than results: untried rows, remarks, and values from before a revision."""

import io
import itertools

import pandas as pd
import pytest

import hitlbo as h
from hitlbo.sheets import LEAVE_OUT

pytestmark = pytest.mark.filterwarnings("ignore::hitlbo.HitlboWarning")

Y = h.Objective("y", "max")
X = h.Continuous("x", 1, 9)
SCOPE = pd.DataFrame(itertools.product("ABCDE", [20, 40, 60, 80]), columns=["ligand", "T"])


@pytest.mark.parametrize("mark", ["PENDING", "to do", "", "-"])
def test_the_untried_rows_of_a_table_of_candidates_are_no_runs(mark):
    opt = h.Optimizer(objectives=[Y], candidates=SCOPE, budget=10, seed=0)
    receipt = opt.tell(io.StringIO(SCOPE.assign(y=["12", "40", "33", "71"] + [mark] * 16).to_csv(index=False)))
    assert (len(opt.results), len(opt.pending)) == (4, 0)
    assert "Taken for untried, and not recorded: row 6" in receipt.warnings[-1]
    assert len(opt.ask(3)) == 3


def test_pending_leaves_an_issued_run_waiting_and_a_status_still_plans_one():
    opt = h.Optimizer([X], [Y], seed=0)
    opt.ask(1)
    opt.tell(io.StringIO("id,x,y,status\n1,,pending,\n,2.22,tbd,\n,3.33,tbd,pending\n,4.44,,\n"))
    assert opt.results.empty
    assert opt.pending["x"].tolist()[1:] == [3.33, 4.44]


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
@pytest.mark.parametrize(
    "revision",
    [
        {"parameters": [h.Integer("x", 1, 9)]},
        {"parameters": [h.Discrete("x", [1, 5, 9])]},
        {"parameters": [h.Continuous("x", 6, 9, step=1)]},
        {"parameters": [h.Continuous("z", 1, 9)], "rename": {"x": "z"}},
        {"parameters": [X, h.Categorical("s", ["a", "b"])], "fill": {"s": "a"}},
        {"objectives": [h.Objective("y", "max", valid=(0, 50))]},
    ],
)
def test_a_campaign_s_own_export_is_accepted_after_any_revision(tmp_path, revision, ending):
    opt = h.Optimizer([X], [Y], seed=0)
    opt.tell([{"x": 7 / 3, "y": 1}, {"x": 5, "y": 2}, {"x": 6, "y": 70, "status": "excluded"}, {"x": 4.5}])
    opt.revise(**revision)
    opt.export(sheet := tmp_path / f"sheet.{ending}")
    assert opt.tell(sheet).recorded == []


def test_only_the_run_s_own_value_is_excused():
    opt = h.Optimizer([X], [Y], seed=0)
    opt.tell([{"x": 4.5}])
    opt.revise([h.Integer("x", 1, 9)])
    with pytest.raises(h.HitlboError, match="not a whole number"):
        opt.tell({"id": 1, "x": 4.6, "y": 3})
    opt.tell({"id": 1, "x": 4.5, "y": 3})
    assert opt.results[["x", "y"]].to_numpy().tolist() == [[4.5, 3]]


def test_several_columns_go_into_the_note():
    opt = h.Optimizer([X], [Y])
    opt.tell(io.StringIO("Who,x,y,Note\nJB,2,5,cloudy\n,3,6,\n"), columns={"Who": "note"})
    assert opt.results["note"].fillna("").tolist() == ["Who: JB; cloudy", ""]


def test_a_blank_is_given_a_meaning_and_a_row_is_left_out():
    opt = h.Optimizer([X], [Y])
    receipt = opt.tell(io.StringIO("x,y\n,5\nrt,6\n3,7\nMean,6\n"), levels={"x": {"": 2, "rt": LEAVE_OUT}})
    assert opt.results[["x", "y"]].to_numpy().tolist() == [[2, 5], [3, 7]]
    assert "Left out, as asked: row 3." in receipt.warnings


def test_spaces_and_hyphens_in_a_level_do_not_matter_but_signs_do():
    opt = h.Optimizer([h.Categorical("s", ["PEG400", "(+)-A", "12"])], [Y])
    opt.tell([{"s": "PEG 400", "y": 1}, {"s": "peg-400", "y": 2}])
    assert opt.results["s"].tolist() == ["PEG400"] * 2
    for other in ("(-)-A", "1-2"):
        with pytest.raises(h.HitlboError, match="not a level"):
            opt.tell({"s": other, "y": 3})
