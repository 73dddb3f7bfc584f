"""Two promises hold for ever: a campaign file keeps opening, and a script keeps running."""

import dataclasses
import inspect
import re
import runpy
import shutil
import sqlite3
import sys
import zlib
from contextlib import closing
from pathlib import Path

import pytest

import hitlbo as h
from hitlbo.problem import Declaration
from hitlbo.record.events import KINDS, Event
from hitlbo.record.formats import ADDED_IN, features_in

FROZEN = Path(__file__).parent / "frozen"

pytestmark = pytest.mark.filterwarnings("ignore::hitlbo.HitlboWarning")


@pytest.fixture
def format1(tmp_path):
    return shutil.copy(FROZEN / "format1.hitlbo", tmp_path)


def test_a_file_of_format_1_holds_what_it_held(format1):
    opt = h.Optimizer.open(format1)
    columns = ["id", "label", "source", "loading", "assay", "assay_error", "colour_bound", "status", "note"]
    assert cells(opt.results, columns) == [
        [1, "JS-1", "flask", 2, 61.5, 1.2, "<", "done", ""],
        [2, "", "screen", 2, 2, "", "", "done", ""],
        [3, "", "flask", 1.1, 85, "", "", "done", "=1+1"],
        [4, "", "flask", 1, 40, "", "", "excluded", "50 µL"],
        [5, "", "flask", 1, "", "", "", "failed", "dropped"],
        [6, "", "flask", 1, "", "", "", "infeasible", ""],
        [9, "", "flask", 2, 63, "", "", "partial", ""],
    ]
    assert (opt.pending["id"].tolist(), opt.spent, opt.remaining, opt.drafts) == ([8], 5, 24, {"8 assay": "6"})
    assert set(opt.history["kind"]) == {
        kind for kind in KINDS if all(f"event.{kind}" not in new for new in ADDED_IN.values())
    }
    assert opt.ask()["id"].tolist() == [10]


def test_the_notebook_that_wrote_it_still_resumes_and_adds_nothing(format1):
    before = len(h.Optimizer.open(format1).history)
    assert len(runpy.run_path(FROZEN / "campaign.py")["run"](format1).history) == before


@pytest.fixture
def format2(tmp_path):
    return shutil.copy(FROZEN / "format2.hitlbo", tmp_path)


def cells(table, columns):
    return table[columns].astype(object).where(table[columns].notna(), "").to_numpy().tolist()


def format_of(path):
    with closing(sqlite3.connect(path)) as file:
        return file.execute("PRAGMA user_version").fetchone()[0]


def test_a_file_of_format_2_holds_what_it_held_without_rdkit(format2, monkeypatch):
    monkeypatch.setitem(sys.modules, "rdkit", None)
    opt = h.Optimizer.open(format2)
    columns = ["id", "well", "base", "equivalents", "base cost", "Mg_volume", "glow", "cost", "status"]
    assert cells(opt.results, columns) == [
        [1, "", "pyridine", 2, 6, 0.4, 1200, 7, "done"],
        [2, "", "none", "", 0, 0.2, 300, 0.5, "done"],
        [3, "B2", "pyridine", 1, 3, 0, 900, 3, "done"],
        [4, "B3", "pyridine", 1, 3, 0, 950, 3, "done"],
        [5, "B4", "TEA", 1, 2, 0, 1150, 2, "done"],
        [6, "B5", "TEA", 1, 2, 0, 1250, 2, "done"],
        [7, "C2", "pyridine", 2, 6, 0.4, 1000, 7, "done"],
        [9, "C4", "", "", "", "", 4, "", "blank"],
    ]
    assert cells(opt.pending, ["id", "batch", "well"]) == [[8, "plate 1", "C3"], [10, "check", ""]]
    (earlier,), control = opt.snapshot().earlier, opt.snapshot().run(8)
    assert [(run.conditions["base"], str(run.readings["glow"])) for run in earlier.runs] == [
        ("pyridine", "700 ± 20"),
        ("DBU", "<10"),
    ]
    assert (earlier.name, control.control, control.plate_size, opt.spent, opt.remaining) == (
        "2024 screen",
        1,
        24,
        5,
        23,
    )
    assert (opt.parameters[0].smiles["pyridine"], [item.log for item in opt.objectives]) == (
        "c1ccncc1",
        [True, None, False],
    )
    assert (format_of(format2), opt.ask()["id"].tolist()) == (2, [11])


def test_the_notebook_that_wrote_format_2_still_resumes_and_adds_nothing(format2):
    before = len(h.Optimizer.open(format2).history)
    assert len(runpy.run_path(FROZEN / "campaign2.py")["run"](format2).history) == before


@pytest.fixture
def format3(tmp_path):
    return shutil.copy(FROZEN / "format3.hitlbo", tmp_path)


def test_a_file_of_format_3_holds_what_it_held(format3):
    opt = h.Optimizer.open(format3)
    columns = ["id", "protein", "Ficoll_volume", "titre", "pH", "rate", "purity", "look", "active", "status"]
    assert cells(opt.results, columns) == [
        [1, "GFP", 0, 200, 7.4, 50, 91, "clear", "yes", "done"],
        [2, "luciferase", 2, 50, "", 12.5, 60, "hazy", "no", "done"],
        [3, "luciferase", 2, 80, "", 10, "", "precipitate", "", "done"],
        [8, "GFP", 0, 180, "", 45, 89, "clear", "yes", "done"],
        [10, "luciferase", 2, "", "", "", 55, "", "", "done"],
    ]
    assert cells(opt.pending, ["id", "well"]) == [[4, "A1"], [5, "A2"], [6, "A3"], [7, "B1"], [9, ""]]
    assert ([getattr(item, "tolerance", None) for item in opt.parameters[:3]], opt.parameters[-1].by) == (
        ["5%", 0.5, 1],
        "worst",
    )
    assert opt.objectives[0] == h.Objective("rate", "max", formula="titre / time", reference=5, good=100, weight=3)
    assert opt.objectives[-1] == h.Grade("look", ["precipitate", "hazy", "clear"], at_least="hazy")
    record = opt.snapshot()
    assert [known.name for known in record.earlier] == ["my hunch"]
    assert (record.run(8).control, record.run(10).beside, opt.spent, opt.remaining) == (8, 9, 1.25, 23.75)
    (stocks,) = opt.constraints
    assert (stocks.concentrations["amount"], stocks.always, stocks.source_plate) == (
        {"crowder": {"PEG": 40, "Ficoll": 30}},
        {"lysate": 6.6},
        384,
    )
    assert (format_of(format3), opt.ask()["id"].tolist()) == (3, [11])


def test_the_file_of_format_3_uses_all_that_the_format_added(format3):
    with closing(sqlite3.connect(format3)) as file:
        events = [Event(*row) for row in file.execute("SELECT number, time, kind, payload, checksum FROM events")]
    assert ADDED_IN[3] - {feature for event in events for feature in features_in(event)} == set()


def test_the_notebook_that_wrote_format_3_still_resumes_and_adds_nothing(format3):
    before = len(h.Optimizer.open(format3).history)
    assert len(runpy.run_path(FROZEN / "campaign3.py")["run"](format3).history) == before


@pytest.mark.parametrize(
    "novelty",
    [
        lambda opt: opt.ask(plate=6),
        lambda opt: opt.ask(replicates=2),
        lambda opt: opt.tell({"status": "blank", "yield": 0}),
        lambda opt: opt.learn_from({"solvent": "DMF", "yield": 1}),
        lambda opt: opt.revise(rename={("solvent", "DMF"): "dry DMF"}),
        lambda opt: opt.revise(objectives=[h.Objective("yield", "max", log=False)]),
    ],
)
def test_a_file_stays_in_format_1_until_it_uses_something_new(novelty, tmp_path):
    solvent = h.Categorical("solvent", ["DMF", "THF", "water"])
    opt = h.Optimizer([solvent], [h.Objective("yield", "max")], path=tmp_path / "c")
    opt.tell(opt.ask(batch="one").assign(**{"yield": 5}))
    assert format_of(opt.path) == 1
    novelty(opt)
    assert format_of(opt.path) == 2


@pytest.mark.parametrize(
    "novelty",
    [
        lambda opt: opt.finish(1),
        lambda opt: opt.ask(controls=[{"Mg": 5}]),
        lambda opt: opt.revise(constraints=[h.Stocks({"Mg": 100}, volume=20, always={"lysate": 5})]),
    ],
)
def test_a_file_is_format_3_once_it_uses_something_that_format_2_lacks(novelty, tmp_path):
    objectives = [h.Objective("yield", "max"), h.Objective("purity", "max")]
    opt = h.Optimizer([h.Continuous("Mg", 0, 20)], objectives, path=tmp_path / "c")
    opt.tell(opt.ask(plate=6).assign(**{"yield": 5}))
    assert format_of(opt.path) == 2
    novelty(opt)
    assert format_of(opt.path) == 3
    assert h.Optimizer.open(opt.path).results.equals(opt.results)


# The arguments that each kind of declaration had in the format that brought it in. Never add to these.
FIRST_ARGUMENTS = {
    "Continuous": "name low high step log unit",
    "Integer": "name low high step log unit",
    "Discrete": "name values log unit",
    "Categorical": "name levels descriptors",
    "Context": "name unit",
    "Derived": "name formula unit",
    "Objective": "name goal unit valid reference",
    "Limit": "name lower upper unit valid",
    "Source": "name cost primary fidelity units valid measures",
    "Mixture": "names total at_most",
    "Linear": "weights lower upper",
    "Forbidden": "conditions",
    "Stocks": "concentrations volume unit top_up drop",
    "Method": "objective_model eipv source_kernel source_value gate c1 c2 epsilon q",
}


@pytest.mark.parametrize("name", [name for name in h.__all__ if dataclasses.is_dataclass(getattr(h, name))])
def test_every_later_declaration_and_argument_is_listed_under_its_format(name):
    kind, listed = getattr(h, name), set().union(*ADDED_IN.values())
    arguments = {field.name for field in dataclasses.fields(kind) if field.compare}
    if name in FIRST_ARGUMENTS:
        assert {f"{name}.{argument}" for argument in arguments - set(FIRST_ARGUMENTS[name].split())} <= listed
    else:
        assert name in listed or not issubclass(kind, Declaration)


def test_a_new_file_is_as_the_manual_describes_it(tmp_path):
    opt = runpy.run_path(FROZEN / "campaign.py")["run"](tmp_path / "new")
    with closing(sqlite3.connect(opt.path)) as file:
        header = [
            file.execute(f"PRAGMA {name}").fetchone()[0] for name in ("application_id", "user_version", "journal_mode")
        ]
        rows = file.execute("SELECT number, time, kind, payload, checksum FROM events").fetchall()
    assert header == [0x4874424F, 1, "delete"]
    everything = "".join(" ".join(map(str, row[:4])) for row in rows)
    assert rows[-1][4] == zlib.crc32(everything.encode())


def test_the_frozen_script_still_runs(tmp_path):
    runpy.run_path(FROZEN / "script.py")["run"](tmp_path)
    assert (tmp_path / "report.html").exists()


def test_the_frozen_script_uses_every_public_name():
    used = set(re.findall(r"\.(\w+)", (FROZEN / "script.py").read_text(encoding="utf-8")))
    members = {name for kind in (h.Optimizer, h.Receipt) for name, _ in inspect.getmembers(kind) if name[0] != "_"}
    assert (set(h.__all__) | members) - used == set()
