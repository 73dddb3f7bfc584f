import json
import random
import sqlite3
from contextlib import closing, suppress

import openpyxl
import pandas as pd
import pytest

import hitlbo as h

LOOKS = ["precipitate", "hazy", "clear"]
OIL, SIZE = h.Continuous("oil", 0, 40), h.Objective("size", "min")


def campaign(*grades, path=None, **more):
    return h.Optimizer([OIL], [SIZE, *(grades or [h.Grade("look", LOOKS, at_least="clear")])], path=path, **more)


def told(*looks, **more):
    opt = campaign(**more)
    opt.tell([{"oil": oil, "size": 10 + oil, "look": look} for oil, look in enumerate(looks)])
    return opt


def positions(runs, name="look"):
    return [run.readings[name].value for run in runs]


def test_a_grade_is_stored_and_shown_by_name_and_held_by_position(tmp_path):
    opt = campaign(path=tmp_path / "c")
    receipt = opt.tell([{"oil": 5, "size": 20, "look": " Clear"}, {"oil": 30, "size": 90, "look": "hazy"}])
    reopened = h.Optimizer.open(opt.path)
    assert reopened.results["look"].tolist() == receipt.table["look"].tolist() == ["clear", "hazy"]
    assert positions(reopened.snapshot().runs) == [2, 1]
    assert "look hazy" in opt.history["details"].iloc[-1]
    with closing(sqlite3.connect(opt.path)) as file:
        (payload,) = file.execute("SELECT payload FROM events WHERE number = 2").fetchone()
    assert json.loads(payload)["runs"][0]["readings"]["look"] == {"level": "clear"}


@pytest.mark.parametrize(
    ("levels", "yes", "no"),
    [
        (["no", "yes"], "yes", "no"),
        (["fail", "pass"], "pass", "fail"),
        (["yes", "no"], "yes", "no"),
        (["haze", "no haze"], "haze", "no haze"),
        ([False, True], True, False),
        ([1, 0], 1, 0),
    ],
)
def test_two_levels_take_yes_and_no_by_their_meaning(levels, yes, no):
    opt = campaign(h.Grade("gel", levels))
    cells = ["Yes", "TRUE", True, 1, 1.0, "1", "no", "False", False, 0, 0.0, "0"]
    opt.tell([{"oil": oil, "gel": cell} for oil, cell in enumerate(cells)])
    assert opt.results["gel"].tolist() == [yes] * 6 + [no] * 6


@pytest.mark.parametrize(("levels", "cell"), [(LOOKS, "cloudy"), (LOOKS, 2), (LOOKS, "yes"), ([1, 2], 0)])
def test_any_other_word_is_refused_with_the_levels(levels, cell):
    with pytest.raises(h.HitlboError, match=f"not a grade of look. Choose from {levels[0]!r}"):
        campaign(h.Grade("look", levels)).tell({"oil": 1, "look": cell})


@pytest.mark.filterwarnings("ignore::hitlbo.HitlboWarning")
def test_other_words_can_be_explained_and_a_correction_takes_a_name():
    opt = campaign()
    opt.tell(pd.DataFrame({"oil": [1], "Look (by eye)": ["cloudy"]}), levels={"look": {"cloudy": "hazy"}})
    opt.correct(1, {"look": "clear"})
    assert "look hazy → clear" in opt.history["details"].iloc[-1]
    with pytest.raises(h.HitlboError, match="already has look clear, and the row gives precipitate"):
        opt.tell({"id": 1, "look": "precipitate"})


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize("levels", [LOOKS, ["-", "+", "++"], ["none", "pending", "1,5"], [1, 2, 3]])
def test_a_work_sheet_gives_every_level_back(levels, suffix, tmp_path):
    opt, twin = (campaign(h.Grade("look", levels)) for _ in range(2))
    opt.tell([{"oil": oil, "size": 5, "look": level} for oil, level in enumerate(levels)])
    opt.export(tmp_path / f"runs{suffix}")
    assert not twin.tell(tmp_path / f"runs{suffix}").warnings
    assert twin.results["look"].tolist() == levels


def test_the_workbook_has_a_drop_down_for_each_grade(tmp_path):
    opt = campaign(h.Grade("look", LOOKS), h.Grade("growth", ["-", "+", "a, b"]))
    opt.tell({"oil": 1, "status": "pending"})
    opt.export(tmp_path / "runs.xlsx")
    book = openpyxl.load_workbook(tmp_path / "runs.xlsx")
    lists = {
        book["Runs"][f"{str(v.sqref)[0]}1"].value: v.formula1 for v in book["Runs"].data_validations.dataValidation
    }
    assert lists["look"] == '"precipitate,hazy,clear"'
    sheet, cells = lists["growth"].split("!")
    assert [cell.value for cell in book[sheet][cells][0]] == ["-", "+", "a, b"]


@pytest.mark.filterwarnings("ignore::hitlbo.HitlboWarning")
def test_positions_follow_a_new_level_a_rename_and_a_merge():
    opt = told(*LOOKS)
    opt.learn_from([{"oil": 9, "look": "clear"}, {"oil": 8, "look": "hazy"}], name="old")
    opt.revise(objectives=[SIZE, h.Grade("look", ["solid", *LOOKS], at_least="hazy")])
    assert positions(opt.snapshot().runs) == [1, 2, 3]
    opt.revise(rename={"look": "aspect", ("look", "hazy"): "cloudy", ("look", "precipitate"): "solid"})
    assert opt.objectives[1] == h.Grade("aspect", ["solid", "cloudy", "clear"], at_least="cloudy")
    assert positions(opt.snapshot().runs, "aspect") == [0, 1, 2]
    assert positions(opt.snapshot().earlier[0].runs, "aspect") == [2, 1]
    assert opt.tell({"id": 2, "look": "hazy"}).recorded == []
    opt.undo()
    assert opt.results["look"].tolist() == LOOKS


def test_no_revision_or_undo_leaves_a_reading_without_its_level():
    opt, two = told("hazy", "clear"), [SIZE, h.Grade("look", ["precipitate", "clear"])]
    with pytest.raises(h.HitlboError, match="must keep 'hazy'"):
        opt.revise(objectives=two)
    with pytest.raises(h.HitlboError, match="cannot become a number"):
        opt.revise(objectives=[SIZE, h.Objective("look", "max")])
    with pytest.raises(h.HitlboError, match="cannot become a grade"):
        opt.revise(objectives=[h.Grade("size", ["no", "yes"])])
    opt.correct(1, {"look": "clear"})
    opt.revise(objectives=two)
    with pytest.raises(h.HitlboError, match="later events rest on it"):
        opt.undo(3)
    assert positions(opt.snapshot().runs) == [1, 1]


def test_zeros_and_ones_become_no_and_yes():
    opt = h.Optimizer([OIL], [h.Objective("gel", "max", valid=(0, 1))])
    opt.tell({"oil": [1, 2], "gel": [0, 1]})
    opt.revise(objectives=[h.Grade("gel", ["no", "yes"])])
    assert opt.results["gel"].tolist() == ["no", "yes"]


def test_a_cheap_source_grades_on_the_same_levels():
    flask = h.Source("flask", primary=True)
    opt = campaign(sources=[flask, h.Source("eye", cost=0.1, measures=["look"])])
    opt.tell({"oil": 3, "source": "eye", "look": "hazy"})
    assert opt.results.loc[0, ["look", "status"]].tolist() == ["hazy", "done"]
    with pytest.raises(h.HitlboError, match="is a grade"):
        campaign(sources=[flask, h.Source("eye", units={"look": "NTU"})])


@pytest.mark.parametrize(("size", "warns"), [(4, False), (24, True)])
def test_two_batches_of_yes_and_no_may_agree_by_chance(size, warns, recwarn):
    opt = h.Optimizer([OIL], [h.Objective("gel", "max", valid=(0, 1))], seed=0)
    for runs in [opt.ask(size, batch=name) for name in ("Monday", "Tuesday")]:
        opt.tell(runs.assign(gel=[0, 1, 0, 0] * (size // 4)))
    assert any("identical" in str(warning.message) for warning in recwarn) == warns


@pytest.mark.filterwarnings("ignore::hitlbo.HitlboWarning")
@pytest.mark.parametrize("seed", range(12))
def test_whatever_is_revised_or_undone_no_grade_is_lost_or_misplaced(seed):
    rng, opt = random.Random(seed), told(*LOOKS)

    def levels():
        return list(opt.objectives[1].levels)

    def regrade(new):
        opt.revise(objectives=[SIZE, h.Grade("look", new)], again=True)

    steps = [
        lambda: opt.correct(rng.randint(1, 3), {"look": rng.choice(levels())}, again=True),
        lambda: regrade(rng.sample(levels(), len(levels()) - 1)),
        lambda: regrade(rng.sample([*levels(), f"new {rng.random()}"], len(levels()) + 1)),
        lambda: opt.revise(rename={("look", rng.choice(levels())): rng.choice([*levels(), "other"])}, again=True),
        lambda: opt.undo(rng.randint(3, len(opt.history) + 2), again=True),
    ]
    for _ in range(40):
        with suppress(h.HitlboError):
            rng.choice(steps)()
        assert positions(opt.snapshot().runs) == [levels().index(name) for name in opt.results["look"]]


def test_a_second_plate_with_the_same_grades_is_not_skipped_in_silence():
    opt = campaign(h.Grade("gel", ["no", "yes"]))
    for name in ("first", "second"):
        opt.ask(2, batch=name, plate=6, in_order=True)
    grades = {"well": ["A1", "A2"], "gel": ["yes", "no"]}
    opt.tell([{"id": id, "size": 5} for id in (1, 2)])
    opt.tell(grades, fill={"batch": "first"})
    with pytest.raises(h.HitlboError, match=r"has these grades already.*'batch': 'second'"):
        opt.tell(grades)
    assert opt.tell(grades, fill={"batch": "second"}).recorded == [3, 4]
