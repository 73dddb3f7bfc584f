"""The one way in for a sheet: its preview, its guesses, and answers that hold for the next."""

import io

import pandas as pd
import pytest
from driving import campaign, click, field, fill, messages, named, open_tab, upload, window, words

import hitlbo as h

ACCEPT, LEARN = "Accept the guesses", "Learn from these"
LAB_SHEET = "T /K,Medium,Ausbeute (%),Nebenprodukt,Who\n313.15,DMF (dry),40.3,2.17,JB\n333.15,THF,51.7,3.08,JB\n"
READ = [[40, "DMF", 40.3, 2.17], [60, "THF", 51.7, 3.08]]
NAMES = ["temperature", "solvent", "yield", "impurity"]


@pytest.fixture
def opt(tmp_path):
    return campaign(path=tmp_path / "new.hitlbo")


def bench(opt):
    panel = window(opt)
    open_tab(panel, "Spreadsheets")
    return panel


def learned(opt):
    return {
        earlier.name: [
            [run.conditions.get(name) or getattr(run.readings.get(name), "value", None) for name in NAMES]
            for run in earlier.runs
        ]
        for earlier in opt.snapshot().earlier
    }


def workbook(**frames):
    with pd.ExcelWriter(content := io.BytesIO()) as writer:
        for title, frame in frames.items():
            frame.to_excel(writer, sheet_name=title, index=False)
    return content.getvalue()


def test_guesses_wait_for_a_click_and_then_hold_for_next_week_s_sheet(opt):
    panel = bench(opt)
    upload(panel, "Upload a sheet", "week 1.csv", LAB_SHEET.encode())
    assert field(panel, "Save these rows").disabled
    assert "Guess: temperature" in words(panel)
    click(panel, ACCEPT)
    assert "Guess: DMF" in words(panel)
    click(panel, ACCEPT)
    click(panel, "Save these rows")
    assert opt.results[NAMES].to_numpy().tolist() == READ

    panel = bench(opt)
    upload(panel, "Upload a sheet", "week 2.csv", LAB_SHEET.replace("13.15", "23.15").encode())
    assert field(panel, "Column “Medium” holds").value == "solvent"
    click(panel, "Save these rows")
    assert opt.results[NAMES].to_numpy().tolist() == [*READ, [50, "DMF", 40.3, 2.17]]


def test_an_old_answer_yields_to_a_column_under_the_right_name(opt):
    panel = bench(opt)
    upload(panel, "Upload a sheet", "a.csv", b"temperature,solvent,Crop\n40,DMF,5\n")
    fill(panel, {"Column “Crop” holds": "yield"})
    click(panel, "Save these rows")
    upload(panel, "Upload a sheet", "b.csv", b"temperature,solvent,Crop,yield\n50,DMF,0.3,61\n")
    click(panel, "Save these rows")
    assert opt.results["yield"].tolist() == [5, 61]


def test_a_slip_or_a_row_left_out_is_asked_about_again(opt):
    sheet = "temperature,solvent,impurity\n{},DMF,150\n45,DCM,2\n"
    panel = bench(opt)
    upload(panel, "Upload a sheet", "a.csv", sheet.format(40).encode())
    fill(panel, {"“150” under impurity means": "15"})
    named(panel, "Leave these rows out")[1].value = True
    click(panel, "Save these rows")
    upload(panel, "Upload a sheet", "b.csv", sheet.format(50).encode())
    assert "2 entries need mending" in words(panel)
    assert opt.results["impurity"].tolist() == [15]


def test_an_earlier_campaign_is_previewed_and_a_second_upload_keeps_its_answers(opt):
    panel = window(opt, "setup")
    upload(
        panel,
        "Learn from a file",
        "2024.csv",
        LAB_SHEET.replace("Ausbeute", "Yield").replace("Medium", "Solvent").encode(),
    )
    assert "have no temperature" in messages(panel, "warning")[-1]
    assert learned(opt) == {}
    click(panel, ACCEPT)
    click(panel, LEARN, times=2)
    assert learned(opt) == {"2024": READ}

    panel = window(opt, "setup")
    grown = LAB_SHEET.replace("Ausbeute", "Yield").replace("Medium", "Solvent") + "343.15,THF,60.1,4.55,AK\n"
    upload(panel, "Learn from a file", "2024.csv", grown.encode())
    click(panel, LEARN)
    assert learned(opt) == {"2024": [*READ, [70, "THF", 60.1, 4.55]]}
    click(panel, "Stop using it", times=2)
    assert learned(opt) == {}


def test_another_file_of_the_same_name_is_kept_beside_the_first(opt):
    panel = opt.panel("setup")
    for value in (5, 7):
        upload(panel, "Learn from a file", "results.csv", f"solvent,yield\nDMF,{value}\n".encode())
        if value == 5:
            fill(panel, {"temperature (°C)": "60"})
        else:
            click(panel, ACCEPT)
        click(panel, LEARN)
    assert learned(opt) == {"results": [[60, "DMF", 5, None]], "results 2": [[60, "DMF", 7, None]]}


def test_a_campaign_beside_this_one_is_picked_and_its_upload_adds_nothing(opt, tmp_path):
    old = campaign(parameters=[h.Continuous("heat", 20, 90, unit="°C")], path=tmp_path / "bromide.hitlbo")
    old.tell({"heat": 30, "yield": 15, "impurity": 1})
    panel = opt.panel("setup")
    fill(panel, {"Your campaigns": "bromide"})
    click(panel, ACCEPT)
    click(panel, LEARN)
    upload(panel, "Learn from a file", "copy.hitlbo", old.path.read_bytes())
    assert field(panel, LEARN).disabled
    assert learned(opt) == {"bromide": [[30, None, 15, 1]]}


@pytest.mark.parametrize("way", ["results", "earlier", "old runs", "candidates"])
def test_every_way_in_asks_for_the_workbook_s_tab(opt, tmp_path, way):
    runs = pd.DataFrame({"temperature": [30, 40], "solvent": ["DMF", "THF"], "yield": [5, 6]})
    content = workbook(April=runs, May=runs.assign(temperature=[71, 82]))
    panel, button = {
        "results": lambda: (bench(opt), "Upload a sheet"),
        "earlier": lambda: (opt.panel("setup"), "Learn from a file"),
        "old runs": lambda: (h.setup(tmp_path / "c.hitlbo"), "Start from a sheet"),
        "candidates": lambda: (h.setup(tmp_path / "c.hitlbo"), "Table of candidates"),
    }[way]()
    upload(panel, button, "book.xlsx", content)
    assert "Workbook tab" in messages(panel, "error")[0]
    fill(panel, {"Workbook tab": "May"})
    assert messages(panel, "error") == []
    assert "82THF" in words(panel)


def test_new_candidates_are_matched_converted_and_respelt():
    table = pd.DataFrame({"ligand": ["XPhos", "SPhos"], "time": [30, 60], "price": [5, 3]})
    parameters = [h.Categorical("ligand", ["XPhos", "SPhos"]), h.Continuous("time", 10, 200, unit="min")]
    opt = h.Optimizer(
        parameters, [h.Objective("y", "max"), h.Objective("cost", "min", known="price")], candidates=table
    )
    panel = opt.panel("setup")
    upload(panel, "Replace the table", "more.csv", b"Phosphine,Dauer (h),Price\nxphos,0.5,5\nSPhos (dry),2,4\n")
    assert "no column for ligand, time" in messages(panel, "error")[0]
    click(panel, ACCEPT)
    click(panel, ACCEPT)
    click(panel, "Use this table")
    assert opt.candidates.to_numpy().tolist() == [["XPhos", 30, 5], ["SPhos", 120, 4]]


def test_what_was_said_in_the_form_holds_on_the_bench(tmp_path):
    sheet = "Temp (°C),Solvent,Yield\nrt,tolune,{}\n60,DMF,7\n80,DMF,8\n"
    panel = h.setup(tmp_path / "c.hitlbo")
    upload(panel, "Start from a sheet", "log.csv", sheet.format(5).encode())
    click(panel, ACCEPT)
    fill(panel, {"Parameter 1: Name": "heat", "Parameter 2: Choices": "DMF; toluene"})
    fill(panel, {"Parameter 2: Is “tolune” still there, under another spelling?": "Yes, it is toluene"})
    click(panel, "Create campaign")
    opt, panel = panel.optimizer, bench(panel.optimizer)
    upload(panel, "Upload a sheet", "log.csv", sheet.format(6).encode())
    click(panel, "Save these rows")
    assert opt.results.iloc[-1][["heat", "Solvent", "Yield"]].tolist() == [22, "toluene", 6]


def test_a_guess_goes_once_another_column_is_said_to_hold_its_name(opt):
    panel = bench(opt)
    upload(panel, "Upload a sheet", "a.csv", b"temperature,solvent,Ausbeute (%),Q\n40,DMF,12.3,7\n50,THF,45.6,8\n")
    assert "Guess: yield" in words(panel)
    fill(panel, {"Column “Q” holds": "yield"})
    assert "Guess: yield" not in words(panel)
