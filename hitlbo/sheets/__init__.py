"""Typed text and spreadsheets in, work sheets out."""

from hitlbo.problem.units import same_unit
from hitlbo.sheets.cells.escaping import unescape
from hitlbo.sheets.cells.numbers import parse_number, unit_typed
from hitlbo.sheets.cells.text import is_blank
from hitlbo.sheets.cells.wells import SIZES, parse_well, row_name, well_name
from hitlbo.sheets.proposal.finding import find_table
from hitlbo.sheets.proposal.proposal import propose
from hitlbo.sheets.read.grids.files import is_file, read_content
from hitlbo.sheets.read.grids.grid import NoTableError
from hitlbo.sheets.read.runs.headings import Headings
from hitlbo.sheets.read.runs.reading import read_rows
from hitlbo.sheets.read.runs.supplements import LEAVE_OUT
from hitlbo.sheets.read.runs.table import NamedRows, Row, Table
from hitlbo.sheets.read.tables.blocks import Block
from hitlbo.sheets.refusals import bad_rows, fault_at, located
from hitlbo.sheets.write.files import check_sheet_path, checksum_of, plain_csv, replace_file, sheet_bytes
from hitlbo.sheets.write.tab import Tab

__all__ = [
    "LEAVE_OUT",
    "SIZES",
    "Block",
    "Headings",
    "NamedRows",
    "NoTableError",
    "Row",
    "Tab",
    "Table",
    "bad_rows",
    "check_sheet_path",
    "checksum_of",
    "fault_at",
    "find_table",
    "is_blank",
    "is_file",
    "located",
    "parse_number",
    "parse_well",
    "plain_csv",
    "propose",
    "read_content",
    "read_rows",
    "replace_file",
    "row_name",
    "same_unit",
    "sheet_bytes",
    "unescape",
    "unit_typed",
    "well_name",
]
