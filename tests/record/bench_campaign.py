"""A small campaign for the tests of the record."""

import hitlbo as h

TEMPERATURE = h.Continuous("temperature", 20, 120, step=5, unit="°C")
TIME = h.Continuous("time", 1, 60)
SOLVENT = h.Categorical("solvent", ["DMF", "THF", "water"])
PARAMETERS = [TEMPERATURE, TIME, SOLVENT]
YIELD = h.Objective("yield", "max", unit="%", valid=(0, 1000))
IMPURITY = h.Objective("impurity", "min")
SOURCES = [h.Source("flask", primary=True), h.Source("plate", cost=0.1, measures=["yield"])]


def campaign(**overrides):
    return h.Optimizer(**{"parameters": PARAMETERS, "objectives": [YIELD, IMPURITY], "seed": 0} | overrides)


def row(temperature=80, value=50.0, **more):
    return {"temperature": temperature, "time": 10, "solvent": "DMF", "yield": value, "impurity": 2.0} | more


def planned(opt, position=0):
    """The conditions of a pending run."""
    return opt.pending.iloc[position][["temperature", "time", "solvent"]].to_dict()


def result(opt, id):
    return opt.results.set_index("id").loc[id]
