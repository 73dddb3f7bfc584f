import datetime
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hitlbo.errors import HitlboError
from hitlbo.problem.units import is_unit, same_unit
from hitlbo.sheets.cells.numbers import Cell, notation_of, parse_cell, parse_number

NUMBERS = {
    "12,5": 12.5, "0,057": 0.057, "1.234": 1.234, "1234,567": 1234.567, ",5": 0.5, "5.": 5, "+3": 3, "1E+2": 100,
    "−0.7": -0.7, "–1": -1, "\xa088 ": 88, "６１．５": 61.5, "1,234.5": 1234.5, "1.234,5": 1234.5, "1 234,5": 1234.5,
    "1'234": 1234, "1,234,567": 1234567, "1,5e-3": 0.0015, "2×10³": 2000, "2 x 10^-3": 0.002, "$12": 12,
}  # fmt: skip
NOT_NUMBERS = [
    "", "trace", "ca. 5", "~5", "60-65", "1/2", "12 5", "1,2,3", "1.2.3", "85¹", "10³", "85*", "5k5", "1_000", "inf",
    "1e999", "0x10", "61 (3 h)", "1:30", "--5", True, None, [1], float("inf"), 10**400, 1j,
]  # fmt: skip


@pytest.mark.parametrize(("text", "value"), NUMBERS.items())
def test_numbers_as_people_type_them(text, value):
    assert parse_number(text) == value


@pytest.mark.parametrize("raw", NOT_NUMBERS, ids=lambda raw: repr(raw)[:20])
def test_anything_else_is_refused(raw):
    with pytest.raises(HitlboError, match=r"^The budget: "):
        parse_number(raw, name="The budget")


def test_numbers_of_any_python_type():
    assert [parse_number(raw) for raw in (np.int64(2), np.float32(0.5), Decimal("1.5"))] == [2, 0.5, 1.5]


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        ("61.5 ± 1.2", Cell(61.5, 1.2)),
        ("61,5+/-1,2 %", Cell(61.5, 1.2)),
        ("61.5% +- 1.2%", Cell(61.5, 1.2)),
        ("(61.5 ± 1.2) %", Cell(61.5, 1.2)),
        ("<5", Cell(5, None, "<")),
        ("≤ 0,5 %", Cell(0.5, None, "<")),
        (">=90", Cell(90, None, ">")),
        ("≥90", Cell(90, None, ">")),
    ],
)
def test_error_bars_and_bounds(text, cell):
    assert parse_cell(text, "%")[0] == cell
    with pytest.raises(HitlboError, match="plain number"):
        parse_number(text, unit="%")


@pytest.mark.parametrize("text", ["<5 ± 1", "5 ± -1", "5 ±", "200 ± 5%", "2 g ± 5 mL", "<LOD"])
def test_error_bars_and_bounds_that_say_nothing_sure(text):
    with pytest.raises(HitlboError):
        parse_cell(text)


@pytest.mark.parametrize(
    ("text", "others", "value"),
    [
        ("1,234", ["7,5"], 1.234),
        ("1,234", ["7.5"], 1234),
        ("1.234", ["7.5", "7,5"], 1.234),
        ("1.234", ["2.500,75"], 1234),
        ("1,234", [], None),
        ("1,234", ["80", "5,678", "2.345"], None),
        ("1,234", ["7.5", "7,5"], None),
        ("1.234", ["7,5"], None),
    ],
)
def test_thousands_or_decimals_is_settled_by_the_other_numbers_or_refused(text, others, value):
    if value is None:
        with pytest.raises(HitlboError, match=r"ambiguous.*1234 or 1\.234"):
            parse_cell(text, None, notation_of(others))
    else:
        assert parse_cell(text, None, notation_of(others))[0].value == value


@pytest.mark.parametrize("raw", [datetime.datetime(2024, 5, 1), "01. Mai", "1-May", "01.05.2024", "2024-05-01"])
def test_a_number_that_excel_turned_into_a_date(raw):
    with pytest.raises(HitlboError, match="date"):
        parse_number(raw)


@pytest.mark.parametrize(
    "spellings",
    [
        ["°C", "degC", "deg C", "C", "℃", "ºC", "° c", "degrees Celsius", "oC"],
        ["µL", "μL", "uL", "ul", "µL".upper(), "microlitres"],
        ["min", "mins", "Min.", "minutes"],
        ["M", "mol/L", "mol L-1", "mol·dm⁻³", "molar"],
        ["mL/min", "ml min^-1", "mL per minute"],
        ["equiv", "eq.", "equivalents"],
        ["mol%", "mol %", "mol-%", "%"],
        ["1/h", "h-1", "/hr"],
        ["g/(L·h)", "g/(l h)"],
    ],
)
def test_spellings_of_one_unit(spellings):
    assert all(same_unit(one, other) for one in spellings for other in spellings)


@pytest.mark.parametrize(
    ("one", "other"),
    [("mM", "mm"), ("m", "M"), ("wt%", "mol%"), ("mmol", "mol%"), ("mg/mL", "mM")],
)
def test_a_unit_of_another_kind_is_refused(one, other):
    with pytest.raises(HitlboError, match=f"in {one}, not {other}"):
        parse_number(f"5 {one}", unit=other)


def test_units_are_told_from_remarks():
    assert all(map(is_unit, ["mg/mL", "m2/g", "mol L-1", "°C", "g/100 g"]))
    assert not any(map(is_unit, ["HPLC", "24 h", "+ 2-8C 24h", "isolated", "", "2"]))


@settings(derandomize=True, database=None, deadline=None)
@given(st.floats(-1e100, 1e100), st.sampled_from(".,"))
def test_every_float_comes_back_exactly(value, mark):
    text = repr(value).replace(".", mark)
    assert parse_cell(text, None, notation_of([f"0{mark}5"]))[0].value == value


@pytest.mark.parametrize(("text", "hint"), [("30 runs", "as in 30"), ("~5", "as in 5"), ("8o", "such as 12.5")])
def test_a_refusal_offers_no_number_that_was_not_meant(text, hint):
    with pytest.raises(HitlboError, match=hint):
        parse_number(text)
