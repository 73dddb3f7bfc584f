"""Random rules built around one run that obeys them. They are accepted, and the declarations judge what is drawn."""

import numpy as np
import pytest

import hitlbo as h
from hitlbo.problem import covers, define
from hitlbo.space import Region, Space, check_feasible


def planted(seed):
    rng = np.random.default_rng(seed)
    names, step = list("abcdef"), [None, 0.05, None, 0.01][seed % 4]
    parameters = [h.Categorical("s", list("wxyz")), *(h.Continuous(n, 0, 1, step=step) for n in names[:-1])]
    parameters += [h.Continuous("f", 0, 1, step=step, only_if={"s": ["w", "x"]}), h.Integer("n", 1, 30)]
    parameters += [
        h.Derived("price", {"s": dict(zip("wxyz", rng.uniform(1, 50, 4), strict=True))}),
        h.Derived("cost", "price * (a + 0.1) / n + f ** 2"),
    ]
    amounts = rng.integers(1, 21, 6) / 20 * (rng.random(6) < 0.7)
    run = {"s": str(rng.choice(list("wxyz"))), **dict(zip(names, amounts.tolist(), strict=True)), "n": 7}
    free = define(parameters, [h.Objective("y", "max")])
    values = {name: value or 0 for name, value in (free.blanked(run) | free.calculated(run)).items()}
    rules, limits = [], []
    for kind in rng.choice(7, rng.integers(2, 5), replace=False):
        some = [str(name) for name in rng.choice(names, rng.integers(2, 6), replace=False)]
        weights = {name: int(rng.integers(1, 9) * rng.choice([-1, 1])) for name in some}
        total, used = sum(w * values[name] for name, w in weights.items()), sum(values[name] > 0 for name in some)
        if kind == 0 and used:
            rules.append(h.Mixture(some, total=sum(values[name] for name in some), at_most=used))
        elif kind == 1 and abs(total) > 1e-9:
            rules.append(h.Linear(weights, lower=total, upper=total))
        elif kind == 2:
            rules.append(h.Linear(weights, lower=total - 0.01, upper=total + 0.01))
        elif kind == 3:
            rules += [h.Forbidden({p: (0.01, 1), q: (0.01, 1)}) for p in some for q in some if p < q and not values[p]]
        elif kind == 4:
            rules.append(h.Linear({"cost": 1, "b": 2}, upper=1.01 * values["cost"] + 2 * values["b"]))
        elif kind == 5:
            rules += [h.Forbidden({"cost": (1.05 * values["cost"], None)}), h.Forbidden({"n": (8, 30)})]
        elif kind == 6:
            limits.append(h.Limit("spent", lower=0.99 * values["cost"], upper=1.01 * values["cost"], known="cost"))
    definition = define(parameters, [h.Objective("y", "max"), *limits], constraints=rules)
    assert not definition.breaches(run)
    return definition


@pytest.mark.parametrize("seed", range(16))
def test_rules_that_one_run_obeys_are_accepted_and_every_point_obeys_them(seed):
    definition, rng = planted(seed), np.random.default_rng(seed)
    check_feasible(definition)
    region = Region(Space(definition), {})
    points = region.sample(256, rng)
    points = np.vstack([points[:30], region.around(points, np.full(len(points), 0.1), rng)[:30]])
    assert len(points) > 5
    for run in map(region.conditions, points):
        assert definition.breaches(run) == []
        assert (run["f"] is None) == (run["s"] in "yz")
        assert all(covers(parameter, run[parameter.name]) for parameter in definition.parameters)
        for limit in definition.objectives[1:]:
            assert limit.lower - 1e-9 <= definition.calculated(run)["spent"] <= limit.upper + 1e-9
