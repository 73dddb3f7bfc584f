import os
import re
import subprocess
import sys

import openpyxl
import pandas as pd
import pytest

import hitlbo as h
from hitlbo import home
from hitlbo.cli import main


@pytest.fixture
def campaign(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return h.Optimizer(
        [
            h.Continuous("temperature", 20, 120, step=5, unit="°C"),
            h.Categorical("ligand", ["-OMe", "α-pinene", "=1+1"]),
        ],
        [h.Objective("yield", "max", unit="%", valid=(0, 100))],
        budget=20,
        path="c.hitlbo",
        seed=0,
    )


@pytest.fixture
def run(capsys):
    def command(line, code=0):
        assert main(line.split()) == code
        return capsys.readouterr()

    return command


def fill(path, heading, values):
    book = openpyxl.load_workbook(path)
    column = [cell.value for cell in book.active[1]].index(heading) + 1
    for row, value in enumerate(values, start=2):
        book.active.cell(row, column, value)
    book.save(path)


def test_a_round_at_the_bench(campaign, run):
    assert "Results: 0" in run("status c.hitlbo").out
    assert "temperature" in run("ask c.hitlbo -n 4 --out runs.xlsx").out
    planned = campaign.pending
    fill("runs.xlsx", "yield (%)", [61.5, "12,5"])
    fill("runs.xlsx", "status", [None, None, "failed"])
    assert "Recorded 3 runs (id 1, 2, 3)" in run("tell c.hitlbo runs.xlsx").out
    assert "Recorded 0 runs" in run("tell c.hitlbo runs.xlsx").out
    results = campaign.results
    assert results["yield"].tolist()[:2] == [61.5, 12.5]
    assert results["ligand"].tolist() == planned["ligand"].tolist()[:3]
    status = run("status c.hitlbo").out
    assert all(words in status for words in ("2 done, 1 failed", "Pending: 1", "Spent: 3 (16 left", "61.5"))


@pytest.mark.parametrize("name", ["all.csv", "all.xlsx"])
def test_an_export_told_back_changes_nothing(campaign, run, name):
    campaign.ask(3)
    campaign.tell({"id": 1, "yield": "<5", "note": "=SUM(A1)"})
    campaign.tell({"temperature": 33.3, "ligand": "-OMe", "yield": 100 / 3, "yield_error": 1, "id": "+JB-1"})
    events = len(campaign.history)
    run(f"export c.hitlbo {name} --shuffle")
    run(f"export c.hitlbo {name}")
    assert "Recorded 0 runs" in run(f"tell c.hitlbo {name}").out
    assert len(campaign.history) == events


def test_the_report(campaign, run, tmp_path):
    run("export c.hitlbo report.html")
    assert "temperature" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_the_options_of_ask(campaign, run):
    line = "ask c.hitlbo -n 3 --batch one --fixed temperature=62,5"
    assert run(line).out == run(line).out
    assert campaign.pending["temperature"].tolist() == [62.5] * 3


def test_preview_renames_and_warnings(campaign, run, tmp_path):
    (tmp_path / "old.csv").write_text("T,ligand,yield,Source\n130,-OMe,40,notebook\n", encoding="utf-8")
    line = "tell c.hitlbo old.csv --column T=temperature --column Source="
    assert "Would record 1 run" in run(line + " --preview").out
    assert campaign.results.empty
    output = run(line)
    assert "Ignored columns: Source" in output.out
    assert output.err.count("Warning: ") == 1
    assert campaign.results["temperature"].tolist() == [130]


@pytest.mark.parametrize("line", ["ask c.hitlbo --out runs.xlsx", "export c.hitlbo runs.xlsx"])
@pytest.mark.parametrize("typed", [61.5, "sixty"])
def test_a_filled_sheet_is_kept_until_it_is_told(campaign, run, tmp_path, line, typed):
    run("ask c.hitlbo --out runs.xlsx")
    fill("runs.xlsx", "yield (%)", [typed])
    filled = (tmp_path / "runs.xlsx").read_bytes()
    assert "not told" in run(line).err
    assert [kept.read_bytes() for kept in tmp_path.glob("runs (not told *).xlsx")] == [filled]
    assert (tmp_path / "runs.xlsx").read_bytes() != filled


def test_a_sheet_that_was_undone_can_be_told_again(campaign, run):
    run("ask c.hitlbo --out runs.xlsx")
    fill("runs.xlsx", "yield (%)", [61.5])
    run("tell c.hitlbo runs.xlsx")
    campaign.undo(3)
    assert "--again" in run("tell c.hitlbo runs.xlsx").err
    run("tell c.hitlbo runs.xlsx --again")
    assert campaign.results["yield"].tolist() == [61.5]


def test_the_sheet_of_ask_holds_only_its_runs_in_the_order_printed(campaign, run):
    run("ask c.hitlbo -n 2")
    printed = run("ask c.hitlbo -n 6 --shuffle --out runs.xlsx").out.splitlines()[1:7]
    written = [cell.value for cell in openpyxl.load_workbook("runs.xlsx").active["A"][1:]]
    assert written == [int(line.split()[0]) for line in printed]
    assert sorted(written) == [3, 4, 5, 6, 7, 8]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("status absent.hitlbo", "absent.hitlbo"),
        ("tell c.hitlbo absent.csv", "absent.csv"),
        ("tell c.hitlbo typo.csv", '--column "yeild=yield"'),
        ("tell typo.csv c.hitlbo", "typo.csv"),
        ("ask c.hitlbo -n 0", "0"),
        ("ask c.hitlbo --out runs.pdf", ".xlsx"),
        ("ask c.hitlbo --out absent/runs.csv", "no folder"),
        ("export c.hitlbo c.hitlbo", ".xlsx"),
    ],
)
def test_a_refusal_is_a_message_and_changes_nothing(campaign, run, tmp_path, line, words):
    (tmp_path / "typo.csv").write_text("id,yeild\n1,5\n", encoding="utf-8")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    error = run(line, 1).err
    assert error.startswith("Error: ")
    assert words in error
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_plate_from_the_pick_list_to_the_reader(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    opt = h.Optimizer(
        [h.Continuous("Mg", 0, 20), h.Integer("T", 20, 40), h.Categorical("buffer", ["Tris", "HEPES", "MOPS"])],
        [h.Objective("signal", "max")],
        constraints=[h.Stocks({"Mg": 100}, volume=20, top_up="water", drop=0.5)],
        path="p.hitlbo",
        seed=0,
    )
    opt.tell({"Mg": 5, "T": 30, "buffer": "Tris", "signal": 1})
    assert "--plate 96" in run("ask p --pick-list picks.csv", 1).err
    assert opt.pending.empty
    layout = "--plate 24 --replicates 2 --control 1 --blanks 1 --batch one --pick-list picks.csv --out runs.xlsx"
    run(f"ask p -n 4 --shared T=2 --fixed buffer=Tris;MOPS --excess 25% {layout}")
    wells = opt.pending
    new = wells[~wells["why"].str.contains("ontrol")].dropna(subset="T")
    assert (len(wells), len(new), wells["well"].nunique()) == (11, 8, 11)
    assert new["T"].nunique() <= 2
    assert set(new["buffer"]) == {"Tris", "MOPS"}
    assert pd.read_csv("picks.csv").groupby("destination_well")["volume"].sum().tolist() == [20] * 10
    run("ask p -n 24 --plate 24 --in-order --batch two")
    run("export p again.csv --pick-list --batch one")
    assert (tmp_path / "again.csv").read_bytes() == (tmp_path / "picks.csv").read_bytes()

    def grid(title, start):
        rows = (f"{row}," + ",".join(str(start + 6 * r + c) for c in range(6)) for r, row in enumerate("ABCD"))
        return "\n".join([title, ",1,2,3,4,5,6", *rows, "", ""])

    (tmp_path / "reader.csv").write_text(grid("OD600", 0) + grid("GFP", 100), encoding="utf-8")
    line = "tell p reader.csv"
    for option in ("--reading signal", "--grid GFP", "--batch one"):
        assert option.split()[0] in run(line, 1).err
        line += f" {option}"
    assert "Recorded 11 runs" in run(line).out
    read = opt.results.dropna(subset="well")
    assert read["signal"].tolist() == [100 + 6 * "ABCD".index(well[0]) + int(well[1]) - 1 for well in read["well"]]


def test_spellings_a_missing_column_and_the_decimal_mark(campaign, run, tmp_path):
    (tmp_path / "old.csv").write_text("temperature;yield\nrt;1.200\n40;7\n", encoding="utf-8")
    run("tell c old --level temperature:rt=22 --fill ligand=-OMe --decimal .")
    assert campaign.results[["temperature", "ligand", "yield"]].to_numpy().tolist() == [
        [22, "-OMe", 1.2],
        [40, "-OMe", 7],
    ]


def test_learning_from_a_campaign_and_a_sheet(campaign, run, tmp_path):
    bromide = h.Optimizer(campaign.parameters, campaign.objectives, path="bromide.hitlbo")
    bromide.tell([{"temperature": t, "ligand": "-OMe", "yield": t / 2} for t in (30, 60, 90)])
    (tmp_path / "old.csv").write_text("ligand,Crop\n-OMe,40\nα-pinene,50\n", encoding="utf-8")
    assert "Learned from bromide: 3 results" in run("learn c bromide").out
    assert "nothing changed" in run("learn c bromide").out
    assert "--column" in run("learn c old", 1).err
    run("learn c old --name 2024 --column Crop=yield --fill temperature=60")
    assert [(earlier.name, len(earlier.runs)) for earlier in campaign.snapshot().earlier] == [
        ("bromide", 3),
        ("2024", 2),
    ]
    assert campaign.results.empty


def test_status_gives_the_best_recipe_a_suspect_and_trust(campaign, run):
    runs = [{"temperature": t, "ligand": "-OMe", "yield": 80 - (t - 90) ** 2 / 70} for t in range(20, 125, 5)]
    campaign.learn_from(runs, name="bromide")
    runs[12]["yield"] = 7.9
    campaign.tell([*runs, runs[14] | {"yield": 81}])
    _, best, suspects, trust = run("status c").out.split("\n\n")
    assert re.search(r"90 +-OMe +80.5 \(average of 2\)", best)
    assert re.search(r"13 +yield +7.9 % +7\d", suspects)
    assert "bromide, yield: " in trust


def test_demo_and_open_start_the_app(monkeypatch, run):
    calls = []
    monkeypatch.setattr("hitlbo.app.serve", lambda path, **options: calls.append((path and path.name, options)) or 3)
    run("demo", 3)
    run("open new.hitlbo --port 8866 --no-browser", 3)
    assert calls == [(None, {"port": None, "browser": True}), ("new.hitlbo", {"port": 8866, "browser": False})]


def test_open_finds_the_campaign_that_is_meant(campaign, monkeypatch, run, tmp_path):
    served = []
    monkeypatch.setattr("hitlbo.app.serve", lambda path, **_: served.append(str(path)))
    campaign.backup("suzuki.hitlbo")
    (tmp_path / "suzuki").mkdir()
    assert [run(line).err for line in ("open", "open suzuki", "open amide-1.5", "open old.db")] == [""] * 4
    assert "Did you mean suzuki.hitlbo?" in run("open suzki").err
    assert served == [".", "suzuki.hitlbo", "amide-1.5.hitlbo", "old.db", "suzki.hitlbo"]


def test_files_are_found_without_their_endings(campaign, run, tmp_path, monkeypatch):
    run("ask c --out runs.xlsx")
    fill("runs.xlsx", "yield (%)", [61.5])
    assert "Did you mean runs.xlsx?" in run("tell c rusn", 1).err
    assert "Recorded 1 run" in run("tell c runs").out
    run("export c runs.csv")
    assert "runs.xlsx or runs.csv" in run("tell c runs", 1).err
    (tmp_path / "other").mkdir()
    monkeypatch.chdir("other")
    assert f"Did you mean {campaign.path}?" in run("status c", 1).err


def test_a_list_of_recent_campaigns_that_cannot_be_used_stops_nothing(campaign, run, tmp_path, monkeypatch):
    (tmp_path / "recent.json").write_bytes(b"\xff[")
    for place in (tmp_path / "recent.json", tmp_path):
        monkeypatch.setenv("HITLBO_HOME", str(place))
        assert run("status c").err == ""
    assert home.recent_campaigns() == [campaign.path]


@pytest.mark.parametrize("command", ["demo", "open", "ask", "tell", "learn", "status", "export"])
def test_help(run, capsys, command):
    assert command in run("").out
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert capsys.readouterr().out.startswith(f"usage: hitlbo {command}")


def test_a_windows_console_that_lacks_a_letter(campaign):
    command = [sys.executable, "-m", "hitlbo", "ask", "c.hitlbo", "-n", "6"]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, timeout=120)
    assert (done.returncode, done.stderr) == (0, b"")
    assert b"-pinene" in done.stdout


def test_finish_takes_some_runs_or_all_that_are_partly_measured(campaign, run):
    campaign.tell(campaign.ask(3).assign(**{"yield": [1, 2, 3]}))
    campaign.revise(objectives=[*campaign.objectives, h.Objective("purity", "max")])
    assert run("finish c 2 --reason lost").out == "Finished 1 run (id 2).\n"
    assert run("finish c").out == "Finished 2 runs (id 1, 3).\n"
    assert (set(campaign.results["status"]), campaign.history["reason"].iloc[-2]) == ({"done"}, "lost")


def test_a_belief_is_stated_listed_and_forgotten(campaign, run):
    assert "temperature 50 to 70 °C, and ligand -OMe" in run("believe c temperature=50-70 ligand=-OMe --name mine").out
    assert run("believe c").out.startswith("mine: the best recipe is expected with temperature")
    assert "Did you mean 'temperature'" in run("believe c temprature=more", 1).err
    assert run("forget c mine").out == "Stopped using mine.\n"
    assert (campaign.snapshot().earlier, run("believe c").out) == ((), "Nothing is believed.\n")


def test_the_aim_belongs_to_the_batch(campaign, run):
    run("ask c -n 2 --batch a --aim map")
    assert "differs in the aim" in run("ask c -n 2 --batch a --aim screen").err


def test_a_map_of_grades_is_told_by_well(campaign, run, tmp_path):
    campaign.ask(2, plate=6, in_order=True)
    campaign.revise(objectives=[h.Grade("crystals", ["no", "yes"])])
    (tmp_path / "map.csv").write_text(";1;2;3\nA;yes;0;\nB;;;\n", encoding="utf-8")
    run("tell c map.csv --reading crystals")
    assert campaign.results["crystals"].tolist() == ["yes", "no"]
