import sqlite3
from contextlib import closing

import pytest

import hitlbo as h

HUNCH = {"temperature": (50, 70), "ligand": ["XPhos", "SPhos"], "time": "more"}
PARAMETERS = [
    h.Continuous("temperature", 20, 100, unit="°C"),
    h.Categorical("ligand", ["XPhos", "SPhos", "PPh3"]),
    h.Integer("time", 1, 24),
    h.Context("lot"),
]
OBJECTIVES = [h.Objective("yield", "max"), h.Objective("purity", "max")]


def campaign(path=None):
    return h.Optimizer(PARAMETERS, OBJECTIVES, path=path, seed=0)


def held(opt):
    return {one.name: one.expects for one in opt.snapshot().earlier}


def test_a_belief_is_one_event_that_costs_nothing_and_is_there_on_reopening(tmp_path):
    opt = campaign(tmp_path / "c.hitlbo")
    said = opt.believe({"Temperature": (50, 70), "ligand": ["xphos", "SPhos"], "time": "More"}, name="my hunch")
    assert "temperature 50 to 70 °C, ligand XPhos or SPhos, and more time" in said
    assert (held(h.Optimizer.open(opt.path)), opt.spent) == ({"my hunch": HUNCH}, 0)
    assert opt.history["details"].tolist()[1:] == [said]
    with closing(sqlite3.connect(opt.path)) as file:
        assert file.execute("PRAGMA user_version").fetchone() == (3,)


def test_the_same_name_or_the_same_subject_replaces_a_belief():
    opt = campaign()
    opt.believe(HUNCH, name="mine")
    opt.believe({"time": "less"}, name="mine")
    opt.believe({"temperature": 40})
    opt.believe({"ligand": "PPh3"})
    assert "replaces" in opt.believe({"temperature": 60})
    assert list(held(opt).values()) == [{"time": "less"}, {"temperature": [60]}, {"ligand": ["PPh3"]}]


@pytest.mark.parametrize(
    ("expected", "options", "words"),
    [
        ({"temprature": (50, 70)}, {}, "Did you mean 'temperature'"),
        ({"temperature": (300, 350)}, {}, "outside its range"),
        ({"temperature": [50, 70]}, {}, "round brackets"),
        ({"temperature": "hot"}, {}, "more"),
        ({"ligand": "more"}, {}, "not a level"),
        ({"lot": "A"}, {}, "best value is sought"),
        ({"time": 3, "Time": 4}, {}, "more than once"),
        ({}, {}, "empty"),
        (HUNCH, {"objective": "yeild"}, "Did you mean 'yield'"),
        (HUNCH, {"name": "primary"}, "source"),
    ],
)
def test_a_belief_that_does_not_fit_is_refused(expected, options, words):
    opt = campaign()
    with pytest.raises(h.HitlboError, match=words):
        opt.believe(expected, **options)
    assert len(opt.history) == 1


def test_a_belief_follows_renames_and_loses_what_is_dropped():
    opt = campaign()
    opt.believe(HUNCH, name="mine", objective="purity")
    opt.revise(rename={"temperature": "T", "purity": "area", ("ligand", "XPhos"): "X"})
    opt.revise(parameters=[opt.parameters[0], h.Categorical("ligand", ["X", "PPh3"])])
    (belief,) = opt.snapshot().earlier
    assert (belief.expects, belief.objective, belief.runs) == ({"T": (50, 70), "ligand": ["X"]}, "area", ())
    opt.revise(objectives=OBJECTIVES[:1])
    assert held(opt) == {}


def test_forget_takes_either_kind_and_can_be_undone():
    opt = campaign()
    opt.learn_from([{"time": 3, "yield": 40}], name="old")
    opt.believe(HUNCH, name="mine")
    with pytest.raises(h.HitlboError, match="name of an earlier campaign"):
        opt.believe(HUNCH, name="old")
    with pytest.raises(h.HitlboError, match="Did you mean 'mine'"):
        opt.forget("mien")
    opt.forget("old")
    opt.forget("mine")
    assert held(opt) == {}
    opt.undo()
    opt.learn_from([{"time": 3, "yield": 40}], name="old")
    assert set(held(opt)) == {"mine", "old"}


@pytest.mark.filterwarnings("ignore::hitlbo.HitlboWarning")
def test_running_the_notebook_again_changes_nothing(tmp_path):
    def notebook():
        opt = campaign(tmp_path / "c.hitlbo")
        opt.believe(HUNCH, name="mine")
        opt.believe({"time": "less"}, name="hers")
        opt.forget("mine")
        opt.believe(HUNCH, name="mine")
        opt.forget("hers")
        return held(opt), len(opt.history)

    assert notebook() == notebook() == ({"mine": HUNCH}, 6)


def test_the_aim_is_checked_and_is_part_of_a_named_batch():
    opt = campaign()
    with pytest.raises(h.HitlboError, match="Did you mean 'screen'"):
        opt.ask(2, aim="screening")
    first = opt.ask(2, batch="a", aim="map")
    assert opt.ask(2, batch="a", aim="Map").equals(first)
    with pytest.warns(h.HitlboWarning, match="differs in the aim"):
        opt.ask(2, batch="a", aim="screen")
