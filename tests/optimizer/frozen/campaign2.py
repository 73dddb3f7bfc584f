"""The notebook that wrote format2.hitlbo, with all that format 2 adds. Its results are made up.

Never edit either file: together they stand for the notebooks and campaigns that people already have.
"""

import hitlbo as h


def run(path):
    parameters = [
        h.Categorical("base", ["TEA", "piridine", "none"], smiles={"TEA": "CCN(CC)CC", "piridine": "c1ccncc1"}),
        h.Continuous("equivalents", 1, 3, step=0.5, only_if={"base": ["TEA", "piridine"]}),
        h.Continuous("Mg", 0, 20, unit="mM"),
        h.Derived("price", {"base": {"TEA": 2, "piridine": 3, "none": 0}}, unit="€"),
        h.Derived("base cost", "price * equivalents"),
    ]
    opt = h.Optimizer(
        parameters,
        [
            h.Objective("signal", "max", log=True),
            h.Objective("cost", "min", known="`base cost` + Mg / 10"),
            h.Limit("haze", upper=5, log=False),
        ],
        constraints=[
            h.Stocks({"Mg": 500}, volume=20, unit="µL", top_up="water", drop=0.025),
            h.Linear({"base cost": 1}, upper=8),
        ],
        budget=30,
        path=path,
        seed=2,
    )
    old = [{"base": "piridine", "equivalents": 2, "RFU": "700 ± 20"}, {"base": "DBU", "RFU": "<10"}]
    opt.learn_from(old, name="2024 screen", columns={"RFU": "signal"}, fill={"Mg": 30})
    opt.learn_from({"Mg": 1, "signal": 1}, name="a mistake")
    opt.undo()
    opt.tell(
        [
            {"base": "pyr.", "equivalents": 2, "Mg": 10, "signal": "1.200", "haze": 1},
            {"base": "none", "equivalents": 1, "Mg": 5, "signal": 300, "haze": 2},
        ],
        levels={"base": {"pyr.": "piridine"}},
        decimal=",",
    )
    opt.ask(
        2,
        batch="plate 1",
        plate=24,
        replicates=2,
        controls=[1],
        blanks=1,
        in_order=True,
        empty_edge=True,
        fixed={"base": ["TEA", "piridine"]},
        shared={"Mg": 2},
    )
    opt.tell({"well": ["B2", "B3", "B4", "B5", "C2", "C4"], "signal": [900, 950, 1150, 1250, 1000, 4], "haze": [1] * 6})
    opt.repeat(2, batch="check")
    opt.revise(rename={("base", "piridine"): "pyridine", "signal": "glow"})
    return opt
