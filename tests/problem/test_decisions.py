import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

import hitlbo as h
from hitlbo.asking.order import Order

TIME, YIELD = h.Continuous("time", 1, 60), h.Objective("yield", "max")
TABLE = pd.DataFrame({"substrate": list("AABB"), "base": ["KOH", "NEt3"] * 2, "size": [1, 1, 2, 2]})


@pytest.mark.parametrize(
    ("parameters", "objectives"),
    [
        ([TIME], [h.Grade("look", ["hazy", "clear"], weight=2)]),
        ([TIME], [h.Limit("pH", upper=8)]),
        ([TIME], [YIELD, h.Measured("pH", valid=(0, 14))]),
        ([TIME], [h.Objective("yield", "max", good=90)]),
        ([TIME], [h.Objective("yield", "max", weight=1)]),
        ([TIME], [YIELD, h.Limit("rate", lower=1, formula="yield / time")]),
        ([h.Integer("time", 1, 60, tolerance="5 %")], [YIELD]),
        ([TIME, h.Across("substrate", ["A", "B"], by="Worst", descriptors={"A": {"x": 1}, "B": {"x": 2}})], [YIELD]),
    ],
)
def test_each_new_declaration_makes_format_3_and_comes_back_whole(parameters, objectives, tmp_path):
    h.Optimizer(parameters, objectives, path=tmp_path / "c")
    with closing(sqlite3.connect(tmp_path / "c")) as file:
        assert file.execute("PRAGMA user_version").fetchone() == (3,)
    opt = h.Optimizer(parameters, objectives, path=tmp_path / "c")
    declared = [*opt.parameters, *opt.objectives]
    assert declared == parameters + objectives == [eval(f"h.{item!r}") for item in declared]


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: h.Grade("g", ["only"]), "at least two"),
        (lambda: h.Grade("g", {"no", "yes"}), "have an order"),
        (lambda: h.Grade("g", ["no", "no"]), "more than once"),
        (lambda: h.Grade("g", ["hazy", "clear"], at_least="claer"), "Did you mean 'clear'"),
        (lambda: h.Grade("g", ["clear", "hazy"], at_least="clear"), "worst first"),
        (lambda: h.Grade("g", ["no", "yes"], at_least="yes", weight=2), "not weighed"),
        (lambda: h.Objective("y", "max", reference=50, good=40), "must be higher"),
        (lambda: h.Objective("y", "min", reference=5, good=5), "must be lower"),
        (lambda: h.Objective("y", 7, reference=8, good=5), "nearer the target"),
        (lambda: h.Objective("y", "max", valid=(0, 1), good=90), "possible values"),
        (lambda: h.Objective("y", "max", weight=0), "above zero"),
        (lambda: h.Objective("y", "max", known="a", formula="b"), "two formulas"),
        (lambda: h.Continuous("x", 0, 1, tolerance=5), '"5%"'),
        (lambda: h.Continuous("x", 0, 1, tolerance=-0.1), "above zero"),
        (lambda: h.Continuous("x", 0, 1, tolerance="2 K"), "a share"),
        (lambda: h.Across("s", ["A", "B"], by="median"), "not a way to judge"),
        (lambda: h.Across("s", ["A", "B"], only_if={"x": 1}), "applies in every run"),
        (lambda: h.Optimizer([h.Across("s", ["A", "B"])], [YIELD]), "nothing to vary"),
        (lambda: h.Optimizer([TIME, h.Across("s")], [YIELD]), "must not be empty"),
        (lambda: h.Optimizer([TIME, h.Across("s", ["A"]), h.Across("t", [1], by="worst")], [YIELD]), "for all"),
    ],
)
def test_a_declaration_that_makes_no_sense_is_refused(make, words):
    with pytest.raises(h.HitlboError, match=words):
        make()


@pytest.mark.parametrize(("tolerance", "expected"), [(None, [0, 0]), (0, [0, 0]), (2, [2, 2]), ("5%", [1, 4])])
def test_the_band_is_in_the_unit_of_the_parameter(tolerance, expected):
    np.testing.assert_allclose(h.Continuous("T", -20, 80, tolerance=tolerance).half_band([[-20, 80]]), [expected])


@pytest.mark.parametrize("levels", [(), ("A", "B")])
def test_across_may_be_a_column_of_the_candidates_and_follows_a_new_table(levels):
    opt = h.Optimizer([h.Across("substrate", levels, by="worst")], [YIELD], candidates=TABLE)
    assert opt.snapshot().definition.optimised == ("base", "size")
    opt.revise(candidates=pd.concat([TABLE, pd.DataFrame([{"substrate": "C", "base": "DBU", "size": 3}])]))
    assert opt.parameters[0] == h.Across("substrate", ["A", "B", "C"], by="worst")
    assert "DBU" in opt.parameters[1].levels
    with pytest.raises(h.HitlboError, match="best value is sought"):
        opt.believe({"substrate": "A"})


def test_a_campaign_of_limits_alone_aims_at_the_window():
    limits = h.Optimizer([TIME], [h.Grade("look", ["hazy", "clear"], at_least="clear"), h.Limit("pH", upper=8)])
    assert Order().aim_in(limits.snapshot().definition) == "window"
    assert Order().aim_in(h.Optimizer([TIME], [YIELD]).snapshot().definition) == "best"
    with pytest.raises(h.HitlboError, match="only limits"):
        limits.ask(aim="best")
