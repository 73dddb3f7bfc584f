"""A cell-free reaction, with a stock for each crowder."""

import hitlbo as h

PARAMETERS = [
    h.Continuous("Mg", 0, 20, unit="mM"),
    h.Categorical("crowder", ["none", "PEG", "Ficoll"]),
    h.Continuous("amount", 0.5, 8, unit="%", only_if={"crowder": ["PEG", "Ficoll"]}),
]
STRENGTHS = {"Mg": 100, "amount": {"crowder": {"PEG": 40, "Ficoll": 30}}}
WELLS = {"Mg": "A1", "PEG": "A2", "Ficoll": "A3", "lysate": ["B1", "B2"], "water": "C1"}


def stocks(concentrations=STRENGTHS, **changes):
    usual = {"volume": 20, "top_up": "water", "drop": 0.025, "always": {"lysate": 6.6}, "smallest": 0.1, "wells": WELLS}
    return h.Stocks(concentrations, **usual | changes)


def campaign(parameters=PARAMETERS, path=None, **changes):
    return h.Optimizer(parameters, [h.Objective("signal", "max")], constraints=[stocks(**changes)], path=path, seed=0)
