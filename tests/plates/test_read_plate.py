import io
import random
import re

import openpyxl
import pandas as pd
import pytest

import hitlbo as h
from hitlbo.plates import SIZES, row_name, well_name

VALUES = [[0.5, 1.25, 2.5], [3.75, 4.5, 0.25]]
WELLS = {"A1": 0.5, "A2": 1.25, "A3": 2.5, "B1": 3.75, "B2": 4.5, "B3": 0.25}
BANNER = "Software,Reader 2.4\nDate,2031-05-04\n\nWavelength,595,nm\nFlashes,10\n\n"
GRID = ",1,2,3\nA,0.5,1.25,2.5\nB,3.75,4.5,0.25\n"
OTHER = ",1,2,3\nA,9,9,9\nB,9,9,9\n"
LIST = "".join(f"{well},{value}\n" for well, value in WELLS.items())
SAVED = {
    "grid alone": GRID,
    "banner and footer": BANNER + "<>" + GRID + "\nEnd time,12:30\n",
    "German": (BANNER + GRID).replace(",", ";").replace(".", ","),
    "pasted": GRID.replace(",", "\t"),
    "indented, with a name after each row": ",,01,02,03\n,A,0.5,1.25,2.5,595\n,B,3.75,4.5,0.25,595\n",
    "a footer in the grid's columns": GRID + ",2.1,2.9,1.4\nMean,1,2,3\n",
    "beside a grid of names": "Layout\n,1,2,3\nA,SPL1,SPL2,BLK\nB,SPL3,SPL4,BLK\n\nResults\n" + GRID,
    "the first number typed over": GRID.replace(",1,2", ",x,2"),
    "another number typed over": GRID.replace(",1,2", ",1,"),
    "no letters": "Plate:,1\n,Temperature,1,2,3\n,25.1,0.5,1.25,2.5\n,,3.75,4.5,0.25\n\n~End\n",
    "values alone": "0.5\t1.25\t2.5\n3.75\t4.5\t0.25\n",
    "letters across": ",A,B\n1,0.5,3.75\n2,1.25,4.5\n3,2.5,0.25\n",
    "list": BANNER + "Well,Abs\n" + LIST + "Mean,2.1\n",
    "list without a header": LIST,
    "list with zeros and samples": "Sample,Well,OD\n" + LIST.replace("B", "S2,b0").replace("A", "S1,A0"),
    "rows and columns apart": "Well Row,Well Col,Content,Raw\n" + re.sub("([AB])(.)", r"\1,\2,X", LIST),
    "wells across": f"Well,{','.join(WELLS)}\nOD,{','.join(map(str, WELLS.values()))}\n",
    "the column of its name": "Well,Temperature,Growth\n" + LIST.replace(",", ",25,"),
}  # fmt: skip


def read(text, **options):
    frame = h.read_plate(io.BytesIO(text.encode()) if isinstance(text, str) else text, "growth", **options)
    assert list(frame.columns) == ["well", "growth"]
    return dict(zip(frame["well"], frame["growth"], strict=True))


def refused(text, **options):
    with pytest.raises(h.HitlboError) as caught:
        read(text, **options)
    return caught.value


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_the_same_plate_however_it_was_exported(text):
    assert read(text) == WELLS


def test_only_some_rows_and_columns_were_read():
    assert read(",1,3,12\nB,1,2,3\nG,4,5,6\n") == {"B1": 1, "B3": 2, "B12": 3, "G1": 4, "G3": 5, "G12": 6}


def test_a_grid_that_pandas_has_read():
    assert read(pd.DataFrame(VALUES, index=["A", "B"], columns=[1, 2, 3])) == WELLS
    assert read(pd.read_csv(io.StringIO(GRID))) == WELLS


@pytest.mark.parametrize("size", SIZES)
def test_any_part_of_any_plate_with_gaps_comes_back_in_its_wells(size):
    rng, (height, width) = random.Random(size), SIZES[size]
    rows, columns = range(rng.randrange(height - 1), height), range(rng.randrange(width - 1), width)
    values = {(r, c): round(rng.uniform(-1, 5e4), 2) for r in rows for c in columns if rng.random() < 0.8}
    margin = [None] * rng.randrange(3)
    cells = [["Gain", 1, 2], [], [*margin, "<>", *(c + 1 for c in columns)]]
    cells += [[*margin, row_name(r), *(values.get((r, c)) for c in columns)] for r in rows]
    expected = {well_name(*at): value for at, value in values.items()}
    assert read(workbook(Notes=[["made fresh"]], Plate=cells)) == expected
    assert read("\n".join(",".join("" if cell is None else str(cell) for cell in row) for row in cells)) == expected


@pytest.mark.parametrize("word", ["OVER", "OVRFLW", "#Sat", "overflow"])
def test_an_overflow_is_a_bound_above_every_reading(word):
    with pytest.warns(h.HitlboWarning, match="off its scale in A2"):
        assert read(GRID.replace("1.25", word)) == WELLS | {"A2": ">4.5"}


def test_wells_that_were_not_read_are_left_out():
    with pytest.warns(h.HitlboWarning, match="no number for B3"):
        wells = read(GRID.replace("1.25", "").replace("0.25", "?????").replace("3.75", ">4.000"))
    assert wells == {"A1": 0.5, "A3": 2.5, "B1": ">4", "B2": 4.5}
    assert "another gain" in str(refused(",1,2\nA,OVER,OVER\nB,OVER,OVER\n"))


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        (f"Label: GFP\nStart,9:00\n{OTHER}\nLabel: OD600\nStart,9:02\n{GRID}", ["Label: GFP", "Label: OD600"]),
        (",1,2,3\nA,9,9,9,450\n,0.5,1.25,2.5,600\nB,9,9,9,450\n,3.75,4.5,0.25,600\n", ["450", "600"]),
        ("GFP,,,,,OD\n,1,2,3,,,1,2,3\nA,9,9,9,,A,0.5,1.25,2.5\nB,9,9,9,,B,3.75,4.5,0.25\n", ["GFP", "OD"]),
        ("Well,GFP,OD\n" + LIST.replace(",", ",9,"), ["GFP", "OD"]),
        ("Plate,Well,OD\nP1,A1,9\n" + "".join(f"P2,{line}\n" for line in LIST.split()), ["OD Plate P1", "OD Plate P2"]),
        (OTHER + GRID, ["(grid 1)", "(grid 2)"]),
    ],
)
def test_several_grids_are_listed_and_one_can_be_picked(text, titles):
    error = refused(text)
    assert error.message.facts["grids"] == titles
    assert all(title in str(error) for title in titles)
    assert read(text, grid=2) == read(text, grid=titles[1]) == read(text, grid=titles[1].split()[-1].lower()) == WELLS
    assert "No grid is called 3" in str(refused(text, grid=3))


def test_a_plate_on_each_sheet():
    rows = [[None, 1, 2, 3], ["A", *VALUES[0]], ["B", *VALUES[1]]]
    content = workbook(Early=[rows[0], ["A", 9, 9, 9], ["B", 9, 9, 9]], Late=rows)
    assert refused(content).message.facts["grids"] == ["Early", "Late"]
    assert read(content, sheet="Late") == read(content, grid="late") == WELLS


def test_thousands_are_never_guessed():
    text = ",1,2\nA,12.345,987\nB,1.200,45\n".replace(",", ";")
    with pytest.warns(h.HitlboWarning, match="decimal="):
        read(text)
    assert read(text, decimal=",") == {"A1": 12345, "A2": 987, "B1": 1200, "B2": 45}
    assert "decimal=" in str(refused(text.replace(".", ",")))


@pytest.mark.parametrize(
    ("text", "words", "row"),
    [
        (GRID.replace("4.5", "bubble"), "Row 3, well B2: 'bubble' is not a number", 3),
        ("Well,OD\n" + LIST + "A01,7\n", "listed twice", 8),
        ("Well,OD\n" + LIST.replace("B3", "B333"), "'B333' is not a well", 7),
        ("id,growth\n1,5\n2,6\n", "No readings of a plate", None),
        ("1,2,3,4,5\n6,7,8,9,10\n", "No readings of a plate", None),
        ("", "No readings of a plate", None),
    ],
)
def test_refusals_name_the_cause(text, words, row):
    error = refused(text)
    assert words in str(error)
    assert [fault.row for fault in error.faults] == [row]


@pytest.mark.parametrize("given", [io.StringIO(BANNER + GRID), io.StringIO(GRID), pd.read_csv(io.StringIO(GRID))])
def test_a_grid_given_to_tell_or_propose_is_pointed_to_read_plate(given):
    opt = h.Optimizer([h.Continuous("wavelength", 400, 700)], [h.Objective("growth", "max")])
    with pytest.raises(h.HitlboError, match=r"read_plate\(file, 'growth'\)"):
        opt.tell(given)
    with pytest.raises(h.HitlboError, match="read_plate"):
        h.propose(given)


@pytest.mark.filterwarnings("ignore::hitlbo.HitlboWarning")
def test_a_damaged_export_is_read_or_refused_and_never_crashes():
    rng, outcomes = random.Random(0), set()
    for _ in range(300):
        text = rng.choice(list(SAVED.values()))
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(text))
            text = text[:at] + rng.choice([*',;\t\n"1290AB.-<', "OVER", "Well", ""]) + text[at + rng.randrange(3) :]
        try:
            outcomes.add(bool(read(text, grid=rng.choice([None, 1]))))
        except h.HitlboError:
            outcomes.add(False)
    assert outcomes == {True, False}


@pytest.mark.parametrize(
    ("text", "heading"),
    [
        (GRID + "0,7,2,5\n", "0"),
        (GRID.replace(",3\n", ",x\n"), "x"),
        (GRID.replace(",2,3", ",3,3"), "3"),
        ("1,,2,3\n5,A,6,7\n8,B,9,4\n", "1"),
    ],
)
def test_readings_under_a_mistyped_last_heading_are_not_left_out_in_silence(text, heading):
    with pytest.warns(h.HitlboWarning, match=f"headed '{heading}' were not read"):
        read(text)
