"""Optional parameters, formulas, bans and stocks, as the search and the model see them."""

import itertools

import numpy as np
import pandas as pd
import pytest

import hitlbo as h
from hitlbo.problem import define
from hitlbo.space import Region, Space, check_feasible

Y = h.Objective("y", "max")
ADDITIVE = h.Categorical("additive", ["none", "LiCl", "TBAB"])
WITH_ONE = {"additive": ["LiCl", "TBAB"]}
T = h.Continuous("t", 20, 120)


def runs(definition, count=200, pins=None, among=None):
    region, rng = Region(Space(definition), pins or {}, among=among), np.random.default_rng(0)
    points = region.sample(count, rng)
    if region.listing is None:
        points = np.vstack([points, region.around(points, np.full(len(points), 0.2), rng)])
    return pd.DataFrame(map(region.conditions, points))


@pytest.mark.parametrize(
    ("optional", "values"),
    [
        (h.Continuous("x", 0.5, 2, log=True, only_if=WITH_ONE), [0.5, 2]),
        (h.Integer("x", 1, 9, only_if=WITH_ONE), [1, 4]),
        (h.Discrete("x", [1, 5], only_if=WITH_ONE), [1, 5]),
        (h.Categorical("x", ["p", "q"], only_if=WITH_ONE), ["p", "q"]),
        (h.Context("x", only_if=WITH_ONE), ["lot 1", "lot 2"]),
    ],
    ids=lambda item: type(item).__name__,
)
def test_a_parameter_that_does_not_apply_is_blank_and_changes_nothing(optional, values):
    rows = [{"additive": additive, "t": 50, "x": x} for additive in ("none", "LiCl") for x in values]
    space = Space(define([ADDITIVE, T, optional], [Y]), rows)
    raw = np.column_stack([axis.code([row[axis.name] for row in rows]) for axis in space.axes])
    for seen in (space.features(raw), space.keys(raw, contexts=True), space.points(rows)):
        assert np.array_equal(seen[0], seen[1])
        assert not np.array_equal(seen[2], seen[3])
    assert np.array_equal(space.points([rows[0] | {"x": None}])[0], space.points(rows)[0])
    found = runs(space.definition, pins={"x": 3} if isinstance(optional, h.Context) else {})
    assert found["x"].isna().equals(found["additive"] == "none")
    assert set(found["additive"]) == set(ADDITIVE.levels)


def test_a_grid_lists_a_run_once_whatever_does_not_apply_in_it():
    parameters = [ADDITIVE, h.Integer("x", 1, 2, only_if=WITH_ONE), h.Categorical("z", ["p", "q"], only_if={"x": 2})]
    found = runs(define(parameters, [Y])).astype(object).fillna("-")
    tails = [(1, "-"), (2, "p"), (2, "q")]
    expected = [("none", "-", "-"), *((additive, *tail) for additive in ("LiCl", "TBAB") for tail in tails)]
    assert sorted(map(tuple, found.to_numpy())) == sorted(expected)


@pytest.mark.parametrize("table", [False, True])
def test_a_pin_holds_only_where_its_parameter_applies(table):
    rows = pd.DataFrame(itertools.product(ADDITIVE.levels, [1, 2], [20, 30]), columns=["additive", "x", "t"])
    parameters = [ADDITIVE, h.Continuous("x", 0, 3, only_if=WITH_ONE), T]
    definition = define(parameters, [Y], candidates=rows if table else None)

    def pairs(**narrowing):
        return set(map(tuple, runs(definition, **narrowing)[["additive", "x"]].fillna(0).to_numpy()))

    assert pairs(pins={"x": 2}) == pairs(among={"x": [2, None]}) == {("none", 0), ("LiCl", 2), ("TBAB", 2)}
    assert pairs(pins={"x": None}) == pairs(pins={"additive": "none"}) == {("none", 0)}


def test_an_ingredient_that_does_not_apply_is_no_part_of_the_mixture():
    parameters = [ADDITIVE, h.Continuous("x", 5, 20, only_if=WITH_ONE), *(h.Continuous(n, 0, 100) for n in "ab")]
    found = runs(define(parameters, [Y], constraints=[h.Mixture(["x", "a", "b"], total=100)]))
    assert found[["x", "a", "b"]].sum(axis=1).to_numpy() == pytest.approx(100)
    assert 0.2 < found["x"].isna().mean() < 0.5


def test_known_values_are_those_of_plain_arithmetic():
    prices = {"none": 0, "LiCl": 2, "TBAB": 30}
    parameters = [ADDITIVE, T, h.Continuous("x", 1, 3, only_if=WITH_ONE), h.Derived("price", {"additive": prices})]
    outputs = [Y, h.Objective("cost", "min", known="price * x + t / 100"), h.Limit("heat", upper=9, known="sqrt(t)")]
    definition = define(parameters, outputs)
    found = runs(definition)
    expected = np.column_stack([found.additive.map(prices) * found.x.fillna(0) + found.t / 100, found.t**0.5])
    rows, space = found.replace(np.nan, None).to_dict("records"), Space(definition)
    assert space.known(space.points(rows)) == pytest.approx(expected)
    assert [definition.calculated(row)["cost"] for row in rows] == pytest.approx(expected[:, 0])
    assert 80 < found.t.max() <= 81


def test_a_known_column_follows_a_run_that_slipped_and_is_unknown_off_the_table():
    table = pd.DataFrame({"t": [50, 100, 100], "s": ["a", "a", "b"], "cost": [1.0, 2.0, 9.0]})
    outputs = [Y, h.Objective("cost", "min", known="cost"), h.Limit("spent", upper=5, known="cost")]
    space = Space(define(None, outputs, candidates=table))
    points = space.points([{"t": 100, "s": "b"}, {"t": 101, "s": "a"}, {"t": 50, "s": "b"}])
    assert space.known(points)[:, 0] == pytest.approx([9, 2, np.nan], nan_ok=True)
    assert space.known(Region(space, {}).listing)[:, 0].tolist() == [1, 2]


def test_the_few_cheap_combinations_among_a_million_are_found():
    levels = {f"L{price}": price for price in range(10)}
    parameters = [h.Categorical(name, list(levels)) for name in "abcdef"]
    parameters += [h.Derived(f"{name}_price", {name: levels}) for name in "abcdef"]
    limit = h.Limit("cost", upper=2, known=" + ".join(f"{name}_price" for name in "abcdef"))
    found = runs(define(parameters, [Y, limit])).drop_duplicates()
    assert len(found) > 20
    assert found.map(levels.get).sum(axis=1).max() <= 2


@pytest.mark.parametrize("least", [0.001, 0.01, 0.5])
def test_never_two_additives_gives_each_its_share_over_its_whole_range(least):
    names = list("abcd")
    bans = [h.Forbidden(dict.fromkeys(pair, (least, 80))) for pair in itertools.combinations(names, 2)]
    definition = define([T, *(h.Continuous(name, 0, 80) for name in names)], [Y], constraints=bans)
    check_feasible(definition)
    found = runs(definition, 400)[names][:400]
    assert ((found > 0).sum(axis=1) == 1).mean() > 0.95
    assert (found >= least).sum(axis=1).max() == 1
    assert (found > 0).mean().between(0.15, 0.35).all()
    assert found[found > 0].mean().between(30, 50).all()


def test_stocks_never_overfill_and_come_in_whole_drops():
    stocks = h.Stocks({"Mg": 70, "K": 300, "DNA": 30, "n": 40}, volume=20, top_up="water", drop=0.025)
    parameters = [h.Continuous("Mg", 2, 60), h.Continuous("K", 0, 250, step=7), h.Integer("n", 0, 20)]
    parameters += [h.Continuous("DNA", 0.1, 10, log=True, only_if={"n": (1, None)})]
    definition = define(parameters, [Y], constraints=[stocks])
    found = runs(definition, 400)
    volumes = found.fillna(0) * 20 / pd.Series(stocks.concentrations)
    assert (volumes / 0.025).to_numpy() == pytest.approx((volumes / 0.025).round().to_numpy(), abs=1e-6)
    assert volumes.sum(axis=1).max() <= 20 + 1e-9
    assert (volumes[:400].sum(axis=1) > 19.9).mean() < 0.1
    assert 0.3 < (found["DNA"].dropna() < 1).mean() < 0.75
    assert set(runs(definition, pins={"Mg": 7.03})["Mg"]) == {7.0}
    assert set(runs(definition, among={"Mg": [7.03, 10]})["Mg"]) == {7.0, 9.975}


def test_stocks_too_weak_for_the_ranges_are_refused():
    parameters, stocks = [h.Continuous(n, 6, 9) for n in "ab"], h.Stocks({"a": 10, "b": 10}, volume=20)
    with pytest.raises(h.HitlboError, match="fit in 20 µL"):
        check_feasible(define(parameters, [Y], constraints=[stocks]))


def formula_check(formula, constraints=()):
    parameters = [ADDITIVE, *(h.Continuous(name, 0, 10) for name in "abc"), h.Discrete("sign", [-1, 1])]
    parameters += [h.Continuous("x", 1, 2, only_if=WITH_ONE), h.Continuous("tiny", 1e-9, 1, log=True)]
    check_feasible(define([*parameters, h.Derived("d", formula)], [Y], constraints=constraints))


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("1 / a", "at a 0: it divides by zero"),
        ("1 / (a + b + c)", "at a 0, b 0, c 0: it divides"),
        ("1 / (a - 3.14159)", "near a 3.14: it divides"),
        ("1 / (a - 5) ** 2", "at a 5: it divides"),
        ("a / (sign + 1)", "sign -1: it divides"),
        ("log(a * b)", "logarithm"),
        ("sqrt(a + b - 0.1)", "square root"),
        ("exp(a * b * c)", "too large"),
        ("a ** b ** c", "power"),
    ],
)
def test_a_formula_that_fails_somewhere_in_the_ranges_is_refused_with_the_place(formula, cause):
    with pytest.raises(h.HitlboError, match=f"formula of 'd' .*{cause}"):
        formula_check(formula)


@pytest.mark.parametrize("formula", ["a / sign", "1 / tiny", "a / x", "sqrt(a)", "1 / (a + b)", "log(a + 1e-9)"])
def test_a_formula_that_only_comes_near_a_fault_is_accepted(formula):
    formula_check(formula, [h.Linear({"a": 1, "b": 1}, lower=1)])


def test_a_formula_in_a_rule_needs_a_value_where_its_parameter_is_blank():
    with pytest.raises(h.HitlboError, match="x blank: it divides"):
        formula_check("a / x", [h.Linear({"d": 1}, upper=3)])


@pytest.mark.parametrize(("edge", "allowed"), [(0, [0]), (0.3, [0, 0.1, 0.2, 0.3])])
@pytest.mark.parametrize("name", ["x", "copy"])
def test_a_ban_above_a_number_leaves_that_number(name, edge, allowed):
    rule = h.Forbidden({name: (np.nextafter(edge, 1), None)})
    definition = define([T, h.Continuous("x", 0, 1, step=0.1), h.Derived("copy", "x")], [Y], constraints=[rule])
    assert sorted(set(runs(definition)["x"])) == allowed
    assert rule.in_words() == f"never {name} above {edge}"


def test_a_blank_context_switches_nothing_on():
    parameters = [T, h.Context("humidity"), h.Continuous("sieves", 0, 100, only_if={"humidity": (None, 5)})]
    definition = define(parameters, [Y], constraints=[h.Linear({"t": 1, "sieves": 1}, lower=150)])
    check_feasible(definition)
    assert runs(definition, pins={"humidity": None}).empty
    assert runs(definition, pins={"humidity": 0})[["t", "sieves"]].sum(axis=1).min() >= 150
