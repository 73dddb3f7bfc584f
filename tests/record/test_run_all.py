"""Running a notebook again changes nothing, and a call that is meant is never silently lost."""

import pandas as pd
import pytest
from bench_campaign import PARAMETERS, SOURCES, YIELD, campaign, result, row

import hitlbo as h


def cells(opt):
    opt.tell([row(30, 20), row(30, 20), row(110, 70, id="JS-1")])
    first = opt.ask(5, batch="round 1")
    opt.tell(first[:2].assign(**{"yield": first["temperature"][:2] / 2}))
    opt.tell({"id": 6, "yield": 850})
    opt.correct(6, {"yield": 58})
    opt.correct(6, {"yield": 85})
    opt.exclude(4)
    opt.include(4)
    opt.exclude(4)
    opt.tell({"id": 7, "yield": 1})
    opt.undo()
    opt.tell({"id": 7, "yield": 1})
    opt.undo()
    opt.fail(7, "dropped")
    opt.cancel(8)
    opt.tell({"id": opt.repeat(6)["id"][0], "yield": 84})
    opt.tell({"id": 6, "yield": 83}, replicate=True)
    opt.ask(2, batch="slip")
    opt.undo()
    opt.revise(budget=40)
    opt.revise(budget=50, sources=SOURCES)
    opt.revise(parameters=[*PARAMETERS, h.Integer("cycles", 1, 3)], fill={"cycles": 1})
    opt.revise(objectives=[YIELD])
    opt.revise(rename={"temperature": "T"})
    second = opt.ask(2, batch="round 2", source="flask")
    opt.tell(second.assign(**{"yield": second["T"] / 3}))
    return first, second


@pytest.mark.filterwarnings("ignore::hitlbo.HitlboWarning")
def test_a_whole_notebook_run_again_adds_no_event(tmp_path):
    def notebook():
        opt = campaign(path=tmp_path / "c.hitlbo", seed=None, budget=30)
        opt.revise(budget=30)
        return (*cells(opt), opt.results, opt.pending, opt.history)

    for before, after in zip(notebook(), notebook(), strict=True):
        pd.testing.assert_frame_equal(before, after)


def test_the_constructor_resumes_with_the_stored_seed(tmp_path):
    first = campaign(path=tmp_path / "c", seed=None)
    assert campaign(path=tmp_path / "c", seed=None).seed == first.seed != campaign(seed=None).seed


def test_a_revised_definition_resumes_the_latest_and_an_unknown_one_is_refused(tmp_path):
    campaign(path=tmp_path / "c", budget=10).revise(budget=20)
    with pytest.warns(h.HitlboWarning, match="budget changed from 10 to 20"):
        assert campaign(path=tmp_path / "c", budget=10).budget == 20
    with pytest.raises(h.HitlboError, match=r"budget changed from 20 to 30.*revise"):
        campaign(path=tmp_path / "c", budget=30)


def test_a_named_batch_is_the_same_after_it_was_run():
    opt = campaign()
    runs = opt.ask(2, batch="round 1")
    opt.tell({"id": 1, "temperature": 83, "yield": 5})
    pd.testing.assert_frame_equal(opt.ask(2, batch="round 1"), runs)
    with pytest.warns(h.HitlboWarning, match="2 runs, not 3"):
        opt.ask(3, batch="round 1")


@pytest.mark.parametrize("values", [[61.5, 12, 40], [61.5]])
def test_old_numbers_on_a_new_batch_draw_a_warning(values):
    opt = campaign()
    assert not opt.tell(opt.ask(len(values)).assign(**{"yield": values})).warnings
    with pytest.warns(h.HitlboWarning, match="identical"):
        opt.tell(opt.ask(len(values)).assign(**{"yield": values}))


def test_two_batches_of_zeros_are_no_slip():
    opt = campaign()
    assert not any(opt.tell(opt.ask(2).assign(**{"yield": 0})).warnings for _ in range(2))


def test_an_old_value_in_a_new_table_stays_corrected():
    opt = campaign()
    opt.tell(row(30, 850, impurity=None))
    opt.correct(1, {"yield": 85, "temperature": 35})
    assert opt.tell({"id": 1, "yield": 850}).skipped == [1]
    assert opt.tell(row(30, 850)).recorded == [1]
    assert result(opt, 1)[["temperature", "yield", "impurity"]].tolist() == [35, 85, 2]


def test_going_back_to_an_earlier_correction_warns_and_has_a_way():
    opt = campaign()
    opt.tell(row())
    opt.correct(1, {"yield": 51})
    opt.correct(1, {"yield": 52})
    with pytest.warns(h.HitlboWarning, match="again=True"):
        opt.correct(1, {"yield": 51})
    assert result(opt, 1)["yield"] == 52
    opt.correct(1, {"yield": 51}, again=True)
    assert result(opt, 1)["yield"] == 51


def test_excluding_again_in_a_later_session_warns_and_has_a_way(tmp_path):
    opt = campaign(path=tmp_path / "c")
    opt.tell(row())
    opt.exclude(1)
    opt.include(1)
    later = h.Optimizer.open(opt.path)
    with pytest.warns(h.HitlboWarning, match="again=True"):
        later.exclude(1)
    later.exclude(1, "it was wet after all")
    assert result(opt, 1)["status"] == "excluded"


@pytest.mark.parametrize("form", ["frame", "dicts", "series", "sheet.csv", "sheet.xlsx"])
def test_what_was_exported_can_be_told_back(tmp_path, form):
    opt = campaign(parameters=[*PARAMETERS, h.Context("lot")])
    opt.tell([row(30, "61 ± 2", id="007", note="=1+1", lot="A"), row(40, "<5"), row(50, status="excluded")])
    opt.ask(4, batch="1")
    opt.tell({"id": 4, "temperature": 83, "yield": 100 / 3})
    opt.fail(5, "dropped")
    opt.fail(6, infeasible=True)
    before = len(opt.history)
    if form.startswith("sheet"):
        opt.export(tmp_path / form, shuffle=True)
        tables = [tmp_path / form]
    else:
        frames = [opt.results, opt.pending, opt.best()]
        rows = {"frame": frames, "dicts": [frame.to_dict("records") for frame in frames]}
        tables = rows.get(form) or [series for frame in frames for _, series in frame.iterrows()]
    assert not any(opt.tell(table).warnings for table in tables)
    assert len(opt.history) == before


def test_a_sheet_that_excel_has_rounded_is_the_same_sheet():
    opt = campaign()
    opt.tell(row(value=100 / 3, time=10 / 7))
    assert opt.tell(row(value=33.33333333, time=1.428571429)).skipped == [1]
    assert opt.tell(row(id=1, value=33.33333333, time=1.428571429)).skipped == [1]


def test_exporting_again_keeps_a_sheet_that_was_filled_in_but_not_told(tmp_path):
    opt, sheet = campaign(), tmp_path / "sheet.csv"
    opt.ask(2)
    opt.export(sheet)
    opt.export(sheet)
    assert list(tmp_path.iterdir()) == [sheet]
    pd.read_csv(sheet).assign(**{"yield": [40, 50]}).to_csv(sheet, index=False)
    with pytest.warns(h.HitlboWarning, match="not been told"):
        opt.export(sheet)
    (kept,) = set(tmp_path.iterdir()) - {sheet}
    assert opt.tell(kept).recorded == [1, 2]
