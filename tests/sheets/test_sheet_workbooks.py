import datetime
import io
import re
import zipfile

import pytest
import xlsxwriter
from sheet_samples import HEADER, RUNS, read, refusal, runs_of, with_xml, workbook

from hitlbo.problem import Continuous, Objective, define


def format_yields(number_format):
    def edit(sheet):
        for row in sheet.iter_rows(min_row=2):
            row[-1].number_format = number_format

    return edit


def test_percent_cells_in_an_offset_table_on_a_later_sheet():
    rows = [[None, "Screen"], [], [None, "Temperature\n(°C)", *HEADER[1:]]]
    rows += [[None, *run[:3], run[3] / 100] for run in RUNS]
    assert runs_of(read(workbook(format_yields("0.00%"), Notes=[["yield by HPLC"]], Data=rows))) == RUNS


def test_a_percent_sign_that_is_only_painted_on_does_not_scale():
    assert runs_of(read(workbook(format_yields('0.0"%"')))) == RUNS


def test_a_percentage_with_no_declared_unit():
    content = workbook(format_yields("0%"), Runs=[["id", "y"], [1, 0.57]])
    table = read(content, define([Continuous("x", 0, 1)], [Objective("y", "max")]))
    assert table.rows[0].readings["y"].value == 57
    assert "'57%' was read as 57" in table.warnings[0]
    fractions = define([Continuous("x", 0, 1)], [Objective("y", "max", valid=(0, 1))])
    assert "0.57 if it is a fraction" in refusal(content, fractions)


def test_two_sheets_that_fit_need_a_choice():
    content = workbook(March=[HEADER, RUNS[0]], Template=[HEADER], April=[HEADER, RUNS[1]])
    assert "'March' and 'April'" in refusal(content)
    assert runs_of(read(content, sheet="april")) == runs_of(read(content, sheet=2)) == [RUNS[1]]
    assert "'March', 'Template', 'April'" in refusal(content, sheet="May")


def test_a_hidden_sheet_is_read_only_by_name():
    content = workbook(
        lambda sheet: setattr(sheet, "sheet_state", "hidden"), New=[HEADER, *RUNS], Old=[HEADER, RUNS[0]]
    )
    assert runs_of(read(content)) == RUNS
    assert runs_of(read(content, sheet="Old")) == RUNS[:1]


def test_a_formula_gives_its_stored_result_and_is_refused_without_one():
    content = workbook(Runs=[["id", "yield"], [1, "=40+2"]])
    assert "Row 2, yield: the formula '=40+2' was never calculated" in refusal(content)
    calculated = with_xml(
        content, lambda xml: xml.replace(b"</f><v />", b"</f><v>42</v>").replace(b"</f><v></v>", b"</f><v>42</v>")
    )
    assert read(calculated).rows[0].readings["yield"].value == 42


def test_a_date_in_place_of_a_number_is_refused():
    assert "'2024-05-12' is a date" in refusal(workbook(Runs=[["id", "yield"], [1, datetime.date(2024, 5, 12)]]))


def test_a_merged_condition_holds_for_each_row_but_a_merged_result_does_not():
    assert [run[1] for run in runs_of(read(workbook(lambda sheet: sheet.merge_cells("B2:B3"))))] == [
        "MeCN",
        "MeCN",
        "water",
    ]
    assert "Row 3, yield: the cell is merged" in refusal(workbook(lambda sheet: sheet.merge_cells("D2:D3")))


def test_a_header_merged_over_a_row_of_units():
    rows = [HEADER, ["°C", None, None, "%"], *RUNS]
    assert runs_of(read(workbook(lambda sheet: sheet.merge_cells("B1:B2"), Runs=rows))) == RUNS


def test_dimensions_that_understate_the_sheet_lose_no_row():
    assert runs_of(read(with_xml(workbook(), lambda xml: xml.replace(b'"A1:D4"', b'"A1:B2"')))) == RUNS


def test_a_plain_fraction_among_percentage_cells_is_ambiguous():
    def first_as_percent(sheet):
        sheet["B2"].number_format = "0%"

    rows = [["id", "yield"], [1, 0.4], [2, "0.6%"], [3, "<0.5"], [4, 61.5], [5, 0]]
    table = read(workbook(first_as_percent, Runs=rows))
    assert [row.readings["yield"].value for row in table.rows] == [40, 0.6, 0.5, 61.5, 0]
    assert "0.615% or 61.5%" in refusal(workbook(first_as_percent, Runs=[*rows, [6, 0.615]]))


@pytest.mark.parametrize("mode", ["auto", "manual"])
def test_formulas_that_xlsxwriter_stored_as_0_were_never_calculated(mode):
    def saved(*result):
        with xlsxwriter.Workbook(content := io.BytesIO()) as book:
            book.set_calc_mode(mode)
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, ["id", "yield"])
            sheet.write_row(1, 0, [1, 0])
            sheet.write(2, 0, 2)
            sheet.write_formula(2, 1, "=100*B2", None, *result)
        return content.getvalue()

    assert "Row 3, yield: the formula '=100*B2' was never calculated" in refusal(saved())
    assert [row.readings["yield"].value for row in read(saved(61.5)).rows] == [0, 61.5]
    by_excel = with_xml(saved(), lambda xml: re.sub(rb"<calcPr[^>]*>", b'<calcPr calcId="1"/>', xml), "xl/workbook.xml")
    assert [row.readings["yield"].value for row in read(by_excel).rows] == [0, 0]


def test_strict_open_xml_is_read_and_other_kinds_are_named():
    def archive(parts):
        with zipfile.ZipFile(content := io.BytesIO(), "w") as new:
            for name, part in parts.items():
                new.writestr(name, part)
        return content.getvalue()

    usual = rb"http://schemas.openxmlformats.org/(spreadsheetml|officeDocument|drawingml)/2006/"
    with zipfile.ZipFile(io.BytesIO(workbook())) as old:
        parts = {name: re.sub(usual, rb"http://purl.oclc.org/ooxml/\1/", old.read(name)) for name in old.namelist()}
    parts["xl/workbook.xml"] = parts["xl/workbook.xml"].replace(b"<workbook ", b'<workbook conformance="strict" ')
    assert runs_of(read(archive(parts))) == RUNS
    assert "Strict Open XML" in refusal(archive(parts | {"xl/styles.xml": b"<cut"}))
    assert ".ods" in refusal(archive({"content.xml": b""}))
