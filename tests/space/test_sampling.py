"""Sampling and rounding, checked by the declarations' own rules and by enumeration."""

import itertools

import numpy as np
import pandas as pd
import pytest

import hitlbo as h
from hitlbo.problem import define
from hitlbo.space import Region, Space, check_feasible

YIELD = [h.Objective("yield", "max")]


def region_of(parameters, constraints=(), pins=None):
    return Region(Space(define(parameters, YIELD, constraints=constraints)), pins or {})


def recipes(region, count=300, seed=0):
    """Random points and their neighbours, as a person would be given them."""
    rng = np.random.default_rng(seed)
    points = region.sample(count, rng)
    points = np.vstack([points, region.around(points, np.full(len(points), 0.2), rng)])
    return [region.space.conditions(point) for point in points]


@pytest.mark.parametrize("seed", range(12))
def test_every_point_obeys_random_constraints_on_its_steps(seed):
    rng = np.random.default_rng(seed)
    step = [None, 0.01, 0.05][seed % 3]
    names = list("abcde")
    parameters = [h.Continuous(name, 0, rng.choice([0.6, 1]), step=step) for name in names]
    parameters += [
        h.Integer("n", 1, 40, step=3),
        h.Continuous("load", 0.01, 10, log=True),
        h.Categorical("s", ["x", "y"]),
    ]
    rules = [
        h.Mixture(names, at_most=int(rng.integers(2, 6))),
        h.Linear({"a": 20, "n": 1, "load": -1}, upper=rng.uniform(5, 30)),
        h.Forbidden({"s": "x", "b": (0.2, 0.5)}),
    ]
    found = recipes(region_of(parameters, rules), seed=seed)
    assert len(found) > 200
    for recipe in found:
        assert [rule.breach(recipe) for rule in rules] == [None] * 3
        assert all(item.low <= recipe[item.name] <= item.high for item in parameters[:-1])
        assert recipe["n"] % 3 == 1
        assert all(recipe[name] == 0 or recipe[name] > 1e-5 for name in names)
        assert step is None or all(round(recipe[name] / step, 9).is_integer() for name in names)


def test_a_weighted_equality_holds_after_rounding():
    rule = h.Linear({"a": 3, "b": 7}, lower=10, upper=10)
    found = recipes(region_of([h.Continuous("a", 0, 5), h.Continuous("b", 0, 5)], [rule]))
    assert len({recipe["a"] for recipe in found}) > 100
    assert not any(map(rule.breach, found))


@pytest.mark.parametrize("step", [None, 0.1])
def test_a_pinned_ingredient_stays_off_its_grid_while_the_rest_make_up_the_total(step):
    parameters = [h.Continuous("a", 0, 1, step=0.1), *(h.Continuous(name, 0, 1, step=step) for name in "bc")]
    found = recipes(region_of(parameters, [h.Mixture(["a", "b", "c"])], {"a": 0.25}))
    assert {recipe["a"] for recipe in found} == {0.25}
    assert [recipe["b"] + recipe["c"] for recipe in found] == pytest.approx([0.75] * len(found))


def test_a_small_grid_is_listed_exactly():
    parameters = [h.Integer("a", 0, 6), h.Discrete("b", [0.5, 1, 4]), h.Categorical("c", ["x", "y"])]
    region = region_of(parameters, [h.Linear({"a": 1, "b": 1}, upper=5)])
    listed = sorted(tuple(region.space.conditions(point).values()) for point in region.listing)
    assert listed == [row for row in itertools.product(range(7), [0.5, 1, 4], "xy") if row[0] + row[1] <= 5]


def test_a_log_scale_gives_each_decade_its_share():
    values = [recipe["c"] for recipe in recipes(region_of([h.Continuous("c", 1e-9, 1e-6, log=True)]), 1500)]
    assert np.histogram(np.log10(values), [-9, -8, -7, -6])[0] / len(values) == pytest.approx([1 / 3] * 3, abs=0.05)


def test_a_contradiction_names_its_culprits_only():
    parameters = [h.Continuous(name, 0, 1) for name in "abc"]
    rules = [h.Linear({"c": 1}, upper=0.9), h.Mixture(["a", "b"]), h.Linear({"a": 1, "b": 1}, upper=0.5)]
    with pytest.raises(h.HitlboError, match="contradict") as refusal:
        check_feasible(define(parameters, YIELD, constraints=rules))
    assert "a + b is 1" in str(refusal.value)
    assert "0.9" not in str(refusal.value)


def test_steps_that_cannot_reach_the_total_are_refused():
    parameters = [h.Continuous(name, 0, 0.9, step=0.3) for name in "abcdefgh"]
    with pytest.raises(h.HitlboError, match="steps"):
        check_feasible(define(parameters, YIELD, constraints=[h.Mixture(list("abcdefgh"))]))


def test_a_sliver_of_a_large_space_is_found():
    parameters = [h.Continuous(f"x{i}", 0, 1) for i in range(12)]
    rule = h.Linear({item.name: 1 for item in parameters}, lower=11.9)
    assert len(recipes(region_of(parameters, [rule]), 50)) > 50


def test_many_descriptors_keep_which_levels_are_alike():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(12, 40)), index=list("abcdefghijkl"))
    table.loc["b"] = table.loc["a"] + 0.05 * rng.normal(size=40)
    space = Space(define([h.Categorical("ligand", list(table.index), descriptors=table)], YIELD))
    described = space.setting_features(np.arange(12.0)[:, None])[:, 12:]
    distances = np.linalg.norm(described[1:] - described[0], axis=1)
    assert described.shape[1] < 40
    assert distances[0] < distances[1:].min() / 5


@pytest.mark.parametrize("step", [None, 0.1])
def test_only_the_values_asked_for_are_offered(step):
    parameters = [*(h.Continuous(name, 0, 1, step=step) for name in "abc"), h.Categorical("s", list("wxyz"))]
    rule = h.Mixture(list("abc"))
    space = Space(define(parameters, YIELD, constraints=[rule]))
    found = recipes(Region(space, {}, among={"a": [0.25, 0.5], "s": ["z", "x"]}))
    assert {(recipe["a"], recipe["s"]) for recipe in found} == set(itertools.product([0.25, 0.5], "xz"))
    assert not any(map(rule.breach, found))


@pytest.mark.parametrize(
    ("change", "allowed"),
    [
        ({"t": 62.3}, True),
        ({"t": 121}, True),
        ({"t": 140}, False),
        ({"a": 0.51}, True),
        ({"a": 0.7}, False),
        ({"s": "dropped"}, False),
        ({"s": "THF", "t": 80}, False),
        ({"lot": "wet"}, True),
        ({"t": 25}, False),
    ],
)
def test_an_old_run_is_allowed_despite_a_small_slip(change, allowed):
    parameters = [h.Continuous("t", 20, 120, step=5), h.Categorical("s", ["DMF", "THF"]), h.Context("lot")]
    parameters += [h.Continuous(name, 0, 1) for name in "ab"]
    rules = [h.Mixture(["a", "b"]), h.Forbidden({"s": "THF", "t": (70, 120)})]
    rules += [h.Forbidden({"lot": "wet"}), h.Forbidden({"lot": "dry", "t": (0, 30)})]
    run = {"t": 60, "s": "DMF", "lot": "old", "a": 0.5, "b": 0.5} | change
    space = Space(define(parameters, YIELD, constraints=rules), [run, {"lot": "dry"}])
    assert Region(space, {"lot": "dry"}).allows(space.points([run])).tolist() == [allowed]


def test_points_find_their_rows_among_the_candidates():
    table = pd.DataFrame({"name": ["p", "q", "r"], "x": [10, 20, 30], "s": ["a", "b", "a"]})
    space = Space(define(None, YIELD, candidates=table, labels=["name"]))
    points = space.points([{"x": 30, "s": "a"}, {"x": 10.1, "s": "a"}, {"x": 10, "s": "b"}])
    assert space.labels(points) == {"name": ["r", None, None]}
    assert Region(space, {}).allows(points).tolist() == [True, True, False]
    assert space.labels(Region(space, {}, among={"x": [10, 20]}).listing) == {"name": ["p", "q"]}
