"""The declarations checked against each other, and their trip through JSON."""

import json

import pandas as pd
import pytest

import hitlbo as h
from hitlbo import limits
from hitlbo.problem import define
from hitlbo.problem.differences import differences
from hitlbo.problem.encoding import decode, encode

T, S, Y = h.Continuous("t", 0, 100), h.Categorical("s", ["DMF", "THF"]), h.Objective("y", "max")
FLASK = h.Source("flask", primary=True)
TABLE = pd.DataFrame({"name": ["p", "q", "r"], "s": ["DMF", "THF", "DMF"], "t": [10, 20, 200], "y": [1.0, 2.0, 3.0]})


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"parameters": []}, "nothing to vary"),
        ({"parameters": [h.Context("lot")]}, "nothing to vary"),
        ({"objectives": [h.Measured("v")]}, "nothing to optimise"),
        ({"objectives": ["y"]}, "hitlbo.Objective"),
        ({"parameters": [T, T]}, "more than once"),
        ({"parameters": [h.Continuous("y", 0, 1)]}, "more than once"),
        ({"parameters": [h.Continuous("Batch", 0, 1)]}, "reserved"),
        ({"parameters": [h.Continuous("y_error", 0, 1)]}, "reserved"),
        ({"objectives": [Y, h.Objective("y_sd", "min")]}, "reserved"),
        ({"objectives": [h.Objective(f"y{i}", "max") for i in range(6)]}, "limit of 5"),
        ({"parameters": [h.Integer(f"x{i}", 0, 1) for i in range(101)]}, "limit of 100"),
        ({"sources": [h.Source("a"), h.Source("b")]}, "primary=True"),
        ({"sources": [FLASK, h.Source("b", measures=["yy"])]}, "Did you mean 'y'"),
        ({"sources": [h.Source("a", units={"y": "%"})]}, "on each Objective"),
        ({"constraints": [h.Mixture(["t", "s"])]}, "not a number"),
        ({"constraints": [h.Forbidden({"s": "TFH"})]}, "Did you mean 'THF'"),
        ({"constraints": [h.Linear({"z": 1}, upper=1)]}, "'z' is not a parameter"),
        ({"constraints": [h.Stocks({"t": 1e5}, volume=20, drop=1)]}, "gives 5000, .* Dilute"),
        ({"constraints": [h.Stocks({"t": 300}, volume=20, drop=1)], "candidates": TABLE}, "cannot give the 10"),
        ({"constraints": [h.Stocks({"t": 300}, volume=20)] * 2}, "one rule"),
        ({"parameters": [S, h.Context("lot", only_if={"s": "DMG"})]}, "Did you mean 'DMF'"),
        ({"parameters": [T, h.Integer("n", 1, 3, only_if={"t": (200, None)})]}, "never apply"),
        ({"parameters": [h.Integer(a, 1, 3, only_if={b: 1}) for a, b in ("mn", "nm")]}, "depends on itself"),
        ({"objectives": [h.Objective("cost", "min", known="t")]}, "nothing to measure"),
        ({"budget": -1}, "above zero"),
        ({"seed": 1.5}, "whole"),
        ({"method": "exact"}, "hitlbo.Method"),
        ({"sources": [FLASK, h.Source("b")], "method": h.Method(source_kernel="downsampling")}, "fidelity"),
        ({"objectives": [Y, h.Objective("z", "min")], "method": h.Method(source_value="entropy")}, "one objective"),
        ({"labels": ["name"]}, "no candidates"),
        ({"candidates": TABLE.drop(columns="t")}, "'t' is not a column"),
        ({"candidates": TABLE.assign(s=["DMF", None, "THF"])}, "Row 2 .* blank 's'"),
        ({"candidates": TABLE.assign(t=[1, "hot", 3])}, "row 2 .* 'hot'"),
        ({"candidates": TABLE.assign(t=500)}, "No row"),
        ({"candidates": TABLE[:0]}, "no rows"),
        ({"candidates": pd.DataFrame({"t": range(limits.MAX_CANDIDATES + 1)})}, "limit of 200,000"),
    ],
)
def test_what_does_not_fit_together_is_refused(arguments, words):
    with pytest.raises(h.HitlboError, match=words):
        define(**{"parameters": [T, S], "objectives": [Y]} | arguments)


def test_names_may_differ_by_case_alone_and_the_exact_case_wins():
    parameters = [h.Continuous("Co", 0, 1), h.Continuous("CO", 0, 1), T]
    definition = define(parameters, [Y], constraints=[h.Linear({"CO": 1, "T": 2}, upper=1)])
    assert definition.constraints[0].weights == {"CO": 1, "t": 2}


def test_parameters_are_derived_from_candidates():
    definition = define(None, [Y], candidates=TABLE, labels=["name"])
    assert definition.parameters == (S, h.Discrete("t", [10, 20, 200]))
    assert definition.candidates["name"] == ("p", "q", "r")


def test_candidates_outside_the_ranges_are_kept_but_cannot_be_run():
    definition = define([T, S], [Y], candidates=TABLE)
    assert (definition.table["t"], definition.candidates["t"]) == ((10, 20, 200), (10, 20))


def test_a_definition_survives_json():
    levels = h.Categorical("k", [2, True, "x"], descriptors={2: {"a": 1}, True: {"a": 2}, "x": {"a": 4}})
    definition = define(
        [T, levels, h.Integer("n", 0, 10, step=2), h.Discrete("d", [0.1, 1], log=True), h.Context("lot")],
        [h.Objective("y", 7, valid=(0, None), reference=2), h.Limit("v", lower=1)],
        [FLASK, h.Source("plate", cost=0.1, valid={"y": (0, 1)}, measures=["y"])],
        constraints=[h.Forbidden({"t": (1, 2), "n": [2, 4]}), h.Mixture(["t", "n"], total=50)],
        method=h.Method(gate="off"),
        budget=3,
    )
    stored = json.loads(json.dumps(encode(definition)))
    assert decode(stored) == definition
    assert stored["method"] == {"gate": "off"}


def test_differences_name_each_change():
    new = define([h.Continuous("t", 0, 150)], [Y, h.Limit("v", upper=1)], budget=9)
    assert differences(define([T, S], [Y]), new) == [
        "t: range 0 to 100 became 0 to 150",
        "s dropped",
        "v added (limit, upper limit 1)",
        "budget changed from none to 9",
    ]


def test_a_forbidden_range_in_square_brackets_is_not_taken_for_two_numbers():
    with pytest.raises(h.HitlboError, match=r"round brackets: \(66, 120\)"):
        h.Optimizer(
            [h.Continuous("t", 20, 120)], [h.Objective("y", "max")], constraints=[h.Forbidden({"t": [66, 120]})]
        )


def test_volumes_give_way_to_the_campaigns_own_names_and_an_overfilled_run_has_no_top_up():
    parameters = [S, h.Continuous("Mg", 0, 50), h.Continuous("K", 0, 50, only_if={"s": "DMF"}), h.Context("K_volume")]
    definition = define(parameters, [Y], constraints=[h.Stocks({"Mg": 100, "K": 50}, volume=20, top_up="water")])
    run = {"s": "DMF", "Mg": 10, "K": 25}
    assert definition.calculated(run) == {"Mg_volume": 2, "K_stock_volume": 10, "water_volume": 8}
    without = definition.blanked(run | {"s": "THF"})
    assert definition.calculated(without) == {"Mg_volume": 2, "K_stock_volume": 0, "water_volume": 18}
    assert pd.isna(definition.calculated(run | {"K": 50})["water_volume"])
    assert [how for _, how in definition.breaches(run | {"K": 50})] == ["the stocks take 22 µL"]
