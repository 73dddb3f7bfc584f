"""The plan changes, and every result stays."""

import pandas as pd
import pytest
from bench_campaign import IMPURITY, PARAMETERS, SOLVENT, SOURCES, TEMPERATURE, TIME, YIELD, campaign, result, row

import hitlbo as h

pytestmark = pytest.mark.filterwarnings("error")
BASE = h.Categorical("base", ["None", "Et3N"])


@pytest.fixture
def opt():
    opt = campaign(budget=10)
    opt.tell([row(30, 40), row(110, 50, solvent="water")])
    return opt


def test_what_is_left_out_stays(opt):
    opt.revise(budget=20)
    assert (opt.budget, list(opt.parameters)) == (20, PARAMETERS)
    opt.revise(budget=None)
    assert opt.budget is None


def test_a_new_parameter_needs_a_value_for_the_old_runs(opt):
    opt.repeat(1)
    with pytest.raises(h.HitlboError, match="fill="):
        opt.revise(parameters=[*PARAMETERS, BASE])
    opt.revise(parameters=[*PARAMETERS, BASE, h.Context("lot")], fill={"base": "none"})
    assert [*opt.results["base"], *opt.pending["base"]] == ["None"] * 3
    assert opt.tell(row(30, 40)).skipped == [1]
    with pytest.raises(h.HitlboError, match="no value for base"):
        opt.tell(row(50))


def test_results_at_dropped_levels_stay_and_can_be_told_back(opt):
    opt.revise(
        parameters=[h.Continuous("temperature", 20, 60, unit="°C"), TIME, h.Categorical("solvent", ["DMF", "THF"])]
    )
    assert result(opt, 2)[["temperature", "solvent"]].tolist() == [110, "water"]
    assert opt.tell(opt.results).skipped == [1, 2]
    runs = opt.ask(4)
    assert runs["temperature"].max() <= 60
    assert "water" not in set(runs["solvent"])


def test_a_dropped_objective_comes_back_with_its_values(opt):
    opt.revise(objectives=[YIELD])
    assert "impurity" not in opt.results
    opt.revise(objectives=[YIELD, IMPURITY, h.Limit("colour", upper=3)])
    assert result(opt, 1)[["impurity", "status"]].tolist() == [2, "partial"]


def test_rename_reaches_results_constraints_and_old_sheets():
    opt = campaign(sources=SOURCES, constraints=[h.Forbidden({"temperature": (100, 120)})])
    opt.tell(row(source="plate", impurity=None))
    opt.revise(rename={"temperature": "T", "yield": "assay", "plate": "screen"})
    assert result(opt, 1)[["T", "assay", "source"]].tolist() == [80, 50, "screen"]
    assert (opt.constraints[0].conditions, opt.sources[1].measures) == ({"T": (100, 120)}, ("assay",))
    assert opt.tell([row(source="plate", impurity=None), row(30)]).recorded == [2]


def test_results_follow_the_primary_source_when_it_gets_a_name(opt):
    opt.revise(sources=SOURCES)
    assert set(opt.results["source"]) == {"flask"}


def test_a_new_cost_applies_to_pending_runs_and_not_to_what_was_spent(opt):
    opt.ask(2)
    opt.tell({"id": 3, "yield": 45})
    opt.revise(sources=[h.Source("primary", cost=3)])
    assert (opt.spent, opt.remaining) == (1, 6)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"parameters": [h.Continuous("temperature", 290, 390, unit="K"), TIME, SOLVENT]}, "°C.*K"),
        ({"objectives": [h.Objective("y", "max", unit="g")], "rename": {"yield": "y"}}, "%.*g"),
        ({"parameters": [TEMPERATURE, TIME, h.Integer("solvent", 1, 3)]}, "id 1 has 'DMF'"),
        ({"parameters": [*PARAMETERS, BASE], "fill": {"base": "Et3M"}}, "Et3N"),
        ({"rename": {"tiem": "t"}}, "Did you mean 'time'"),
        ({"rename": {"time": "solvent"}}, "more than once"),
        ({"rename": {"time": "t"}, "parameters": PARAMETERS}, "lack it"),
        ({"constraints": [h.Linear({"time": 1}, lower=100)]}, "(?i)rule"),
    ],
)
def test_a_revision_that_would_misread_results_is_refused(opt, arguments, words):
    with pytest.raises(h.HitlboError, match=words):
        opt.revise(**arguments)
    assert len(opt.history) == 2


def test_a_unit_cannot_be_changed_in_two_steps(opt):
    opt.revise(objectives=[h.Objective("yield", "max")])
    with pytest.raises(h.HitlboError, match="has data in %"):
        opt.revise(objectives=[h.Objective("yield", "max", unit="g")])


def test_new_candidates_bring_their_levels():
    opt = campaign(parameters=None, candidates=pd.DataFrame({"ligand": ["a", "b"]}))
    opt.revise(candidates=pd.DataFrame({"ligand": ["a", "b", "c"]}))
    assert opt.parameters[0].levels == ("a", "b", "c")


def test_a_revision_can_be_undone_until_results_rest_on_it(opt):
    opt.revise(rename={"time": "hours"})
    opt.tell(row(70))
    with pytest.raises(h.HitlboError, match="rest on it"):
        opt.undo(3)
    opt.undo()
    opt.undo()
    assert opt.results["time"].tolist() == [10, 10]


def test_a_new_valid_range_points_at_the_results_outside_it():
    opt = campaign()
    opt.tell(row(value=850))
    with pytest.warns(h.HitlboWarning, match=r"id 1 \(yield 850\)"):
        opt.revise(objectives=[h.Objective("yield", "max", unit="%", valid=(0, 100))])
    assert opt.results["yield"].tolist() == [850]
