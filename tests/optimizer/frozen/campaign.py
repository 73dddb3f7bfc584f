"""The notebook that wrote format1.hitlbo, with every kind of event and declaration. Its results are made up.

Never edit either file: together they stand for the notebooks and campaigns that people already have.
"""

import pandas as pd

import hitlbo as h


def run(path):
    parameters = [
        h.Continuous("a", 0, 1, step=0.01),
        h.Continuous("b", 0, 1, step=0.01),
        h.Continuous("loading", 0.1, 10, log=True, unit="mol%"),
        h.Integer("cycles", 1, 5),
        h.Discrete("molarity", [0.05, 0.1], unit="M"),
        h.Categorical("solvent", ["DMF", "THF"], descriptors=pd.DataFrame({"bp": {"DMF": 153, "THF": 66}})),
        h.Context("lot"),
    ]
    opt = h.Optimizer(
        parameters,
        [
            h.Objective("yield", "max", unit="%", valid=(0, 100), reference=5),
            h.Objective("pH", 7),
            h.Limit("colour", upper=3),
        ],
        [
            h.Source("flask", primary=True),
            h.Source(
                "plate", cost=0.1, fidelity=0.5, units={"yield": "AU"}, valid={"yield": (0, 4)}, measures=["yield"]
            ),
        ],
        constraints=[
            h.Mixture(["a", "b"], at_most=2),
            h.Linear({"cycles": 1, "loading": 1}, upper=14),
            h.Forbidden({"solvent": "THF", "loading": (8, 10)}),
        ],
        method=h.Method(gate="published"),
        budget=20,
        path=path,
        seed=7,
    )
    old = {"a": 0.4, "b": 0.6, "loading": 2, "cycles": 1, "molarity": 0.1, "solvent": "DMF", "lot": "L1"}
    opt.tell(
        [old | {"id": "JS-1", "yield": "61.5 ± 1.2", "pH": 6, "colour": "<1"}, old | {"source": "plate", "yield": 2}]
    )
    runs = opt.ask(5, batch="round 1", source="flask", fixed={"loading": 1})
    opt.tell(runs[:2].assign(**{"yield": [8.5, 40], "pH": 7.5, "note": ["=1+1", "50 µL"]}))
    opt.tell({"id": 3, "colour": 2})
    opt.correct(3, {"yield": 85, "loading": 1.1}, "typo")
    opt.exclude(3)
    opt.include(3)
    opt.exclude(4, "wet")
    opt.fail(5, "dropped")
    opt.fail(6, infeasible=True)
    opt.cancel(7)
    opt.repeat(1)
    opt.tell({"id": 8, "yield": 1})
    opt.undo()
    opt.tell({"id": 1, "yield": 63}, replicate=True)
    opt.revise([*parameters, h.Categorical("stirred", [True, False])], budget=30, fill={"stirred": True})
    opt.revise(rename={"yield": "assay", "plate": "screen"})
    opt.save_draft("8 assay", "6")
    return opt
