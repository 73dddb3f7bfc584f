"""Stocks in the set-up form."""

import pytest
from driving import click, field, fill, messages

import hitlbo as h
from hitlbo.panels.setup.notation import Outline, Scope
from hitlbo.panels.setup.stocks import CONCENTRATIONS

CROWDER = h.Categorical("crowder", ["none", "PEG", "Ficoll"])
PARAMETERS = [h.Continuous("Mg", 0, 20), CROWDER, h.Continuous("amount", 1, 8, only_if={"crowder": ["PEG", "Ficoll"]})]
SALTS = Outline(h.Categorical, ("NaCl", "KCl"))
SCOPE = Scope({"first": SALTS, "second": SALTS, "dose": Outline(h.Continuous), "dose of KCl": Outline(h.Continuous)})


def test_a_stock_for_each_level_and_its_wells_are_typed_and_shown_again():
    opt = h.Optimizer(PARAMETERS, [h.Objective("y", "max")], constraints=[h.Stocks({"Mg": 100}, volume=20)])
    panel = opt.panel("setup")
    click(panel, "More", index=-1)
    typed = {
        "Stock concentrations": "Mg = 100; amount of PEG = 40; amount of Ficoll = 30",
        "In every well": "lysate = 6.6",
        "Least volume": "0.1",
        "Source wells": "Mg = A1; lysate = B1 B2",
        "Most from a well": "400",
    }
    fill(panel, {f"Constraint 1: {label}": text for label, text in typed.items()})
    click(panel, "Apply changes")
    strengths = {"Mg": 100, "amount": {"crowder": {"PEG": 40, "Ficoll": 30}}}
    more = {
        "always": {"lysate": 6.6},
        "smallest": 0.1,
        "wells": {"Mg": "A1", "lysate": ["B1", "B2"]},
        "well_holds": 400,
    }
    assert (opt.constraints, messages(panel, "error")) == ((h.Stocks(strengths, volume=20, **more),), [])
    assert {label: field(opt.panel("setup"), f"Constraint 1: {label}").value for label in typed} == typed


def test_a_level_of_two_choices_needs_the_name_of_one():
    with pytest.raises(h.HitlboError, match="as in dose of first NaCl"):
        CONCENTRATIONS.read("dose of NaCl = 5", SCOPE)
    read = CONCENTRATIONS.read("dose of second nacl = 5; dose of KCl = 3", SCOPE)
    assert read == {"dose": {"second": {"NaCl": 5}}, "dose of KCl": 3}
