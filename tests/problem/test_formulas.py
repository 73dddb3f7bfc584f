"""Formulas give what Python's arithmetic gives, and nothing else can be written in them."""

import math

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hitlbo as h
from hitlbo.problem import define

Y = h.Objective("y", "max")
PARAMETERS = [h.Continuous("a", 1, 9), h.Continuous("Pd (mol%)", 1, 9), h.Categorical("s", ["DMF", "THF"])]


def value_of(formula, **conditions):
    definition = define([*PARAMETERS, h.Derived("d", formula)], [Y])
    return definition.calculated({"a": 2.0, "Pd (mol%)": 3.0, "s": "THF"} | conditions)["d"]


ARITHMETIC = st.recursive(
    st.sampled_from(["a", "1.5", "2", ".25", "3e-1"]),
    lambda part: st.one_of(
        st.builds("{} {} {}".format, part, st.sampled_from("+-*"), part),
        st.builds("{} / (1 + abs({}))".format, part, part),
        st.builds("{}({}, {})".format, st.sampled_from(["min", "max"]), part, part),
        st.builds(str.format, st.sampled_from(["-{}", "({})", "-({}) ** 2", "sqrt(abs({}))", "a ** -2 * {}"]), part),
    ),
    max_leaves=8,
)


@settings(max_examples=80, derandomize=True, deadline=None)
@given(ARITHMETIC)
def test_a_formula_agrees_with_python(text):
    assert value_of(text) == pytest.approx(eval(text, {"a": 2.0, "sqrt": math.sqrt}), abs=1e-10)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("2 ** 3 ** a", 512),
        ("A × `pd (MOL%)` − 1", 5),
        ("MAX(a; 7) + log(exp(a)) + log10(100)", 11),
        ("0.1 + 0.1 * a", 0.3),
        ({"S": {"dmf": 1, "thf": 4, "water": 9}}, 4),
    ],
)
def test_a_formula_as_people_type_it(formula, expected):
    assert value_of(formula) == expected


def test_what_cannot_be_worked_out_for_a_run_is_blank():
    assert math.isnan(value_of("1 / a", a=0))
    assert math.isnan(value_of("a", a=None))
    assert math.isnan(value_of({"s": {"DMF": 1, "THF": 2}}, s="dropped"))


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("__import__('os').getcwd()", "not a function"),
        ("a.real", "not plain arithmetic"),
        ("[a][0]", "not plain arithmetic"),
        ("a if a else 1", "missing before 'if'"),
        ("a > 2", "not plain arithmetic"),
        ("a ^ 2", r"Write \*\*"),
        ("0,5 * a", "with a point"),
        ("2 a", r"Write \*"),
        ("(a + 1", "ends too soon"),
        ("`a", "in pairs"),
        ("log(a, 2)", "one value"),
        ("a / (1 - 1)", "divides by zero"),
        ("9 ** 9 ** 9 ** 9", "too large"),
        ("a ** 1000000", "too large"),
        ("1e999 * a", "too large"),
        pytest.param("(" * 1000 + "a" + ")" * 1000, "nested", id="nested"),
        pytest.param("a" + " + a" * 2000, "limit of 4,000", id="long"),
        ("aa", "Did you mean 'a'"),
        ("Pd * 2", "`Pd \\(mol%\\)`"),
        ("s * 2", "a choice and not a number"),
        ("y * 2", "measured"),
        ("d + 1", "refers to itself"),
        ({"s": {"DMF": 1}}, "no value for s 'THF'"),
        ({"a": {1: 1}}, "has no levels"),
        ({"DMF": 1, "THF": 2}, "exactly one parameter"),
    ],
)
def test_a_bad_formula_is_refused_with_its_cause(formula, cause):
    with pytest.raises(h.HitlboError, match=cause) as refusal:
        value_of(formula)
    assert (refusal.value.message.cause, refusal.value.message.facts["name"]) == ("bad-formula", "d")


def test_a_circle_of_formulas_is_named():
    with pytest.raises(h.HitlboError, match="'p' needs 'q' needs 'cost' needs 'p'"):
        define([*PARAMETERS, h.Derived("p", "q"), h.Derived("q", "cost")], [Y, h.Objective("cost", "min", known="p")])


def test_a_formula_may_use_labels_and_its_own_column_of_the_candidates():
    table = pd.DataFrame({"t": [10, 20], "mass": [100, 300], "Cost": [1.5, 2.5]})
    outputs = [Y, h.Objective("cost", "min", known="cost * mass + t")]
    definition = define(None, outputs, candidates=table, labels=["mass"])
    assert definition.settings == ("t",)
    assert definition.calculated({"t": 20}) == {"cost": 770}
    assert definition.measured_by("primary") == ("y",)
    with pytest.raises(h.HitlboError, match="row 2 of the candidates is blank"):
        define(None, outputs, candidates=table.assign(Cost=[1, None]), labels=["mass"])


def test_a_known_column_needs_no_back_ticks():
    cost = h.Objective("Cost (€/g)", "min", known="Cost (€/g)")
    definition = define(None, [Y, cost], candidates=pd.DataFrame({"t": [10, 20], "Cost (€/g)": [1.5, 2.5]}))
    assert definition.calculated({"t": 10}) == {"Cost (€/g)": 1.5}


def test_only_a_shown_value_may_follow_a_context():
    parameters = [*PARAMETERS, h.Context("purity"), h.Derived("true a", "a * purity")]
    assert define(parameters, [Y]).calculated({"a": 4, "purity": 0.5}) == {"true a": 2}
    with pytest.raises(h.HitlboError, match="recorded and not set"):
        define(parameters, [Y], constraints=[h.Linear({"true a": 1}, upper=3)])
