import io

import pytest
from sheet_samples import CAMPAIGN, CLEAN, RUNS, read, refusal, runs_of

from hitlbo.problem import Continuous, Objective, define
from hitlbo.sheets.cells.numbers import Cell
from hitlbo.sheets.read.runs.reading import read_rows

HEAD, BODY = CLEAN.split("\n", 1)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
SAVED = {
    "clean": CLEAN,
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "German Excel": ("Versuche für März;;;\n;;;\n" + GERMAN.replace("ture", "ture (°C)") + ";;;\n"),
    "Unicode text": CLEAN.replace(",", "\t").replace("ture", "ture [°C]").replace("\n", "\r\n").encode("utf-16"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "sep line": "sep=;\n" + GERMAN,
    "capitals": CLEAN.upper(),
    "spaces": CLEAN.replace(",", " , ").replace("\n", "\n  \n"),
    "quoted": "\n".join('"' + line.replace(",", '", "') + '"' for line in CLEAN.splitlines()),
    "some quoted, among tabs": CLEAN.replace(",", "\t").replace("MeCN", '"MeCN"').replace("yield", '"yield"'),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "details above": "Exported,today\nsolvent,mixed\n\n" + CLEAN,
    "group names above": "Conditions,,,Results\n" + CLEAN,
    "names in two rows": "temperature,solvent,additive,Results\n,,,yield\n" + BODY,
    "units row": f"{HEAD}\n(degC),-,,%\n{BODY}",
    "dashes for units": f"{HEAD}\n-,-,-,-\n{BODY}",
    "commas in headings": GERMAN.replace("ture", "ture, °C").replace("yield", "yield, %"),
    "units after a slash": CLEAN.replace("ture", "ture /°C").replace("yield", "Yield/%"),
    "units after an underscore": CLEAN.replace("ture", "ture_C").replace("yield", "yield_pct"),
    "percent first": CLEAN.replace("yield", "% Yield"),
    "unit and remark": CLEAN.replace("yield", '"yield (%, by HPLC)"'),
    "units in cells": CLEAN.replace("75", "75 °C").replace("48.5", "48.5%").replace("7.25", '"7,25"'),
    "repeated header": CLEAN.replace("110", f"{HEAD}\n110"),
    "Markdown": f"```\n{HEAD}\n---,---,---,---\n{BODY}```".replace(",", " | "),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_the_same_table_however_it_was_saved(content):
    table = read(content)
    assert (runs_of(table), table.warnings) == (RUNS, [])


@pytest.mark.parametrize("word", ["TNFα", "β2", "≥95", "K₂CO₃", "µ"])
def test_unmarked_utf_8_is_never_taken_for_another_code_page(word):
    table = read(f"id,yield,note\n1,5,{word}\n")
    assert (table.rows[0].note, table.warnings) == (word, [])


def test_windows_1252_is_read_and_named():
    table = read("id;yield;note\n1;5,5;trüb – 5 €\n".encode("cp1252"))
    assert table.rows[0].note == "trüb – 5 €"
    assert [warning.cause for warning in table.warnings] == ["windows-1252"]
    assert "CSV UTF-8" in refusal("id,yield,note\n1,5,濁り、沈殿\n".encode("shift_jis"))


def test_a_path_pasted_text_and_an_upload_read_twice(tmp_path):
    path = tmp_path / "läufe (1).TXT"
    path.write_text(CLEAN, encoding="utf-8")
    upload = io.BytesIO(CLEAN.encode())
    for given in (path, str(path), io.StringIO(CLEAN), upload, upload):
        assert runs_of(read_rows(given, CAMPAIGN)) == RUNS


@pytest.mark.parametrize("footer", ["Mean,,,18.6", ",,Total:,55.75", "St. dev.,,,26", "* by HPLC, corrected"])
def test_a_footer_is_skipped_with_a_warning(footer):
    table = read(CLEAN + (f'"{footer}"' if "*" in footer else footer))
    assert runs_of(table) == RUNS
    assert "Row 5" in table.warnings[0]


def test_a_mean_of_every_column_is_no_run_but_a_run_called_max_is():
    numeric = define([Continuous("x", 0, 9)], [Objective("y", "max")])
    table = read("who,x,y\nMax,8,1\nSD,2,3\nAverage,5,2\nSD,4,1\n", numeric)
    assert [row.conditions["x"] for row in table.rows] == [8, 2]
    assert [row.id for row in read("id,x,y\nSD-14,8,1\nMax,2,3\n", numeric).rows] == ["SD-14", "Max"]


def test_cells_that_are_not_plain_numbers():
    table = read("id,yield\n1,48.5 ± 2\n2,<5\n3,n.d.\n4,#DIV/0!\n5,\n")
    assert [row.readings.get("yield") for row in table.rows] == [Cell(48.5, 2), Cell(5, None, "<"), None, None, None]
    assert [row.unread for row in table.rows] == [False, False, True, True, False]
    assert "not detected" in table.warnings[0]
    assert "Row 5, yield: '#DIV/0!'" in table.warnings[1]


def test_one_refusal_lists_every_bad_row():
    message = refusal("title\n\n" + CLEAN.replace("MeCN", "MeNC").replace("7.25", "725").replace("110", "383 g"))
    assert "Row 4, solvent: 'MeNC' is not a level of solvent. Did you mean 'MeCN'?" in message
    assert "Row 5, yield: '725' is outside the valid range, 0 to 100" in message
    assert "Row 6, temperature: '383 g' is in g, not °C" in message


def test_a_long_refusal_still_numbers_every_bad_row():
    message = refusal("id,yield\n" + "1,lots\n" * 300)
    assert message.count("lots") == 100
    assert message.endswith("300, 301.")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (CLEAN.replace("ture", "ture (bar)"), "in bar, but the campaign has temperature in °C"),
        (CLEAN.replace("ture", "ture_bar"), "in bar"),
        (f"{HEAD}\nrpm,,,%\n{BODY}", "in rpm"),
        (CLEAN.replace("yield", "yield (predicted)"), "says 'predicted'"),
        (CLEAN.replace("48.5", "48,5"), "Row 2: '75,MeCN,LiCl,48,5' has 5 cells"),
        ("id,yield,note\n1,48,5,\n2,7,\n", "Row 2"),
        (CLEAN + "60;water;LiCl;12\n", "Row 5"),
        ('id,yield,note\n1,4,"hot\n2,5,\n', "Row 2 cannot be split"),
        ("id,yield,Yield (%),yield\n1,4,5,6\n", "both give yield"),
        ("id,yeild\n1,4\n", "columns={'yeild': 'yield'}"),
        ('id,yield\n1,"1,234"\n', "ambiguous"),
        (BODY, "No header row"),
        ("", "empty"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500), "old .xls"),
        (b"PK\x03\x04 cut short", "damaged"),
    ],
)
def test_refusals_name_the_cause(content, words):
    assert words in refusal(content)


def test_paths_that_hold_no_table(tmp_path):
    assert "no file" in refusal(tmp_path / "absent.csv")
    assert "Cannot read" in refusal(tmp_path)
    with pytest.raises(ValueError, match="StringIO"):
        read_rows(CLEAN, CAMPAIGN)


def test_the_column_in_the_declared_unit_is_the_one_read():
    table = read('id,"yield, g",Yield (%),yield (NMR),solvent /mL\n1,0.4,52,60,5\n')
    assert table.rows[0].readings["yield"].value == 52
    assert table.ignored == ["yield, g", "yield (NMR)", "solvent /mL"]


def test_a_rename_beats_other_columns_but_does_not_excuse_a_unit():
    content = "id,yield,Crop (20 h + 4 h cold),T (K),Source\n1,3,79.8%,350,notebook\n"
    table = read(content, columns={"Crop (20 h + 4 h cold)": "yield", "Source": None})
    assert (table.rows[0].readings["yield"].value, table.ignored) == (79.8, ["yield", "T (K)", "Source"])
    assert read(content, columns={"T (K)": "temperature", "Source": None}).rows[0].conditions == {"temperature": 76.85}
    assert "Did you mean 'yield'" in refusal(content, columns={"T (K)": "yeild"})
    assert "no such column" in refusal(content, columns={"Temp": "temperature", "Source": None})


def test_an_ignored_column_that_looks_like_a_missing_one_draws_a_warning():
    assert "columns={'Temp (°C)': 'temperature'}" in read("id,Temp (°C),yield\n1,83,50\n").warnings[0]


def test_a_header_alone_draws_a_warning():
    assert read(HEAD).warnings == ["The file has a header, but no runs under it."]
