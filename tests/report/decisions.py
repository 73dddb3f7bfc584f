"""Small simulated campaigns, one for each way of judging a recipe."""

import numpy as np

import hitlbo as h
from tests.report.campaigns import IMPURITY, PARAMETERS, PH, SOURCES, YIELD, simulated

LEVELS = ["precipitate", "hazy", "clear"]
LOOK, MUST_BE_CLEAR = h.Grade("look", LEVELS), h.Grade("look", LEVELS, at_least="clear")
SUBSTRATES = {"aryl bromide": 0, "aryl chloride": -25, "<b>pyridine": -12}
BANDED = [h.Continuous("temperature", 20, 120, unit="°C", tolerance=4), *PARAMETERS[1:]]
PURE = h.Limit("impurity", upper=55, unit="ppm")

KINDS = {
    "grade": {"objectives": [LOOK]},
    "grade as limit": {"objectives": [YIELD, MUST_BE_CLEAR]},
    "grade and number": {"objectives": [YIELD, LOOK]},
    "grade among three": {"objectives": [LOOK, YIELD, PH]},
    "cheap grade": {"objectives": [LOOK], "sources": SOURCES},
    "zero or one": {"objectives": [YIELD, h.Limit("passed", lower=1, valid=(0, 1))]},
    "only limits": {"objectives": [h.Limit("yield", lower=60, unit="%"), PURE]},
    "measured": {"objectives": [h.Measured("pH"), YIELD, h.Measured("colour")]},
    "formula": {"objectives": [h.Objective("turnover", "max", formula="pH / loading"), h.Measured("pH"), IMPURITY]},
    "across": {"objectives": [YIELD, PURE], "parameters": [*PARAMETERS, h.Across("substrate", list(SUBSTRATES))]},
    "tolerance": {"objectives": [YIELD, PURE], "parameters": BANDED},
}


def judged(kind, results=18, **more):
    """Heat raises the yield and the impurity, and spoils the look. With an Across, each recipe is run on two levels."""
    optimizer = h.Optimizer(**{"parameters": PARAMETERS, "seed": 0} | KINDS[kind] | more)
    runs = simulated(results)
    runs["look"] = np.array(LEVELS)[np.digitize(-runs["temperature"], [-100, -80])]
    runs["passed"] = 1 * (runs["look"] == "clear")
    if kind == "across":
        runs = runs.iloc[np.arange(results) // 2].assign(substrate=np.resize(list(SUBSTRATES), results))
        runs["yield"] += runs["substrate"].map(SUBSTRATES)
    told = [item.name for item in (*optimizer.parameters, *optimizer.objectives) if item.name in runs]
    if results:
        optimizer.tell(runs[told])
    if results and kind == "cheap grade":
        optimizer.tell(runs[told].head(8).assign(source="plate"))
    return optimizer


def screened(**more):
    """Fourteen factors, of which three matter, after a screen of 24 runs."""
    numbers = [h.Continuous(f"x{n}", 0, 10, unit="mM") for n in range(1, 14)]
    optimizer = h.Optimizer([*numbers, h.Categorical("$ salt $", ["<b>NaCl", "KCl"])], [YIELD], seed=0, **more)
    runs = optimizer.ask(24, aim="screen")
    noise = np.random.default_rng(0).normal(0, 0.7, len(runs))
    optimizer.tell(runs.assign(**{"yield": (45 + 3 * runs.x1 - 2 * runs.x2 + 1.5 * runs.x3 + noise).round(1)}))
    return optimizer
