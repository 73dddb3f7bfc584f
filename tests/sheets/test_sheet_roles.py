"""What the values of a lab's sheet show about its columns. All these sheets are simulated."""

import itertools

import numpy as np
import pandas as pd
import pytest

import hitlbo as h

SOLVENTS = pd.DataFrame(
    {
        "Solvent": ["ethanol", "acetone", "toluene", "THF"],
        "Structure": ["CCO", "CC(C)=O", "Cc1ccccc1", "C1CCOC1"],
        "Reg.": ["64-17-5", "67-64-1", "108-88-3", "109-99-9"],
        "bp (°C)": [78.4, 56.1, 110.6, 66.0],
    }
)


@pytest.fixture(params=range(5))
def draw(request):
    return np.random.default_rng(request.param)


def design(replicates=1, **levels):
    frame = pd.DataFrame(itertools.product(*levels.values()), columns=list(levels))
    return frame.loc[frame.index.repeat(replicates)].reset_index(drop=True)


def read(frame, draw, *names, digits=2):
    return frame.assign(**{name: draw.uniform(10, 90, len(frame)).round(digits) for name in names})


def roles(frame):
    """With a question mark where it asks."""
    return {row.name: row.role + "?" * (not row.sure) for row in h.propose(frame).itertuples()}


@pytest.mark.parametrize("replicates", [1, 3])
@pytest.mark.parametrize("shuffled", [False, True])
def test_columns_that_vary_within_a_design_were_measured(draw, replicates, shuffled):
    frame = read(design(replicates, Anneal=[100, 120, 140], Spin=[2000, 3000, 4000]), draw, "Jsc", "Voc", "FF", "PCE")
    found = roles(frame.sample(frac=1, random_state=0) if shuffled else frame)
    assert list(found.values()) == ["setting", "setting", "measured", "measured", "measured", "result"]


def test_with_no_named_result_it_asks_which_to_improve(draw):
    found = roles(read(design(2, a=[1, 2, 3], b=["x", "y"]), draw, "p", "q"))
    assert found == {"a": "setting", "b": "setting", "p": "measured", "q": "result?"}


def test_scattered_settings_stay_settings_and_the_unnamed_are_asked_about(draw):
    frame = read(design(10, base=["DBU", "KOH"]), draw, "temperature", "time", "x3", "yield", "Mn")
    assert list(roles(frame).values()) == ["setting", "setting", "setting", "setting?", "result", "measured"]


def test_precise_values_that_come_back_were_set(draw):
    recipes = read(pd.DataFrame(index=range(15)), draw, "u", "v", digits=3)
    assert list(roles(read(pd.concat([recipes] * 3), draw, "yield")).values()) == ["setting", "setting", "result"]


def test_results_may_come_first(draw):
    frame = read(design(a=[1, 2, 3], b=[10, 20, 30]), draw, "yield")[["yield", "a", "b"]]
    assert roles(frame) == {"yield": "result", "a": "setting", "b": "setting"}


def test_a_setting_may_be_named_like_a_result(draw):
    frame = read(design(2, purity=[90, 95, 99], time=[1, 2]), draw, "yield")
    assert roles(frame)["purity"].startswith("setting")


def test_what_a_name_fixes_describes_it(draw):
    frame = read(SOLVENTS.merge(design(T=[10, 25, 40]), how="cross"), draw, "solubility")
    table = h.propose(frame[["Reg.", "Structure", "Solvent", "bp (°C)", "T", "solubility"]]).set_index("name")
    assert table["describes"].dropna().to_dict() == dict.fromkeys(["Reg.", "Structure", "bp"], "Solvent")
    assert list(table.index[table["role"] == "setting"]) == ["Solvent", "T"]
    assert table["sure"].all()


def test_each_structure_goes_with_its_own_name_in_a_screen_with_no_repeats(draw):
    chains = ["C" * length for length in range(5, 17)]
    frame = pd.DataFrame({"Amine": [f"amine-{c}" for c in "abcdefghijkl"], "A": [f"N{chain}" for chain in chains]})
    frame = frame.assign(Partner=[f"acid-{c}" for c in "abcdefghijkl"], B=[f"O=C(O){chain}" for chain in chains])
    assert list(h.propose(read(frame, draw, "yield"))["describes"]) == [None, "Amine", None, "Partner", None]


def test_settings_that_were_only_ever_paired_are_asked_about(draw):
    frame = design(catalyst=["Pd", "Ni", "Cu"], T=[20, 40, 60, 80])
    frame.insert(1, "ligand", frame["catalyst"].map({"Pd": "XPhos", "Ni": "dppf", "Cu": "phen"}))
    assert roles(read(frame, draw, "yield"))["ligand"] == "setting?"


def test_coded_levels_and_amounts_worked_out_are_no_further_settings(draw):
    frame = design(x1=[-1, 0, 1], mmol=[1, 2, 5], mL=[2, 4, 8])
    frame = frame.assign(T=60 + 20 * frame["x1"], molarity=(frame["mmol"] / frame["mL"]).round(4))
    found = roles(read(frame, draw, "yield"))
    assert [name for name, role in found.items() if role == "setting"] == ["mmol", "mL", "T"]


@pytest.mark.parametrize(("total", "digits"), [(1, 2), (100, 1), (250, 0)])
@pytest.mark.parametrize("order", ["abcT", "aTbc"])
def test_fractions_that_add_up_are_a_mixture(draw, total, digits, order):
    frame = pd.DataFrame((total * draw.dirichlet([1, 1, 1], 20)).round(digits), columns=list("abc"))
    table = h.propose(read(frame.assign(T=[20, 40] * 10)[list(order)], draw, "strength")).set_index("name")
    assert table["total"].dropna().to_dict() == dict.fromkeys("abc", total)
    assert (table.loc["a", "mixture"], set(table.loc[list("abc"), "role"])) == (list("abc"), {"setting"})


def test_a_large_steady_column_or_shares_of_the_product_make_no_mixture(draw):
    frame = read(design(water=[1000, 1001], salt=[1, 2, 3], pH=[5, 7]), draw, "yield", "para")
    assert h.propose(frame.assign(ortho=100 - frame["para"]))["total"].isna().all()


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("Vial", list(range(1, 7)) * 2),
        ("HPLC vial", [f"V-{n}" for n in range(12)]),
        ("Position", [f"{row}{column}" for row in "AB" for column in range(1, 7)]),
        ("Seq", [7, 2, 11, 4, 9, 1, 12, 5, 3, 10, 6, 8]),
        ("ELN ref", [101, 102, 103, 105, 106, 107, 108, 111, 112, 113, 114, 115]),
        ("Type", ["Factorial"] * 8 + ["Axial"] * 2 + ["Center"] * 2),
    ],
)
def test_bookkeeping_is_no_setting(draw, heading, cells):
    frame = design(a=[1, 2, 3], b=[10, 20, 30, 40])
    frame.insert(0, heading, cells)
    assert roles(read(frame, draw, "yield"))[heading] in ("label", "note")


def test_a_kind_of_vial_is_a_setting(draw):
    assert roles(read(design(Vial=["glass", "plastic"], b=[1, 2, 3]), draw, "yield"))["Vial"] == "setting"


def test_a_code_for_each_recipe_does_not_swallow_its_settings(draw):
    frame = design(3, polymer=[10, 20, 30], PVA=[0.5, 1, 2])
    frame.insert(0, "Formulation", [f"F{1 + row // 3}" for row in range(27)])
    assert list(roles(read(frame, draw, "efficiency")).values()) == ["note?", "setting", "setting", "result"]


def test_compound_numbers_are_no_quantities(draw):
    table = h.propose(read(design(amine=["1a", "1b", "1c", "1d"], time=["2h", "1d"]), draw, "yield"))
    assert table["levels"].tolist()[:2] == [["1a", "1b", "1c", "1d"], [2, 24]]


def test_a_result_in_two_units_is_one_objective(draw):
    frame = read(design(a=[1, 2, 3], b=[10, 20, 30]), draw, "Crop yield (g)")
    found = roles(frame.assign(**{"Yield (%)": (frame["Crop yield (g)"] / 0.93).round(1)}))
    assert (found["Crop yield"], found["Yield"]) == ("measured", "result")
