"""Oversized files are refused, and large declared sizes cost nothing, in a process whose memory and time are capped."""

import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from sheet_samples import refusal, with_xml, workbook

from hitlbo import limits

CAPPED = """
import os, sys
os.environ["OPENBLAS_NUM_THREADS"] = "1"
import bs4, openpyxl
from sheet_samples import CAMPAIGN, HitlboError, read_rows
if sys.platform == "linux":
    import resource
    with open("/proc/self/statm", encoding="ascii") as file:
        in_use = int(file.read().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (in_use + 400 * 2**20,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
for path in sys.argv[1:]:
    try:
        print(len(read_rows(path, CAMPAIGN).rows), "runs")
    except HitlboError as error:
        print(error)
"""


def appended(rows):
    return with_xml(workbook(), lambda xml: xml.replace(b"</sheetData>", rows + b"</sheetData>"))


def far_cells(cell):
    return appended(b"".join(b'<row r="%d">' % row + cell % row + b"</row>" for row in range(5, 20_000)))


MERGE = b'</sheetData><mergeCells><mergeCell ref="F1:XFD1048576"/></mergeCells>'
FILES = {
    "declared size": (lambda: with_xml(workbook(), lambda xml: xml.replace(b"A1:D4", b"A1:XFD1048576")), "3 runs"),
    "format in the last cell": (lambda: appended(b'<row r="1048576"><c r="XFD1048576" s="0"/></row>'), "3 runs"),
    "vast merge": (lambda: with_xml(workbook(), lambda xml: xml.replace(b"</sheetData>", MERGE)), "3 runs"),
    "row past the last": (lambda: appended(b'<row r="4000000000"/>'), "limit"),
    "formats far right": (lambda: far_cells(b'<c r="XFD%d" s="0"/>'), "limit of 1,000,000 cells"),
    "values far right": (lambda: far_cells(b'<c r="BXX%d"><v>1</v></c>'), "limit of 1,000,000 cells"),
    "unpacked size": (lambda: appended(b" " * limits.MAX_UNPACKED_BYTES), "limit of 100 MB"),
    "workbook cells": (lambda: appended(b"<row>" + b'<c s="0"/>' * 1_100_000 + b"</row>"), "1,000,000 cells"),
    "empty cells": (lambda: appended(b"<row>" + b"<c/>" * 3_500_000 + b"</row>"), "limit"),
    "file size": (lambda: b"1" * (limits.MAX_SHEET_BYTES + 1), "limit of 20 MB"),
    "text cells": (lambda: b"id,yield\n" + b"1,2\n" * 600_000, "limit of 1,000,000 cells"),
    "text rows": (lambda: b"id,yield\n" + b"1,2\n" * (limits.MAX_RESULTS + 1), "limit of 10,000 rows"),
    "text columns": (lambda: b"id,yield" + b",x" * 5_000 + b"\n1,2\n", "limit of 2,000 columns"),
    "one long cell": (lambda: b"id,yield\n1," + b"9" * 100_000, "not a number"),
    "the most rows": (lambda: b"id,yield\n" + b"1,2\n" * limits.MAX_RESULTS, "10000 runs"),
}


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("large")
    for name, (make, _) in FILES.items():
        (folder / name).write_bytes(make())
    here = Path(__file__).parent
    script = f"import sys; sys.path[:0] = {[str(here), str(here.parents[1])]!r}\n{CAPPED}"
    command = [sys.executable, "-c", script, *FILES]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    return dict(zip(FILES, done.stdout.splitlines(), strict=True))


@pytest.mark.parametrize("name", FILES)
def test_large_files_under_a_cap(answers, name):
    assert FILES[name][1] in answers[name]


def test_too_many_rows_held_in_python():
    assert "10,000 rows" in refusal(pd.DataFrame({"id": range(limits.MAX_RESULTS + 1)}))
    assert "10,000 rows" in refusal(iter(lambda: {"id": 1}, None))
