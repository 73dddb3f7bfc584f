"""A run keeps what the definition said of it, when a revision takes that away."""

import pandas as pd

import hitlbo as h

YIELD = h.Objective("yield", "max")


def test_a_run_keeps_its_cost_and_label_when_its_row_leaves_the_candidates(tmp_path):
    table = pd.DataFrame({"x": range(1, 11), "cost": range(10, 20), "vial": list("abcdefghij")})
    objectives = [YIELD, h.Objective("cost", "min", known="cost")]
    opt = h.Optimizer(None, objectives, candidates=table, labels=["vial"], path=tmp_path / "c", seed=0)
    opt.tell([{"x": x, "yield": value} for x, value in [(1, 3), (4, 9), (7, 5)]])
    opt.revise(candidates=table[~table["x"].isin([1, 4])])
    opt.revise(rename={"vial": "tube", "x": "size"})
    opt.revise(candidates=opt.candidates.query("size != 7"))
    results = h.Optimizer.open(opt.path).results
    assert (results["cost"].tolist(), results["tube"].tolist()) == ([10, 13, 16], ["a", "d", "g"])
    assert set(opt.ask(7)["size"]) == {2, 3, 5, 6, 8, 9, 10}


def test_a_run_keeps_its_price_when_its_level_is_dropped_and_follows_a_new_price():
    def declared(prices):
        return [h.Categorical("ligand", list(prices)), h.Derived("price", {"ligand": prices})]

    opt = h.Optimizer(declared({"XPhos": 120, "PPh3": 2, "dppf": 30}), [YIELD])
    opt.tell([{"ligand": "XPhos", "yield": 80}, {"ligand": "PPh3", "yield": 20}])
    opt.revise(declared({"PPh3": 3, "dppf": 30}))
    opt.revise(rename={"price": "cost"})
    assert opt.results["cost"].tolist() == [120, 3]
    assert opt.parameters[1].formula == {"ligand": {"PPh3": 3, "dppf": 30}}
