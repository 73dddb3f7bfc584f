"""The look of the xlsx work sheet."""

import io
import re
from collections.abc import Sequence
from typing import Any

import openpyxl
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.pagebreak import Break

from hitlbo.errors import HitlboError
from hitlbo.problem import Definition
from hitlbo.sheets.cells.escaping import encode_controls
from hitlbo.sheets.cells.text import as_text, quoted
from hitlbo.sheets.cells.titles import states_unit
from hitlbo.sheets.write.tab import Tab

_HEADER_FILL = PatternFill("solid", fgColor="DDE5EE")
_TO_FILL = PatternFill("solid", fgColor="FFF8DC")
_INACTIVE = PatternFill("solid", fgColor="EEEEEE")
_BOX = Border(*[Side("thin", color="B0B0B0")] * 4)
_NARROWEST, _WIDEST, _NOTE_WIDTH = 6, 50, 30
_WELL_HEIGHT = 32
_LONGEST_TEXT = 32_767
_OUTCOMES = ("done", "failed", "infeasible", "cancelled")
_LONGEST_LIST = 255
_LISTS = "Lists"


def workbook_bytes(names: list[str], rows: list[list[Any]], definition: Definition, tabs: Sequence[Tab]) -> bytes:
    """A sheet with units in its header and a shaded box for each result that is still to come."""
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Runs"
    runs = [dict(zip(names, row, strict=True)) for row in rows]
    sources = list(dict.fromkeys(run.get("source") or definition.primary.name for run in runs))
    inactive = [definition.inactive(run) for run in runs]
    choices = {"status": _OUTCOMES} | {name: grade.levels for name, grade in definition.grades.items()}
    for position, name in enumerate(names, start=1):
        title = _title(name, sources or [definition.primary.name], definition)
        _style_header(_put(sheet, 1, position, title))
        for number, run in enumerate(runs, start=2):
            cell = _put(sheet, number, position, run[name])
            if run[name] is None and (name == "note" or name in definition.grades):
                cell.number_format = "@"  # So that "-ve control" or "++", typed here, is no formula.
            if _is_awaited(name, run, definition):
                cell.fill, cell.border = _TO_FILL, _BOX
            elif name in inactive[number - 2]:
                cell.fill = _INACTIVE
        longest = max(len(as_text(cell)) for cell in (title, *choices.get(name, ()), *(run[name] for run in runs)))
        narrowest = _NOTE_WIDTH if name == "note" else _NARROWEST
        sheet.column_dimensions[get_column_letter(position)].width = min(max(longest + 3, narrowest), _WIDEST)
    _set_up_page(sheet, is_list=True)
    for tab in tabs:
        _add_tab(book.create_sheet(tab.title), tab)
    for name in (name for name in choices if name in names and runs):
        letter = get_column_letter(names.index(name) + 1)
        cells = f"{letter}2:{letter}{len(runs) + 1}"
        sheet.add_data_validation(
            DataValidation("list", _drop_down(book, choices[name]), allow_blank=True, sqref=cells)
        )
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def _drop_down(book: Any, choices: Sequence[object]) -> str:
    """Excel takes a short list of plain words in place. Any other must stand in cells, here on a hidden sheet."""
    texts = [as_text(choice) for choice in choices]
    if len(",".join(texts)) <= _LONGEST_LIST and all(re.fullmatch(r"\w[\w /-]*", text) for text in texts):
        return f'"{",".join(texts)}"'
    is_new = _LISTS not in book.sheetnames
    sheet = book.create_sheet(_LISTS) if is_new else book[_LISTS]
    sheet.sheet_state, row = "hidden", 1 if is_new else sheet.max_row + 1
    for column, choice in enumerate(choices, start=1):
        _put(sheet, row, column, choice)
    return f"{_LISTS}!$A${row}:${get_column_letter(len(choices))}${row}"


def _add_tab(sheet: Any, tab: Tab) -> None:
    widths: dict[int, int] = {}
    centred, number = Alignment("center", "center", wrap_text=True), 0
    for kind, cells, shades in tab.rows:
        number += 1
        if kind == "title":
            if number > 1:
                sheet.row_breaks.append(Break(number))
                number += 1
            _put(sheet, number, 1, cells[0]).font = Font(bold=True, size=13)
            continue
        for position, value in enumerate(cells, start=1):
            cell = _put(sheet, number, position, value)
            lines = as_text("" if value is None else value).split("\n")
            widths[position] = max(widths.get(position, _NARROWEST), max(map(len, lines)) + 3)
            cell.border = _BOX
            if kind == "header" or (position == 1 and not tab.is_list):
                _style_header(cell)
            elif shades and shades[position - 1]:
                cell.fill = PatternFill("solid", fgColor=shades[position - 1])
            if not tab.is_list:
                cell.alignment = centred
                sheet.row_dimensions[number].height = _WELL_HEIGHT
    for position, width in widths.items():
        sheet.column_dimensions[get_column_letter(position)].width = min(width, _WIDEST)
    _set_up_page(sheet, is_list=tab.is_list)


def _style_header(cell: Any) -> None:
    cell.font, cell.fill, cell.border = Font(bold=True), _HEADER_FILL, _BOX
    cell.alignment = Alignment(vertical="center", wrap_text=True)


def _title(name: str, sources: list[str], definition: Definition) -> str:
    unit = getattr(definition.parameter.get(name), "unit", None) or definition.calculated_units.get(name)
    if name in definition.worked_out:
        unit = definition.objective[name].unit
    elif name in definition.measured:
        units = {source: definition.unit_of(name, source) for source in sources}
        known = {source: unit for source, unit in units.items() if unit}
        unit = units[sources[0]]
        if len(set(units.values())) > 1:
            each = "; ".join(f"{source}: {unit}" for source, unit in known.items())
            unit = each if all(states_unit(each, unit) for unit in known.values()) else None
    return f"{name} ({unit})" if unit else name


def _is_awaited(name: str, run: dict[str, Any], definition: Definition) -> bool:
    if run[name] is not None or run.get("status") not in (None, "pending", "partial"):
        return False
    return name in definition.measured_by(run.get("source") or definition.primary.name)


def _put(sheet: Any, row: int, column: int, value: object) -> Any:
    if not isinstance(value, str):
        return sheet.cell(row, column, value)
    text = encode_controls(value)
    if len(text) > _LONGEST_TEXT:
        raise HitlboError(f"{quoted(value)} is longer than the {_LONGEST_TEXT:,} letters of an Excel cell. Export CSV.")
    cell = sheet.cell(row, column, text)
    # openpyxl takes "=1+1" for a formula and "#N/A" for an error. quotePrefix keeps it text when edited in Excel, too.
    cell.data_type = "s"
    if text.startswith(tuple("=+-@")):
        cell.quotePrefix = True
    return cell


def _set_up_page(sheet: Any, *, is_list: bool) -> None:
    """A list's header and ids stay in view, on the screen and on each printed page."""
    if is_list:
        sheet.freeze_panes = "B2"
        sheet.print_title_rows = "1:1"
        sheet.print_options.gridLines = True
    sheet.page_setup.orientation = "landscape"
    sheet.page_setup.fitToHeight = 0
    sheet.sheet_properties.pageSetUpPr.fitToPage = True
