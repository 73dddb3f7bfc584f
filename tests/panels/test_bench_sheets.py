import io

import openpyxl
from driving import campaign, click, download, field, fill, open_tab, upload, words

PASTE = "Paste cells from a spreadsheet, with their row of headings"


def opened(tab, n=2):
    opt = campaign()
    opt.ask(n)
    panel = opt.panel("bench")
    open_tab(panel, tab)
    return opt, panel


def test_pasted_cells_are_previewed_before_they_are_saved():
    opt, panel = opened("Spreadsheets")
    fill(panel, {PASTE: "id\tYield\tanalyst\n1\t61,5\tAB\n2\t12,25\tAB\n"})
    assert "12.25" in words(panel)
    assert "Columns not read: analyst" in words(panel)
    assert opt.results.empty
    click(panel, "Save these rows", times=2)
    assert opt.results["yield"].tolist() == [61.5, 12.25]
    assert "Saved runs 1 and 2." in words(panel)


def test_a_bad_paste_cannot_be_saved_and_stays_in_its_box():
    opt, panel = opened("Spreadsheets")
    fill(panel, {PASTE: "id\tyield\n1\t5\n2\tlots"})
    assert "lots" in words(panel)
    click(panel, "Save these rows")
    assert opt.results.empty
    assert field(panel, PASTE).value.endswith("lots")


def test_the_work_sheet_goes_out_and_comes_back():
    opt, panel = opened("Spreadsheets")
    book = openpyxl.load_workbook(io.BytesIO(download(panel, "Work sheet for Excel")))
    column = next(cell.column for cell in book.active[1] if cell.value.startswith("yield"))
    book.active.cell(2, column, 71.5)
    book.save(filled := io.BytesIO())
    upload(panel, "Upload a sheet", "filled.xlsx", filled.getvalue())
    assert field(panel, "Upload a sheet").value == ()
    click(panel, "Save these rows")
    assert opt.results.set_index("id")["yield"].to_dict() == {1: 71.5}
    assert b"71.5" in download(panel, "Work sheet as CSV")
