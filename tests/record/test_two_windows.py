"""One file in two windows, or in a folder that a sync tool looks after."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from bench_campaign import SOLVENT, TEMPERATURE, TIME, campaign, result, row

import hitlbo as h

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def a(tmp_path):
    a = campaign(path=tmp_path / "c.hitlbo")
    a.ask(3)
    return a


@pytest.fixture
def b(a):
    return h.Optimizer.open(a.path)


def is_stale(call):
    with pytest.raises(h.HitlboError) as refusal:
        call()
    return refusal.value.message.cause == "stale"


def test_a_snapshot_is_of_one_moment_and_is_kept_until_the_next_change(a, b):
    before = a.snapshot()
    assert a.snapshot() is before
    b.tell({"id": 1, "yield": 50})
    after = a.snapshot()
    assert after.version != before.version
    assert (len(before.results), len(before.pending), len(before.history), before.spent) == (0, 3, 2, 0)
    assert (len(after.results), after.run(1).awaited, after.spent) == (1, ("impurity",), 1)
    mine = a.results
    mine.loc[0, "yield"] = 0
    assert result(a, 1)["yield"] == 50


def test_refresh_tells_observers_once_of_what_another_window_wrote(a, b):
    heard = []
    a.observe(lambda: heard.append(len(a.results)))
    assert not a.refresh()
    b.tell({"id": 1, "yield": 50})
    assert len(a.results) == 1
    assert (a.refresh(), a.refresh(), heard) == (True, False, [1])


def test_a_run_that_another_window_has_just_answered_cannot_be_failed(a, b):
    seen = a.snapshot().version
    b.tell({"id": 1, "yield": 50, "impurity": 1})
    assert is_stale(lambda: a.fail(1))
    assert is_stale(lambda: a.fail(1, seen=seen))
    assert is_stale(lambda: a.tell({"id": 1, "status": "infeasible"}, seen=seen))
    assert is_stale(lambda: a.correct(1, {"yield": 5}, seen=seen))
    assert result(a, 1)["status"] == "done"
    a.fail(2, seen=seen)
    a.fail(1, seen=a.snapshot().version)
    assert list(b.results["status"]) == ["failed", "failed"]


def test_two_windows_may_give_different_values_of_one_run(a, b):
    seen = a.snapshot().version
    b.tell({"id": 1, "yield": 50}, seen=seen)
    a.tell({"id": 1, "impurity": 1}, seen=seen)
    assert result(a, 1)["status"] == "done"


def test_a_revision_never_silently_reverts_that_of_another_window(a, b):
    seen, wider = a.snapshot().version, [TEMPERATURE, h.Continuous("time", 1, 90), SOLVENT]
    b.tell({"id": 1, "yield": 50})
    a.revise(budget=20, seen=seen)
    seen = a.snapshot().version
    b.revise([TEMPERATURE, TIME, h.Categorical("solvent", [*SOLVENT.levels, "DMSO"])])
    assert is_stale(lambda: a.revise(wider, seen=seen))
    assert "DMSO" in a.parameters[2].levels


def test_what_an_older_copy_lacks_is_rescued_and_its_ids_are_not_used_again(a, tmp_path):
    older = a.path.read_bytes()
    a.tell([{"id": 1, "yield": 50}, row(30), row(40)])
    a.path.write_bytes(older)
    with pytest.warns(h.HitlboWarning, match="older copy.*run 1, 4, 5") as caught:
        assert a.results.empty
    rescued = h.Optimizer.open(caught[0].message.args[0].facts["path"])
    with pytest.warns(h.HitlboWarning, match="last read"):
        a.backup(tmp_path / "backup")
    assert len(rescued.results) == len(h.Optimizer.open(tmp_path / "backup").results) == 3
    assert a.tell(rescued.results.drop(columns="id")).recorded == [1, 6, 7]
    assert h.Optimizer.open(a.path).ask()["id"].tolist() == [8]
    with closing(sqlite3.connect(a.path)) as file:
        assert file.execute("PRAGMA user_version").fetchone() == (2,)


def test_a_newer_copy_is_no_loss(a, tmp_path):
    elsewhere = h.Optimizer.open(shutil.copy(a.path, tmp_path / "elsewhere"))
    elsewhere.tell({"id": 1, "yield": 50})
    shutil.copy(elsewhere.path, a.path)
    assert len(a.results) == 1
