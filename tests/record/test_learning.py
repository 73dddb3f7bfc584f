"""Earlier campaigns, as the record takes them in."""

import io
import sqlite3
import warnings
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


def test_another_campaign_s_units_are_converted():
    old = h.Optimizer([h.Continuous("T", 290, 400, unit="K")], [h.Objective("crop", "max", unit="g")])
    old.tell({"T": 300, "crop": "1.5 ± 0.1"})
    opt = h.Optimizer([h.Continuous("T", 20, 90, unit="°C")], [h.Objective("crop", "max", unit="mg")])
    with pytest.warns(h.HitlboWarning, match="converted from"):
        opt.learn_from(old)
    (run,) = opt.snapshot().earlier[0].runs
    assert (run.conditions, str(run.readings["crop"])) == ({"T": 26.85}, "1500 ± 100")


def test_a_parameter_in_a_unit_of_another_kind_is_refused_or_left_out(opt):
    dial = h.Optimizer([h.Continuous("temperature", 1, 400, unit="W"), TIME], [YIELD])
    dial.tell({"temperature": 300, "time": 5, "yield": 1})
    with pytest.raises(h.HitlboError, match="has temperature in W, and this one has it in °C"):
        opt.learn_from(dial)
    opt.learn_from(dial, columns={"temperature": None})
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
        opt.learn_from(TABLE.assign(Yield=[7, 8]), columns=COLUMNS)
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


def screen(temperatures, values):
    return pd.DataFrame([row(temperature, value) for temperature, value in zip(temperatures, values, strict=True)])


SCREEN = screen(range(20, 120, 10), [3, 9, 4, 7, 1, 8, 2, 6, 5, 0])


@pytest.mark.parametrize(
    ("first", "then", "counts"),
    [
        (SCREEN, SCREEN.sort_values("yield"), [10]),
        (SCREEN, SCREEN[2:5], [10]),
        (SCREEN[:6], SCREEN, [10]),
        (SCREEN[:7], SCREEN[3:], [7, 3]),
        (SCREEN, SCREEN.replace({"yield": {9: 90}}), [10]),
        (SCREEN.drop(columns="time"), SCREEN, [10]),
        (SCREEN, screen(range(20, 120, 10), [3, 1, 5, 8, 2, 9, 4, 7, 6, 0]), [10, 10]),
        (screen(range(20, 100, 10), [0] * 7 + [5]), screen(range(20, 100, 10), [0] * 7 + [9]), [8, 8]),
    ],
    ids=["sorted", "a part", "grown", "overlapping", "corrected", "better read", "another substrate", "mostly zeros"],
)
def test_each_measurement_is_held_once_and_chance_agreement_loses_none(opt, first, then, counts):
    opt.learn_from(first)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", h.HitlboWarning)
        opt.learn_from(then)
    assert [len(values) for values in held(opt).values()] == counts


def test_a_campaign_in_memory_that_has_grown_replaces_its_copy(opt):
    old = campaign()
    old.tell(SCREEN)
    opt.learn_from(old)
    old.tell(row(25, 4))
    with pytest.warns(h.HitlboWarning, match="11 results replace the 10"):
        opt.learn_from(old)


def test_the_campaign_s_own_results_are_not_learned_from(tmp_path):
    opt = campaign()
    opt.tell(SCREEN[:4])
    opt.export(tmp_path / "own.xlsx")
    with pytest.raises(h.HitlboError, match="own results"):
        opt.learn_from(tmp_path / "own.xlsx")
    with pytest.warns(h.HitlboWarning, match="own results: 4 of these"):
        opt.learn_from(SCREEN)
    assert held(opt) == {"earlier campaign 1": [1, 8, 2, 6, 5, 0]}


def test_one_workbook_may_hold_several_campaigns(opt, tmp_path):
    with pd.ExcelWriter(book := tmp_path / "old.xlsx") as writer:
        SCREEN[:2].to_excel(writer, sheet_name="bromide", index=False)
        screen([50], [20]).to_excel(writer, sheet_name="chloride", index=False)
        SCREEN[:1].drop(columns="yield").assign(Me=31, Et=32).to_excel(writer, sheet_name="esters", index=False)
    opt.learn_from(book, sheet="bromide")
    opt.learn_from(book, sheet=1)
    for ester in ("Me", "Et"):
        opt.learn_from(book, sheet="esters", columns={ester: "yield"})
    assert held(opt) == {"old": [3, 9], "old chloride": [20], "old esters": [31], "old 2": [32]}


def test_a_copy_is_not_replaced_by_one_that_was_read_worse(opt, tmp_path):
    SCREEN.rename(columns={"time": "Dauer"}).to_csv(sheet := tmp_path / "old.csv", index=False)
    with pytest.warns(h.HitlboWarning, match="no time, and columns 'Dauer' were ignored"):
        opt.learn_from(sheet)
    with pytest.warns(h.HitlboWarning, match="replace"):
        opt.learn_from(sheet, columns={"Dauer": "time"})
    with pytest.raises(h.HitlboError, match="a copy that has no time"):
        opt.learn_from(sheet, again=True)
    assert opt.snapshot().earlier[0].runs[0].conditions["time"] == 10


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
