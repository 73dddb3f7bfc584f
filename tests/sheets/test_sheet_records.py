import io

import numpy as np
import pandas as pd
import pytest
from sheet_samples import CLEAN, HEADER, PARAMETERS, RUNS, YIELD, read, refusal, runs_of

from hitlbo.problem import Categorical, Context, Continuous, Integer, Objective, Source, define
from hitlbo.sheets.cells.numbers import Cell

FRAME = pd.DataFrame(RUNS, columns=HEADER)
SCORE = Objective("score", "max")


@pytest.mark.parametrize(
    "given",
    [
        FRAME,
        FRAME.convert_dtypes(),
        FRAME.astype(str),
        FRAME.set_index("solvent"),
        FRAME.to_dict("records"),
        FRAME.to_dict("list"),
        [row for _, row in FRAME.iterrows()],
    ],
)
def test_rows_held_in_python(given):
    assert runs_of(read(given)) == RUNS


def test_details_are_typed_whatever_pandas_made_of_them():
    (row,) = read(pd.Series({"ID": 3.0, "batch": 2.0, "Status": "Failed", "yield": np.nan, "note": pd.NA})).rows
    assert (row.id, row.batch, row.status, row.note, row.readings) == (3, "2", "failed", None, {})
    assert [row.id for row in read([{"id": given} for given in ("12", "007", "JB-4")]).rows] == [12, "007", "JB-4"]


def test_a_misspelt_key_is_refused_but_a_table_may_have_other_columns():
    assert "'yeild' is not a name in this campaign. Did you mean 'yield'?" in refusal({"id": 1, "yeild": 5})
    assert read(FRAME.assign(chemist="JB")).ignored == ["chemist"]


def test_our_own_derived_columns_pass_in_silence():
    table = read({"id": 1, "yield": 5, "why": "", "yield_mean": 4, "yield_sd": 1, "temperature_planned": 80})
    assert (table.rows[0].readings, table.ignored, table.warnings) == ({"yield": Cell(5)}, [], [])


@pytest.mark.parametrize("heading", ["yield_sd", "yield_std", "Yield SD (%)"])
def test_a_standard_deviation_is_the_error_bar_unless_it_is_the_model_s(heading):
    frame = FRAME.assign(**{heading: 1.5})
    assert read(frame).rows[0].readings["yield"] == Cell(48.5, 1.5)
    assert read(frame.assign(yield_error=2)).rows[0].readings["yield"] == Cell(48.5, 2)
    assert read(frame.assign(yield_mean=40)).rows[0].readings["yield"] == Cell(48.5)


def test_errors_and_bounds_in_columns_of_their_own():
    rows = read([{"yield_error": "±1,5", "yield": 5}, {"yield": 90, "yield_bound": "≥"}]).rows
    assert [row.readings["yield"] for row in rows] == [Cell(5, 1.5), Cell(90, None, ">")]
    assert "zero or more" in refusal({"yield": 5, "yield_error": -1})
    assert "agree" in refusal({"yield": "<5", "yield_bound": ">"})
    assert "no yield beside it" in refusal({"id": 1, "yield_bound": ">"})


def test_one_field_does_not_settle_the_decimal_mark_of_another():
    assert "ambiguous" in refusal({"temperature": "80.5", "yield": "1,234"})


def test_the_exact_case_wins():
    campaign = define([Continuous("T", 0, 99), Continuous("t", 0, 9), Categorical("m", ["Co", "CO"])], [SCORE])
    assert read("t (h),T (°C),M,SCORE\n2,80,CO,1\n", campaign).rows[0].conditions == {"t": 2, "T": 80, "m": "CO"}
    assert "Write 'Co' or 'CO' exactly" in refusal({"m": "co"}, campaign)


@pytest.mark.parametrize(
    ("typed", "level"),
    [
        ("K₂CO₃", "K2CO3"),
        ("e\u0301ther", "éther"),
        ("(−)-X", "(-)-X"),
        (7, "007"),
        ("2.0", 2),
        ("-", "-"),
        ("n/a", "N/A"),
    ],
)
def test_levels_as_editors_and_excel_change_them(typed, level):
    campaign = define([Categorical("c", ["K2CO3", "éther", "(-)-X", "(+)-X", "007", 2, "-", "N/A"])], [SCORE])
    assert read({"c": typed}, campaign).rows[0].conditions == {"c": level}


def test_a_level_that_pandas_read_as_blank_is_explained():
    assert "keep_default_na=False" in refusal(pd.read_csv(io.StringIO(CLEAN)))
    assert "'None'" in read(pd.read_csv(io.StringIO(CLEAN)).assign(id=[1, 2, 3])).warnings[0]


def test_contexts_are_numbers_or_text():
    campaign = define([Continuous("x", 0, 1), Context("lot"), Context("humidity", unit="%")], [SCORE])
    rows = read([{"lot": lot, "humidity": "45,5 %"} for lot in ("12", 12.0, "007", "12 A", "2E5")], campaign).rows
    assert [row.conditions["lot"] for row in rows] == [12, 12, "007", "12 A", "2E5"]
    assert rows[0].conditions["humidity"] == 45.5


def test_whole_numbers():
    campaign = define([Integer("cycles", 1, 5)], [SCORE])
    assert type(read({"cycles": "3.0"}, campaign).rows[0].conditions["cycles"]) is int
    assert "2.5 is not a whole number" in refusal({"cycles": 2.5}, campaign)


def test_with_no_declared_unit_a_column_keeps_to_its_first():
    campaign = define([Continuous("time", 1, 90)], [SCORE])
    for content in ("time,score\n30 min,1\n1 h,2\n45 min,3\n", "time (min),score\n30,1\n1 h,2\n45,3\n"):
        assert [row.conditions["time"] for row in read(content, campaign).rows] == [30, 60, 45]
    assert "'1 g' is in g, not min" in refusal("time,score\n30 min,1\n1 g,2\n", campaign)


def test_units_and_valid_ranges_follow_the_source():
    sources = [Source("flask", primary=True), Source("plate", units={"yield": "mAU"}), Source("guess")]
    campaign = define(PARAMETERS, [YIELD], sources)

    def issued(row):
        return {1: "plate", 2: "flask", 3: "guess"}[row.id]

    table = read("id,yield\n1,850 mAU\n2,85%\n3,-4\n", campaign, source_of=issued)
    assert [row.readings["yield"].value for row in table.rows] == [850, 85, -4]
    assert "valid range" in refusal({"id": 2, "yield": 850}, campaign, source_of=issued)
    assert "'flask' reads in %" in refusal("id,yield (mAU)\n2,85\n", campaign, source_of=issued)
    assert read("source,yield (points)\nGuess,7\n", campaign).rows[0].source == "guess"


def test_a_sheet_written_before_a_revision():
    old = {"solvent": "DCM", "T": 80, "conversion": 5, "conversion_error": 1, "time": 3, "source": "flask"}
    aliases = {"T": "temperature", "conversion": "yield", "time": None, "flask": "primary"}
    (row,) = read(old, retired={"solvent": ["DCM"]}, aliases=aliases).rows
    assert (row.conditions, row.readings) == ({"solvent": "DCM", "temperature": 80}, {"yield": Cell(5, 1)})
    assert row.source == "primary"


@pytest.mark.parametrize("given", [None, 61.5, [61.5, 2], [[1, 61.5]], np.ones((2, 2)), {"id": [1, 2], "yield": [3]}])
def test_what_is_not_a_table_is_refused(given):
    assert "Give" in refusal(given)


def test_percentages_that_all_look_like_fractions_draw_a_warning():
    assert "fractions" in read(FRAME.assign(**{"yield": [0.485, 0.07, 0.9]})).warnings[0]
