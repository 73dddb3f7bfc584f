import io

import pandas as pd
import pytest
from sheet_samples import HEADER, RUNS, workbook

import hitlbo as h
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


USUAL = """Run no.,Date,Operator,Solvent,Temp (°C),Induction OD,Enzyme lot,Yield (%),Impurity A (%),Cost,Comments
12,2031-03-04,JB,DMF,40,0.4,L1,12.5,4.1,31,ok
15,2031-03-04,JB,THF,55,0.6,L1,45,2.2,44,
16,2031-03-05,AK,DMF,70,0.8,L2,61,3.9,29,ok
21,2031-03-05,AK,THF,95,0.5,L2,81,7.5,52,dark oil
"""


def test_a_usual_sheet_has_its_settings_and_results_told_from_the_rest():
    table = propose(io.StringIO(USUAL)).set_index("name")
    assert table["goal"].dropna().to_dict() == {"Yield": "max", "Impurity A": "min", "Cost": "min"}
    assert table.groupby("role").groups.keys() == {"label", "note", "setting", "context", "result"}
    assert list(table.index[table["role"] == "setting"]) == ["Solvent", "Temp", "Induction OD"]
    assert list(table.index[table["kind"] == "ignore"]) == ["Run no.", "Date", "Operator", "Enzyme lot", "Comments"]


@pytest.mark.parametrize(
    ("header", "roles"),
    [
        ("a,b,c", "setting setting result"),
        ("a,modulus,time", "setting result setting"),
        ("growth time,ionic strength,OD600", "setting setting result"),
        ("a,space-time yield,E-factor", "setting result result"),
        ("a,yield,yield_std", "setting result own"),
    ],
)
def test_results_are_known_by_their_name_or_else_by_their_place(header, roles):
    assert list(propose(io.StringIO(f"{header}\n1.5,7,3\n2.5,4,9\n0.5,5,4\n"))["role"]) == roles.split()


@pytest.mark.parametrize(
    "top",
    [
        "Kind,Salt,Recovery\n,mg,%",
        "Kind,Salt,Recovery\n-,x1,y\n-,mg,%",
        "Kind,Salt,Recovery\n-,mg,%\nDATA,DATA,DATA",
        "Factor 1,Factor 2,Response 1\nKind,Salt,Recovery\n,mg,%",
        "Kind,Salt_mg,Recovery_%",
    ],
)
def test_codes_types_and_units_around_the_header(top):
    table = propose(io.StringIO(f"{top}\nfine,20,41.5\ncoarse,60,55\nfine,35,37\n"))
    assert table[["name", "unit"]].to_numpy().tolist() == [["Kind", None], ["Salt", "mg"], ["Recovery", "%"]]
    assert table["levels"][0] == ["fine", "coarse"]


def test_units_in_snake_case_and_a_stated_decimal_mark():
    table = propose(io.StringIO("salt_mol_l;viscosity_mPa_s;titre_g_l\n1.200;3;5\n987;4;7\n"), decimal=",")
    assert list(table["unit"]) == ["mol/L", "mPa·s", "g/L"]
    assert table["high"][0] == 1200


def test_a_table_with_its_plate_map_beside_it_is_a_table_and_a_reader_s_export_is_not():
    grid = "<>,1,2,3\nA,5,6,7\nB,8,9,4\n"
    beside = workbook(Runs=[HEADER, *RUNS], Map=[line.split(",") for line in grid.split()])
    assert list(propose(io.BytesIO(beside))["name"]) == HEADER
    with pytest.raises(HitlboError, match="read_plate"):
        propose(pd.read_csv(io.StringIO("Reader,R7,version,2.4\nWavelength,595\n" + grid)))


@pytest.mark.parametrize(
    ("heading", "name", "unit"),
    [
        ("Impurity (area%)", "Impurity", "area%"),
        ("Yield (isolated %)", "Yield", "%"),
        ("Size [nm, by DLS]", "Size", "nm"),
        ("Loading (mol% Pd)", "Loading", "mol% Pd"),
        ("ee (%)", "ee", "%"),
        ("%_oil", "oil", "%"),
        ("temperature_C", "temperature", "°C"),
        ("fraction_C", "fraction_C", None),
        ("Activity (units/well)", "Activity (units/well)", None),
    ],
)
def test_a_heading_is_parted_so_that_tell_reads_it_again(heading, name, unit):
    frame = pd.DataFrame({"a": [1, 2, 1], heading: [3.5, 4.25, 7]})
    assert propose(frame).loc[1, ["name", "unit"]].tolist() == [name, unit]
    opt = h.Optimizer([h.Continuous("a", 0, 3)], [h.Objective(name, "max", unit=unit)])
    assert opt.preview(frame).table[name].tolist() == ["3.5", "4.25", "7"]


def test_nm_under_a_heading_is_a_unit_unless_its_row_is_a_run():
    assert list(propose(io.StringIO("T,Size,PDI\n°C,nm,\n40,61.5,0.2\n50,70.1,0.3"))["unit"]) == ["°C", "nm", None]
    assert list(propose(io.StringIO("Lipid,Size\nA,nm\nB,61.5\nC,70.1"))["unit"]) == [None, None]


def test_a_column_of_mixed_units_gets_its_range_in_one():
    table = propose(io.StringIO("time,yield\n30 min,5\n2 h,9\n45 min,7"))
    assert table.loc[0, ["unit", "low", "high"]].tolist() == ["min", 30, 120]


def test_spellings_of_a_level_are_joined_and_a_slip_is_pointed_out():
    levels = ["PEG400", "PEG 400", "peg-400", "PEG400", "PEG600", "toluene", "toluene", "tolune"]
    carrier = propose(pd.DataFrame({"carrier": levels, "yield": range(8, 0, -1)})).loc[0]
    assert carrier["levels"] == ["PEG400", "PEG600", "toluene", "tolune"]
    assert carrier["reason"] == "tolune comes once, and may be toluene"


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("heat,yield\n(10),5\n20,6\n30,7\n", "range of heat leaves out what is not a number: '.10.'"),
        ("speed;yield\n1.200;5,5\n800;6\n1.500;7\n", "Column 'speed'.*ambiguous"),
    ],
)
def test_cells_that_could_not_be_read_draw_a_warning(content, words):
    with pytest.warns(h.HitlboWarning, match=words):
        propose(io.StringIO(content))


def test_a_level_loses_its_full_stop_and_full_width_letters():
    assert propose(io.StringIO("solvent,yield\nDMF.,5\nＴＨＦ,6\naq.,7\n"))["levels"][0] == ["DMF", "THF", "aq."]
