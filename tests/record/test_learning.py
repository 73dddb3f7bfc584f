"""Earlier campaigns, as the record takes them in."""

import io
import sqlite3
from contextlib import closing

import pandas as pd
import pytest
from bench_campaign import PARAMETERS, SOURCES, TEMPERATURE, TIME, YIELD, campaign, row

import hitlbo as h
from hitlbo import limits

pytestmark = pytest.mark.filterwarnings("error")

TABLE = pd.DataFrame({"Temp": [40, 200], "solvent": ["thf", "DMSO (4)"], "Yield": ["0.3 ± 0.1", "<0.1"]})
COLUMNS = {"Temp": "temperature"}


@pytest.fixture
def old(tmp_path):
    old = campaign(sources=SOURCES, path=tmp_path / "bromide.hitlbo")
    old.tell([row(40, 30), row(80, 60), row(100, 70), row(60, 3, source="plate", impurity=None)])
    old.exclude(3)
    old.ask(1, source="flask")
    return old


@pytest.fixture
def opt(tmp_path):
    return campaign(budget=5, path=tmp_path / "iodide.hitlbo")


def held(opt, name="yield"):
    return {one.name: [run.readings[name].value for run in one.runs] for one in opt.snapshot().earlier}


@pytest.mark.parametrize("form", [lambda old: old, lambda old: old.path, lambda old: old.path.open("rb")])
def test_only_primary_results_that_count_are_copied(opt, old, form):
    source = form(old)
    assert opt.learn_from(source) == "Learned from bromide: 2 results."
    getattr(source, "close", list)()
    old.path.unlink()
    assert held(h.Optimizer.open(opt.path)) == {"bromide": [30, 60]}
    assert (len(opt.results), len(opt.pending), len(opt.best()), opt.remaining) == (0, 0, 0, 5)
    assert opt.ask()["id"].tolist() == [1]
    with closing(sqlite3.connect(opt.path)) as file:
        assert file.execute("PRAGMA user_version").fetchone() == (2,)


def test_a_table_may_have_other_ranges_levels_and_units_and_lack_a_parameter(opt):
    said = opt.learn_from(TABLE.rename(columns={"Yield": "Yield (AU)"}), name="2024 screen", columns=COLUMNS)
    assert "Not known for them: time. Levels that this campaign lacks: DMSO (4)." in said
    first, second = opt.snapshot().earlier[0].runs
    assert (first.conditions, str(first.readings["yield"])) == ({"temperature": 40, "solvent": "THF"}, "0.3 ± 0.1")
    assert (second.conditions["temperature"], second.readings["yield"].bound) == (200, "<")


def test_levels_are_mapped_and_a_parameter_filled_in(opt):
    opt.learn_from(TABLE, columns=COLUMNS, levels={"solvent": {"DMSO (4)": "water"}}, fill={"time": 60})
    assert opt.snapshot().earlier[0].runs[1].conditions == {"temperature": 200, "time": 60, "solvent": "water"}


def test_a_parameter_in_another_unit_is_refused_or_left_out(opt):
    kelvin = h.Optimizer([h.Continuous("temperature", 290, 400, unit="K"), TIME], [YIELD])
    kelvin.tell({"temperature": 300, "time": 5, "yield": 1})
    with pytest.raises(h.HitlboError, match="has temperature in K, and this one has it in °C"):
        opt.learn_from(kelvin)
    opt.learn_from(kelvin, columns={"temperature": None})
    assert opt.snapshot().earlier[0].runs[0].conditions == {"time": 5}


def test_it_is_one_event_that_can_be_undone_and_brought_back(opt, old):
    opt.learn_from(old)
    assert opt.undo() == "Undid event 2. Learned from bromide: 2 results."
    assert held(opt) == {}
    opt.undo(3)
    assert held(opt) == {"bromide": [30, 60]}


def test_running_the_notebook_again_changes_nothing(tmp_path, old):
    def notebook():
        opt = campaign(path=tmp_path / "iodide.hitlbo")
        opt.learn_from(old.path)
        opt.learn_from(TABLE, columns=COLUMNS)
        opt.learn_from(TABLE[:1], columns=COLUMNS)
        opt.undo()
        opt.revise(rename={"yield": "assay", ("solvent", "THF"): "oxolane"})
        return opt

    events = len(notebook().history)
    old.path.unlink()
    with pytest.warns(h.HitlboWarning):
        opt = notebook()
    assert (len(opt.history), held(opt, "assay")) == (events, {"bromide": [30, 60], "earlier campaign 1": [0.3, 0.1]})
    assert opt.snapshot().earlier[1].runs[0].conditions["solvent"] == "oxolane"


def test_a_campaign_that_has_grown_replaces_its_copy(opt, old):
    opt.learn_from(old.path)
    old.include(3)
    with pytest.warns(h.HitlboWarning, match="3 results replace the 2"):
        opt.learn_from(old.path)
    assert held(opt) == {"bromide": [30, 60, 70]}
    opt.undo()
    assert held(opt) == {"bromide": [30, 60]}


def test_another_file_of_the_same_name_is_another_campaign(opt, old, tmp_path):
    (tmp_path / "2023").mkdir()
    namesake = campaign(path=tmp_path / "2023" / "bromide.hitlbo")
    namesake.tell(row(20, 5))
    opt.learn_from(old.path)
    opt.learn_from(namesake.path)
    assert held(opt) == {"bromide": [30, 60], "bromide 2": [5]}


def test_the_same_results_never_count_twice(opt, old):
    opt.learn_from(old)
    assert "nothing changed" in opt.learn_from(old.results.query("source == 'flask'"))
    with pytest.raises(h.HitlboError, match="already, as 'bromide'"):
        opt.learn_from(old, name="again")


def test_what_a_revision_drops_is_hidden_and_comes_back(opt, old):
    opt.learn_from(old)
    opt.revise([TEMPERATURE, h.Integer("washes", 0, 3)], [YIELD])
    run = opt.snapshot().earlier[0].runs[0]
    assert (run.conditions, list(run.readings)) == ({"temperature": 40}, ["yield"])
    opt.revise(PARAMETERS)
    assert opt.snapshot().earlier[0].runs[0].conditions["solvent"] == "DMF"
    with pytest.raises(h.HitlboError, match="has data in °C"):
        opt.revise([h.Continuous("temperature", 290, 400, unit="K")])


def test_a_parameter_is_inactive_only_where_that_is_known():
    amount = h.Continuous("amount", 1, 2, only_if={"additive": "LiCl"})
    opt = h.Optimizer([h.Categorical("additive", ["none", "LiCl"]), amount], [YIELD])
    opt.learn_from([{"additive": "none", "amount": 1, "yield": 1}, {"amount": 2, "yield": 2}])
    assert [run.conditions["amount"] for run in opt.snapshot().earlier[0].runs] == [None, 2]


@pytest.mark.parametrize(
    ("source", "options", "words"),
    [
        ("nowhere.hitlbo", {}, "was not found"),
        (io.BytesIO(b"SQLite format 3\0 and no more"), {}, "^The file is not a hitlbo campaign"),
        (TABLE.rename(columns={"Yield": "assay"}), {}, "no result for yield, impurity.*'assay'"),
        (TABLE[["Temp", "Yield"]], {}, "no value for any of"),
        (TABLE, {"name": "primary"}, "name of a source"),
        (TABLE, {"fill": {"tiem": 1}}, "Did you mean 'time'"),
        (TABLE.assign(source=["a", "b"]), {}, "mixes the sources a, b"),
        (pd.DataFrame({"time": range(10_001), "yield": 1}), {}, "10,000"),
        (42, {}, "Cannot read"),
    ],
)
def test_what_cannot_be_learned_from_is_refused(opt, source, options, words):
    with pytest.raises(h.HitlboError, match=words):
        opt.learn_from(source, **options)
    assert len(opt.history) == 1


def test_a_campaign_cannot_learn_from_itself(opt, tmp_path):
    opt.tell(row())
    opt.backup(tmp_path / "copy")
    for source in (opt, opt.path, tmp_path / "copy"):
        with pytest.raises(h.HitlboError, match="this very campaign"):
            opt.learn_from(source)


def test_there_is_a_limit_on_their_number():
    opt = campaign()
    for number in range(limits.MAX_EARLIER):
        opt.learn_from(row(value=number))
    with pytest.raises(h.HitlboError, match="at most 20"):
        opt.learn_from(row())
