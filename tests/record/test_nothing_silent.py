"""What could be misread, overwritten or skipped is refused or pointed out."""

import pandas as pd
import pytest

import hitlbo as h

pytestmark = pytest.mark.filterwarnings("error")

X, Y = h.Continuous("x", 0, 1), h.Objective("y", "max")
PERCENT = h.Objective("y", "max", unit="%")


def campaign(parameters=(X,), objectives=(Y,), **more):
    return h.Optimizer(parameters, objectives, seed=0, **more)


def likely(objective, values):
    opt = campaign(objectives=[objective])
    runs = opt.ask(len(values))
    return [(surprise.value, surprise.likely) for surprise in opt.preview(runs.assign(y=values)).surprises]


@pytest.mark.parametrize(
    ("objective", "values", "expected"),
    [
        (PERCENT, [45, 58, 615], [(615, 61.5)]),
        (PERCENT, [45, 58, -5], [(-5, 5)]),
        (PERCENT, [615], [(615, 61.5)]),
        (PERCENT, [-0.4, 58, 103], []),
        (PERCENT, [-40, -12, -70, 55], []),
        (h.Objective("y", "max", unit="%", valid=(-100, 100)), [45, 58, -5], []),
        (Y, [45, 58, -5], []),
    ],
)
def test_a_percentage_is_questioned_from_the_first_batch(objective, values, expected):
    assert likely(objective, values) == expected


def test_blank_rows_are_still_to_do_each_time_the_sheet_is_told():
    opt = campaign()
    sheet = opt.ask(3).assign(y=[1, None, None])
    for receipt in (opt.tell(sheet), opt.tell(sheet)):
        assert receipt.still_to_do == [2, 3]
        assert "still to do: id 2, 3" in repr(receipt)


@pytest.mark.parametrize("first", [{"x": 0.5, "y": 1}, [{"x": 0.5, "y": 1}, {"x": 0.6, "y": 2}]])
def test_a_row_that_equals_a_run_whose_repeat_waits_is_pointed_out(first):
    opt = campaign()
    opt.tell(first)
    (repeat,) = opt.repeat(1)["id"]
    with pytest.warns(h.HitlboWarning, match=f"result of run {repeat}, still waiting"):
        assert opt.tell({"x": 0.5, "y": 1}).recorded == []
    assert opt.tell({"x": 0.5, "y": 1}, again=True).recorded == [repeat]


def test_a_click_on_save_does_not_answer_a_repeat_with_an_old_row():
    opt = campaign()
    opt.tell({"x": 0.5, "y": 1})
    opt.repeat(1)
    with pytest.warns(h.HitlboWarning, match="still waiting"):
        assert opt.tell({"x": 0.5, "y": 1}, again=True, seen=opt.snapshot().version).recorded == []


def test_a_repeat_in_a_loop_is_pointed_out():
    opt = campaign()
    opt.tell({"x": 0.5, "y": 1})
    opt.repeat(1)
    with pytest.warns(h.HitlboWarning, match="queued before.*again=True"):
        opt.repeat(1)
    assert opt.repeat(1, again=True)["id"].tolist() == [3]


@pytest.mark.parametrize(("run", "options"), [({"id": 1}, {"replicate": True}), ({"x": 0.5}, {})])
def test_an_equal_replicate_in_a_loop_is_pointed_out(run, options):
    opt = campaign()
    opt.tell({"x": 0.5, "y": 1})
    opt.tell(run | {"y": 2}, **options)
    with pytest.warns(h.HitlboWarning, match="skipped as told before.*again=True"):
        opt.tell(run | {"y": 2}, **options)
    opt.tell(run | {"y": 2}, again=True, **options)
    assert opt.results["y"].tolist() == [1, 2, 2]


def test_insisting_on_a_sheet_that_has_grown_adds_only_its_new_rows():
    opt, rows = campaign(), [{"x": x, "y": x} for x in (0.1, 0.2, 0.3)]
    opt.tell(rows[:2])
    assert opt.tell(rows, again=True).recorded == [3]


def test_an_undo_after_a_skipped_tell_names_what_it_undid():
    opt = campaign()
    opt.tell({"x": 0.1, "y": 1})
    opt.tell({"x": 0.2, "y": 2})
    opt.tell({"x": 0.1, "y": 1})
    with pytest.warns(h.HitlboWarning, match="went further back.*Recorded run 2"):
        opt.undo()


@pytest.mark.parametrize("key", [{"x": [0.1, 0.2, 0.3]}, {"id": [1, 2, None], "x": [0.1, 0.2, 0.3]}])
def test_old_values_do_not_land_under_a_name_that_was_given_anew(key):
    opt, table = campaign(), pd.DataFrame(key | {"y": [5, 6, 7]})
    opt.tell(table[:2])
    opt.revise(rename={"y": "crude"})
    opt.revise(objectives=[*opt.objectives, Y])
    with pytest.raises(h.HitlboError, match="those of crude, which used to be called y"):
        opt.tell(table)
    opt.tell(table, columns={"y": "crude"})
    opt.tell(table.assign(y=[4, 6, 3]))
    assert opt.results[["crude", "y"]].to_numpy().tolist() == [[5, 4], [6, 6], [7, 3]]


def test_a_new_row_above_the_cell_that_renames_is_pointed_out(tmp_path):
    opt = campaign(path=tmp_path / "c")
    opt.revise(objectives=[h.Objective("crude", "max"), Y], rename={"y": "crude"})
    with pytest.warns(h.HitlboWarning, match="revised since"):
        opt = campaign(path=tmp_path / "c")
    with pytest.warns(h.HitlboWarning, match="not as crude"):
        opt.tell({"x": 0.1, "y": 1})


def test_old_runs_do_not_wait_for_a_new_objective_but_take_a_value():
    opt = campaign()
    opt.tell(opt.ask(2).assign(y=[1, None]))
    opt.revise(objectives=[Y, h.Objective("z", "min")])
    assert [run.awaited for run in opt.snapshot().runs] == [(), ("y", "z")]
    assert opt.tell({"id": 1, "z": 3}).recorded == [1]


def solvents(*levels):
    return h.Categorical("solvent", levels)


def test_a_renamed_level_takes_its_runs_its_rules_and_old_sheets_along(tmp_path):
    rule = h.Forbidden({"solvent": "tolune", "x": (0.9, 1)})
    opt = campaign([X, solvents("THF", "tolune")], constraints=[rule], path=tmp_path / "c")
    old = {"x": 0.5, "solvent": "tolune", "y": 1}
    opt.tell([old, old | {"x": 0.6, "y": None}])
    opt.revise(rename={("solvent", "tolune"): "toluene"})
    opt = h.Optimizer.open(opt.path)
    assert (*opt.results["solvent"], *opt.pending["solvent"]) == ("toluene", "toluene")
    assert opt.constraints[0].conditions["solvent"] == ["toluene"]
    assert opt.history["details"].iloc[-1] == "Changed the set-up: solvent tolune renamed to toluene."
    assert opt.tell([old, old | {"x": 0.7}]).recorded == [3]
    assert set(opt.results["solvent"]) == {"toluene"}


def test_two_levels_merge_and_part_again_on_undo():
    opt = campaign([solvents("THF", "thf dry", "DMF")])
    opt.tell([{"solvent": "THF", "y": 1}, {"solvent": "thf dry", "y": 2}])
    opt.revise(rename={("solvent", "thf dry"): "THF"})
    assert (opt.parameters[0].levels, opt.results["solvent"].tolist()) == (("THF", "DMF"), ["THF", "THF"])
    opt.undo()
    assert opt.results["solvent"].tolist() == ["THF", "thf dry"]


def test_a_level_that_was_respelt_in_the_list_can_be_renamed_afterwards():
    opt = campaign([solvents(1, 2.5, "tolune")])
    opt.tell([{"solvent": "tolune", "y": 1}, {"solvent": 2.5, "y": 2}])
    with pytest.warns(h.HitlboWarning, match="'tolune' has been dropped.*'toluene'"):
        opt.revise([solvents(1, 2.5, "toluene")])
    opt.revise(rename={("solvent", "tolune"): "toluene", ("solvent", 2.5): 3})
    assert opt.results["solvent"].tolist() == ["toluene", 3]


def test_spellings_a_lacking_column_and_the_decimal_mark_are_part_of_the_call():
    opt = campaign([solvents("DMSO", "THF"), h.Context("lot")])
    sheet, levels = pd.DataFrame({"solvent": ["DMSO (4)"], "y": "1.200"}), {"solvent": {"DMSO (4)": "DMSO"}}
    for lot in "AAB":
        opt.tell(sheet, levels=levels, fill={"lot": lot}, decimal=",")
    assert opt.results[["solvent", "lot", "y"]].to_numpy().tolist() == [["DMSO", "A", 1200], ["DMSO", "B", 1200]]


def screen(**columns):
    return pd.DataFrame({"x": [0.1] * 4 + [0.5] * 2, "well": list("abcdef"), "kind": list("ssbbss"), **columns})


@pytest.mark.parametrize("errors", [{}, {"y_error": 0.5}])
def test_an_ignored_column_that_tells_equal_conditions_apart_is_named(errors):
    (warning,) = campaign().preview(screen(y=[40, 41, 0.1, 0.2, 60, 61], **errors)).warnings
    assert "Runs 4 and 1 have equal conditions" in warning
    assert warning.facts["columns"] == ["kind"]


def test_equal_conditions_that_disagree_with_an_earlier_result_are_pointed_out():
    opt = campaign()
    opt.tell({"x": 0.1, "y": "40 ± 1"})
    assert "error bars: y 10 ± 1 and 40 ± 1" in opt.preview({"x": 0.1, "y": "10 ± 1"}).warnings[0]
    assert not opt.preview({"x": 0.1, "y": "36 ± 1"}).warnings


def test_ordinary_scatter_and_marked_blanks_are_not():
    assert not campaign().preview(screen(y=[40, 41, 43, 44, 60, 61])).warnings
    marked = screen(y=[40, 41, 0.1, 0.2, 60, 61], status=[None, None, "blank", "blank", None, None])
    assert not campaign().preview(marked).warnings


def test_a_refusal_carries_its_rows_and_columns_as_data():
    opt = campaign()
    opt.tell({"x": 0.1, "y": 1})

    def faults(call, *arguments, **options):
        with pytest.raises(h.HitlboError) as refusal:
            call(*arguments, **options)
        return [(fault.row, fault.column) for fault in refusal.value.faults]

    assert faults(opt.tell, [{"y": 3}, {"x": 0.2, "y": 1}, {"id": 1, "y": 2}]) == [(1, "x"), (3, "y")]
    assert faults(opt.correct, 1, {"y": "high"}) == [(None, "y")]
    assert faults(opt.ask, fixed={"x": "hot"}) == [(None, "x")]
    assert faults(opt.cancel, 1) == [(None, None)]
