"""Headers as labs lay them out, and the arguments that say what a sheet does not."""

import pandas as pd
import pytest
from sheet_samples import CAMPAIGN, CLEAN, PARAMETERS, RUNS, YIELD, read, refusal, runs_of, workbook

from hitlbo.errors import HitlboError
from hitlbo.problem import Context, Continuous, Objective, define
from hitlbo.sheets import NamedRows

HEAD, BODY = CLEAN.split("\n", 1)
WITH_LOT = define([*PARAMETERS, Context("lot")], [YIELD])
COUNTS = define([Continuous("dose", 0, 9)], [Objective("count", "max")])


def values(table, name="yield"):
    return [row.readings[name].value for row in table.rows]


def causes(table):
    return [warning.cause for warning in table.warnings]


@pytest.mark.parametrize("rows", ["x1,x2,x3,-\n°C,,,%", "DATA,DATA,DATA,DATA", "°C,,,%\nfloat,text,text,float"])
def test_rows_of_codes_and_types_are_skipped_with_a_warning(rows):
    table = read(f"{HEAD}\n{rows}\n{BODY}")
    assert (runs_of(table), causes(table)) == (RUNS, ["row-skipped"])


def test_a_unit_below_codes_still_counts_and_a_bad_first_run_is_no_header():
    assert "in bar" in refusal(f"{HEAD}\nx1,x2,x3,y\nbar,,,%\n{BODY}")
    assert "'trace' is not a number" in refusal("id,yield\nJB-1,trace\nJB-2,5\n")
    assert "'x' is not a number" in refusal("id,yield\n1,x\n2,5\n")


def test_equal_headings_are_told_apart_by_their_group():
    rows = [[None, "after 2 h", None, "after 8 h"], ["id", "Mn", "yield (%)", "Mn", "yield (%)"], [1, 21, 14, 79, 52]]
    content = workbook(lambda sheet: sheet.merge_cells("B1:C1"), Runs=rows)
    assert "columns={'after 2 h: yield (%)': 'yield'}" in refusal(content)
    assert values(read(content, columns={"after 8 h: yield (%)": "yield"})) == [52]
    assert "both give yield" in refusal(content, columns={"yield (%)": "yield"})


def test_a_column_with_no_heading_goes_by_the_name_in_the_receipt():
    (name,) = read("id,yield,\n1,40,42\n").ignored
    assert values(read("id,yield,\n1,40,42\n", columns={name: "yield"})) == [42]


@pytest.mark.parametrize(("heading", "unit"), [("mol_l", "mol/L"), ("mol_l", "M"), ("mg_ml", "mg/mL"), ("mm", "mM")])
def test_units_in_snake_case(heading, unit):
    campaign = define([Continuous("salt", 0, 9, unit=unit)], [YIELD])
    assert read(f"salt_{heading},yield\n2,5\n", campaign).rows[0].conditions == {"salt": 2}
    assert "is in g_kg" in refusal("salt_g_kg,yield\n2,5\n", campaign)


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        ("dose,well 1,well 2,well 3", {"well 1": "count", "well 2": "count", "well 3": "count"}),
        ("dose,count rep 1,count_rep2,Count (replicate 3)", None),
        ("dose,count,,\n,Rep 1,Rep 2,Rep 3", None),
    ],
)
def test_replicates_side_by_side_become_rows(header, columns):
    rows = read(f"{header}\n1,40,44,40\n2,,n.d.,63\n", COUNTS, columns=columns).rows
    found = [(row.conditions["dose"], row.replicate, row.readings["count"].value) for row in rows]
    assert found == [(1, 0, 40), (1, 1, 44), (1, 2, 40), (2, 0, 63)]


def test_numbered_columns_are_not_taken_for_replicates_unasked():
    assert "columns={'count 1': 'count', 'count 2': 'count'}" in refusal("dose,count 1,count 2\n1,4,5\n", COUNTS)
    assert values(read("dose,count,count rep 1,count rep 2\n1,4.5,4,5\n", COUNTS), "count") == [4.5]


@pytest.mark.parametrize("heading", ["run", "Run number", "Run #", "run_id", "Run No."])
def test_a_run_number_is_the_id_only_if_the_rows_fit_those_runs(heading):
    issued = {1: {"dose": 1 / 3}, 2: {"dose": 5}}.get

    def ids(content):
        return [row.id for row in read(content, COUNTS, conditions_of=issued).rows]

    assert ids(f"{heading},count\n2,7\n1,8\n") == ids(f"{heading},dose,count\n2,5,7\n1,0.333,8\n") == [2, 1]
    assert ids(f"{heading},dose,count\n1,4,7\n2,5,8\n") == ids(f"{heading},dose,count\n2,5,7\n3,5,8\n") == [None] * 2
    assert ids(f"{heading},id,count\n1,2,7\n") == [2]


@pytest.mark.parametrize(
    "error", ["#N/D", "#¡DIV/0!", "#¿NOMBRE?", "#WERT!", "#NV", "#Н/Д", "#DELING.DOOR.0!", "Err:502"]
)
def test_excel_s_error_values_in_any_language_are_blanks(error):
    table = read(f"id,yield\n1,{error}\n")
    assert (table.rows[0].readings, causes(table)) == ({}, ["read-as-blank"])


@pytest.mark.parametrize("note", ['"wet" solid', '"wet"', 'a 5" tube', '"never closed', 'said "no", twice'])
def test_quotation_marks_in_a_paste_are_text(note):
    table = read(f'id\tyield\tnote\n1\t4\t{note}\n2\t5\t3"\n3\t6\t"two\n""lines"""\n')
    assert [row.note for row in table.rows] == [note, '3"', 'two\n"lines"']


def test_points_that_may_be_thousands():
    content = "dose;count\n1;12.345\n2;987\n3;1.200\n"
    for saved in (content, content.replace(";", "\t")):
        assert "decimal=" in read(saved, COUNTS).warnings[0]
    assert values(read(content, COUNTS, decimal=","), "count") == [12345, 987, 1200]
    assert values(read(content.replace(".", ","), COUNTS, decimal="."), "count") == [12345, 987, 1200]
    assert not read(content, COUNTS, decimal=".").warnings
    for settled in (content.replace(";", ","), content + "4;0.5\n"):
        assert not read(settled, COUNTS).warnings


def test_a_missing_context_draws_a_warning_unless_it_is_filled_or_planned():
    assert "fill={'lot': ...}" in read(CLEAN, WITH_LOT).warnings[0]
    filled = read(CLEAN, WITH_LOT, fill={"Lot": "B", "batch": "old"})
    assert ({(row.conditions["lot"], row.batch) for row in filled.rows}, filled.warnings) == ({("B", "old")}, [])
    assert not read("id,yield\n1,5\n", WITH_LOT, conditions_of=lambda _: {"lot": "A"}).warnings
    assert [row.conditions["lot"] for row in read("lot,yield\nA,1\n,2\n", WITH_LOT, fill={"lot": "B"}).rows] == [
        "A",
        "B",
    ]


def test_other_spellings():
    content = CLEAN.replace("MeCN", "ACN (4)").replace("30", "rt").replace(",0\n", ",none seen\n")
    levels = {"solvent": {"acn (4)": "MeCN"}, "temperature": {"rt": 30}, "yield": {"none seen": 0}}
    assert runs_of(read(content, levels=levels)) == RUNS
    assert runs_of(read(CLEAN.replace("MeCN", "MeCn2"), former_levels={"solvent": {"MeCn2": "MeCN"}})) == RUNS


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"levels": {"solvnet": {}}}, "Did you mean 'solvent'"),
        ({"levels": {"solvent": {"ACN": "MeNC"}}}, "Did you mean 'MeCN'"),
        ({"levels": {"ACN": "MeCN"}}, "'ACN', which the campaign lacks"),
        ({"levels": {"solvent": "MeCN"}}, "must be a dict"),
        ({"fill": {"yield": 5}}, "cannot be given the same yield"),
        ({"fill": {"temperature": "warm"}}, "'warm' is not a number"),
        ({"fill": {"temperature": None}}, "is blank"),
        ({"decimal": "comma"}, "must be"),
    ],
)
def test_arguments_that_cannot_be_meant(options, words):
    assert words in refusal(CLEAN, **options)


def test_an_earlier_campaign_may_have_other_levels_and_result_units_but_no_other_setting_units():
    table = read("solvent,yield (mg)\nDCM,850\nmecn,900\n", earlier=True)
    assert [row.conditions["solvent"] for row in table.rows] == ["DCM", "MeCN"]
    assert values(table) == [850, 900]
    assert "in bar" in refusal("temperature (bar),yield\n300,5\n", earlier=True)
    assert "in mL, not mg" in refusal("solvent,yield\nDCM,5 mg\nDCM,1 mL\n", earlier=True)


def test_wells_are_read_only_where_runs_have_them():
    frame = pd.DataFrame({"Plate": [2, 2], "Well": ["b07", "A1"], "yield": [None, 5]})
    assert [(row.plate, row.well) for row in read(frame, wells=True).rows] == [(2, "B7"), (2, "A1")]
    assert read(frame.assign(Plate="P0042"), wells=True).ignored == ["Plate"]
    assert read(frame.assign(id=[1, 2])).ignored == ["Plate", "Well"]
    assert "no run of this campaign has a well" in refusal(frame)


def faults(given, **options):
    with pytest.raises(HitlboError) as caught:
        read(given, CAMPAIGN, **options)
    assert all(fault.message in str(caught.value) for fault in caught.value.faults)
    return [(fault.row, fault.column, fault.message.cause) for fault in caught.value.faults]


def test_each_fault_has_its_row_its_column_and_its_cause():
    content = (
        "title\n" + CLEAN.replace("yield", "Yield /%").replace("MeCN", "MeNC").replace("7.25", "725") + "1,2,3,4,5"
    )
    expected = [(3, "solvent", "unknown-level"), (4, "yield", "outside-valid"), (6, None, "too-many-cells")]
    assert faults(content) == expected
    assert faults(CLEAN.replace("ture", "ture (bar)")) == [(None, "temperature", "other-unit")]
    assert faults([{"yeild": 5}, {"yield": 5, "yield_error": -1}]) == [
        (1, "yeild", "unknown-name"),
        (2, "yield_error", "bad-error-bar"),
    ]
    assert refusal(NamedRows({"run 7 by HPLC": {"yield": "x"}})).startswith("Run 7 by HPLC, yield: 'x'")


def test_a_summary_by_run_number_yields_to_the_sheet_of_runs():
    content = workbook(Summary=[["Run", "yield"], [1, 50]], Runs=[HEAD.split(","), *RUNS])
    assert runs_of(read(content)) == RUNS


def test_a_lab_s_own_average_is_listed_as_ignored_but_not_the_model_s():
    assert read("id,yield,yield_average\n1,5,6\n").ignored == ["yield_average"]
    assert read("id,yield,yield_average,yield_mean,yield_low\n1,5,6,7,4\n").ignored == []
