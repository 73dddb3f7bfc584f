"""Typed text and spreadsheets in, work sheets out."""

from hitlbo.sheets.cells import is_blank, parse_number
from hitlbo.sheets.escaping import unescape
from hitlbo.sheets.files import is_file, read_content
from hitlbo.sheets.grid import NoTableError
from hitlbo.sheets.headers import Headings
from hitlbo.sheets.proposal import propose
from hitlbo.sheets.row import Row
from hitlbo.sheets.rows import Table, bad_rows, read_rows
from hitlbo.sheets.units import same_unit
from hitlbo.sheets.writing import check_sheet_path, replace_file, write_sheet

__all__ = [
    "Headings",
    "NoTableError",
    "Row",
    "Table",
    "bad_rows",
    "check_sheet_path",
    "is_blank",
    "is_file",
    "parse_number",
    "propose",
    "read_content",
    "read_rows",
    "replace_file",
    "same_unit",
    "unescape",
    "write_sheet",
]
