"""Two promises hold for ever: a campaign file keeps opening, and a script keeps running."""

import inspect
import re
import runpy
import shutil
import sqlite3
import zlib
from contextlib import closing
from pathlib import Path

import pytest

import hitlbo as h
from hitlbo.record.events import KINDS

FROZEN = Path(__file__).parent / "frozen"

pytestmark = pytest.mark.filterwarnings("ignore::hitlbo.HitlboWarning")


@pytest.fixture
def format1(tmp_path):
    return shutil.copy(FROZEN / "format1.hitlbo", tmp_path)


def test_a_file_of_format_1_holds_what_it_held(format1):
    opt = h.Optimizer.open(format1)
    columns = ["id", "label", "source", "loading", "assay", "assay_error", "colour_bound", "status", "note"]
    assert opt.results[columns].astype(object).where(opt.results[columns].notna(), "").to_numpy().tolist() == [
        [1, "JS-1", "flask", 2, 61.5, 1.2, "<", "done", ""],
        [2, "", "screen", 2, 2, "", "", "done", ""],
        [3, "", "flask", 1.1, 85, "", "", "done", "=1+1"],
        [4, "", "flask", 1, 40, "", "", "excluded", "50 µL"],
        [5, "", "flask", 1, "", "", "", "failed", "dropped"],
        [6, "", "flask", 1, "", "", "", "infeasible", ""],
        [9, "", "flask", 2, 63, "", "", "partial", ""],
    ]
    assert (opt.pending["id"].tolist(), opt.spent, opt.remaining, opt.drafts) == ([8], 5, 24, {"8 assay": "6"})
    assert set(opt.history["kind"]) == set(KINDS) - {"learned"}
    assert opt.ask()["id"].tolist() == [10]


def test_the_notebook_that_wrote_it_still_resumes_and_adds_nothing(format1):
    before = len(h.Optimizer.open(format1).history)
    assert len(runpy.run_path(FROZEN / "campaign.py")["run"](format1).history) == before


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
