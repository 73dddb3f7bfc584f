"""Small simulated campaigns for the tests of the charts, the panels that hold them, and the report."""

import numpy as np
import pandas as pd

import hitlbo as h

PARAMETERS = [
    h.Continuous("temperature", 20, 120, unit="°C"),
    h.Continuous("loading", 0.1, 10, log=True, unit="mol%"),
    h.Categorical("solvent", ["DMF", "THF", "water"]),
]
YIELD = h.Objective("yield", "max", unit="%")
IMPURITY = h.Objective("impurity", "min", unit="ppm")
PH = h.Objective("pH", 7)
SOURCES = [h.Source("flask", primary=True), h.Source("plate", cost=0.1)]
AWKWARD = ["<b>x</b>", "$ per $", "=1+1", '"><script>alert(1)</script>']


def campaign(objectives, results=0, **more):
    """A campaign in which temperature decides the yield, with this many results."""
    optimizer = h.Optimizer(PARAMETERS, objectives, seed=0, **more)
    if results:
        optimizer.tell(simulated(results)[[item.name for item in (*PARAMETERS, *objectives)]])
    return optimizer


def simulated(count, seed=0):
    rng = np.random.default_rng(seed)
    heat, dose = rng.random((2, count))
    return pd.DataFrame(
        {
            "temperature": 20 + 100 * heat,
            "loading": 10 ** (2 * dose - 1),
            "solvent": rng.choice(["DMF", "THF", "water"], count),
            "yield": 85 - 130 * (heat - 0.7) ** 2 + 8 * dose + rng.normal(0, 1.5, count),
            "impurity": 20 + 60 * heat**2 + 20 * dose + rng.normal(0, 1.5, count),
            "pH": 4 + 5 * dose + rng.normal(0, 0.1, count),
        }
    ).round(2)


def tell_values(optimizer, *rows):
    """Tell each dict of values as a new run, at conditions of its own."""
    first = 30 + len(optimizer.results)
    optimizer.tell([{"temperature": first + k, "loading": 1, "solvent": "THF", **row} for k, row in enumerate(rows)])


def awkward_campaign():
    """A campaign whose every name and note would do harm if it were read as markup."""
    bold, maths, formula, script = AWKWARD
    optimizer = h.Optimizer(
        [h.Categorical(bold, AWKWARD), h.Continuous(maths, 0, 1, unit="<i>")],
        [h.Objective(formula, "max", unit="<u>"), h.Objective(script, "min")],
        [h.Source("<em>flask", primary=True), h.Source("<em>plate", cost=0.1)],
        seed=0,
    )
    runs = [{bold: AWKWARD[k % 4], maths: k / 8, formula: 10 + k, script: 5 + k % 3, "note": script} for k in range(8)]
    optimizer.tell(runs + [{**run, "source": "<em>plate"} for run in runs[:4]])
    optimizer.exclude(2, script)
    return optimizer
