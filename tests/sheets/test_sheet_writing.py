import csv
import errno
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sheet_samples import CAMPAIGN, HEADER, PARAMETERS, RUNS, YIELD, read

from hitlbo.errors import HitlboError
from hitlbo.problem import Categorical, Continuous, Objective, Source, define
from hitlbo.sheets.cells.numbers import Cell
from hitlbo.sheets.write.files import check_sheet_path, replace_file, sheet_bytes

TEXTS = ["=1+1", "-OMe", "(+)-sparteine", "+", "@x", "'=1", "'quoted'", "-5", "#N/A", "<b>x</b>", "$ per $", 'a,"b";c']
FRAME = pd.DataFrame(RUNS, columns=HEADER)
both_formats = pytest.mark.parametrize("name", ["runs.csv", "runs.XLSX"])


def write_sheet(frame, path, definition):
    replace_file(check_sheet_path(path), sheet_bytes(frame, path.suffix, definition))


def write_awkward(path):
    campaign = define(
        [Categorical("=group", TEXTS), Continuous("-ΔT", -9, 9, unit="% (w/w)")], [Objective("@log k", "max")]
    )
    frame = pd.DataFrame({"label": TEXTS, "=group": TEXTS, "-ΔT": -1.234, "@log k": -2.5e-9, "note": TEXTS})
    write_sheet(frame, path, campaign)
    return campaign


@both_formats
def test_text_comes_back_unchanged(tmp_path, name):
    table = read(tmp_path / name, write_awkward(tmp_path / name))
    assert [(row.label, row.conditions["=group"], row.note) for row in table.rows] == [(text,) * 3 for text in TEXTS]
    assert {(row.conditions["-ΔT"], row.readings["@log k"]) for row in table.rows} == {(-1.234, Cell(-2.5e-9))}
    assert table.warnings == table.ignored == []


def test_in_a_workbook_text_is_text_and_numbers_are_numbers(tmp_path):
    write_awkward(tmp_path / "runs.xlsx")
    header, *rows = openpyxl.load_workbook(tmp_path / "runs.xlsx").active.iter_rows()
    assert {cell.data_type for cell in header} == {"s"}
    assert {"".join(cell.data_type for cell in row) for row in rows} == {"ssnns"}
    assert [row[0].value for row in rows] == TEXTS


def test_in_a_csv_only_numbers_start_with_a_sign(tmp_path):
    write_awkward(tmp_path / "runs.csv")
    with (tmp_path / "runs.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = {cell for row in csv.reader(file) for cell in row}
    assert {cell for cell in cells if cell.startswith(tuple("=+-@"))} == {"-1.234", "-2.5e-09"}


@both_formats
@settings(derandomize=True, database=None, deadline=None, max_examples=15)
@given(st.lists(st.text("=+-@'\" ,;\t\r\n\x1ba1µ≥", min_size=1).filter(str.strip), min_size=10, max_size=20))
def test_any_note_comes_back_unchanged(tmp_path_factory, name, notes):
    path = tmp_path_factory.mktemp("notes") / name
    write_sheet(pd.DataFrame({"id": range(1, len(notes) + 1), "yield": 1.0, "note": notes}), path, CAMPAIGN)
    assert [row.note for row in read(path).rows] == notes


def test_the_work_sheet_shows_units_and_what_to_fill_in(tmp_path):
    frame = FRAME.assign(**{"yield": [48.5, None, None]}, status=["done", "failed", "pending"])
    write_sheet(frame, tmp_path / "runs.xlsx", CAMPAIGN)
    sheet = openpyxl.load_workbook(tmp_path / "runs.xlsx").active
    assert [cell.value for cell in sheet[1]] == ["temperature (°C)", "solvent", "additive", "yield (%)", "status"]
    assert [cell.fill.fill_type for cell in sheet["D"][1:]] == [None, None, "solid"]
    assert sheet.freeze_panes == "B2"
    assert sheet.column_dimensions["A"].width > len("temperature (°C)")


def test_sources_with_different_units_share_a_column(tmp_path):
    campaign = define(PARAMETERS, [YIELD], [Source("flask", primary=True), Source("plate", units={"yield": "mAU"})])
    write_sheet(pd.DataFrame({"source": ["flask", "plate"], "yield": [50, 900]}), tmp_path / "runs.xlsx", campaign)
    assert openpyxl.load_workbook(tmp_path / "runs.xlsx").active["B1"].value == "yield (flask: %; plate: mAU)"
    assert [row.readings["yield"].value for row in read(tmp_path / "runs.xlsx", campaign).rows] == [50, 900]


@both_formats
@pytest.mark.parametrize(("step", "code"), [("replace", errno.EACCES), ("write_bytes", errno.ENOSPC)])
def test_a_locked_file_or_a_full_disk_damages_nothing(tmp_path, monkeypatch, name, step, code):
    def fail(path, _):
        path.touch()
        raise OSError(code, "refused")

    (tmp_path / name).write_bytes(b"earlier")
    monkeypatch.setattr(Path, step, fail)
    with pytest.raises(HitlboError, match="open in Excel"):
        write_sheet(FRAME, tmp_path / name, CAMPAIGN)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {name: b"earlier"}


@pytest.mark.parametrize(("name", "words"), [("runs.xls", ".xlsx or .csv"), ("absent/runs.csv", "no folder")])
def test_a_path_that_cannot_be_a_sheet(tmp_path, name, words):
    with pytest.raises(HitlboError, match=words):
        write_sheet(FRAME, tmp_path / name, CAMPAIGN)
