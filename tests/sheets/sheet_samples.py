"""A small campaign, and ways to save a table for it."""

import io
import zipfile

import openpyxl
import pytest

from hitlbo.errors import HitlboError
from hitlbo.problem import Categorical, Continuous, Objective, define
from hitlbo.sheets.read.runs.reading import read_rows

PARAMETERS = [
    Continuous("temperature", 20, 120, unit="°C"),
    Categorical("solvent", ["MeCN", "toluene", "water"]),
    Categorical("additive", ["LiCl", "None", "NA"]),
]
YIELD = Objective("yield", "max", unit="%", valid=(0, 100))
CAMPAIGN = define(PARAMETERS, [YIELD])
HEADER = ["temperature", "solvent", "additive", "yield"]
RUNS = [[75, "MeCN", "LiCl", 48.5], [30, "toluene", "None", 7.25], [110, "water", "NA", 0]]
CLEAN = "temperature,solvent,additive,yield\n75,MeCN,LiCl,48.5\n30,toluene,None,7.25\n110,water,NA,0\n"


def read(table, definition=CAMPAIGN, **options):
    """As read_rows, with text standing for a UTF-8 file and bytes for any file."""
    content = table.encode() if isinstance(table, str) else table
    return read_rows(io.BytesIO(content) if isinstance(content, bytes) else table, definition, **options)


def runs_of(table):
    return [[*(row.conditions[name] for name in HEADER[:3]), row.readings["yield"].value] for row in table.rows]


def refusal(table, definition=CAMPAIGN, **options):
    with pytest.raises(HitlboError) as caught:
        read(table, definition, **options)
    return str(caught.value)


def workbook(edit=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in (sheets or {"Runs": [HEADER, *RUNS]}).items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    if edit:
        edit(sheet)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def with_xml(content, change, part="xl/worksheets/sheet1.xml"):
    """The workbook with one part rewritten, for what openpyxl will not write."""
    changed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(changed, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            data = old.read(name)
            new.writestr(name, change(data) if name == part else data)
            assert name != part or change(data) != data
    return changed.getvalue()
