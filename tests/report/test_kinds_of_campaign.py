"""The workbench, the report and the status, for each way of judging a recipe."""

import re

import numpy as np
import pytest

import hitlbo as h
from hitlbo.cli.status import describe
from hitlbo.report.charts.checks import validation_chart
from hitlbo.report.charts.effects import effect_charts
from hitlbo.report.charts.tradeoffs import best_so_far_chart, pareto_chart
from hitlbo.report.estimates import Estimates
from hitlbo.report.prediction import prediction_html
from hitlbo.report.snapshot import Snapshot
from tests.panels.driving import messages, open_tab, words
from tests.report.campaigns import YIELD, campaign
from tests.report.decisions import KINDS, LEVELS, LOOK, PURE, judged
from tests.report.pages import figure, parsed, rows, section


@pytest.mark.parametrize("results", [0, 2, 12])
@pytest.mark.parametrize("kind", KINDS)
def test_every_view_opens(kind, results):
    optimizer = judged(kind, results)
    panel = optimizer.panel()
    texts = [words(panel), parsed(optimizer).body.text, describe(optimizer)]
    assert messages(panel) == []
    open_tab(panel, "Insight")
    assert messages(panel) == []
    assert not re.search(r"\b(nan|inf|None)\b", " ".join([*texts, words(panel)]))


@pytest.mark.filterwarnings("ignore::hitlbo.HitlboWarning")
def test_an_open_workbench_follows_the_goals_through_revisions():
    optimizer = judged("grade and number", 12)
    panel = optimizer.panel()
    for objectives in ([h.Limit("yield", lower=60, unit="%")], [LOOK], [h.Objective("purity", "max")], [YIELD, LOOK]):
        optimizer.revise(objectives=objectives, again=True)
        for tab in ("Insight", "Bench"):
            open_tab(panel, tab)
            assert messages(panel) == []


def test_the_report_is_written_once_the_only_measured_objective_is_replaced():
    optimizer = campaign([YIELD], 6)
    optimizer.revise(objectives=[h.Objective("purity", "max")])
    optimizer.ask(2)
    assert "until purity has been measured" in section(parsed(optimizer), "Best runs").text


def test_a_grade_is_drawn_by_its_levels_and_estimated_as_a_percentage():
    optimizer = judged("grade")
    snapshot, best = Snapshot.of(optimizer), optimizer.best().iloc[0]
    runs = best_so_far_chart(snapshot, Estimates.of(optimizer))
    assert list(runs.y.ticks.values()) == LEVELS
    assert [LEVELS[int(place)] for place in runs.layers["measured"].y] == optimizer.results["look"].tolist()
    assert runs.layers["best"].y.tolist() == [2]

    curve = optimizer.effects("temperature")
    (effect,) = effect_charts(snapshot, {"temperature": curve}, LOOK)
    assert effect.y.label == "chance of look: clear (%)"
    assert effect.layers["curve"].y[0] == pytest.approx(100 * curve["look_mean"].to_numpy())

    check = validation_chart(snapshot, optimizer.cross_validate(), LOOK, {})
    assert check.layers["measured"].x.tolist() == runs.layers["measured"].y.tolist()

    page = parsed(optimizer)
    (row,) = rows(section(page, "Best runs"))
    shown = re.search(r"(\d+)%", row["chance of look: clear (90% range)"])
    assert (row["look"], int(shown[1])) == ("clear", pytest.approx(100 * best["look_mean"], abs=1))
    assert "Regret in chance of look: clear (%)" in figure(page, "Regret: how much is left to gain").text


def test_replicates_of_a_grade_are_counted_and_never_averaged():
    optimizer = campaign([YIELD, LOOK])
    recipe = {"temperature": 50, "loading": 1, "solvent": "THF"}
    optimizer.tell([recipe | {"yield": 50 + n, "look": look} for n, look in enumerate(["hazy", "clear", "clear"])])
    assert rows(section(parsed(optimizer), "Best runs"))[0]["look"] == "2 × clear; 1 × hazy"


def test_no_chance_is_drawn_among_the_levels_of_a_grade():
    optimizer = judged("grade and number")
    optimizer.ask(2)
    chart = pareto_chart(Snapshot.of(optimizer), Estimates.of(optimizer), YIELD, LOOK)
    heights = np.concatenate([layer.y.ravel() for style, layer in chart.drawn if style.kind != "labels"])
    assert set(heights) == {0, 1, 2}


@pytest.mark.parametrize(("kind", "limit"), [("grade as limit", "look"), ("zero or one", "passed")])
def test_a_pass_is_expected_where_it_is_more_likely_than_not(kind, limit):
    optimizer = judged(kind)
    cool, hot = (prediction_html(optimizer, {"temperature": t, "loading": 1, "solvent": "THF"}) for t in (40, 115))
    assert [f"break the limit on {limit}" in text for text in (cool, hot)] == [False, True]


def test_with_only_limits_the_runs_that_met_them_are_named():
    optimizer = judged("only limits")
    results, page = optimizer.results, parsed(optimizer)
    met = results.loc[(results["yield"] >= 60) & (results["impurity"] <= PURE.upper), "id"].tolist()
    for text in (words(optimizer.panel()), page.text, describe(optimizer)):
        assert list(map(int, re.findall(r"\d+", re.search(r"met every limit: ([^.]*)", text)[1]))) == met
    assert "Limit" in figure(page, "impurity against its limit").text


def test_a_result_that_is_only_recorded_casts_no_doubt_on_the_best():
    best = section(parsed(judged("measured")), "Best runs")
    assert "colour" not in best.text


def test_likely_values_say_what_they_are_judged_over():
    assert "mean over all 3 levels of substrate" in describe(judged("across"))
    assert rows(section(parsed(judged("across")), "Best runs"))[0]["substrate"] == "2 of 3 tried"
    assert "over the tolerance of temperature" in describe(judged("tolerance"))
