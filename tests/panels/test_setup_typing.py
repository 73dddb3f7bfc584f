"""Units, mended names and slips, as they are typed into the set-up form."""

import pytest
from driving import click, field, fill, messages, words

import hitlbo as h

ROW = "Parameter 1: "


@pytest.fixture
def panel(tmp_path):
    panel = h.setup(tmp_path)
    fill(panel, {f"{ROW}Name": "x", "Objective 1: Name": "y"})
    return panel


def typed(panel, row=ROW, **texts):
    fill(panel, {row + label.replace("_", " "): text for label, text in texts.items()})


def created(panel):
    click(panel, "Create campaign")
    assert panel.optimizer, messages(panel)
    return panel.optimizer


@pytest.mark.parametrize(("unit", "values"), [("", [30, 60, 120, 240]), ("h", [0.5, 1, 2, 4])])
def test_a_list_in_several_units(panel, unit, values):
    typed(panel, Kind="Number from a list", Values="30 min, 1 h, 2 h, 4 h", Unit=unit)
    assert ("30 min is 0.5 h" if unit else "The unit is min. 1 h is 60 min.") in words(panel)
    assert created(panel).parameters == (h.Discrete("x", values, unit=unit or "min"),)


def test_the_ends_of_a_range_are_converted_and_its_step_is_a_difference(panel):
    typed(panel, From="0.5 h", To="30 min")
    assert "runs from 0.5 to 0.5" in words(panel)
    typed(panel, From="20 °C", To="373.15 K", Step="9 °F")
    assert created(panel).parameters == (h.Continuous("x", 20, 100, step=5, unit="°C"),)


def test_a_bare_number_before_one_in_another_unit_is_ambiguous(panel):
    typed(panel, Kind="Number from a list", Values="1, 2, 4 h", Unit="min")
    assert "2 may be in min or in h" in words(panel)
    typed(panel, Unit="")
    assert created(panel).parameters == (h.Discrete("x", [1, 2, 4], unit="h"),)


def test_stocks_and_their_volumes_are_converted(panel):
    typed(panel, From="0", To="10 mM")
    click(panel, "Add constraint")
    typed(panel, "Constraint 1: ", Kind="Stock solutions", Stock_concentrations="x = 0.1 M", Total_volume="0.2 mL")
    assert created(panel).constraints == (h.Stocks({"x": 100}, volume=200),)


@pytest.mark.parametrize("emptied_first", [False, True])
def test_structures_pasted_again_with_a_name_mended(panel, emptied_first):
    typed(panel, Kind="Choice from a list")
    click(panel, "More")
    typed(panel, Structures="PMe3\tCP(C)C\npyridin\tc1ccncc1\nen\tNCCN")
    typed(panel, Structures="" if emptied_first else field(panel, f"{ROW}Structures").value)
    typed(panel, Structures="PMe3\tCP(C)C\npy\tc1ccncc1\nen\tNCCN\nMeCN\tCC#N")
    assert created(panel).parameters[0].levels == ("PMe3", "py", "en", "MeCN")


def test_results_follow_a_name_that_is_mended_among_the_structures():
    smiles = {"PMe3": "CP(C)C", "pyridin": "c1ccncc1"}
    opt = h.Optimizer([h.Categorical("x", smiles=smiles)], [h.Objective("y", "max")])
    opt.tell({"x": "pyridin", "y": 5})
    panel = opt.panel("setup")
    typed(panel, Structures="PMe3\tCP(C)C\npyridine\tc1ccncc1")
    click(panel, "Apply changes")
    assert (opt.parameters[0].levels, opt.results["x"].tolist()) == (("PMe3", "pyridine"), ["pyridine"])


@pytest.mark.parametrize(
    ("label", "slip", "hint", "mended"),
    [
        ("Budget, in runs or their cost", "30 runs", "the number alone, as in 30", "30"),
        ("Objective 1: Target", "5.5-6.5", "“Keep within limits”", "6"),
        (f"{ROW}From", "1 to 5", "under “From” and “To”", "1"),
        ("Save as", "Pd/C screen", "write Pd-C screen", "Pd-C screen"),
        ("Save as", "1:1 mix", "write 1-1 mix", "mix"),
    ],
)
def test_a_slip_gets_a_hint_which_goes_once_it_is_mended(panel, label, slip, hint, mended):
    typed(panel, From="1", To="9")
    typed(panel, "Objective 1: ", Kind="Hit a target", Target="6")
    fill(panel, {label: slip})
    click(panel, "Create campaign")
    assert hint in messages(panel, "error")[0]
    fill(panel, {label: mended})
    assert messages(panel, "error") == []
    created(panel)
