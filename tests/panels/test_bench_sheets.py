import io

import openpyxl
from driving import campaign, click, download, field, fill, messages, open_tab, upload, window, words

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


def test_every_fault_is_listed_by_row_and_column():
    _, panel = opened("Spreadsheets", 14)
    fill(panel, {PASTE: "id\tyield\timpurity\n" + "".join(f"{n}\t5\t{100 + n}\n" for n in range(1, 15))})
    assert "14 entries need mending" in words(panel)
    assert "15impurity'114' is outside the valid range, 0 to 100. Correct it, or widen “Possible values”" in words(
        panel
    )


def test_an_old_sheet_is_mended_on_the_page_and_the_answers_outlast_a_reload(tmp_path):
    opt = campaign(path=tmp_path / "c.hitlbo")
    panel = opt.panel("bench")
    open_tab(panel, "Spreadsheets")
    fill(panel, {PASTE: "temperature\tsolvent\tAusbeute\nrt\tDMF\t5\n60\toxolane\t7\n"})
    fill(panel, {"Column “Ausbeute” holds": "yield"})
    fill(panel, {"“oxolane” under solvent means": "THF", "“rt” under temperature means": "22"})
    reloaded = window(opt)
    open_tab(reloaded, "Spreadsheets")
    click(reloaded, "Save these rows")
    assert opt.results[["temperature", "solvent", "yield"]].to_numpy().tolist() == [[22, "DMF", 5], [60, "THF", 7]]


def test_a_column_that_the_sheet_lacks_is_given_once_and_for_one_sheet():
    opt, panel = opened("Spreadsheets", 1)
    fill(panel, {PASTE: "temperature\tyield\n31\t5\n32\t7\n"})
    click(panel, "Same for every row")
    fill(panel, {"solvent": "thf"})
    click(panel, "Save these rows")
    assert opt.results["solvent"].tolist() == ["THF", "THF"]
    fill(panel, {PASTE: "temperature\tyield\n33\t5\n"})
    assert field(panel, "solvent").value == ""
    assert field(panel, "Save these rows").disabled


def test_an_ambiguous_decimal_mark_is_asked_about():
    opt, panel = opened("Spreadsheets", 3)
    fill(panel, {PASTE: "id;yield\n1;12.345\n2;987\n3;1.200\n"})
    fill(panel, {"Decimal mark": "Comma: 1.200 is 1200"})
    click(panel, "Save these rows")
    assert opt.results["yield"].tolist() == [12345, 987, 1200]


def test_blank_rows_of_a_half_filled_sheet_are_still_to_do():
    opt, panel = opened("Spreadsheets", 3)
    opt.tell({"id": 1, "yield": 5, "impurity": 1})
    fill(panel, {PASTE: "id\tyield\n1\t5\n2\t6\n3\t\n"})
    click(panel, "Save these rows")
    assert messages(panel) == ["Saved run 2. Already recorded: run 1. Still to do: run 3."]


def test_an_upload_is_previewed_as_the_campaign_now_stands():
    opt, panel = opened("Spreadsheets")
    upload(panel, "Upload a sheet", "a.csv", b"id,yield\n1,5\n")
    opt.tell({"id": 1, "yield": 6})
    assert field(panel, "Save these rows").disabled
