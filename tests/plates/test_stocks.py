"""A stock for each level, what goes into every well, and what can be pipetted."""

import random

import numpy as np
import pytest
from cell_free import PARAMETERS, STRENGTHS, WELLS, campaign, stocks

import hitlbo as h
from hitlbo.problem import define
from hitlbo.space import Region, Space

pytestmark = pytest.mark.filterwarnings("error")
VOLUMES = [f"{source}_volume" for source in WELLS]


def test_each_level_is_its_own_source_and_blanks_get_what_every_well_does():
    runs = campaign().ask(20, plate=24, blanks=2)
    blanks, runs = runs[runs["Mg"].isna()], runs.dropna(subset=["Mg"])
    assert blanks[VOLUMES].to_numpy().tolist() == [[0, 0, 0, 6.6, 13.4]] * 2
    assert runs[VOLUMES].sum(axis=1).tolist() == pytest.approx([20] * 20)
    for level, strength in STRENGTHS["amount"]["crowder"].items():
        made = runs[f"{level}_volume"] * strength / 20
        assert made.tolist() == pytest.approx(runs["amount"].where(runs["crowder"] == level, 0).tolist())


@pytest.mark.parametrize("seed", range(24))
def test_whatever_may_be_suggested_can_be_pipetted(seed):
    rng = random.Random(seed)
    drop, smallest = rng.choice([None, 0.025, 0.1]), rng.choice([0.1, 0.5, 1])
    magnesium = rng.choice(
        [PARAMETERS[0], h.Continuous("Mg", 0.01, 40, log=True), h.Integer("Mg", 0, 30), h.Discrete("Mg", [0, 1, 8, 30])]
    )
    weak = rng.choice([5, 12, 30])
    rule = stocks({"Mg": 100, "amount": {"crowder": {"PEG": 40, "Ficoll": weak}}}, drop=drop, smallest=smallest)
    space = Space(define([magnesium, *PARAMETERS[1:]], [h.Objective("y", "max")], constraints=[rule]))
    region, draws = Region(space, rng.choice([{}, {"amount": 3}])), np.random.default_rng(seed)
    points = region.sample(300, draws)
    points = np.vstack([points, region.around(points, np.full(len(points), 0.2), draws)])
    recipes = [region.conditions(point) for point in points]
    assert {recipe["crowder"] for recipe in recipes} == {"none", "PEG", "Ficoll"}
    for recipe in recipes:
        volumes = np.array(list(rule.volumes(recipe).values()))
        assert volumes.sum() == pytest.approx(20)
        assert volumes[volumes != 0].min() >= smallest - 1e-9
        assert not drop or np.allclose(volumes / drop, np.rint(volumes / drop))
        assert magnesium.low <= recipe["Mg"] <= magnesium.high


def test_a_run_done_by_hand_with_a_tiny_volume_is_allowed_and_one_that_overfills_is_not():
    opt = campaign(concentrations={"Mg": 100, "amount": {"crowder": {"PEG": 40, "Ficoll": 10}}})
    opt.tell([{"Mg": 0.01, "crowder": "PEG", "amount": 8, "signal": 1}])
    with pytest.warns(h.HitlboWarning, match=r"the stocks take 22\.6"):
        opt.tell([{"Mg": 0, "crowder": "Ficoll", "amount": 8, "signal": 2}])
    assert opt.standings()["allowed"].tolist() == [True, False]


def test_tiny_volumes_are_pointed_out_unless_the_least_is_declared():
    parameters = [h.Continuous("Mg", 0.01, 0.5, log=True)]
    loose = campaign(parameters, concentrations={"Mg": 100}, drop=None, smallest=None, wells=None)
    with pytest.warns(h.HitlboWarning, match="few pipettes can deliver.*smallest="):
        loose.ask(4)
    assert (
        campaign(parameters, concentrations={"Mg": 100}, drop=None, smallest=0.05, wells=None).ask(4)["Mg"].min()
        >= 0.25
    )


def coarse(magnesium):
    """One drop gives 2.5 mM."""
    rule = h.Stocks({"Mg": 100}, volume=20, top_up="water", drop=0.5)
    return h.Optimizer([magnesium, h.Continuous("T", 20, 80)], [h.Objective("y", "max")], constraints=[rule], seed=0)


@pytest.mark.parametrize("magnesium", [h.Continuous("Mg", 0, 20), h.Integer("Mg", 1, 20)])
@pytest.mark.parametrize("order", [{"fixed": {"Mg": 1}}, {"fixed": {"Mg": [5, 1]}}, {"controls": [{"Mg": 1, "T": 30}]}])
def test_a_value_that_drops_cannot_come_near_is_refused(magnesium, order):
    with pytest.raises(h.HitlboError, match=r"Mg of 1 cannot be made.*gives 2\.5.*nearest are 0 and.*dilute the stock"):
        coarse(magnesium).ask(2, **order)


@pytest.mark.parametrize("magnesium", [h.Continuous("Mg", 0, 20), h.Integer("Mg", 1, 20)])
def test_a_small_move_warns_and_a_very_small_one_does_not(magnesium):
    opt = coarse(magnesium)
    with pytest.warns(h.HitlboWarning, match="Mg of 12 is made as 1"):
        runs = opt.ask(2, fixed={"Mg": 12})
    assert opt.tell(runs.assign(y=[1, 2])).recorded == [1, 2]
    assert set(coarse(h.Continuous("Mg", 0, 20)).ask(2, fixed={"Mg": 9.9})["Mg"]) == {10}


def test_a_listed_value_that_drops_cannot_give_is_named():
    with pytest.warns(h.HitlboWarning, match=r"Mg cannot be made at 1, 2, 4, 8.*Runs take 2\.5, 5, 7\.5"):
        coarse(h.Discrete("Mg", [1, 2, 4, 8])).ask(3)


def test_an_earlier_run_is_moved_to_drops_as_a_control():
    opt = coarse(h.Continuous("Mg", 0, 20))
    opt.tell({"Mg": 7, "T": 30, "y": 1})
    with pytest.warns(h.HitlboWarning, match=r"control's Mg of 7 is made as 7\.5"):
        assert opt.ask(controls=[1])["Mg_volume"].iloc[-1] == 1.5


def test_a_fixed_value_under_the_least_volume_is_refused():
    with pytest.raises(h.HitlboError, match=r"least volume of the stock of Mg gives 0\.5 mM"):
        campaign().ask(fixed={"Mg": 0.25})


def test_a_recipe_is_the_control_of_a_first_plate_and_is_followed_to_the_next(tmp_path):
    def notebook():
        opt, order = campaign(path=tmp_path / "c"), {"plate": 12, "replicates": 2, "controls": [standard]}
        return opt, [opt.ask(2, batch=batch, **order) for batch in ("first", "second")]

    standard = {"Mg": 10, "crowder": "none"}
    opt, plates = notebook()
    controls = [run for run in opt.snapshot().runs if run.control]
    assert [run.conditions for run in controls] == [standard | {"amount": None}] * 4
    assert {run.control for run in controls} == {controls[0].id}
    assert (notebook()[1][1].equals(plates[1]), len(opt.pending)) == (True, 12)


@pytest.mark.parametrize(
    ("recipe", "words"),
    [
        ({"Mg": 10}, "gives no crowder"),
        ({"Mg": 10, "crowder": "PEG"}, "gives no amount"),
        ({"Mg": 10, "crowder": "PGE"}, "Did you mean 'PEG'"),
        ({"Mg": 10, "crowder": "none", "K": 1}, "'K' is not a parameter"),
        ({"Mg": 80, "crowder": "none"}, "the stocks take 22.6"),
        ({"Mg": -5, "crowder": "none"}, "less than nothing"),
    ],
)
def test_a_control_that_cannot_be_made_is_refused(recipe, words):
    with pytest.raises(h.HitlboError, match=words):
        campaign().ask(controls=recipe)


def test_a_stock_in_another_unit_is_converted_and_says_so():
    with pytest.warns(h.HitlboWarning, match=r"Mg, 0\.1 M, was converted to 100 mM"):
        opt = campaign(concentrations={"Mg": "0.1 M", "amount": {"crowder": {"PEG": "40%", "Ficoll": 30}}})
    assert opt.constraints == (stocks(),)


def test_stocks_and_their_wells_follow_a_renaming_and_survive_the_file(tmp_path):
    opt = campaign(path=tmp_path / "c")
    opt.revise(rename={"Mg": "Mg2+", "crowder": "polymer", ("crowder", "PEG"): "PEG 8000"})
    (rule,) = h.Optimizer.open(opt.path).constraints
    assert rule.concentrations == {"Mg2+": 100, "amount": {"polymer": {"PEG 8000": 40, "Ficoll": 30}}}
    assert (rule.wells["Mg2+"], rule.wells["PEG 8000"], rule.wells["lysate"]) == ("A1", "A2", ["B1", "B2"])
    assert eval(f"h.{rule!r}") == rule
    opt.undo()
    assert opt.constraints == (stocks(),)


def test_a_dropped_level_keeps_its_stock_for_old_runs():
    amount = h.Continuous("amount", 0.5, 8, unit="%")
    opt = campaign([PARAMETERS[0], h.Categorical("crowder", ["PEG", "Ficoll"]), amount])
    opt.tell({"Mg": 5, "crowder": "Ficoll", "amount": 3, "signal": 1})
    opt.revise([PARAMETERS[0], h.Categorical("crowder", ["PEG"]), amount])
    assert (opt.results["Ficoll_volume"].tolist(), set(opt.ask(4)["Ficoll_volume"])) == ([2], {0})


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"concentrations": {"amount": {"crowder": {"PEG": 40}}}, "wells": None}, "no stock for crowder Ficoll"),
        ({"parameters": [*PARAMETERS[:2], h.Continuous("amount", 1, 8)]}, "no stock for crowder none.*only_if"),
        ({"concentrations": {"amount": {"PEG": 40, "Ficoll": 30}}}, "one for each level of exactly one choice"),
        ({"concentrations": {"amount": {"Mg": {1: 40}}}, "wells": None}, "not a choice from a list"),
        ({"concentrations": {"Mg": "2 g/L"}, "wells": None}, "but Mg is in mM"),
        ({"always": {"lysate": 20}}, "leaves no room"),
        ({"always": {"lysate": 6.61}}, "not a whole number of drops"),
        ({"always": {"lysate": 0.05}}, "under the least volume"),
        ({"always": {"Mg": 1}}, "cannot both be varied"),
        ({"wells": {"lysat": "A1"}}, "Did you mean 'lysate'"),
        ({"wells": {"Mg": "A1", "PEG": "a01"}}, "A1 cannot hold both Mg and PEG"),
        ({"wells": {"Mg": "tube"}}, "is not a well"),
    ],
)
def test_stocks_that_cannot_work_are_refused(changes, words):
    with pytest.raises(h.HitlboError, match=words):
        campaign(**changes)
