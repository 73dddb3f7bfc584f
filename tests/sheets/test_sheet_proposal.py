import io

import pandas as pd
import pytest
from sheet_samples import HEADER, RUNS, workbook

from hitlbo.errors import HitlboError
from hitlbo.sheets.proposal.proposal import propose

LOG = """Screen of March;;;;;;;
Entry;Temp, °C;Conc /mg/mL;Cycles;Additive;Volume (mL);Yield;Note
1;40;0,1;1;LiCl;5;12,5%;dark
2;55;0,2;4;None;5;<5%;
3;70;0,1;2;licl;5;n.d.;oil
4;95;0,2;7;LiCl;5;81%;
Mean;65;0,15;3,5;;5;99%;
"""


def test_kinds_units_and_ranges_from_a_lab_log():
    table = propose(io.BytesIO(LOG.encode("cp1252"))).set_index("name")
    assert table["kind"].to_dict() == {
        "Entry": "ignore",
        "Temp": "continuous",
        "Conc": "discrete",
        "Cycles": "integer",
        "Additive": "categorical",
        "Volume": "ignore",
        "Yield": "continuous",
        "Note": "ignore",
    }
    assert table["unit"].dropna().to_dict() == {"Temp": "°C", "Conc": "mg/mL", "Volume": "mL", "Yield": "%"}
    assert table.loc["Temp", ["column", "low", "high"]].tolist() == ["Temp, °C", 40, 95]
    assert table.loc["Yield", ["low", "high"]].tolist() == [5, 81]
    assert table.loc[["Conc", "Additive"], "levels"].tolist() == [[0.1, 0.2], ["LiCl", "None"]]


def test_a_workbook_and_a_frame_give_the_same():
    content = workbook(Notes=[["made fresh"]], Runs=[["Screen"], HEADER, *RUNS])
    pd.testing.assert_frame_equal(propose(io.BytesIO(content)), propose(pd.DataFrame(RUNS, columns=HEADER)))


def test_two_columns_never_get_one_name():
    table = propose(io.StringIO("yield (g),yield (%)\n1.5,40\n2.5,70\n"))
    assert table["name"].tolist() == ["yield (g)", "yield (%)"]


@pytest.mark.parametrize("given", [io.StringIO(""), io.StringIO("a,b\n"), pd.DataFrame(), 5])
def test_no_table(given):
    with pytest.raises(HitlboError):
        propose(given)
