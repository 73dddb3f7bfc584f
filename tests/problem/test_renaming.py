"""A renamed definition is the one that would have been written with the new names."""

import json

import pandas as pd
import pytest

import hitlbo as h
from hitlbo.problem import define
from hitlbo.problem.differences import differences
from hitlbo.problem.encoding import decode, encode
from hitlbo.problem.revision import redefine


def campaign(solvent="solvent", salt="salt", cost="cost", y="y", screen="screen", levels=("tolune", "toluene", "DMF")):
    by_level = dict(zip(levels, [1, 2, 3], strict=True))
    return define(
        [
            h.Categorical(solvent, list(by_level), descriptors={level: {"bp": v} for level, v in by_level.items()}),
            h.Continuous(salt, 0, 5, only_if={solvent: list(dict.fromkeys(levels[:2]))}),
            h.Continuous("b", 0, 5),
            h.Derived("price", {solvent: by_level}),
        ],
        [h.Objective(y, "max"), h.Objective(cost, "min", known=f"price * {f'`{salt}`' if ' ' in salt else salt}")],
        [h.Source("flask", primary=True), h.Source(screen, units={y: "AU"})],
        constraints=[
            h.Forbidden({solvent: levels[0], salt: (4, 5)}),
            h.Linear({salt: 1, "price": 1}, upper=6),
            h.Mixture([salt, "b"], total=4),
            h.Stocks({salt: 100}, volume=20, drop=0.01),
        ],
    )


@pytest.mark.parametrize(
    ("rename", "written"),
    [
        ({"salt": "LiCl eq", "y": "yield", "screen": "plate"}, {"salt": "LiCl eq", "y": "yield", "screen": "plate"}),
        ({"y": "cost", "cost": "y"}, {"y": "cost", "cost": "y"}),
        (
            {("solvent", "tolune"): "PhH", "solvent": "medium"},
            {"solvent": "medium", "levels": ("PhH", "toluene", "DMF")},
        ),
        ({("solvent", "tolune"): "DMF", ("solvent", "DMF"): "tolune"}, {"levels": ("DMF", "toluene", "tolune")}),
        ({("Solvent", "tolune"): "toluene"}, {"levels": ("toluene", "toluene", "DMF")}),
    ],
    ids=["names", "swapped names", "a level and its parameter", "swapped levels", "merged levels"],
)
def test_a_new_name_reaches_everything_that_mentions_it(rename, written):
    revised = redefine(campaign(), {}, rename).definition
    assert revised == campaign(**written)
    assert decode(json.loads(json.dumps(encode(revised)))) == revised


def test_runs_follow_and_a_dropped_level_can_be_renamed():
    run = {"solvent": "PhMe", "salt": 1}
    revision = redefine(campaign(), {}, {("solvent", "PhMe"): "toluene", "salt": "LiCl"}, seen=[run])
    assert revision.renaming.conditions(run) == {"solvent": "toluene", "LiCl": 1}


def test_merged_levels_leave_each_candidate_once():
    table = pd.DataFrame({"s": ["tolune", "toluene", "tolune"], "t": [1, 1, 2]})
    old = define(None, [h.Objective("y", "max")], candidates=table)
    assert redefine(old, {}, {("s", "tolune"): "toluene"}).definition.recipes == [("toluene", 1), ("toluene", 2)]


@pytest.mark.parametrize(
    ("rename", "cause"),
    [({("solvent", "DMG"): "x"}, "Did you mean 'DMF'"), ({("salt", 1): 2}, "no levels"), ({"salt": "b"}, "once")],
)
def test_a_renaming_that_makes_no_sense_is_refused(rename, cause):
    with pytest.raises(h.HitlboError, match=cause):
        redefine(campaign(), {}, rename)


def test_a_change_is_described_in_lab_words():
    assert differences(campaign(), campaign(levels=("tolune", "toluene", "THF"))) == [
        "solvent: THF added, DMF dropped, descriptors changed",
        "price: DMF 3 became none, THF none became 3",
    ]
