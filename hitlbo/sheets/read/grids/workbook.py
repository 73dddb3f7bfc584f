"""An xlsx workbook to grids, at a cost that depends on its cells and never on the size that it declares."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import iterparse

import openpyxl
from openpyxl.utils import coordinate_to_tuple, range_boundaries

from hitlbo.errors import HitlboError
from hitlbo.limits import MAX_SHEET_CELLS, MAX_SHEET_COLUMNS, MAX_UNPACKED_BYTES
from hitlbo.sheets.cells.escaping import decode_controls
from hitlbo.sheets.cells.text import Formula, Percent, is_blank
from hitlbo.sheets.read.grids.grid import Grid, GridRow, too_large
from hitlbo.sheets.refusals import refusal

# A number takes four XML tags, <c><v></v></c>, and its row a share of two more.
_TAGS_PER_CELL = 5
# openpyxl pads each row with blanks up to its last formatted cell.
_MAX_BLANKS = 4 * MAX_SHEET_CELLS
_LAST_ROW, _LAST_COLUMN = 2**20, 2**14
# Programs that cannot calculate, such as XlsxWriter, store 0 for each formula and leave the sums to Excel.
_LEFT_TO_EXCEL = re.compile(rb'<(?:\w+:)?calcPr [^>]*(?:fullCalcOnLoad="(?:1|true)"|calcOnSave="(?:0|false)")')
# For cells and their formats, Strict Open XML differs from the usual kind in these names alone.
_STRICT = b"http://purl.oclc.org/ooxml/"
_USUAL_NAMES = {
    _STRICT + b"spreadsheetml/main": b"http://schemas.openxmlformats.org/spreadsheetml/2006/main",
    _STRICT + b"officeDocument/relationships": b"http://schemas.openxmlformats.org/officeDocument/2006/relationships",
}
_OTHER_FORMATS = {"content.xml": "an OpenDocument (.ods) file", "xl/workbook.bin": "a binary (.xlsb) workbook"}
_FORMULA_OR_MERGE = re.compile(rb"<(?:f|mergeCell)[\s/>]")
_LITERAL_IN_FORMAT = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')


def read_workbook(data: bytes, sheet: str | int | None) -> list[Grid]:
    """The sheet named (or numbered from 0), or else every visible one."""
    kind = "damaged, or is not an .xlsx workbook"
    try:
        parts = _unpack(data)
        index = parts.get("xl/workbook.xml", b"")
        kind = next((kind for part, kind in _OTHER_FORMATS.items() if part in parts), kind)
        if _STRICT in index:
            kind, data = "a Strict Open XML workbook that cannot be read", _from_strict(parts)
        zeros_are_stale = _LEFT_TO_EXCEL.search(index) is not None
        with warnings.catch_warnings():
            # They are about parts that openpyxl would drop on saving, and nothing is saved here.
            warnings.filterwarnings("ignore", module="openpyxl")
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
            return [_grid(worksheet, zeros_are_stale) for worksheet in _choose(book.worksheets, sheet)]
    except HitlboError:
        raise
    except Exception as error:  # A damaged workbook can make zipfile, the XML parser and openpyxl raise anything.
        statement = f"The file is {kind}. Open it in Excel and save it as an Excel Workbook (.xlsx) or as CSV."
        raise refusal(statement, "other-format") from error


def _unpack(data: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        # zipfile never unpacks more than the size that an entry declares.
        if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise too_large("The workbook, unpacked,", MAX_UNPACKED_BYTES // 2**20, "MB")
        parts = {entry.filename: archive.read(entry) for entry in archive.infolist()}
    xml = [part for name, part in parts.items() if name.endswith(".xml")]
    cells, tags = (sum(part.count(start) for part in xml) for start in (b"<c ", b"<"))
    if cells > MAX_SHEET_CELLS or tags > _TAGS_PER_CELL * MAX_SHEET_CELLS:
        raise too_large("The workbook", MAX_SHEET_CELLS, "cells")
    return parts


def _from_strict(parts: dict[str, bytes]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, part in parts.items():
            for strict, usual in _USUAL_NAMES.items():
                part = part.replace(b'"' + strict, b'"' + usual)
            archive.writestr(name, part)
    return content.getvalue()


def _choose(worksheets: list[Any], sheet: str | int | None) -> list[Any]:
    if sheet is None:
        return [worksheet for worksheet in worksheets if worksheet.sheet_state == "visible"]
    # Excel allows no two sheets whose names differ only by case.
    chosen = [worksheet for worksheet in worksheets if worksheet.title.strip().lower() == str(sheet).strip().lower()]
    if not chosen and isinstance(sheet, int) and 0 <= sheet < len(worksheets):
        return [worksheets[sheet]]
    if not chosen:
        titles = [worksheet.title for worksheet in worksheets]
        statement = f"The workbook has no sheet {sheet!r}. Choose one of {', '.join(map(repr, titles))}."
        raise refusal(statement, "no-such-sheet", sheets=titles)
    return chosen[:1]


def _grid(worksheet: Any, zeros_are_stale: bool) -> Grid:
    formulas, merges = ({}, []) if _is_plain(worksheet) else _survey(worksheet, ("", "0") if zeros_are_stale else ("",))
    grid = Grid(list(_lines(worksheet, formulas)), name=worksheet.title)
    _fill_merged(grid, merges)
    return grid


def _is_plain(worksheet: Any) -> bool:
    """Whether a survey would surely find nothing: no formula, no merged cell, and no row that is too wide."""
    with worksheet._get_source() as source:
        xml = source.read()
    if b"<sheetData>" not in xml or _FORMULA_OR_MERGE.search(xml):
        return False
    return all(row.count(b"<c") <= _LAST_COLUMN for row in xml.split(b"</row>"))


def _survey(worksheet: Any, no_results: tuple[str, ...]) -> tuple[dict[int, dict[int, Formula]], list[str]]:
    """Formulas with no stored result, by row and column, and the merged ranges.

    openpyxl's streaming mode reports neither, and its other mode makes an object for each cell of a merged range.
    """
    formulas: dict[int, dict[int, Formula]] = {}
    merges = []
    width = 0
    with worksheet._get_source() as source:
        for _, element in iterparse(source):
            space, _, tag = element.tag.rpartition("}")
            width = 0 if tag == "row" else width + (tag == "c")
            if width > _LAST_COLUMN:
                raise too_large(f"Sheet {worksheet.title!r}", MAX_SHEET_COLUMNS, "columns")
            if tag == "mergeCell":
                merges.append(element.attrib["ref"])
            elif tag == "c" and (formula := element.findtext(space + "}f")) is not None:
                # A formula that gave empty text is typed "str".
                stored = element.findtext(space + "}v", "")
                if stored in no_results and element.get("t") not in ("str", "b") and "r" in element.attrib:
                    row, column = coordinate_to_tuple(element.attrib["r"])
                    formulas.setdefault(row, {})[column - 1] = Formula("=" + formula)
            elif tag == "row":
                element.clear()
    return formulas, merges


def _lines(worksheet: Any, formulas: dict[int, dict[int, Formula]]) -> Iterator[GridRow]:
    worksheet.reset_dimensions()
    seen = 0
    for number, row in enumerate(worksheet.iter_rows(), start=1):
        seen += len(row)
        if seen > _MAX_BLANKS or number > _LAST_ROW:
            raise too_large(f"Sheet {worksheet.title!r}, with its formatted blanks,", MAX_SHEET_CELLS, "cells")
        if not row:
            continue
        filled = {index: _value(cell) for index, cell in enumerate(row) if cell.value is not None}
        filled |= formulas.get(number, {})
        if filled and max(filled) >= MAX_SHEET_COLUMNS:
            raise too_large(f"Sheet {worksheet.title!r}", MAX_SHEET_COLUMNS, "columns")
        if not all(map(is_blank, filled.values())):
            yield GridRow(number, [filled.get(index) for index in range(max(filled) + 1)])


def _value(cell: Any) -> object:
    if isinstance(cell.value, str):
        return decode_controls(cell.value)
    if cell.data_type == "n" and "%" in _LITERAL_IN_FORMAT.sub("", cell.number_format):
        return Percent(float(cell.value))
    return cell.value


def _fill_merged(grid: Grid, merges: list[str]) -> None:
    """Give a cell that is merged downwards to each row that it spans, as the eye reads it."""
    position = {line.number: index for index, line in enumerate(grid.lines)}
    for merge in merges:
        left, top, _, bottom = range_boundaries(merge)
        if top not in position or left > len(grid.lines[position[top]].cells):
            continue
        value = grid.lines[position[top]].cells[left - 1]
        for index in range(position[top] + 1, len(grid.lines)):
            number, cells = grid.lines[index]
            if number > bottom or (number, left - 1) in grid.merged:
                break
            cells.extend([None] * (left - len(cells)))
            cells[left - 1] = value
            grid.merged.add((number, left - 1))
        if len(grid.merged) > MAX_SHEET_CELLS:
            raise too_large(f"Sheet {grid.name!r}", MAX_SHEET_CELLS, "cells")
