"""Nothing that was acknowledged is lost, and a file that cannot be used is left as it is."""

import random
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pandas as pd
import pytest
from bench_campaign import campaign, row

import hitlbo as h
from hitlbo import limits
from hitlbo.record import index, journal

WRITER = """
import sys, warnings
import hitlbo as h
warnings.simplefilter("ignore")
opt = h.Optimizer.open(sys.argv[1])
print("ready", flush=True)
sys.stdin.readline()
for n in range(int(sys.argv[3])):
    label = f"{sys.argv[2]}-{n}"
    opt.tell([{"label": label, "temperature": t, "time": 1, "solvent": "DMF", "yield": n % 90} for t in (20, 30)])
    print(label, flush=True)
"""


def writers(path, names, count):
    """Processes that each tell pairs of runs, and print the label of each pair once it is acknowledged."""
    commands = [[sys.executable, "-c", WRITER, str(path), name, str(count)] for name in names]
    processes = [subprocess.Popen(c, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) for c in commands]
    for process in processes:
        assert process.stdout.readline() == "ready\n"
    for process in processes:
        print(file=process.stdin, flush=True)
    return processes


@pytest.fixture
def opt(tmp_path):
    opt = campaign(path=tmp_path / "50% µ #1.hitlbo")
    opt.tell(row(value=61.5))
    return opt


def with_pragma(monkeypatch, pragma):
    """Have SQLite itself behave as it does on such a disk. File permissions would not bind an administrator."""
    connect = sqlite3.connect

    def restricted(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.execute(pragma)
        return connection

    monkeypatch.setattr(sqlite3, "connect", restricted)


def test_a_writer_killed_at_random_moments_loses_nothing(opt):
    rng, acknowledged = random.Random(0), []
    for name in "abcd":
        (process,) = writers(opt.path, name, 10**6)
        acknowledged.append(process.stdout.readline().strip())
        time.sleep(rng.uniform(0, 0.1))
        process.kill()
        acknowledged += process.stdout.read().split("\n")[:-1]
        process.communicate()
        pairs = h.Optimizer.open(opt.path).results["label"].value_counts()
        assert set(acknowledged) <= set(pairs.index)
        assert set(pairs) == {2}


def test_two_kernels_write_to_one_file(opt):
    for process in writers(opt.path, "ab", 30):
        process.communicate()
        assert process.returncode == 0
    assert opt.results["id"].tolist() == list(range(1, 122))
    assert opt.results["label"].nunique() == 60


def test_ask_starts_again_if_another_kernel_wrote_meanwhile(opt):
    other, theirs = h.Optimizer.open(opt.path), []
    mine = opt.ask(progress=lambda _: theirs or theirs.append(other.ask()))
    assert (theirs[0]["id"].tolist(), mine["id"].tolist()) == ([2], [3])
    assert mine["time"][0] != theirs[0]["time"][0]


def test_the_file_stands_alone_and_gives_the_same_next_suggestion(opt, tmp_path):
    opt.tell([row(t, t / 2, time=t / 3) for t in range(20, 120, 10)])
    opt.ask(2)
    assert list(tmp_path.iterdir()) == [opt.path]
    copy = h.Optimizer.open(shutil.copy(opt.path, tmp_path / "copy"))
    pd.testing.assert_frame_equal(copy.ask(2), opt.ask(2), check_exact=True)


@pytest.mark.parametrize(("pragma", "words"), [("max_page_count = 1", "disk is full"), ("query_only = 1", "read-only")])
def test_a_write_that_cannot_be_made_changes_nothing(opt, monkeypatch, pragma, words):
    rows = [row(time=1 + n / 10) for n in range(100)]
    with monkeypatch.context() as patch:
        with_pragma(patch, f"PRAGMA {pragma}")
        with pytest.raises(h.HitlboError, match=words):
            opt.tell(rows)
        assert len(campaign(path=opt.path).results) == len(opt.results) == 1
    assert len(opt.tell(rows).recorded) == 100


@pytest.mark.parametrize("holder", ["BEGIN EXCLUSIVE", "BEGIN"])
def test_a_locked_file_gives_a_clear_error(opt, monkeypatch, holder):
    monkeypatch.setattr(journal, "LOCK_WAIT_SECONDS", 0.05)
    with closing(sqlite3.connect(opt.path, isolation_level=None)) as other:
        other.execute(holder)
        other.execute("SELECT * FROM events").fetchall()
        with pytest.raises(h.HitlboError, match="locked"):
            opt.tell(row(30))
    assert opt.tell(row(30)).recorded == [2]


def test_a_moved_file_is_not_made_anew_and_can_be_rescued(opt, tmp_path):
    opt.path.rename(tmp_path / "moved")
    with pytest.raises(h.HitlboError, match="moved"):
        opt.tell(row(30))
    assert not opt.path.exists()
    with pytest.warns(h.HitlboWarning, match="last read"):
        opt.backup(tmp_path / "rescued")
    assert h.Optimizer.open(tmp_path / "rescued").results["yield"].tolist() == [61.5]


def test_changing_the_working_folder_does_not_lose_the_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    opt = campaign(path="c.hitlbo")
    monkeypatch.chdir(tmp_path.parent)
    opt.tell(row())
    assert len(h.Optimizer.open(tmp_path / "c.hitlbo").results) == 1


def execute(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.execute(statement)


def foreign_database(path):
    path.unlink()
    execute(path, "CREATE TABLE events (x)")


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda path: path.write_bytes(path.read_bytes().replace(b"61.5", b"16.5")), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:5000]), "damaged"),
        (lambda path: execute(path, "DELETE FROM events WHERE number = 1"), "damaged"),
        (lambda path: path.write_bytes(b"temperature,yield\n80,61.5\n" * 9), "not a hitlbo campaign"),
        (lambda path: path.write_bytes(b"x"), "not a hitlbo campaign"),
        (foreign_database, "not a hitlbo campaign"),
        (lambda path: execute(path, "PRAGMA user_version = 4"), "newer version"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_refused_and_left_untouched(opt, spoil, words):
    spoil(opt.path)
    before = opt.path.read_bytes()
    for use in (h.Optimizer.open, lambda path: campaign(path=path), campaign().backup):
        with pytest.raises(h.HitlboError, match=words):
            use(opt.path)
    assert opt.path.read_bytes() == before


def test_random_damage_is_refused_or_harmless(opt):
    opt.tell([row(time=1 + n / 10) for n in range(30)])
    whole, expected, rng, refusals = opt.path.read_bytes(), opt.results, random.Random(0), 0
    for _ in range(150):
        damaged = bytearray(whole)
        damaged[rng.choice([rng.randrange(len(whole)), rng.randrange(120), 4096 + rng.randrange(16)])] ^= rng.randint(
            1, 255
        )
        opt.path.write_bytes(damaged)
        try:
            pd.testing.assert_frame_equal(h.Optimizer.open(opt.path).results, expected)
        except h.HitlboError:
            refusals += 1
    assert refusals > 30


@pytest.mark.parametrize("place", ["missing/c.hitlbo", "."])
def test_a_path_that_cannot_hold_a_campaign_is_refused(tmp_path, place):
    with pytest.raises(h.HitlboError, match="cannot be opened"):
        campaign(path=tmp_path / place)


def test_a_file_over_the_limit_is_refused(opt, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", opt.path.stat().st_size + 10)
    with pytest.raises(h.HitlboError, match="limit"):
        opt.tell(row(30))
    assert len(opt.results) == 1


def test_a_backup_is_brought_up_to_date_but_never_overwrites_other_work(opt, tmp_path):
    opt.backup(tmp_path / "copy")
    opt.tell(row(30))
    opt.backup(tmp_path / "copy")
    copy = h.Optimizer.open(tmp_path / "copy")
    pd.testing.assert_frame_equal(copy.history, opt.history)
    copy.tell(row(40))
    with pytest.raises(h.HitlboError, match="another name"):
        opt.backup(copy.path)


def test_a_restored_backup_is_noticed_and_another_campaign_is_refused(opt, tmp_path):
    opt.backup(tmp_path / "copy")
    opt.tell(row(30))
    shutil.copy(tmp_path / "copy", opt.path)
    with pytest.warns(h.HitlboWarning, match="older copy"):
        assert len(opt.results) == 1
    shutil.copy(campaign(path=tmp_path / "other", budget=5).path, opt.path)
    with pytest.raises(h.HitlboError, match="another campaign"):
        opt.tell(row(40))


def interrupt(*_):
    raise KeyboardInterrupt


def test_an_interrupted_ask_leaves_the_campaign_as_it_was(opt):
    with pytest.raises(KeyboardInterrupt):
        opt.ask(4, batch="one", progress=interrupt)
    assert len(opt.history) == 2
    assert opt.ask(batch="one")["id"].tolist() == [2]


def test_an_interrupt_in_the_fold_leaves_no_half_event(opt, monkeypatch):
    opt.tell([row(30), row(40)])
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(index.Index, "replace", interrupt)
        repr(opt)
    assert opt.results["temperature"].tolist() == [80, 30, 40]
