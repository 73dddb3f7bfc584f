import pandas as pd
import pytest

import hitlbo as h

SETTINGS = {"Temp (°C)": [40, 60, 80] * 2, "Degassed": ["yes", "no"] * 3, "Solvent": ["DMF"] * 3 + ["THF"] * 3}


def proposed(**columns):
    return h.propose(pd.DataFrame(SETTINGS | columns)).set_index("name")


@pytest.mark.parametrize(
    ("heading", "cells", "levels"),
    [
        ("Crystals", ["Yes", "no", "n.d."], ["no", "yes"]),
        ("Crystals", [0, 1, 0], ["no", "yes"]),
        ("Worked", [True, False, True], ["no", "yes"]),
        ("Precipitate", ["yes", "no", "no"], ["yes", "no"]),
        ("Precipitation", ["heavy", "none", "slight"], ["heavy", "slight", "none"]),
        ("Appearance", ["Clear", "precipitate", "hazy"], ["precipitate", "hazy", "Clear"]),
        ("Growth", ["++", "-", "+"], ["-", "+", "++"]),
        ("Film", ["good", "poor", "fair"], ["poor", "fair", "good"]),
    ],
)
def test_an_outcome_in_words_is_a_grade_worst_first(heading, cells, levels):
    table = proposed(**{heading: cells * 2})
    assert table.loc[heading, ["role", "kind", "levels", "sure"]].tolist() == ["result", "grade", levels, False]
    assert table["role"].drop(heading).tolist() == ["setting"] * 3


def test_beside_a_result_in_numbers_a_grade_has_no_goal_and_other_words_are_none():
    table = proposed(Yield=[12.3, 45.1, 7.9, 33.3, 81.4, 60.2], Look=["hazy", "clear"] * 3, Colour=["red", "tan"] * 3)
    assert table.loc[["Look", "Colour"], ["role", "kind"]].to_numpy().tolist() == [
        ["measured", "grade"],
        ["measured", "ignore"],
    ]
