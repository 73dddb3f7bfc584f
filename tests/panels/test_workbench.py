import threading
import warnings

import bqplot
import ipywidgets as w
import pytest
from driving import campaign, click, download, field, fill, messages, open_tab, visible, words

import hitlbo as h
from hitlbo.panels import session as sessions
from hitlbo.panels.banner import Banner
from hitlbo.panels.session import Session
from hitlbo.panels.workbench import PARTS

RUN = {"temperature": 50, "solvent": "DMF", "yield": 10, "impurity": 1}


def test_the_panel_holds_both_figures_from_the_start():
    panel = campaign().panel()
    assert isinstance(panel, w.Box)
    assert sum(isinstance(widget, bqplot.Figure) for widget in visible(panel)) == 2
    assert "in memory only" in words(panel)


@pytest.mark.parametrize("part", PARTS)
def test_each_part_stands_alone(part):
    opt = campaign()
    panel = opt.panel(part)
    opt.tell(RUN)
    assert len(list(visible(panel))) > 2
    assert not [widget.messages for widget in visible(panel) if isinstance(widget, Banner)]


def test_a_misspelt_part_is_refused():
    with pytest.raises(h.HitlboError, match="results"):
        campaign().panel("reslts")


def test_the_header_follows_the_budget_and_drops_a_stale_report():
    opt = campaign(budget=10)
    panel = opt.panel()
    opt.ask(3)
    click(panel, "Export report")
    assert download(panel, "Download report").lower().startswith(b"<!doctype html")
    opt.tell({"id": 1, "yield": 1, "impurity": 1})
    assert "1 of 10 spent, 7 left" in words(panel)
    assert "Download report" not in words(panel)


def test_a_closed_panel_stops_following():
    opt = campaign()
    panel = opt.panel("bench")
    (tabs,) = (widget for widget in visible(panel) if isinstance(widget, w.Tab))
    panel.close()
    opt.ask(1)
    assert "Nothing to run yet" in words(tabs)


def test_markup_in_names_never_reaches_the_page():
    opt = h.Optimizer(
        [h.Categorical("<u>p", ["<u>a", "=1+1"]), h.Continuous("t", 0, 1, unit="<u>s")],
        [h.Objective("<u>y", "max", unit="$ per $")],
        [h.Source("<u>flask", primary=True), h.Source("<u>plate", cost=0.1)],
    )
    opt.ask(4, batch="<u>b", source="<u>flask")
    panel = opt.panel()
    click(panel, "More")
    for tab in ["Runs to do", "Another run or an estimate", "Spreadsheets", "Print and plate map", "Set-up"]:
        open_tab(panel, tab)
        for widget in visible(panel):
            assert not (isinstance(widget, w.HTML) and "<u>" in widget.value)
            assert not (getattr(widget, "description_allow_html", False) and "<u>" in widget.description)
    assert "<u>flask" in words(panel)


def test_a_fault_in_a_handler_shows_in_the_banner():
    session = Session(campaign())
    session.guard(lambda: 1 / 0)()
    assert "ZeroDivisionError" in session.banner.value
    session.guard(lambda: None)()
    assert session.banner.value == ""


def test_changes_during_a_slow_job_lead_to_one_more_run(monkeypatch):
    queued, shown = [], []
    monkeypatch.setattr(sessions, "in_background", queued.append)
    opt = campaign()
    Session(opt).on_model(lambda: len(opt.results), shown.append)
    for temperature in (30, 40, 50):
        opt.tell(RUN | {"temperature": temperature})
    (work,) = queued
    work()
    assert shown == [3]


def test_each_thread_gets_its_own_warnings():
    banners, both_inside = [Banner(), Banner()], threading.Barrier(2)
    usual = warnings.showwarning

    def warn(index):
        with banners[index].catching():
            both_inside.wait()
            warnings.warn(f"from {index}", h.HitlboWarning, stacklevel=1)
            both_inside.wait()

    threads = [threading.Thread(target=warn, args=[index]) for index in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert [banner.messages for banner in banners] == [[("warning", "from 0")], [("warning", "from 1")]]
    assert warnings.showwarning is usual


def test_the_first_page_says_what_to_do_then_what_is_best_then_whether_to_go_on():
    opt = campaign()
    panel = opt.panel()
    assert "Should I go on?" not in words(panel)
    opt.tell([RUN | {"temperature": heat, "yield": heat / 2} for heat in (30, 50, 70, 90)])
    places = [words(panel).index(text) for text in ("Press Suggest", "so far", opt.outlook()["verdict"][0])]
    assert places == sorted(places)


def test_a_confirmation_goes_when_another_part_undoes_what_it_confirmed():
    opt = campaign()
    opt.ask(2)
    panel = opt.panel()
    fill(panel, {"Run 1: yield": "50", "Run 1: impurity": "2"})
    click(panel, "Save")
    open_tab(panel, "Results")
    open_tab(panel, "Bench")
    assert messages(panel) == ["Saved run 1."]
    open_tab(panel, "Results")
    field(panel, "Event to undo").value = 3
    click(panel, "Undo")
    assert "Undid" in messages(panel, "done")[0]
    open_tab(panel, "Bench")
    assert messages(panel) == []


def test_a_real_run_that_was_filed_as_an_estimate_is_corrected():
    opt = campaign(sources=[h.Source("flask", primary=True), h.Source("my estimate", cost=0.01)])
    opt.ask(source="flask")
    opt.tell({"temperature": 50, "solvent": "DMF", "source": "my estimate", "yield": 61, "impurity": 2})
    panel = opt.panel("results")
    click(panel, "Edit 2")
    fill(panel, {"Measured by": "flask"})
    click(panel, "Save correction")
    assert messages(panel) == ["Corrected source of run 2. History keeps the old."]
    assert (opt.best()["id"].tolist(), opt.spent) == ([2], 1)
