"""The notebook that wrote format3.hitlbo, with all that format 3 adds. Its results are made up.

The file's last event is from the Bench, since no call writes one like it: a cheap reading typed beside run 9.
Never edit either file: together they stand for the notebooks and campaigns that people already have.
"""

import hitlbo as h


def run(path):
    parameters = [
        h.Continuous("Mg", 2, 20, unit="mM", tolerance="5%"),
        h.Integer("time", 1, 8, unit="h", tolerance=0.5),
        h.Discrete("temperature", [25, 30, 37], unit="°C", tolerance=1),
        h.Categorical("crowder", ["none", "PEG", "Ficoll"]),
        h.Continuous("amount", 1, 8, unit="%", only_if={"crowder": ["PEG", "Ficoll"]}),
        h.Across("protein", ["GFP", "luciferase"], by="worst"),
    ]
    limits = [
        h.Measured("titre", unit="mg/L", valid=(0, None)),
        h.Measured("pH"),
        h.Limit("Mg per titre", upper=1, formula="Mg / titre"),
        h.Grade("look", ["precipitate", "hazey", "clear"], at_least="hazey"),
    ]
    goals = [
        h.Objective("rate", "max", formula="titre / time", reference=5, good=100, weight=3),
        h.Objective("purity", "max", unit="%"),
        h.Grade("active", ["no", "yes"], weight=2),
    ]
    stocks = h.Stocks(
        {"Mg": 100, "amount": {"crowder": {"PEG": 40, "Ficoll": 30}}},
        volume=20,
        top_up="water",
        drop=0.025,
        always={"lysate": 6.6},
        smallest=0.1,
        wells={"Mg": "A1", "PEG": "A2", "Ficoll": "A3", "lysate": ["B1", "B2"], "water": "C1"},
        well_holds=400,
        source_plate=384,
    )
    sources = [h.Source("column", primary=True), h.Source("gel", cost=0.25, measures=["purity"])]
    opt = h.Optimizer(parameters, [*goals, *limits], sources, constraints=[stocks], budget=30, path=path, seed=3)

    opt.believe({"Mg": (8, 14), "crowder": ["PEG"], "time": "less"}, name="my hunch", objective="purity")
    opt.believe({"temperature": "more"}, name="a rumour")
    opt.forget("a rumour")
    standard = {"Mg": 10, "time": 4, "temperature": 30, "crowder": "none", "protein": "GFP"}
    crowded = standard | {"crowder": "Ficoll", "amount": 3, "protein": "luciferase"}
    opt.learn_from(standard | {"purity": 70, "look": "clear"}, name="last year")
    opt.forget("last year")
    opt.tell(
        [
            standard | {"titre": 200, "pH": 7.4, "purity": 91, "look": "clear", "active": True},
            crowded | {"titre": 50, "purity": "<60", "look": "hazey", "active": "no"},
            crowded | {"time": 8, "titre": 80, "look": "precipitate"},
        ]
    )
    opt.finish(3, "too little to purify")
    opt.ask(4, batch="plate 1", source="column", aim="screen", plate=6, controls=[standard], in_order=True)
    opt.tell({"id": 8, "titre": 180, "purity": 89, "look": "hazey", "active": "yes"})
    opt.correct(8, {"look": "clear"}, "it cleared")
    opt.repeat(2, batch="check")
    opt.revise(objectives=limits, sources=sources[:1])
    opt.undo()
    opt.revise(rename={("look", "hazey"): "hazy"})
    return opt
