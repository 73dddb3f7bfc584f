import pytest
from bs4 import BeautifulSoup
from driving import campaign, click, fill, named, visible, window, words

import hitlbo as h
from hitlbo.panels.best import CONFIRM
from hitlbo.panels.button_table import ButtonTable

LIMITED = [h.Objective("yield", "max", unit="%"), h.Limit("impurity", upper=5)]


def rows(panel):
    (table,) = (widget for widget in visible(panel) if isinstance(widget, ButtonTable))
    page = BeautifulSoup(table.rows.value, "html.parser")
    headings = [cell.text for cell in page.select("th")]
    return [dict(zip(headings, (cell.text for cell in row), strict=True)) for row in page.select("tbody tr")]


def tell_ramp(opt):
    """Hotter gives more yield, and more impurity."""
    opt.tell([{"temperature": 20 + 10 * n, "solvent": "DMF", "yield": 10 * n, "impurity": n + 0.5} for n in range(8)])


def test_the_workbench_opens_on_the_best_recipe_within_the_limits():
    opt = campaign(objectives=LIMITED)
    panel = opt.panel()
    assert "There is no result yet" in words(panel)
    tell_ramp(opt)
    (best,) = rows(panel)
    assert (best["temperature (°C)"], best["solvent"], best["yield (%)"]) == ("60", "DMF", "40")


def test_a_double_click_queues_one_confirmation_and_the_button_then_names_it():
    opt = campaign(objectives=LIMITED)
    tell_ramp(opt)
    panel = opt.panel()
    click(panel, CONFIRM, times=2)
    assert opt.pending[["id", "temperature"]].to_numpy().tolist() == [[9, 60]]
    assert named(panel, "Waiting as run 9")[0].disabled
    fill(panel, {"Run 9: yield": "41", "Run 9: impurity": "4.5"})
    click(panel, "Save")
    assert rows(panel)[0]["yield (%)"] == "40.5 (average of 2)"
    click(panel, CONFIRM)
    assert opt.pending["id"].tolist() == [10]


def test_a_long_front_shows_its_ends_and_its_knee_until_all_are_asked_for():
    opt = campaign()
    front = zip((0, 10, 20, 30, 50, 55, 60), (0.5, 1, 1.5, 2, 3, 8, 16), strict=True)
    opt.tell(
        [{"temperature": 20 + 10 * n, "solvent": "DMF", "yield": y, "impurity": i} for n, (y, i) in enumerate(front)]
    )
    panel = opt.panel("best")
    assert [row["run"] for row in rows(panel)] == ["7", "5", "1"]
    click(panel, CONFIRM, 1)
    assert opt.pending["temperature"].tolist() == [60]
    click(panel, "Show all 7")
    assert len(rows(panel)) == 7


def test_no_run_within_the_limit_is_said_and_none_is_offered():
    opt = campaign(objectives=LIMITED)
    opt.tell([{"temperature": 20 + n, "solvent": "DMF", "yield": n, "impurity": 30} for n in range(4)])
    panel = opt.panel("best")
    assert "No run meets the limit on impurity" in words(panel)
    assert not named(panel, CONFIRM)


def test_a_broken_limit_is_marked_after_a_reload_and_never_sorted_first(tmp_path):
    opt = campaign(objectives=LIMITED, path=tmp_path / "c.hitlbo")
    tell_ramp(opt)
    panel = window(opt, "results")
    fill(panel, {"Order": "Best yield first"})
    assert [row["run"] for row in rows(panel)] == ["5", "4", "3", "2", "1", "8", "7", "6"]
    assert rows(panel)[-1]["impurity"] == "5.5 (outside limit)"


@pytest.mark.filterwarnings("ignore::hitlbo.HitlboWarning")
def test_a_suspect_value_and_a_run_outside_the_ranges_are_marked_after_a_reload(tmp_path):
    opt = campaign(objectives=LIMITED[:1], path=tmp_path / "c.hitlbo")
    ramp = [{"temperature": 20 + 5 * n, "solvent": "DMF", "yield": 30 + 2 * n + n % 2} for n in range(20)]
    ramp[10]["yield"] = 5
    opt.tell([*ramp, {"temperature": 180, "solvent": "DMF", "yield": 94}])
    panel = window(opt, "results")
    for text, expected in {"suspect": ["11", "5 (suspect)"], "outside": ["21", "94"]}.items():
        fill(panel, {"Find": text})
        assert [[row["run"], row["yield (%)"]] for row in rows(panel)] == [expected]
    fill(panel, {"Find": "", "Order": "Best yield first"})
    assert rows(panel)[0]["run"] == "20"
