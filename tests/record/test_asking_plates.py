"""Replicates, controls, blanks and wells, as `ask` hands them out."""

import pytest
from bench_campaign import PARAMETERS, SOURCES, YIELD, campaign, row

import hitlbo as h

pytestmark = pytest.mark.filterwarnings("error")

SETTINGS = ["temperature", "time", "solvent"]


@pytest.fixture
def opt(tmp_path):
    opt = campaign(objectives=[YIELD], path=tmp_path / "plates.hitlbo")
    opt.tell({"temperature": 80, "time": 10, "solvent": "DMF", "yield": 50})
    return opt


def test_each_recipe_and_control_is_there_as_often_as_asked(opt):
    runs = opt.ask(30, batch="plate 1", plate=96, replicates=3, controls=[1, 1])
    assert (len(runs), runs["well"].nunique()) == (96, 96)
    assert sorted(runs.groupby(SETTINGS).size()) == [3] * 30 + [6]
    assert (runs["why"] == "A control: repeats run 1.").sum() == 6
    assert "plate" not in runs


def test_a_well_never_moves(opt):
    opt.ask(batch="older")
    wells = opt.ask(24, batch="plate 1", plate=24).set_index("id")["well"]
    opt.tell([{"id": 2, "yield": 5}, {"id": 4, "yield": 6}])
    reopened = h.Optimizer.open(opt.path)
    assert reopened.pending.set_index("id")["well"].equals(wells.drop(4))
    assert reopened.results.set_index("id").loc[4, "well"] == wells[4]
    assert reopened.ask(24, batch="plate 1", plate=24).set_index("id")["well"].equals(wells)
    with pytest.raises(h.HitlboError, match="lies in well"):
        opt.correct(4, {"batch": "plate 2"})


def test_a_campaign_with_no_plate_has_no_column_for_wells(opt):
    runs = opt.ask(2, replicates=2)
    assert runs.duplicated(SETTINGS).tolist() == [False, True, False, True]
    assert "well" not in {*runs, *opt.results, *opt.pending}


def test_a_parameter_called_well_keeps_its_column():
    opt = h.Optimizer([h.Integer("well", 1, 20)], [YIELD], seed=0)
    runs = opt.ask(2, plate=6, in_order=True)
    assert (runs["plate_well"].tolist(), runs["well"].dtype.kind) == (["A1", "A2"], "i")


def test_further_plates_each_have_the_controls_and_blanks(opt):
    runs = opt.ask(5, plate=6, controls=1, blanks=1)
    assert runs.groupby("plate")["why"].agg(lambda why: why.str.match("A (control|blank)").sum()).tolist() == [2, 2]
    assert set(opt.pending["batch"]) == {"plate 1"}


def test_a_blank_is_free_and_recorded_but_not_modelled():
    opt = h.Optimizer([h.Continuous("x", 0, 1)], [h.Objective("y", "min")], budget=5, seed=0)
    runs = opt.ask(5, plate=6, blanks=1)
    opt.tell(runs.assign(y=(1 + runs["x"]).fillna(0.9)))
    assert (opt.results["status"].value_counts().to_dict(), opt.spent) == ({"done": 5, "blank": 1}, 5)
    assert opt.best()["y"].min() > 1
    opt.revise([h.Continuous("x", 0, 1), h.Continuous("z", 0, 1)], fill={"z": 0.5})
    assert opt.results["z"].isna().tolist() == (opt.results["status"] == "blank").tolist()


def test_the_budget_pays_for_replicates_and_controls():
    opt = campaign(budget=12)
    opt.tell(row())
    with pytest.warns(h.HitlboWarning, match="Only 3 of 10"):
        assert len(opt.ask(10, replicates=3, controls=[1])) == 12
    with pytest.raises(h.HitlboError, match="controls alone"):
        opt.ask(controls=[1])


def test_new_recipes_are_measured_as_the_controls_are():
    opt = campaign(sources=SOURCES)
    opt.tell({"temperature": 80, "time": 10, "solvent": "DMF", "yield": 50, "source": "plate"})
    assert set(opt.ask(3, controls=[1])["source"]) == {"plate"}


def test_the_controls_count_against_a_cap(opt):
    runs = opt.ask(8, plate=24, controls=[1], shared={"temperature": 2, "solvent": 1})
    assert (set(runs["solvent"]), runs["temperature"].nunique()) == ({"DMF"}, 2)


def test_a_list_allows_only_its_values(opt):
    runs = opt.ask(8, fixed={"solvent": ["thf", "water"], "temperature": [40]})
    assert (set(runs["solvent"]), set(runs["temperature"])) == ({"THF", "water"}, {40})
    with pytest.warns(h.HitlboWarning, match="controls keep their own temperature, 80"):
        opt.ask(controls=[1], fixed={"temperature": 40})


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"plate": 100}, "no plate of 100"),
        ({"replicates": 0}, "at least 1"),
        ({"replicates": 10**9}, "limit of 10,000"),
        ({"replicates": 769}, "1,538 runs, over the limit of 1,536"),
        ({"replicates": 700, "plate": 96, "blanks": 10}, "1,570 runs, over the limit of 1,536"),
        ({"controls": [99]}, "no run with id 99"),
        ({"blanks": 2}, "need a plate"),
        ({"plate": 6, "blanks": 6}, "take 6 wells"),
        ({"shared": {"temperature": 0}}, "at least 1"),
        ({"shared": {"temp": 2}}, "Did you mean 'temperature'|Choose from"),
        ({"fixed": {"solvent": []}}, "has no value"),
        ({"fixed": {"solvent": ["DMF", "DFM"]}}, "Did you mean 'DMF'"),
        ({"fixed": {"time": (10, 20)}}, "not within a range"),
        ({"fixed": {"time": [10, 99]}}, "outside its range"),
    ],
)
def test_a_bad_order_is_refused(opt, arguments, words):
    with pytest.raises(h.HitlboError, match=words):
        opt.ask(2, **arguments)
    assert opt.pending.empty


@pytest.mark.parametrize(
    "other",
    [{"n": 1}, {"n": 3}, {"fixed": {"temperature": 65}}, {"fixed": None}, {"replicates": 2}, {"shared": ["time"]}],
)
def test_a_name_used_again_for_another_order_is_pointed_out(other):
    opt, order = campaign(parameters=PARAMETERS), {"n": 2, "fixed": {"temperature": 60}}
    first = opt.ask(batch="bath", **order)
    assert opt.ask(batch="bath", **order).equals(first)
    assert opt.ask(batch="bath").equals(first)
    with pytest.warns(h.HitlboWarning, match="Batch 'bath' exists"):
        assert opt.ask(batch="bath", **order | other).equals(first)
