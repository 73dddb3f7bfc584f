"""Each declaration checks its own arguments, and prints as the Python that makes it."""

import math
import re

import numpy as np
import pandas as pd
import pytest

import hitlbo as h

EXAMPLES = [
    "Continuous('t', 20, 120, step=5, unit='°C')",
    "Continuous('loading', 0.1, 10, log=True)",
    "Integer('cycles', 1, 5)",
    "Discrete('c', [0.057, 0.1, 2])",
    "Categorical('s', ['DMF', 1.5, True])",
    "Categorical('s', ['a', 'b'], descriptors={'a': {'bp': 153}, 'b': {'bp': 66}})",
    "Context('humidity', unit='%')",
    "Objective('yield', 'max', valid=(0, None), reference=5)",
    "Objective('pH', 7)",
    "Objective('IC50', 'min', valid=(0, None), log=True)",
    "Limit('viscosity', upper=40)",
    "Source('plate', cost=0.1, units={'yield': 'AU'}, valid={'yield': (0, 4)}, measures=['yield'])",
    "Mixture(['a', 'b', 'c'], total=100, at_most=2)",
    "Linear({'a': 1, 'b': -2.5}, upper=0)",
    "Forbidden({'s': ['THF'], 't': (70, 120)})",
    "Continuous('eq', 0.5, 2, only_if={'additive': ['LiCl'], 't': (20, 50)})",
    "Categorical('s', ['water', 'neat'], smiles={'water': 'O'})",
    "Derived('price', {'s': {'DMF': 1.5, 'THF': 2}}, unit='€')",
    "Objective('cost', 'min', known='2 * `Pd loading`')",
    "Stocks({'Mg': 500}, volume=20, top_up='water', drop=0.025)",
    "Method(gate='off', epsilon=0.2, q=0.9)",
]


@pytest.mark.parametrize("code", EXAMPLES)
def test_repr_is_the_python_that_makes_it(code):
    assert repr(eval(code, vars(h))) == code


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("Continuous('t', 120, 20)", "120 to 20"),
        ("Continuous('t', 5, 5)", "low end first"),
        ("Continuous('t', 0, float('inf'))", "finite"),
        ("Continuous('t', '0', 1)", "'0'"),
        ("Continuous('t', 0, 1, log=True)", "above zero"),
        ("Continuous('t', 0, 1, step=2)", "wider"),
        ("Continuous('t', 0, 1, step=0)", "above zero"),
        ("Continuous('', 0, 1)", "blank"),
        ("Integer('n', 1, 2.5)", "whole"),
        ("Discrete('c', ['a'])", "Categorical"),
        ("Discrete('c', [1, 1.0])", "more than once"),
        ("Categorical('s', 'DMF')", "square brackets"),
        ("Categorical('s', [])", "empty"),
        ("Categorical('s', ['DMF', None])", '"None" in quotes'),
        ("Categorical('s', [1, '1'])", "more than once"),
        ("Categorical('s', range(10**9))", "limit"),
        ("Categorical('s', ['a', 'b'], descriptors={'a': {'bp': 1}})", "no row for 'b'"),
        ("Categorical('s', ['a'], descriptors={'a': {'bp': 'high'}})", "'bp' of 'a'"),
        ("Objective('y', 'maximise')", '"max"'),
        ("Objective('y', 150, valid=(0, 100))", "outside its possible values"),
        ("Objective('y', 'max', valid=(100, 0))", "Swap"),
        ("Limit('v')", "lower="),
        ("Limit('v', upper=0, log=True)", "log scale"),
        ("Objective('y', -3, log=True)", "log scale"),
        ("Objective('y', 'max', valid=(None, 0), log=True)", "log scale"),
        ("Source('p', cost=0)", "above zero"),
        ("Source('Any')", "Rename"),
        ("Source('p', fidelity=2)", "0 to 1"),
        ("Mixture(['a'])", "two"),
        ("Linear({'a': 1})", "upper="),
        ("Linear({'a': 1}, lower=2, upper=1)", "Swap"),
        ("Stocks({'a': 0}, volume=20)", "above zero"),
        ("Stocks({'a': 1}, volume=20, top_up='A')", "both a stock and the top-up"),
        ("Stocks({'a': 1}, volume=20, top_up='water', drop=0.3)", "whole number of drops"),
        ("Categorical('s', ['a'], smiles=['C'])", "name of each level"),
        ("Forbidden({})", "empty"),
        ("Method(gate='probbing')", "'probing'"),
        ("Method(epsilon=0.1)", "both"),
        ("Method(epsilon=0.1, q=1)", "probability"),
    ],
)
def test_a_bad_argument_is_refused_with_its_cause(code, words):
    with pytest.raises(h.HitlboError, match=words) as refusal:
        eval(code, vars(h))
    assert not re.search(r"\w=|[A-Za-z]\(", refusal.value.message.statement)


def test_numpy_and_pandas_arguments_become_plain_python():
    assert repr(h.Discrete("c", np.array([3, 1]))) == "Discrete('c', [1, 3])"
    assert h.Categorical("s", pd.Series(["b", "a", "b"]).unique()).levels == ("b", "a")
    assert h.Continuous("t", np.float32(1), np.int64(2)) == h.Continuous("t", 1, 2)


def test_descriptors_follow_the_levels_and_not_the_table():
    table = pd.DataFrame({"bp": [100, 66, 189], "polarity": [10.2, 4.0, 7.2]}, index=["water", "THF", "DMSO"])
    rows = h.Categorical("s", ["THF", "water"], descriptors=table).descriptor_rows
    assert list(rows.items()) == [("THF", (66, 4.0)), ("water", (100, 10.2))]


def test_epsilon_and_q_set_the_gate():
    assert h.Method(epsilon=0.3, q=1 - math.exp(-2)).gate_threshold == pytest.approx(0.15)
    assert h.Method(c1=0.2).gate_threshold == 0.2
