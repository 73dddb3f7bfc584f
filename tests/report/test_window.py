"""The operating window, in the workbench, the report and the status."""

import numpy as np
import pytest

import hitlbo as h
from hitlbo.cli.status import describe
from hitlbo.panels.insight.window import FIND, QUEUE
from hitlbo.report import answers
from hitlbo.report.charts.window import TITLE, window_chart
from hitlbo.report.estimates import summary_of
from tests.panels.driving import click, fill, messages, named, words
from tests.report.campaigns import PARAMETERS, YIELD, campaign
from tests.report.decisions import PURE, judged
from tests.report.pages import figure, parsed, rows, section


def chart_of(optimizer, *chosen):
    return window_chart(optimizer, summary_of(optimizer).window(0.9), *chosen)


def test_the_report_gives_the_set_point_the_ranges_and_runs_that_lie_in_them():
    optimizer = judged("only limits", 30)
    window, part = optimizer.window().set_index("parameter"), section(parsed(optimizer), answers.WINDOW)
    heat = window.loc["temperature"]
    ranges, to_run = part.select(".hitlbo-scroll")
    assert rows(ranges)[0] == {
        "parameter": "temperature (°C)",
        "set point": f"{heat.setting:g}",
        "window": f"{heat.low:g} to {heat.high:g}",
    }
    assert "yield at least 60 % and impurity at most 55 ppm" in part.text
    worst, *_, last = rows(to_run)
    assert (worst["to run"], last["to run"]) == ("worst corner", "set point")
    assert worst["temperature (°C)"] in (f"{heat.low:g}", f"{heat.high:g}")
    assert "Window" in figure(part, TITLE).text
    for text in (describe(optimizer), words(optimizer.panel())):
        assert f"temperature {heat.low:g} to {heat.high:g} °C" in text


def test_the_box_is_drawn_where_the_chance_is_high():
    optimizer = judged("only limits", 30)
    chart, window = chart_of(optimizer, ("temperature", "loading")), optimizer.window().set_index("parameter")
    box, tiles = chart.layers["window"], chart.tiles
    assert [box.x.min(), box.x.max()] == window.loc["temperature", ["low", "high"]].tolist()
    assert 10 ** np.array([box.y.min(), box.y.max()]) == pytest.approx(window.loc["loading", ["low", "high"]].tolist())
    columns, lines = (
        (edges[:-1] >= ends.min()) & (edges[1:] <= ends.max())
        for edges, ends in ((tiles.column_edges, box.x), (tiles.row_edges, box.y))
    )
    assert tiles.shades[np.ix_(lines, columns)].min() > 0.85
    assert tiles.shades[:, -1].max() < 0.1


def test_each_level_in_the_window_has_a_box():
    optimizer = judged("only limits", 30)
    chart = chart_of(optimizer, ("", "solvent"))
    boxed = [chart.y.ticks[round(box[:4].mean())] for box in chart.layers["window"].y]
    assert boxed == optimizer.window()["levels"].iloc[-1]


def test_one_parameter_gives_a_curve_and_a_rule_leaves_a_blank():
    alone = chart_of(judged("only limits", 30, parameters=PARAMETERS[:1]))
    assert (alone.tiles, len(alone.layers["window"].x)) == (None, 2)
    rule = h.Forbidden({"temperature": (20, 40), "loading": (0.1, 1)})
    with pytest.warns(h.HitlboWarning):
        ruled = judged("only limits", 30, constraints=[rule])
    shades = chart_of(ruled, ("temperature", "loading")).tiles.shades
    assert np.isnan([shades[0, 0], shades[-1, 0]]).tolist() == [True, False]


def test_an_empty_window_says_what_to_run_and_still_shows_the_chances():
    optimizer = campaign([h.Limit("yield", lower=99), PURE], 12)
    part = section(parsed(optimizer), answers.WINDOW)
    assert "Run a batch whose aim is the window" in part.text
    assert "Window" not in figure(part, TITLE).text
    assert not named(optimizer.panel("insight"), QUEUE)


def test_a_campaign_that_seeks_no_window_is_only_offered_one():
    assert answers.WINDOW not in words(campaign([YIELD], 8).panel("insight"))
    optimizer = campaign([YIELD, PURE], 20)
    panel = optimizer.panel("insight")
    assert "set point" not in words(panel)
    assert "window" not in describe(optimizer)
    click(panel, FIND)
    fill(panel, {"With a chance of": "50%"})
    heat = optimizer.window(0.5).iloc[0]
    assert f"{heat.low:g} to {heat.high:g}" in words(panel)


@pytest.mark.filterwarnings("ignore:.*did you mean")
@pytest.mark.parametrize("kind", ["only limits", "across"])
def test_the_runs_to_confirm_it_are_queued_once(kind):
    optimizer = judged(kind, 30)
    panel = optimizer.panel("insight")
    if named(panel, FIND):
        click(panel, FIND)
    weakest = [corner for corner, _ in summary_of(optimizer).window(0.9).weakest]
    click(panel, QUEUE, times=2)
    waiting = optimizer.pending[list(weakest[0])].to_dict("records")
    assert (waiting[:3], len(waiting)) == (weakest, 4)
    assert messages(panel, "error", "warning") == []


def test_the_map_of_a_blend_is_blank_where_the_total_is_passed():
    parts = [h.Continuous(name, 0, 10) for name in "abc"]
    optimizer = h.Optimizer(parts, [h.Limit("y", lower=3)], constraints=[h.Mixture(list("abc"), total=10)], seed=0)
    runs = optimizer.ask(10)
    optimizer.tell(runs.assign(y=runs["a"]))
    shades = chart_of(optimizer, ("a", "b")).tiles.shades
    assert np.isnan([shades[0, 0], shades[4, 18], shades[15, 15]]).tolist() == [False, False, True]
