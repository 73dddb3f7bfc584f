"""Sheets in other units than the campaign's."""

import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sheet_samples import read, refusal

import hitlbo as h
from hitlbo.problem import define
from hitlbo.sheets import parse_number
from hitlbo.sheets.cells.numbers import Cell

PARAMETERS = [h.Integer("time", 5, 600, unit="min"), h.Continuous("heat", 0, 200, unit="°C")]
MELTING = h.Objective("mp", "max", unit="°C", valid=(0, 250))
CAMPAIGN = define(PARAMETERS, [MELTING])


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        ("time (h),heat /K,mp\n1.5,353.15,9", None),
        ("time,heat,mp\nhours,°F,\n1.5,176,9", None),
        ("time_s,heat_K,mp\n5400,353.15,9", None),
        ("time;heat;mp\n1,5 h;176 °F;9", None),
        ('"time (h, total)",heat (K),mp\n90 min,80 °C,9', None),
        ("t_h,T K,mp\n1.5,353.15,9", {"t_h": "time", "T K": "heat"}),
        ("a,b,mp\n1.5,353.15,9", {"a": "time (h)", "b": "heat (K)"}),
    ],
)
def test_a_unit_counts_wherever_it_is_written(content, columns):
    assert read(content, CAMPAIGN, columns=columns).rows[0].conditions == {"time": 90, "heat": 80}


@pytest.mark.parametrize(
    "content",
    ["mp (°F)\n212 ± 9", "mp\n212 ± 9 °F", "mp\n373.15 K ± 5", "mp\n100 °C ± 9 °F", "mp (K),mp_error (K)\n373.15,5"],
)
def test_an_error_bar_is_a_difference(content):
    assert read(content, CAMPAIGN).rows[0].readings["mp"] == Cell(100, 5)


def test_bounds_and_the_valid_range_are_in_the_campaign_s_unit():
    assert read("mp (K)\n>400", CAMPAIGN).rows[0].readings["mp"] == Cell(126.85, None, ">")
    assert "outside the valid range" in refusal("mp (K)\n200", CAMPAIGN)


def test_a_heading_and_a_row_of_units_that_disagree_are_refused():
    assert "both h and min" in refusal("time (h),mp\nmin,°C\n2,9", CAMPAIGN)


def test_the_receipt_says_once_what_was_converted_and_the_sheet_can_be_told_again():
    opt = h.Optimizer(PARAMETERS, [MELTING])
    sheet = "time (h),heat,mp\n0.333333333333333,20,9\n2,30,12\n"
    with pytest.warns(h.HitlboWarning):
        receipt = opt.tell(io.StringIO(sheet))
    assert receipt.warnings == ["'time (h)' was converted from h to min: '0.333333333333333' is 20 min."]
    assert opt.preview(io.StringIO(sheet + "3,40,15\n")).recorded == [3]
    assert opt.results["time"].tolist() == [20, 120]


def test_a_typed_number_warns_that_it_was_converted():
    with pytest.warns(h.HitlboWarning, match="time: '2 h' was converted to 120 min"):
        assert parse_number("2 h", unit="min", name="time") == 120


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.integers(5, 600), st.sampled_from([("s", 1 / 60), ("h", 60), ("d", 1440)]))
def test_whole_minutes_stay_whole_in_any_unit(minutes, other):
    unit, size = other
    assert read(f"time ({unit}),mp\n{minutes / size:.15g},9", CAMPAIGN).rows[0].conditions == {"time": minutes}
