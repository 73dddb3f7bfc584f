"""A campaign that uses every kind of declaration, with awkward names and numbers."""

import hitlbo as h


def elaborate(path=None):
    return h.Optimizer(
        [
            h.Continuous("a", 0, 1 / 3),
            h.Continuous("b", 0.1, 1, log=True, unit="g"),
            h.Integer("cycles", 1, 9, step=2, only_if={"port": [2]}),
            h.Discrete("stock", [0.057, 0.1]),
            h.Categorical(
                "solvent",
                ["1,4-dioxane", "x; y"],
                descriptors={"1,4-dioxane": {"p": 1 / 3}, "x; y": {"p": 2}},
                smiles={"1,4-dioxane": "C1COCCO1"},
            ),
            h.Categorical("port", [1, 2]),
            h.Context("lot"),
            h.Derived("price", {"solvent": {"1,4-dioxane": 2 / 3, "x; y": 5}}, unit="€"),
            h.Derived("solvent cost", "price * a"),
        ],
        [
            h.Objective("yield", "max", valid=(0, None), log=False),
            h.Objective("size", 50, reference=10, log=True),
            h.Limit("ph", upper=9),
            h.Objective("cost", "min", known="`solvent cost` + b"),
            h.Limit("hazard", upper=7, known={"port": {1: 3, 2: 4}}),
        ],
        [h.Source("flask", primary=True), h.Source("plate", cost=0.1, fidelity=0.5, units={"yield": "mAU"})],
        constraints=[
            h.Mixture(["a", "b"]),
            h.Linear({"a": 1, "cycles": -2}, upper=3),
            h.Forbidden({"solvent": "x; y", "cycles": (5, None)}),
            h.Stocks({"stock": 1}, volume=100, top_up="water"),
        ],
        budget=20,
        seed=1,
        path=path,
    )
