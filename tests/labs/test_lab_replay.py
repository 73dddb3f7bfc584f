"""Replayed tables, and through them what every lab does: measure, and score the regret."""

import numpy as np
import pandas as pd
import pytest

from hitlbo import labs
from hitlbo.errors import HitlboError
from hitlbo.problem import Categorical, Discrete, Grade, Limit, Measured, Objective, Source

YIELD = Objective("yield", "max")
SOURCES = [Source("flask", cost=2, primary=True), Source("plate", cost=0.5, measures=["yield"])]


@pytest.fixture
def table():
    return pd.DataFrame(
        {
            "ligand": ["A", "A", "B", "C", "D"],
            "heat": [20, 20, 40, 60, 20],
            "yield": [50.0, 70.0, 90.0, 10.0, 30.0],
            "price": [2.0, 2.0, 3.0, 5.0, 1.0],
            "quick": [5.0, 7.0, 9.0, 1.0, 3.0],
        }
    )


@pytest.fixture
def lab(table):
    objectives = [YIELD, Objective("price", "min")]
    return labs.replay(table, objectives, sources=SOURCES, readings={"plate": {"yield": "quick"}})


def runs(*ligands, **columns):
    heat = {"A": 20.0, "B": 40.0, "C": 60.0, "D": 20.0}
    return pd.DataFrame({"ligand": ligands, "heat": [heat[ligand] for ligand in ligands], **columns})


def test_the_table_declares_the_campaign(lab):
    assert list(lab.parameters) == [Categorical("ligand", ["A", "B", "C", "D"]), Discrete("heat", [20, 40, 60])]
    assert [objective.reference for objective in lab.objectives] == [10, 5]
    assert lab.candidates["ligand"].tolist() == ["A", "B", "C", "D"]
    assert lab.budget == 8


def test_a_measurement_draws_one_replicate(lab):
    assert set(lab.measure(runs(*"A" * 20))["yield"]) == {50, 70}


def test_a_cheap_source_reads_its_own_columns(lab):
    measured = lab.measure(runs("B", "B", source=["plate", None]))
    np.testing.assert_equal(measured[["yield", "price"]].to_numpy(), [[9, np.nan], [90, 3]])


def test_regret_counts_true_values_on_the_primary_source(lab):
    curve = lab.regret(runs("B", "A", "D", "B", source=["plate", "flask", "flask", "flask"]))
    # Above (10, 5), A covers 50 × 3, D adds 20 × 1 and B adds 30 × 2.
    assert curve["regret"].tolist() == [230, 80, 60, 0]
    assert curve["share"].tolist() == pytest.approx([1, 80 / 230, 60 / 230, 0])
    assert curve["cost"].tolist() == [0.5, 2.5, 4.5, 6.5]


def test_failed_and_excluded_runs_cost_but_achieve_nothing(lab):
    curve = lab.regret(runs("B", "B", status=["failed", "excluded"]))
    assert curve[["cost", "share"]].to_numpy().tolist() == [[2, 1], [4, 1]]


@pytest.mark.parametrize(
    ("objectives", "regret"),
    [
        ([YIELD], [80, 60, 30, 0]),
        ([Objective("yield", "min")], [0, 0, 0, 0]),
        ([Objective("yield", 55)], [40, 20, 0, 0]),
        ([YIELD, Limit("price", upper=2)], [50, 30, 0, 0]),
    ],
)
def test_regret_of_one_objective_is_in_its_own_units(table, objectives, regret):
    lab = labs.replay(table[["ligand", "heat", *(objective.name for objective in objectives)]], objectives)
    assert lab.regret(runs(*"CDAB"))["regret"].tolist() == regret


def test_headers_and_levels_as_people_save_them(table):
    untidy = table[["ligand", "heat", "yield"]].set_axis(["ligand ", "heat", "Yield"], axis=1)
    untidy.loc[1, "ligand "] = "A "
    assert labs.replay(untidy, [YIELD]).truth({"ligand": "A", "heat": 20}) == [60]


def test_labels_are_carried_along(table):
    lab = labs.replay(table, [YIELD], labels=["price", "quick"])
    assert [parameter.name for parameter in lab.parameters] == ["ligand", "heat"]
    assert lab.candidates["price"].tolist() == [2, 3, 5, 1]


@pytest.mark.parametrize(
    ("changes", "arguments", "message"),
    [
        ({}, {"objectives": [Objective("yeild", "max")]}, "Did you mean 'yield'"),
        ({"yield": [1, 2, "n.d.", 4, 5]}, {}, "Row 3, column 'yield': 'n.d.'"),
        ({"heat": [1, None, 3, 4, 5]}, {}, "Row 2 .* blank 'heat'"),
        ({"yield": 7}, {}, "nothing to find"),
        ({}, {"sources": SOURCES}, "readings= needs a column"),
        ({}, {"readings": {"plate": {"yield": "quick"}}}, "readings= needs a column"),
        ({}, {"readings": {"plate": "quick"}}, "readings="),
        ({}, {"budget": 0}, "budget"),
        ({}, {"seed": -1}, "seed"),
    ],
)
def test_a_table_that_cannot_be_replayed_is_refused(table, changes, arguments, message):
    with pytest.raises(HitlboError, match=message):
        labs.replay(table.assign(**changes), **{"objectives": [YIELD]} | arguments)


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        (runs("A", "B").assign(heat=20), "Row 2: .* ligand = B, heat = 20"),
        (runs("A", source="robot"), "no source 'robot'.*flask, plate"),
        (runs("A").drop(columns="heat"), "column for heat"),
        ({"ligand": "A"}, "DataFrame"),
    ],
)
def test_a_run_that_the_lab_cannot_do_is_refused(lab, asked, message):
    with pytest.raises(HitlboError, match=message):
        lab.measure(asked)


def test_noise_belongs_to_the_run_and_the_seed():
    asked = pd.DataFrame({"id": [1, 2, 3], **{f"x{i}": 0.5 for i in range(1, 7)}})
    values = labs.hartmann().measure(asked)["value"]
    assert "value" not in asked
    assert values.nunique() == 3
    assert labs.hartmann().measure(asked[::-1][:2])["value"].tolist() == values[[2, 1]].tolist()
    assert not np.isin(labs.hartmann(seed=1).measure(asked)["value"], values).any()


def test_a_table_with_grades_and_formulas_is_replayed():
    table = pd.DataFrame({"time": [1, 2, 2, 4], "mass": [9, 8, 12, 8], "look": ["hazy", "clear", "Clear", "clear"]})
    look = Grade("look", ["hazy", "clear"], at_least="clear")
    lab = labs.replay(table, [Objective("rate", "max", formula="mass / time"), Measured("mass"), look])
    runs = lab.measure(pd.DataFrame({"time": [1, 4, 2]}))
    assert (list(runs), runs["look"].tolist()) == (["time", "mass", "look"], ["hazy", "clear", "clear"])
    opt = lab.optimizer()
    opt.tell(runs)
    assert lab.regret(opt)["regret"].tolist() == [3, 3, 0]
    assert labs.replay(table, [look]).regret(table)["share"].tolist() == [1, 0, 0, 0]
