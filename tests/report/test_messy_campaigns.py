"""What the report says of results as labs have them: replicates, duds, limits, lots and decades."""

import re

import numpy as np
import pandas as pd
import pytest

import hitlbo as h
from hitlbo.report.charts.tradeoffs import best_so_far_chart, pareto_chart
from hitlbo.report.estimates import Estimates
from hitlbo.report.snapshot import Snapshot
from hitlbo.report.text import likely
from tests.report.campaigns import IMPURITY, YIELD, campaign, simulated
from tests.report.pages import figure, parsed, rows, section

DOSE = h.Continuous("dose", 0, 10)
DOSES = np.arange(11.0)


def titration(objectives, *more_parameters, **columns):
    optimizer = h.Optimizer([DOSE, *more_parameters], objectives, seed=0)
    optimizer.tell(pd.DataFrame({"dose": DOSES} | columns))
    return optimizer


def chart_of(optimizer):
    snapshot, estimates = Snapshot.of(optimizer), Estimates.of(optimizer)
    if len(snapshot.objectives) == 1:
        return best_so_far_chart(snapshot, estimates)
    return pareto_chart(snapshot, estimates, *snapshot.objectives)


def test_the_table_the_chart_and_the_outlook_agree_on_the_best_within_the_limit():
    optimizer = titration([YIELD, h.Limit("tar", upper=5.5)], tar=DOSES, **{"yield": 15 + 8 * DOSES})
    page, chart, best = parsed(optimizer), chart_of(optimizer), optimizer.best().iloc[0]
    ends = best[["yield_low", "yield_mean", "yield_high"]].tolist()
    (row,) = rows(section(page, "Best runs"))
    assert (row["run"], row["yield (%)"]) == ("6", "55")
    assert row["likely yield (90% range)"].split() == likely(*ends).split()
    assert chart.layers["ranges"].y.tolist() == [ends[::2]]
    assert chart.layers["record"].y[0, -1] == 55
    assert rows(section(page, "Go on or stop?"))[0]["best now"] == "55 %"
    assert "runs 7, 8, 9, 10 and 11 (outside the limit on tar)" in chart.caption


def test_no_run_is_called_best_until_one_meets_the_limit():
    optimizer = titration([YIELD, h.Limit("tar", upper=1)], tar=20 + DOSES, **{"yield": 15 + 8 * DOSES})
    page, chart = parsed(optimizer), chart_of(optimizer)
    assert "No run meets the limit on tar" in section(page, "Best runs").text
    assert "No run meets the limit on tar" in chart.caption
    assert chart.layers["best"].x.size == chart.layers["record"].x.size == 0
    assert rows(section(page, "Go on or stop?"))[0]["best now"] == "none yet"


def test_a_run_outside_the_ranges_is_set_apart():
    optimizer = titration([YIELD], **{"yield": 15 + 8 * DOSES})
    optimizer.revise(parameters=[h.Continuous("dose", 0, 8)])
    chart = chart_of(optimizer)
    assert (chart.layers["best"].ids, chart.layers["disallowed"].ids) == ((9,), (10, 11))
    assert "runs 10 and 11 (outside the present ranges or rules)" in chart.caption


def test_replicates_are_one_recipe_at_their_average():
    optimizer = titration([YIELD], **{"yield": 80 - 3 * (DOSES - 5) ** 2})
    optimizer.tell([{"dose": 5, "yield": value} for value in (83, 79, 84)])
    (row,) = rows(section(parsed(optimizer), "Best runs"))
    assert (row["run"], row["yield (%)"]) == ("6", "81.5 (average of 4)")
    chart = chart_of(optimizer)
    assert (chart.layers["best"].y.tolist(), chart.caption) == ([81.5], "")


def test_a_suspect_is_marked_wherever_it_is_shown():
    runs = simulated(30).drop(columns=["impurity", "pH"])
    runs.loc[0, "yield"] *= 10
    optimizer = campaign([YIELD])
    optimizer.tell(runs)
    page = parsed(optimizer)
    assert [row["run"] for row in rows(section(page, "Results")) if "(suspect)" in row["yield (%)"]] == ["1"]
    assert all("Suspect value" in figure(page, title).text for title in ("Best so far", "Predicted against measured"))
    assert "1 suspect value" in section(page, "Can I believe the model?").text
    assert "run 1 (a suspect value)" in figure(page, "Best so far").text


def test_results_over_decades_get_a_log_axis_and_a_range_above_zero():
    optimizer = titration([h.Objective("IC50", "min")], IC50=10 ** (0.6 * DOSES))
    chart = chart_of(optimizer)
    assert chart.layers["measured"].y == pytest.approx(0.6 * DOSES)
    assert {"1", "1000000"} <= set(chart.y.ticks.values())
    assert 0 < Estimates.of(optimizer).best[0].likely["IC50"][0] < 1.5


@pytest.mark.parametrize("seed", [1, 2])
def test_the_front_never_zigzags_and_a_beaten_ring_has_its_reason(seed):
    runs = simulated(25, seed).drop(columns="pH")
    runs[["yield", "impurity"]] += np.random.default_rng(seed).normal(0, 6, (25, 2))
    optimizer = campaign([YIELD, IMPURITY])
    optimizer.tell(runs)
    chart = chart_of(optimizer)
    front, rings, dots = (chart.layers[role] for role in ("front", "best", "measured"))
    assert front.x.size > 2
    assert (np.diff(front.x) <= 0).all() and (np.diff(front.y) <= 0).all()
    ahead = ((dots.x[:, None] > rings.x + 1) & (dots.y[:, None] < rings.y - 1)).any(axis=1)
    assert ahead.any()
    assert str(np.array(dots.ids)[ahead][0]) in re.findall(r"\d+", chart.caption)


def test_an_effect_is_given_with_its_range():
    optimizer = campaign([YIELD], 5)
    top = optimizer.importance().sort_values("effect").iloc[-1]
    shown = re.search(r"About (\d+) points \((\d+) to (\d+)\)", section(parsed(optimizer), "What matters?").text)
    assert list(map(int, shown.groups())) == pytest.approx(top[["effect", "effect_low", "effect_high"]].tolist(), abs=5)


def test_a_recipe_run_in_two_lots_names_both_and_is_judged_in_the_latest():
    peak = 80 - 2 * (DOSES - 5) ** 2
    optimizer = titration([YIELD], h.Context("lot"), lot="A", **{"yield": peak})
    optimizer.tell(pd.DataFrame({"dose": DOSES, "lot": "B", "yield": peak - 20}))
    best = section(parsed(optimizer), "Best runs")
    (row,) = rows(best)
    assert (row["lot"], row["yield (%)"]) == ("A; B", "70 (average of 2)")
    assert float(row["likely yield (90% range)"].split()[0]) == pytest.approx(60, abs=2)
    assert "Likely values are for lot B" in best.text


def test_bounds_alone_make_no_best_and_no_average():
    optimizer = titration([YIELD], **{"yield": "<5"})
    assert "only a bound" in section(parsed(optimizer), "Best runs").text
    optimizer.tell([{"dose": 4.5, "yield": value} for value in (">90", 88)])
    assert rows(section(parsed(optimizer), "Best runs"))[0]["yield (%)"] == ">90; 88"
