"""The arguments, frames and hooks of `Optimizer`."""

import inspect
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

import hitlbo as h
from hitlbo.asking import planning

PARAMETERS = [h.Continuous("temperature", 20, 120, step=5), h.Integer("cycles", 1, 50)]


def campaign(**options):
    return h.Optimizer(PARAMETERS, [h.Objective("yield", "max")], seed=0, **options)


def measured():
    opt = campaign()
    opt.tell([{"temperature": t, "cycles": t % 7 + 1, "yield": t / 2} for t in range(20, 120, 10)])
    return opt


def test_ask_gives_a_frame_to_fill_in():
    runs = campaign().ask(2)
    assert list(runs) == ["id", "temperature", "cycles", "source", "yield", "why"]
    assert [runs[name].dtype.kind for name in ("id", "temperature", "cycles", "yield")] == list("ifif")
    assert runs["yield"].isna().all()


def test_fixed_is_read_like_a_cell_and_pinned_exactly():
    assert set(campaign().ask(3, fixed={"Temperature": "62,5"})["temperature"]) == {62.5}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"n": 0}, "at least 1"),
        ({"n": 1.5}, "whole"),
        ({"n": "round 1"}, "whole"),
        ({"batch": " "}, "blank"),
        ({"source": "plate"}, "not a source"),
        ({"fixed": {"temperture": 60}}, "Did you mean 'temperature'"),
        ({"fixed": {"temperature": 500}}, "outside its range"),
        ({"fixed": {"temperature": "hot"}}, "In the fixed settings, temperature"),
        ({"fixed": {"temperature": None}}, "no value"),
        ({"shared": ["yield"]}, "not a parameter"),
    ],
)
def test_a_bad_ask_is_refused(arguments, words):
    with pytest.raises(h.HitlboError, match=words):
        campaign().ask(**arguments)


def test_ask_keeps_to_the_budget():
    opt = campaign(budget=3)
    with pytest.warns(h.HitlboWarning, match="budget") as caught:
        assert len(opt.ask(5)) == 3
    assert caught[0].filename == __file__
    with pytest.raises(h.HitlboError, match="budget"):
        opt.ask()


def test_a_slow_ask_shows_a_bar(monkeypatch, capsys):
    campaign().ask(2)
    assert not capsys.readouterr().err
    monkeypatch.setattr(planning, "_QUIET_SECONDS", -1)
    campaign().ask(2)
    assert "Choosing runs" in capsys.readouterr().err


def test_best_has_the_model_beside_the_measurement():
    assert campaign().best().empty
    best = measured().best()
    assert list(best)[-7:] == ["yield", "yield_mean", "yield_sd", "yield_low", "yield_high", "status", "note"]
    assert best["temperature"].tolist() == [110]


def test_predict_keeps_the_index_and_follows_the_record():
    opt = measured()
    rows = pd.DataFrame({"temperature": [30, 100], "cycles": 3}, index=[7, 3])
    before = opt.predict(rows)["yield_mean"]
    assert before[3] > before[7]
    opt.correct(9, {"yield": 0.9 * opt.results.set_index("id")["yield"][9]})
    assert opt.predict(rows)["yield_mean"][3] < before[3]
    with pytest.raises(h.HitlboError, match="no cycles"):
        opt.predict({"temperature": 30})


def test_observers_hear_of_writes_only_and_cannot_fail_them():
    opt, heard = campaign(), []

    def listen():
        heard.append(len(opt.pending))

    opt.observe(listen)
    opt.ask(2, batch="one")
    opt.ask(2, batch="one")
    opt.save_draft("1", "6")
    opt.unobserve(listen)
    opt.observe(lambda: 1 / 0)
    with pytest.warns(h.HitlboWarning, match="recorded"):
        opt.cancel(1)
    assert (heard, len(opt.pending)) == ([2], 1)


def test_drafts_are_kept_in_the_file_and_out_of_the_history(tmp_path):
    opt = campaign(path=tmp_path / "c")
    for key, text in [("1 yield", "12,"), ("2 yield", "3"), ("2 yield", " ")]:
        opt.save_draft(key, text)
    assert (h.Optimizer.open(opt.path).drafts, len(opt.history)) == ({"1 yield": "12,"}, 1)


def test_threads_share_one_optimizer(tmp_path):
    opt = campaign(path=tmp_path / "c")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: opt.tell(opt.ask().assign(**{"yield": 50 + n})), range(8)))
    assert opt.results["id"].tolist() == list(range(1, 9))


def test_a_shuffled_sheet_holds_the_same_runs(tmp_path):
    opt = campaign()
    opt.ask(12)
    opt.export(tmp_path / "sheet.csv", shuffle=True)
    ids = pd.read_csv(tmp_path / "sheet.csv")["id"].tolist()
    assert ids != sorted(ids) == list(range(1, 13))


@pytest.mark.parametrize(("name", "words"), [("c.csv", "own file"), ("c.pdf", r"\.xlsx")])
def test_a_bad_export_is_refused(tmp_path, name, words):
    with pytest.raises(h.HitlboError, match=words):
        campaign(path=tmp_path / "c.csv").export(tmp_path / name)


def test_importing_loads_no_widget_or_spreadsheet_library():
    code = "import sys, hitlbo; print(*{'ipywidgets', 'bqplot', 'openpyxl', 'tqdm'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.strip() == b""


def test_every_public_name_has_a_docstring():
    members = [getattr(h, name) for name in h.__all__]
    members += [member for name, member in inspect.getmembers(h.Optimizer) if not name.startswith("_")]
    assert [member for member in members if not member.__doc__] == []


def test_a_recipe_appears_once_in_best_as_its_first_run():
    opt = h.Optimizer([h.Continuous("x", 0, 1)], [h.Objective("y", "max")], seed=0)
    opt.tell([{"x": x, "y": y} for x, y in [(0.1, 1), (0.3, 3), (0.9, 8), (0.6, 6), (0.9, 10), (0.9, 9)]])
    best = opt.best()
    assert best[["id", "y", "y_average", "y_count"]].to_numpy().tolist() == [[3, 8, 9, 3]]
    assert list(best.loc[:, "y":"y_count"]) == [
        f"y{end}" for end in ["", "_mean", "_sd", "_low", "_high", "_average", "_count"]
    ]
    assert opt.standings()["recipe"].tolist() == [1, 2, 3, 4, 3, 3]


def test_a_campaign_s_own_names_win_over_the_columns_of_best():
    opt = h.Optimizer([h.Continuous("y_low", 0, 1)], [h.Objective("y", "max"), h.Limit("y_count", upper=99)], seed=0)
    opt.tell([{"y_low": x, "y": y, "y_count": 50} for x, y in [(0.1, 1), (0.9, 8), (0.9, 9)]])
    assert opt.best()[["y_low", "y_count", "y_average"]].to_numpy().tolist() == [[0.9, 50, 8.5]]
